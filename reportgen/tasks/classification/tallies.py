"""The tallies of a classifier's labels and scores, and the accumulators that make them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, Self

import numpy as np

from reportgen.arrays import Array, pieces, ratio, take
from reportgen.data import Accumulator, Additive, Chunk, Fill, Outputs, Run, Sample
from reportgen.data.merging import Tallies
from reportgen.evaluation.model import EvaluatedModel
from reportgen.metrics.distributions import bin_of, extent_of, weight_in_bins
from reportgen.metrics.sums import Mean, SumTally
from reportgen.metrics.tally import Tallied, Tally
from reportgen.tasks.classification.classes import (
    Classes,
    as_in_production,
    classes_of,
    round_number_of_rows,
)


def needs_labels(outputs: Outputs) -> str | None:
    if "predicted" not in outputs:
        return "the model has no predicted labels; give it a `threshold`"
    return None


def needs_scores(outputs: Outputs) -> str | None:
    return None if "scores" in outputs else "the model has no scores"


def needs_probabilities(outputs: Outputs) -> str | None:
    if "scores" not in outputs:
        return "the model has no class probabilities"
    return None if outputs.probabilities else "the model's scores are not probabilities"


def needs_forecast(outputs: Outputs) -> str | None:
    return None if "confidence" in outputs else needs_probabilities(outputs)


@dataclass(frozen=True, eq=False)
class Counts(Tally):
    """One class against the rest."""

    additive = ("tp", "fp", "fn", "tn")
    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @property
    def support(self) -> Array:
        return np.asarray(self.tp + self.fn)


@dataclass(frozen=True, eq=False)
class LabelTally(Tally):
    """For each class: rows predicted correctly, rows that are it, rows predicted to be it."""

    additive = ("correct", "actual", "predicted")
    correct: Array
    actual: Array
    predicted: Array
    classes: Classes

    @staticmethod
    def of_two(counts: Counts, classes: Classes) -> "LabelTally":
        """From the counts of the positive one of two classes."""
        tp, fp, fn, tn = counts.tp, counts.fp, counts.fn, counts.tn
        by_class = ((tn, tp), (tn + fp, tp + fn), (tn + fn, tp + fp))
        correct, actual, predicted = (
            np.stack(pair if classes.positive else pair[::-1], axis=-1) for pair in by_class
        )
        return LabelTally(correct, actual, predicted, classes)

    @property
    def rows(self) -> Array:
        return np.asarray(self.actual.sum(-1))

    @property
    def right(self) -> Array:
        return np.asarray(self.correct.sum(-1))

    def each_class(self) -> Counts:
        return self._each_class

    @cached_property
    def _each_class(self) -> Counts:
        rows = self.rows[..., None]
        fp, fn = self.predicted - self.correct, self.actual - self.correct
        cells = (self.correct, fp, fn, rows - self.actual - fp)
        # Subtracting weighted sums leaves a rounding error where a cell is really empty.
        return Counts(*(np.where(cell > 1e-13 * rows, cell, 0.0) for cell in cells))

    def of_class(self, label: int) -> Counts:
        return self.each_class().map(lambda cell: cell[..., label])

    def of_positive(self) -> Counts:
        assert self.classes.positive is not None
        return self.of_class(self.classes.positive)

    def pooled(self) -> Counts:
        return self.each_class().map(lambda cell: cell[..., : self.classes.count].sum(-1))

    def in_production(self, rows: float | None = None) -> "LabelTally":
        """What so many rows, or else as many as these, would give at the mix in production."""
        if (production := self.classes.production) is None:
            return self
        counts, weight = self.of_positive(), np.asarray(production.negative_weight)
        negatives = counts.fp + counts.tn
        if prevalence := production.prevalence:
            # The mix is given, so it is the same in every fold and resample.
            weight = ratio(counts.support * (1 - prevalence), negatives * prevalence)
        scale = ratio(np.asarray(rows or self.rows), counts.support + negatives * weight)
        weighted = replace(counts, fp=counts.fp * weight, tn=counts.tn * weight)
        classes = replace(self.classes, production=None)
        return LabelTally.of_two(weighted.map(lambda cell: cell * scale), classes)


def _tally_labels(chunk: Chunk) -> Tallied[LabelTally]:
    classes, predicted = classes_of(chunk), chunk.output["predicted"]
    width = classes.width
    if width == 2:  # The four cells take one pass, and the rows of more classes two.
        cells = chunk.count(chunk.actual * np.int8(2) + predicted, 4).reshape(-1, 2, 2)
        correct = cells[:, [0, 1], [0, 1]]
        return Tallied.from_blocks(LabelTally(correct, cells.sum(2), cells.sum(1), classes))
    outcome = chunk.actual + np.int32(width) * (predicted == chunk.actual)
    by_outcome = chunk.count(outcome, 2 * width)
    wrong, correct = by_outcome[:, :width], by_outcome[:, width:]
    flagged = chunk.count(predicted, width)
    return Tallied.from_blocks(LabelTally(correct, correct + wrong, flagged, classes))


def _tally_disagreements(chunk: Chunk) -> Tallies:
    """Each of two runs' labels, on the rows where they differ."""
    labels = [Outputs({"predicted": outputs["predicted"]}) for outputs in chunk.outputs]
    differ = labels[0]["predicted"] != labels[1]["predicted"]
    rows = replace(chunk, outputs=tuple(labels), attributes={}, ids=None)
    rows = rows.in_one_block().where(differ)
    return Tallies(_tally_labels(replace(rows, outputs=(one,))).total for one in rows.outputs)


