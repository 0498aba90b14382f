"""From a config's folders to what their columns mean, without moving a row."""

from dataclasses import dataclass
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
from reportgen.reading.columns.ids import comparable, to_ids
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
from reportgen.reading.parts.reader import Reader, columns_parsed, with_table
from reportgen.reading.parts.slicing import Slicer, slicers
from reportgen.reading.quantiles.rows import refuse_in_parts
from reportgen.reading.result_files import tested_file, truth_file, validation_file
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.sources.paths import only_file
from reportgen.reading.table import Table
from reportgen.words import quote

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
    items = {use: _item_keys(loader, keys[use], table) for use, table in first_rows.items() if use}
    files = _with_roles(loader, first_rows, keys | {use: own for use, own in items.items() if own})
    datasets = {
        use: count_values(folders.cluster, loader, pieces[use], first_rows[use], file)
        for use, file in files.items()
    }
    task, parser, settled = settle_task(config, loader.tasks, [d.file for d in datasets.values()])
    files, by_attribute = dict(zip(datasets, settled, strict=True)), _slicers(config, datasets)
    text_roles = frozenset(role for dataset in datasets.values() for role in dataset.text_roles)
    readers = {}
    for use, dataset in datasets.items():
        check_as_stored(files[use], dataset.file.table)
        own = {key: each[dataset] for key, each in by_attribute.items() if dataset in each}
        columns = columns_parsed(with_table(files[use], dataset.first_rows), parser)
        columns += [slicer.column for slicer in own.values()]
        columns += _telling_rows_apart(dataset.first_rows, keys[use]) if use and items[use] else []
        check_same_types(dataset.pieces, columns)
        file = with_table(files[use], Table(dataset.name, [], lambda names: {}))
        readers[use] = Reader(file, list(dict.fromkeys(columns)), keys[use], own, text_roles)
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


def _item_keys(loader: Loader, keys: Columns, table: Table) -> Columns | None:
    """Where the task makes one item of an id's rows: the keys for a table of items."""
    # One row, since some of an id's rows may look faulty without the rest.
    given = ModelTable(table, keys, tuple(loader.config.slice_columns)).taking(np.arange(1))
    with loader.blaming_columns():
        items = loader.parser.to_items(loader.config, [given], None)
    return items[0].columns if items else None


def _telling_rows_apart(first_rows: Table, keys: Columns) -> list[str]:
    """The columns that may show an id's rows to be more than attempts at one item."""
    first_rows.load(first_rows.names)
    named = {find_column(first_rows, name) for name in keys.names()}

    def recurs(values: pa.ChunkedArray) -> bool:
        plain = not (pa.types.is_nested(values.type) or pa.types.is_floating(values.type))
        return plain and len(pc.unique(values)) < len(values)

    return [n for n in first_rows.names if n in named or recurs(first_rows.column(n).values)]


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
    """Ids that are written in two ways go to two partitions, where both would be dropped."""
    tested = [own for use, own in datasets.items() if not isinstance(use, ModelSource)]
    ids = [to_ids(own.first_rows.column(own.file.roles["id"])) for own in tested]
    for dataset, own, alike in zip(tested, ids, comparable(ids), strict=True):
        may_lose = config.missing == "drop" or (None in datasets and not config.paired)
        if may_lose and not own.cast(alike.type).equals(alike):
            raise ReportgenError(
                f"{dataset.name} has ids that can be written in several ways, such as "
                f"{quote(own[0].as_py())}, and `scheduler` matches ids as they are written. Save "
                "them in one way in every file."
            )
