"""From a config's folders to what their columns mean, without moving a row."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.address import Address
from reportgen.config.columns import Columns
from reportgen.config.schema import Config
from reportgen.config.yaml_text import Key
from reportgen.errors import ReportgenError
from reportgen.reading.align.design import check_slices_exist
from reportgen.reading.columns.attributes import slice_key
from reportgen.reading.columns.ids import comparable, loose_keys, to_ids
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import beside_truth, find_column
from reportgen.reading.gathering import Part
from reportgen.reading.loader import Loader
from reportgen.reading.parser import Parser, recognise_task, settle_task
from reportgen.reading.parts.datasets import (
    Dataset,
    Folders,
    check_as_stored,
    check_same_types,
    count_values,
)
from reportgen.reading.parts.folder import Folder, Piece
from reportgen.reading.parts.reader import Reader, columns_parsed, columns_read, with_table
from reportgen.reading.parts.slicing import Slicer, slicers
from reportgen.reading.quantiles.rows import refuse_in_parts
from reportgen.reading.result_files import tested_file, truth_file, validation_file
from reportgen.reading.shapes.long import could_name_models, names_seeds
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.values import MOST_CATEGORIES, is_plain
from reportgen.reading.shapes.views import view
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.sources.paths import only_file
from reportgen.reading.table import Table
from reportgen.words import quote, quote_all

# What a dataset is of: a model's run or fold, a model's validation rows, or the truth.
Use = Part | ModelSource | None


@dataclass(frozen=True, eq=False)
class Settled:
    task: str
    parser: Parser
    datasets: dict[Use, Dataset]
    # With their final roles.
    files: dict[Use, ResultFile]
    readers: dict[Use, Reader]


def folder_of(config: Config, source: Any, key: Key) -> Folder:
    if isinstance(source, Address):
        return Folder(str(source), source)
    path: Path = only_file(config, source, key, None)
    return Folder(str(path), (config.folder / path).resolve())


def folders_of(config: Config, models: list[ModelSource]) -> dict[Use, Folder]:
    """The truth comes first, and validation rows last."""
    found: dict[Use, Folder] = {}
    if config.truth is not None:
        found[None] = folder_of(config, config.truth, ("truth",))
    for model in models:
        for name, source in model.sources.items():
            found[model, name] = folder_of(config, source, model.files_key)
    for model in (model for model in models if model.entry.validation is not None):
        found[model] = folder_of(config, model.entry.validation, (*model.key, "validation"))
    return found


def settle(folders: Folders, loader: Loader, models: list[ModelSource]) -> Settled:
    config = loader.config
    pieces = {use: _pieces(folders, config, own) for use, own in folders_of(config, models).items()}
    first_rows = {use: folders.first_rows(own) for use, own in pieces.items()}
    for table in first_rows.values():
        refuse_in_parts(table)
    loader = _with_task(loader, first_rows)
    config = loader.config
    keys = {use: _keys(loader, use, table) for use, table in first_rows.items()}
    _refuse_reshaping(loader, first_rows, keys)
    items = {use: _item_keys(loader, keys[use], table) for use, table in first_rows.items() if use}
    for use, table in first_rows.items():
        # Items have no column of attempts, which must not then be taken for one of models.
        if use and items[use] and (attempts := find_column(table, keys[use].repeat or "")):
            table.reserved |= {attempts}
    files = _with_roles(loader, first_rows, keys | {use: own for use, own in items.items() if own})
    datasets = {
        use: count_values(folders.cluster, loader, pieces[use], first_rows[use], file)
        for use, file in files.items()
    }
    task, parser, settled = settle_task(config, loader.tasks, [d.file for d in datasets.values()])
    files, by_attribute = dict(zip(datasets, settled, strict=True)), _slicers(config, datasets)
    readers = {}
    for use, dataset in datasets.items():
        check_as_stored(files[use], dataset.file.table)
        own = {key: each[dataset] for key, each in by_attribute.items() if dataset in each}
        columns = columns_parsed(with_table(files[use], dataset.first_rows), parser)
        columns += [slicer.column for slicer in own.values()]
        if makes_items := bool(use and items[use]):
            columns += _telling_rows_apart(loader, dataset.first_rows, keys[use])
        check_same_types(dataset.pieces, columns)
        file = with_table(files[use], Table(dataset.name, []))
        example = pa.table(dataset.first_rows.read(list(dict.fromkeys(columns)))).take([0])
        readers[use] = Reader(file, example, keys[use], makes_items, own, dataset.text_ids)
    _check_ids_alike(config, datasets)
    return Settled(task, parser, datasets, files, readers)


def _pieces(folders: Folders, config: Config, folder: Folder) -> list[Piece]:
    """On a cluster, `where` only ever picks a test set, by a column that `test_sets` checked."""
    pieces = folders.pieces(folder)
    for name, (label,) in (config.where or {}).items():
        column = find_column(folders.first_rows(pieces), name)
        if column and not (pieces := folders.divided(folder, column).get(label, [])):
            raise ReportgenError(f"{folder.name} has no row of this test set. Add them.")
    return pieces


def _with_task(loader: Loader, first_rows: dict[Use, Table]) -> Loader:
    """A task that a cluster cannot run is refused where the config asks for it."""
    config, tasks = loader.config, loader.tasks
    table = next(table for use, table in first_rows.items() if use)
    task = config.task or recognise_task(config, tasks, table, first_rows.get(None))
    if task and (why := tasks[task].parser.in_parts):
        problem = f"`task: {task}` cannot be combined with `scheduler`: {why}. Remove one."
        raise config.mistake(("scheduler",), problem)
    return loader.implying({"task": task})


def _model(use: Part | ModelSource) -> ModelSource:
    return use if isinstance(use, ModelSource) else use[0]


def _keys(loader: Loader, use: Use, table: Table) -> Columns:
    config = loader.config
    if use is None:
        return config.columns
    with loader.blaming_columns(model := _model(use)):
        return loader.parser.columns_in(config, table, model.columns(config))


def _refuse_reshaping(
    loader: Loader, first_rows: dict[Use, Table], keys: dict[Use, Columns]
) -> None:
    """Workers read the columns as they are stored, so the task cannot gather several into one."""
    config, parser, truth = loader.config, loader.parser, first_rows.get(None)
    name = ModelTable(truth, config.columns).actual if truth else None
    for use, table in first_rows.items():
        if use is None:
            model = next(own for other, own in first_rows.items() if other)
            reshaped = parser.reshape_truth(config, table, model)
        else:
            actual = truth.column(name) if truth and name and isinstance(use, tuple) else None
            reshaped = parser.reshape(config, table, keys[use], actual)
        if gathered := [own for own in table.names if own not in reshaped.names]:
            raise ReportgenError(
                f"{table.name} spreads its labels or their scores over {quote_all(gathered)}, "
                "which `scheduler` does not gather. Save a row’s labels as one list, and its "
                "scores as one list in the order of `labels`; or remove `scheduler`."
            )


def _item_keys(loader: Loader, keys: Columns, table: Table) -> Columns | None:
    """Where the task makes one item of an id's rows: the keys for a table of items."""
    # One row, since some of an id's rows may look faulty without the rest.
    given = ModelTable(table, keys, tuple(loader.config.slice_columns)).taking(np.arange(1))
    with loader.blaming_columns():
        items = loader.parser.to_items(loader.config, [given], None)
    return items[0].columns if items else None


