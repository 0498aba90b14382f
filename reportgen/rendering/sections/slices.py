"""Each model on each part of the rows."""

from functools import partial

from reportgen.evaluation.results import ModelResult
from reportgen.evaluation.slices import FEWEST_BEHIND_METRIC, FEWEST_ROWS, Slice
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.plots import dots
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Table
from reportgen.rendering.sections.differences import HOLLOW, change_dots, direction, unit_note
from reportgen.text import phrases
from reportgen.words import counted, level

MOST_MODELS = 4
TOO_SMALL = "too small to judge"


def build(context: PageContext) -> list[Item]:
    evaluation = context.evaluation
    parts: list[Item] = []
    for column in dict.fromkeys(part.column for part in evaluation.slices):
        in_column = [part for part in evaluation.slices if part.column == column]
        gathered = {value for part in in_column for value in part.gathers}
        shown = [part for part in in_column if part.value not in gathered or part.gathers]
        heading, drawn = f"By {column}", not all(part.too_small for part in shown)
        if drawn:
            parts.append(
                slice_figure(
                    context, shown, evaluation.choice.deciding, heading, f"slices/{column}"
                )
            )
        parts.append(_table(context, shown, "" if drawn else heading))
    return parts


def _label(part: Slice) -> str:
    return f"{len(part.gathers):,} rarer values" if part.gathers else part.value


def _estimate(part: Slice, model: ModelResult, metric: Metric) -> Estimate | None:
    return part.metrics.get(model.name, {}).get(metric.name)


def slice_figure(
    context: PageContext, parts: list[Slice], metric: Metric, heading: str, name: str
) -> Figure:
    evaluation, models = context.evaluation, context.featured(MOST_MODELS)
    values, changes = [], []
    for part in parts:
        estimates, gaps = [], []
        for model in [] if part.too_small else models:
            estimates += dots.of(_estimate(part, model, metric), context.looks[model.name])
            if comparison := part.comparison(model.name, metric.name):
                gaps += change_dots(context, comparison, metric)
        values.append(dots.Row(_label(part), estimates, TOO_SMALL * part.too_small))
        changes.append(dots.Row(_label(part), gaps))
    about = f"{phrases.spoken(metric)} of each model by {parts[0].column}"
    plot = partial(dots.dot_rows, width=WIDTHS["half"], most=len(models))
    draw = partial(plot, values, values, metric.label, zero_line=False)
    panels = [context.panel(metric.label, f"The {about}", draw, name)]
    caption = f"Dots are estimates, and lines {context.confidence} intervals."
    if any(row.dots for row in changes):
        title = Cell(f"Change from {evaluation.baseline}", unit_note(metric))
        draw = partial(plot, changes, changes, direction(metric), zero_line=True)
        alt = f"Change in {phrases.spoken(metric)} from {evaluation.baseline}, by {parts[0].column}"
        panels.append(context.panel(title, alt, draw, f"{name}/change"))
        chance = level(round(1 - evaluation.config.confidence_level, 9))
        caption += f" {HOLLOW} Among many intervals, {chance} may exclude it by chance."
    legend = [context.name(model.name) for model in models]
    return Figure(panels, "half", caption + context.only(MOST_MODELS), legend, heading)


def _table(context: PageContext, parts: list[Slice], heading: str) -> Table:
    evaluation, models = context.evaluation, context.featured(MOST_MODELS)
    metrics = list(filter(None, (evaluation.choice.deciding, evaluation.choice.guard)))
    places = [phrases.decimals(m, (model.metrics[m.name] for model in models)) for m in metrics]
    rows = []
    for part in parts:
        label = Cell(_label(part), counted(part.rows, "row"))
        if part.too_small:
            rows.append(Row([label, Cell(TOO_SMALL, muted=True), *[cells.NOTHING] * len(models)]))
            continue
        for place, metric in enumerate(metrics):
            estimates = [_estimate(part, model, metric) for model in models]
            marks = (cells.mark_of(part.comparison(m.name, metric.name)) for m in models)
            values = map(cells.estimate_cell, estimates, [places[place]] * len(models), marks)
            line = [Cell("") if place else label, Cell(metric.label), *values]
            rows.append(Row(line, continues=place > 0))
    caption = cells.intervals_caption(evaluation, (cell for row in rows for cell in row.cells))
    if any(part.too_small for part in parts):
        caption += (
            f" Too small: under {FEWEST_ROWS} rows, or under {FEWEST_BEHIND_METRIC} that "
            f"{phrases.spoken(metrics[0])} rests on."
        )
    caption += " report.json has every metric and value."
    head = [Cell(parts[0].column), Cell("Metric"), *(context.name(model.name) for model in models)]
    return Table(head, rows, caption.strip(), text_columns=2, heading=heading)
