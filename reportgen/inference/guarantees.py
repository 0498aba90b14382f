"""Thresholds that meet a target in the population, at a stated confidence."""

import math

import numpy as np
from scipy.special import bdtr, bdtrc

from reportgen.arrays import Array
from reportgen.inference.multiplicity import holm

GRID_POINTS = 20


def rows_needed(target: float, alpha: float) -> float:
    """The fewest rows that, all correct, show a share of at least the target."""
    return math.ceil(math.log(alpha) / math.log(target)) if target < 1 else math.inf


def misses_allowed(positives: int, recall: float, level: float) -> int | None:
    """How many of the lowest-scoring positives may be missed (Tong, Feng and Li 2018)."""
    too_likely, allowed = positives, -1
    while too_likely - allowed > 1:
        middle = (allowed + too_likely) // 2
        if bdtr(middle, positives, 1 - recall) <= 1 - level:
            allowed = middle
        else:
            too_likely = middle
    return allowed if allowed >= 0 else None


def flag_counts_to_try(rows: int, precision: float, level: float) -> Array:
    """How many top-scoring rows each point of the grid flags. It never sees the labels."""
    fewest = rows_needed(precision, (1 - level) / GRID_POINTS)
    if fewest > rows:
        return np.array([], int)
    return np.unique(np.geomspace(fewest, rows, GRID_POINTS).round().astype(int))


def precise_enough(caught: Array, flagged: Array, precision: float, level: float) -> Array:
    """Exact binomial tests with Holm's correction (Learn then Test; Angelopoulos et al.)."""
    p_values = bdtrc(caught - 1.0, flagged.astype(np.int64), precision)
    return np.array(holm(list(p_values), 1 - level), bool)
