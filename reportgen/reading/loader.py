"""The files that a config names, each opened once and listed as an input."""

import copy
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from reportgen.config.columns import Columns
from reportgen.config.schema import Config
from reportgen.config.yaml_text import Key
from reportgen.data import InputFile, Model
from reportgen.data.training_log import TrainingLog
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.unnamed import LOSS
from reportgen.reading.columns import roles
from reportgen.reading.columns.column_names import known_names
from reportgen.reading.columns.labels import spelling
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.stray_rows import refuse_stray_rows
from reportgen.reading.formats.metrics_file import flatten, read_map
from reportgen.reading.formats.readers import frame_table, open_table, sha256
from reportgen.reading.logs.curves import training_log
from reportgen.reading.logs.figures import figures_of
from reportgen.reading.logs.files import is_log, read_logs
from reportgen.reading.measures import to_measures
from reportgen.reading.parser import Parser, Tasks, all_metrics
from reportgen.reading.reported.figures import Reported
from reportgen.reading.reported.files import (
    logged_figures,
    read_reported,
    read_runs,
    reported_if_any,
)
from reportgen.reading.sources.git import Revision
from reportgen.reading.sources.lfs_dvc import refuse_pointers
from reportgen.reading.sources.mlflow_runs import LoggedRun, fetch_runs
from reportgen.reading.sources.mlflow_tables import last_logged
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.sources.paths import LocalFile, legible, only_file, short_names
from reportgen.reading.sources.versions import Version, check_unchanged, version_of
from reportgen.reading.table import Table
from reportgen.words import quote_all

LAST_LOGGED = "An MLflow run’s figures are the last that it logged, which may not be its best."


def _of_run(model: ModelSource, run: LoggedRun) -> ModelSource:
    name = "/".join(filter(None, [model.entry.name, run.title])) or model.name
    sources = {name: run.predictions} if run.predictions else {}
    return replace(model, name=name, sources=sources, logged=run)


