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


def _near_ties(sample: Sample) -> tuple[Array, Array]:
    return _among(sample.rows.output["scores"])


def lowest_tie(score: float, sample: Sample) -> float:
    """Of one score. It would take 100,000 ties in a row to reach further than is looked."""
    every = sample.rows.output["scores"].astype(float, copy=False)
    tied, lowest = _among(every[(every <= score) & (every >= score - SATURATED * abs(score))])
    return float(lowest[-1]) if score in tied else score


def _among(scores: Array) -> tuple[Array, Array]:
    """The scores that have a near tie below them, and the lowest of each one's ties."""
    scores = np.unique(scores).astype(float, copy=False)
    tied = np.diff(scores, prepend=-np.inf) <= RELATIVE_GAP * np.abs(scores)
    tied &= np.abs(1 - scores) > SATURATED
    lowest = np.maximum.accumulate(np.where(tied, -np.inf, scores))
    return scores[tied], lowest[tied]


NEAR_TIES = FromSample(_near_ties)


def below_near_ties(run: Run, thresholds: Array) -> Array:
    """Each threshold, lowered to flag all scores that tie with it."""
    tied, lowest = run.reduce(NEAR_TIES).value
    if not len(tied):
        return thresholds
    place = np.minimum(tied.searchsorted(thresholds), len(tied) - 1)
    return np.where(tied[place] == thresholds, lowest[place], thresholds)
