"""Where each model goes wrong."""

from collections.abc import Callable
from functools import partial
from typing import Any

from reportgen.plots.confusion import heatmap
from reportgen.plots.lettering import text_width
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Size, Table
from reportgen.rendering.presenter import SectionBuilder
from reportgen.tasks.classification.analyses.class_details import ClassDetails, class_details
from reportgen.words import counted, percent, quote, whole

MOST_CLASSES_DRAWN = 30
MOST_IN_A_SMALL_PANEL = 12
LARGE_PANELS = 2
CONFUSIONS_LISTED = 6
MODELS_LISTED = 3


# A word for some cells, by actual and predicted class, from the task's Classes.
CellNames = Callable[[Any], dict[tuple[int, int], str]]


def confusion_section(cell_names: CellNames = lambda classes: {}) -> SectionBuilder:
    return SectionBuilder("confusion", "Where each model goes wrong", partial(_build, cell_names))


def _build(cell_names: CellNames, context: PageContext) -> list[Item]:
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
