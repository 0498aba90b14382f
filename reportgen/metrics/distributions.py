"""Tallies that feed tables and pictures, not metrics."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.metrics.batch import Batch
from reportgen.metrics.labels import Labels
from reportgen.metrics.ranking import Ranking, ScoreTally, tally_scores
from reportgen.metrics.tally import Filler, Tallied, Tally, piecewise

MOST_DENSE_CLASSES = 100


@dataclass(frozen=True, eq=False)
class PairTally(Tally):
    """Rows for each pair that occurs, coded as actual * classes + predicted."""

    additive = ("rows",)
    pairs: Array
    rows: Array

    def __add__(self, other: Self) -> Self:
        pairs, where = np.unique(np.concatenate([self.pairs, other.pairs]), return_inverse=True)
        return type(self)(pairs, np.bincount(where, np.concatenate([self.rows, other.rows])))


def _tally_pairs(batch: Batch) -> Tallied[PairTally]:
    assert batch.predicted is not None
    classes = batch.setting.classes
    codes = batch.actual * np.int64(classes) + batch.predicted
    if classes <= MOST_DENSE_CLASSES:
        pairs = np.arange(classes**2)
    else:
        pairs, codes = np.unique(codes, return_inverse=True)
    tally = PairTally(pairs, np.bincount(codes, batch.weight, len(pairs)).astype(float))
    return Tallied(tally, tally)


@dataclass(frozen=True)
class Pairs(Labels):
    def plan(self, batch: Batch) -> Filler:
        return piecewise(_tally_pairs)


def _tally_at_edges(edges: Array, batch: Batch) -> Tallied[ScoreTally]:
    assert batch.scores is not None
    event = batch.actual == batch.setting.positive
    return Tallied.from_blocks(tally_scores(batch, event, batch.scores, edges))


@dataclass(frozen=True)
class ScoresAt(Ranking):
    """A binary task's scores, cut at the given thresholds."""

    edges: tuple[float, ...] = ()

    def plan(self, batch: Batch) -> Filler:
        return piecewise(_tally_at_edges, np.array(self.edges))


@dataclass(frozen=True)
class Axis:
    """Equal bins or, given `linear_within`, bins that widen away from zero (an asinh scale)."""

    low: float
    high: float
    bins: int
    linear_within: float | None = None

    def _straightened(self, values: Array) -> Array:
        return values if self.linear_within is None else np.arcsinh(values / self.linear_within)

    def index(self, values: Array) -> Array:
        low, high = self._straightened(np.array([self.low, self.high]))
        position = self._straightened(values) - low
        position *= self.bins / (high - low)
        return np.asarray(np.clip(position, 0, self.bins - 1, out=position).astype(np.int32))

    def edges(self) -> Array:
        low, high = self._straightened(np.array([self.low, self.high]))
        even = np.linspace(low, high, self.bins + 1)
        return even if self.linear_within is None else np.sinh(even) * self.linear_within


@dataclass(frozen=True, eq=False)
class GridTally(Tally):
    additive = ("rows",)
    rows: Array


def _tally_support(batch: Batch) -> Tallied[GridTally]:
    return Tallied.from_blocks(GridTally(batch.count(batch.actual, batch.setting.classes)))


@dataclass(frozen=True)
class Support:
    """Rows of each actual class."""

    def lacks(self, batch: Batch) -> str | None:
        return None

    def plan(self, batch: Batch) -> Filler:
        return piecewise(_tally_support)


def _tally_squared_weights(batch: Batch) -> Tallied[GridTally]:
    squares = batch.count(batch.actual, batch.setting.classes, batch.weight)
    return Tallied.from_blocks(GridTally(squares))


@dataclass(frozen=True)
class SquaredWeights(Support):
    def plan(self, batch: Batch) -> Filler:
        return piecewise(_tally_squared_weights)


@dataclass(frozen=True)
class Grid:
    """Rows in each cell of a plane: a row for each bin of y, and a column for each of x."""

    x: Callable[[Batch], Array]
    x_axis: Axis
    y: Callable[[Batch], Array]
    y_axis: Axis

    def lacks(self, batch: Batch) -> str | None:
        return None

    def plan(self, batch: Batch) -> Filler:
        return piecewise(self._fill)

    def _fill(self, batch: Batch) -> Tallied[GridTally]:
        shape = self.y_axis.bins, self.x_axis.bins
        cell = self.y_axis.index(self.y(batch)) * shape[1] + self.x_axis.index(self.x(batch))
        rows = np.bincount(cell, batch.weight, shape[0] * shape[1]).astype(float)
        tally = GridTally(rows.reshape(shape))
        return Tallied(tally, tally)


@dataclass(frozen=True)
class SumsByRange:
    """Rows, and the sums of some per-row terms, in each range of a per-row value."""

    value: Callable[[Batch], Array]
    inner_edges: tuple[float, ...]
    terms: tuple[Callable[[Batch], Array], ...]

    def lacks(self, batch: Batch) -> str | None:
        return None

    def plan(self, batch: Batch) -> Filler:
        return piecewise(self._fill)

    def _fill(self, batch: Batch) -> Tallied[GridTally]:
        key, whole = np.searchsorted(self.inner_edges, self.value(batch)), batch.in_one_block()
        terms = (None, *(term(batch) for term in self.terms))
        ranges = len(self.inner_edges) + 1
        tally = GridTally(np.concatenate([whole.count(key, ranges, term) for term in terms]))
        return Tallied(tally, tally)
