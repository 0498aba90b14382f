"""The choice of a threshold, made on all rows or again in each resample of them."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.evaluation.runs import Run
from reportgen.inference import guarantees
from reportgen.inference.resampling import resampled_sums
from reportgen.metrics.distributions import ScoresAt
from reportgen.metrics.labels import LabelTally
from reportgen.metrics.ranking import Ranking, ScoreTally, tally_all_scores
from reportgen.metrics.regression import around

MOST_CANDIDATES_RESAMPLED = 192
FEWEST_FLAGS = 10
ROUNDING = 1 - 1e-12
# No resample can go past the most extreme row, so a threshold near it varies too little. These
# factors, by the rows beyond it, are from simulation: without them up to 11% of equals "win".
WIDENING = {0: 1.5, 1: 1.5, 2: 1.2}


@dataclass(frozen=True)
class Goal:
    metric: Literal["recall", "precision", "expected_cost"]
    target: float = 0


@dataclass(frozen=True, eq=False)
class Candidates:
    """Rising thresholds, with the rows that each flags. The last flags none.

    A threshold between two positives' scores only adds false alarms, so none is tried.
    """

    run: Run
    thresholds: Array
    caught: Array
    alarms: Array

    @staticmethod
    def of(run: Run) -> "Candidates":
        assert run.batch.scores is not None
        tally: ScoreTally = run.tally(Ranking()).total.column(0)
        caught, alarms = (np.append(flagged[1::2], 0) for flagged in tally.flagged())
        above_all = np.nextafter(run.batch.scores.max(), np.inf)
        return Candidates(run, np.append(tally.edges[::2], above_all), caught, alarms)

    def pick(self, goal: Goal) -> Array:
        """The place of the best threshold; of equally good ones, the highest."""
        positives = self.caught[..., :1]
        merit: Array
        if goal.metric == "recall":
            merit = self.caught >= goal.target * positives * ROUNDING
        elif goal.metric == "precision":
            reached = self.caught >= goal.target * (self.caught + self.alarms) * ROUNDING
            merit = np.where(reached, self.caught, -1)
        else:
            setting = self.run.setting
            assert setting.miss_cost is not None
            assert setting.alarm_cost is not None
            merit = setting.miss_cost * self.caught - setting.alarm_cost * self.alarms
        best = merit.max(-1, keepdims=True)
        tied = merit >= best * ROUNDING
        return np.asarray(len(self.thresholds) - 1 - tied[..., ::-1].argmax(-1))

    def precision(self) -> Array:
        return ratio(self.caught, self.caught + self.alarms)

    def most_precise(self) -> int:
        """Among thresholds that flag enough rows to mean something."""
        enough = self.caught + self.alarms >= FEWEST_FLAGS
        return int(np.where(enough, self.precision(), 0).argmax())

    def safe_for_recall(self, target: float, level: float) -> float | None:
        positives = round(self.caught[0])
        allowed = guarantees.misses_allowed(positives, target, level)
        if allowed is None:
            return None
        return float(self.thresholds[self.caught >= positives - allowed][-1])

    def safe_for_precision(self, target: float, level: float) -> float | None:
        batch = self.run.batch
        assert batch.scores is not None
        order = np.argsort(-batch.scores)
        flagged = np.cumsum(np.ones(len(order)) if batch.weight is None else batch.weight[order])
        tried = guarantees.flag_counts_to_try(round(flagged[-1]), target, level)
        grid = np.unique(batch.scores[order[flagged.searchsorted(tried)]])
        tally = tally_all_scores(batch, batch.actual == batch.setting.positive, batch.scores, grid)
        caught, alarms = (counts[1:] for counts in tally.flagged())
        passed = guarantees.precise_enough(caught, caught + alarms, target, level)
        return float(grid[passed.argmax()]) if passed.any() else None


@dataclass(frozen=True, eq=False)
class Retuned:
    """The test rows' labels at each resample's own threshold: in that resample, and in them all."""

    resampled: LabelTally
    original: LabelTally


@dataclass(frozen=True, eq=False)
class Tuning:
    """How a threshold was chosen, so that each resample can choose it again."""

    goal: Goal
    candidates: Candidates
    place: int
    tested: Run
    # Filled once, and shared with the copies that test on a slice.
    _choices: list[tuple[ScoresAt, Array]] = field(default_factory=list)

    @property
    def on_test_rows(self) -> bool:
        return self.candidates.run.sample is self.tested.sample

    @cached_property
    def widening(self) -> float:
        """By the scarcest of catches, misses and false alarms. A block counts once."""
        edge = float(self.candidates.thresholds[self.place])
        blocks: ScoreTally = self.candidates.run.tally(ScoresAt(edges=(edge,))).blocks
        cells = (*blocks.positives.T, blocks.negatives[:, 1])
        return WIDENING.get(min(int(np.count_nonzero(cell)) for cell in cells), 1)

    def _chosen_again(self) -> tuple[ScoresAt, Array]:
        """Thresholds near the chosen one, and the bin from which each resample flags."""
        if not self._choices:
            chooser = self.candidates.run
            edges = around(self.candidates.thresholds, self.place, MOST_CANDIDATES_RESAMPLED)
            recipe = ScoresAt(edges=tuple(edges))
            caught, alarms = _resampled_flags(chooser, recipe)
            place = Candidates(chooser, edges, caught[:, 1:], alarms[:, 1:]).pick(self.goal) + 1
            self._choices.append((recipe, place))
        return self._choices[0]

    @cached_property
    def retuned(self) -> Retuned:
        recipe, place = self._chosen_again()
        caught, alarms = _resampled_flags(self.tested, recipe)
        all_caught, all_alarms = (
            np.broadcast_to(flagged, caught.shape)
            for flagged in self.tested.tally(recipe).total.flagged()
        )
        return Retuned(
            resampled=self._labels(caught, alarms, place),
            original=self._labels(all_caught, all_alarms, place),
        )

    def _labels(self, caught: Array, alarms: Array, place: Array) -> LabelTally:
        each = np.arange(len(place))
        tp, fp = caught[each, place], alarms[each, place]
        fn, tn = caught[:, 0] - tp, alarms[:, 0] - fp
        setting = self.tested.setting
        sums = np.zeros((3, len(place), setting.classes))
        sums[..., setting.positive] = tp, tp + fn, tp + fp
        sums[..., setting.negative] = tn, tn + fp, tn + fn
        return LabelTally(sums[0], sums[1], sums[2], setting)


def _resampled_flags(run: Run, recipe: ScoresAt) -> tuple[Array, Array]:
    blocks: ScoreTally = run.tally(recipe).blocks
    return blocks.map(partial(resampled_sums, run.sample.times_drawn)).flagged()
