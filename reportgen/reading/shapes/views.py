"""Some of a table's rows or columns, as a table that still points at the file's own lines."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from reportgen.arrays import Array
from reportgen.reading.arrow import from_numpy
from reportgen.reading.table import Table, Values


def view(table: Table, **changes: Any) -> Table:
    def read(names: Sequence[str]) -> Values:
        table.load(names)
        return {name: table.column(name).values for name in names}

    own: dict[str, Any] = {"read_as_floats": set(table.read_as_floats), "_loaded": {}}
    own["notes"] = list(table.notes)
    own |= {"read": read, "base": table, "has_all_rows": True, "stays_loaded": False}
    return replace(table, **(own | changes))


def with_rows(table: Table, rows: Array) -> Table:
    places = from_numpy(rows)

    def read(names: Sequence[str]) -> Values:
        table.load(names)
        return {name: _takeable(table.column(name).values).take(places) for name in names}

    return view(
        table,
        read=read,
        place=lambda row: table.place(int(rows[row])),
        rows=len(rows),
        has_all_rows=False,
        starts_with_zero=False,
    )


def _takeable(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return values.cast(pa.large_string()) if values.type == pa.string_view() else values


def without_columns(table: Table, hidden: Collection[str]) -> Table:
    if not hidden:
        return table
    return view(table, names=[name for name in table.names if name not in hidden])


def with_columns(table: Table, columns: Values) -> Table:
    """Each is added, or takes the place of the one of its name."""

    def read(names: Sequence[str]) -> Values:
        table.load(name for name in names if name not in columns)
        return {n: columns[n] if n in columns else table.column(n).values for n in names}

    names = [*table.names, *(name for name in columns if name not in table.names)]
    floats = table.read_as_floats - columns.keys()
    return view(table, names=names, read=read, read_as_floats=floats)


def with_column(table: Table, name: str, values: pa.Array) -> Table:
    return with_columns(table, {name: pa.chunked_array([values])})


def with_note(table: Table, note: str) -> Table:
    return view(table, notes=[*table.notes, note])
