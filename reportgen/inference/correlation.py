"""Tests of whether per-row values are alike within groups, or from one period to the next.

Each takes centred values, and codes from 0. It is scaled by the values' own squares, so that
unequal variances, heavy tails and values that are mostly zero do not set it off.
"""

import math

import numpy as np
from scipy.special import chdtrc, ndtr

from reportgen.arrays import Array

FEWEST_LEVELS = 20
STRETCHES = 40


def centred(values: Array, codes: Array) -> Array:
    """Each value less the mean of those that share its code."""
    means = np.bincount(codes, values) / np.maximum(np.bincount(codes), 1)
    return np.asarray(values - means[codes])


def within_groups(values: Array, codes: Array) -> float:
    """The p-value of the groups' squared sums being no larger than independent rows give."""
    if np.count_nonzero(np.bincount(codes)) < FEWEST_LEVELS:
        return 1.0
    squares = values**2
    sums, of_squares = np.bincount(codes, values), np.bincount(codes, squares)
    total, pairs = float(squares.sum()), float(of_squares @ of_squares - squares @ squares)
    if not pairs > 1e-12 * total**2:
        return 1.0
    freedom = total**2 / pairs
    return float(chdtrc(freedom, freedom * float(sums @ sums) / total))


def within_most_groups(values: Array, codes: Array) -> float:
    """The same without the two most extreme groups, where a model may simply be better."""
    extreme = np.argsort(np.abs(_standardised_sums(values, codes)))[-2:]
    kept = ~np.isin(codes, extreme)
    rest = values[kept]
    # Their absence must not count against the fewest levels.
    return within_groups(np.append(rest - rest.mean(), [0, 0]), np.append(codes[kept], extreme))


def between_neighbours(values: Array, codes: Array) -> float:
    """The p-value of there being no positive correlation between successive codes' sums."""
    sums = _standardised_sums(values, codes)[np.bincount(codes) > 0]
    products = sums[1:] * sums[:-1]
    spread = math.sqrt(products @ products)
    return float(ndtr(-products.sum() / spread)) if len(sums) >= FEWEST_LEVELS and spread else 1.0


def along_time(values: Array, codes: Array) -> float:
    """Bonferroni's p-value: for neighbouring periods, and for likeness in one or in a stretch."""
    periods = int(codes.max()) + 1
    p_values = [between_neighbours(values, codes)]
    if periods < len(codes):
        p_values.append(within_groups(values, codes))
    if periods > 4 * STRETCHES:
        p_values.append(within_groups(values, codes.astype(np.int64) * STRETCHES // periods))
    return min(min(p_values) * len(p_values), 1)


def _standardised_sums(values: Array, codes: Array) -> Array:
    return np.asarray(np.bincount(codes, values) / np.sqrt(np.maximum(np.bincount(codes), 1)))
