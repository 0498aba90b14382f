"""The interval for one value, and for the difference between two."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from reportgen.arrays import Array
from reportgen.inference import proportions
from reportgen.inference.estimate import LIMITS, Estimate, Range
from reportgen.inference.evidence import Evidence
from reportgen.inference.layout import Layout
from reportgen.inference.variance import Variance, deviation

TOO_FEW = "too few rows, or too little variation among them, for an interval"
NO_METHOD = "this metric has no interval"
FEWEST_FOR_JACKKNIFE = 5
# The rule of three holds at 95%. Other levels are in proportion.
Z_OF_RULE = proportions.z_for(0.95)
FEWEST_FOR_PERCENTILES = 30
FOR_FEW_ROWS = ("wilson", "tango", "newcombe")


def interval(evidence: Evidence, bounds: Range, level: float) -> Estimate:
    estimate = _interval(evidence, bounds, level)
    if evidence.bootstrap is not None and evidence.share and estimate.width is None:
        return _interval(evidence.at_fixed_threshold(), bounds, level)
    for reading in _other_readings(evidence):
        estimate = _widened(estimate, _interval(reading(evidence), bounds, level))
    estimate = _clipped(_no_narrower(estimate, _by_rule_of_three(evidence, level)), *LIMITS[bounds])
    return Estimate(estimate.value, reason=TOO_FEW) if estimate.width == 0 else estimate


def difference(
    first: Evidence,
    second: Evidence,
    bounds: Range,
    level: float,
    paired: bool,
    discordant: tuple[float, float] | None = None,
) -> Estimate:
    """First minus second. `discordant` counts the rows where only one, or the other, succeeds."""
    gap = _difference(first, second, level, paired, discordant)
    for reading in _other_readings(first, second):
        gap = _widened(gap, _difference(reading(first), reading(second), level, paired, None))
    least = _within_reach(first.value - second.value, _least_reach(first, second, paired), level)
    low, high = LIMITS[bounds]
    return _clipped(_no_narrower(gap, least), low - high, high - low)


def _least_reach(first: Evidence, second: Evidence, paired: bool) -> float:
    """Of their difference, by the rule of three."""
    if not paired or first.rule_of_three is None or second.rule_of_three is None:
        return math.hypot(first.least_reach, second.least_reach)
    # Where one model gets a class right and the other wrong, both may have been lucky.
    ours, theirs = first.rule_of_three, second.rule_of_three
    apart = float(np.max([ours - theirs.min(0), theirs.max(0) - ours])) / math.sqrt(2)
    return max(first.least_reach, second.least_reach, apart)


def _within_reach(value: float, least_reach: float, level: float) -> Estimate:
    if not least_reach:
        return Estimate(value, reason=TOO_FEW)
    return Variance(least_reach / Z_OF_RULE).around(value, level, "rule-of-three")


def _by_rule_of_three(evidence: Evidence, level: float) -> Estimate:
    if evidence.rule_of_three is None or not evidence.least_reach:
        return Estimate(evidence.value, reason=TOO_FEW)
    moves = np.append(evidence.rule_of_three, 0) * proportions.z_for(level) / Z_OF_RULE
    low, high = evidence.value + float(moves.min()), evidence.value + float(moves.max())
    return Estimate(evidence.value, low, high, "rule-of-three")


def _no_narrower(estimate: Estimate, least: Estimate) -> Estimate:
    return estimate if estimate.method in FOR_FEW_ROWS else _widened(estimate, least)


def _clipped(estimate: Estimate, least: float, most: float) -> Estimate:
    if estimate.low is None or estimate.high is None:
        return estimate
    if least <= estimate.low and estimate.high <= most:
        return estimate
    return replace(estimate, low=max(estimate.low, least), high=min(estimate.high, most))


def _other_readings(*given: Evidence) -> Iterator[Callable[[Evidence], Evidence]]:
    """Repeating the tuning in each resample misses two things, which the interval must hold."""
    if any(evidence.optimism for evidence in given):
        yield Evidence.without_optimism
    # Tuning can cancel noise in the resamples that the one threshold put to use will have.
    if all(each.bootstrap is not None and each.jackknife is not None for each in given):
        yield Evidence.at_fixed_threshold


def _widened(estimate: Estimate, other: Estimate) -> Estimate:
    """To hold the other interval too. A difference is then clear only if both say so."""
    if estimate.low is None or estimate.high is None or other.low is None or other.high is None:
        return estimate
    p_value = estimate.p_value
    if p_value is not None and other.p_value is not None:
        same_side = (estimate.value or 0) * (other.value or 0) > 0
        p_value = max(p_value, other.p_value) if same_side else 1.0
    low, high = min(estimate.low, other.low), max(estimate.high, other.high)
    return replace(estimate, low=low, high=high, p_value=p_value)


def _interval(evidence: Evidence, bounds: Range, level: float) -> Estimate:
    if not evidence.defined:
        return Estimate(None, reason=evidence.reason)
    if evidence.bootstrap is not None and not evidence.retrained:
        resampled = _resampled(evidence.value, evidence.bootstrap, evidence.layout, level)
        return replace(resampled, p_value=None)
    if evidence.share:
        return replace(proportions.wilson(*evidence.share, level), value=evidence.value)
    if not evidence.units:
        return Estimate(evidence.value, reason=evidence.reason or NO_METHOD)
    variance, method = evidence.variance()
    ends, reach = None, variance.reach(level)
    if evidence.seeds:
        # Two or three seeds that happen to agree would lend Satterthwaite's t the rows' freedom.
        parts = evidence.variance_of_rows()[0], evidence.seeds
        reach, method = math.hypot(*(part.reach(level) for part in parts)), "banerjee"
    if _varies(variance, evidence):
        ends = _within(bounds, evidence.value, reach)
    elif not math.isnan(variance.standard_error):
        return _by_rule_of_three(evidence, level)
    if ends is None:
        return Estimate(evidence.value, reason=TOO_FEW)
    return Estimate(evidence.value, *ends, method)


def _difference(
    first: Evidence,
    second: Evidence,
    level: float,
    paired: bool,
    discordant: tuple[float, float] | None,
) -> Estimate:
    if not (first.defined and second.defined):
        return Estimate(None, reason=second.reason if first.defined else first.reason)
    value = first.value - second.value
    resampled = first.bootstrap is not None and second.bootstrap is not None
    if resampled and not (first.retrained or second.retrained):
        assert first.bootstrap is not None
        layout = first.layout.sparser(second.layout)
        return _resampled(value, first.bootstrap - second.bootstrap, layout, level)
    if first.share and second.share:
        if discordant:
            return replace(proportions.tango(*discordant, first.share[1], level), value=value)
        rarest = min(min(hits, trials - hits) for hits, trials in (first.share, second.share))
        if not paired or rarest < FEWEST_FOR_JACKKNIFE:
            return replace(proportions.newcombe(first.share, second.share, level), value=value)
    if not (first.units and second.units):
        return Estimate(value, reason=first.reason or second.reason or NO_METHOD)
    if paired:
        variance, method = (first - second).variance()
    else:
        (one, method), (other, _) = first.variance(), second.variance()
        variance = one + other
    if _varies(variance, first, second):
        return variance.around(value, level, method)
    least_reach = _least_reach(first, second, paired)
    if least_reach and not math.isnan(variance.standard_error):
        return _within_reach(value, least_reach, level)
    if math.isnan(variance.standard_error) or math.isclose(first.value, second.value):
        return Estimate(value, reason=TOO_FEW)
    # The same gap in every block gives no interval, but it does pass a sign test.
    p_value = 2.0 ** (1 - min(first.units, second.units))
    return Estimate(value, method="sign", reason=TOO_FEW, p_value=p_value)


def difference_in_size(first: Evidence, second: Evidence, level: float, paired: bool) -> Estimate:
    """|first| minus |second|. It is clear only if it holds whichever side of zero each lies."""
    one, other = (-e if e.value < 0 else e for e in (first, second))
    gap, total = (difference(one, side, "any", level, paired) for side in (other, -other))
    if gap.low is None or gap.high is None or total.low is None or total.high is None:
        return gap
    assert gap.p_value is not None
    assert total.p_value is not None
    low, high = gap.low, gap.high
    if total.low < 0:
        low, high = min(low, max(total.low, -high)), max(high, min(-total.low, -low))
    return replace(gap, low=low, high=high, p_value=max(gap.p_value, total.p_value))


def _varies(variance: Variance, *given: Evidence) -> bool:
    """Whether there is more to the variance than rounding."""
    size = max(max(abs(evidence.value), evidence.least_reach) for evidence in given)
    return variance.standard_error > 1e-11 * size


def _within(bounds: Range, value: float, reach: float) -> tuple[float, float] | None:
    """Value ± reach, bent by the delta method onto a scale that cannot leave the range."""
    ends = np.array([-reach, reach])
    with np.errstate(over="ignore"):
        if bounds == "any":
            ends = value + ends
        elif bounds == "0 to 1" and 0 < value < 1:
            ends = expit(logit(value) + ends / (value * (1 - value)))
        elif bounds == "-1 to 1" and -1 < value < 1:
            ends = np.tanh(np.arctanh(value) + ends / (1 - value**2))
        elif bounds == "0 and up" and value > 0:
            ends = value * np.exp(ends / value)
        elif bounds == "up to 1" and value < 1:
            ends = 1 - (1 - value) * np.exp(-ends / (1 - value))
        else:
            return None
    return (float(ends[0]), float(ends[1])) if np.isfinite(ends).all() else None


def _resampled(value: float, moves: Array, layout: Layout, level: float) -> Estimate:
    """Percentiles are too narrow where only a few groups, or stretches of time, are drawn."""
    estimate = _percentile(value, moves, level)
    if layout.units_resampled >= FEWEST_FOR_PERCENTILES or estimate.width is None:
        return estimate
    spread = layout.of_bootstrap(moves)
    if not spread.standard_error > 0:
        return Estimate(value, reason=TOO_FEW)
    return _widened(estimate, spread.around(value, level))


def _percentile(value: float, moves: Array, level: float) -> Estimate:
    draws = np.sort(value + moves[np.isfinite(moves)])
    # The bounds are order statistics, so that "excludes zero" and the p-value always agree.
    outside = math.ceil((1 - level) / 2 * (len(draws) + 1) - 1e-9) - 1
    if len(draws) < 0.95 * len(moves) or outside < 1:
        return Estimate(value, reason=TOO_FEW)
    low, high = float(draws[outside - 1]), float(draws[-outside])
    if low == high:
        return Estimate(value, reason=TOO_FEW)
    crossing = min(int((draws <= 0).sum()), int((draws >= 0).sum()))
    p_value = min(1.0, 2 * (crossing + 1) / (len(draws) + 1))
    if not crossing:
        # Resampling cannot see past 1 in 1,000, which corrections for many models need.
        p_value = min(p_value, proportions.normal_p(draws.mean() / deviation(draws)))
    return Estimate(value, min(low, value), max(high, value), "bootstrap", p_value=p_value)
