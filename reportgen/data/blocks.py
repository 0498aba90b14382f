"""Which block each row belongs to. Intervals leave out, or resample, whole blocks."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np

from reportgen.arrays import Array, pieces
from reportgen.inference.layout import MOST_BLOCKS, Layout
from reportgen.threads import in_threads

FEWEST_BLOCKS = 50


def block_limit(width: int) -> int:
    """Fewer blocks where each keeps many sums, so that tallies stay small."""
    return int(np.clip(30_000 // max(width, 1), FEWEST_BLOCKS, MOST_BLOCKS))


def scramble(keys: Array) -> Array:
    """SplitMix64's finaliser: a one-to-one hash, so that neighbouring ids part ways."""
    bits: Array = keys.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits


def assign_blocks(keys: Array, limit: int) -> tuple[Array, int]:
    """Blocks from one integer key a row: a block a key if there are few, else by hash."""
    if len(np.unique(keys[: 4 * limit])) <= limit:
        distinct, block = np.unique(scramble(keys), return_inverse=True)
        if len(distinct) <= limit:
            return block.astype(np.int16), len(distinct)
    by_hash = in_threads(lambda rows: hashed_blocks(keys[rows], limit), pieces(len(keys)))
    return without_empty(np.concatenate(list(by_hash)))


def hashed_blocks(keys: Array, limit: int) -> Array:
    return (scramble(keys) % np.uint64(limit)).astype(np.int16)


def places_of_blocks(keys: Array, block: Array, blocks: int, limit: int) -> Array:
    """The block that each would be, were there too many keys for a block each."""
    one_key = np.zeros(blocks, keys.dtype)
    one_key[block] = keys
    return hashed_blocks(one_key, limit)


def groups_a_period(times: Array, limit: int) -> int:
    """The most blocks that the groups of one period may take, given the distinct times."""
    return max(math.isqrt(limit), limit // len(times))


@dataclass(frozen=True, eq=False)
class TimeGrid:
    """A cell for each block of groups in each period."""

    # The first time of each period but the first.
    starts: Array
    in_a_period: int

    @staticmethod
    def of(times: Array, in_a_period: int, limit: int) -> "TimeGrid":
        """From the distinct times, in order. Past the limit, neighbours share a period."""
        periods = min(len(times), limit // in_a_period)
        return TimeGrid(times[np.arange(1, periods) * len(times) // periods], in_a_period)

    @property
    def count(self) -> int:
        return (len(self.starts) + 1) * self.in_a_period

    def cells(self, time: Array, group: Array | int) -> Array:
        return (self.starts.searchsorted(time, "right") * self.in_a_period + group).astype(np.int16)

    def layout(self, cells: Array, grouped: bool) -> Layout:
        period, group = np.divmod(cells, self.in_a_period)
        return Layout(period, group if grouped else None)


def blocks_in_time(time: Array, groups: Array | None, limit: int) -> tuple[Array, Layout]:
    """A block for each cell of a TimeGrid that has rows."""
    times = np.unique(time)
    group, in_a_period = np.zeros(1, np.int16), 1
    if groups is not None:
        group, in_a_period = assign_blocks(groups, groups_a_period(times, limit))
    grid = TimeGrid.of(times, in_a_period, limit)
    cell = grid.cells(time, group)
    used = np.flatnonzero(np.bincount(cell))
    return without_empty(cell)[0], grid.layout(used, groups is not None)


def without_empty(block: Array) -> tuple[Array, int]:
    used = np.zeros(int(block.max(initial=-1)) + 1, bool)
    used[block] = True
    if used.all():
        return block, len(used)
    return (np.cumsum(used) - 1).astype(np.int16)[block], int(used.sum())


def mixed(hashes: Array, values: Array) -> Array:
    """Each row's hash, with its value folded in."""
    if values.ndim > 1:
        return reduce(mixed, values.T, hashes)
    if values.dtype.kind == "f":
        # Adding zero makes −0 and 0 the same bits.
        values = (values + 0).view(f"u{values.itemsize}")
    return scramble(hashes + values.astype(np.uint64))


def checksum(numbers: Array) -> Array:
    """It is the same for the same rows in any order, and those of parts add up to the whole's."""
    alike = np.where(np.isnan(numbers), np.inf, numbers).astype(np.float64, copy=False)
    return np.asarray(mixed(np.ones(len(alike), np.uint64), alike).sum(keepdims=True))


@dataclass(frozen=True, eq=False)
class LowestHashes:
    """The lowest distinct hashes: all of them, unless there are `most`."""

    hashes: Array
    most: int

    @staticmethod
    def of(hashes: Array, most: int) -> "LowestHashes":
        ordered = np.sort(hashes)
        first = np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]
        return LowestHashes(ordered[first][:most], most)

    def __add__(self, other: "LowestHashes") -> "LowestHashes":
        return LowestHashes.of(np.concatenate([self.hashes, other.hashes]), self.most)

    @property
    def complete(self) -> bool:
        return len(self.hashes) < self.most
