"""The files that a config names, each opened once and listed as an input."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

from reportgen.config.schema import Config
from reportgen.config.yaml_text import Key
from reportgen.reading.conventions import known_names
from reportgen.reading.figures import flatten, read_map, read_metrics
from reportgen.reading.formats import frame_table, open_table, sha256
from reportgen.reading.labels import spelling
from reportgen.reading.layout import MissingColumn, model_layout, truth_layout
from reportgen.reading.predictions import InputFile
from reportgen.reading.result_file import ResultFile
from reportgen.reading.sources import NamedModel, only_file, short_names
from reportgen.reading.table import Table


class Library:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._tables: dict[Path | int, Table] = {}
        self._figure_files: list[Path] = []
        self._hasher = ThreadPoolExecutor(1)
        self._hashes: dict[Path | int, Future[str]] = {}
        every = [config.columns, *(model.columns for model in config.models)]
        self._known = known_names(name for columns in every for name in columns.names())
        self._listed = {spelling(label) for label in config.labels or ()}

    def close(self) -> None:
        self._hasher.shutdown(wait=False, cancel_futures=True)

    def _checked(self, file: ResultFile) -> ResultFile:
        file.refuse_stray_rows(self._listed)
        file.layout.table.share_equal_columns(next(iter(self._tables.values())))
        return file

    @cached_property
    def truth(self) -> ResultFile | None:
        config = self.config
        if config.truth is None:
            return None
        table = self._table(config.truth, ("truth",), "the truth table")
        try:
            return self._checked(
                ResultFile(truth_layout(table, config.columns, config.slices), is_truth=True)
            )
        except MissingColumn as error:
            raise config.mistake(("columns", error.role), str(error)) from None

    def tested(self, model: NamedModel, part: str) -> ResultFile:
        """A model's predictions, or those of one of its runs or folds."""
        name = f"the table of {model.name}" + (f", {part}" if part != model.name else "")
        table = self._table(model.sources[part], (*model.key, model.entry.source_key), name)
        in_truth = set(self.truth.layout.roles if self.truth else ())
        return self._results(model, table, self.config.slices, in_truth)

    def validation(self, model: NamedModel) -> ResultFile:
        name = f"the validation table of {model.name}"
        table = self._table(model.entry.validation, (*model.key, "validation"), name)
        return self._results(model, table, [], set())

    def _results(
        self, model: NamedModel, table: Table, slices: list[str], elsewhere: set[str]
    ) -> ResultFile:
        entry, config = model.entry, self.config
        try:
            layout = model_layout(table, entry.columns.over(config.columns), slices, elsewhere)
        except MissingColumn as error:
            owner = model.key if getattr(entry.columns, error.role, None) else ()
            raise config.mistake((*owner, "columns", error.role), str(error)) from None
        return self._checked(ResultFile(layout, entry.transform))

    def params(self, model: NamedModel) -> dict[str, str]:
        params = model.entry.params
        if not isinstance(params, Path):
            return flatten(params or {})
        path = only_file(self.config, params, (*model.key, "params"))
        self._figure_files.append(path)
        return read_map(self.config.folder / path, str(path))

    def reported(self, model: NamedModel) -> dict[str, float]:
        path = model.entry.metrics_file
        if path is None:
            return {}
        self._figure_files.append(path)
        return read_metrics(self.config.folder / path, str(path), self.config.encoding)

    def _table(self, source: Any, key: Key, frame_name: str) -> Table:
        if not isinstance(source, Path):
            if id(source) not in self._tables:
                self._tables[id(source)] = frame_table(source, frame_name)
            return self._tables[id(source)]
        path = only_file(self.config, source, key)
        if path not in self._tables:
            full = self.config.folder / path
            self._tables[path] = open_table(full, str(path), self.config.encoding, self._known)
            self._hashes[path] = self._hasher.submit(sha256, full)
        return self._tables[path]

    def public_names(self) -> dict[str, str]:
        """Reports get passed around, so they name no folder above the files they used."""
        paths = [path for path in (*self._tables, *self._figure_files) if isinstance(path, Path)]
        absolute = list(dict.fromkeys(path for path in paths if path.is_absolute()))
        names = {str(path): path.as_posix() for path in paths}
        folders = short_names([path.parent / "_" for path in absolute])
        distinct = len({path.name for path in absolute}) == len(absolute)
        for path, folder in zip(absolute, folders, strict=True):
            shown = path.parent.name if folder.startswith(path.anchor) else folder
            names[str(path)] = path.name if distinct else f"{shown}/{path.name}"
        return names

    def inputs(self) -> tuple[InputFile, ...]:
        names = self.public_names()
        hashes = {source: digest.result() for source, digest in self._hashes.items()}
        tables = [
            InputFile(names.get(table.name, table.name), hashes.get(source), table.rows)
            for source, table in self._tables.items()
        ]
        figures = [
            InputFile(names[str(path)], sha256(self.config.folder / path), None)
            for path in dict.fromkeys(self._figure_files)
        ]
        return (*tables, *figures)
