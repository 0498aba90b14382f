"""Where each model operates: the rule that turns its scores into labels."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from reportgen.config.schema import Config
from reportgen.evaluation.runs import Run
from reportgen.evaluation.tuning import ROUNDING, Candidates, Goal, Tuning
from reportgen.inference.guarantees import misses_allowed
from reportgen.metrics.batch import Batch
from reportgen.metrics.catalogue import find
from reportgen.metrics.labels import Labels
from reportgen.words import threshold_text

Origin = Literal["config", "validation", "test", "default"]


@dataclass(frozen=True)
class Threshold:
    value: float
    # The shortest figure that flags the same rows.
    text: str


@dataclass(frozen=True)
class OperatingPoint:
    threshold: Threshold | None = None
    origin: Origin | None = None
    safe: Threshold | None = None
    # Why the target of `threshold_for` is not met, if it is not.
    shortfall: Literal["out of reach", "no guarantee", "not tuned"] | None = None
    # The positives that the threshold was, or would be, chosen on.
    positives: float = 0


def goal_of(config: Config) -> Goal | None:
    if config.threshold_for:
        return Goal(config.threshold_for.metric, config.threshold_for.target)
    return Goal("expected_cost") if config.costs else None


def can_guarantee(run: Run) -> bool:
    return run.sample.independent and run.in_memory


def operate(
    config: Config, run: Run, validation: Run | None, fixed: float | None, single_precision: bool
) -> tuple[Run, OperatingPoint, Tuning | None]:
    """The run with its labels, the point at which it operates, and how that was tuned."""
    goal, chooser = goal_of(config), validation or run
    describe = partial(_described, [run, chooser], single_precision)
    point, tuning = OperatingPoint(), None
    if goal and run.setting.task == "binary" and run.batch.scores is not None:
        candidates = Candidates.of(chooser)
        if fixed is None and not chooser.in_memory and candidates.caught[0]:
            candidates = Candidates.of(chooser.exact_between(*_in_doubt(candidates, goal)))
        point = replace(point, positives=float(candidates.caught[0]))
        safe = None
        if config.threshold_for and can_guarantee(chooser) and point.positives:
            safe = _safe_threshold(candidates, goal, config.confidence_level)
            point = replace(point, safe=None if safe is None else describe(safe))
        if fixed is None and point.positives:
            value, point, tuning = _tune(config, goal, candidates, run, point)
            value = _rounded_up(value) if single_precision else value
            origin: Origin = "validation" if validation else "test"
            point = replace(point, threshold=describe(value), origin=origin)
            run = run.predicting(partial(flag_from, value))
            return run, point, replace(tuning, tested=run) if tuning else None
    if fixed is not None:
        point = replace(
            point, threshold=Threshold(fixed, repr(fixed).removesuffix(".0")), origin="config"
        )
        # A float32 score of 0.7 lies just below the float64 0.7.
        run = run.predicting(partial(flag_from, _stored(fixed, single_precision)))
    elif run.batch.predicted is None and run.batch.probabilities:
        point = replace(point, threshold=Threshold(0.5, "0.5"), origin="default")
        run = run.predicting(partial(flag_from, 0.5))
    if config.threshold_for and goal and not _meets(run, goal, config.threshold_for.guarantee):
        point = replace(point, shortfall="not tuned")
    return run, point, None


def _in_doubt(candidates: Candidates, goal: Goal) -> tuple[float, float]:
    """Where a better threshold could lie between those tried, if scores were binned."""
    best, setting = int(candidates.pick(goal)), candidates.run.setting
    # At most, one catches what the threshold below it does, with the alarms of the one above.
    caught, alarms = candidates.caught[:-1], candidates.alarms[1:]
    hopeful = np.zeros(len(caught), bool)
    if goal.metric == "precision":
        precise = caught >= goal.target * (caught + alarms) * ROUNDING
        hopeful = precise & (caught >= candidates.caught[best])
        best = best if candidates.caught[best] else candidates.most_precise()
    elif goal.metric == "expected_cost":
        assert setting.miss_cost is not None
        assert setting.alarm_cost is not None
        price = setting.alarm_cost / setting.miss_cost
        merit = candidates.caught[best] - price * candidates.alarms[best]
        hopeful = caught - price * alarms >= merit * ROUNDING
    places = [best, *np.flatnonzero(hopeful)]
    low, high = candidates.thresholds[[min(places), min(max(places) + 1, len(caught))]]
    return float(low), float(high)


def flag_from(threshold: float, batch: Batch) -> Batch:
    assert batch.scores is not None
    labels = np.array([batch.setting.negative, batch.setting.positive], np.int8)
    return replace(batch, predicted=labels[(batch.scores >= threshold).view(np.int8)])


def _stored(threshold: float, single_precision: bool) -> float:
    return float(np.float32(threshold)) if single_precision and abs(threshold) < 1e38 else threshold


def _rounded_up(threshold: float) -> float:
    """To float32. It flags the same float32 scores, and still does when given back as a key."""
    nearest = _stored(threshold, single_precision=True)
    if nearest >= threshold:
        return nearest
    return float(np.nextafter(np.float32(nearest), np.float32(np.inf)))


def _safe_threshold(candidates: Candidates, goal: Goal, level: float) -> float | None:
    if goal.metric == "precision":
        return candidates.safe_for_precision(goal.target, level)
    return candidates.safe_for_recall(goal.target, level)


def _tune(
    config: Config, goal: Goal, candidates: Candidates, run: Run, point: OperatingPoint
) -> tuple[float, OperatingPoint, Tuning | None]:
    place = int(candidates.pick(goal))
    if goal.metric == "precision" and not candidates.caught[place]:
        nearest = float(candidates.thresholds[candidates.most_precise()])
        return nearest, replace(point, shortfall="out of reach"), None
    value = float(candidates.thresholds[place])
    if config.threshold_for and config.threshold_for.guarantee:
        if point.safe is None:
            point = replace(point, shortfall="no guarantee")
        else:
            # A resample repeats the choice by aiming at what the safe threshold reached.
            value = point.safe.value
            place = int(candidates.thresholds.searchsorted(value))
            recall = candidates.caught / candidates.caught[0]
            reached = recall if goal.metric == "recall" else candidates.precision()
            goal = Goal(goal.metric, float(reached[place]))
    return value, point, Tuning(goal, candidates, place, run)


def _meets(run: Run, goal: Goal, guaranteed: bool) -> bool:
    if not run.can(Labels()):
        return False
    metric = find(goal.metric)
    if not guaranteed:
        return bool(metric.compute(run.labels, run.setting) >= goal.target * ROUNDING)
    assert metric.share
    hits, trials = map(round, map(float, metric.share.count(metric.view(run.labels, run.setting))))
    allowed = misses_allowed(trials, goal.target, run.sample.level)
    return run.sample.independent and allowed is not None and trials - hits <= allowed


def _described(runs: list[Run], single_precision: bool, value: float) -> Threshold:
    below = max(run.highest_score_below(value) for run in dict.fromkeys(runs))
    return Threshold(
        value, threshold_text(value, (below + value) / 2 if single_precision else below)
    )
