"""Findings about regressors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reportgen.arrays import Array
from reportgen.data import (
    SAMPLE_ROWS,
    Accumulator,
    Chunk,
    Fill,
    FromSample,
    Outputs,
    Sample,
    piecewise,
    preview,
)
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import EvaluatedModel, PerMetric
from reportgen.findings import check as shared
from reportgen.findings.check import Found, check
from reportgen.findings.data import FEW_ROWS, LEAK, TOO_GOOD, TOO_NARROW, least_tested
from reportgen.metrics.distributions import sums_by_range
from reportgen.metrics.metric import Metric
from reportgen.metrics.sums import PerRow
from reportgen.tasks.regression.analyses import ErrorTrend
from reportgen.tasks.regression.metrics import (
    BIAS,
    MAE,
    R2,
    RMSE,
    RMSLE,
    absolute_error,
    mean_loss,
    squared_error,
)
from reportgen.tasks.regression.wording import off_by
from reportgen.text import phrases
from reportgen.text.wording import Wording
from reportgen.words import agree, counted, join, number, percent

FEWEST_ROWS = 20
NOTABLE_BIAS = 0.2
HIGH_R2 = 0.7
SYSTEMATIC_SHARE = 0.3
ERROR_RANGES = 2000
# The worst tenth of normal errors makes 44% of their squares.
HEAVY_TAIL = 0.5


@shared.check_skill(R2)
def no_skill(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    for model in assessment.ranked:
        skill, r2 = assessment.leaderboard.skills[model], model.estimate(R2)
        if skill == "constant":
            why = "It predicts the same value for every row."
        elif skill == "no":
            why = f"Its error is not clearly below a constant’s (R² {phrases.value(R2, r2)})."
        else:
            continue
        headline = f"{model.name} does no better than a trivial model."
        yield Found(model.name, headline, why, "Check its training and its units.")


@shared.check_test_size()
def few_rows(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    if (rows := least_tested(assessment).test_set.rows) < FEW_ROWS:
        headline = f"The test set has only {counted(rows, 'row')}."
        yield Found(None, headline, TOO_NARROW, "Test on more.")


def _with_enough_rows(assessment: Assessment) -> list[EvaluatedModel]:
    return [model for model in assessment.ranked if model.test_set.rows >= FEWEST_ROWS]


@shared.check_perfection(R2)
def suspiciously_perfect(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    for model in _with_enough_rows(assessment):
        if (model.estimate(R2).value or 0) > 1 - 1e-6:
            rows = counted(model.test_set.rows, "row")
            headline = f"{model.name} predicts all {rows} almost exactly."
            yield Found(model.name, headline, TOO_GOOD, LEAK)


@check("biased", BIAS, RMSE, priority=150)
def biased(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """The mean error is at least 20% of RMSE, and well beyond chance."""
    for model in _with_enough_rows(assessment):
        bias, size = model.estimate(BIAS), model.estimate(RMSE).value
        if not bias.value or not size or abs(bias.value) < NOTABLE_BIAS * size:
            continue
        # Half again the interval's reach keeps chance from raising this on one of many models.
        if bias.width is not None and abs(bias.value) < 0.75 * bias.width:
            continue
        level = assessment.config.confidence_level
        amount = phrases.with_interval(BIAS, bias if bias.value > 0 else -bias, level)
        yield Found(
            model.name,
            f"{model.name} predicts too {'high' if bias.value > 0 else 'low'}.",
            f"On average it does so by {amount}, and that adds up in any total.",
            "Check for a shift since training, or a transform that was undone without correction.",
        )


@dataclass(frozen=True)
class LossBySize(Accumulator[Array]):
    """Rows, and their total loss, at each size of loss from the smallest up."""

    loss: PerRow
    # The accumulator of the loss's metric, where some models may lack what it reads.
    of: Accumulator[Any] | None = None

    def lacks(self, outputs: Outputs) -> str | None:
        return self.of.lacks(outputs) if self.of else None

    def plan(self, sample: Sample) -> Fill[Array]:
        if sample.complete:
            return self._in_order
        sizes = np.sort(self.loss(sample.rows))
        # A bin's edge alone would understate a long tail, so each bin sums its own losses.
        edges = np.unique(sizes[:: max(len(sizes) // ERROR_RANGES, 1)])
        return piecewise(partial(sums_by_range, self.loss, edges, [self.loss]))

    def _in_order(self, chunk: Chunk) -> Array:
        sizes = self.loss(chunk)
        rows = np.ones(chunk.size) if chunk.weight is None else chunk.weight[np.argsort(sizes)]
        return np.array([rows, rows * np.sort(sizes)])


SQUARES_BY_SIZE = LossBySize(squared_error)


@check("outliers-dominate", SQUARES_BY_SIZE, RMSE, priority=110)
def outliers_dominate(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """The worst 1% of rows make over 20% of the squared error; with 20 to 99 rows, one row makes
    over half. The intervals of RMSE and R² are then too narrow.
    """
    for model in _with_enough_rows(assessment):
        if share := _outliers_share(model):
            worst = max(model.test_set.rows // 100, 1)
            yield Found(
                model.name,
                f"{counted(worst, 'row makes', 'rows make')} {percent(share)} "
                f"of the squared error of {model.name}.",
                "RMSE, R² and the like hang on a few rows, so their intervals are too narrow.",
                "Judge by MAE, and list the worst rows with `examples`.",
            )


def _share_of_worst(counts: Array, losses: Array, worst: float) -> float:
    """Of the total loss, from rows and their losses at each size from the smallest up."""
    counts, losses = counts[::-1], losses[::-1]
    among_worst = np.diff(np.minimum(np.cumsum(counts), worst), prepend=0)
    used, total = among_worst > 0, float(losses.sum())
    return total and float(among_worst[used] @ (losses[used] / counts[used])) / total


def _outliers_share(model: EvaluatedModel) -> float:
    """The share of the squared error that its worst hundredth makes, if that is too much."""
    rows = model.test_set.rows
    counts, squares = model.runs[model.median_run(RMSE)].tally(SQUARES_BY_SIZE)
    share = _share_of_worst(counts, squares, max(rows // 100, 1))
    # The worst hundredth of normal errors makes 8% of the total, and one row in 20 up to half.
    return share if share > (0.2 if rows >= 100 else 0.5) else 0


def _is_heavy(by_size: Array) -> bool:
    counts, losses = by_size
    return _share_of_worst(counts, losses, counts.sum() / 10) > HEAVY_TAIL


def _own_losses(metric: Metric) -> LossBySize | None:
    """Absolute errors are tallied only if their squares are heavy. RMSLE has a standing caveat."""
    loss = mean_loss(metric)
    if loss is None or loss is absolute_error or metric == RMSLE:
        return None
    return LossBySize(loss, metric.accumulator if metric.uses_quantiles else None)


def _has_heavy_tail(model: EvaluatedModel, metric: Metric) -> bool:
    run, losses = model.runs[model.median_run(RMSE)], _own_losses(metric)
    if model.estimate(metric).width is None:
        return False
    if mean_loss(metric) is absolute_error and _is_heavy(run.tally(SQUARES_BY_SIZE)):
        return _is_heavy(run.reduce(LossBySize(absolute_error)))
    said_already = losses == SQUARES_BY_SIZE and _outliers_share(model)
    return losses is not None and not said_already and _is_heavy(run.tally(losses))


@check("heavy-tails", SQUARES_BY_SIZE, PerMetric(_own_losses), RMSE, priority=111)
def heavy_tails(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """The worst tenth of the rows makes over half of a regression metric’s own loss, so its
    interval may be too narrow.
    """
    for model in _with_enough_rows(assessment):
        if heavy := [phrases.spoken(m) for m in assessment.metrics if _has_heavy_tail(model, m)]:
            # A forecast has intervals of its own.
            kind = "confidence " * bool(assessment.setting.levels)
            yield Found(
                model.name,
                f"The errors of {model.name} have heavy tails.",
                f"The worst tenth of the {assessment.config.unit[1]} makes over half of its loss, "
                f"so the {kind}{agree(heavy, 'interval', 'intervals')} of {join(heavy)} may be "
                "too narrow.",
                "List the worst rows with `examples`.",
            )


@check("rmsle-fragile", priority=165)
def rmsle_fragile(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """RMSLE is shown. One prediction near zero can outweigh the rest, and a test set that lacks one
    gives no sign of it.
    """
    shown = RMSLE in assessment.metrics
    if shown and any(model.estimate(RMSLE).width for model in assessment.models):
        yield Found(
            None,
            "The interval of RMSLE may be too narrow.",
            "One prediction near zero for a large value can outweigh all the others, and a test "
            "set that happens to lack one gives no sign of it.",
        )


def _quartiles(sample: Sample) -> Array:
    return np.asarray(np.quantile(preview(sample.rows.actual), [0.25, 0.75]))


QUARTILES = FromSample(_quartiles)


@check("r2-misleads", R2, RMSE, MAE, ErrorTrend(), QUARTILES, priority=160)
def r2_misleads(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """R² is shown, and it decides; or the models were fitted on different scales; or an R² of 0.7
    or more hides systematic error, or rests on a few far targets.
    """
    if not any(metric.name in ("r2", "adjusted_r2") for metric in assessment.choice.shown):
        return
    if assessment.choice.deciding.name in ("r2", "adjusted_r2"):
        leader = assessment.ranked[0]
        yield Found(
            None,
            "R² does not say how far off a prediction will be.",
            f"It rises with the spread of the target. {leader.name} is off by {off_by(leader)} "
            "on average: check that this will do.",
        )
    if len({model.entry.transform for model in assessment.predictions.models if model.runs}) > 1:
        yield Found(
            None,
            "The models were fitted on different scales.",
            "The R² that each showed in training cannot be compared. Use the figures here, "
            "which are all in the original units.",
        )
    for model in assessment.ranked:
        r2 = model.estimate(R2).value
        if r2 is not None and HIGH_R2 <= r2 <= 1 - 1e-6 and (why := _hidden_by_r2(model)):
            yield Found(model.name, f"The R² of {model.name}, {number(r2, 3)}, flatters it.", why)


def _hidden_by_r2(model: EvaluatedModel) -> str | None:
    run = model.runs[model.median_run(R2)]
    rows, _, errors = run.tally(ErrorTrend())
    rmse, used = model.estimate(RMSE).value or 0, rows > 0
    if not rmse:  # The errors are too small to square.
        return None
    systematic = float(((errors[used] / rmse) ** 2 / rows[used]).sum() / rows.sum())
    if used.sum() > 2 and systematic > SYSTEMATIC_SHARE + 2 * used.sum() / rows.sum():
        return (
            f"{percent(min(systematic, 1))} of its squared error is systematic: too high or too "
            "low across whole ranges of the prediction. See its residuals."
        )
    quartiles = run.tally(QUARTILES)
    low, high = quartiles.value
    if rmse > high - low:
        about = "" if quartiles.exact else "about "
        return (
            f"A few far targets inflate it: its RMSE, {number(rmse)}, is wider than the middle "
            f"half of the actual values ({about}{number(low)} to {number(high)}). Judge by MAE."
        )
    return None


@shared.check_binning()
def errors_binned(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    median = any(metric.name == "median_absolute_error" for metric in assessment.metrics)
    test_sets = (model.test_set for model in assessment.models)
    if median and any(own.rows > SAMPLE_ROWS and not own.joined for own in test_sets):
        yield Found(
            None,
            "Errors were binned to be tallied on the cluster.",
            "The median error is a close approximation. The other metrics are exact.",
        )
