"""Tallies: sums that add across rows, from which every metric is computed.

Each array of a tally may have a leading axis, of blocks or of resamples. Metrics are vectorised
over it, so one function gives the estimate, the jackknife and the bootstrap.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np

from reportgen.arrays import Array, pieces
from reportgen.metrics.batch import Batch


@dataclass(frozen=True, eq=False)
class Tally:
    additive: ClassVar[tuple[str, ...]]

    def map(self, function: Callable[..., Array], *others: Self) -> Self:
        changed = {
            name: function(*(getattr(tally, name) for tally in (self, *others)))
            for name in self.additive
        }
        return replace(self, **changed)

    def __add__(self, other: Self) -> Self:
        return self.map(np.add, other)

    def summed(self) -> Self:
        return self.map(lambda sums: sums.sum(axis=0))

    def leaving_out_each(self) -> Self:
        return self.map(lambda sums: sums.sum(axis=0) - sums)

    def resampled(self, times_drawn: Array) -> Self:
        return self.map(lambda sums: np.tensordot(times_drawn, sums, axes=1))


T = TypeVar("T", bound=Tally)


@dataclass(frozen=True, eq=False)
class Tallied(Generic[T]):
    """The tally of all rows, and one a block. Only the blocks' may use coarse bins."""

    total: T
    blocks: T

    @staticmethod
    def from_blocks(blocks: T) -> "Tallied[T]":
        return Tallied(blocks.summed(), blocks)

    def __add__(self, other: "Tallied[T]") -> "Tallied[T]":
        return Tallied(self.total + other.total, self.blocks + other.blocks)


Filler = Callable[[Batch], Tallied[Any]]


def piecewise(fill: Callable[..., Tallied[Any]], *fixed: Any) -> Filler:
    """A filler that takes some rows at a time, so that its temporary arrays stay small."""
    return partial(_fill_pieces, partial(fill, *fixed))


def _fill_pieces(fill: Filler, batch: Batch) -> Tallied[Any]:
    return reduce(Tallied.__add__, (fill(batch.take(rows)) for rows in pieces(len(batch.actual))))


class Recipe(Protocol):
    """A kind of tally. Metrics with equal recipes share one tally."""

    def lacks(self, batch: Batch) -> str | None:
        """Why these outputs cannot give this tally, if they cannot."""

    def plan(self, batch: Batch) -> Filler:
        """Fix bin edges and centres from these rows. Tallies filled by the result add up."""
