"""What a row of class scores shows of itself: how it was rounded, and which order it is in."""

import numpy as np

from reportgen.arrays import Array
from reportgen.reading.columns import samples

# Scores that are further from a sum of 1 are rather each class's own, against the rest.
MOST_LOST_TO_ROUNDING = 0.4
# In standard errors.
PLAINLY = 4


def in_tenths(scores: Array) -> Array:
    """For each row: whether its scores have at most one decimal, in either precision."""
    return np.asarray(~(np.abs(scores - scores.round(1)) > 1e-7).any(axis=1))


def are_rounded_probabilities(scores: Array) -> bool:
    """Each of k probabilities with one decimal may be off by 0.05."""
    slack = min(0.05 * scores.shape[1], MOST_LOST_TO_ROUNDING) + 1e-6
    too_far = (np.abs(scores.sum(axis=1) - 1) > slack).any()
    return not too_far and samples.in_unit_range(scores) and bool(in_tenths(scores).all())


def plainly_fits_better(ours: Array, theirs: Array) -> bool:
    """From the rows on which each of two readings of the scores agrees with some labels."""
    gained, lost = np.count_nonzero(ours & ~theirs), np.count_nonzero(theirs & ~ours)
    return bool(gained > 2 * lost and gained - lost > PLAINLY * np.sqrt(gained + lost))
