"""The thresholds worth trying, and the choice among them."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.config.schema import Costs
from reportgen.data.accumulator import Additive, FromSample, Joined
from reportgen.data.chunk import Chunk
from reportgen.data.sample import Sample
from reportgen.data.test_set import Run, gather
from reportgen.inference import guarantees
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics.histogram import (
    POSITIVE_SCORES,
    SCORE_RANGE,
    ScoreHistogram,
    bins_for,
    tally_all_scores,
)

FEWEST_FLAGS = 10
ROUNDING = 1 - 1e-12
MOST_SCORES_NEAR_A_THRESHOLD = 500_000


@dataclass(frozen=True)
class Goal:
    """A recall or a precision to reach, or costs to keep lowest."""

    metric: Literal["recall", "precision", "expected_cost"]
    target: float = 0
    costs: Costs | None = None


@dataclass(frozen=True, eq=False)
class Candidates:
    """Rising thresholds, with the rows that each flags. The last flags none.

    A threshold between two positives' scores only adds false alarms, so none is tried.
    """

    thresholds: Array
    caught: Array
    alarms: Array

    def pick(self, goal: Goal) -> Array:
        """The place of the best threshold; of equally good ones, the highest."""
        merit: Array
        if goal.costs:
            merit = (
                goal.costs.false_negative * self.caught - goal.costs.false_positive * self.alarms
            )
        elif goal.metric == "recall":
            merit = self.caught >= goal.target * self.caught[..., :1] * ROUNDING
        else:
            reached = self.caught >= goal.target * (self.caught + self.alarms) * ROUNDING
            merit = np.where(reached, self.caught, -1)
        tied = merit >= merit.max(-1, keepdims=True) * ROUNDING
        return np.asarray(len(self.thresholds) - 1 - tied[..., ::-1].argmax(-1))

    def precision(self) -> Array:
        return ratio(self.caught, self.caught + self.alarms)

    def most_precise(self) -> int:
        """Among thresholds that flag enough rows to mean something."""
        enough = self.caught + self.alarms >= FEWEST_FLAGS
        return int(np.where(enough, self.precision(), 0).argmax())

    def in_doubt(self, goal: Goal) -> tuple[float, float]:
        """Where a better threshold could lie between those tried, if some were left out."""
        best = int(self.pick(goal))
        # At most, one catches what the threshold below it does, with the alarms of the one above.
        caught, alarms = self.caught[:-1], self.alarms[1:]
        hopeful = np.zeros(len(caught), bool)
        if goal.metric == "precision":
            precise = caught >= goal.target * (caught + alarms) * ROUNDING
            hopeful = precise & (caught >= self.caught[best])
            best = best if self.caught[best] else self.most_precise()
        elif goal.costs:
            price = goal.costs.false_positive / goal.costs.false_negative
            merit = self.caught[best] - price * self.alarms[best]
            hopeful = caught - price * alarms >= merit * ROUNDING
        places = [best, *np.flatnonzero(hopeful)]
        low, high = self.thresholds[[min(places), min(max(places) + 1, len(caught))]]
        return float(low), float(high)


def _lacks_positives(sample: Sample) -> bool:
    positives = np.count_nonzero(sample.rows.actual == sample.rows.setting.positive)
    return not sample.complete and bool(positives >= sample.most)


SOME_LEFT_OUT = FromSample(_lacks_positives)


def candidates_of(run: Run, goal: Goal | None) -> Candidates:
    """With a goal, they include every threshold that could be the best for it."""
    gather([run], [POSITIVE_SCORES, SCORE_RANGE, SOME_LEFT_OUT])

    def from_tally(tally: ScoreHistogram) -> Candidates:
        caught, alarms = (np.append(flagged[1::2], 0) for flagged in tally.flagged())
        above_all = np.nextafter(run.tally(SCORE_RANGE).high, np.inf)
        return Candidates(np.append(tally.edges[::2], above_all), caught, alarms)

    tried = from_tally(run.tally(POSITIVE_SCORES).total.of_positive())
    if goal is None or not run.tally(SOME_LEFT_OUT).value:
        return tried
    near = run.reduce(Additive(partial(_positives_between, *tried.in_doubt(goal))))
    edges = bins_for(np.union1d(tried.thresholds[:-1], near.rows.output["scores"]))
    return from_tally(run.reduce(Additive(partial(_tally_at, edges))))


def _positives_between(low: float, high: float, chunk: Chunk) -> Sample:
    is_positive, scores = classes_of(chunk).forecast(chunk)
    near = chunk.where(is_positive & (low <= scores) & (scores <= high))
    return Sample(near, most=MOST_SCORES_NEAR_A_THRESHOLD, thin=_thin_if_any)


def _thin_if_any(chunk: Chunk, most: int) -> Chunk:
    return classes_of(chunk).thin(chunk, most) if chunk.size else chunk


def _tally_at(edges: Array, chunk: Chunk) -> ScoreHistogram:
    return tally_all_scores(chunk, *classes_of(chunk).forecast(chunk), edges)


def safe_threshold(run: Run, candidates: Candidates, goal: Goal) -> float | None:
    """The one that meets the target on new rows, at the confidence level."""
    level = run.test_set.confidence_level
    if goal.metric == "precision":
        return run.reduce(Joined(partial(_safe_for_precision, goal.target, level)))
    positives = round(candidates.caught[0])
    allowed = guarantees.misses_allowed(positives, goal.target, level)
    if allowed is None:
        return None
    return float(candidates.thresholds[candidates.caught >= positives - allowed][-1])


def _safe_for_precision(target: float, level: float, chunk: Chunk) -> float | None:
    scores = chunk.output["scores"]
    order = np.argsort(-scores)
    flagged = np.cumsum(np.ones(len(order)) if chunk.weight is None else chunk.weight[order])
    tried = guarantees.flag_counts_to_try(round(flagged[-1]), target, level)
    grid = np.unique(scores[order[flagged.searchsorted(tried)]])
    caught, alarms = (counts[1:] for counts in _tally_at(grid, chunk).flagged())
    passed = guarantees.precise_enough(caught, caught + alarms, target, level)
    return float(grid[passed.argmax()]) if passed.any() else None
