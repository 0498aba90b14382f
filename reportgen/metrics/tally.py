"""Tallies: sums that add across rows, from which every metric is computed.

Each array of a tally may have a leading axis, of blocks or of resamples. Metrics are vectorised
over it, so one function gives the estimate, the jackknife and the bootstrap.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from reportgen.arrays import Array

# In sums of one array.
WORTH_KEEPING, WORTH_PACKING = 2000, 50_000
Places: TypeAlias = Array | slice


@dataclass(frozen=True, eq=False)
class Tally:
    """The fields named in `additive` are sums. Any other is the same for every chunk."""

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

    def distinct(self) -> tuple[Places, Places]:
        """One of each kind of block, and each block's kind, where that is worth finding."""
        return slice(None), slice(None)

    def resampled(self, times_drawn: Array) -> Self:
        return self.map(lambda sums: np.tensordot(times_drawn, sums, axes=1))


T = TypeVar("T", bound=Tally)


class _Sparse(NamedTuple):
    shape: tuple[int, ...]
    places: Array
    values: Array


def _packed(sums: Array) -> Any:
    """A block of one row fills one of its hundreds of bins."""
    if sums.size < WORTH_PACKING or np.count_nonzero(sums) > sums.size // 8:
        return sums
    flat = sums.ravel()
    return _Sparse(sums.shape, places := np.flatnonzero(flat), flat[places])


def _unpacked(sums: Any) -> Any:
    if not isinstance(sums, _Sparse):
        return sums
    dense = np.zeros(sums.shape, sums.values.dtype)
    dense.ravel()[sums.places] = sums.values
    return dense


class Tallied(Generic[T]):
    """The tally of all rows, and one a block. Only the blocks' may use coarse bins."""

    def __init__(self, total: T, blocks: T) -> None:
        self.total, self._blocks = total, blocks.map(_packed)
        self._small = all(
            np.size(getattr(blocks, name)) <= WORTH_KEEPING for name in blocks.additive
        )
        self._left_out: T | None = None

    @staticmethod
    def from_blocks(blocks: T) -> "Tallied[T]":
        tallied = Tallied(blocks.summed(), blocks)
        tallied.all_blocks = tallied.total
        return tallied

    def __add__(self, other: "Tallied[T]") -> "Tallied[T]":
        return Tallied(self.total + other.total, self.blocks + other.blocks)

    @property
    def blocks(self) -> T:
        return self._blocks if self._small else self._blocks.map(_unpacked)

    @cached_property
    def all_blocks(self) -> T:
        """The blocks' own total, whose bins may be coarser than those of `total`."""
        return self.blocks.summed()

    @property
    def left_out(self) -> T:
        """The tally with each block left out in turn. A small one is kept for the next metric."""
        left_out = self._left_out or self.all_blocks.map(np.subtract, self.blocks)
        if self._small:
            self._left_out = left_out
        return left_out

    @cached_property
    def _distinct(self) -> tuple[Places, Places]:
        return self.blocks.distinct()

    def distinct_left_out(self) -> tuple[T, Places]:
        """The same for one block of each kind, and each block's kind."""
        if self._small:
            return self.left_out, slice(None)
        first, each = self._distinct
        return self.all_blocks.map(lambda total, sums: total - sums[first], self.blocks), each
