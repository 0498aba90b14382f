"""From the config's entries to its models, and each one's rows with their columns' roles.

One entry may prove to hold several models, and a file of predictions to hold only figures.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from reportgen.config.columns import Columns
from reportgen.config.loading import check_model_count
from reportgen.config.schema import Config, ModelEntry
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import MissingColumn, beside_truth, find_column, loaded
from reportgen.reading.columns.stray_rows import refuse_stray_rows
from reportgen.reading.loader import Loader
from reportgen.reading.parser import recognise_task
from reportgen.reading.reported.figures import Reported
from reportgen.reading.result_files import tested_file, truth_file, validation_file
from reportgen.reading.shapes.dividing import divide, with_rows_that_count
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.rows.leaving_out import with_rows_kept
from reportgen.reading.shapes.rows.splits import picks_splits
from reportgen.reading.shapes.rows.unlabelled import without_unlabelled
from reportgen.reading.shapes.rows.where import check_where
from reportgen.reading.sources.mlflow_runs import LoggedRun, fetch_runs
from reportgen.reading.sources.models import (
    ModelSource,
    check_names_differ,
    check_validation_has_test,
    name_models,
)
from reportgen.reading.sources.solutions import without_solution
from reportgen.reading.table import Table
from reportgen.reading.test_sets.patterns import is_pattern
from reportgen.words import quote, quote_all

# A model, and the name of one of its runs or folds.
Part = tuple[ModelSource, str]
# The figures that each entry reports. There are none where it has predictions.
Figures = dict[ModelSource, list[Reported]]
GRID_COLUMNS = Columns(actual="actual", predicted="predicted", count="count")


@dataclass(frozen=True)
class Files:
    """The files of rows that a config names, with the roles that their columns' names suggest."""

    models: list[ModelSource]
    truth: ResultFile | None
    tests: dict[Part, ResultFile]
    validations: dict[ModelSource, ResultFile]
    # False where a long file does not say which of its models' rows are the same.
    matched: bool
    # The shared config keys that would say what was inferred about the rows.
    implied: dict[str, Any]
    notes: list[str]


@dataclass(frozen=True)
class _Found:
    """A model within an entry. `label` is what its file calls it, if anything."""

    source: ModelSource
    label: str | None
    tables: dict[str, ModelTable] = field(default_factory=dict)
    reported: Reported | None = None


def list_models(loader: Loader) -> list[ModelSource]:
    """The entries, with globs and MLflow's experiments expanded."""
    listed = name_models(loader.config)
    if not any(is_pattern(file) for model in listed for file in model.sources.values()):
        listed = without_solution(loader.config, listed, loader.tested_table)
    return _with_logged_runs(loader, listed)


def _with_logged_runs(loader: Loader, models: list[ModelSource]) -> list[ModelSource]:
    """An entry for a whole MLflow experiment becomes a model for each run."""
    if not any(model.entry.mlflow for model in models):
        return models
    runs, notes = fetch_runs(loader.config, loader.inputs.scratch)
    loader.note(*notes)
    for run in (run for own in runs.values() for run in own if not run.predictions):
        loader.inputs.list_run(run.name)
    found = []
    for model in models:
        found += [_of_run(model, run) for run in runs.get(model.key, ())] or [model]
    return found


def _of_run(model: ModelSource, run: LoggedRun) -> ModelSource:
    name = "/".join(filter(None, [model.entry.name, run.title])) or model.name
    sources = {name: run.predictions} if run.predictions else {}
    return replace(model, name=name, sources=sources, logged=run)


def with_task(loader: Loader, figures: Figures) -> Loader:
    """With the task named, if one recognises the first table of rows."""
    config, first = loader.config, next((m for m, own in figures.items() if not own), None)
    if config.task or first is None:
        return loader
    truth = None if config.truth is None else loader.truth_table()
    task = recognise_task(config, loader.tasks, loader.first_table(first), truth)
    return loader.implying({"task": task})


