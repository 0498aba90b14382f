"""A sample of a column's values, as evidence of its role. A column of another kind gives None."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy
from reportgen.reading.columns.labels import to_labels
from reportgen.reading.columns.numbers import MISSING, to_numbers
from reportgen.reading.table import Column, Table

ROWS = 5000
ROUNDING = 1e-3


def _sampled(table: Table, name: str) -> Column:
    """From the whole file, which may be sorted by class."""
    column = table.column(name)
    if len(column.values) <= ROWS:
        return column
    rows = np.linspace(0, len(column.values) - 1, ROWS).astype(np.int64)
    return replace(column, values=column.values.take(from_numpy(rows)))


def numbers_in(table: Table, name: str) -> Array | None:
    """Blanks are NaN."""
    try:
        numbers = to_numbers(_sampled(table, name))
    except ReportgenError:
        return None
    return None if np.isnan(numbers).all() else numbers


def labels_in(table: Table, name: str) -> Array | None:
    """Blanks are empty."""
    try:
        coded = to_labels(_sampled(table, name))
    except ReportgenError:
        return None
    labels = ["" if label.lower() in MISSING else label for label in coded.labels]
    return np.array(labels, object)[coded.codes]


def classes_in(table: Table, name: str) -> list[str]:
    labels = labels_in(table, name)
    return [] if labels is None else sorted(set(labels) - {""})


def class_count(table: Table, name: str) -> int:
    return len(classes_in(table, name))


def is_blank(table: Table, name: str) -> bool:
    return numbers_in(table, name) is None and not classes_in(table, name)


def matrix_of(table: Table, names: Sequence[str]) -> Array | None:
    table.load(name for name in names if table.names.count(name) == 1)
    columns = [numbers for name in names if (numbers := numbers_in(table, name)) is not None]
    return np.column_stack(columns) if columns and len(columns) == len(names) else None


def has_fractions(table: Table, name: str) -> bool:
    numbers = numbers_in(table, name)
    return numbers is not None and bool((numbers % 1 > 0).any())


def in_unit_range(scores: Array) -> bool:
    return not ((scores < -ROUNDING).any() or (scores > 1 + ROUNDING).any())


def sum_to_one(matrix: Array) -> bool:
    # Each of k probabilities rounded to two decimals may be off by 0.005.
    slack = min(0.005 * matrix.shape[1], 0.1) + 1e-9
    return in_unit_range(matrix) and not (np.abs(matrix.sum(axis=1) - 1) > slack).any()


def could_be_probabilities(table: Table, name: str) -> bool:
    numbers = numbers_in(table, name)
    return numbers is not None and in_unit_range(numbers)
