"""How regressors are judged: against a constant."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data import (
    SAMPLE_ROWS,
    Chunk,
    FromSample,
    Model,
    Outputs,
    Run,
    Sample,
    TestSet,
    gather,
    preview,
)
from reportgen.data.quantiles import central_intervals, ends_of, levels_in, quantile_role
from reportgen.evaluation.comparisons import Comparator
from reportgen.evaluation.measuring import mean_value, value_of
from reportgen.evaluation.model import EvaluatedModel, tally_needs
from reportgen.evaluation.scorer import Scorer, Skill, skill_from
from reportgen.inference.estimate import Estimate
from reportgen.inference.intervals import difference
from reportgen.inference.layout import Layout
from reportgen.metrics.distributions import extent_of, weight_in_bins
from reportgen.metrics.metric import Metric
from reportgen.metrics.sums import Mean
from reportgen.tasks.regression import metrics as regression
from reportgen.tasks.regression.forecasts import MOST_SHOWN, most_telling
from reportgen.tasks.regression.metrics import MAE, MSE, RMSE, Amounts, ErrorTally
from reportgen.tasks.regression.quantile_metrics import PINBALL, coverage, has_wis, pinball_at

ABSOLUTE_ERRORS = ("mae", "median_absolute_error", "mape", "wape")
ACTUAL_RANGE, PREDICTED_RANGE = extent_of(regression.actual), extent_of(regression.predicted)
MEAN_ACTUAL = Mean(regression.actual)


@dataclass(frozen=True, eq=False)
class RegressionScorer(Scorer):
    needs = (MSE, MAE, PINBALL, ACTUAL_RANGE, PREDICTED_RANGE, MEAN_ACTUAL)
    _constants: dict[tuple[TestSet, Metric], EvaluatedModel] = field(default_factory=dict)

    @property
    def setting(self) -> Amounts:
        setting: Amounts = self.predictions.setting
        return setting

    def prepare(self, model: Model) -> EvaluatedModel:
        setting = replace(self.setting, features=model.entry.features)
        runs = {name: run.with_setting(setting) for name, run in model.runs.items()}
        return EvaluatedModel(model.name, runs)

    def default_metrics(self) -> list[str]:
        has_features = any(model.entry.features is not None for model in self.predictions.models)
        points = ["rmse", "mae", "bias", "r2", *(["adjusted_r2"] if has_features else [])]
        if not (levels := self.setting.levels):
            return points
        shares = sorted(most_telling(central_intervals(levels), MOST_SHOWN))
        quantiles = [self._quantile_loss, *(coverage(share).name for share in shares)]
        if not self._quantiles_decide:
            return [*points, *quantiles]
        return quantiles if self.setting.interpolated else [*quantiles, "mae", "wape", "bias"]

    @property
    def _quantiles_decide(self) -> bool:
        """A model that lacks the shared levels has no loss, so it must not be one of the two."""
        models, levels = self.predictions.models, set(self.setting.levels)
        lacking = {
            model.name
            for model in models
            if any(not levels <= set(levels_in(run.schema.columns)) for run in model.runs.values())
        }
        two = {self.config.baseline or models[0].name, self.config.candidate}
        comparable = not lacking or (len(models) - len(lacking) > 1 and lacking.isdisjoint(two))
        return self.setting.judged_on == "quantiles" and comparable

    @property
    def _quantile_loss(self) -> str:
        return "wis" if has_wis(self.setting.levels) else "pinball"

    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        return listed or (self._quantile_loss if self._quantiles_decide else "rmse")

    def skill(self, model: EvaluatedModel, deciding: Metric, comparator: Comparator) -> Skill:
        def gain(loss: Metric) -> Estimate:
            return comparator.gain(model, self._constant(model, loss), loss)

        # A median of zero throughout is no fault, where the upper quantiles tell rows apart.
        if deciding.uses_quantiles and model.can(PINBALL.accumulator):
            by_period = partial(self._beats_constant_by_period, model, PINBALL, comparator)
            if gain(PINBALL).sign(comparator.alpha) > 0 or (model.design.time and by_period()):
                return "yes"
        if all(run.tally(PREDICTED_RANGE).constant for run in model.runs.values()):
            return "constant"
        usual, other = _losses(deciding)
        if gain(usual).sign(comparator.alpha) > 0:
            return "yes"
        if model.design.time and self._beats_constant_by_period(model, usual, comparator):
            return "yes"
        # A model fitted to another loss may do badly on these two, and well on its own.
        another_loss = deciding.better == "lower" and deciding not in (MSE, RMSE, MAE)
        another_loss = another_loss and not deciding.uses_quantiles
        if another_loss and gain(deciding).sign(comparator.alpha) > 0:
            return "yes"
        # Where a few huge errors blur squared error, or it is undefined, absolute error is plain.
        lead = gain(usual).value
        if (lead is None or lead > 0) and gain(other).sign(comparator.alpha) > 0:
            return "yes"
        squared, variance = gain(MSE), self._constant(model, MSE).estimate(MSE).value
        if squared.low is None or squared.high is None or not variance:
            return "too few rows" if (squared.value or 0) > 0 else "no"
        return skill_from(Estimate(None, min(squared.low, 0) / variance, squared.high / variance))

    def _beats_constant_by_period(
        self, model: EvaluatedModel, loss: Metric, comparator: Comparator
    ) -> bool:
        """A constant's errors are the trend and the seasons, which would pass for slow noise."""
        constants, ours = (
            replace(each.evidence(loss, resampled=False), layout=Layout(), folds=None)
            for each in (self._constant(model, loss), model)
        )
        gain = difference(constants, ours, loss.range, comparator.level, paired=True)
        return gain.sign(comparator.alpha) > 0

    def row_loss(self, metric: Metric, chunk: Chunk) -> Array:
        if metric.better == "target":
            # A miss is no fault in itself: the interval's own loss weighs it against the width.
            return pinball_at(ends_of(metric.target), chunk)
        return (regression.mean_loss(metric) or regression.absolute_error)(chunk)

    def actual_and_predicted(self, chunk: Chunk) -> tuple[Array, Array]:
        return chunk.actual, regression.predicted(chunk)

    def second_chance(
        self, model: EvaluatedModel, deciding: Metric, plainly_out: bool
    ) -> Metric | None:
        # One wild prediction leaves a regressor far behind, yet widens its every interval. Under
        # heavy tails, luck alone often leaves a sound model a little behind the constant.
        loss, _ = _losses(deciding)
        error = MAE if loss == MAE else RMSE
        ours = model.estimate(error).value or 0
        constants = self._constant(model, loss).estimate(error).value or 0
        return None if plainly_out or ours > 2 * constants else loss

    def _constant(self, like: EvaluatedModel, loss: Metric) -> EvaluatedModel:
        """The constant answer that does best on this loss, on that model's rows."""
        key, run = (like.test_set, loss), like.first
        if key not in self._constants:
            best = _median if loss == MAE else partial(_best_percentile, loss)
            of_mean = loss in (MSE, PINBALL)
            value = _mean(run) if of_mean else run.reduce(FromSample(best)).value
            constant = EvaluatedModel("constant", {"": _always(value, run)}, trained=False)
            tally_needs([constant], [loss])
            self._constants[key] = constant
        return self._constants[key]

    def trivial(
        self, models: Sequence[EvaluatedModel], metrics: Sequence[Metric]
    ) -> dict[str, Estimate]:
        like = max(models, key=lambda model: len(model.first.schema.columns))
        like = like if like.test_set is models[0].test_set else models[0]
        runs = [_always(_mean(like.first), run) for run in like.folds.values() or [like.first]]
        gather(runs, (metric.accumulator for metric in metrics))
        return {m.name: mean_value([value_of(run, m) for run in runs]) for m in metrics}


