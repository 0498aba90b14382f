"""The section of confusion matrices or, with many classes, of the largest confusions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from reportgen.plots.confusion import heatmap
from reportgen.plots.lettering import text_width
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Size, Table
from reportgen.rendering.presenter import SectionBuilder
from reportgen.tasks.classification import analyses
from reportgen.tasks.classification.classes import Classes
from reportgen.words import counted, percent, whole

MOST_CLASSES_DRAWN = 30
MOST_IN_A_SMALL_PANEL = 12
LARGE_PANELS = 2
CONFUSIONS_LISTED = 6
MODELS_LISTED = 3
# A word for some cells, by actual and predicted class, from the task's Classes.
CellNames = Callable[[Any], dict[tuple[int, int], str]]


def confusion_section(cell_names: CellNames = lambda classes: {}) -> SectionBuilder:
    build = partial(_confusions, cell_names)
    return SectionBuilder("confusion", "Where each model goes wrong", build)


def _confusions(cell_names: CellNames, context: PageContext) -> list[Item]:
    evaluation, classes = context.evaluation, context.evaluation.setting.names
    if len(classes) > MOST_CLASSES_DRAWN:
        return _largest_confusions(context)
    most = LARGE_PANELS if len(classes) > MOST_IN_A_SMALL_PANEL else None
    shown = context.featured_in(evaluation[analyses.class_details], most)
    if not shown:
        return []
    size = _size(classes, len(shown))
    setting = evaluation.setting
    named, order, panels = cell_names(setting), setting.order, []
    for name, details in shown.items():
        if details.matrix is not None:
            matrix = details.matrix[np.ix_(order[: setting.count], order)]
            draw = partial(heatmap, matrix, [classes[at] for at in order], WIDTHS[size], named)
            alt, errors = f"Confusion matrix of {name}", _described(details, setting)
            panels.append(context.panel(context.name(name), alt, draw, f"confusion/{name}", errors))
    caption = (
        "Each row is an actual class, and cells off the diagonal count errors. Colour is the "
        "share of that class, on one scale for all models."
    )
    if setting.abstain is not None:
        caption += " The last column is no error: it counts what was handed to a person."
    return [Figure(panels, size, caption + context.only(most))]


def _size(classes: tuple[str, ...], models: int) -> Size:
    if len(classes) > MOST_IN_A_SMALL_PANEL:
        return "full"
    longest = max(text_width(label, 1) for label in classes)
    crowded = len(classes) > 10 or (len(classes) > 4 and longest > 2)
    return "half" if crowded else size_for(models)


def _described(details: analyses.ClassDetails, classes: Classes) -> str:
    text = f"It makes {counted(details.counts.fp[: classes.count].sum(), 'error')}."
    for worst in details.confusions[:1]:
        actual, predicted = classes.label(worst.actual), classes.label(worst.predicted)
        text += f" The commonest, {whole(worst.rows)}, is {actual} taken for {predicted}."
    return text


def _largest_confusions(context: PageContext) -> list[Item]:
    classes, rows = context.evaluation.setting.names, []
    shown = context.featured_in(context.evaluation[analyses.class_details], MODELS_LISTED)
    for name, details in shown.items():
        for place, pair in enumerate(details.confusions[:CONFUSIONS_LISTED]):
            first = Cell("") if place else context.name(name)
            share = percent(pair.rows / details.counts.support[pair.actual])
            line = classes[pair.actual], classes[pair.predicted], whole(pair.rows), share
            rows.append(Row([first, *cells.words(*line)], continues=place > 0))
    head = cells.words("Model", "Actual class", "Predicted as", "Rows", "Share of the class")
    caption = f"{len(classes):,} classes are too many for a heatmap, "
    caption += "so these are the largest confusions." + context.only(MODELS_LISTED)
    return [Table(head, rows, caption, text_columns=3)] if rows else []
