"""How a worker gives a partition's rows the blocks that they would get in memory."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Grouping
from reportgen.data.blocks import TimeGrid, groups_a_period, hashed_blocks, scramble
from reportgen.inference.layout import Layout


@dataclass(frozen=True, eq=False)
class Cells:
    """The blocks, before the empty ones are left out. `layout` has an entry for each."""

    count: int
    of: Callable[[Chunk], Array]
    layout: Layout


def hashed_cells(chunk: Chunk, limit: int) -> Array:
    """Most test sets have these, so they are stored with the rows."""
    return hashed_blocks(chunk.units, limit)


def cells_by_unit(hashes: Array, limit: int) -> Cells:
    """`hashes` are those of the ids or groups: all of them, or more than `limit`."""
    if len(hashes) > limit:
        return Cells(limit, _as_stored, Layout(places=np.arange(limit, dtype=np.int16)))
    places = (hashes % np.uint64(limit)).astype(np.int16)
    return Cells(len(hashes), partial(_among, hashes, None), Layout(places=places))


def cells_in_time(times: Array, groups: Array | None, limit: int) -> Cells:
    """From the distinct times and the hashes of the groups."""
    of_group, in_a_period = None, 1
    if groups is not None:
        most = groups_a_period(times, limit)
        modulus = np.uint64(most) if len(groups) > most else None
        known = np.unique(groups % modulus) if modulus else groups
        of_group, in_a_period = partial(_among, known, modulus), len(known)
    grid = TimeGrid.of(times, in_a_period, limit)
    layout = grid.layout(np.arange(grid.count), groups is not None)
    return Cells(grid.count, partial(_in_time, grid, of_group), layout)


def _as_stored(chunk: Chunk) -> Array:
    return np.asarray(chunk.block)


def _among(known: Array, modulus: np.uint64 | None, chunk: Chunk) -> Array:
    hashes = scramble(chunk.units)
    return np.asarray(known.searchsorted(hashes % modulus if modulus else hashes))


def _in_time(grid: TimeGrid, of_group: Callable[[Chunk], Array] | None, chunk: Chunk) -> Array:
    return grid.cells(chunk.attributes["time"], of_group(chunk) if of_group else 0)


@dataclass(frozen=True, eq=False)
class Blocking:
    """Which of a partition's rows belong to a test set or a part of it, and their blocks."""

    # The rows in each cell. None where they are all one block.
    by_cell: Array | None
    mean_weight: float
    # The part's code in each grouping, such as a slice and then a fold.
    only: tuple[tuple[Grouping, int], ...] = ()

    @property
    def blocks(self) -> int:
        return 1 if self.by_cell is None else int(np.count_nonzero(self.by_cell))

    def chosen(self, chunk: Chunk, codes: Callable[[Grouping], Array]) -> Chunk:
        """`codes` gives a grouping's codes for the chunk's rows."""
        wanted = [codes(grouping) == code for grouping, code in self.only]
        return chunk.where(np.logical_and.reduce(wanted)) if wanted else chunk

    def in_blocks(self, chunk: Chunk) -> Chunk:
        """The chunk comes with its cells for blocks."""
        block = None if self.by_cell is None else chunk.block
        if self.by_cell is not None and not self.by_cell.all():
            block = (np.cumsum(self.by_cell > 0) - 1).astype(np.int16)[block]
        weight = None if chunk.weight is None else chunk.weight / self.mean_weight
        return replace(chunk, block=block, blocks=self.blocks, weight=weight)

    def layout(self, cells: Cells) -> Layout:
        if self.by_cell is None:
            return Layout()
        used, places = np.flatnonzero(self.by_cell), cells.layout.places
        if places is None:
            return cells.layout.of_blocks(used)
        return Layout() if self.only else Layout(places=places[used])
