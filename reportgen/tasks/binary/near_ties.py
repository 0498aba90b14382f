"""Scores that differ only by rounding, as 0.1 + 0.2 does from 0.3.

A threshold between two of them takes 17 digits to write, and would flag other rows on a machine
that adds in another order. So none is chosen there.
"""

import numpy as np

from reportgen.arrays import Array
from reportgen.data import FromSample, Run, Sample

RELATIVE_GAP = 1e-14
# Probabilities that saturate differ only in their last digits, and those do rank the rows.
SATURATED = 1e-9


def near_ties(scores: Array) -> tuple[Array, Array]:
    """The scores that have a near tie below them, and the lowest of each one's ties."""
    scores = np.unique(scores).astype(float, copy=False)
    tied = np.diff(scores, prepend=-np.inf) <= RELATIVE_GAP * np.abs(scores)
    tied &= np.abs(1 - scores) > SATURATED
    lowest = np.maximum.accumulate(np.where(tied, -np.inf, scores))
    return scores[tied], lowest[tied]


def _of_sample(sample: Sample) -> tuple[Array, Array]:
    return near_ties(sample.rows.output["scores"])


NEAR_TIES = FromSample(_of_sample)


def below_near_ties(run: Run, thresholds: Array) -> Array:
    return lowered(thresholds, *run.reduce(NEAR_TIES).value)


def lowered(thresholds: Array, tied: Array, lowest: Array) -> Array:
    """Each threshold, lowered to flag all scores that tie with it."""
    if not len(tied):
        return thresholds
    place = np.minimum(tied.searchsorted(thresholds), len(tied) - 1)
    return np.where(tied[place] == thresholds, lowest[place], thresholds)
