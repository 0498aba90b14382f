"""A column's distinct values, and the rows that hold some of them."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import is_text, to_numpy
from reportgen.reading.columns.column_names import usual_role
from reportgen.reading.columns.labels import is_number, spelling, to_labels
from reportgen.reading.columns.name_marks import marks
from reportgen.reading.table import Column, Table
from reportgen.words import join, quote

MOST_COLUMNS_SEARCHED = 20
MOST_CATEGORIES = 100


@dataclass(frozen=True, eq=False)
class Coded:
    """Each row's place among the labels, which have one spelling each."""

    codes: Array
    labels: list[str]

    def rows_of(self, labels: Collection[str]) -> Array:
        return np.asarray(np.array([label in labels for label in self.labels])[self.codes])

    def counts(self, rows: Array | None = None) -> dict[str, int]:
        """Of the labels that these rows hold."""
        codes = self.codes if rows is None else self.codes[rows]
        counts = np.bincount(codes, minlength=len(self.labels)).tolist()
        return {label: count for label, count in zip(self.labels, counts, strict=True) if count}

    def meant_by(self, written: str) -> list[str]:
        """The label as written or, failing that, those that differ in letter case."""
        if (label := spelling(written)) in self.labels:
            return [label]
        return [other for other in self.labels if other.casefold() == label.casefold()]


def coded(table: Table, name: str) -> Coded:
    table.keep_as_written([name])
    column = to_labels(table.column(name))
    places = {label: place for place, label in enumerate(dict.fromkeys(column.labels))}
    recoded = np.array([places[label] for label in column.labels], np.min_scalar_type(len(places)))
    return Coded(recoded[column.codes], list(places))


def categories(table: Table, names: Collection[str], numbers: bool = False) -> list[str]:
    """Those of these columns that hold a few words over and over, and are named for no role."""
    likely = table.names if numbers or table.categories is None else table.categories
    likely = [name for name in likely if name in names and not _has_role(name)]
    likely = [name for name in likely if numbers or name not in table.read_as_floats]
    # A column that no report needs must not stop one.
    with suppress(ReportgenError):
        table.load(searched := likely[:MOST_COLUMNS_SEARCHED])
        columns = [table.column(name) for name in searched if is_plain(table, name)]
        columns = [column for column in columns if numbers or is_text(column.values)]
        return [c.name for c in columns if len(to_labels(c).distinct) <= MOST_CATEGORIES]
    return []


def _has_role(name: str) -> bool:
    return bool(usual_role(name) or marks(name).role)


def is_plain(table: Table, name: str) -> bool:
    """It holds one value a row, and no lists."""
    return not pa.types.is_nested(table.column(name).values.type)


def rows_holding(column: Column, written: Collection[str]) -> Array:
    """Numbers are compared as numbers, so that a column of many is not spelt out."""
    kind = column.values.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        numbers = to_numpy(column.values)
        wanted = np.array([float(value) for value in map(spelling, written) if is_number(value)])
        return np.isin(
            numbers, wanted.astype(numbers.dtype) if numbers.dtype.kind == "f" else wanted
        )
    values = coded(column.table, column.name)
    return values.rows_of({label for value in written for label in values.meant_by(value)})


def with_counts(counts: dict[str, int]) -> str:
    """Such as: 400 “train” and 100 “test”."""
    return join(f"{rows:,} {quote(label) if label else 'blank'}" for label, rows in counts.items())
