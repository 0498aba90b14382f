"""The figure on page one: each model's change from the baseline."""

from functools import partial

from reportgen.evaluation.comparisons import Comparison
from reportgen.metrics.metric import Metric
from reportgen.plots import dots
from reportgen.rendering.cells import against_baseline
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item
from reportgen.text import phrases

MOST_METRICS = 3
HOLLOW = "A hollow marker means that the interval includes no change."


def change_dots(
    context: PageContext, comparison: Comparison, metric: Metric, worded: bool = False
) -> list[dots.Dot]:
    gap, scale = comparison.difference, 100 if phrases.in_points(metric) else 1
    text = phrases.change(metric, gap.value or 0, gap, sign=True) if worded else ""
    look = context.looks[comparison.model]
    return dots.of(gap, look, scale, hollow=not comparison.differs, text=text)


def direction(metric: Metric) -> str:
    if metric.better == "zero":
        return "← lower · higher →"
    return "← worse · better →" if metric.better == "higher" else "← better · worse →"


def unit_note(metric: Metric) -> str:
    return "percentage points" if phrases.in_points(metric) else ""


def _row(context: PageContext, comparison: Comparison, metric: Metric) -> dots.Row:
    drawn = change_dots(context, comparison, metric, worded=True)
    return dots.Row(context.short_names(comparison.model), drawn, "" if drawn else "undefined")


def build(context: PageContext) -> list[Item]:
    evaluation, found = context.evaluation, against_baseline(context.evaluation)
    names = [model.name for model in context.featured() if model.name != evaluation.baseline]
    plotted: dict[Metric, list[dots.Row]] = {}
    for metric in evaluation.choice.shown:
        compared = [found[name, metric.name] for name in names if (name, metric.name) in found]
        telling = metric.better != "zero" or metric.name == evaluation.choice.deciding.name
        if telling and any(c.difference.width for c in compared) and len(plotted) < MOST_METRICS:
            plotted[metric] = [_row(context, comparison, metric) for comparison in compared]
    if not plotted:
        return []
    size, panels = size_for(len(plotted)), []
    in_points = [row for metric in filter(phrases.in_points, plotted) for row in plotted[metric]]
    for metric, rows in plotted.items():
        on_axis = in_points if phrases.in_points(metric) else rows
        draw = partial(dots.dot_rows, rows, on_axis, direction(metric), WIDTHS[size], True)
        changes = "; ".join(f"{row.label} {dot.text}" for row in rows for dot in row.dots)
        alt = f"Change in {phrases.spoken(metric)} from {evaluation.baseline}"
        title = Cell(metric.label, unit_note(metric))
        panels.append(context.panel(title, alt, draw, f"change/{metric.name}", changes))
    kind = "Paired" if evaluation.design.paired else "Unpaired"
    caption = f"{kind} {context.confidence} intervals. {HOLLOW}{context.only()}"
    return [Figure(panels, size, caption, heading=f"Change from {evaluation.baseline}")]
