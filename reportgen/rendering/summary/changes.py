"""Page one's plots of change from the baseline: of the model under review, and of each model."""

from functools import partial

from reportgen.evaluation.results import Evaluation
from reportgen.metrics.metric import Metric
from reportgen.plots import dots
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import Cell, Panel
from reportgen.rendering.sections.differences import (
    change_dots,
    direction,
    explain_hollow,
    in_words,
    unit_note,
)
from reportgen.text import phrases
from reportgen.words import number

MOST_METRICS = 3
MOST_SLICES = 3


def of_reviewed(context: PageContext) -> list[dots.Row]:
    """What the decision rests on, so far as one axis can show it."""
    evaluation, decision = context.evaluation, context.evaluation.decision
    name, deciding = decision.under_review or "", evaluation.choice.deciding
    compared = cells.against_baseline(evaluation)
    rows = [
        dots.Row(metric.label, change_dots(context, compared[name, metric.name], metric, True))
        for metric in _on_one_axis(evaluation)
        if (name, metric.name) in compared and compared[name, metric.name].difference.width
    ]
    if not rows:
        return []
    for part, metric, lost in decision.slice_losses[:MOST_SLICES]:
        if metric in _on_one_axis(evaluation) and lost.difference.width:
            label = f"{metric.label} {phrases.where(part)}"
            rows.append(dots.Row(label, change_dots(context, lost, metric, True)))
    if phrases.in_points(deciding) and deciding.better == "higher":
        rows += _at_equal_flags(context)
    return rows


def _on_one_axis(evaluation: Evaluation) -> list[Metric]:
    """The deciding metric and, if it is a share, the next shares that are better the same way."""
    deciding = evaluation.choice.deciding
    alike = [
        metric
        for metric in evaluation.choice.shown
        if phrases.in_points(metric) and phrases.in_points(deciding)
        if metric.better == deciding.better
    ]
    return list(dict.fromkeys([deciding, *alike]))[:MOST_METRICS]


def _at_equal_flags(context: PageContext) -> list[dots.Row]:
    """At the number of flags where the gap is clear, or at both if they point opposite ways."""
    matched = context.evaluation.decision.matched
    if matched is None:
        return []
    points = [max(matched.points, key=lambda point: abs(point.clear_gain))]
    rows = []
    for point in matched.points if matched.gains and matched.loses else points:
        scale, look = 100 / point.positives, context.look(matched.model)
        text = number((point.gap.value or 0) * scale, 1, sign=True)
        drawn = dots.of(point.gap, look, scale, hollow=not point.clear_gain, text=text)
        rows.append(dots.Row(f"Recall if each flags {number(point.flagged, 0)}", drawn))
    return rows


def of_each_model(context: PageContext) -> list[dots.Row]:
    """On the deciding metric."""
    metric = context.evaluation.choice.deciding
    compared = cells.against_baseline(context.evaluation)
    rows = []
    for name in (model.name for model in context.featured()):
        if comparison := compared.get((name, metric.name)):
            drawn = change_dots(context, comparison, metric, worded=True)
            label, note = context.short_names(name), "" if drawn else "undefined"
            rows.append(dots.Row(label, drawn, note, context.look(name)))
    return rows if any(dot.interval for row in rows for dot in row.dots) else []


def panel(
    context: PageContext,
    rows: list[dots.Row],
    model: str | None,
    width: float,
    height: float | None = None,
) -> Panel:
    """The rows are about one `model`, or else a row is a model."""
    metric, baseline = context.evaluation.choice.deciding, context.evaluation.baseline
    subject = model or metric.label
    title = Cell(f"{subject}, change from {baseline}", unit_note(metric))
    alt = f"Change in {phrases.spoken(metric)} from {baseline}"
    if model:
        alt = f"Change from {baseline} to {model}"
    alt += f", in {unit_note(metric)}" * phrases.in_points(metric)
    plot = partial(dots.dot_rows, zero_line=True, band=_too_small(context), height=height)
    draw = partial(plot, rows, direction(metric), width)
    name = "change" if model else f"change/{metric.name}"
    return context.panel(title, alt, draw, name, in_words(rows))


def _too_small(context: PageContext) -> float:
    """The config's `matters`, in the units that the deciding metric is drawn in."""
    evaluation = context.evaluation
    return (evaluation.config.matters or 0) * phrases.scale(evaluation.choice.deciding)


def caption(context: PageContext, rows: list[dots.Row]) -> str:
    text = f"Lines are {context.confidence} intervals.{explain_hollow(rows)}"
    if rows and _too_small(context):
        spoken = phrases.spoken(context.evaluation.choice.deciding)
        text += f" Grey band: too small a change in {spoken} to matter."
    return text
