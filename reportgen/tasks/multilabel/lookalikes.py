"""What is easily taken for labels, or labels for it: features, decimals and ranked guesses."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.arrow import from_numpy, is_text, to_numpy, whole
from reportgen.reading.columns import samples
from reportgen.reading.columns.labels import to_labels
from reportgen.reading.table import Column, Table
from reportgen.tasks.classification.label_lists import RANKED_GUESSES
from reportgen.tasks.multilabel.cells import is_joined, read_cells
from reportgen.words import quote

_IDS = re.compile(r"(0|[1-9]\d{0,8})(, ?(0|[1-9]\d{0,8}))*")
# So many decimals would hardly all rise as 2,9 does, or all avoid such as 3,3.
FEWEST_RISING, FEWEST_UNSORTED = 10, 100


def copied_columns(truth: Table, model: Table, names: Collection[str]) -> list[str]:
    """Those of these columns that the model's table has too, with the same values."""
    shared = [name for name in truth.names if name in model.names]
    if not (both := [name for name in shared if name in names]):
        return []
    model.load(both)
    keys = [name for name in shared if name not in names]
    ours, theirs = _same_rows(truth, model, keys, both[0])
    return [
        name
        for name in both
        if len(ours) and _labels(truth.column(name), ours) == _labels(model.column(name), theirs)
    ]


def _same_rows(truth: Table, model: Table, keys: list[str], any_column: str) -> tuple[Array, Array]:
    """Some rows of each, matched by the first key that tells rows apart, or else by position."""
    for key in keys:
        ours, theirs = (table.column(key).values for table in (truth, model))
        if pa.types.is_nested(ours.type) or pa.types.is_nested(theirs.type):
            continue
        ours, theirs = ours.cast(pa.string()), theirs[: samples.ROWS].cast(pa.string())
        if len(pc.unique(theirs)) == len(theirs):
            places = to_numpy(pc.index_in(theirs, whole(ours)).cast(pa.float64()))
            if len(found := np.flatnonzero(~np.isnan(places))):
                return places[found].astype(np.int64), found
    sizes = (len(table.column(any_column).values) for table in (truth, model))
    rows = np.arange(min(samples.ROWS, *sizes))
    return rows, rows


def _labels(column: Column, rows: Array) -> list[str]:
    coded = to_labels(replace(column, values=column.values.take(from_numpy(rows))))
    return [coded.labels[code] for code in coded.codes]


def _id_lists(column: Column) -> list[list[str]]:
    """Empty unless every cell is whole numbers with commas between, and none of them twice."""
    # A dictionary's cells are far slower to list.
    cells = column.values.cast(pa.string()).to_pylist() if is_text(column.values) else []
    lists = []
    for cell in filter(None, map(str.strip, filter(None, cells))):
        ids = cell.replace(" ", "").split(",")
        if not _IDS.fullmatch(cell) or len(set(ids)) < len(ids):
            return []
        lists.append(ids)
    return lists


def are_plainly_ids(column: Column) -> bool:
    """Whether some cell, such as 2,9,11, can be no number. 1,234,567 can."""
    return any(len(ids) > 2 and len(ids[-1]) != 3 for ids in _id_lists(column))


def ids_or_decimals(column: Column) -> NeedsSettings | None:
    """For cells such as 2,9, where the same numbers stand on either side of the comma."""
    lists = _id_lists(column)
    pairs = [ids for ids in lists if len(ids) == 2]
    before, after = {ids[0] for ids in lists}, {ids[1] for ids in pairs}
    rising = all(int(first) < int(second) for first, second in pairs)
    enough = len(pairs) >= (FEWEST_RISING if rising else FEWEST_UNSORTED)
    if not enough or len(before & after) < max(2, len(before | after) / 2):
        return None
    return NeedsSettings(
        f"{column.table.name}, column {quote(column.name)}: {quote(','.join(pairs[0]))} could be "
        "the ids of two labels, or a number with a decimal comma. For numbers, set "
        "`task: regression` (or --task regression).",
        "they are labels",
        {"task": "multilabel"},
    )


def ranked_guesses(actual: Column, predicted: Column) -> ReportgenError | None:
    """For lists that each name as many classes, beside one actual class a row."""
    if is_joined(predicted) or not is_joined(actual):
        return None
    survey = read_cells(predicted).survey
    if len(survey.lengths) > 1 or survey.longest < 2 or survey.positional or survey.repeats:
        return None
    classes = survey.items.intersection(to_labels(actual).labels)
    return predicted.bad_value(0, RANKED_GUESSES) if 2 * len(classes) > len(survey.items) else None
