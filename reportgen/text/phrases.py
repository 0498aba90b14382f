"""Estimates as they read in a sentence or a table. Digits follow the interval's width."""

from collections.abc import Iterable

from reportgen.evaluation.model import EvaluatedModel
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.words import decimals_for, join, level, number

MOST_PLACES = 6
# An interval this wide, on a scale from 0 to 1, leaves a third decimal no meaning.
ROUGH = 0.25


def names(models: Iterable[EvaluatedModel], last: str = "and") -> str:
    return join((model.name for model in models), last, most=4)


def spoken(metric: Metric) -> str:
    """The metric's name in the middle of a sentence."""
    label = metric.label
    keeps_case = not label[1:2].islower() or label.startswith("Brier")
    return label if keeps_case else label[0].lower() + label[1:]


def decimals(metric: Metric, estimates: Iterable[Estimate]) -> int:
    """Places for several models' values of one metric."""
    known = [estimate for estimate in estimates if estimate.value is not None]
    widths = [estimate.width for estimate in known if estimate.width]
    if metric.range in ("0 to 1", "-1 to 1", "up to 1"):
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
    places = decimals(metric, [estimate])
    while estimate.value < target <= round(estimate.value, places) and places < MOST_PLACES:
        places += 1
    return number(estimate.value, places)


def span(low: str, high: str) -> str:
    """A dash between bounds would read as a minus beside one."""
    return f"{low} to {high}" if "−" in low + high else f"{low}–{high}"


def with_interval(metric: Metric, estimate: Estimate, confidence: float) -> str:
    if estimate.low is None or estimate.high is None:
        return value(metric, estimate)
    low, high = (number(end, decimals(metric, [estimate])) for end in (estimate.low, estimate.high))
    return f"{value(metric, estimate)} ({level(confidence)} interval {low} to {high})"


def in_points(metric: Metric) -> bool:
    return metric.range == "0 to 1"


def change(metric: Metric, amount: float, gap: Estimate, sign: bool = False) -> str:
    """A difference, or a bound of one: in percentage points for a share."""
    scale = 100 if in_points(metric) else 1
    places = decimals_for((gap.width or abs(gap.value or 0)) * scale)
    if in_points(metric):
        places = min(max(places, 1), 4)
    if amount and not round(amount * scale, places):
        places = decimals_for(abs(amount) * scale) - 1
    return number(amount * scale, places, sign)


def unit(metric: Metric) -> str:
    return " points" if in_points(metric) else ""


def compared(metric: Metric, gain: Estimate, confidence: float) -> str:
    """Such as: 8.5 points higher (95% interval 5.6 to 11.6)."""
    gap = -gain if metric.better == "lower" else gain
    # Where zero is best, only the distance from it counts.
    distance = "closer to zero", "further from zero"
    up, down = distance if metric.better == "zero" else ("higher", "lower")
    text, size = "the same", -gap if (gap.value or 0) < 0 else gap
    # Equal values, summed in another order, differ in their last digits.
    if gap.value and abs(gap.value) > 1e-12 * (gap.width or 0):
        text = f"{change(metric, abs(gap.value), gap)}{unit(metric)} "
        text += up if gap.value > 0 else down
    if size.low is None or size.high is None:
        return text
    low, high = change(metric, size.low, gap), change(metric, size.high, gap)
    return f"{text} ({level(confidence)} interval {low} to {high})"
