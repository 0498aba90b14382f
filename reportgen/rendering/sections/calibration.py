"""Whether the probabilities can be believed."""

from dataclasses import astuple
from functools import partial

from reportgen.plots.reliability import diagram
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Table
from reportgen.rendering.sections.curves import drawn_from
from reportgen.words import decimals_for, number


def build(context: PageContext) -> list[Item]:
    evaluation = context.evaluation
    models = [model for model in context.featured() if model.pictures.reliability]
    if not models:
        return []
    size = size_for(len(models))
    panels = [
        context.panel(
            context.name(model),
            f"Reliability diagram of {model.name}: observed share against stated probability",
            partial(diagram, model.pictures.reliability, context.looks[model.name], WIDTHS[size]),
        )
        for model in models
        if model.pictures.reliability
    ]
    event = (
        "rows were positive"
        if evaluation.setting.task == "binary"
        else "the likeliest class was right"
    )
    caption = (
        f"How often {event}, at each probability that the model stated. On the diagonal its "
        "probabilities can be believed; below it they are too high."
    )
    return [
        Figure(panels, size, caption + drawn_from(evaluation) + context.only()),
        *_split(context),
    ]


def _split(context: PageContext) -> list[Item]:
    splits = [(model, model.calibration) for model in context.featured() if model.calibration]
    if not splits:
        return []
    places = max(3, decimals_for(max(split.brier for _, split in splits)) + 1)
    rows = [
        Row(
            [
                context.name(model),
                Cell(number(split.brier, places), strong=True),
                *(Cell(number(part, places)) for part in astuple(split)),
            ]
        )
        for model, split in splits
    ]
    head = cells.words(
        "Model", "Brier score", "= Miscalibration", "− Discrimination", "+ Uncertainty"
    )
    caption = (
        "A lower Brier score is better. Recalibrating could remove the miscalibration; "
        "discrimination is what the model knows; uncertainty belongs to the data."
    )
    return [Table(head, rows, caption)]
