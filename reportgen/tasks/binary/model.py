"""A binary model at its threshold, and how each run comes by that threshold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal, Self

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.config.thresholds import ThresholdFor
from reportgen.data import Chunk, Model, Run, TestSet
from reportgen.evaluation.model import EvaluatedModel, tally_needs
from reportgen.evaluation.operating_point import Origin, Threshold
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence
from reportgen.inference.guarantees import misses_allowed
from reportgen.metrics.distributions import extent_of
from reportgen.metrics.metric import Metric
from reportgen.tasks.binary.prevalence import with_own_mix
from reportgen.tasks.binary.tuning import ROUNDING, Candidates, Goal, Retuned, Tuning
from reportgen.tasks.classification.histograms import POSITIVE_SCORES, SCORE_RANGE
from reportgen.tasks.classification.metrics import METRIC
from reportgen.tasks.classification.tallies import LABELS
from reportgen.words import threshold_text

# For probabilities.
DEFAULT = Threshold(0.5, "0.5")


@dataclass(frozen=True)
class OperatingPoint:
    threshold: Threshold | None = None
    origin: Origin = "labels"
    safe: Threshold | None = None
    # Why the target of `threshold_for` is not met, if it is not.
    shortfall: Literal["out of reach", "no guarantee", "not tuned"] | None = None
    # The positives that the threshold was, or would be, chosen on.
    positives: float = 0

    @property
    def chosen(self) -> bool:
        """Whether the threshold was set or tuned, and is not merely the default."""
        return self.origin not in ("labels", "default")


def can_guarantee(run: Run, aim: ThresholdFor) -> bool:
    """Whether the target is a plain share of independent rows, all of which are at hand."""
    plain_share = aim.recall or (aim.precision and not run.setting.production)
    return bool(plain_share) and run.test_set.design.independent and run.test_set.joined


def goal_of(config: Config, run: Run) -> Goal | None:
    """A budget's count is of this run's rows, and is the same share of any validation rows."""
    if (aim := config.threshold_for) is None:
        return Goal("expected_cost", costs=run.setting.costs) if config.costs else None
    if aim.metric != "flagged":
        return Goal(aim.metric, aim.target)
    return Goal("selection_rate", aim.share_of(run.test_set.rows))


def flagging_from(run: Run, threshold: float) -> Run:
    # A float32 score of 0.7 lies just below the float64 0.7.
    rule = partial(run.setting.flag_from, _stored(threshold, run.schema.single_precision))
    return run.predicting(rule, unchanged=[POSITIVE_SCORES, SCORE_RANGE])


def operate(config: Config, model: Model, run: Run) -> tuple[Run, OperatingPoint, Tuning | None]:
    """The run with its labels, the point at which it operates, and how that was tuned."""
    aim, fixed, chooser = config.threshold_for, model.entry.threshold, model.validation or run
    single, point = run.schema.single_precision, OperatingPoint()
    describe = partial(_described, [run, chooser], single)
    if (goal := goal_of(config, run)) and "scores" in run.schema:
        candidates = Candidates.of(chooser, goal if fixed is None else None)
        point = replace(point, positives=float(candidates.caught[0]))
        if aim and can_guarantee(chooser, aim) and point.positives:
            safe = candidates.safe_threshold(chooser, goal)
            point = replace(point, safe=None if safe is None else describe(safe))
        if fixed is None and (point.positives or goal.metric == "selection_rate"):
            guarantee = bool(aim and aim.guarantee)
            value, point, tuning = _tune(goal, chooser, candidates, point, guarantee)
            value = _rounded_up(value) if single else value
            origin: Origin = "validation" if model.validation else "test"
            run = flagging_from(run, value)
            # On the test rows, the labelled run has the same scores, and saves tallying them twice.
            tuning = tuning and replace(tuning, chooser=model.validation or run)
            return run, replace(point, threshold=describe(value), origin=origin), tuning
    if fixed is not None:
        threshold = Threshold.exactly(fixed)
        point = replace(point, threshold=threshold, origin="config")
        run = flagging_from(run, fixed)
    elif "predicted" not in run.schema and run.schema.probabilities:
        point = replace(point, threshold=DEFAULT, origin="default")
        run = flagging_from(run, DEFAULT.value)
    if aim and goal and not meets(run, goal, aim.guarantee):
        point = replace(point, shortfall="not tuned")
    return run, point, None


def _stored(threshold: float, single_precision: bool) -> float:
    return float(np.float32(threshold)) if single_precision and abs(threshold) < 1e38 else threshold


def _rounded_up(threshold: float) -> float:
    """To float32. It flags the same float32 scores, and still does when given back as a key."""
    nearest = _stored(threshold, single_precision=True)
    if nearest >= threshold:
        return nearest
    return float(np.nextafter(np.float32(nearest), np.float32(np.inf)))


def _tune(
    goal: Goal, chooser: Run, candidates: Candidates, point: OperatingPoint, guarantee: bool
) -> tuple[float, OperatingPoint, Tuning | None]:
    place = int(candidates.pick(goal))
    if goal.metric == "precision" and not candidates.caught[place]:
        nearest = float(candidates.thresholds[candidates.most_precise()])
        return nearest, replace(point, shortfall="out of reach"), None
    value = float(candidates.thresholds[place])
    if goal.metric == "selection_rate" and not candidates.caught[place] + candidates.alarms[place]:
        return value, replace(point, shortfall="out of reach"), None
    if guarantee and point.safe:
        # A resample repeats the choice by aiming at what the safe threshold reached.
        value = point.safe.value
        place = int(candidates.thresholds.searchsorted(value))
        recall = candidates.caught / candidates.caught[0]
        reached = recall if goal.metric == "recall" else candidates.precision()
        goal = Goal(goal.metric, float(reached[place]))
    elif guarantee:
        point = replace(point, shortfall="no guarantee")
    return value, point, Tuning(goal, chooser, candidates, place)


def meets(run: Run, goal: Goal, guarantee: bool = False) -> bool:
    if not run.can(LABELS):
        return False
    metric, tally = METRIC[goal.metric], run.reduce(LABELS).total
    if goal.metric == "selection_rate":
        return bool(metric.compute(tally) * ROUNDING <= goal.target)
    if not guarantee:
        return bool(metric.compute(tally) >= goal.target * ROUNDING)
    assert metric.share
    hits, trials = map(round, map(float, metric.share.count(metric.view(tally))))
    allowed = misses_allowed(trials, goal.target, run.test_set.confidence_level)
    return run.test_set.design.independent and allowed is not None and trials - hits <= allowed


def _scores_below(value: float, chunk: Chunk) -> Array:
    scores = chunk.output["scores"]
    return np.asarray(scores[scores < value])


def _described(runs: list[Run], single_precision: bool, value: float) -> Threshold:
    lower = extent_of(partial(_scores_below, value))
    below = max(float(run.reduce(lower).high) for run in runs)
    next_lower = (below + value) / 2 if single_precision else below
    return Threshold(value, threshold_text(value, next_lower))


@dataclass(frozen=True, eq=False)
class BinaryModel(EvaluatedModel):
    """Each run's point, and how its threshold was tuned if it was, go by the run's name."""

    points: Mapping[str, OperatingPoint] = field(default_factory=dict)
    tunings: Mapping[str, Tuning] = field(default_factory=dict)
    # The same model on all rows, where this one is on a part of them.
    whole: "BinaryModel | None" = None
    # It makes the model anew on some rows, with any threshold tuned on those.
    prepared_on: Callable[[TestSet], EvaluatedModel] | None = None

    @property
    def point(self) -> OperatingPoint:
        """That of its first run."""
        return next(iter(self.points.values()))

    def within(self, part: TestSet) -> Self:
        """At the threshold that all rows gave, which pins no figure of a part."""
        runs = {name: with_own_mix(run.within(part)) for name, run in self.runs.items()}
        return replace(self, runs=runs, tuned_on_test_rows=False, whole=self.whole or self)

    def on_shared_rows(self, part: TestSet) -> EvaluatedModel:
        """A threshold that was tuned on harder rows too would count against it."""
        if self.tuned_on_test_rows and self.prepared_on:
            return self.prepared_on(part)
        return self.within(part)

    def _is_target(self, metric: Metric) -> bool:
        return any(tuning.targets(metric) for tuning in self.tunings.values())

    def needs_bootstrap(self, metric: Metric) -> bool:
        if metric.accumulator != LABELS or not self.tunings:
            return super().needs_bootstrap(metric)
        # Tuning on the same rows pins the targeted metric, so resampling shows none of its noise.
        return not (self.tuned_on_test_rows and self._is_target(metric))

    def evidence_alone(self, metric: Metric) -> Evidence:
        evidence = super().evidence_alone(metric)
        if evidence.share and self._is_target(metric):
            return evidence.at_fixed_threshold()
        return evidence

    @cached_property
    def _retuned(self) -> dict[str, Retuned]:
        return {name: tuning.on(self.runs[name]) for name, tuning in self.tunings.items()}

    def bootstrapped(self, name: str, metric: Metric, evidence: Evidence) -> Evidence:
        if name not in self.tunings or metric.accumulator != LABELS:
            return super().bootstrapped(name, metric, evidence)
        # Where every row agrees, only Wilson's interval shows that the next one may not.
        unanimous = evidence.share and evidence.share[0] in (0, evidence.share[1])
        if not (unanimous or self._is_target(metric)):
            evidence = replace(evidence, share=None)
        evidence = replace(evidence, bootstrap=self._retuned[name].noise(metric))
        whole = self.whole or self
        if not whole.tuned_on_test_rows or self._is_target(metric):
            return evidence
        if self.tunings[name].goal.metric == "selection_rate":
            # A budget is filled anew from whatever rows come, so no threshold stays fixed.
            return replace(evidence, jackknife=None)
        # A part's rows helped to choose the threshold as much as any others did.
        return replace(evidence, optimism=whole._retuned[name].optimism(metric))

    @cached_property
    def at_safe_threshold(self) -> dict[str, Estimate] | None:
        """Its recall and precision on the test rows."""
        if self.point.safe is None or self.seeds > 1:
            return None
        there = EvaluatedModel(self.name, {"": flagging_from(self.first, self.point.safe.value)})
        metrics = [METRIC["recall"], METRIC["precision"]]
        tally_needs([there], metrics)
        return {metric.name: there.estimate(metric) for metric in metrics}


def as_binary(model: EvaluatedModel) -> BinaryModel:
    assert isinstance(model, BinaryModel)
    return model
