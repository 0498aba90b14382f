"""Which test sets a config stands for, and what each takes of the models' files."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array, rows_by_code
from reportgen.config.schema import Config
from reportgen.config.test_sets import PLACEHOLDER
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy
from reportgen.reading.columns.class_scores import holds_lists, to_matrix
from reportgen.reading.columns.column_names import folded, usual_role
from reportgen.reading.columns.labels import natural_order
from reportgen.reading.columns.roles import MissingColumn, find_column
from reportgen.reading.loader import Loader
from reportgen.reading.reported.figures import Reported
from reportgen.reading.reported.tables import Sheet
from reportgen.reading.shapes.output_names import read_name
from reportgen.reading.shapes.values import coded
from reportgen.reading.shapes.views import view, with_rows
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.sources.paths import files_by_test_set
from reportgen.reading.table import NO_HEADER, Table, Values
from reportgen.reading.test_sets import figures
from reportgen.reading.test_sets.patterns import is_pattern
from reportgen.reading.test_sets.signs import SeveralTestSets
from reportgen.words import quote, quote_all

FILE_KEYS = ("file", "metrics_file", "table", "log", "validation")


@dataclass(frozen=True, eq=False)
class TestSetSource:
    """One test set before it is read: the models that have it, and the config keys that pick it."""

    models: list[ModelSource]
    keys: Mapping[str, Any] = field(default_factory=dict)
    # From a file's table to this test set's part of it.
    select: Callable[[Table], Table] | None = None
    # By the entry's name, where a table of figures was divided already.
    figures: Mapping[str, list[Reported]] = field(default_factory=dict)


Sources = dict[str, TestSetSource]


def has_pattern(model: ModelSource) -> bool:
    return any(map(is_pattern, _own_files(model)))


def _own_files(model: ModelSource) -> list[Any]:
    return [*model.sources.values()] or [getattr(model.entry, model.entry.source_key)]


def refuse_column_beside_pattern(config: Config) -> None:
    if config.columns.test_set:
        problem = f"`columns.test_set` and {PLACEHOLDER} both name the test sets. Keep one."
        raise config.mistake(("columns", "test_set"), problem)


def by_pattern(config: Config, models: list[ModelSource]) -> Sources:
    """A set that `test_sets` does not list has no models."""
    refuse_column_beside_pattern(config)
    files = {model: _files_by_pattern(config, model) for model in models}
    tested = [
        (model, name, file)
        for model in models
        for pattern in _own_files(model)
        for name, file in files[model][pattern].items()
    ]
    # v1_tuned_usual.csv is of v1_tuned_{test_set}.csv, and no set `tuned_usual` of v1's.
    shortest = {file: name for _, name, file in sorted(tested, key=lambda own: -len(own[1]))}
    having: dict[str, dict[ModelSource, None]] = defaultdict(dict)
    for model, name, file in tested:
        if shortest[file] == name:
            having[name][model] = None
    return {
        name: TestSetSource(
            [_with_files_of(config, name, model, files[model]) for model in having[name]],
            _truth_of(config, name),
        )
        if name in (config.test_sets or having)
        else TestSetSource([])
        for name in sorted(having, key=natural_order)
    }


def _files_by_pattern(config: Config, model: ModelSource) -> dict[Any, dict[str, Path]]:
    if not all(map(is_pattern, _own_files(model))):
        problem = f"The path of {model.name} lacks {PLACEHOLDER}, which the others have. Add it."
        raise config.mistake(model.files_key, problem)
    given = [*_own_files(model), *(getattr(model.entry, key) for key in FILE_KEYS)]
    return {
        pattern: files_by_test_set(config, pattern, model.files_key, model.revision)
        for pattern in filter(is_pattern, given)
    }


def _with_files_of(
    config: Config, name: str, model: ModelSource, files: Mapping[Any, Mapping[str, Any]]
) -> ModelSource:
    keys = {key: own for key in FILE_KEYS if is_pattern(own := getattr(model.entry, key))}
    for key, pattern in keys.items():
        if name not in files[pattern]:
            raise config.mistake((*model.key, key), f"{pattern} has no file for {quote(name)}.")
    entry = model.entry.model_copy(update={key: files[own][name] for key, own in keys.items()})
    sources = {part: files[own][name] for part, own in model.sources.items() if name in files[own]}
    return replace(model, entry=entry, sources=sources)


def _truth_of(config: Config, name: str) -> dict[str, Any]:
    own = (config.test_sets or {}).get(name)
    if config.truth is None or not is_pattern(config.truth) or (own and own.truth is not None):
        return {}
    files = files_by_test_set(config, config.truth, ("truth",), None)
    if name not in files:
        raise config.mistake(("truth",), f"{config.truth} has no file for {quote(name)}.")
    return {"truth": files[name]}


def by_column(loader: Loader, models: list[ModelSource], column: str) -> Sources:
    config = loader.config
    reported = {m.name: own for m in models if (own := _figures_by_set(loader, m, column))}
    reported = _with_telling_labels(reported)
    tested = {
        model: {part: loader.tested_table(model, part) for part in model.sources}
        for model in models
        if model.name not in reported
    }
    tables = [table for own in tested.values() for table in own.values()]
    if tables and config.truth is not None and not is_pattern(config.truth):
        tables.append(loader.truth_table())
    rows = {table: _rows_by_value(table, column) for table in dict.fromkeys(tables)}
    if tables and not any(rows.values()):
        with loader.blaming_columns():
            raise MissingColumn(tables[0], "test_set", column)
    holders: list[Iterable[str]] = [*rows.values(), *reported.values()]
    names = dict.fromkeys(name for own in holders for name in own)
    where = {key: own for key, own in (config.where or {}).items() if folded(key) != folded(column)}
    for key in (config.where or {}).keys() - where.keys():
        wanted = {str(value).casefold() for value in (config.where or {})[key]}
        names = {name: None for name in names if name.casefold() in wanted}
        if not names:
            raise config.mistake(
                ("where", key), f"No test set is one of {quote_all(sorted(wanted))}."
            )
    # A file that lacks the column is matched with the others, which then need all their rows.
    select = partial(_rows_of, rows) if all(rows.values()) else None

    def having(name: str) -> Iterable[ModelSource]:
        for model in models:
            own = tested.get(model, {})
            parts = [part for part, table in own.items() if name in rows[table] or not rows[table]]
            if parts or name in reported.get(model.name, ()):
                yield replace(model, sources={part: model.sources[part] for part in parts})

    return {
        name: TestSetSource(
            list(having(name)),
            {"where": where | {column: [name]}, **_truth_of(config, name)},
            select and partial(select, name),
            {model: own[name] for model, own in reported.items() if name in own},
        )
        for name in (sorted(names, key=natural_order) if tables else names)
    }


def _figures_by_set(loader: Loader, model: ModelSource, column: str) -> dict[str, list[Reported]]:
    """Empty for a file of predictions."""
    config, entry = loader.config, model.entry
    if not model.sources and entry.source_key not in ("metrics_file", "table"):
        problem = f"{model.name} has no table in which to find {quote(column)}. Give it a `file`."
        raise config.mistake(model.key, problem)
    columns = model.columns(config)
    of_rows = columns.are_of_rows or config.truth is not None or not loader.parser.needs_actual
    if model.sources and (entry.file is None or of_rows):
        return {}
    table = loader.table_of(model)
    if (name := find_column(table, column)) is None and not model.sources:
        with loader.blaming_columns():
            raise MissingColumn(table, "test_set", column)
    if name is None or (model.sources and not _holds_figures(loader, table, name)):
        return {}
    return figures.by_test_set(Sheet.of(table), name, model.own_config(config), loader.metrics)


def _holds_figures(loader: Loader, table: Table, column: str) -> bool:
    if figures.has_predictions(table.names):
        return False
    values, outputs = coded(table, column), {read_name(name).role for name in table.names}
    if len(values.labels) == len(values.codes):
        return True
    return "predicted" not in outputs and figures.names_a_metric(table.names, loader.metrics)


def _with_telling_labels(
    reported: dict[str, dict[str, list[Reported]]],
) -> dict[str, dict[str, list[Reported]]]:
    """Where several files give one name to a model, the file's own name comes before it."""
    labels = {
        entry: {model.name for models in by_set.values() for model in models}
        for entry, by_set in reported.items()
    }
    files = Counter(label for own in labels.values() for label in own)

    def renamed(entry: str, model: Reported) -> Reported:
        if not any(files[label] > 1 for label in labels[entry]):
            return model
        return replace(model, name=f"{entry}/{model.name}" if len(labels[entry]) > 1 else None)

    return {
        entry: {name: [renamed(entry, model) for model in own] for name, own in by_set.items()}
        for entry, by_set in reported.items()
    }