class Loader:
    def __init__(self, config: Config, tasks: Tasks) -> None:
        self.config, self.tasks = config, tasks
        self.metrics = all_metrics(tasks)
        self._select: Callable[[Table], Table] | None = None
        self._selected: dict[Table, Table] = {}
        self._figures: Mapping[str, list[Reported]] = {}
        self._tables: dict[LocalFile | int, Table] = {}
        self._side_files: list[LocalFile] = []
        self._figure_files: list[LocalFile] = []
        self._read_logs: dict[LocalFile, list[TrainingLog]] = {}
        self._files: dict[tuple[Path, Revision | None], LocalFile] = {}
        self._versions: dict[LocalFile, Version] = {}
        self._cleanup = ExitStack()
        self._runs: list[LoggedRun] = []
        self.notes: list[str] = []
        self._hasher = ThreadPoolExecutor(1)
        self._hashes: dict[LocalFile | int, Future[str]] = {}
        every = [config.columns, *(model.columns for model in config.models)]
        self._known = known_names(name for columns in every for name in columns.names())

    @property
    def reads_labels(self) -> bool:
        return not self.config.task or self.parser.reads_labels

    def within(
        self,
        config: Config,
        select: Callable[[Table], Table] | None,
        figures: Mapping[str, list[Reported]],
    ) -> "Loader":
        """For one of several test sets. It shares the files that are open."""
        own = copy.copy(self)
        own.config, own._select, own._figures, own._selected = config, select, figures, {}
        return own

    def implying(self, keys: Mapping[str, Any]) -> "Loader":
        own = copy.copy(self)
        own.config = self.config.implying(keys)
        return own

    @property
    def parser(self) -> type[Parser]:
        """That of the task, where it is known."""
        return self.tasks[self.config.task].parser if self.config.task else Parser

    def close(self) -> None:
        self._hasher.shutdown(wait=False, cancel_futures=True)
        self._cleanup.close()

    @cached_property
    def _scratch(self) -> Path:
        """Holds what is fetched from git and MLflow."""
        folder = TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True)
        return Path(self._cleanup.enter_context(folder))

    def with_logged_runs(self, models: list[ModelSource]) -> list[ModelSource]:
        """An entry for a whole MLflow experiment becomes a model for each run."""
        if not any(model.entry.mlflow for model in models):
            return models
        runs, self.notes = fetch_runs(self.config, self._scratch)
        self._runs = [run for own in runs.values() for run in own]
        found = []
        for model in models:
            found += [_of_run(model, run) for run in runs.get(model.key, ())] or [model]
        return found

    def checked(self, file: ResultFile) -> ResultFile:
        listed = {spelling(label) for label in self.config.labels or ()}
        refuse_stray_rows(roles.loaded(file), listed)
        return file

    def truth_table(self) -> Table:
        return self._table(self.config.truth, ("truth",), "the truth table", None)

    def tested_table(self, model: ModelSource, part: str) -> Table:
        """An entry's predictions, or those of one of its runs or folds."""
        name = f"the table of {model.name}" + (f", {part}" if part != model.name else "")
        key = (*model.key, model.entry.source_key)
        source, entry = model.sources[part], model.entry
        table = self._table(source, key, name, model.revision)
        if isinstance(source, LocalFile) and source.appended:
            where = (self.config.where or {}) | (entry.where or {})
            return last_logged(table, entry.columns.over(self.config.columns), where)
        return table

    def table_of(self, model: ModelSource) -> Table:
        """An entry's one file as a table, whatever it holds."""
        key, name = model.entry.source_key, f"the table of {model.name}"
        return self._table(getattr(model.entry, key), (*model.key, key), name, model.revision)

    def validation_table(self, model: ModelSource) -> Table:
        name = f"the validation table of {model.name}"
        return self._table(model.entry.validation, (*model.key, "validation"), name, model.revision)

    @contextmanager
    def blaming_columns(self, model: ModelSource | None = None) -> Iterator[None]:
        """A column that is missing points at the line of the config that names it."""
        try:
            yield
        except roles.MissingColumn as error:
            owner = model.key if model and getattr(model.entry.columns, error.role, None) else ()
            raise self.config.mistake((*owner, "columns", error.role), str(error)) from None

    def with_truth_roles(self, table: Table, columns: Columns) -> ResultFile:
        columns = columns.model_copy(update={"model": None})
        with self.blaming_columns():
            return self._loaded(roles.truth_roles(table, columns, self.config.slice_columns))

    def with_roles(
        self,
        model: ModelSource,
        table: Table,
        slices: list[str],
        elsewhere: set[str],
        columns: Columns | None = None,
        truth: ResultFile | None = None,
    ) -> ResultFile:
        """`columns` are by default those that the config gives the model."""
        with self.blaming_columns(model):
            given = model.entry.columns.over(self.config.columns)
            columns = columns or self.parser.columns_in(self.config, table, given)
            on_its_scale = None if model.entry.transform else truth
            file = roles.model_roles(table, columns, slices, elsewhere, on_its_scale)
        if self.parser.needs_actual and "actual" not in elsewhere:
            roles.require_actual(file)
        return self._loaded(replace(file, transform=model.entry.transform))

    def _loaded(self, file: ResultFile) -> ResultFile:
        file = roles.loaded(file)
        file.table.share_equal_columns(next(iter(self._tables.values()), file.table))
        return file

    def model(self, source: ModelSource) -> Model:
        """With its parameters and any reported figures, and no runs yet."""
        reported = source.reported or self._only_figures(source)
        return Model(
            source.name,
            source.entry,
            reported.params | self._params(source),
            reported.figures,
            measures=to_measures(
                self.config, source, reported.measures | self._map(source, "measures")
            ),
            reported_classes=reported.classes,
            key=source.key,
            reported_folds=reported.folds,
            date=source.entry.date
            or reported.date
            or (source.logged.started if source.logged else None),
            log=reported.log or self._log_of(source),
        )

    def _logs(self, model: ModelSource, key: str = "log") -> list[TrainingLog]:
        file = self._file(getattr(model.entry, key), (*model.key, key), model.revision)
        if file not in self._read_logs:
            logs = read_logs(file.location, file.name, self.config.encoding, self.metrics)
            self._read_logs[file] = logs
            self._side_files += [file] if file.location.is_file() else []
        return self._read_logs[file]

    def _log_of(self, model: ModelSource) -> TrainingLog | None:
        """Of a log with several runs, the one that has the model's name."""
        if model.entry.log is None:
            if not (run := model.logged):
                return None
            log = training_log(run.name, None, "step", run.curves, self.metrics)
            return log if log.quantities else None
        logs = self._logs(model)
        own = next((log for log in logs if log.run in (None, model.name)), None)
        if own is None:
            runs = quote_all(log.run or "" for log in logs)
            problem = f"The log has the runs {runs}. Give the model the `name` of one."
            raise self.config.mistake((*model.key, "log"), problem)
        self.notes += [note for note in own.notes if note not in self.notes]
        return own

    def _params(self, model: ModelSource) -> dict[str, str]:
        logged = model.logged.params if model.logged else {}
        return logged | self._map(model, "params")

    def _map(self, model: ModelSource, key: str) -> dict[str, str]:
        """A map that the entry holds, or names the file of."""
        given = getattr(model.entry, key)
        if not isinstance(given, Path):
            return flatten(given or {})
        file = self._side_file(model, key)
        return read_map(file.location, file.name)

    def figures(self, model: ModelSource) -> list[Reported]:
        """Those of each model that the entry reports, if it has no predictions."""
        entry, config = model.entry, self.config
        if model.name in self._figures:
            return self._figures[model.name]
        if (run := model.logged) and not run.predictions:
            if not run.metrics:
                raise config.mistake(
                    (*model.key, "mlflow"),
                    f"{run.name} has neither predictions nor metrics. Log them, or name another.",
                )
            return [self._logged_figures(model, run)]
        if entry.source_key == "log":
            return [figures_of(log, self.metrics) for log in self._logs(model)]
        columns, where = entry.columns.over(config.columns), entry.where or {}
        own = config.model_copy(update={"columns": columns, "where": (config.where or {}) | where})
        if read := {"metrics_file": read_reported, "table": read_runs}.get(key := entry.source_key):
            file = self._file(getattr(entry, key), (*model.key, key), model.revision)
            self._figure_files.append(file)
            return read(file.location, file.name, own, self.metrics)
        if (
            columns.are_of_rows
            or not self.parser.needs_actual
            or config.scheduler
            or self._select
            or not isinstance(entry.file, Path)
        ):
            return []
        file = self._file(entry.file, (*model.key, "file"), model.revision)
        if (
            config.truth is None
            and not own.where
            and is_log(file.location, file.name, config.encoding)
        ):
            return [figures_of(log, self.metrics) for log in self._logs(model, "file")]
        found = reported_if_any(file.location, file.name, own, self.metrics) or []
        self._figure_files += [file] if found else []
        return found

    def _logged_figures(self, model: ModelSource, run: LoggedRun) -> Reported:
        """Among a whole experiment, a run may have only a loss, or only training figures."""
        if self._log_of(model) and LAST_LOGGED not in self.notes:
            self.notes.append(LAST_LOGGED)
        try:
            return logged_figures(run.metrics, run.name, self.metrics)
        except ReportgenError as error:
            if run.title is None and not self._log_of(model):
                raise
            with suppress(ReportgenError):
                return logged_figures(run.metrics, run.name, Catalogue.of("", [LOSS]))
            return Reported(None, notes=(str(error),))

    def _only_figures(self, model: ModelSource) -> Reported:
        """On a cluster, an entry is one model."""
        found = [] if model.sources else self.figures(model)
        if len(found) > 1 or any(own.counts for own in found):
            raise self.config.mistake(
                (*model.key, "metrics_file"),
                "With `scheduler`, a `metrics_file` holds the figures of one model, and no "
                "confusion grid. Pick one model with `where`, or remove `scheduler`.",
            )
        return found[0] if found else Reported(None)

    def local_file(self, model: ModelSource, path: Path) -> LocalFile:
        return self._file(path, (*model.key, model.entry.source_key), model.revision)

    def list_input(self, file: LocalFile) -> None:
        """One that another reader opened."""
        self._files.setdefault((Path(file.name), None), file)
        self._side_files.append(file)

    def _side_file(self, model: ModelSource, key: str) -> LocalFile:
        file = self._file(getattr(model.entry, key), (*model.key, key), model.revision)
        self._side_files.append(file)
        return file

    def _file(self, pattern: Path, key: Key, revision: Revision | None) -> LocalFile:
        path = only_file(self.config, pattern, key, revision)
        if (path, revision) not in self._files:
            if revision:
                # The copy keeps the file's name, whose suffix tells the format.
                copy = Path(mkdtemp(dir=self._scratch), path.name)
                revision.copy(path, copy)
                file = LocalFile(copy, f"{path}@{revision.name}")
            else:
                file = LocalFile(self.config.folder / path, str(path))
            refuse_pointers(file.location, file.name, revision is not None)
            self._files[path, revision] = file
            self._versions[file] = version_of(file.location)
        return self._files[path, revision]

    def _table(self, source: Any, key: Key, frame_name: str, revision: Revision | None) -> Table:
        table = self._opened(source, key, frame_name, revision)
        if self._select and table not in self._selected:
            self._selected[table] = self._select(table)
        return self._selected.get(table, table)

    def _opened(self, source: Any, key: Key, frame_name: str, revision: Revision | None) -> Table:
        if not isinstance(source, Path | LocalFile):
            if id(source) not in self._tables:
                self._tables[id(source)] = frame_table(source, frame_name)
            return self._tables[id(source)]
        file = self._file(source, key, revision) if isinstance(source, Path) else source
        if file not in self._tables:
            encoding = self.config.encoding
            self._tables[file] = open_table(file.location, file.name, encoding, self._known)
            self._hashes[file] = self._hasher.submit(sha256, file.location)
        return self._tables[file]

    def public_names(self) -> dict[str, str]:
        """Reports get passed around, so they name no folder above the files they used."""
        paths = [path for path, _ in self._files]
        absolute = list(dict.fromkeys(path for path in paths if path.is_absolute()))
        names = {path: path.as_posix() for path in paths}
        folders = short_names([path.parent / "_" for path in absolute])
        distinct = len({path.name for path in absolute}) == len(absolute)
        for path, folder in zip(absolute, folders, strict=True):
            shown = path.parent.name if folder.startswith(path.anchor) else folder
            names[path] = path.name if distinct else f"{shown}/{path.name}"
        return {
            file.name: legible(names[path]) + file.name.removeprefix(str(path))
            for (path, _), file in self._files.items()
        }

    def inputs(self) -> tuple[InputFile, ...]:
        names = self.public_names()
        hashes = {source: digest.result() for source, digest in self._hashes.items()}
        tables = [
            InputFile(names.get(table.name, table.name), hashes.get(source), table.rows)
            for source, table in self._tables.items()
            if source != id(table)  # Its files are listed already.
        ]
        side_files = [
            InputFile(names[file.name], sha256(file.location), None)
            for file in dict.fromkeys([*self._side_files, *self._figure_files])
            if file not in self._tables
        ]
        for file, version in self._versions.items():
            check_unchanged(file, version)
        runs = [InputFile(r.name, None, None) for r in self._runs if not r.predictions]
        return (*tables, *side_files, *runs)
