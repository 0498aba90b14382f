"""From a config to the Predictions of each of its test sets, on a cluster."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.config.address import Address
from reportgen.config.schema import Config
from reportgen.config.test_sets import PLACEHOLDER
from reportgen.data import InputFile, Predictions
from reportgen.engine.cluster import Cluster
from reportgen.errors import ReportgenError
from reportgen.reading import notes
from reportgen.reading.columns.labels import natural_order
from reportgen.reading.columns.roles import find_column
from reportgen.reading.loader import Loader, open_loader
from reportgen.reading.parser import Tasks
from reportgen.reading.parts.assembly import read_test_set
from reportgen.reading.parts.datasets import Folders
from reportgen.reading.parts.settling import folder_of, folders_of
from reportgen.reading.sources.models import ModelSource, name_models
from reportgen.reading.sources.paths import short_names
from reportgen.reading.sources.solutions import without_solution
from reportgen.reading.table import Table
from reportgen.reading.test_sets import dividing
from reportgen.reading.test_sets.dividing import Sources, TestSetSource
from reportgen.reading.test_sets.reader import read_all, read_each
from reportgen.words import quote


def read_parts(cluster: Cluster, config: Config, tasks: Tasks) -> dict[str, Predictions]:
    folders, models = Folders(cluster), name_models(config)
    with open_loader(config, tasks) as loader:
        if not any(map(dividing.has_pattern, models)):
            models = without_solution(config, models, partial(_first_rows, folders, config))
        read, side_files = _read(folders, loader, models), loader.inputs.listed()
    public = loader.inputs.public_names() | _public_names(
        [folder.name for folder in folders.opened]
    )
    sizes = {folder: sum(own.rows for own in pieces) for folder, pieces in folders.opened.items()}
    inputs = *(InputFile(public[f.name], None, rows) for f, rows in sizes.items()), *side_files
    return {
        name: replace(own, inputs=inputs, notes=notes.with_public_names(own.notes, public))
        for name, own in read.items()
    }


def _first_rows(folders: Folders, config: Config, model: ModelSource, part: str) -> Table:
    return folders.first_rows(folders.pieces(folder_of(config, model.sources[part], model.key)))


def _public_names(folders: list[str]) -> dict[str, str]:
    """Reports get passed around, so they name no folder above those that they used."""
    names = {name: name for name in folders}
    absolute = [name for name in names if Path(name).is_absolute()]
    return names | dict(zip(absolute, short_names([Path(name) for name in absolute]), strict=True))


def _read(folders: Folders, loader: Loader, models: list[ModelSource]) -> dict[str, Predictions]:
    one = partial(read_test_set, folders)
    if any(_is_url_pattern(own) for model in models for own in model.sources.values()):
        return read_each(loader, _by_url(loader.config, models), one)
    return read_all(loader, models, one, partial(_by_column, folders))


def _is_url_pattern(source: Any) -> bool:
    return isinstance(source, Address) and PLACEHOLDER in source.secret


def _by_url(config: Config, models: list[ModelSource]) -> Sources:
    """A URL takes no glob, so `test_sets` lists the names."""
    dividing.refuse_column_beside_pattern(config)
    if not config.test_sets:
        raise config.mistake(("models",), f"With {PLACEHOLDER} in a URL, list the `test_sets`.")
    for model in models:
        if not (model.sources and all(map(_is_url_pattern, model.sources.values()))):
            problem = f"{model.name} lacks a URL with {PLACEHOLDER}, which others have. Add it."
            raise config.mistake(model.key, problem)

    def filled(name: str, source: Any) -> Any:
        return (
            Address(source.secret.replace(PLACEHOLDER, name)) if _is_url_pattern(source) else source
        )

    def on(name: str, model: ModelSource) -> ModelSource:
        entry = model.entry.model_copy(update={"validation": filled(name, model.entry.validation)})
        sources = {part: filled(name, own) for part, own in model.sources.items()}
        return replace(model, entry=entry, sources=sources)

    return {
        name: TestSetSource([on(name, m) for m in models], {"truth": filled(name, config.truth)})
        for name in config.test_sets
    }


def _by_column(folders: Folders, loader: Loader, models: list[ModelSource], name: str) -> Sources:
    config = loader.config
    for model in (model for model in models if not model.sources):
        problem = f"With `scheduler`, {model.name} needs rows to find {quote(name)} in."
        raise config.mistake(model.key, f"{problem} Give it a `file`.")
    labels = {}
    for use, folder in folders_of(config, models).items():
        if isinstance(use, ModelSource):
            continue
        if (column := find_column(folders.first_rows(folders.pieces(folder)), name)) is None:
            raise config.mistake(
                ("columns", "test_set"),
                f"{folder.name} has no column {quote(name)}. With `scheduler`, every folder must "
                "say which test set a row is in. Add the column.",
            )
        labels[use] = folders.divided(folder, column).keys()
        if "" in labels[use]:
            problem = f"{folder.name} has a blank in {quote(column)}. Give every row its test set."
            raise ReportgenError(problem)

    def having(label: str) -> list[ModelSource]:
        each = {
            m: {p: own for p, own in m.sources.items() if label in labels[m, p]} for m in models
        }
        return [replace(model, sources=sources) for model, sources in each.items() if sources]

    every = sorted({label for own in labels.values() for label in own}, key=natural_order)
    return {label: TestSetSource(having(label), {"where": {name: [label]}}) for label in every}
