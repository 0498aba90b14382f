"""Files with a row for each quantile, joined with their truth, as tables like any other."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.columns import Columns
from reportgen.config.schema import Config
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.arrow import from_numpy, null_where, whole
from reportgen.reading.columns.column_names import first_named, folded
from reportgen.reading.columns.ids import comparable, to_ids
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.roles import MissingColumn, find_column
from reportgen.reading.formats.folders import hub_model
from reportgen.reading.gathering import Figures
from reportgen.reading.loader import Loader
from reportgen.reading.quantiles.keys import check_unmatched, implied_design, shared_keys
from reportgen.reading.quantiles.rows import (
    ACTUALS,
    Forecasts,
    by_forecast,
    joint_codes,
    quantile_rows,
    table_of,
)
from reportgen.reading.shapes.model_table import ModelTable, Where
from reportgen.reading.shapes.rows.where import in_columns_of, with_rows_where
from reportgen.reading.shapes.values import coded
from reportgen.reading.shapes.views import with_rows
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.structure.times import as_numbers, to_times
from reportgen.reading.table import Column, Table
from reportgen.words import counted, quote, quote_all

DEPENDENT = "Forecasts that share {} are taken to depend on each other."
INDEPENDENT = (
    "Forecasts are taken as independent, which those of one date or place seldom are: name them "
    "with `columns.time` and `columns.group`."
)


def with_quantile_rows(loader: Loader, figures: Figures) -> tuple[Loader, Figures]:
    """Where any file has such rows, every model gets a table that needs no truth file.

    Several forecasts are for one date, so the truth cannot be matched with them by id.
    """
    config, models = loader.config, [model for model, own in figures.items() if not own]
    if not loader.parser.reads_quantiles and config.task:
        return loader, figures
    given = {(m, part): _given(loader, m, part) for m in models for part in m.sources}
    found = {}
    for (model, part), own in given.items():
        with loader.blaming_columns(model):
            found[model, part] = by_forecast(own)
    if not (long := list(filter(None, found.values()))):
        return loader, figures
    _check_whole_models(config, models)
    forecasts = {part: own or _as_forecasts(given[part], long[0]) for part, own in found.items()}
    keys = [key for key in long[0].keys if all(key in own.keys for own in forecasts.values())]
    if not keys:
        raise ReportgenError(
            "The files name their forecasts by different columns. Give them the same names in all."
        )
    truth = None if config.truth is None else loader.truth_table()
    with loader.blaming_columns():
        scored = {part: _scored(config, own, truth, given[part]) for part, own in forecasts.items()}
    stated = [config.columns, *(model.entry.columns for model in models)]
    design, notes = {}, [f"A forecast is told by {quote_all(keys)}."]
    if not any(own.time or own.group for own in stated):
        tables = [_picked(own.table, given[part].where) for part, own in scored.items()]
        design = implied_design(tables, keys, config.columns)
        notes += [DEPENDENT.format(" or ".join(map(quote, design.values())))] if design else []
        notes += [INDEPENDENT] if keys[1:] and not design else []
    for each in scored.values():
        each.table.notes.extend(notes)
    roles = {"id": keys if keys[1:] else keys[0], "predicted": None, **design}
    implied = {"truth": None, "columns": config.columns.model_copy(update=roles)}

    def with_tables(model: ModelSource) -> ModelSource:
        first = model, next(iter(model.sources))
        own = {"id": None, "actual": scored[first].actual}
        columns = model.entry.columns.model_copy(update=own)
        columns = columns.model_copy(update={"predicted": None}) if found[first] else columns
        tables = {part: scored[model, part].table for part in model.sources}
        return replace(
            model, entry=model.entry.model_copy(update={"columns": columns}), sources=tables
        )

    changed = {model if own else with_tables(model): own for model, own in figures.items()}
    return loader.implying(implied).within(None, {}), changed


def _given(loader: Loader, model: ModelSource, part: str) -> ModelTable:
    config, table = loader.config, loader.tested_table(model, part)
    where = in_columns_of(table, model.where(config))
    return ModelTable(table, model.columns(config), tuple(config.slice_columns), where=where)


def _check_whole_models(config: Config, models: list[ModelSource]) -> None:
    files = {m: m.entry.file for m in models if isinstance(m.entry.file, Path) and not m.revision}
    teams = {model: hub_model(file.as_posix()) for model, file in files.items()}
    dates = Counter(team for team, _ in {(teams[model], files[model]) for model in files})
    for model, team in teams.items():
        if team and dates[team] > 1 and not model.entry.name:
            raise config.mistake(
                model.key,
                f"{files[model]} is one of several dates of {quote(team)}, and each file would be "
                f"a model. Name the folder, {files[model].parent}, in place of its files.",
            )


def _as_forecasts(given: ModelTable, like: Forecasts) -> Forecasts:
    """A rival that has a row for each forecast already."""
    table = given.table
    if not (keys := [key for key in like.keys if key in table.names]):
        raise ReportgenError(
            f"{table.name} has none of the columns that tell the forecasts of {like.table.name} "
            f"apart: {quote_all(like.keys)}. Add them."
        )
    table.keep_as_written(keys)
    stated = given.columns.actual and find_column(table, given.columns.actual)
    return Forecasts(table, keys, stated or first_named(table.names, ACTUALS))


def _picked(table: Table, where: Where) -> Table:
    given = with_rows_where(ModelTable(table, Columns()), in_columns_of(table, where))
    return table if given.kept is None else with_rows(table, np.flatnonzero(given.kept))


def _scored(config: Config, own: Forecasts, truth: Table | None, given: ModelTable) -> Forecasts:
    """The forecasts with their actual values."""
    table, actual = own.table, own.actual
    table.load(table.names)
    values = {name: whole(table.column(name).values) for name in table.names}
    if truth is not None:
        _check_one_target(_picked(table, given.where), truth)
        written = _actual_in(config, truth)
        joined, keys = _from_truth(config, own, truth, written)
        if actual:
            _check_agree(table, actual, joined[written], truth)
        else:
            check_unmatched(_picked(table, given.where), own.keys, keys, truth, given.columns)
        actual = actual or (f"actual {written}" if written in values else written)
        observed = joined.pop(written)
        values = joined | values | {actual: observed}
        note = f"The actual value is the truth’s {quote(written)}, matched by {quote_all(keys)}."
    elif actual:
        note = f"The actual value is {quote(actual)}."
    else:
        raise ReportgenError(
            f"{table.name} has forecasts, but no actual values. Name their file with `truth` (or "
            "--truth), or their column with `columns.actual` (or --actual)."
        )
    result = table_of(table, values, table.place)
    result.notes.append(note)
    if truth is not None and config.missing != "drop":
        _check_observed(_picked(result, given.where), actual, truth)
    return Forecasts(result, own.keys, actual)


def _check_observed(table: Table, actual: str, truth: Table) -> None:
    if (unknown := np.isnan(to_numbers(table.column(actual)))).any():
        raise NeedsSettings(
            f"{truth.name} has no actual value for {counted(unknown.sum(), 'forecast')} of "
            f"{table.name}, such as {table.place(int(unknown.argmax()))}.",
            "those can be left out for every model",
            {"missing": "drop"},
        )


def _check_agree(table: Table, actual: str, joined: pa.Array, truth: Table) -> None:
    ours = to_numbers(table.column(actual))
    theirs = to_numbers(table_of(truth, {actual: joined}, table.place).column(actual))
    if (wrong := np.abs(ours - theirs) > 1e-6 * np.abs(theirs)).any():
        problem = f"is not the actual value in {truth.name}. Correct it, or remove the column."
        raise table.column(actual).bad_value(int(wrong.argmax()), problem)


def _check_one_target(table: Table, truth: Table) -> None:
    """Refuse forecasts of several targets, such as deaths and cases, against one truth."""
    name = first_named(table.names, ["target"])
    if name is None or first_named(truth.names, ["target"]):
        return
    labels = coded(table, name).counts()
    if len(targets := {re.sub(r"^\d+ \w+ ahead ", "", label) for label in labels}) > 1:
        raise ReportgenError(
            f"{table.name} has the targets {quote_all(sorted(targets))}, and {truth.name} does not "
            f"say which it is for. Give it a column {quote(name)}, or pick one with `where`."
        )


def _actual_in(config: Config, truth: Table) -> str:
    stated = config.columns.actual
    actual = find_column(truth, stated) if stated else first_named(truth.names, (*ACTUALS, "value"))
    if stated and actual is None:
        raise MissingColumn(truth, "actual", stated)
    if actual is None:
        raise ReportgenError(
            f"{truth.name} has no column that is plainly the actual value; it has "
            f"{quote_all(truth.names)}. Name it with `columns.actual` (or --actual)."
        )
    return actual


def _from_truth(
    config: Config, own: Forecasts, truth: Table, actual: str
) -> tuple[dict[str, pa.Array], list[str]]:
    """Each forecast's actual value and what else the config uses of the truth; and the keys."""
    table, pairs = own.table, shared_keys(own, truth, actual)
    truth.keep_as_written(pairs.values())
    if (marked := quantile_rows(truth)) is not None:
        truth = with_rows(truth, marked)
    truth = _picked(truth, {n: v for n, v in (config.where or {}).items() if n not in table.names})
    known, rows = len(truth.column(actual).values), table.rows or 0
    both = (_stacked(truth.column(theirs), table.column(ours)) for ours, theirs in pairs.items())
    codes = joint_codes(list(both), known + rows)
    places = np.full(int(codes.max()) + 1, -1)
    places[codes[:known][::-1]] = np.arange(known)[::-1]
    _check_one_value(truth, actual, places[codes[:known]], list(pairs.values()))
    found = places[codes[known:]]
    if (found < 0).all():
        ours = quote_all(table.column(name).values[0].as_py() for name in pairs)
        theirs = quote_all(truth.column(name).values[0].as_py() for name in pairs.values())
        raise ReportgenError(
            f"No forecast in {table.name} has an actual value in {truth.name}: by "
            f"{quote_all(pairs)}, one has {ours}, and the other {theirs}. Write them alike."
        )
    used = (*config.columns.names(), *config.slice_columns, *(config.where or ()))
    carried = filter(None, (find_column(truth, name) for name in used))
    taken = null_where(from_numpy(found < 0), from_numpy(found))
    values = {name: whole(truth.column(name).values).take(taken) for name in carried}
    observed = np.where(found < 0, np.nan, to_numbers(truth.column(actual))[found])
    return values | {actual: from_numpy(observed)}, list(pairs)


def _stacked(known: Column, forecast: Column) -> pa.Array:
    """One key of both tables, in one spelling. A spreadsheet may have rewritten one's dates."""
    ids = comparable([to_ids(known), to_ids(forecast)])
    if "date" in folded(forecast.name) and not pc.any(pc.is_in(ids[1], ids[0])).as_py():
        with suppress(ReportgenError):
            ids = [from_numpy(as_numbers(to_times(column))) for column in (known, forecast)]
    return pa.concat_arrays(ids)


def _check_one_value(truth: Table, actual: str, firsts: Array, keys: list[str]) -> None:
    numbers = to_numbers(truth.column(actual))
    if (differs := ~np.isclose(numbers, numbers[firsts], 0, 0, equal_nan=True)).any():
        row = int(differs.argmax())
        raise truth.column(actual).bad_value(
            row,
            f"differs from {truth.place(int(firsts[row]))}, which has the same {quote_all(keys)}. "
            "Give the column that tells them apart the same name as in the forecasts, or pick one "
            "version with `where`.",
        )
