"""What one file holds for one model, before its columns have roles."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.config.columns import Columns
from reportgen.reading.columns.column_names import first_usual
from reportgen.reading.columns.name_marks import twins
from reportgen.reading.columns.roles import find_column
from reportgen.reading.shapes.output_names import read_name
from reportgen.reading.shapes.views import with_rows
from reportgen.reading.table import Table

Where = dict[str, list[str]]


@dataclass(frozen=True, eq=False)
class ModelTable:
    table: Table
    columns: Columns
    # The columns that the config gives a use besides those of `columns`.
    slices: tuple[str, ...] = ()
    # The actual values that the config takes to mean "not labelled".
    ignore: tuple[str, ...] = ()
    # The number of rows of the truth file, where there is one.
    truth_rows: int | None = None
    # What the file calls the model, and the seed's run, where it holds several.
    model: tuple[str, ...] = ()
    run: str | None = None
    # The rows that count, unless all do. The others stay until every file has left them out.
    kept: Array | None = None
    # The keys that would pick these rows and columns out of the file.
    where: Where = field(default_factory=dict)
    implied: dict[str, object] = field(default_factory=dict)
    # Whether its rows can be matched with those of the file's other models.
    matched: bool = True

    @property
    def declared(self) -> set[str]:
        """A column that the config names keeps that role."""
        found = (find_column(self.table, name) for name in (*self.columns.names(), *self.slices))
        return {name for name in found if name is not None}

    @property
    def named(self) -> set[str]:
        return self.declared | self.table.reserved

    @property
    def free(self) -> list[str]:
        """The columns that may be given a use by their names."""
        named, names = self.named, self.table.names
        return [name for name in names if name not in named and names.count(name) == 1]

    def usual(self, role: str) -> str | None:
        """The column that the config names for a role, or else the first of a usual name."""
        if isinstance(given := getattr(self.columns, role), str):
            return find_column(self.table, given)
        return first_usual(self.free, role)

    @property
    def actual(self) -> str | None:
        """The column of actual values, if its name shows it."""
        marked = (name for name in self.free if read_name(name).role == "actual")
        paired = (actual for actual, _ in twins(self.free))
        return self.usual("actual") or next(marked, None) or next(paired, None)

    def keeping(self, rows: Array) -> Self:
        return replace(self, kept=rows if self.kept is None else self.kept & rows)

    def taking(self, rows: Array) -> Self:
        kept = None if self.kept is None else self.kept[rows]
        return replace(self, table=with_rows(self.table, rows), kept=kept)

    def only_kept(self) -> Self:
        return self if self.kept is None else self.taking(np.flatnonzero(self.kept))

    def counting(self, rows: int) -> Array:
        """The places of the rows that count, out of so many."""
        return np.arange(rows) if self.kept is None else np.flatnonzero(self.kept)
