"""Rows to plan a tally from, where all of them may not be at hand."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from reportgen.arrays import Array
from reportgen.data.blocks import scramble
from reportgen.data.chunk import Chunk

T = TypeVar("T")
SAMPLE_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows from which an accumulator chooses bin edges and centres. It is never tallied.

    In memory it is `complete`: it holds every row. On a cluster it holds those that `thin` keeps,
    which are `most` of each stratum and the extremes. Samples of chunks add up to the whole's.
    """

    rows: Chunk
    complete: bool = False
    most: int = SAMPLE_ROWS
    thin: Callable[[Chunk, int], Chunk] | None = None
    # More rows of fewer columns, where whole rows are wide.
    narrow: "Sample | None" = None
    # In memory, the rows as the files list them: before counts and weights of 0 take effect.
    listed: Chunk | None = None

    def __add__(self, other: "Sample") -> "Sample":
        narrow = self.narrow + other.narrow if self.narrow and other.narrow else None
        return replace(self, rows=self.rows.followed_by(other.rows), narrow=narrow).thinned()

    def thinned(self) -> "Sample":
        assert self.thin is not None
        return replace(self, rows=self.thin(self.rows, self.most))


@dataclass(frozen=True)
class Sampled(Generic[T]):
    """A value worked out from a Sample. It is `exact` only if that held every row."""

    value: T
    exact: bool


def extremes(columns: Iterable[Array]) -> list[int]:
    """The rows that hold each column's lowest and highest value."""
    return [int(row) for values in columns for row in (values.argmin(), values.argmax())]


def bottom_k(
    chunk: Chunk, most: int, strata: list[Array], always: list[int], by_weight: bool = False
) -> Chunk:
    """The `most` rows of each stratum whose ids hash lowest, and the rows `always` kept."""
    kept, order = np.zeros(chunk.size, bool), scramble(chunk.keys)
    kept[always] = True
    if by_weight and chunk.weight is not None:
        order = np.log1p(order) - np.log(chunk.weight)
    for rows in strata:
        kept[rows[np.argpartition(order[rows], most)[:most]] if len(rows) > most else rows] = True
    return chunk.take(np.flatnonzero(kept))


def preview(values: Array) -> Array:
    """Enough of the values to set an axis or a quantile by. The order of rows changes nothing."""
    step = len(values) // SAMPLE_ROWS
    return np.sort(values)[step // 2 :: step] if step > 1 else values
