"""A classifier's scores, counted in bins that lose nothing of their ranking."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce
from typing import Literal, Self

import numpy as np

from reportgen.arrays import Array, pieces, take
from reportgen.data import Accumulator, Chunk, Fill, Outputs, Sample
from reportgen.metrics.distributions import bin_of, extent_of, weight_in_bins
from reportgen.metrics.tally import Places, Tallied, Tally
from reportgen.tasks.classification.classes import (
    as_in_production,
    classes_of,
)
from reportgen.tasks.classification.tallies import needs_scores
from reportgen.threads import in_threads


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

    def distinct(self) -> tuple[Places, Places]:
        """In a small slice, most blocks hold one negative, in one of a few bins."""
        counts = [sums.reshape(len(sums), -1) for sums in (self.positives, self.negatives)]
        factors = _random_factors(counts[0].shape[1])
        fingerprints = sum(map(np.vecdot, counts, factors))
        _, first, each = np.unique(fingerprints, return_index=True, return_inverse=True)
        return (first, each) if len(first) < len(each) / 2 else super().distinct()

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


@lru_cache(maxsize=64)
def _random_factors(count: int) -> Array:
    return np.random.default_rng(0).random((2, count))


def _from_top(sums: Array) -> Array:
    return np.cumsum(sums[..., ::-1], axis=-1)[..., ::-1]


def tally_scores(chunk: Chunk, event: Array, score: Array, edges: Array) -> ScoreHistogram:
    """A tally a block, for one class."""
    bins = len(edges) + 1

    def count(rows: slice) -> Array:
        key = bin_of(score[rows], edges, "right")
        key += event[rows] * np.int32(bins)
        return chunk.take(rows).count(key, 2 * bins)

    counts = reduce(operator.iadd, in_threads(count, pieces(len(score)), ahead=2))
    return ScoreHistogram(counts[:, bins:], counts[:, :bins], edges)


def tally_all_scores(chunk: Chunk, event: Array, score: Array, edges: Array) -> ScoreHistogram:
    """One tally of all rows, for one class."""
    if chunk.weight is None:  # Counts subtract exactly, which spares a copy of the negatives.
        positives, rows = (
            weight_in_bins(own, None, edges) for own in (score.compress(event), score)
        )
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
            return [score.compress(event) for _, event, score in self._columns(sample.rows)]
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
