"""The largest gap, and the smallest ratio, between the figures of several groups.

The largest of many gaps is too large, so every pair is judged. A pair's interval comes from those
of its two figures (Zou and Donner 2008). The lower end of the largest gap is corrected for the
number of pairs. The upper end need not be, since it holds only if it holds for every pair.
"""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Array
from reportgen.inference.estimate import Estimate
from reportgen.inference.proportions import normal_p, z_for


def smallest_ratio(groups: Sequence[Estimate], level: float, tests: int = 1) -> Estimate:
    value, low, high = _ends(groups)
    if value.min() < 0 or not value.max() > 0:
        return Estimate(None, reason="a ratio needs figures that are not below zero")
    ratio, strict = float(value.min() / value.max()), _strictness(len(value), level, tests)
    wider = value - (value - low) * strict, value + (high - value) * strict
    least = _least_ratios(value, low.clip(0), high).min()
    with np.errstate(divide="ignore"):
        most = 1 / _least_ratios(value, wider[0].clip(0), wider[1], others=0).max()
    return Estimate(ratio, min(float(least), ratio), float(np.clip(most, ratio, 1)), "pairwise")


def _ends(groups: Sequence[Estimate]) -> Array:
    return np.array([(each.value, each.low, each.high) for each in groups], float).T


def _strictness(groups: int, level: float, tests: int) -> float:
    return z_for(1 - (1 - level) / math.comb(groups, 2) / tests) / z_for(level)


def largest_gap(groups: Sequence[Estimate], level: float, tests: int = 1) -> Estimate:
    """Of two or more estimates with intervals at this level, as one of so many `tests`."""
    value, low, high = _ends(groups)
    gap, below, above = value[:, None] - value, value - low, high - value
    pairs = ~np.eye(len(value), dtype=bool)
    down, up = np.hypot(below[:, None], above)[pairs], np.hypot(above[:, None], below)[pairs]
    gap, strict = gap[pairs], _strictness(len(value), level, tests)
    surest = float((gap / np.where(down > 0, down, np.inf)).max()) * z_for(level)
    return Estimate(
        float(gap.max()),
        max(float((gap - down * strict).max()), 0.0),
        float((gap + up).max()),
        "pairwise",
        p_value=min(normal_p(surest) * math.comb(len(value), 2), 1),
    )


def _least_ratios(value: Array, low: Array, high: Array, others: float = 1) -> Array:
    """The lower end of each row's figure over each column's, which a figure of zero also has.

    It is the ratio r at which the lower end of first - r * second is zero (Donner and Zou 2012).
    """
    product, first = value[:, None] * value, (low * (2 * value - low))[:, None]
    below = product + np.sqrt((product**2 - first * (high * (2 * value - high))).clip(0))
    ends = np.divide(first, below, out=np.zeros_like(product), where=below > 0)
    np.fill_diagonal(ends, others)
    return np.asarray(ends)
