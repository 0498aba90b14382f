"""How a test was laid out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.data.chunk import Chunk, feature_column, slice_column

# An `identity` is named like one, as patient_id is. Any other column of text is a `category`.
ColumnKind = Literal["time", "identity", "category", "integer"]


CROSS = " × "


@dataclass(frozen=True)
class Condition:
    """Such as age > 61. It holds on the rows whose code lies from `low` to `high`."""

    column: str
    # One of =, <=, > and missing.
    op: str
    value: str | float | None
    low: int
    high: int

    def holds(self, chunk: Chunk) -> Array:
        codes = chunk.attributes[feature_column(self.column)]
        return np.asarray((codes >= self.low) & (codes <= self.high))


@dataclass(frozen=True, eq=False)
class Design:
    """The test design. Reading states it once, and it holds for every model of an evaluation."""

    # Whether all models were tested on the same rows.
    paired: bool = True
    # If not: whether each pair is compared on the ids that it shares.
    shared: bool = False
    grouped: bool = False
    weighted: bool = False
    # The most runs that any one model has.
    seeds: int = 1
    # The names that the codes of the fold, and of each slice, stand for.
    folds: tuple[str, ...] = ()
    slices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # How often a row is tested, on average: 10 for five folds repeated ten times.
    repeats: float = 1
    # The folds are as many as repeats would make, but the files cannot show a row to recur.
    may_hide_repeats: bool = False
    # What the attribute `time` holds, if there is one. Dates are seconds since 1970.
    time: Literal["dates", "numbers"] | None = None
    periods: int = 0
    # The files' columns that play no role. Each is an attribute of codes, in the values' order.
    other_columns: Mapping[str, ColumnKind] = field(default_factory=dict)
    # What `find_slices` may search by.
    conditions: tuple[Condition, ...] = ()

    def slicing(self, columns: Sequence[str]) -> "Grouping":
        """By the values of a slice column, or of several crossed."""
        values = [self.slices[column] for column in columns]

        def codes(chunk: Chunk) -> Array:
            each = [chunk.attributes[slice_column(column)] for column in columns]
            return np.ravel_multi_index(each, list(map(len, values))) if each[1:] else each[0]

        return Grouping(tuple(map(CROSS.join, product(*values))), codes)

    @property
    def repeated(self) -> bool:
        return self.repeats > 1

    @property
    def independent(self) -> bool:
        """Whether methods for plain counts of rows apply."""
        return not (self.grouped or self.weighted or self.folds or self.repeated or self.time)

    @property
    def unit(self) -> str:
        """What an interval takes as one independent observation."""
        return "group" if self.grouped else "row"


@dataclass(frozen=True, eq=False)
class Grouping:
    """A split of the rows. A row's code is its part's place in `names`, or one past the last."""

    names: tuple[str, ...]
    codes: Callable[[Chunk], Array]
    # Parts that need only a value, and no interval, are quicker to tally in one block.
    in_blocks: bool = True

    @staticmethod
    def by(attribute: str, names: tuple[str, ...], in_blocks: bool = True) -> "Grouping":
        return Grouping(names, lambda chunk: chunk.attributes[attribute], in_blocks)
