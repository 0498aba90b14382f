"""Sets of labels, one a row, and the Setting that says how a Chunk holds them."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from reportgen.arrays import Array, rows_by_code, take
from reportgen.data import Chunk, Outputs, Sample, Setting, bottom_k
from reportgen.data.blocks import mixed, scramble
from reportgen.reading.columns.labels import BLANK
from reportgen.words import join

MOST_SCORES_SAMPLED, MOST_OF_A_LABEL = 2_000_000, 50_000
WHOLE_ROWS_SAMPLED = 100
MOST_SHOWN = 8


@dataclass(frozen=True, eq=False)
class Lists:
    """A list of whole numbers for each row, end to end: row i has `sizes[i]` of the `values`."""

    sizes: Array
    values: Array

    @staticmethod
    def of_matrix(matrix: Array) -> "Lists":
        """The columns in which each row is not zero."""
        rows, columns = np.nonzero(matrix)
        return Lists(np.bincount(rows, minlength=len(matrix)), columns)

    @staticmethod
    def stacked(parts: list["Lists"]) -> "Lists":
        sizes, values = zip(*((part.sizes, part.values) for part in parts), strict=True)
        return Lists(np.concatenate(sizes), np.concatenate(values))

    @property
    def rows(self) -> Array:
        """The row of each value."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def take(self, rows: Array) -> "Lists":
        sizes = self.sizes[rows]
        shifts = np.cumsum(self.sizes)[rows] - np.cumsum(sizes)
        return Lists(sizes, self.values[np.repeat(shifts, sizes) + np.arange(sizes.sum())])

    def where(self, kept: Array) -> "Lists":
        return Lists(np.bincount(self.rows[kept], minlength=len(self.sizes)), self.values[kept])

    def cells(self, width: int) -> Array:
        """Each value's place in a matrix of that width."""
        return np.asarray(self.rows * width + self.values)

    def as_sets(self) -> "Lists":
        """Each list in rising order, with no repeats."""
        width = int(self.values.max(initial=0)) + 1
        cells = np.sort(self.cells(width))
        rows, values = np.divmod(cells[np.diff(cells, prepend=-1) > 0], width)
        return Lists(np.bincount(rows, minlength=len(self.sizes)), values.astype(np.int32))

    def to_matrix(self, width: int) -> Array:
        matrix = np.zeros((len(self.sizes), width), bool)
        matrix[self.rows, self.values] = True
        return matrix

    def distinct(self) -> tuple["Lists", Array]:
        """Of sets: each different one once, and each row's place among those."""
        hashes = np.zeros(len(self.sizes), np.uint64)
        np.add.at(hashes, self.rows, scramble(self.values + 1))
        _, first, places = np.unique(hashes, return_index=True, return_inverse=True)
        return self.take(first), places.astype(np.int32)


def to_bits(matrix: Array, blank: Array | None = None) -> Array:
    """Eight labels a column, in a type that has room for BLANK."""
    bits = np.packbits(matrix, axis=1).astype(np.int16)
    return bits if blank is None else np.where(blank[:, None], np.int16(BLANK), bits)


@dataclass(frozen=True, eq=False)
class Labels(Setting):
    """The Setting of multilabel rows. A label is its place in `names`.

    `actual` and `predicted` hold each row's set as its place in `sets`, so that memory follows the
    labels that are set. Where the sets cannot be listed beforehand, they hold a row of bits
    instead: on a cluster, and for predictions beside scores. `scores` has a column a label.
    """

    # The metrics and tallies that are shared with other classifiers ask for these.
    positive: ClassVar[None] = None
    production: ClassVar[None] = None

    names: tuple[str, ...] = ()
    # How many, at the end of `names`, are predicted but in neither the actual values nor `labels`.
    unknown: int = 0
    sets: Lists | None = None

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def known(self) -> int:
        return self.width - self.unknown

    def decode(self, column: Array) -> Lists:
        if column.ndim == 2:
            return Lists.of_matrix(np.unpackbits(column.astype(np.uint8), axis=1))
        assert self.sets is not None
        return self.sets.take(column)

    def shown(self, value: Array) -> str:
        """One row's set, in words."""
        labels = self.decode(np.asarray(value)[None]).values
        return join((self.names[label] for label in labels), most=MOST_SHOWN) or "no label"

    def sample(self, chunk: Chunk) -> Sample:
        """Whole rows are wide, so bins come from the scores of the labels that rows have."""
        actual, scored = self.decode(chunk.actual), "scores" in chunk.output
        rows, labels = actual.rows, actual.values
        scores = chunk.output["scores"][rows, labels] if scored else np.zeros(len(rows))
        keys, outputs = mixed(scramble(chunk.keys[rows]), labels), Outputs({"scores": scores})
        cells = Chunk(keys, {"actual": labels}, (outputs,), weight=take(chunk.weight, rows))
        most = min(MOST_OF_A_LABEL, MOST_SCORES_SAMPLED // self.width) if scored else 1
        narrow = Sample(replace(cells, setting=self), most=most, thin=self._thin_cells).thinned()
        return Sample(chunk, most=WHOLE_ROWS_SAMPLED, thin=self.thin, narrow=narrow).thinned()

    def ranged(self, chunk: Chunk) -> list[Array]:
        return []

    def _thin_cells(self, cells: Chunk, most: int) -> Chunk:
        return bottom_k(cells, most, rows_by_code(cells.actual, self.width), [], by_weight=True)


def labels_of(chunk: Chunk) -> Labels:
    labels: Labels = chunk.setting
    return labels
