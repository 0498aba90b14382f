"""Where each run operates: the rule that turns its scores into labels."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config, ThresholdFor
from reportgen.data.chunk import Chunk
from reportgen.data.predictions import Model
from reportgen.data.test_set import Run
from reportgen.inference.guarantees import misses_allowed
from reportgen.metrics.distributions import extent_of
from reportgen.tasks.binary.candidates import (
    ROUNDING,
    Candidates,
    Goal,
    candidates_of,
    safe_threshold,
)
from reportgen.tasks.binary.tuning import Tuning
from reportgen.tasks.classification.metrics.catalogue import METRIC
from reportgen.tasks.classification.metrics.counts import LABELS
from reportgen.tasks.classification.metrics.histogram import POSITIVE_SCORES, SCORE_RANGE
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


def can_guarantee(run: Run) -> bool:
    return run.test_set.design.independent and run.test_set.joined


def flagging_from(run: Run, threshold: float) -> Run:
    rule = partial(run.setting.flag_from, threshold)
    return run.predicting(rule, unchanged=[POSITIVE_SCORES, SCORE_RANGE])


def operate(config: Config, model: Model, run: Run) -> tuple[Run, OperatingPoint, Tuning | None]:
    """The run with its labels, the point at which it operates, and how that was tuned."""
    aim, fixed, chooser = config.threshold_for, model.entry.threshold, model.validation or run
    single, point = run.schema.single_precision, OperatingPoint()
    describe = partial(_described, [run, chooser], single)
    if (aim or config.costs) and "scores" in run.schema:
        goal = Goal(aim.metric, aim.target) if aim else Goal("expected_cost", costs=config.costs)
        candidates = candidates_of(chooser, goal if fixed is None else None)
        point = replace(point, positives=float(candidates.caught[0]))
        if aim and can_guarantee(chooser) and point.positives:
            safe = safe_threshold(chooser, candidates, goal)
            point = replace(point, safe=None if safe is None else describe(safe))
        if fixed is None and point.positives:
            value, point, tuning = _tune(
                goal, chooser, candidates, point, bool(aim and aim.guarantee)
            )
            value = _rounded_up(value) if single else value
            origin: Origin = "validation" if model.validation else "test"
            run = flagging_from(run, value)
            # On the test rows, the labelled run has the same scores, and saves tallying them twice.
            tuning = tuning and replace(tuning, chooser=model.validation or run)
            return run, replace(point, threshold=describe(value), origin=origin), tuning
    if fixed is not None:
        threshold = Threshold(fixed, repr(fixed).removesuffix(".0"))
        point = replace(point, threshold=threshold, origin="config")
        # A float32 score of 0.7 lies just below the float64 0.7.
        run = flagging_from(run, _stored(fixed, single))
    elif "predicted" not in run.schema and run.schema.probabilities:
        point = replace(point, threshold=Threshold(0.5, "0.5"), origin="default")
        run = flagging_from(run, 0.5)
    return (
        run,
        replace(point, shortfall="not tuned") if aim and not _meets(run, aim) else point,
        None,
    )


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
    if guarantee:
        if point.safe is None:
            point = replace(point, shortfall="no guarantee")
        else:
            # A resample repeats the choice by aiming at what the safe threshold reached.
            value = point.safe.value
            place = int(candidates.thresholds.searchsorted(value))
            recall = candidates.caught / candidates.caught[0]
            reached = recall if goal.metric == "recall" else candidates.precision()
            goal = Goal(goal.metric, float(reached[place]))
    return value, point, Tuning(goal, chooser, candidates, place)


def _meets(run: Run, aim: ThresholdFor) -> bool:
    if not run.can(LABELS):
        return False
    metric, tally = METRIC[aim.metric], run.reduce(LABELS).total
    if not aim.guarantee:
        return bool(metric.compute(tally) >= aim.target * ROUNDING)
    assert metric.share
    hits, trials = map(round, map(float, metric.share.count(metric.view(tally))))
    allowed = misses_allowed(trials, aim.target, run.test_set.confidence_level)
    return run.test_set.design.independent and allowed is not None and trials - hits <= allowed


def _scores_below(value: float, chunk: Chunk) -> Array:
    scores = chunk.output["scores"]
    return np.asarray(scores[scores < value])


def _described(runs: list[Run], single_precision: bool, value: float) -> Threshold:
    lower = extent_of(partial(_scores_below, value))
    below = max(float(run.reduce(lower).high) for run in runs)
    next_lower = (below + value) / 2 if single_precision else below
    return Threshold(value, threshold_text(value, next_lower))
