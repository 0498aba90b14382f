"""Where each model goes wrong."""

from functools import partial

from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.plots.confusion import heatmap
from reportgen.plots.lettering import text_width
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Size, Table
from reportgen.words import counted, percent, quote, whole

MOST_CLASSES_DRAWN = 30
MOST_IN_A_SMALL_PANEL = 12
LARGE_PANELS = 2
CONFUSIONS_LISTED = 6
MODELS_LISTED = 3


def build(context: PageContext) -> list[Item]:
    classes = len(context.evaluation.classes)
    if not any(model.details for model in context.featured()):
        return []
    if classes > MOST_CLASSES_DRAWN:
        return _largest_confusions(context)
    return _heatmaps(context, LARGE_PANELS if classes > MOST_IN_A_SMALL_PANEL else None)


def _heatmaps(context: PageContext, most: int | None) -> list[Item]:
    evaluation = context.evaluation
    models = [model for model in context.featured(most) if model.details]
    classes, size = evaluation.classes, _size(evaluation.classes, len(models))
    panels = [
        context.panel(
            context.name(model),
            _described(model, classes),
            partial(heatmap, model.details.matrix, classes, WIDTHS[size], _cell_names(evaluation)),
        )
        for model in models
        if model.details and model.details.matrix is not None
    ]
    caption = (
        "Each row is an actual class, and cells off the diagonal count errors. Colour is the "
        "share of that class, on one scale for all models."
    )
    return [Figure(panels, size, caption + context.only(most))] if panels else []


def _size(classes: tuple[str, ...], models: int) -> Size:
    if len(classes) > MOST_IN_A_SMALL_PANEL:
        return "full"
    longest = max(text_width(label, 1) for label in classes)
    crowded = len(classes) > 10 or (len(classes) > 4 and longest > 2)
    return "half" if crowded else size_for(models)


def _cell_names(evaluation: Evaluation) -> dict[tuple[int, int], str]:
    positive, negative = evaluation.setting.positive, evaluation.setting.negative
    if positive is None or negative is None:
        return {}
    return {
        (positive, positive): "caught",
        (positive, negative): "missed",
        (negative, positive): "false alarm",
        (negative, negative): "cleared",
    }


def _described(model: ModelResult, classes: tuple[str, ...]) -> str:
    assert model.details is not None
    text = f"Confusion matrix of {model.name}: {counted(model.details.counts.fn.sum(), 'error')}."
    for worst in model.details.confusions[:1]:
        actual, predicted = quote(classes[worst.actual]), quote(classes[worst.predicted])
        text += f" The commonest, {whole(worst.rows)}, is {actual} taken for {predicted}."
    return text


def _largest_confusions(context: PageContext) -> list[Item]:
    classes, rows = context.evaluation.classes, []
    for model in context.featured(MODELS_LISTED):
        details = model.details
        for place, own in enumerate(details.confusions[:CONFUSIONS_LISTED] if details else []):
            assert details is not None
            share = percent(own.rows / details.counts.support[own.actual])
            line = cells.words(classes[own.actual], classes[own.predicted], whole(own.rows), share)
            rows.append(
                Row([Cell("") if place else context.name(model), *line], continues=place > 0)
            )
    head = cells.words("Model", "Actual class", "Predicted as", "Rows", "Share of the class")
    caption = (
        f"{len(classes):,} classes are too many for a heatmap, so these are the largest confusions."
    )
    return (
        [Table(head, rows, caption + context.only(MODELS_LISTED), text_columns=3)] if rows else []
    )