def _support(chunk: Chunk) -> Array:
    return chunk.count(chunk.actual, classes_of(chunk).width)


def _squared_weights(chunk: Chunk) -> Array:
    return np.asarray(chunk.count(chunk.actual, classes_of(chunk).width, chunk.weight).sum(axis=0))


LABELS = Additive(_tally_labels, needs_labels)
DISAGREEMENTS = Additive(_tally_disagreements)
# The rows of each actual class (a column) in each block (a row).
SUPPORT = Additive(_support)
SQUARED_WEIGHTS = Additive(_squared_weights)


def support_of(run: Run) -> Array:
    return np.asarray(run.tally(SUPPORT).sum(axis=0))


def support_in_production(run: Run) -> Array:
    """As many rows, at the mix in production."""
    support = support_of(run)
    weighted = support * run.setting.class_weights
    return np.asarray(weighted * (support.sum() / weighted.sum()))


def labels_of(model: EvaluatedModel) -> LabelTally:
    """The mean over its runs."""
    first, *others = (run.tally(LABELS).total for run in model.runs.values())
    return first.map(lambda *sums: np.mean(sums, axis=0), *others)


def stated_labels(model: EvaluatedModel) -> LabelTally:
    """The counts for a sentence: of the test rows, or of a round number in production."""
    production = model.first.setting.production
    rows = production and production.prevalence and round_number_of_rows(production.prevalence)
    return labels_of(model).in_production(rows)


@dataclass(frozen=True)
class MeanInProduction(Mean):
    def plan(self, sample: Sample) -> Fill[Tallied[SumTally]]:
        return partial(_fill_in_production, super().plan(sample))


def _fill_in_production(fill: Fill[Tallied[SumTally]], chunk: Chunk) -> Tallied[SumTally]:
    return fill(as_in_production(chunk))


def errors_of(model: EvaluatedModel) -> float:
    labels = labels_of(model)
    return float(labels.rows - labels.right)


@dataclass(frozen=True, eq=False)
class ScoreHistogram(Tally):
    """Positives and negatives for each class (last axis but one) and score bin (last axis).

    Bin 0 lies below the first edge, and bin i starts at `edges[i - 1]`.
    """

    additive = ("positives", "negatives")
    positives: Array
    negatives: Array
    edges: Array

    @property
    def support(self) -> Array:
        return np.asarray(self.positives.sum(-1))

    def each_class(self) -> Self:
        return self

    def column(self, index: int) -> Self:
        return replace(self.map(lambda sums: sums[..., index, :]), edges=self.edges[index])

    def of_positive(self) -> Self:
        """A tally made for the positive class alone has that as its only column."""
        return self.column(0)

    def pooled(self) -> Self:
        return self.column(0)

    def flagged(self) -> tuple[Array, Array]:
        """Positives and negatives in each bin or above it."""
        return _from_top(self.positives), _from_top(self.negatives)


def _from_top(sums: Array) -> Array:
    return np.cumsum(sums[..., ::-1], axis=-1)[..., ::-1]


def tally_scores(chunk: Chunk, event: Array, score: Array, edges: Array) -> ScoreHistogram:
    """A tally a block, for one class."""
    bins = len(edges) + 1
    counts = np.zeros((chunk.blocks, 2 * bins))
    for rows in pieces(len(score)):
        key = bin_of(score[rows], edges, "right")
        key += bins * event[rows]
        counts += chunk.take(rows).count(key, 2 * bins)
    return ScoreHistogram(counts[:, bins:], counts[:, :bins], edges)


def tally_all_scores(chunk: Chunk, event: Array, score: Array, edges: Array) -> ScoreHistogram:
    """One tally of all rows, for one class."""
    if chunk.weight is None:  # Counts subtract exactly, which spares a copy of the negatives.
        positives, rows = (weight_in_bins(own, None, edges) for own in (score[event], score))
        return ScoreHistogram(positives, np.subtract(rows, positives, out=rows), edges)
    positives, negatives = (
        weight_in_bins(score[side], take(chunk.weight, side), edges) for side in (event, ~event)
    )
    return ScoreHistogram(positives, negatives, edges)


