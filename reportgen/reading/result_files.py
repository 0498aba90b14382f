"""Each table of rows as a ResultFile: its columns get their roles, and are read."""

from dataclasses import replace

from reportgen.config.columns import Columns
from reportgen.reading.columns import roles
from reportgen.reading.columns.guessing.suggestions import no_actual
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.loader import Loader
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.table import Table


def truth_file(loader: Loader, table: Table, columns: Columns) -> ResultFile:
    columns = columns.model_copy(update={"model": None})
    with loader.blaming_columns():
        return _loaded(loader, roles.truth_roles(table, columns, loader.config.slice_columns))


def tested_file(
    loader: Loader, model: ModelSource, table: Table, columns: Columns, truth: ResultFile | None
) -> ResultFile:
    config, elsewhere = loader.config, {"actual", *truth.roles} if truth else set()
    # A cluster shows only each folder's first rows, whose values need not be alike.
    comparable = None if model.entry.transform or config.scheduler else truth
    with loader.blaming_columns(model):
        file = roles.model_roles(table, columns, config.slice_columns, elsewhere, comparable)
    return _of_model(loader, model, file, has_truth=truth is not None)


def validation_file(
    loader: Loader, model: ModelSource, table: Table, columns: Columns
) -> ResultFile:
    with loader.blaming_columns(model):
        file = roles.model_roles(table, columns, [], set())
    return _of_model(loader, model, file, has_truth=False)


def _of_model(loader: Loader, model: ModelSource, file: ResultFile, has_truth: bool) -> ResultFile:
    if loader.parser.needs_actual and not (has_truth or file.has("actual")):
        raise no_actual(file)
    return _loaded(loader, replace(file, transform=model.entry.transform))


def _loaded(loader: Loader, file: ResultFile) -> ResultFile:
    file = roles.loaded(file)
    file.table.share_equal_columns(loader.inputs.first_table or file.table)
    return file