def _rows_by_value(table: Table, column: str) -> dict[str, Array]:
    """Empty where the table lacks the column."""
    table.stays_loaded = True
    if (name := find_column(table, column)) is None:
        return {}
    values = coded(table, name)
    rows = dict(zip(values.labels, rows_by_code(values.codes, len(values.labels)), strict=True))
    if len(rows.get("", ())):
        problem = "the value is missing. Give every row its test set."
        raise table.column(name).fault(int(rows[""][0]), problem)
    return {label: own for label, own in rows.items() if len(own)}


def _rows_of(rows: Mapping[Table, Mapping[str, Array]], name: str, table: Table) -> Table:
    return with_rows(table, rows[table][name]) if name in rows.get(table, ()) else table


def by_target(config: Config, models: list[ModelSource], several: SeveralTestSets) -> Sources:
    """A submission's columns have the very names of the targets."""
    stems = [read_name(column).stem or column for column in several.targets]
    names = stems if len(set(stems)) == len(stems) else several.targets
    alike = several.settings.get("columns.predicted") == several.targets[0]
    sources = {}
    for name, column in zip(names, several.targets, strict=True):
        roles = dict.fromkeys(["actual", "predicted"] if alike else ["actual"], column)
        keys = {"columns": config.columns.model_copy(update=roles)}
        sources[name] = TestSetSource(models, keys, partial(_for_target, column, several.targets))
    return sources


