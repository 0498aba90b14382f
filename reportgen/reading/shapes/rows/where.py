"""The rows that the config's `where` picks."""

from dataclasses import replace
from difflib import get_close_matches

from reportgen.config.schema import Config
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.columns.roles import find_column
from reportgen.reading.shapes.model_table import ModelTable, Where
from reportgen.reading.shapes.values import Coded, coded, with_counts
from reportgen.reading.shapes.views import view
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.table import Table
from reportgen.words import did_you_mean, join, quote, quote_all


def in_columns_of(table: Table, where: Where) -> Where:
    """The conditions on columns that this table has, under its own names for them."""
    found = {find_column(table, name): values for name, values in where.items()}
    return {name: values for name, values in found.items() if name is not None}


def with_rows_where(given: ModelTable, where: Where) -> ModelTable:
    if not where:
        return given
    table = given.table
    table.keep_as_written(where)
    table.load(where)
    for name, written in where.items():
        values = coded(table, name)
        given = given.keeping(values.rows_of(meant(table, name, values, written)))
    assert given.kept is not None
    if not given.kept.any():
        raise no_row_where(table, where)
    note = f"Only the rows where {_said(where)} are used: {given.kept.sum():,} of {table.rows:,}."
    notes = table.notes if given.kept.all() else [*table.notes, note]
    table = view(table, notes=list(notes), reserved=table.reserved | set(where))
    return replace(given, table=table, where=given.where | where)


def _said(where: Where) -> str:
    return join(f"{quote(name)} is {quote_all(values, 'or')}" for name, values in where.items())


def no_row_where(table: Table, where: Where) -> ReportgenError:
    return ReportgenError(f"{table.name} has no row where {_said(where)}. Correct `where`.")


def check_where(
    config: Config, tables: dict[tuple[ModelSource, str], ModelTable], truth: ModelTable | None
) -> None:
    """A column may be in only some of the files, if the others are matched with them."""
    every = [own.table.whole for own in (*tables.values(), *filter(None, [truth]))]
    for (model, _), own in tables.items():
        table, stated = own.table.whole, config.models[int(model.key[1])].where or {}
        in_step = (
            every if config.pairing is True else [table, *([truth.table.whole] if truth else [])]
        )
        for name in (config.where or {}) | stated if not model.reported else ():
            holders = [table] if name in stated else in_step
            if not any(find_column(holder, name) is not None for holder in holders):
                raise config.mistake(
                    (*(model.key if name in stated else ()), "where", name),
                    f"{table.name} has no column {quote(name)} for `where`. "
                    + did_you_mean(name, (other for holder in holders for other in holder.names)),
                )


def meant(table: Table, name: str, values: Coded, written: list[str]) -> list[str]:
    """The column's own labels for the values. One that it lacks is likely to be misspelt."""
    for value in written:
        if values.meant_by(value):
            continue
        cause = (
            f"{table.name} has no row where {quote(name)} is {quote(value)}; it has "
            f"{with_counts(values.counts())}."
        )
        if not (nearest := _nearest(values, value)):
            raise ReportgenError(f"{cause} Correct `where` (or --where).")
        others = [other for other in written if other != value]
        assumption = f"you mean {quote_all(nearest)}"
        raise NeedsSettings(cause, assumption, {"where": {name: [*others, *nearest]}})
    return list(dict.fromkeys(label for value in written for label in values.meant_by(value)))


def _nearest(values: Coded, value: str) -> list[str]:
    if all(map(values.meant_by, value.split(","))):
        return value.split(",")
    return get_close_matches(value, values.labels[:1000], n=1)