def _telling_rows_apart(loader: Loader, first_rows: Table, keys: Columns) -> list[str]:
    """The columns that may show an id's rows to be more than attempts at one item."""
    first_rows.load(first_rows.names)

    def make_one_item(table: Table) -> None:
        # Every column of one row would pass for a category, so none is offered as one.
        given = ModelTable(view(table, categories=[]), keys, tuple(loader.config.slice_columns))
        loader.parser.to_items(loader.config, [given.taking(np.zeros(2, int))], None)

    def may_divide(name: str) -> bool:
        if not is_plain(first_rows, name):
            return False
        few = len(pc.unique(first_rows.column(name).values)) <= MOST_CATEGORIES
        return few or could_name_models(name) or names_seeds(name)

    wanted = {find_column(first_rows, name) for name in keys.names()}
    wanted |= set(columns_read(first_rows, make_one_item))
    return [name for name in first_rows.names if name in wanted or may_divide(name)]


def _with_roles(
    loader: Loader, first_rows: dict[Use, Table], keys: dict[Use, Columns]
) -> dict[Use, ResultFile]:
    config, files = loader.config, dict[Use, ResultFile]()
    for use, table in first_rows.items():
        if use is None:
            files[use] = truth_file(loader, table, keys[use])
        elif isinstance(use, ModelSource):
            files[use] = validation_file(loader, use, table, keys[use])
        else:
            files[use] = tested_file(loader, use[0], table, keys[use], files.get(None))
        if files[use].has("repeat"):
            raise config.mistake(
                ("columns", "repeat"),
                "`columns.repeat` cannot be combined with `scheduler`: repeated cross-validation "
                "numbers all the rows in memory. Remove one.",
            )
    tested = [use for use in files if not isinstance(use, ModelSource)]
    return files | dict(zip(tested, beside_truth([files[use] for use in tested]), strict=True))


def _slicers(config: Config, datasets: dict[Use, Dataset]) -> dict[str, dict[Dataset, Slicer]]:
    """Each dataset's slicer, for each slice and for the fold."""
    found, every = {}, datasets.values()
    check_slices_exist(config, [own.file for own in every])
    for name in config.slice_columns:
        columns = {own: own.file.slices[name] for own in every if name in own.file.slices}
        found[slice_key(name)] = slicers(f"The {slice_key(name)}", columns, in_ranges=True)
    if columns := {own: own.file.roles["fold"] for own in every if own.file.has("fold")}:
        found["fold"] = slicers("`columns.fold`", columns, in_ranges=False)
    return found


def _check_ids_alike(config: Config, datasets: dict[Use, Dataset]) -> None:
    """A moment that is written in two ways has two hashes, so it would be dropped or leak."""
    tested = [own for use, own in datasets.items() if not isinstance(use, ModelSource)]
    if config.missing == "drop" or (None in datasets and not config.paired):
        _check_written_alike(tested, "id")
    for model in (use for use in datasets if isinstance(use, ModelSource)):
        tested = [datasets[use] for use in (None, (model, model.name)) if use in datasets]
        for role in ("id", "group"):
            _check_written_alike([*tested, datasets[model]], role)


def _check_written_alike(datasets: list[Dataset], role: str) -> None:
    compared = [own for own in datasets if own.file.has(role)]
    tables = [replace(own.first_rows, text_ids=own.text_ids) for own in compared]
    ids = [to_ids(t.column(d.file.roles[role])) for t, d in zip(tables, compared, strict=True)]
    ids = [own.drop_null() for own in ids]
    for dataset, own, alike in zip(compared, ids, comparable(ids), strict=True):
        if len(unlike := np.flatnonzero(loose_keys(own) != loose_keys(alike))):
            raise ReportgenError(
                f"{dataset.name} has {role}s that can be written in several ways, such as "
                f"{quote(own[int(unlike[0])].as_py())}, and `scheduler` matches {role}s as "
                "they are written. Save them in one way in every file."
            )