def _losses(deciding: Metric) -> tuple[Metric, Metric]:
    """The loss that skill is judged on first, and the other one."""
    absolute = deciding.name in ABSOLUTE_ERRORS or deciding.uses_quantiles
    return (MAE, MSE) if absolute else (MSE, MAE)


def _always(constant: float, run: Run) -> Run:
    """Its quantiles, if the run has any, are those of the actual values."""
    levels = levels_in(run.schema.columns)
    quantiles = run.reduce(FromSample(_quantiles_of_actual)).value if levels else {}
    rule = partial(_forecast, {"predicted": constant, **quantiles})
    return run.with_setting(replace(run.setting, features=0)).predicting(rule)


def _forecast(constants: dict[str, float], outputs: Outputs) -> Outputs:
    shape = outputs["predicted"].shape
    return outputs.having(**{name: np.broadcast_to(x, shape) for name, x in constants.items()})


def _quantiles_of_actual(sample: Sample) -> dict[str, float]:
    rows = sample.rows
    distinct = np.unique(rows.actual)
    below = np.cumsum(weight_in_bins(rows.actual, rows.weight, distinct[1:]))
    return {
        quantile_role(level): float(distinct[below.searchsorted(level * below[-1] * (1 - 1e-12))])
        for level in sorted({*levels_in(rows.output.columns), *rows.setting.levels})
    }


def _mean(run: Run) -> float:
    extent = run.tally(ACTUAL_RANGE)
    return float(np.clip(run.tally(MEAN_ACTUAL).total.mean(), extent.low, extent.high))


def _median(sample: Sample) -> float:
    values, weight = sample.rows.actual, sample.rows.weight
    if weight is None:
        return float(np.median(values))
    distinct = np.unique(values)
    return float(ErrorTally(weight_in_bins(values, weight, distinct[1:]), distinct).median())


def _best_percentile(loss: Metric, sample: Sample) -> float:
    """Of the actual values, judged on some of the rows."""
    rows = sample.rows.in_one_block()
    if rows.size > SAMPLE_ROWS:
        ties = [] if rows.weight is None else [rows.weight]
        rows = rows.take(np.lexsort([*ties, rows.actual])[preview(np.arange(rows.size))])

    def cost(constant: float) -> float:
        answers = replace(rows, outputs=(_forecast({"predicted": constant}, rows.output),))
        value = float(loss.compute(loss.accumulator.over(answers).total))
        return np.inf if np.isnan(value) else value

    return float(min(np.percentile(rows.actual, range(1, 100)), key=cost))
