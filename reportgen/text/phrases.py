"""Estimates as they read in a sentence or a table. Digits follow the interval's width."""

import math
from collections.abc import Iterable
from functools import partial

from reportgen.evaluation.gaps import Gap
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.slices import Slice
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.words import MINUS, decimals_for, join, level, number, printable, quote

# The least and the most that a figure may be.
Limits = tuple[float, float]
NO_LIMITS = -math.inf, math.inf
# An interval this wide, on a scale from 0 to 1, leaves a third decimal no meaning.
ROUGH = 0.25


def names(models: Iterable[EvaluatedModel], last: str = "and") -> str:
    return join((model.name for model in models), last, most=4)


def spoken(metric: Metric) -> str:
    """The metric's name in the middle of a sentence."""
    label = metric.spoken or metric.label
    keeps_case = not label[1:2].islower() or label.startswith("Brier")
    return label if keeps_case else label[0].lower() + label[1:]


def decimals(metric: Metric, estimates: Iterable[Estimate]) -> int:
    """Places for several models' values of one metric."""
    known = [estimate for estimate in estimates if estimate.value is not None]
    widths = [estimate.width for estimate in known if estimate.width]
    if metric.range in ("0 to 1", "-1 to 1", "up to 1") or metric.relative:
        if widths and min(widths) > ROUGH:
            return 2
        return min(max(decimals_for(min(widths) * 2.5), 3), 5) if widths else 3
    sizes = [abs(estimate.value) for estimate in known if estimate.value]
    if widths:
        # However wide its interval, an error must not round to nothing.
        finest = min(widths + sizes) if metric.range == "0 and up" else min(widths)
        # The floor keeps a near-perfect model from stretching the others' values.
        return decimals_for(max(finest / 2, max(sizes, default=0) * 1e-5))
    return decimals_for(min(sizes)) + 1 if sizes else 0


def value(metric: Metric, estimate: Estimate) -> str:
    if estimate.value is None:
        return "undefined"
    return number(estimate.value, decimals(metric, [estimate]))


def beside_target(metric: Metric, estimate: Estimate, target: float) -> str:
    """The value, with enough digits that it does not seem to reach a target that it misses."""
    if estimate.value is None:
        return "undefined"
    places = _telling(decimals(metric, [estimate]), [estimate.value], (target, math.inf))
    return number(estimate.value, places)


def _telling(places: int, figures: Iterable[float | None], limits: Limits) -> int:
    """Enough places that rounding carries no figure into its limits, or out of them."""
    low, high = limits
    known = [figure for figure in figures if figure is not None]
    while any((low <= x <= high) != (low <= round(x, places) <= high) for x in known):
        places += 1
    return places


def exact(given: float) -> str:
    """A number as the user gave it."""
    return f"{given:,.12g}".replace("-", MINUS)


def measured(figure: float, limits: Limits = NO_LIMITS, digits: int = 3) -> str:
    """A figure that has no interval, such as a measure, without trailing zeros."""
    places = _telling(max(decimals_for(abs(figure)) + digits - 2, 0), [figure], limits)
    return f"{round(figure, places):,}".removesuffix(".0").replace("-", MINUS)


def measured_pair(one: float, other: float) -> tuple[str, str]:
    """With enough digits to tell them apart."""
    digits = 3
    while one != other and measured(one, digits=digits) == measured(other, digits=digits):
        digits += 1
    return measured(one, digits=digits), measured(other, digits=digits)


def amount(metric: Metric, gap: float) -> str:
    """A gap that was stated, and not measured."""
    if not in_points(metric):
        return exact(gap)
    if metric.relative:
        return f"{exact(gap * 100)}%"
    return f"{exact(gap * 100)} point{'' if gap == 0.01 else 's'}"


def span(low: str, high: str) -> str:
    """A dash between bounds would read as a minus beside one."""
    return f"{low} to {high}" if "−" in low + high else f"{low}–{high}"


def with_ends(text: str, low: str, high: str, confidence: float) -> str:
    return f"{text} ({level(confidence)} interval {low} to {high})"


