"""Whether the probabilities can be believed."""

from dataclasses import astuple
from functools import partial

from reportgen.evaluation.assessment import Analysis
from reportgen.plots.reliability import diagram
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Table
from reportgen.rendering.presenter import SectionBuilder
from reportgen.tasks.classification.analyses.calibration import Calibration
from reportgen.words import decimals_for, number

Calibrations = Analysis[dict[str, Calibration]]


def calibration_section(analysis: Calibrations, event: str) -> SectionBuilder:
    """`event` is what the diagram counts, to follow “How often”."""
    build = partial(_build, analysis, event)
    return SectionBuilder("calibration", "Can the probabilities be believed?", build)


def _build(analysis: Calibrations, event: str, context: PageContext) -> list[Item]:
    results = context.featured_in(context.evaluation[analysis])
    curves = {name: result.curve for name, result in results.items() if result.curve}
    if not curves:
        return []
    size = size_for(len(curves))
    panels = [
        context.panel(
            context.name(name),
            f"Reliability diagram of {name}: observed share against stated probability",
            partial(diagram, curve, context.looks[name], WIDTHS[size]),
        )
        for name, curve in curves.items()
    ]
    caption = (
        f"How often {event}, at each probability that the model stated. On the diagonal its "
        "probabilities can be believed; below it they are too high."
    )
    return [Figure(panels, size, caption + context.drawn_from()), *_split(context, results)]


def _split(context: PageContext, results: dict[str, Calibration]) -> list[Item]:
    splits = [(name, result.split) for name, result in results.items() if result.split]
    if not splits:
        return []
    places = max(3, decimals_for(max(split.brier for _, split in splits)) + 1)
    rows = [
        Row(
            [
                context.name(name),
                Cell(number(split.brier, places), strong=True),
                *(Cell(number(part, places)) for part in astuple(split)),
            ]
        )
        for name, split in splits
    ]
    head = cells.words(
        "Model", "Brier score", "= Miscalibration", "− Discrimination", "+ Uncertainty"
    )
    caption = (
        "A lower Brier score is better. Recalibrating could remove the miscalibration; "
        "discrimination is what the model knows; uncertainty belongs to the data."
    )
    return [Table(head, rows, caption)]
