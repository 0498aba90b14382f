"""Score intervals for shares of independent rows."""

import math
from collections.abc import Callable
from statistics import NormalDist

from reportgen.inference.estimate import Estimate

# The chance of detecting a true gap, for which tests are planned.
POWER = 0.8
Counted = tuple[float, float]


def z_for(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


def detectable_gap(width: float, level: float) -> float:
    """The smallest gap that an interval of this width would show four times in five."""
    return width / 2 * (z_for(level) + NormalDist().inv_cdf(POWER)) / z_for(level)


def normal_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def _crossing(inside: Callable[[float], bool], start: float, end: float) -> float:
    """Where `inside` stops holding on the way from start to end."""
    for _ in range(55):
        middle = (start + end) / 2
        start, end = (middle, end) if inside(middle) else (start, middle)
    return (start + end) / 2


def _wilson_bounds(successes: float, trials: float, z: float) -> tuple[float, float]:
    centre = successes + z * z / 2
    reach = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4)
    low, high = (centre - reach) / (trials + z * z), (centre + reach) / (trials + z * z)
    return (low if successes > 0 else 0.0), (high if successes < trials else 1.0)


def wilson(successes: float, trials: float, level: float) -> Estimate:
    return Estimate(successes / trials, *_wilson_bounds(successes, trials, z_for(level)), "wilson")


def _newcombe_bounds(first: Counted, second: Counted, z: float) -> tuple[float, float]:
    a, b = first[0] / first[1], second[0] / second[1]
    (a_low, a_high), (b_low, b_high) = _wilson_bounds(*first, z), _wilson_bounds(*second, z)
    return a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)


def newcombe(first: Counted, second: Counted, level: float) -> Estimate:
    """The difference of two independent shares (Newcombe 1998, method 10)."""

    def excludes_zero(z: float) -> bool:
        low, high = _newcombe_bounds(first, second, z)
        return low > 0 or high < 0

    return Estimate(
        first[0] / first[1] - second[0] / second[1],
        *_newcombe_bounds(first, second, z_for(level)),
        "newcombe",
        p_value=normal_p(_crossing(excludes_zero, 0, 38)),
    )


def tango(only_first: float, only_second: float, trials: float, level: float) -> Estimate:
    """The difference of two shares of the same rows (Tango 1998). Its test is McNemar's."""
    z, gained = z_for(level), only_first - only_second

    def is_plausible(delta: float) -> bool:
        linear = (2 * trials - gained) * delta - only_first - only_second
        discriminant = linear**2 + 8 * trials * only_second * delta * (1 - delta)
        root = math.sqrt(discriminant) if discriminant > 0 else 0
        likeliest_second = (root - linear) / (4 * trials)
        variance = trials * (2 * likeliest_second + delta * (1 - delta))
        return (gained - trials * delta) ** 2 <= z * z * variance

    value = gained / trials
    low, high = _crossing(is_plausible, value, -1), _crossing(is_plausible, value, 1)
    p_value = normal_p(gained / math.sqrt(only_first + only_second)) if gained else 1.0
    return Estimate(value, low, high, "tango", p_value=p_value)
