"""The choice of a threshold, made again in each resample so that intervals carry its noise."""

from dataclasses import dataclass
from decimal import Decimal, localcontext
from functools import cached_property, partial
from typing import Literal

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.config.thresholds import Costs
from reportgen.data import Additive, Chunk, FromSample, Joined, Run, Sample, gather
from reportgen.evaluation.measuring import moves
from reportgen.inference import guarantees
from reportgen.inference.resampling import resampled_sums
from reportgen.metrics.distributions import around
from reportgen.metrics.metric import Metric
from reportgen.metrics.tally import Tallied
from reportgen.tasks.binary.classes import TwoClasses
from reportgen.tasks.binary.near_ties import NEAR_TIES, below_near_ties
from reportgen.tasks.classification import histograms
from reportgen.tasks.classification.classes import as_in_production, classes_of
from reportgen.tasks.classification.histograms import ScoreHistogram
from reportgen.tasks.classification.metrics import METRIC
from reportgen.tasks.classification.tallies import Counts, LabelTally

FEWEST_FLAGS = 10
ROUNDING = 1 - 1e-12
MOST_SCORES_NEAR_A_THRESHOLD = 500_000
MOST_CANDIDATES_RESAMPLED = 192
# No resample can go past the most extreme row, so a threshold near it varies too little. These
# factors, by the rows beyond it, are from simulation: without them up to 11% of equals "win".
WIDENING = {0: 1.5, 1: 1.5, 2: 1.2}
ScoresAt = Additive[Tallied[ScoreHistogram]]


@dataclass(frozen=True)
class Goal:
    """A recall or a precision to reach, a share of flags to keep to, or costs to keep lowest."""

    metric: Literal["recall", "precision", "selection_rate", "expected_cost"]
    target: float = 0
    costs: Costs | None = None


@dataclass(frozen=True, eq=False)
class Candidates:
    """Rising thresholds, with the rows that each flags. The last flags none.

    A threshold between two positives' scores only adds false alarms, so none is tried but to
    fill a budget. Negatives are counted as in production.
    """

    thresholds: Array
    caught: Array
    alarms: Array
    # All of them, flagged or not.
    rows: Array

    @staticmethod
    def of(run: Run, goal: Goal | None) -> "Candidates":
        """With a goal, they include every threshold that could be the best for it."""
        gather(
            [run], [histograms.POSITIVE_SCORES, histograms.SCORE_RANGE, SOME_LEFT_OUT, NEAR_TIES]
        )

        def from_tally(tally: ScoreHistogram) -> Candidates:
            caught, alarms = (np.append(flagged[1::2], 0) for flagged in tally.flagged())
            above_all = _just_above(float(run.tally(histograms.SCORE_RANGE).high))
            rows = tally.support + tally.negatives.sum()
            return Candidates(np.append(tally.edges[::2], above_all), caught, alarms, rows)

        tried = from_tally(run.tally(histograms.POSITIVE_SCORES).total.of_positive())
        budget = goal is not None and goal.metric == "selection_rate"
        thresholds = tried.thresholds[:-1]
        if goal and (budget or run.tally(SOME_LEFT_OUT).value):
            near = run.reduce(Additive(partial(_rows_between, *tried.in_doubt(goal), budget)))
            thresholds = np.union1d(thresholds, near.rows.output["scores"])
        thresholds = np.unique(below_near_ties(run, thresholds))
        if np.array_equal(thresholds, tried.thresholds[:-1]):
            return tried
        return from_tally(run.reduce(Additive(partial(_tally_at, histograms.bins_for(thresholds)))))

    def pick(self, goal: Goal) -> Array:
        """The place of the best threshold; of equally good ones, the highest."""
        merit: Array
        if goal.metric == "selection_rate":
            affordable = (self.caught + self.alarms) * ROUNDING <= goal.target * self.rows
            affordable[..., -1] = True
            return np.asarray(affordable.argmax(-1))
        if costs := goal.costs:
            merit = costs.miss * self.caught - costs.alarm * self.alarms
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
        if goal.metric == "selection_rate":
            below = self.thresholds[best - 1] if best else -np.inf
            return float(below), float(self.thresholds[best])
        # At most, one catches what the threshold below it does, with the alarms of the one above.
        caught, alarms = self.caught[:-1], self.alarms[1:]
        hopeful = np.zeros(len(caught), bool)
        if goal.metric == "precision":
            precise = caught >= goal.target * (caught + alarms) * ROUNDING
            hopeful = precise & (caught >= self.caught[best])
            best = best if self.caught[best] else self.most_precise()
        elif goal.costs:
            price = goal.costs.alarm / goal.costs.miss
            merit = self.caught[best] - price * self.alarms[best]
            hopeful = caught - price * alarms >= merit * ROUNDING
        places = [best, *np.flatnonzero(hopeful)]
        low, high = self.thresholds[[min(places), min(max(places) + 1, len(caught))]]
        return float(low), float(high)

    def safe_threshold(self, run: Run, goal: Goal) -> float | None:
        """The one that meets the target on new rows, at the confidence level."""
        if goal.metric == "precision":
            return run.reduce(Joined(partial(_safe_for_precision, run, goal.target)))
        positives = round(self.caught[0])
        allowed = guarantees.misses_allowed(positives, goal.target, run.test_set.confidence_level)
        if allowed is None:
            return None
        return float(self.thresholds[self.caught >= positives - allowed][-1])


def _lacks_positives(sample: Sample) -> bool:
    positives = np.count_nonzero(sample.rows.actual == sample.rows.setting.positive)
    return not sample.complete and bool(positives >= sample.most)


