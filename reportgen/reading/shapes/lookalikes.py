"""What their values say of columns whose names say too little."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.reading.columns import samples
from reportgen.reading.columns.column_names import folded
from reportgen.reading.shapes.values import is_plain
from reportgen.reading.table import Table


@dataclass(frozen=True, eq=False)
class ColumnSample:
    """Rows of one column from all over its table."""

    table: Table
    name: str
    # Values that are no class.
    unlabelled: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table, names: list[str]) -> list[Self]:
        """Columns of lists are left out."""
        table.load(names)
        return [cls(table, name) for name in names if is_plain(table, name)]

    @cached_property
    def labels(self) -> Array:
        return np.array(samples.labels_in(self.table, self.name), str)

    @cached_property
    def numbers(self) -> Array | None:
        return samples.numbers_in(self.table, self.name)

    @property
    def fractional(self) -> bool:
        return self.numbers is not None and bool((self.numbers % 1 > 0).any())

    @property
    def within_unit(self) -> bool:
        return self.numbers is not None and samples.in_unit_range(self.numbers)

    @property
    def probabilities(self) -> bool:
        return self.within_unit and self.fractional

    @cached_property
    def classes(self) -> set[str]:
        return set() if self.fractional else set(self.labels.tolist()) - {"", *self.unlabelled}

    def class_named(self, text: str) -> str | None:
        return next((label for label in self.classes if folded(label) == folded(text)), None)


def add_up_to_one(columns: list[ColumnSample]) -> bool:
    """As one model's probabilities of each class do."""
    numbers = [column.numbers for column in columns if column.numbers is not None]
    return 1 < len(numbers) == len(columns) and samples.sum_to_one(np.column_stack(numbers))


def role_by_values(column: ColumnSample, actual: ColumnSample, same_rows: bool) -> str | None:
    """`predicted` or `score`, if its values could be that. In the same rows, they must track."""
    ours, theirs = column.numbers, actual.numbers
    if column.classes and len(column.classes & actual.classes) >= 0.9 * len(column.classes):
        shares = np.unique(actual.labels, return_counts=True)[1] / len(actual.labels)
        if not same_rows or (column.labels == actual.labels).mean() > (shares**2).sum() + 0.1:
            return "predicted"
    if len(actual.classes) == 2:
        first = actual.labels == min(actual.classes)
        tracks = ours is not None and (not same_rows or abs(_correlation(ours, first * 1.0)) > 0.2)
        return "score" if column.probabilities and tracks else None
    if ours is None or theirs is None or not (column.fractional or len(actual.classes) > 20):
        return None
    spread = np.nanstd(theirs)
    near = abs(np.nanmean(ours) - np.nanmean(theirs)) <= spread and np.nanstd(ours) <= 3 * spread
    tracks = not same_rows or np.nanstd(ours) < spread / 10 or _correlation(ours, theirs) > 0.2
    return "predicted" if near and tracks else None


def _correlation(first: Array, second: Array) -> float:
    both = ~np.isnan(first + second)
    if both.sum() < 2 or not (first[both].std() and second[both].std()):
        return 0.0
    return float(np.corrcoef(first[both], second[both])[0, 1])
