"""What reading asks of a task."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from reportgen.config.columns import Columns as ColumnKeys
from reportgen.config.schema import Config
from reportgen.data import Chunk, Columns, Outputs, Setting
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import side_by_side
from reportgen.reading.columns.unused_columns import describe_unused_outputs
from reportgen.reading.quantiles.roles import without_quantiles
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.table import Column, Table


@dataclass(frozen=True, eq=False)
class Parser(ABC):
    """How one task reads these files. It changes nothing that it is given.

    A task must write `settle`, `target` and `outputs`. The other hooks have defaults, and all are
    grouped by the stage of reading that calls them.

    A missing value is NaN in a column of floats, and BLANK in one of whole numbers.
    """

    # These two matter where the config names the task; else both are taken to hold.
    needs_actual: ClassVar[bool] = True
    reads_labels: ClassVar[bool] = False
    # Whether a note points out columns that look like scores, and were not used.
    takes_scores: ClassVar[bool] = False
    reads_quantiles: ClassVar[bool] = False
    # Whether a list in a cell is its to read, and not a class or several targets.
    reads_lists: ClassVar[bool] = False
    # For a file that reports figures class by class.
    most_classes: ClassVar[float] = float("inf")
    # Why it cannot be read part by part on a cluster, if it cannot.
    in_parts: ClassVar[str | None] = None

    setting: Setting

    # Before the columns have roles. The hooks after the first need the task to be known.

    @classmethod
    def recognises(cls, config: Config, table: Table, truth: Table | None) -> bool:
        """Whether a model's table is plainly this task's, before its columns have roles.

        Such a task is then read as if the config named it.
        """
        return False

    @classmethod
    def reshape_truth(cls, config: Config, truth: Table, model: Table) -> Table:
        """Where several columns play one role: the truth's table, with one in their place."""
        return truth

    @classmethod
    def reshape(cls, config: Config, table: Table, keys: ColumnKeys, truth: Column | None) -> Table:
        """The same for a model's table, beside any actual values from another file."""
        return table

    @classmethod
    def columns_in(cls, config: Config, table: Table, columns: ColumnKeys) -> ColumnKeys:
        """Where the task is named: the config's columns, with those that it finds itself."""
        return columns

    @classmethod
    def to_items(
        cls, config: Config, tables: list[ModelTable], truth: ModelTable | None
    ) -> list[ModelTable] | None:
        """Where several rows make one item: tables with a row an item, which need no truth."""
        return None

    # Once they have roles: what holds for all the files.

    @classmethod
    def survey(cls, column: Column) -> Any:
        """On a cluster, if it `reads_lists`: what `settle` must know of some lists. These add."""
        raise NotImplementedError

    @classmethod
    @abstractmethod
    def settle(
        cls, config: Config, files: list[ResultFile]
    ) -> tuple[Self, list[ResultFile]] | None:
        """A parser, and the same files with their final roles; or None if they are another task's.

        Where the config names a task, only that one is asked, and it raises if they do not suit it.
        """

    @classmethod
    def setting_without_rows(cls, config: Config) -> Setting:
        """For models that have only reported figures."""
        return Setting()

    # Each file's values, or on a cluster each partition's.

    def has_target(self, file: ResultFile) -> bool:
        return file.has("actual")

    @abstractmethod
    def target(self, file: ResultFile) -> Columns:
        """The truth, from a file that `has_target`."""

    @abstractmethod
    def outputs(self, file: ResultFile, probabilities: bool) -> Outputs:
        """`probabilities` is false where other parts have shown that its scores are not."""

    def check_outputs(self, file: ResultFile, outputs: Outputs) -> None:
        """Raise for a fault that takes all of a model's rows to see, or else their extremes."""
        return

    def rows_lacking(self, counted: Sequence[Chunk]) -> list[int]:
        """For tables of counts that should be of the same rows: how many each lacks."""
        return [0] * len(counted)

    # Words for notes and messages.

    def describe(self, config: Config) -> str:
        """What it settled, to follow the sentence that names the task."""
        return ""

    def describe_unused(self, files: list[ResultFile]) -> list[str]:
        """Sentences on columns that it might have used, or used on an assumption."""
        return describe_unused_outputs(files, self.takes_scores)

    def show(self, value: Any) -> str:
        """A value of the target, for a message."""
        return f"{value:.8g}"

    def explain_mismatch(self, targets: Sequence[tuple[str, Columns]]) -> str | None:
        """A remedy, from the names and targets of two files that disagree."""
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class ReadableTask:
    """The part of a Task that reading uses."""

    name: str
    metrics: Catalogue
    parser: type[Parser]


Tasks = Mapping[str, ReadableTask]


def all_metrics(tasks: Tasks) -> Catalogue:
    return Catalogue.merged([task.metrics for task in tasks.values()])


def recognise_task(config: Config, tasks: Tasks, table: Table, truth: Table | None) -> str | None:
    """The first task whose parser `recognises` a model's table."""
    blank = Table(table.name, [])
    for name, task in tasks.items():
        # On a cluster, one that cannot run there is taken only if the config's keys ask for it.
        shown = (blank, None) if config.scheduler and task.parser.in_parts else (table, truth)
        if task.parser.recognises(config, *shown):
            return name
    return None


def settle_task(
    config: Config, tasks: Tasks, files: list[ResultFile]
) -> tuple[str, Parser, list[ResultFile]]:
    """The task, its parser, and the files with their final roles. Any truth file comes first."""
    if not (config.task and tasks[config.task].parser.reads_lists):
        files = side_by_side(config, files)
    for name in [config.task] if config.task else reversed(list(tasks)):
        parser = tasks[name].parser
        own = files if parser.reads_quantiles else [without_quantiles(config, f) for f in files]
        if settled := parser.settle(config, own):
            return name, *settled
    raise ReportgenError("The task of these files is not plain. Set `task` (or --task).")