def _for_target(target: str, targets: Sequence[str], table: Table) -> Table:
    """The other targets' predictions have a use, in their own test sets."""
    words = {column: read_name(column).words for column in (target, *targets)}
    of_others = set()
    for name in map(read_name, table.names):
        fitting = [column for column in words if words[column] <= name.words]
        closest = max(fitting, key=lambda column: len(words[column]), default=target)
        if closest != target and name.role in ("predicted", "score"):
            of_others.add(name.column)
    return view(table, reserved=table.reserved | of_others)


def by_place(config: Config, models: list[ModelSource], places: int) -> Sources:
    """`test_sets` may name them, in order."""
    names = list(config.test_sets or (f"target {place + 1}" for place in range(places)))
    if len(names) != places:
        problem = f"There are {places} targets. Name each in `test_sets`, in order."
        raise config.mistake(("test_sets",), problem)
    return {
        name: TestSetSource(models, {}, partial(_at_place, config, at, places))
        for at, name in enumerate(names)
    }


def _at_place(config: Config, place: int, places: int, table: Table) -> Table:
    """The actual values and the predictions, with one value of each list."""
    named = {*config.columns.names(), *(n for m in config.models for n in m.columns.names())}
    table.stays_loaded = True

    def one(name: str) -> pa.ChunkedArray:
        column = table.column(name)
        has_role = name in named or name == NO_HEADER or usual_role(name) or read_name(name).role
        if not (has_role and holds_lists(column, whole=True)):
            return column.values
        matrix = to_matrix(column)
        if matrix.shape[1] != places:
            raise ReportgenError(
                f"{table.name} has {matrix.shape[1]} values a row in {quote(name)}, and there are "
                f"{places} targets. Give one for each."
            )
        return pa.chunked_array([from_numpy(np.ascontiguousarray(matrix[:, place]))])

    def read(names: Sequence[str]) -> Values:
        table.load(names)
        return {name: one(name) for name in names}

    return view(table, read=read)
