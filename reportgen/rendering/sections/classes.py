"""Figures class by class."""

from bisect import bisect_right
from dataclasses import replace

import numpy as np

from reportgen.evaluation.class_details import PER_CLASS
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import Cell, Item, Row, Table

MOST_ROWS = 60
MOST_CLASSES = 30
WEAKEST = 15
ROWS_FOR_ANOTHER_PLACE = (2000, 50_000, 500_000)


def build(context: PageContext) -> list[Item]:
    evaluation = context.evaluation
    ranked = (evaluation.model(name) for name in evaluation.ranking)
    best = next((model for model in ranked if model.details), None)
    if best is None or best.details is None:
        return []
    shown, caption = list(range(len(evaluation.classes))), ""
    if len(shown) > MOST_CLASSES:
        support = best.details.counts.support
        f1 = np.array([own.value or 0 for own in best.details.figures["f1"]])
        positive = np.arange(len(shown)) == evaluation.setting.positive
        shown = np.lexsort((-support, f1, support == 0, ~positive))[:WEAKEST].tolist()
        caption = (
            f"The {WEAKEST} classes where {best.name} has the lowest F1; report.json has all. "
        )
    most = min(MOST_ROWS // len(shown), 3 if caption else MOST_ROWS)
    models = [model for model in context.featured(most) if model.details]
    rows = []
    for index in shown:
        for place, model in enumerate(models):
            assert model.details is not None
            counts = model.details.counts
            first = Cell("" if place else evaluation.classes[index], strong=True)
            repeated = place and evaluation.design.paired
            size = Cell("") if repeated else cells.count_cell(counts.support[index])
            *estimates, specificity = (model.details.figures[name][index] for name in PER_CLASS)
            places = 2 + bisect_right(ROWS_FOR_ANOTHER_PLACE, counts.support[index])
            figures = [cells.figure_cell(own, places) for own in estimates]
            # Specificity lies near 1 when there are many classes, and its interval says little.
            figures.append(replace(cells.figure_cell(specificity, max(places, 3)), note=""))
            errors = map(cells.count_cell, (counts.fn[index], counts.fp[index]))
            line = [first, Cell(model.name, model=model.name), size, *figures, *errors]
            rows.append(Row(line, continues=place > 0))
    labels = (CATALOGUE[name].label for name in PER_CLASS)
    head = cells.words("Class", "Model", "Rows", *labels, "Missed", "False alarms")
    caption += "Each class against all the others. "
    caption += cells.intervals_caption(evaluation, (cell for row in rows for cell in row.cells))
    if evaluation.design.folds:
        caption += " All folds are pooled."
    return [Table(head, rows, caption + context.only(most), text_columns=2)] if rows else []
