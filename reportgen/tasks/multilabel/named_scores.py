"""Lists of scores that are sorted row by row, beside lists that name them: zero-shot output."""

import numpy as np
import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy
from reportgen.reading.columns.class_scores import holds_lists, to_matrix
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.views import with_note
from reportgen.reading.table import Column, Table
from reportgen.tasks.multilabel.cells import (
    Survey,
    first_rows,
    is_joined,
    is_spread,
    read_cells,
    with_spread,
)
from reportgen.words import quote


def lists_every_label(survey: Survey, scores_a_row: int) -> bool:
    complete = survey.lengths == {len(survey.items)} and not (survey.repeats or survey.positional)
    return complete and survey.longest == scores_a_row > 1


def names_and_scores(given: ModelTable) -> tuple[Column, Column] | None:
    table, named = given.table, given.columns.scores
    name = named if isinstance(named, str) else given.usual("score")
    if name not in table.names or is_spread(scores := table.column(name)):
        return None
    try:
        first = to_matrix(first_rows(scores)) if holds_lists(scores) else None
    except ReportgenError:
        return None
    if first is None:
        return None
    # Other columns are read only where the scores are sorted.
    others = [] if (np.diff(first) > 0).any() else given.free
    for other in filter(None, dict.fromkeys([given.usual("predicted"), *others])):
        if other != name and _names_them(column := table.column(other), first.shape[1]):
            return column, scores
    return None


def _names_them(column: Column, width: int) -> bool:
    if is_spread(column) or is_joined(column):
        return False
    try:
        return lists_every_label(read_cells(first_rows(column)).survey, width)
    except ReportgenError:
        return False


def with_scores_by_label(table: Table, names: Column, scores: Column) -> Table:
    """With a field a label in place of the lists of scores, and without the lists of names."""
    cells, matrix = read_cells(names), to_matrix(scores)
    sizes, width = cells.lists.as_sets().sizes, len(cells.items)
    wrong = (sizes != width) | (cells.lists.sizes != matrix.shape[1]) | (sizes != matrix.shape[1])
    if (wrong := wrong & ~cells.blank).any():
        problem = f"does not name each of the {width:,} labels once, as {quote(scores.name)} needs."
        raise names.bad_value(int(wrong.argmax()), f"{problem} Score the same labels in every row.")
    ordered = np.full_like(matrix, np.nan)
    ordered[cells.lists.rows, cells.lists.values] = matrix[~cells.blank].ravel()
    single = getattr(scores.values.type, "value_type", None) == pa.float32()
    by_label = {
        label: (scores.name, from_numpy(values.astype(np.float32 if single else float)))
        for label, values in zip(cells.items, ordered.T, strict=True)
    }
    table = with_spread(table, scores.name, by_label, {names.name, scores.name})
    return with_note(table, f"{quote(names.name)} says whose each of {quote(scores.name)} is.")
