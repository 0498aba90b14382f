"""A model's change from the baseline, as a dot."""

from collections.abc import Iterable

from reportgen.evaluation.comparisons import Comparison
from reportgen.metrics.metric import Metric
from reportgen.plots import dots
from reportgen.rendering.context import PageContext
from reportgen.text import phrases


def change_dots(
    context: PageContext, comparison: Comparison, metric: Metric, worded: bool = False
) -> list[dots.Dot]:
    gap, scale = comparison.difference, phrases.scale(metric)
    text = phrases.change(metric, gap.value or 0, gap, sign=True) if worded else ""
    look = context.look(comparison.model)
    return dots.of(gap, look, scale, hollow=not comparison.differs, text=text)


def explain_hollow(rows: Iterable[dots.Row]) -> str:
    """A caption's next sentence, if any marker is hollow."""
    hollow = any(dot.hollow for row in rows for dot in row.dots)
    return " A hollow marker means that the change could be chance." if hollow else ""


def in_words(rows: Iterable[dots.Row]) -> str:
    """The figures that stand above the dots, for the alt text."""
    return "; ".join(f"{row.label} {dot.text}" for row in rows for dot in row.dots if dot.text)


def direction(metric: Metric) -> str:
    if metric.better not in ("higher", "lower"):
        return "← lower · higher →"
    return "further right is better" if metric.better == "higher" else "further left is better"


def unit_note(metric: Metric) -> str:
    if metric.relative:
        return "per cent"
    return "percentage points" if phrases.in_points(metric) else ""