def gather(loader: Loader, figures: Figures) -> Files:
    config = loader.config
    has_rows = any(not own or own[0].counts for own in figures.values())
    truth_table, truth = _truth(loader, figures) if has_rows else (None, None)
    found = [
        model
        for source, own in figures.items()
        for model in (_of_figures(source, own) if own else _of_rows(loader, source, truth))
    ]
    check_model_count(config, len(found))
    models = dict(zip(_named(config, found), found, strict=True))
    check_validation_has_test(config, list(models))
    tables = {(m, part): table for m in models for part, table in m.sources.items()}
    check_where(config, tables, truth_table)
    _check_model_column(loader, list(tables.values()))
    with loader.blaming_columns():
        items = tables and loader.parser.to_items(config, list(tables.values()), truth_table)
    if items:
        tables, truth_table, truth = dict(zip(tables, items, strict=True)), None, None
    files = [
        tested_file(loader, m, own.table, own.columns, truth) for (m, _), own in tables.items()
    ]
    every = [*filter(None, [truth_table]), *tables.values()]
    matched = all(table.matched for table in every)
    paired = config.pairing is True and matched
    files = beside_truth([*filter(None, [truth]), *files])
    files, ignored, notes = _counting(loader, every, files, paired)
    truth = files.pop(0) if truth else None
    validations = {
        model: _validation(loader, model, own.label)
        for model, own in models.items()
        if model.entry.validation is not None
    }
    implied = {"where": truth_table.where if truth_table else {}, "ignore": ignored}
    notes += dict.fromkeys(note for own in found if own.reported for note in own.reported.notes)
    tests = dict(zip(tables, files, strict=True))
    return Files(list(models), truth, tests, validations, matched, implied, notes)


def _truth(loader: Loader, figures: Figures) -> tuple[ModelTable, ResultFile] | tuple[None, None]:
    config = loader.config
    if config.truth is None:
        return None, None
    table = loader.truth_table()
    if first := next((model for model, own in figures.items() if not own), None):
        table = loader.parser.reshape_truth(config, table, loader.first_table(first))
    given = ModelTable(table, config.columns, tuple(config.slice_columns))
    with loader.blaming_columns():
        given = with_rows_that_count(given, config.where or {})
    return given, truth_file(loader, given.table, given.columns)


def _of_figures(source: ModelSource, figures: list[Reported]) -> Iterator[_Found]:
    if source.entry.file is not None:
        keys = {"file": None, "log" if figures[0].log else "metrics_file": source.entry.file}
        source = replace(source, entry=source.entry.model_copy(update=keys))
    for own in figures:
        tables = {source.name: ModelTable(own.counts, GRID_COLUMNS)} if own.counts else {}
        yield _Found(source, own.name, tables, own)


def _columns(config: Config, entry: ModelEntry, table: Table) -> Columns:
    """Beside a long file, another may hold one model, and so lack the shared column of models."""
    shared = config.columns
    if shared.model and find_column(table, shared.model) is None and len(config.models) > 1:
        shared = shared.model_copy(update={"model": None})
    return entry.columns.over(shared)


def _check_model_column(loader: Loader, tables: list[ModelTable]) -> None:
    name = loader.config.columns.model
    if name and tables and not any(find_column(own.table.whole, name) for own in tables):
        with loader.blaming_columns():
            raise MissingColumn(tables[0].table.whole, "model", name)


