"""The kinds of classification metric: their averages over classes, and what their intervals take.

The jackknife sees no noise in a class whose few rows all agree. But an outcome that none of n rows
had may still befall 3 in n (the rule of three), so three rows of each scarce class are changed. No
interval may be narrower than the move that this makes in the metric.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Self

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Accumulator, Chunk, Design, Joined, Run
from reportgen.inference.evidence import Evidence
from reportgen.inference.intervals import FEWEST_FOR_JACKKNIFE, TOO_FEW
from reportgen.metrics.metric import Average, Metric
from reportgen.metrics.tally import WORTH_KEEPING
from reportgen.tasks.classification import histograms, tallies
from reportgen.tasks.classification.classes import Classes, classes_of
from reportgen.tasks.classification.tallies import LabelTally

MOST_ROWS_FOR_DELONG = 100_000
ROWS_CHANGED = 3
# Three is a one-sided bound. Where one false alarm outweighs many catches, the rule alone sets the
# interval, and takes the two-sided one: with three, up to 9% of equal models "win".
HEAVY_ROWS_CHANGED = 3.7
MOST_SCARCE_CLASSES = 8
# Of more equally common classes than this, only the one with the most right answers is tried.
MOST_TIED_CLASSES = 20
MOST_CELLS = 250_000
# With fewer groups or ranked rows than this in a class, their spread shows little.
FEW = 10


@dataclass(frozen=True, eq=False)
class ClassMetric(Metric):
    """If it is `per_class`, its tally gives `of_positive`, `each_class` and `pooled` views."""

    undefined_counts_as_zero: bool = False

    def resolved(self, setting: Classes) -> Self:
        """Without a positive class, a bare name means the macro average."""
        bare = self.per_class and self.average is None
        return self.averaged("macro") if bare and setting.positive is None else self

    def view(self, tally: Any) -> Any:
        if self.average == "micro":
            return tally.pooled()
        return tally.of_positive() if self.per_class else tally

    def compute(self, tally: Any) -> Array:
        if self.average in (None, "micro"):
            return super().compute(tally)
        classes = tally.each_class()
        with np.errstate(invalid="ignore", over="ignore"):
            values = self.formula(classes)
        if self.undefined_counts_as_zero:
            values = np.nan_to_num(values)
        weights = classes.support if self.average == "weighted" else classes.support > 0
        return ratio(np.where(weights > 0, values * weights, 0).sum(-1), weights.sum(-1))


class LabelMetric(ClassMetric):
    """A metric of predicted labels."""

    def needs(self, design: Design) -> list[Accumulator[Any]]:
        return [tallies.LABELS, *rule_of_three_needs(design)]

    def compute(self, tally: LabelTally) -> Array:
        return super().compute(tally if self.ignores_prevalence else tally.in_production())

    def refined(self, run: Run, evidence: Evidence) -> Evidence:
        share = evidence.share
        if run.setting.production and not self.ignores_prevalence:
            # It is no longer a share of the rows that were counted.
            share = None
        elif share and run.test_set.design.weighted:
            share = self._among_heavier_rows(run, *share)
        return replace(evidence, share=share, rule_of_three=_label_moves(run, self, evidence.value))

    def _among_heavier_rows(self, run: Run, successes: float, trials: float) -> tuple[float, float]:
        """Where all its rows agree, one that would not may be of a class that weighs far more."""
        assert self.share
        if self.share.same_trials:
            return successes, trials
        weight = self.share.count(self.view(run.tally(tallies.LABELS).total))[1]
        fewer = min(trials, float(weight / unit_sizes(run).max()))
        return successes / trials * fewer, fewer

    def trials(self, run: Run) -> Array | None:
        if not self.per_class or self.average:
            return None
        counts = run.tally(tallies.LABELS).blocks.of_positive()
        return self.share.count(counts)[1] if self.share else np.asarray(counts.support + counts.fp)

    def discordant(self, run: Run, other: Run) -> tuple[float, float] | None:
        share = self.share
        if not (share and share.same_trials):
            return None
        differing = run.reduce(tallies.DISAGREEMENTS, other)
        first, second = (float(share.count(self.view(tally))[0]) for tally in differing)
        return (second, first) if share.complement else (first, second)


def _placements(chunk: Chunk) -> tuple[Array, Array] | None:
    """The share of negatives that each positive outranks, and of positives above each negative."""
    if chunk.weight is not None or chunk.size > MOST_ROWS_FOR_DELONG:
        return None
    positive = chunk.setting.positive
    event, scores = chunk.actual == positive, classes_of(chunk).class_scores(chunk, positive)
    edges = histograms.bins_for(np.unique(scores[event]))
    bins = edges.searchsorted(scores, side="right")
    positives, negatives = (
        np.bincount(bins[side], None, len(edges) + 1) for side in (event, ~event)
    )
    tally = histograms.ScoreHistogram(positives, negatives, edges)
    positives_above, negatives_above = tally.flagged()
    outranks = 1 - ratio(negatives_above - tally.negatives / 2, negatives_above[0])
    outranked = ratio(positives_above - tally.positives / 2, positives_above[0])
    return outranks[bins[event]], outranked[bins[~event]]


PLACEMENTS = Joined(_placements, tallies.needs_scores, most_rows=MOST_ROWS_FOR_DELONG)


@dataclass(frozen=True, eq=False)
class RankingMetric(ClassMetric):
    """A metric of the order in which scores put the rows."""

    # Whether DeLong's method gives its interval, for one class.
    delong: bool = False

    def averaged(self, average: Average) -> Self:
        accumulator = (
            histograms.RankedScores("pooled") if average == "micro" else histograms.CLASS_SCORES
        )
        return replace(super().averaged(average), accumulator=accumulator, delong=False)

    def needs(self, design: Design) -> list[Accumulator[Any]]:
        if self.average == "macro":
            return [self.accumulator, *rule_of_three_needs(design)]
        by_delong = self.delong and design.independent
        return [self.accumulator, PLACEMENTS] if by_delong else [self.accumulator]

    def refined(self, run: Run, evidence: Evidence) -> Evidence:
        if self.average == "macro":
            return replace(evidence, rule_of_three=_macro_ranking_moves(run, self))
        if self.average:
            return evidence
        # A few rows that happen to rank alike would give a narrow interval.
        if min(map(np.count_nonzero, run.derived(_sides_by_block))) < FEWEST_FOR_JACKKNIFE:
            return Evidence(evidence.value, TOO_FEW)
        if PLACEMENTS in self.needs(run.test_set.design) and run.can(PLACEMENTS):
            return replace(evidence, placements=run.tally(PLACEMENTS))
        return evidence

    def trials(self, run: Run) -> Array | None:
        return None if self.average else run.derived(_sides_by_block)[0]


def _sides_by_block(run: Run) -> tuple[Array, Array]:
    """The positives, and the negatives."""
    tally = run.tally(histograms.POSITIVE_SCORES).blocks.of_positive()
    return tally.support, tally.negatives.sum(-1)


def rule_of_three_needs(design: Design) -> list[Accumulator[Any]]:
    return [tallies.SUPPORT, tallies.SQUARED_WEIGHTS] if design.weighted or design.grouped else []


def _changes_to_try(run: Run) -> tuple[list[Callable[[], LabelTally]], Array]:
    """What makes the changed tallies of each batch of pairs of classes, and each pair's place."""
    tally, positive = run.tally(tallies.LABELS).total, run.setting.positive
    heavy = run.test_set.design.weighted or run.setting.production
    few = (HEAVY_ROWS_CHANGED if heavy else ROWS_CHANGED) * unit_sizes(run)
    # Classes with the same counts move the value alike, so each kind is worked out once.
    counts = [tally.correct, tally.actual, tally.predicted, few, np.arange(len(few)) == positive]
    of_class = list(zip(*np.array(counts, np.float32).tolist(), strict=True))
    kind_of = {own: kind for kind, own in enumerate(sorted(set(of_class)))}
    kinds = np.array([kind_of[own] for own in of_class])
    pairs = np.array(list(_scarce_and_common(tally.actual, kinds, positive)))
    _, first, each = np.unique(kinds[pairs] @ [len(few), 1], return_index=True, return_inverse=True)
    batches = np.array_split(pairs[first], 1 + len(first) * len(few) // MOST_CELLS)
    changed = [partial(_with_rows_changed, tally, few, *batch.T) for batch in batches]
    return [*map(cache, changed)] if len(first) * len(few) <= WORTH_KEEPING else [*changed], each


def _label_moves(run: Run, metric: Metric, value: float) -> Array:
    """The value's moves. Models on the same rows have them in the same order."""
    batches, each = run.derived(_changes_to_try)
    values = np.hstack([metric.compute(changed()) for changed in batches])
    moves = values[:, each].ravel() - value
    return _finite(np.where(np.abs(moves) <= 1e-12 * abs(value), 0, moves))


def _finite(moves: Array) -> Array:
    return np.atleast_2d(np.where(np.isfinite(moves), moves, 0))


def _with_rows_changed(tally: LabelTally, few: Array, scarce: Array, common: Array) -> LabelTally:
    """For each scarce class: with some of its rows changed, and with more false alarms."""
    right, classes = tally.correct, np.arange(len(few))
    wrong, lost = tally.actual - right, -np.minimum(few, right)
    flipped = np.where((right > wrong) | _same_size(right, wrong), lost, np.minimum(few, wrong))
    # Rows of the class `own` move between the right answer and the `mistaken` one.
    own, mistaken = (
        np.array(o)[..., None] == classes for o in ([scarce, common], [common, scarce])
    )
    moved = np.stack([flipped[scarce], lost[common]])[..., None]
    correct, predicted = right + own * moved, tally.predicted + own * moved - mistaken * moved
    actual = np.broadcast_to(tally.actual, correct.shape)
    return replace(tally, correct=correct, actual=actual, predicted=np.maximum(predicted, correct))


def _scarce_and_common(sizes: Array, kinds: Array, positive: int | None) -> Iterator[list[Any]]:
    """Each scarce class with the commonest other one. Ties never go by name or by order."""
    ordered = np.sort(sizes)
    limit = ordered[ordered > 0][:MOST_SCARCE_CLASSES][-1]
    scarce = (sizes > 0) & (sizes < limit) | _same_size(sizes, limit)
    largest, second = (np.flatnonzero(_same_size(sizes, size)) for size in ordered[[-1, -2]])
    for label in np.flatnonzero(scarce | (np.arange(len(sizes)) == positive)).tolist():
        tied = second[second != label] if label in largest else largest
        tried = tied if len(tied) <= MOST_TIED_CLASSES else [tied[kinds[tied].argmax()]]
        yield from ([label, common] for common in tried)


def _same_size(one: Array, other: Array) -> Array:
    """Weighted sums differ in their last digits with the order of adding."""
    return np.asarray(np.abs(one - other) <= 1e-9 * np.abs(other))


def _macro_ranking_moves(run: Run, metric: Metric) -> Array:
    """Only a class with few rows moves."""
    classes = run.tally(metric.accumulator).total.each_class()
    values, units = metric.formula(classes), ratio(classes.support, unit_sizes(run))
    moves = np.where(units < FEW, ranking_moves(values, units), 0)
    return _finite(moves / np.count_nonzero(classes.support))


def ranking_moves(values: Array, units: Array) -> Array:
    """Each class's move, were a few of its rows or groups at the other end of the ranking."""
    room = np.where(values >= 0.5, -values, 1 - values)
    return np.asarray(np.minimum(ratio(ROWS_CHANGED, units), 1) * room)


def unit_sizes(run: Run) -> Array:
    design = run.test_set.design
    if not (design.weighted or design.grouped):
        return np.ones(run.setting.width)
    return np.nan_to_num(sizes_of_units(run, run.tally(tallies.SUPPORT), tallies.SQUARED_WEIGHTS))


def sizes_of_units(run: Run, by_block: Array, squared_weights: Accumulator[Array]) -> Array:
    """What one row of each class weighs (Kish) or, where a class has few groups, one group.

    `by_block` has the rows of each class (a column) in each block. An absent class may be NaN.
    """
    design, support = run.test_set.design, by_block.sum(axis=0)
    sizes = ratio(run.tally(squared_weights), support) if design.weighted else np.ones(len(support))
    if design.grouped:
        # Groups that are many but uneven cost degrees of freedom instead.
        by_group = run.test_set.layout.by_group(by_block)
        of_groups = ratio((by_group**2).sum(axis=0), support)
        sizes = np.where(np.count_nonzero(by_group, axis=0) < FEW, of_groups, sizes)
    return sizes