SOME_LEFT_OUT = FromSample(_lacks_positives)


def _just_above(score: float) -> float:
    """The next number of four digits, so that a threshold that flags nothing is short to write."""
    with localcontext(prec=4) as context:
        return float(context.next_plus(Decimal(repr(score)))) if score else 0.0001


def _rows_between(low: float, high: float, negatives_too: bool, chunk: Chunk) -> Sample:
    is_positive, scores = classes_of(chunk).forecast(chunk)
    near = chunk.where((is_positive | negatives_too) & (low <= scores) & (scores <= high))
    return Sample(near, most=MOST_SCORES_NEAR_A_THRESHOLD, thin=_thin_if_any)


def _thin_if_any(chunk: Chunk, most: int) -> Chunk:
    return classes_of(chunk).thin(chunk, most) if chunk.size else chunk


def _tally_at(edges: Array, chunk: Chunk) -> ScoreHistogram:
    is_positive, scores = classes_of(chunk).forecast(chunk)
    return histograms.tally_all_scores(as_in_production(chunk), is_positive, scores, edges)


def _safe_for_precision(run: Run, target: float, chunk: Chunk) -> float | None:
    scores, level = chunk.output["scores"], run.test_set.confidence_level
    order = np.argsort(-scores)
    flagged = np.cumsum(np.ones(len(order)) if chunk.weight is None else chunk.weight[order])
    tried = guarantees.flag_counts_to_try(round(flagged[-1]), target, level)
    grid = np.unique(below_near_ties(run, scores[order[flagged.searchsorted(tried)]]))
    caught, alarms = (counts[1:] for counts in _tally_at(grid, chunk).flagged())
    passed = guarantees.precise_enough(caught, caught + alarms, target, level)
    return float(grid[passed.argmax()]) if passed.any() else None


def _tally_blocks_at(edges: Array, chunk: Chunk) -> Tallied[ScoreHistogram]:
    is_positive, scores = classes_of(chunk).forecast(chunk)
    return Tallied.from_blocks(histograms.tally_scores(chunk, is_positive, scores, edges))


@dataclass(frozen=True, eq=False)
class Retuned:
    """The test rows' labels at each resample's own threshold: in that resample, and in them all."""

    run: Run
    resampled: LabelTally
    original: LabelTally
    widening: float

    def noise(self, metric: Metric) -> Array:
        """The value's move in each resample, with that of choosing the threshold."""
        resampled = moves(self.run, metric, self.resampled)
        # Resamples drift towards nearby thresholds, and on test rows add the optimism again.
        return (resampled - _finite_mean(resampled)) * self.widening

    def optimism(self, metric: Metric) -> float:
        """What the value gains where these rows also chose the threshold (Efron 1983)."""
        own, others = (moves(self.run, metric, each) for each in (self.resampled, self.original))
        return _finite_mean(own - others)


@dataclass(frozen=True, eq=False)
class Tuning:
    """How a threshold was chosen: for what, on which run's rows, and which candidate won."""

    goal: Goal
    chooser: Run
    candidates: Candidates
    place: int

    def targets(self, metric: Metric) -> bool:
        target = METRIC[self.goal.metric].share
        return bool(metric.share and target and metric.share.count is target.count)

    @cached_property
    def _chosen_again(self) -> tuple[ScoresAt, Array, float]:
        """Scores cut near the chosen threshold, each resample's first bin, and the widening."""
        thresholds = self.candidates.thresholds
        edges = around(thresholds, self.place, MOST_CANDIDATES_RESAMPLED)
        near = Additive(partial(_tally_blocks_at, edges))
        at = Additive(partial(_tally_blocks_at, thresholds[[self.place]]))
        gather([self.chooser], [near, at])
        caught, alarms = _resampled_flags(self.chooser, near)
        if production := self.chooser.setting.production:
            odds = (1 - production.prevalence) / production.prevalence
            alarms = np.nan_to_num(ratio(alarms, alarms[:, :1])) * caught[:, :1] * odds
        rows = caught[:, :1] + alarms[:, :1]
        first_bin = Candidates(edges, caught[:, 1:], alarms[:, 1:], rows).pick(self.goal) + 1
        # The scarcest of catches, misses and false alarms. A block counts once.
        blocks = self.chooser.tally(at).blocks
        scarcest = min(map(np.count_nonzero, (*blocks.positives.T, blocks.negatives[:, 1])))
        return near, first_bin, WIDENING.get(int(scarcest), 1)

    def on(self, run: Run) -> Retuned:
        near, first_bin, widening = self._chosen_again
        caught, alarms = _resampled_flags(run, near)
        whole = (np.broadcast_to(rows, caught.shape) for rows in run.tally(near).total.flagged())
        labels = partial(_labels, run.setting, first_bin)
        return Retuned(run, labels(caught, alarms), labels(*whole), widening)


def _resampled_flags(run: Run, scores: ScoresAt) -> tuple[Array, Array]:
    blocks = run.reduce(scores).blocks
    return blocks.map(partial(resampled_sums, run.test_set.times_drawn)).flagged()


def _labels(classes: TwoClasses, first_bin: Array, caught: Array, alarms: Array) -> LabelTally:
    resample = np.arange(len(first_bin))
    tp, fp = caught[resample, first_bin], alarms[resample, first_bin]
    return LabelTally.of_two(Counts(tp, fp, caught[:, 0] - tp, alarms[:, 0] - fp), classes)


def _finite_mean(values: Array) -> float:
    finite = values[np.isfinite(values)]
    return float(finite.mean()) if len(finite) else 0.0
