"""The tally of scores, and the metrics that rank rows by them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

import numpy as np

from reportgen.arrays import Array, pieces, ratio
from reportgen.metrics.batch import Batch
from reportgen.metrics.metric import CLASSIFICATION, Metric
from reportgen.metrics.tally import Filler, Tallied, Tally


@dataclass(frozen=True, eq=False)
class ScoreTally(Tally):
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

    def of_class(self, label: int | None) -> Self:
        """A tally made for the positive class alone has that as its only column."""
        return self.column(0)

    def pooled(self) -> Self:
        return self.column(0)

    def flagged(self) -> tuple[Array, Array]:
        """Positives and negatives in each bin or above it."""
        return _from_top(self.positives), _from_top(self.negatives)


def _from_top(sums: Array) -> Array:
    return np.cumsum(sums[..., ::-1], axis=-1)[..., ::-1]


def weight_in_bins(values: Array, weight: Array | None, edges: Array) -> Array:
    """Sorting first is several times faster than looking up each value among many edges."""
    if weight is None:
        below = np.searchsorted(np.sort(values), edges)
        return np.diff(below, prepend=0, append=len(values)).astype(float)
    order = np.argsort(values)
    bins = np.searchsorted(edges, values[order], side="right")
    return np.bincount(bins, weight[order], len(edges) + 1).astype(float)


def tally_scores(batch: Batch, event: Array, score: Array, edges: Array) -> ScoreTally:
    """A tally a block, for one class."""
    bins = len(edges) + 1
    counts = np.zeros((batch.blocks, 2 * bins))
    for rows in pieces(len(score)):
        key = np.searchsorted(edges, score[rows], side="right")
        key += bins * event[rows]
        counts += batch.take(rows).count(key, 2 * bins)
    return ScoreTally(counts[:, bins:], counts[:, :bins], edges)


def tally_all_scores(batch: Batch, event: Array, score: Array, edges: Array) -> ScoreTally:
    """One tally of all rows, for one class."""
    positives, negatives = (
        weight_in_bins(score[side], None if batch.weight is None else batch.weight[side], edges)
        for side in (event, ~event)
    )
    return ScoreTally(positives, negatives, edges)


def _own_bins(scores: Array) -> Array:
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
    for row, own in zip(stacked, edges, strict=True):
        row[: len(own)] = own
    return stacked


def _stack(tallies: Sequence[ScoreTally], edges: Array) -> ScoreTally:
    stacked = tallies[0].map(lambda *sums: np.stack(sums, axis=-2), *tallies[1:])
    return replace(stacked, edges=edges)


@dataclass(frozen=True)
class Ranking:
    """Edges lie at the positives' scores: between two of those, no ranking metric changes."""

    scope: Literal["positive", "each class", "pooled", "top class"] = "positive"

    def lacks(self, batch: Batch) -> str | None:
        if batch.scores is None and (self.scope != "top class" or batch.confidence is None):
            return "the model has no scores"
        return None

    def plan(self, batch: Batch) -> Filler:
        of_positives = [np.sort(score[event]) for _, event, score in self.columns(batch)]
        most = 96 if len(of_positives) == 1 else 32
        fine = _stack_edges([_own_bins(np.unique(scores)) for scores in of_positives])
        coarse = _stack_edges([_own_bins(_dense_in_the_tails(s, most)) for s in of_positives])
        return partial(self._fill, fine, coarse)

    def _fill(self, fine: Array, coarse: Array, batch: Batch) -> Tallied[ScoreTally]:
        totals, blocks = [], []
        for index, (rows, event, score) in enumerate(self.columns(batch)):
            totals.append(tally_all_scores(rows, event, score, fine[index]))
            blocks.append(tally_scores(rows, event, score, coarse[index]))
        return Tallied(_stack(totals, fine), _stack(blocks, coarse))

    def columns(self, batch: Batch) -> Iterator[tuple[Batch, Array, Array]]:
        """For each class in scope: the rows, which of them are the class, and its scores."""
        classes, positive = range(batch.setting.classes), batch.setting.positive
        if self.scope == "top class":
            yield batch, *batch.top_class()
        elif self.scope == "pooled":
            rows = batch.without_scores().take(np.tile(np.arange(len(batch.actual)), len(classes)))
            events = np.concatenate([batch.actual == label for label in classes])
            scores = [batch.class_scores(label) for label in classes]
            if batch.setting.task == "binary" and batch.probabilities:
                scores = [s if label == positive else 1 + s for label, s in enumerate(scores)]
            yield rows, events, np.concatenate(scores)
        else:
            for label in [positive] if self.scope == "positive" else classes:
                assert label is not None
                yield batch, batch.actual == label, np.ascontiguousarray(batch.class_scores(label))


def placements(tally: ScoreTally) -> tuple[Array, Array]:
    """For each bin, the share of negatives that it outranks and of positives that outrank it."""
    positives_above, negatives_above = tally.flagged()
    return (
        1 - ratio(negatives_above - tally.negatives / 2, negatives_above[..., :1]),
        ratio(positives_above - tally.positives / 2, positives_above[..., :1]),
    )


def _roc_auc(tally: ScoreTally) -> Array:
    outranked = np.cumsum(tally.negatives, axis=-1)
    outranked -= tally.negatives / 2
    pairs = tally.support * tally.negatives.sum(-1)
    return np.asarray(np.minimum(ratio(np.vecdot(tally.positives, outranked), pairs), 1))


def _average_precision(tally: ScoreTally) -> Array:
    caught, alarms = tally.flagged()
    precision = caught / np.maximum(caught + alarms, 1e-300)
    return np.asarray(np.minimum(ratio(np.vecdot(tally.positives, precision), tally.support), 1))


ranked = partial(Metric, tasks=CLASSIFICATION, recipe=Ranking(), per_class=True, uses_scores=True)

METRICS = (
    ranked(
        name="roc_auc",
        label="ROC AUC",
        meaning="The chance that a row of the class scores above a row outside it. "
        "0.5 is a coin toss.",
        formula=_roc_auc,
        interval="delong",
        undefined="the actual values are all one class, or lack this one",
        synonyms=("auc", "auroc", "roc_auc_score"),
        also_called="area under the ROC curve, C statistic",
    ),
    ranked(
        name="average_precision",
        label="Average precision",
        meaning="Precision averaged over every level of recall. A random model scores the "
        "class's share of the rows.",
        formula=_average_precision,
        undefined="the class does not occur in the actual values",
        synonyms=("ap", "pr_auc", "auprc", "average_precision_score"),
        also_called="area under the precision–recall curve",
    ),
)
