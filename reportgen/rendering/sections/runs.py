"""Each fold, or each seed."""

from functools import partial

from reportgen.plots import dots
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Table
from reportgen.text import phrases

MOST_LISTED = 25


def build(context: PageContext) -> list[Item]:
    evaluation, models = context.evaluation, context.featured()
    if not any(model.folds or model.runs for model in models):
        return []
    unit, panels = "fold" if evaluation.design.folds else "seed", []
    for metric in evaluation.choice.shown[:2]:
        rows = []
        for model in models:
            values = (part[metric.name].value for part in (model.folds or model.runs).values())
            known = [value for value in values if value is not None]
            mean = dots.of(model.metrics[metric.name], context.looks[model.name], parts=known)
            rows.append(
                dots.Row(context.short_names(model.name), mean, look=context.looks[model.name])
            )
        draw = partial(dots.dot_rows, rows, metric.label, WIDTHS["half"], zero_line=False)
        alt = f"The {phrases.spoken(metric)} of each {unit}"
        name = f"{'folds' if evaluation.design.folds else 'runs'}/{metric.name}"
        panels.append(context.panel(None, alt, draw, name))
    caption = (
        f"Each small marker is one {unit}. The large one is their mean, with its "
        f"{context.confidence} interval.{context.only()}"
    )
    return [Figure(panels, "half", caption), _table(context, unit)]


def _table(context: PageContext, unit: str) -> Table:
    metric = context.evaluation.choice.deciding
    models = [model for model in context.featured() if model.folds or model.runs]
    columns = [{n: p[metric.name] for n, p in (m.folds or m.runs).items()} for m in models]
    places = max(phrases.decimals(metric, (model.metrics[metric.name] for model in models)), 0) + 1
    names = list(dict.fromkeys(name for column in columns for name in column))
    rows = [
        Row([Cell(name), *(cells.estimate_cell(column.get(name), places) for column in columns)])
        for name in names[:MOST_LISTED]
    ]
    caption = f"The {phrases.spoken(metric)} of each {unit}."
    caption += f" report.json has every {unit} and metric."
    return Table([Cell(unit.capitalize()), *(context.name(m.name) for m in models)], rows, caption)
