import numpy as np

from reportgen.arrays import Array

RESAMPLES = 2000


def resamples_for(level: float) -> int:
    """Enough that each end of a percentile interval rests on ten or more."""
    return max(RESAMPLES, round(20 / (1 - level)))


def times_drawn(blocks: int, resamples: int, seed: tuple[int, ...]) -> Array:
    """How often each block (column) is drawn in each bootstrap resample (row)."""
    drawn = np.random.default_rng(seed).integers(blocks, size=(resamples, blocks))
    drawn += np.arange(resamples)[:, None] * blocks
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)
