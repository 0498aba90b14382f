"""Bootstrap resamples of blocks."""

import numpy as np

from reportgen.arrays import Array

RESAMPLES = 2000
SPARSE_BELOW = 0.05


def resamples_for(level: float) -> int:
    """Enough that each end of a percentile interval rests on ten or more."""
    return max(RESAMPLES, round(20 / (1 - level)))


def times_drawn(blocks: int, resamples: int, seed: tuple[int, ...]) -> Array:
    """How often each block (column) is drawn in each bootstrap resample (row)."""
    drawn = np.random.default_rng(seed).integers(blocks, size=(resamples, blocks))
    drawn += np.arange(resamples)[:, None] * blocks
    return (
        np.bincount(drawn.ravel(), minlength=drawn.size)
        .reshape(drawn.shape)
        .astype(float, order="F")
    )


def resampled_sums(drawn: Array, by_block: Array) -> Array:
    """Each resample's sums. Blocks of a row or two are mostly zeros, which are faster skipped."""
    if np.count_nonzero(by_block) > SPARSE_BELOW * by_block.size:
        return drawn @ by_block
    # Importing it is slow, and most reports resample nothing.
    from scipy.sparse import csr_array

    return np.asarray(csr_array(by_block.T) @ drawn.T).T
