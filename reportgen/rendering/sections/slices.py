"""Each model on each part of the rows."""

from functools import partial

from reportgen.evaluation.results import ModelResult
from reportgen.evaluation.slices import FEWEST_BEHIND_METRIC, FEWEST_ROWS, Slice
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.plots import dots
from reportgen.plots.looks import Look
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Table
from reportgen.rendering.sections.differences import HOLLOW, change_dot, direction, unit_note
from reportgen.text import phrases
from reportgen.words import counted, level

MOST_MODELS = 4
TOO_SMALL = "too small to judge"


def build(context: PageContext) -> list[Item]:
    evaluation = context.evaluation
    parts: list[Item] = []
    for column in dict.fromkeys(part.column for part in evaluation.slices):
        own = [part for part in evaluation.slices if part.column == column]
        gathered = {value for part in own for value in part.gathers}
        shown = [part for part in own if part.value not in gathered or part.gathers]
        if not all(part.too_small for part in shown):
            parts.append(slice_figure(context, shown, evaluation.choice.deciding, f"By {column}"))
        parts.append(
            _table(context, shown, f"By {column}" if all(p.too_small for p in shown) else "")
        )
    return parts


def value_dot(
    look: Look, estimate: Estimate | None, parts: list[float] | None = None
) -> list[dots.Dot]:
    if estimate is None or estimate.value is None:
        return []
    ends = None if estimate.low is None or estimate.high is None else (estimate.low, estimate.high)
    return [dots.Dot(look, estimate.value, ends, parts=parts or [])]


def _label(part: Slice) -> str:
    return f"{len(part.gathers):,} rarer values" if part.gathers else part.value


def _estimate(part: Slice, model: ModelResult, metric: Metric) -> Estimate | None:
    return part.metrics.get(model.name, {}).get(metric.name)


def slice_figure(context: PageContext, parts: list[Slice], metric: Metric, heading: str) -> Figure:
    evaluation, models, width = context.evaluation, context.featured(MOST_MODELS), WIDTHS["half"]
    values, changes = [], []
    for part in parts:
        own = [
            dot
            for m in models
            for dot in value_dot(context.looks[m.name], _estimate(part, m, metric))
        ]
        compared = filter(None, (part.comparison(model.name, metric.name) for model in models))
        gaps = list(filter(None, (change_dot(context, each, metric, False) for each in compared)))
        if part.too_small:
            own, gaps = [], []
        values.append(dots.Row(_label(part), own, TOO_SMALL * part.too_small))
        changes.append(dots.Row(_label(part), gaps))
    about = f"{phrases.spoken(metric)} of each model by {parts[0].column}"
    draw = partial(
        dots.dot_rows, values, dots.extent(values, False), metric.label, False, width, len(models)
    )
    panels = [context.panel(metric.label, f"The {about}", draw)]
    caption = (
        f"Dots are estimates, and lines {level(evaluation.config.confidence_level)} intervals."
    )
    if any(row.dots for row in changes):
        draw = partial(
            dots.dot_rows,
            changes,
            dots.extent(changes, True),
            direction(metric),
            True,
            width,
            len(models),
        )
        panels.append(
            context.panel(
                Cell(f"Change from {evaluation.baseline}", unit_note(metric)),
                f"The change in {about}",
                draw,
            )
        )
        chance = level(round(1 - evaluation.config.confidence_level, 9))
        caption += f" {HOLLOW} Among many intervals, {chance} may exclude it by chance."
    legend = [context.name(model.name) for model in models]
    return Figure(panels, "half", caption + context.only(MOST_MODELS), legend, heading)


def _table(context: PageContext, parts: list[Slice], heading: str) -> Table:
    evaluation, models = context.evaluation, context.featured(MOST_MODELS)
    metrics = list(filter(None, (evaluation.choice.deciding, evaluation.choice.guard)))
    places = [
        phrases.decimals(metric, (evaluation.model(m.name).metrics[metric.name] for m in models))
        for metric in metrics
    ]
    rows = []
    for part in parts:
        label = Cell(_label(part), counted(part.rows, "row"))
        if part.too_small:
            rows.append(Row([label, Cell(TOO_SMALL, muted=True), *[cells.NOTHING] * len(models)]))
            continue
        for place, metric in enumerate(metrics):
            estimates = [_estimate(part, model, metric) for model in models]
            marks = (cells.mark_of(part.comparison(m.name, metric.name)) for m in models)
            figures = map(cells.estimate_cell, estimates, [places[place]] * len(models), marks)
            rows.append(
                Row(
                    [Cell("") if place else label, Cell(metric.label), *figures],
                    continues=place > 0,
                )
            )
    caption = cells.intervals_caption(evaluation, (cell for row in rows for cell in row.cells))
    if any(part.too_small for part in parts):
        caption += (
            f" Too small: under {FEWEST_ROWS} rows, or under {FEWEST_BEHIND_METRIC} that "
            f"{phrases.spoken(metrics[0])} rests on."
        )
    caption += " report.json has every metric and value."
    head = [
        *cells.words(parts[0].column, "Metric"),
        *(context.name(model.name) for model in models),
    ]
    return Table(head, rows, caption.strip(), text_columns=2, heading=heading)