def with_interval(
    metric: Metric, estimate: Estimate, confidence: float, limits: Limits = NO_LIMITS
) -> str:
    figures = estimate.value, estimate.low, estimate.high
    places = _telling(decimals(metric, [estimate]), figures, limits)
    text, low, high = ("undefined" if x is None else number(x, places) for x in figures)
    return text if estimate.width is None else with_ends(text, low, high, confidence)


def in_points(metric: Metric) -> bool:
    """Whether its gaps are given in hundredths: as points or, between ratios, in per cent."""
    return metric.range == "0 to 1" or metric.relative


def scale(metric: Metric) -> int:
    """What its gaps are multiplied by, to be shown."""
    return 100 if in_points(metric) else 1


def gap_places(metric: Metric, gap: Estimate, limits: Limits = NO_LIMITS) -> int:
    shift = 2 if in_points(metric) else 0
    places = decimals_for((gap.width or abs(gap.value or 0)) * 10**shift)
    if in_points(metric):
        places = min(max(places, 1), 4)
    return _telling(places + shift, (gap.value, gap.low, gap.high), limits) - shift


def pair(
    metric: Metric, model: EvaluatedModel, other: EvaluatedModel, gain: Estimate
) -> tuple[str, str]:
    """Their values. The gap is often far surer than either, and the two must show it."""
    estimates = model.estimate(metric), other.estimate(metric)
    places = max(decimals(metric, estimates), gap_places(metric, gain) + 2 * in_points(metric))
    ours, theirs = ("undefined" if e.value is None else number(e.value, places) for e in estimates)
    return ours, theirs


def change(
    metric: Metric, amount: float, gap: Estimate, sign: bool = False, limits: Limits = NO_LIMITS
) -> str:
    """A difference, or a bound of one: in percentage points for a share."""
    shown, places = amount * scale(metric), gap_places(metric, gap, limits)
    if shown and not round(shown, places):
        places = decimals_for(abs(shown)) - 1
    return number(shown, places, sign)


def unit(metric: Metric) -> str:
    return "%" if metric.relative else " points" if in_points(metric) else ""


def size(metric: Metric, gap: Estimate) -> str:
    """How large a gap is, whichever way, with its unit: 4.1 points."""
    return change(metric, abs(gap.value or 0), gap) + unit(metric)


def is_nil(gap: Estimate) -> bool:
    """Equal values, summed in another order, differ in their last digits."""
    return abs(gap.value or 0) <= 1e-12 * (gap.width or 0)


def compared(metric: Metric, gain: Estimate, confidence: float, limits: Limits = NO_LIMITS) -> str:
    """Such as: 8.5 points higher (95% interval 5.6 to 11.6). The limits are on the gain."""
    # A figure beside zero gets its digits anyway.
    shown = partial(change, metric, gap=gain, limits=limits if limits[0] else NO_LIMITS)
    gap = -gain if metric.better == "lower" else gain
    # Where there is a target, only the distance from it counts.
    target = level(metric.target) if metric.target else "zero"
    distance = f"closer to {target}", f"further from {target}"
    up, down = distance if metric.has_target else ("higher", "lower")
    text, ends = "the same", -gap if (gap.value or 0) < 0 else gap
    if gap.value and not is_nil(gap):
        text = f"{shown(abs(gap.value))}{unit(metric)} "
        text += up if gap.value > 0 else down
    if ends.low is None or ends.high is None:
        return text
    return with_ends(text, shown(ends.low), shown(ends.high), confidence)


def ratio(estimate: Estimate, confidence: float, limits: Limits = NO_LIMITS) -> str:
    figures = estimate.value, estimate.low, estimate.high
    text, low, high = (number(x or 0, _telling(2, figures, limits)) for x in figures)
    return with_ends(text, low, high, confidence)


def extremes(gap: Gap) -> list[str]:
    """The highest figure and the lowest, each such as: 0.912 for “B”."""
    return [f"{value(gap.metric, own)} for {quote(name)}" for name, own in gap.between.items()]


def where(part: Slice) -> str:
    """Such as: where site is “B”."""
    within = f" on {quote(part.test_set)}" if part.test_set else ""
    return f"where {printable(part.column)} is {quote(part.value)}{within}"
