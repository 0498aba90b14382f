"""A test set's config, and the tables that it names."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

from reportgen.config.schema import Config
from reportgen.config.yaml_text import Key
from reportgen.data.training_log import TrainingLog
from reportgen.metrics.catalogue import Catalogue
from reportgen.reading.columns.roles import MissingColumn
from reportgen.reading.logs.files import read_logs
from reportgen.reading.parser import Parser, Tasks, all_metrics
from reportgen.reading.reported.figures import Reported
from reportgen.reading.sources.git import Revision
from reportgen.reading.sources.inputs import Inputs
from reportgen.reading.sources.mlflow_tables import last_logged
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.sources.paths import LocalFile
from reportgen.reading.table import Table


@dataclass(frozen=True, eq=False)
class Loader:
    """Its copies, each with more of the config settled, share the open files and the notes."""

    config: Config
    tasks: Tasks
    # Of all the tasks.
    metrics: Catalogue
    inputs: Inputs
    notes: list[str] = field(default_factory=list)
    # From a file's table to one test set's part of it.
    select: Callable[[Table], Table] | None = None
    # That test set's figures by the entry's name, where a table of them was divided already.
    figures: Mapping[str, list[Reported]] = field(default_factory=dict)
    _selected: dict[Table, Table] = field(default_factory=dict)
    _logs: dict[tuple[LocalFile, str], list[TrainingLog]] = field(default_factory=dict)

    def implying(self, keys: Mapping[str, Any]) -> Self:
        return replace(self, config=self.config.implying(keys))

    def within(
        self, select: Callable[[Table], Table] | None, figures: Mapping[str, list[Reported]]
    ) -> Self:
        """For one of several test sets."""
        return replace(self, select=select, figures=figures, _selected={})

    @property
    def parser(self) -> type[Parser]:
        """That of the task, where it is known."""
        return self.tasks[self.config.task].parser if self.config.task else Parser

    @property
    def reads_labels(self) -> bool:
        return not self.config.task or self.parser.reads_labels

    def note(self, *sentences: str) -> None:
        self.notes.extend(sentence for sentence in sentences if sentence not in self.notes)

    def truth_table(self) -> Table:
        return self._table(self.config.truth, ("truth",), "the truth table", None)

    def tested_table(self, model: ModelSource, part: str) -> Table:
        """An entry's predictions, or those of one of its runs or folds."""
        name = f"the table of {model.name}" + (f", {part}" if part != model.name else "")
        source = model.sources[part]
        table = self._table(source, model.files_key, name, model.revision)
        if isinstance(source, LocalFile) and source.appended:
            return last_logged(table, model.columns(self.config), model.where(self.config))
        return table

    def first_table(self, model: ModelSource) -> Table:
        return self.tested_table(model, next(iter(model.sources)))

    def table_of(self, model: ModelSource) -> Table:
        """An entry's one file as a table, whatever it holds."""
        source = getattr(model.entry, model.entry.source_key)
        return self._table(source, model.files_key, f"the table of {model.name}", model.revision)

    def validation_table(self, model: ModelSource) -> Table:
        name = f"the validation table of {model.name}"
        return self._table(model.entry.validation, (*model.key, "validation"), name, model.revision)

    def _table(self, source: Any, key: Key, frame_name: str, revision: Revision | None) -> Table:
        table = self.inputs.table(source, key, frame_name, revision)
        if self.select and table not in self._selected:
            self._selected[table] = self.select(table)
        return self._selected.get(table, table)

    def file(self, model: ModelSource, key: str) -> LocalFile:
        """The one that an entry names under this key."""
        return self.inputs.file(getattr(model.entry, key), (*model.key, key), model.revision)

    def logs(self, model: ModelSource, key: str) -> list[TrainingLog]:
        """Each run's, in the file or folder that an entry names under this key."""
        file = self.file(model, key)
        # Where the entry has other results, `where` is for those.
        where = model.where(self.config) if key == model.entry.source_key else {}
        if (read := (file, repr(where))) not in self._logs:
            encoding = self.config.encoding
            self._logs[read] = read_logs(file.location, file.name, encoding, self.metrics, where)
            if file.location.is_file():
                self.inputs.list_file(file)
        return self._logs[read]

    @contextmanager
    def blaming_columns(self, model: ModelSource | None = None) -> Iterator[None]:
        """The message on a missing column gains the line of the config that names it."""
        try:
            yield
        except MissingColumn as error:
            owner = model.key if model and getattr(model.entry.columns, error.role, None) else ()
            raise self.config.mistake((*owner, "columns", error.role), str(error)) from None


@contextmanager
def open_loader(config: Config, tasks: Tasks) -> Iterator[Loader]:
    with closing(Inputs(config)) as inputs:
        yield Loader(config, tasks, all_metrics(tasks), inputs)
