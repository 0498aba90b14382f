"""The sections on confusions, values class by class, curves and calibration."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import astuple, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.evaluation.assessment import Analysis
from reportgen.plots.confusion import heatmap
from reportgen.plots.curves import Curve
from reportgen.plots.lettering import text_width
from reportgen.plots.reliability import diagram
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Size, Table
from reportgen.rendering.presenter import SectionBuilder
from reportgen.tasks.classification.analyses import (
    PER_CLASS,
    Calibration,
    ClassDetails,
    class_details,
)
from reportgen.tasks.classification.metrics import METRIC
from reportgen.words import counted, decimals_for, number, percent, quote, whole

MOST_CLASSES_DRAWN = 30
MOST_IN_A_SMALL_PANEL = 12
LARGE_PANELS = 2
CONFUSIONS_LISTED = 6
MODELS_LISTED = 3


# A word for some cells, by actual and predicted class, from the task's Classes.
CellNames = Callable[[Any], dict[tuple[int, int], str]]
MOST_ROWS = 60
MOST_CLASSES_LISTED = 30
WEAKEST = 15
ROWS_FOR_ANOTHER_PLACE = (2000, 50_000, 500_000)
CURVES_TITLE = "Across all thresholds"
Calibrations = Analysis[dict[str, Calibration]]


def confusion_section(cell_names: CellNames = lambda classes: {}) -> SectionBuilder:
    return SectionBuilder(
        "confusion", "Where each model goes wrong", partial(_confusions, cell_names)
    )


def _confusions(cell_names: CellNames, context: PageContext) -> list[Item]:
    evaluation, classes = context.evaluation, context.evaluation.setting.names
    if len(classes) > MOST_CLASSES_DRAWN:
        return _largest_confusions(context)
    most = LARGE_PANELS if len(classes) > MOST_IN_A_SMALL_PANEL else None
    shown = context.featured_in(evaluation[class_details], most)
    if not shown:
        return []
    size = _size(classes, len(shown))
    panels = [
        context.panel(
            context.name(name),
            _described(name, details, classes),
            partial(heatmap, details.matrix, classes, WIDTHS[size], cell_names(evaluation.setting)),
        )
        for name, details in shown.items()
        if details.matrix is not None
    ]
    caption = (
        "Each row is an actual class, and cells off the diagonal count errors. Colour is the "
        "share of that class, on one scale for all models."
    )
    return [Figure(panels, size, caption + context.only(most))]


def _size(classes: tuple[str, ...], models: int) -> Size:
    if len(classes) > MOST_IN_A_SMALL_PANEL:
        return "full"
    longest = max(text_width(label, 1) for label in classes)
    crowded = len(classes) > 10 or (len(classes) > 4 and longest > 2)
    return "half" if crowded else size_for(models)


def _described(name: str, details: ClassDetails, classes: tuple[str, ...]) -> str:
    text = f"Confusion matrix of {name}: {counted(details.counts.fn.sum(), 'error')}."
    for worst in details.confusions[:1]:
        actual, predicted = quote(classes[worst.actual]), quote(classes[worst.predicted])
        text += f" The commonest, {whole(worst.rows)}, is {actual} taken for {predicted}."
    return text


def _largest_confusions(context: PageContext) -> list[Item]:
    classes, rows = context.evaluation.setting.names, []
    for name, details in context.featured_in(
        context.evaluation[class_details], MODELS_LISTED
    ).items():
        for place, each in enumerate(details.confusions[:CONFUSIONS_LISTED]):
            share = percent(each.rows / details.counts.support[each.actual])
            line = cells.words(
                classes[each.actual], classes[each.predicted], whole(each.rows), share
            )
            rows.append(
                Row([Cell("") if place else context.name(name), *line], continues=place > 0)
            )
    head = cells.words("Model", "Actual class", "Predicted as", "Rows", "Share of the class")
    caption = (
        f"{len(classes):,} classes are too many for a heatmap, so these are the largest confusions."
    )
    return (
        [Table(head, rows, caption + context.only(MODELS_LISTED), text_columns=3)] if rows else []
    )


def _class_table(context: PageContext) -> list[Item]:
    evaluation, classes = context.evaluation, context.evaluation.setting
    every = evaluation[class_details]
    best = next((name for name in evaluation.ranking if name in every), None)
    if best is None:
        return []
    shown, caption = list(range(classes.width)), ""
    if len(shown) > MOST_CLASSES_LISTED:
        support = every[best].counts.support
        f1 = np.array([estimate.value or 0 for estimate in every[best].estimates["f1"]])
        positive = np.arange(len(shown)) == classes.positive
        shown = np.lexsort((-support, f1, support == 0, ~positive))[:WEAKEST].tolist()
        caption = f"The {WEAKEST} classes where {best} has the lowest F1; report.json has all. "
    most = min(MOST_ROWS // len(shown), 3 if caption else MOST_ROWS)
    rows = []
    for index in shown:
        for place, (name, details) in enumerate(context.featured_in(every, most).items()):
            counts = details.counts
            first = Cell("" if place else classes.names[index], strong=True)
            repeated = place and evaluation.design.paired
            size = Cell("") if repeated else cells.count_cell(counts.support[index])
            *estimates, specificity = (details.estimates[metric][index] for metric in PER_CLASS)
            places = 2 + bisect_right(ROWS_FOR_ANOTHER_PLACE, counts.support[index])
            values = [cells.estimate_cell(estimate, places) for estimate in estimates]
            # Specificity lies near 1 when there are many classes, and its interval says little.
            values.append(replace(cells.estimate_cell(specificity, max(places, 3)), note=""))
            errors = map(cells.count_cell, (counts.fn[index], counts.fp[index]))
            line = [first, Cell(name, model=name), size, *values, *errors]
            rows.append(Row(line, continues=place > 0))
    labels = (METRIC[name].label for name in PER_CLASS)
    head = cells.words("Class", "Model", "Rows", *labels, "Missed", "False alarms")
    caption += "Each class against all the others. "
    caption += cells.intervals_caption(evaluation, (cell for row in rows for cell in row.cells))
    if evaluation.design.folds:
        caption += " All folds are pooled."
    return [Table(head, rows, caption + context.only(most), text_columns=2)] if rows else []


CLASSES = SectionBuilder("classes", "Class by class", _class_table)


def curves_caption(context: PageContext) -> str:
    return (
        "Each point of a curve is one threshold, and markers show where each model operates now. "
        f"Higher is better; dotted lines show a model with no skill.{context.drawn_from()}"
    )


def curves_alt_texts(label: str, curves: dict[str, Curve]) -> tuple[str, str]:
    """Of one class's ROC curves, and of its precision-recall curves."""
    auc = ", ".join(f"{name} {number(curve.roc_auc, 3)}" for name, curve in curves.items())
    ap = ", ".join(f"{name} {number(curve.average_precision, 3)}" for name, curve in curves.items())
    return f"ROC curves for {quote(label)}. AUC: {auc}.", f"Precision–recall curves. AP: {ap}."


def calibration_section(analysis: Calibrations, event: str) -> SectionBuilder:
    """`event` is what the diagram counts, to follow “How often”."""
    build = partial(_calibration, analysis, event)
    return SectionBuilder("calibration", "Can the probabilities be believed?", build)


def _calibration(analysis: Calibrations, event: str, context: PageContext) -> list[Item]:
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
    return [Figure(panels, size, caption + context.drawn_from()), *_brier_table(context, results)]


def _brier_table(context: PageContext, results: dict[str, Calibration]) -> list[Item]:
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
