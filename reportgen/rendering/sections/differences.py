"""The figure on page one: each model's change from the baseline."""

from functools import partial

from reportgen.evaluation.comparisons import Comparison
from reportgen.metrics.metric import Metric
from reportgen.plots import dots
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item
from reportgen.text import phrases
from reportgen.words import level

MOST_METRICS = 3
HOLLOW = "A hollow marker means that the interval includes no change."


def change_dot(
    context: PageContext, comparison: Comparison, metric: Metric, worded: bool
) -> dots.Dot | None:
    gap, scale = comparison.difference, 100 if phrases.in_points(metric) else 1
    if gap.value is None:
        return None
    return dots.Dot(
        context.looks[comparison.model],
        gap.value * scale,
        None if gap.low is None or gap.high is None else (gap.low * scale, gap.high * scale),
        hollow=not comparison.differs,
        text=phrases.change(metric, gap.value, gap, sign=True) if worded else "",
    )


def direction(metric: Metric) -> str:
    if metric.better == "zero":
        return "← lower · higher →"
    return "← worse · better →" if metric.better == "higher" else "← better · worse →"


def unit_note(metric: Metric) -> str:
    return "percentage points" if phrases.in_points(metric) else ""


def build(context: PageContext) -> list[Item]:
    evaluation = context.evaluation
    found = {
        (c.model, c.metric): c for c in evaluation.comparisons if c.against == evaluation.baseline
    }
    names = [model.name for model in context.featured() if model.name != evaluation.baseline]
    plotted: dict[Metric, list[dots.Row]] = {}
    for metric in evaluation.choice.shown:
        own = [found[name, metric.name] for name in names if (name, metric.name) in found]
        telling = metric.better != "zero" or metric.name == evaluation.choice.deciding.name
        if telling and any(c.difference.width for c in own) and len(plotted) < MOST_METRICS:
            each = ((c.model, change_dot(context, c, metric, worded=True)) for c in own)
            plotted[metric] = [
                dots.Row(
                    context.short_names(name), [dot] if dot else [], "" if dot else "undefined"
                )
                for name, dot in each
            ]
    if not plotted:
        return []
    size, panels = size_for(len(plotted)), []
    for metric, rows in plotted.items():
        alike = [
            m
            for m in plotted
            if m is metric or (phrases.in_points(m) and phrases.in_points(metric))
        ]
        span = dots.extent([row for other in alike for row in plotted[other]], from_zero=True)
        changes = "; ".join(f"{row.label} {dot.text}" for row in rows for dot in row.dots)
        panels.append(
            context.panel(
                Cell(metric.label, unit_note(metric)),
                f"Change in {phrases.spoken(metric)} from {evaluation.baseline}: {changes}",
                partial(dots.dot_rows, rows, span, direction(metric), True, WIDTHS[size]),
            )
        )
    kind = "Paired" if evaluation.design.paired else "Unpaired"
    caption = (
        f"{kind} {level(evaluation.config.confidence_level)} intervals. {HOLLOW}{context.only()}"
    )
    return [Figure(panels, size, caption, heading=f"Change from {evaluation.baseline}")]
