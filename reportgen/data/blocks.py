"""Which block each row belongs to. Intervals leave out, or resample, whole blocks."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np

from reportgen.arrays import Array, pieces
from reportgen.inference.layout import MOST_BLOCKS, Layout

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
    by_hash = (scramble(keys[rows]) % np.uint64(limit) for rows in pieces(len(keys)))
    return without_empty(np.concatenate([own.astype(np.int16) for own in by_hash]))


def places_of_blocks(keys: Array, block: Array, blocks: int, limit: int) -> Array:
    """The block that each would be, were there too many keys for a block each."""
    one_key = np.zeros(blocks, keys.dtype)
    one_key[block] = keys
    return (scramble(one_key) % np.uint64(limit)).astype(np.int16)


def blocks_in_time(time: Array, groups: Array | None, limit: int) -> tuple[Array, Layout]:
    """A block a period or, with groups, a period of each. Past the limit, neighbours share one."""
    times = np.unique(time)
    group, in_a_period = np.zeros(1, np.int16), 1
    if groups is not None:
        group, in_a_period = assign_blocks(groups, max(math.isqrt(limit), limit // len(times)))
    periods = min(len(times), limit // in_a_period)
    starts = times[np.arange(1, periods) * len(times) // periods]
    cell = (starts.searchsorted(time, "right") * in_a_period + group).astype(np.int16)
    period, of_group = np.divmod(np.flatnonzero(np.bincount(cell)), in_a_period)
    return without_empty(cell)[0], Layout(period, None if groups is None else of_group)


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
