"""A table with a row for each quantile, as one with a row for each forecast."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.columns import listed
from reportgen.data.quantiles import central_intervals, tidy
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, to_numpy, whole
from reportgen.reading.columns import samples
from reportgen.reading.columns.column_names import ROW_NUMBERS, first_named, folded, tiers
from reportgen.reading.columns.ids import to_ids
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.roles import MissingColumn, find_column
from reportgen.reading.shapes.long import could_name_models, names_seeds
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.values import coded, is_plain
from reportgen.reading.shapes.views import with_rows
from reportgen.reading.table import Table, Values
from reportgen.words import counted, quote, quote_all

# Folded. The first is the hubverse's, and the second scoringutils'.
# Any but the first may be a feature.
LEVELS = ("outputtypeid", "quantilelevel", "quantile", "percentile")
KINDS = ("outputtype", "type")
VALUES = ("value", "forecast", *(name for tier in tiers("predicted") for name in sorted(tier)))
# A hub's `target` says what is forecast.
ACTUALS = ("observation", "oraclevalue", *sorted(tiers("actual")[0]), "y")
MOST_LEVELS = 200
# Of each row, in a file that is still taken for one of quantiles, and refused for its repeats.
MOST_COPIES = 10


@dataclass(frozen=True, eq=False)
class Forecasts:
    """A row for each forecast, and the columns that tell one forecast of a model from another."""

    table: Table
    keys: list[str]
    actual: str | None


def quantile_rows(table: Table) -> Array | None:
    """The places of the rows that a hub's column of kinds marks as quantiles, if it has one."""
    kind = first_named(table.names, KINDS)
    if kind is None or not is_plain(table, kind):
        return None
    kinds = coded(table, kind)
    labels = kinds.meant_by("quantile")
    return np.flatnonzero(kinds.rows_of(labels)) if labels else None


def joint_codes(columns: Sequence[pa.Array], rows: int) -> Array:
    """A number for each row, which rows share if they agree in every column."""
    codes = np.zeros(rows, np.int64)
    for values in columns:
        own = to_numpy(values.dictionary_encode("encode").indices)
        codes = np.unique(codes * (int(own.max()) + 1) + own, return_inverse=True)[1]
    return codes


def table_of(like: Table, values: dict[str, pa.Array], place: Callable[[int], str]) -> Table:
    def read(names: Sequence[str]) -> Values:
        return {name: pa.chunked_array([values[name]]) for name in names}

    rows, notes = len(next(iter(values.values()))), list(like.notes)
    return Table(
        like.name,
        list(values),
        read,
        place,
        like.decimal_comma,
        rows=rows,
        notes=notes,
        derived=True,
    )


def _named(given: ModelTable, role: str, usual: Sequence[str]) -> str | None:
    written = getattr(given.columns, role)
    found = find_column(given.table, written) if isinstance(written, str) else None
    return found or (None if written else first_named(given.table.names, usual))


def by_forecast(given: ModelTable) -> Forecasts | None:
    """None unless the table has a row for each quantile."""
    table = given.table
    level, value = first_named(table.names, LEVELS), _named(given, "predicted", VALUES)
    if level is None or value is None or level in given.declared or given.columns.quantiles:
        return None
    marked, actual = quantile_rows(table), _named(given, "actual", ACTUALS)
    actual = None if actual == value else actual  # The truth's column may be `value` too.
    plain = marked is not None or folded(level) == LEVELS[0]
    if marked is None and first_named(table.names, KINDS[:1]):
        raise ReportgenError(
            f"{table.name} has no rows of the output type “quantile”, and only those are scored."
        )
    if not (plain or _could_be_levels(table, level)):
        return None
    outputs = {level, value, actual}
    others = [
        name for name in table.names if name not in outputs and folded(name) not in ROW_NUMBERS
    ]
    table.keep_as_written(others)
    table.load([*others, level, value, *filter(None, [actual])])
    others = [name for name in others if is_plain(table, name)]
    own = table if marked is None else with_rows(table, marked)
    # A row with no level holds a point forecast.
    own = with_rows(own, np.flatnonzero(~np.isnan(to_numbers(own.column(level)))))
    levels, column = np.unique(to_numbers(own.column(level)), return_inverse=True)
    keys = _keys(given, own, others)
    apart = [name for name in others if name in keys or _divides(given, name)]
    forecast = joint_codes([to_ids(own.column(name)) for name in apart], len(column))
    likely = folded(level) == LEVELS[1] and _are_shares(levels)
    plain = plain or (likely and len(levels) == 1)
    if not (plain or _is_grid(own, forecast, column, actual, MOST_COPIES if likely else 2)):
        return None
    if not keys:
        raise ReportgenError(
            f"In {table.name}, no column says which forecast a row belongs to. Add one, such as "
            "a date or an id."
        )
    _check_once_each(own, level, forecast * len(levels) + column, keys)
    first = np.unique(forecast, return_index=True)[1]
    grid = np.full((len(levels), len(first)), np.nan)
    grid[column, forecast] = to_numbers(own.column(value))
    values = _constant_columns(own, [*others, *filter(None, [actual])], forecast, first, actual)
    for share, quantiles in zip(_as_shares(own, level, levels), grid, strict=True):
        values[f"quantile {share:g}"] = from_numpy(quantiles)
    result = table_of(table, values, lambda row: f"the forecast at {own.place(int(first[row]))}")
    result.notes.append(
        f"A row for each quantile: its level is {quote(level)}, and its value {quote(value)}."
    )
    if len(column) < (table.rows or 0):
        result.notes.append("Rows that are not quantiles, such as means, are not scored.")
    return Forecasts(result, keys, actual)


