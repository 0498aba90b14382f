"""Accumulators: the only code that sees rows."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import ClassVar, Generic, TypeVar

from reportgen.data.chunk import Chunk, Outputs
from reportgen.data.sample import Sample, Sampled
from reportgen.threads import in_threads

T = TypeVar("T")
Fill = Callable[[Chunk], T]


class Accumulator(ABC, Generic[T]):
    """A way to sum up rows. The tallies of any chunks add up, with `+`, to that of all of them.

    It is a frozen value, and equal accumulators share one tally.
    """

    # Whether `plan` looks at its sample, and whether its Fill looks at the rows.
    reads_sample: ClassVar[bool] = True
    reads_rows: ClassVar[bool] = True

    def works_in_parts(self, rows: int) -> bool:
        """Whether a cluster can run it, on a test set of so many rows."""
        return True

    def lacks(self, outputs: Outputs) -> str | None:
        """Why a run with these columns cannot give this tally, if it cannot."""
        return None

    @abstractmethod
    def plan(self, sample: Sample) -> Fill[T]:
        """Fix any bin edges and centres, and give the function that tallies a chunk."""

    def over(self, chunk: Chunk) -> T:
        """The tally of this chunk alone."""
        return self.plan(Sample(chunk, complete=True))(chunk)


def piecewise(fill: Fill[T]) -> Fill[T]:
    """The same tally, made some rows at a time so that temporary arrays stay small."""
    return partial(_fill_pieces, fill)


def _fill_pieces(fill: Fill[T], chunk: Chunk) -> T:
    total: T = reduce(operator.add, in_threads(fill, chunk.pieces, ahead=2))
    return total


@dataclass(frozen=True)
class Additive(Accumulator[T]):
    """An accumulator that needs no plan."""

    reads_sample = False
    fill: Fill[T]
    requires: Callable[[Outputs], str | None] | None = None

    def lacks(self, outputs: Outputs) -> str | None:
        return self.requires(outputs) if self.requires else None

    def plan(self, sample: Sample) -> Fill[T]:
        return piecewise(self.fill)


@dataclass(frozen=True)
class Joined(Additive[T]):
    """One that sees all rows at once, of one run or several, so that its result need not add.

    A cluster must bring those rows together, so it needs one of two limits: ask `Run.can` first.
    """

    # Of any chunk, the few rows that the result depends on.
    keep: Callable[[Chunk], Chunk] | None = None
    # The size of the largest test set that it is of use on.
    most_rows: int = 0

    def works_in_parts(self, rows: int) -> bool:
        return self.keep is not None or rows <= self.most_rows

    def plan(self, sample: Sample) -> Fill[T]:
        return self.fill


@dataclass(frozen=True)
class FromSample(Accumulator[Sampled[T]]):
    """One that looks only at the sample, and whose result says so."""

    reads_rows = False
    function: Callable[[Sample], T]

    def plan(self, sample: Sample) -> Fill[Sampled[T]]:
        return lambda chunk: Sampled(self.function(sample), sample.complete)