def _of_rows(loader: Loader, source: ModelSource, truth: ResultFile | None) -> list[_Found]:
    config, entry = loader.config, source.entry
    by_model: dict[tuple[str, ...], dict[str, ModelTable]] = defaultdict(dict)
    holds: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for part in source.sources:
        table = loader.tested_table(source, part)
        with loader.blaming_columns(source):
            actual = truth.column("actual") if truth and truth.has("actual") else None
            table = loader.parser.reshape(config, table, _columns(config, entry, table), actual)
            columns = loader.parser.columns_in(config, table, _columns(config, entry, table))
            given = ModelTable(
                table, columns, tuple(config.slice_columns), tuple(config.ignore or ())
            )
            tables = divide(given, source.where(config), truth, seeds=not entry.folds)
        for own in tables:
            name = own.run if own.run and len(source.sources) == 1 else part
            by_model[own.model][f"{part}, {own.run}" if own.run and name == part else name] = own
            holds[table.name].add(own.model)
            if own.run:
                _check_seeds_allowed(config, source, table.name)
    for name, models in holds.items():
        if lacking := [" / ".join(model) for model in by_model if model not in models]:
            raise config.mistake(
                source.files_key,
                f"{name} lacks {quote_all(label or source.name for label in lacking)}, which "
                f"other files of `{entry.source_key}` hold. Give each file the same models.",
            )
    return [_Found(source, " / ".join(model) or None, own) for model, own in by_model.items()]


def _check_seeds_allowed(config: Config, source: ModelSource, file: str) -> None:
    guarantee = config.threshold_for and config.threshold_for.guarantee
    if guarantee or source.entry.validation is not None:
        key = "threshold_for.guarantee" if guarantee else "validation"
        raise config.mistake(
            source.key,
            f"{file} holds several seeds, and `{key}` is for one fitted model. Pick one seed "
            "with `where`.",
        )


def _named(config: Config, found: list[_Found]) -> list[ModelSource]:
    """A model has the name that its file gives it, after the file's own if two would clash."""
    siblings = Counter(model.source for model in found)
    plain = Counter(model.label or model.source.name for model in found)
    clashing = {model.source for model in found if model.label and plain[model.label] > 1}
    models = []
    for model in found:
        source, name = model.source, model.source.name
        if model.label and not (source.entry.name or source in clashing):
            name = model.label
        elif model.label and siblings[source] > 1:
            name = f"{source.name}/{model.label}"
        tables = {name if part == source.name else part: t for part, t in model.tables.items()}
        entry = source.entry
        if tables and not model.reported:
            first = next(iter(tables.values()))
            columns = entry.columns.model_copy(update=first.implied)
            entry = entry.model_copy(update={"columns": columns, "where": first.where or None})
        models.append(
            replace(source, name=name, entry=entry, sources=tables, reported=model.reported)
        )
    check_names_differ(config, models)
    return models


def _counting(
    loader: Loader, tables: list[ModelTable], files: list[ResultFile], paired: bool
) -> tuple[list[ResultFile], list[str], list[str]]:
    """The files with only the rows that count, the actual values that do not, and notes."""
    kept = {f: t.kept for t, f in zip(tables, files, strict=True) if t.kept is not None}
    files, ignored, notes = without_unlabelled(
        loader.config, with_rows_kept(files, kept, paired), paired, loader.reads_labels
    )
    for file in files:
        refuse_stray_rows(loader.config, loaded(file))
    return files, ignored, notes


def _validation(loader: Loader, model: ModelSource, label: str | None) -> ResultFile:
    """`where` picks its rows too, but for the split: that is `validation`, where it has one."""
    config = loader.config
    stated = config.models[int(model.key[1])]
    table = loader.validation_table(model)
    where = (config.where or {}) | (stated.where or {})
    where = {name: values for name, values in where.items() if not picks_splits(name, values)}
    with loader.blaming_columns(model):
        given = ModelTable(table, _columns(config, stated, table))
        tables = divide(given, where, None, "validation")
    alone = len(tables) == 1 and (label is None or stated.name == model.name)
    own = [t for t in tables if alone or (" / ".join(t.model) or None) == label]
    if len(own) != 1:
        raise config.mistake(
            (*model.key, "validation"),
            f"{table.name} does not hold one set of predictions for {quote(model.name)}. Give it "
            "the same models as the test file, or give each model an entry of its own.",
        )
    file = validation_file(loader, model, own[0].table, own[0].columns)
    return _counting(loader, own, [file], paired=False)[0][0]
