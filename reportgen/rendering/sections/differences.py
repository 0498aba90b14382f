"""Each model's change from the baseline, as dots."""

from functools import partial

from reportgen.evaluation.comparisons import Comparison
from reportgen.metrics.metric import Metric
from reportgen.plots import dots
from reportgen.plots.lettering import text_width
from reportgen.rendering.cells import against_baseline
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import LONGEST_WORD, WIDTHS, Cell, Figure
from reportgen.text import phrases

MOST_METRICS = 3
HOLLOW = "A hollow marker means that the interval includes no change."
BAND = " The grey band is too small to matter."


def change_dots(
    context: PageContext, comparison: Comparison, metric: Metric, worded: bool = False
) -> list[dots.Dot]:
    gap, scale = comparison.difference, 100 if phrases.in_points(metric) else 1
    text = phrases.change(metric, gap.value or 0, gap, sign=True) if worded else ""
    look = context.look(comparison.model)
    return dots.of(gap, look, scale, hollow=not comparison.differs, text=text)


def direction(metric: Metric) -> str:
    if metric.better not in ("higher", "lower"):
        return "← lower · higher →"
    return "← worse · better →" if metric.better == "higher" else "← better · worse →"


def unit_note(metric: Metric) -> str:
    return "percentage points" if phrases.in_points(metric) else ""


def too_small_to_matter(context: PageContext, metric: Metric) -> float:
    """The config's `matters`, in the units that this metric is drawn in."""
    evaluation = context.evaluation
    matters = evaluation.config.matters if metric == evaluation.choice.deciding else None
    return (matters or 0) * (100 if phrases.in_points(metric) else 1)


def _row(context: PageContext, comparison: Comparison, metric: Metric) -> dots.Row:
    drawn = change_dots(context, comparison, metric, worded=True)
    name, note = comparison.model, "" if drawn else "undefined"
    return dots.Row(context.short_names(name), drawn, note, context.look(name))


def figure(
    context: PageContext, most_metrics: int = MOST_METRICS, height: float | None = None
) -> list[Figure]:
    evaluation, found = context.evaluation, against_baseline(context.evaluation)
    names = [model.name for model in context.featured() if model.name != evaluation.baseline]
    # A long name needs the room of a wider panel.
    if any(text_width(context.short_names(name), 1) > LONGEST_WORD for name in names):
        most_metrics = min(most_metrics, 2)
    plotted: dict[Metric, list[dots.Row]] = {}
    for metric in evaluation.choice.shown:
        compared = [found[name, metric.name] for name in names if (name, metric.name) in found]
        telling = (
            metric.better in ("higher", "lower") or metric.name == evaluation.choice.deciding.name
        )
        if telling and any(c.difference.width for c in compared) and len(plotted) < most_metrics:
            plotted[metric] = [_row(context, comparison, metric) for comparison in compared]
    if not plotted:
        return []
    size, panels = size_for(len(plotted)), []
    in_points = [row for metric in filter(phrases.in_points, plotted) for row in plotted[metric]]
    for metric, rows in plotted.items():
        on_axis = in_points if phrases.in_points(metric) else rows
        band = too_small_to_matter(context, metric)
        plot = partial(dots.dot_rows, width=WIDTHS[size], zero_line=True, band=band, height=height)
        draw = partial(plot, rows, on_axis, direction(metric))
        changes = "; ".join(f"{row.label} {dot.text}" for row in rows for dot in row.dots)
        alt = f"Change in {phrases.spoken(metric)} from {evaluation.baseline}"
        title = Cell(metric.label, unit_note(metric))
        panels.append(context.panel(title, alt, draw, f"change/{metric.name}", changes))
    kind = "Paired" if evaluation.design.paired else "Unpaired"
    caption = f"{kind} {context.confidence} intervals. {HOLLOW}"
    caption += (
        BAND * any(too_small_to_matter(context, metric) for metric in plotted) + context.only()
    )
    return [Figure(panels, size, caption, heading=f"Change from {evaluation.baseline}")]
