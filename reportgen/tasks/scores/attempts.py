"""From a row for each attempt to a row for each item."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array, ratio
from reportgen.config.columns import Columns
from reportgen.config.schema import Config
from reportgen.errors import NeedsSettings
from reportgen.reading.arrow import from_numpy, to_numpy
from reportgen.reading.columns.column_names import NO_ANSWER, first_named
from reportgen.reading.columns.ids import integer_keys, to_ids
from reportgen.reading.columns.roles import find_column
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.recurrence import crossing_repeats
from reportgen.reading.shapes.values import categories, coded
from reportgen.reading.shapes.views import view, with_rows
from reportgen.reading.structure.recurring_ids import recur
from reportgen.reading.table import Table, Values
from reportgen.tasks.items.values import to_values
from reportgen.tasks.scores.unanswered import with_unanswered
from reportgen.tasks.scores.values import TEXTS, value_columns
from reportgen.words import counted, quote


def ids_in(table: Table, columns: Columns) -> pa.Array | None:
    if not isinstance(columns.id, str) or (name := find_column(table, columns.id)) is None:
        return None
    table.keep_as_written([name])
    return to_ids(table.column(name))


def by_item(config: Config, tables: list[ModelTable]) -> list[ModelTable]:
    kept = [_with_value_named(given.only_kept()) for given in tables]
    items = []
    for given, own in zip(tables, kept, strict=True):
        wide = bool(given.model and (given.columns.predicted or given.columns.score))
        others = [other for other in kept if other is not own]
        items.append(_one_row_an_item(config, with_unanswered(own, others, wide)))
    return items


def _with_value_named(given: ModelTable) -> ModelTable:
    columns = given.columns
    if one := columns.predicted or columns.score:  # Of a wide file.
        columns = columns.model_copy(update={"value": one, "predicted": None, "score": None})
    return replace(given, columns=columns, kept=None)


def _one_row_an_item(config: Config, given: ModelTable) -> ModelTable:
    columns = given.columns
    if columns.fold:
        return given
    ids = ids_in(given.table, columns)
    listed_otherwise = columns.count or (columns.time and not columns.repeat)
    if ids is not None and not (ids.null_count or listed_otherwise) and recur(integer_keys(ids)):
        given = replace(given, table=_averaged(config, given, ids))
    return replace(given, columns=columns.model_copy(update={"repeat": None}))


def _averaged(config: Config, given: ModelTable, ids: pa.Array) -> Table:
    """With `missing: drop`, a blank attempt is left out of its item's mean."""
    table, item = given.table, to_numpy(pc.dictionary_encode(ids).indices)
    first = np.unique(item, return_index=True)[1]
    _check_only_attempts_differ(given, item, first)
    names = [*value_columns(given), *({NO_ANSWER} & set(table.names))]
    values = {name: to_values(table.column(name)) for name in names}
    blank = np.zeros(len(item), bool)
    for name, own in values.items():
        blank |= np.isnan(own)
        if blank.any() and config.missing != "drop":
            cause = str(table.column(name).fault(int(blank.argmax()), f"{table.blank}."))
            raise NeedsSettings(cause, "blank attempts may be left out", {"missing": "drop"})
    means = {name: _mean(own, item) for name, own in values.items()}
    items = with_rows(table, first)

    def read(names: Sequence[str]) -> Values:
        return {
            n: pa.chunked_array([from_numpy(means[n])]) if n in means else items.column(n).values
            for n in names
        }

    note = f"{counted(len(item), 'attempt')} are averaged by item, into {len(first):,}"
    note += f", leaving out {blank.sum():,} with a blank." if blank.any() else "."
    reserved = items.reserved | set(filter(None, [given.columns.repeat]))
    return view(items, read=read, notes=[*items.notes, note], reserved=reserved, first_column=[])


def _mean(values: Array, item: Array) -> Array:
    known = ~np.isnan(values)
    return ratio(np.bincount(item, np.where(known, values, 0)), np.bincount(item, known))


def _check_only_attempts_differ(given: ModelTable, item: Array, first: Array) -> None:
    """Rows with one id in two slices, or of two models or prompts, are no repeats of each other."""
    table, columns = given.table, given.columns

    def beside(keys: Array, name: str) -> Array:
        codes = coded(table, name).codes
        return np.asarray(keys * (int(codes.max()) + 1) + codes)

    attempt = item.astype(np.int64)
    repeat = columns.repeat and find_column(table, columns.repeat)
    attempt = beside(attempt, repeat) if repeat else attempt
    declared = [*given.slices, *filter(None, [columns.group, columns.weight, columns.time])]
    of_the_item = [own for name in declared if (own := find_column(table, name))]
    unexplained = recur(attempt)
    if unexplained and (text := first_named(given.free, TEXTS["text"])):
        of_the_item.append(text)
    for name in (*of_the_item, *(categories(table, given.free) if unexplained else ())):
        words = coded(table, name)
        differs = (words.codes != words.codes[first][item]).any()
        if differs and (name in of_the_item or not recur(beside(attempt, name))):
            raise _not_attempts(table, name, "Give such a column as `columns.repeat`")
    if repeat and unexplained and (name := next(crossing_repeats(given, _settings(given)), None)):
        raise _not_attempts(table, name, "Name such a column `attempt_index`")


def _settings(given: ModelTable) -> Iterator[str]:
    """The columns of a few values. They are read only if they are asked for."""
    yield from categories(given.table, given.free, numbers=True)


def _not_attempts(table: Table, name: str, to_count_attempts: str) -> NeedsSettings:
    first = coded(table, name).labels[0]
    return NeedsSettings(
        f"In {table.name}, rows with the same id differ in {quote(name)}, so they are not "
        f"averaged as attempts. {to_count_attempts} if it counts attempts, or give it as "
        "`columns.model` if it names models.",
        f"you mean only {quote(first)}",
        {"where": {name: [first]}},
    )
