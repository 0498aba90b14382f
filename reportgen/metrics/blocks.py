"""Which block each row belongs to. Intervals leave out, or resample, whole blocks."""

import numpy as np

from reportgen.arrays import Array

MOST_BLOCKS = 1000
FEWEST_BLOCKS = 50


def block_limit(classes: int) -> int:
    """Fewer blocks where there are many classes, so that tallies stay small."""
    return int(np.clip(30_000 // max(classes, 1), FEWEST_BLOCKS, MOST_BLOCKS))


def scramble(keys: Array) -> Array:
    """SplitMix64's finaliser: a one-to-one hash, so that neighbouring ids part ways."""
    mixed: Array = keys.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def assign_blocks(keys: Array, limit: int) -> tuple[Array, int]:
    """Blocks from one integer key a row: a block a key if there are few, else by hash."""
    hashed = scramble(keys)
    if len(np.unique(hashed[: 4 * limit])) <= limit:
        distinct, block = np.unique(hashed, return_inverse=True)
        if len(distinct) <= limit:
            return block.astype(np.int16), len(distinct)
    hashed %= np.uint64(limit)
    return without_empty(hashed.astype(np.int16))


def without_empty(block: Array) -> tuple[Array, int]:
    used = np.bincount(block) > 0
    if used.all():
        return block, len(used)
    return (np.cumsum(used) - 1).astype(np.int16)[block], int(used.sum())