def bins_for(scores: Array) -> Array:
    """Edges that give each of these scores a bin to itself, so that ties stay ties."""
    return np.column_stack([scores, np.nextafter(scores, np.inf)]).ravel()


def _dense_in_the_tails(ascending: Array, most: int) -> Array:
    """A few of the scores. Ranking errors gather among the highest and lowest positives."""
    if len(ascending) <= most:
        return np.unique(ascending)
    reach = np.log(len(ascending))
    ranks = len(ascending) / (1 + np.exp(-np.linspace(-reach, reach, most)))
    return np.unique(ascending[np.minimum(ranks.astype(int), len(ascending) - 1)])


def _stack_edges(edges: Sequence[Array]) -> Array:
    stacked = np.full((len(edges), max(map(len, edges))), np.inf)
    for row, of_class in zip(stacked, edges, strict=True):
        row[: len(of_class)] = of_class
    return stacked


def _stack(tallies: Sequence[ScoreHistogram], edges: Array) -> ScoreHistogram:
    def side_by_side(*sums: Array) -> Array:
        return np.stack(sums, axis=-2) if sums[1:] else sums[0][..., None, :]

    stacked = tallies[0].map(side_by_side, *tallies[1:])
    return replace(stacked, edges=edges)


@dataclass(frozen=True)
class RankedScores(Accumulator[Tallied[ScoreHistogram]]):
    """Edges lie at the positives' scores: between two of those, no ranking metric changes.

    Negatives are counted as in production.
    """

    scope: Literal["positive", "each class", "pooled", "forecast"]

    def lacks(self, outputs: Outputs) -> str | None:
        by_confidence = self.scope == "forecast" and "confidence" in outputs
        return None if by_confidence else needs_scores(outputs)

    def plan(self, sample: Sample) -> Fill[Tallied[ScoreHistogram]]:
        of_positives = list(map(np.sort, self._scores_of_positives(sample)))
        most = 96 if len(of_positives) == 1 else 32
        fine = _stack_edges([bins_for(np.unique(scores)) for scores in of_positives])
        coarse = _stack_edges([bins_for(_dense_in_the_tails(s, most)) for s in of_positives])
        return partial(self._fill, fine, coarse)

    def _scores_of_positives(self, sample: Sample) -> list[Array]:
        if sample.narrow is None or self.scope == "forecast":
            return [score[event] for _, event, score in self._columns(sample.rows)]
        # It holds each row's score for its own class.
        rows, scores = sample.narrow.rows, sample.narrow.rows.output["scores"]
        if self.scope == "pooled":
            return [scores]
        return [scores[rows.actual == label] for label in self._labels(rows)]

    def _fill(self, fine: Array, coarse: Array, chunk: Chunk) -> Tallied[ScoreHistogram]:
        totals, blocks = [], []
        for index, (rows, event, score) in enumerate(self._columns(as_in_production(chunk))):
            totals.append(tally_all_scores(rows, event, score, fine[index]))
            blocks.append(tally_scores(rows, event, score, coarse[index]))
        return Tallied(_stack(totals, fine), _stack(blocks, coarse))

    def _labels(self, chunk: Chunk) -> Sequence[int]:
        if self.scope == "positive":
            return [chunk.setting.positive]
        return range(chunk.setting.count if self.scope == "pooled" else chunk.setting.width)

    def _columns(self, chunk: Chunk) -> Iterator[tuple[Chunk, Array, Array]]:
        """For each class in scope: the rows, which of them are the class, and its scores."""
        classes, labels = classes_of(chunk), self._labels(chunk)
        if self.scope == "forecast":
            yield chunk, *classes.forecast(chunk)
        elif self.scope == "pooled":
            again = np.tile(np.arange(chunk.size), len(labels))
            weight, block = take(chunk.weight, again), take(chunk.block, again)
            events = np.concatenate([chunk.actual == label for label in labels])
            scores = np.concatenate([classes.pooled_scores(chunk, label) for label in labels])
            yield Chunk(again, weight=weight, block=block, blocks=chunk.blocks), events, scores
        else:
            for label in labels:
                scores = np.ascontiguousarray(classes.class_scores(chunk, label))
                yield chunk, chunk.actual == label, scores


def scores_of(chunk: Chunk) -> Array:
    return chunk.output["scores"]


POSITIVE_SCORES, CLASS_SCORES = RankedScores("positive"), RankedScores("each class")
SCORE_RANGE = extent_of(scores_of, needs_scores)
