"""Whether a model does clearly better than a trivial one."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.evaluation import trivial
from reportgen.evaluation.comparisons import Judge
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.samples import Sample
from reportgen.inference.estimate import Estimate
from reportgen.inference.proportions import newcombe
from reportgen.metrics.batch import Setting
from reportgen.metrics.catalogue import resolve
from reportgen.metrics.distributions import Support
from reportgen.metrics.labels import Labels
from reportgen.metrics.metric import Metric
from reportgen.metrics.ranking import Ranking

Skill = Literal["yes", "no", "constant", "too few rows", "not measured"]

# On a scale where chance is 0 and perfect is 1, an interval this wide that reaches this high
# leaves room for a useful model.
WIDE, USEFUL = 0.45, 0.25
FEWEST_TO_TRUST_WITHOUT_INTERVAL = 5
ABSOLUTE_ERRORS = ("mae", "median_absolute_error", "mape")


def _judged(lift: Estimate) -> Skill:
    if lift.low is None or lift.high is None:
        return "too few rows"
    if lift.low > 0:
        return "yes"
    return "too few rows" if lift.high > USEFUL and lift.high - lift.low > WIDE else "no"


def _above_chance(model: Contender, metric: Metric, chance: float) -> Skill:
    estimate = model.estimate(metric)
    if estimate.value is None:
        return "too few rows"
    if estimate.low is None or estimate.high is None:
        # Every block agrees, as when the model is perfect.
        blocks_with_class = np.count_nonzero(model.first.tally(Support()).blocks.rows, axis=0)
        if np.sort(blocks_with_class)[-2] < FEWEST_TO_TRUST_WITHOUT_INTERVAL:
            return "too few rows"
        return "yes" if estimate.value > chance + 1e-9 else "no"
    ends = (estimate.value, estimate.low, estimate.high)
    value, low, high = ((end - chance) / (1 - chance) for end in ends)
    return _judged(Estimate(value, low, high))


def skill_of_scores(model: Contender) -> Skill:
    if not model.can(Ranking()):
        return "not measured"
    scores = (run.batch.scores for run in model.runs.values())
    if all(own is not None and (own == own[:1]).all() for own in scores):
        return "constant"
    return _above_chance(model, resolve("roc_auc", model.first.setting), 0.5)


def skill_of_labels(model: Contender) -> Skill:
    if not model.can(Labels()):
        return "not measured"
    if all(np.count_nonzero(run.labels.predicted) < 2 for run in model.runs.values()):
        return "constant"
    setting, present = model.first.setting, np.count_nonzero(model.labels.actual)
    if present < 2:
        return "too few rows"
    if setting.task == "binary" and model.sample.independent and len(model.runs) == 1:
        assert setting.positive is not None
        counts = model.labels.of_class(setting.positive)
        caught = float(counts.tp), float(counts.support)
        alarmed = float(counts.fp), float(counts.fp + counts.tn)
        skill = _judged(newcombe(caught, alarmed, model.sample.level))
    else:
        skill = _above_chance(model, resolve("balanced_accuracy", setting), 1 / present)
    # A threshold tuned on the test rows can find a pattern in noise.
    if skill == "yes" and any(tuning.on_test_rows for tuning in model.tunings.values()):
        return skill_of_scores(model)
    return skill


@dataclass(frozen=True, eq=False)
class Examiner:
    setting: Setting
    deciding: Metric
    judge: Judge
    _constants: dict[tuple[Sample, str], Contender] = field(default_factory=dict)

    @cached_property
    def metric(self) -> Metric:
        """The figure that skill is judged on."""
        if self.setting.task == "regression":
            name = "mae" if self.deciding.name in ABSOLUTE_ERRORS else "mse"
        else:
            name = "roc_auc" if self.deciding.uses_scores else "balanced_accuracy"
        return resolve(name, self.setting)

    def skill(self, model: Contender) -> Skill:
        if self.setting.task == "regression":
            return self._of_regressor(model)
        # With only a confidence, its labels are all that can be judged.
        by_scores = self.deciding.uses_scores and model.can(Ranking())
        return skill_of_scores(model) if by_scores else skill_of_labels(model)

    def trails_constant(self, model: Contender) -> bool:
        """One wild prediction leaves a regressor far behind, yet widens its every interval."""
        if self.setting.task != "regression":
            return False
        # Under heavy tails, luck alone often leaves a sound model a little behind the constant.
        error = resolve("mae" if self.metric.name == "mae" else "rmse", self.setting)
        constant = self._constant(model, self.metric.name)
        return (model.estimate(error).value or 0) > 2 * (constant.estimate(error).value or 0)

    def _of_regressor(self, model: Contender) -> Skill:
        predictions = (run.batch.predicted for run in model.runs.values())
        if all(own is not None and (own == own[0]).all() for own in predictions):
            return "constant"
        gain = self._gain_on_constant(model, self.metric.name)
        if gain.sign(self.judge.alpha) > 0:
            return "yes"
        # A model fitted to another loss may do badly on these two, and well on its own.
        own = self.deciding
        if own.better == "lower" and own.name not in ("mse", "rmse", "mae"):
            constant = trivial.always(trivial.best_constant(model.first, own), model)
            if self.judge.beats(model, constant, own):
                return "yes"
        # A few huge errors blur squared error, where absolute error is still plain.
        other = self._gain_on_constant(model, "mse" if self.metric.name == "mae" else "mae")
        if (gain.value or 0) > 0 and other.sign(self.judge.alpha) > 0:
            return "yes"
        squared = self._gain_on_constant(model, "mse")
        variance = self._constant(model, "mse").estimate(resolve("mse", self.setting)).value
        if squared.low is None or squared.high is None or not variance:
            return "too few rows" if (squared.value or 0) > 0 else "no"
        return _judged(Estimate(None, min(squared.low, 0) / variance, squared.high / variance))

    def _gain_on_constant(self, model: Contender, loss: str) -> Estimate:
        return self.judge.gain(model, self._constant(model, loss), resolve(loss, self.setting))

    def _constant(self, model: Contender, loss: str) -> Contender:
        key = model.sample, loss
        if key not in self._constants:
            centre = trivial.median_of_actual if loss == "mae" else trivial.mean_of_actual
            self._constants[key] = trivial.always(centre(model.first), model)
        return self._constants[key]
