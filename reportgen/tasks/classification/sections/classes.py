"""Values class by class."""

from bisect import bisect_right
from dataclasses import replace

import numpy as np

from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import Cell, Item, Row, Table
from reportgen.rendering.presenter import SectionBuilder
from reportgen.tasks.classification.analyses.class_details import PER_CLASS, class_details
from reportgen.tasks.classification.metrics.catalogue import METRIC

MOST_ROWS = 60
MOST_CLASSES = 30
WEAKEST = 15
ROWS_FOR_ANOTHER_PLACE = (2000, 50_000, 500_000)


def _build(context: PageContext) -> list[Item]:
    evaluation, classes = context.evaluation, context.evaluation.setting
    every = evaluation[class_details]
    best = next((name for name in evaluation.ranking if name in every), None)
    if best is None:
        return []
    shown, caption = list(range(classes.width)), ""
    if len(shown) > MOST_CLASSES:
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


CLASSES = SectionBuilder("classes", "Class by class", _build)
