"""Each fold, or each seed."""

from functools import partial

from reportgen.evaluation import phrases
from reportgen.plots import dots
from reportgen.rendering import cells
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Table
from reportgen.rendering.sections.slices import value_dot
from reportgen.rendering.studio import Studio
from reportgen.words import level

MOST_LISTED = 25


def build(studio: Studio) -> list[Item]:
    evaluation, models = studio.evaluation, studio.featured()
    if not any(model.folds or model.runs for model in models):
        return []
    unit, panels = "fold" if evaluation.design.folds else "seed", []
    for metric in evaluation.choice.shown[:2]:
        rows = []
        for model in models:
            each = (part.metrics[metric.name].value for part in model.folds or model.runs)
            values = [value for value in each if value is not None]
            rows.append(
                dots.Row(
                    studio.nicknames(model.name),
                    value_dot(studio.looks[model.name], model.metrics[metric.name], values),
                )
            )
        draw = partial(
            dots.dot_rows, rows, dots.extent(rows, False), metric.label, False, WIDTHS["half"]
        )
        panels.append(studio.panel(None, f"The {phrases.spoken(metric)} of each {unit}", draw))
    caption = (
        f"Each small marker is one {unit}. The large one is their mean, with its "
        f"{level(evaluation.config.confidence_level)} interval.{studio.only()}"
    )
    return [Figure(panels, "half", caption), _table(studio, unit)]


def _table(studio: Studio, unit: str) -> Table:
    metric = studio.evaluation.choice.deciding
    models = [model for model in studio.featured() if model.folds or model.runs]
    values = [{p.name: p.metrics[metric.name] for p in m.folds or m.runs} for m in models]
    places = max(phrases.decimals(metric, (model.metrics[metric.name] for model in models)), 0) + 1
    names = list(dict.fromkeys(name for own in values for name in own))
    rows = [
        Row([Cell(name), *(cells.figure_cell(own.get(name), places) for own in values)])
        for name in names[:MOST_LISTED]
    ]
    caption = (
        f"The {phrases.spoken(metric)} of each {unit}. report.json has every {unit} and metric."
    )
    return Table([Cell(unit.capitalize()), *map(studio.name, models)], rows, caption)
