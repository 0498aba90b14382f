"""One file with its columns' roles, before their values are interpreted."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.schema import Transform
from reportgen.data.quantiles import levels_in
from reportgen.errors import ReportgenError
from reportgen.reading.columns.column_names import WEKA_HEADERS, folded
from reportgen.reading.columns.labels import LabelColumn, looks_numeric, to_labels
from reportgen.reading.columns.numbers import MISSING, to_numbers
from reportgen.reading.table import Column, Table

SCORE_ROLES = ("score", "scores", "confidence")


FEW = 20
MANY = 1000


@dataclass(frozen=True)
class NumberSummary:
    """A column's range and its distinct values, which stop short in a column of many fractions."""

    distinct: Array
    low: float
    high: float

    @property
    def fractional(self) -> bool:
        return bool((self.distinct % 1 != 0).any())


def summarise_numbers(column: Column, labels: Callable[[], LabelColumn]) -> NumberSummary | None:
    if pa.types.is_floating(column.values.type):
        numbers = to_numbers(column)
        numbers = numbers[~np.isnan(numbers)]
        distinct = np.unique(numbers[: 10 * MANY])
        if not (distinct % 1).any():
            distinct = np.unique(numbers)
        return NumberSummary(distinct, numbers.min(initial=np.inf), numbers.max(initial=-np.inf))
    coded = labels()
    sample = coded.distinct[:MANY].to_pylist()
    present = [str(v).strip() for v in sample if str(v).strip().lower() not in MISSING]
    numeric = list(filter(looks_numeric, present))
    # A few words among fractions or many numbers are faults, which parsing will point at.
    fractions = sum(bool(re.search(r"[.,]\d*[1-9]", number)) for number in numeric)
    many = len(numeric) > FEW and len(numeric) >= 0.9 * len(present)
    if len(present) - len(numeric) > fractions and not many:
        return None
    try:
        numbers = coded.distinct_numbers()
    except ReportgenError:
        numbers = to_numbers(column)
    distinct = np.unique(numbers[~np.isnan(numbers)])
    return NumberSummary(distinct, distinct.min(initial=np.inf), distinct.max(initial=-np.inf))


@dataclass(frozen=True, eq=False)
class ResultFile:
    """A table, and which of its columns plays each role. Giving a role makes a new ResultFile."""

    table: Table
    roles: dict[str, str] = field(default_factory=dict)
    # The roles that the config did not name.
    guessed: frozenset[str] = frozenset()
    # The column of each class's scores.
    class_columns: dict[str, str] = field(default_factory=dict)
    # The config's name for each slice that this file has, and its column.
    slices: dict[str, str] = field(default_factory=dict)
    only_row_numbers: bool = False
    transform: Transform | None = None
    is_truth: bool = False
    # Where the table only stands in for a folder of parts: the columns with too many values for it.
    overflowing: frozenset[str] = frozenset()
    # There too: how many rows of all the parts have each label, by column.
    label_counts: dict[str, dict[str, int]] = field(default_factory=dict)
    # There too: the checksum of each column of predictions that stands beside quantiles.
    checksums: dict[str, Array] = field(default_factory=dict)
    # There too: the task's survey of each column of lists, over all the parts.
    surveys: dict[str, Any] = field(default_factory=dict)
    # By column. Copies share them.
    _labels: dict[str, LabelColumn] = field(default_factory=dict)
    _numbers: dict[str, NumberSummary | None] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def unused(self) -> list[str]:
        used = {*self.roles.values(), *self.class_columns.values()}
        return [name for name in self.table.names if name not in used]

    @property
    def spare(self) -> list[str]:
        """A slice may also play a role that it is plainly named for, but no other."""
        taken = {*self.slices.values(), *self.table.reserved}
        return [name for name in self.unused if name not in taken]

    @property
    def scored(self) -> bool:
        return bool(self.class_columns) or any(map(self.has, SCORE_ROLES))

    @property
    def answers(self) -> bool:
        return self.has("predicted") or self.scored or bool(levels_in(self.roles))

    @property
    def identified(self) -> bool:
        return self.has("id") and not self.only_row_numbers

    @property
    def is_weka(self) -> bool:
        return tuple(map(folded, self.table.names[:5])) in WEKA_HEADERS

    def has(self, role: str) -> bool:
        return role in self.roles

    def on(self, table: Table) -> Self:
        """The same roles, in a table with other values."""
        return replace(self, table=table, _labels={}, _numbers={})

    def guessing(self, role: str, name: str | None) -> Self:
        if name is None:
            return self
        return replace(self, roles=self.roles | {role: name}, guessed=self.guessed | {role})

    def without(self, *roles: str) -> Self:
        return replace(self, roles={r: name for r, name in self.roles.items() if r not in roles})

    def recast(self, role: str, as_role: str) -> Self:
        return self.without(role).guessing(as_role, self.roles[role])

    def column(self, role: str) -> Column:
        column = self.table.column(self.roles[role])
        if role in ("actual", "predicted") and self.is_weka:
            text = column.values.cast(pa.string())
            return replace(column, values=pc.replace_substring_regex(text, r"^\s*\d+:(\?$)?", ""))
        return column

    def labels(self, role: str) -> LabelColumn:
        name = self.roles[role]
        if name not in self._labels:
            self.table.keep_as_written([name])
            self._labels[name] = to_labels(self.column(role))
        return self._labels[name]

    def numbers(self, role: str) -> NumberSummary | None:
        """What the column holds, if that is numbers."""
        name = self.roles[role]
        if name not in self._numbers:
            self._numbers[name] = summarise_numbers(self.column(role), lambda: self.labels(role))
        return self._numbers[name]

    def release(self) -> None:
        self._labels.clear()
        self.table.release()
