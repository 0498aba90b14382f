"""Figures class by class."""

from dataclasses import replace

import numpy as np

from reportgen.evaluation.class_details import PER_CLASS
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.rendering import cells
from reportgen.rendering.page import Cell, Item, Row, Table
from reportgen.rendering.studio import Studio
from reportgen.words import counted

MOST_ROWS = 60
MOST_CLASSES = 30
WEAKEST = 15


def build(studio: Studio) -> list[Item]:
    evaluation = studio.evaluation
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
    models = [model for model in studio.featured(most) if model.details]
    rows = []
    for index in shown:
        for place, model in enumerate(models):
            assert model.details is not None
            counts = model.details.counts
            size = counted(counts.support[index], "row")
            label = Cell(evaluation.classes[index], size if evaluation.design.paired else "")
            name = Cell(model.name, "" if evaluation.design.paired else size, model=model.name)
            estimates = [model.details.figures[metric][index] for metric in PER_CLASS]
            # Specificity lies near 1 when there are many classes, and its interval says little.
            figures = [
                cells.figure_cell(own, 2 if own.width and own.width > 0.03 else 3)
                for own in estimates
            ]
            figures[-1] = replace(cells.figure_cell(estimates[-1], 3), note="")
            errors = map(cells.count_cell, (counts.fn[index], counts.fp[index]))
            rows.append(
                Row([Cell("") if place else label, name, *figures, *errors], continues=place > 0)
            )
    head = cells.words(
        "Class", "Model", *(CATALOGUE[name].label for name in PER_CLASS), "Missed", "False alarms"
    )
    caption += "Each class against all the others. "
    caption += cells.intervals_caption(evaluation, (cell for row in rows for cell in row.cells))
    if evaluation.design.folds:
        caption += " All folds are pooled."
    return [Table(head, rows, caption + studio.only(most), text_columns=2)] if rows else []