def _could_be_levels(table: Table, name: str) -> bool:
    numbers = samples.numbers_in(table, name)
    return numbers is not None and len(np.unique(numbers)) <= MOST_LEVELS


def _are_shares(levels: Array) -> bool:
    return not ((levels <= 0) | (levels >= 1)).any()


def _is_grid(table: Table, forecast: Array, level: Array, actual: str | None, copies: int) -> bool:
    """Most forecasts have most levels, once each. A column of deciles is no such thing."""
    if actual:
        values = whole(table.column(actual).values).cast(pa.string())
        forecast = joint_codes([from_numpy(forecast), values], len(level))
    levels = int(level.max()) + 1
    cells = len(np.unique(forecast * levels + level))
    full = (int(forecast.max()) + 1) * levels
    return levels > 1 and cells > len(forecast) / copies and cells > full / 2


def _divides(given: ModelTable, name: str) -> bool:
    """Whether it may tell apart rows that have one id: those of two models, seeds or test sets."""
    columns = given.columns
    stated = columns.model, columns.test_set, columns.fold, columns.repeat, columns.time
    named = {find_column(given.table, each) for each in (*filter(None, stated), *given.where)}
    return name in named or could_name_models(name) or names_seeds(name)


def _keys(given: ModelTable, table: Table, others: list[str]) -> list[str]:
    for name in listed(given.columns.id):
        if find_column(table, name) is None:
            raise MissingColumn(table, "id", name)
    if stated := [find_column(table, name) for name in listed(given.columns.id)]:
        return list(filter(None, stated))
    model = given.columns.model and find_column(table, given.columns.model)
    names = [n for n in others if n != model and not (could_name_models(n) or names_seeds(n))]
    return [name for name in names if folded(name) not in KINDS[:1] and _recurs(table, name)]


def _recurs(table: Table, name: str) -> bool:
    """Whether a column could be part of an id: its values repeat, and none is blank."""
    values = to_ids(table.column(name))
    return not values.null_count and len(values.unique()) <= max(0.75 * len(values), 1)


def _check_once_each(table: Table, level: str, cells: Array, keys: list[str]) -> None:
    order = np.argsort(cells, kind="stable")
    if len(again := np.flatnonzero(np.diff(cells[order]) == 0)):
        first, second = map(int, order[again[0] : again[0] + 2])
        raise table.column(level).bad_value(
            second,
            f"comes a second time for one forecast, after {table.place(first)} "
            f"({counted(len(again), 'row')} in all). A forecast is told by {quote_all(keys)}: "
            "remove the repeats, or name other columns with `columns.id`.",
        )


def _as_shares(table: Table, name: str, levels: Array) -> list[float]:
    shares = levels / 100 if levels.max() > 1 and levels.min() >= 0.5 else levels
    if (outside := (shares <= 0) | (shares >= 1)).any():
        row = int((to_numbers(table.column(name)) == levels[outside][0]).argmax())
        problem = "is not the level of a quantile. Give a number between 0 and 1, such as 0.9."
        raise table.column(name).bad_value(row, problem)
    tidied = list(map(tidy, shares))
    if len(set(tidied)) < len(tidied):
        problem = "has one level rounded in two ways. Write the levels alike."
        raise ReportgenError(f"In {table.name}, {quote(name)} {problem}")
    return tidied


def _constant_columns(
    table: Table, names: list[str], forecast: Array, first: Array, actual: str | None
) -> dict[str, pa.Array]:
    """Those that have one value for each forecast, as the actual value must."""
    kept = {}
    for name in names:
        values = whole(table.column(name).values)
        codes = joint_codes([values.cast(pa.string())], len(forecast))
        if not (varies := codes != codes[first][forecast]).any():
            kept[name] = values.take(from_numpy(first))
        elif name == actual:
            problem = "is not the actual value that its forecast’s first row has. Give it one."
            raise table.column(name).bad_value(int(varies.argmax()), problem)
    return kept


def refuse_in_parts(table: Table) -> None:
    """The first rows may all be of one level, so only its values can show it to be a feature."""
    if (level := first_named(table.names, LEVELS[:2])) is None:
        return
    numbers = samples.numbers_in(table, level)
    are_levels = numbers is not None and _could_be_levels(table, level)
    if numbers is not None and are_levels and len(distinct := np.unique(numbers)) > 1:
        are_levels = _are_shares(distinct) or bool(central_intervals(map(tidy, distinct / 100)))
    if are_levels or folded(level) == LEVELS[0]:
        raise ReportgenError(
            f"{table.name} has a row for each quantile ({quote(level)}), and a forecast’s rows may "
            "lie in several parts. Save a column for each quantile, or remove `scheduler`."
        )
