"""Tallies of how a per-row value is spread, for tables, plots and checks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Additive, Chunk, Outputs
from reportgen.metrics.axis import Axis
from reportgen.metrics.sums import PerRow
from reportgen.threads import in_threads

WORTH_A_TABLE = 100_000
EDGES_AT_A_TIME = 16_384
LEADING_BITS = np.arange(2**16, dtype=np.uint32) << 16


@dataclass(frozen=True, eq=False)
class Extent:
    """The lowest and highest value, of each column if there are several. Of no rows, infinite."""

    low: Array
    high: Array

    def __add__(self, other: "Extent") -> "Extent":
        return Extent(np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    @property
    def constant(self) -> bool:
        return bool((self.low == self.high).all())


def extent_of(
    values: PerRow, requires: Callable[[Outputs], str | None] | None = None
) -> Additive[Extent]:
    return Additive(partial(_extent, values), requires)


def _extent(values: PerRow, chunk: Chunk) -> Extent:
    column = values(chunk)
    return Extent(column.min(axis=0, initial=np.inf), column.max(axis=0, initial=-np.inf))


@dataclass(frozen=True)
class Grid:
    """A plane of two per-row values, cut into cells."""

    x: PerRow
    x_axis: Axis
    y: PerRow
    y_axis: Axis

    def __call__(self, chunk: Chunk) -> Array:
        """The rows in each cell: a row for each bin of y, and a column for each of x."""
        shape = self.y_axis.bins, self.x_axis.bins
        cell = self.y_axis.index(self.y(chunk)) * shape[1] + self.x_axis.index(self.x(chunk))
        return np.bincount(cell, chunk.weight, shape[0] * shape[1]).astype(float).reshape(shape)


def sums_by_range(value: PerRow, inner_edges: Array, terms: list[PerRow], chunk: Chunk) -> Array:
    """The rows, then the sum of each term, in each range of a value: a column a range."""
    key, whole = np.searchsorted(inner_edges, value(chunk)), chunk.in_one_block()
    summed = (None, *(term(chunk) for term in terms))
    return np.concatenate([whole.count(key, len(inner_edges) + 1, term) for term in summed])


def bin_of(values: Array, edges: Array, side: Literal["left", "right"]) -> Array:
    """As np.searchsorted, and a few times faster for many values among few edges.

    The leading bits of a value settle its bin, unless an edge has the same ones.
    """
    if len(values) < WORTH_A_TABLE:
        return np.searchsorted(edges, values, side)
    with np.errstate(over="ignore", invalid="ignore"):
        leading, of_edges = (
            own.astype(np.float32).view(np.uint32) >> 16 for own in (values, edges)
        )
        table = np.searchsorted(edges, LEADING_BITS.view(np.float32).astype(float), side)
    table[[0, 2**15, *of_edges.tolist()]] = -1
    bins = table.take(leading)
    unsettled = np.flatnonzero(bins < 0)
    bins[unsettled] = np.searchsorted(edges, values[unsettled], side)
    return np.asarray(bins)


def weight_in_bins(values: Array, weight: Array | None, edges: Array) -> Array:
    """Sorting first is several times faster than looking up each value among many edges."""
    if weight is None:
        return _count_in_bins(np.sort(values), edges)
    order = np.argsort(values)
    bins = np.searchsorted(edges, values[order], side="right")
    return np.bincount(bins, weight[order], len(edges) + 1).astype(float)


def _count_in_bins(ascending: Array, edges: Array) -> Array:
    def below(some: Array) -> Array:
        """They are sought only among the values between them, which fit in the cache."""
        start, stop = ascending.searchsorted(some[[0, -1]])
        return np.asarray(start + ascending[start:stop].searchsorted(some))

    groups = (edges[at : at + EDGES_AT_A_TIME] for at in range(0, len(edges), EDGES_AT_A_TIME))
    return np.diff(np.concatenate([[0], *in_threads(below, groups), [len(ascending)]], dtype=float))


def around(ascending: Array, centre: int, most: int) -> Array:
    """Distinct values, every one near the centre and ever fewer away from it."""
    if len(ascending) <= most:
        return np.unique(ascending)
    steps = np.geomspace(1, len(ascending), most // 2).astype(int)
    ranks = np.concatenate([centre - steps, [centre], centre + steps])
    return np.unique(ascending[np.clip(ranks, 0, len(ascending) - 1)])
