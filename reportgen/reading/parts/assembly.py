"""From a config to Predictions whose rows stay on the cluster."""

from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.config.address import Address
from reportgen.config.schema import Config
from reportgen.data import Design, InputFile, Predictions, Run
from reportgen.engine.cluster import Cluster
from reportgen.engine.partitioned import Blocking, PartitionedTestSet
from reportgen.errors import ReportgenError
from reportgen.reading import notes
from reportgen.reading.align.design import check_same_design
from reportgen.reading.align.validation import not_held_out
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.loader import Loader
from reportgen.reading.parser import Parser, Tasks, settle_task
from reportgen.reading.parts.datasets import Dataset, open_dataset
from reportgen.reading.parts.folder import Folder
from reportgen.reading.parts.reader import Reader, slicers
from reportgen.reading.parts.scan import Scanned, difference, scan_dataset, shared_with
from reportgen.reading.sources.models import ModelSource, check_validation_has_test, name_models
from reportgen.reading.sources.paths import only_file, short_names
from reportgen.reading.table import Table

# A model, and the key that names the folder: `file` or `validation`.
Use = tuple[ModelSource, str]


def read_parts(cluster: Cluster, config: Config, tasks: Tasks) -> Predictions:
    sources, datasets = name_models(config), {}
    named = Table(config.title, [], lambda names: {})
    own = (name for name, task in tasks.items() if task.parser.recognises(config, named, None))
    config = config.implying({"task": config.task or next(own, None)})
    if config.task and (why := tasks[config.task].parser.in_parts):
        problem = f"`task: {config.task}` cannot be combined with `scheduler`: {why}. Remove one."
        raise config.mistake(("scheduler",), problem)
    with closing(Loader(config, tasks)) as loader:
        models = {source: loader.model(source) for source in sources}
        side_files = loader.inputs()
        check_validation_has_test(config, sources)
        for (source, key), folder in _folders(config, sources).items():
            slices = config.slice_columns if key == "file" else []
            datasets[source, key] = open_dataset(cluster, loader, source, folder, slices)
    files = [dataset.file for dataset in datasets.values()]
    for role in ("weight", "group"):
        check_same_design(config, role, [(file.name, file.has(role)) for file in files])
    task, parser, files = settle_task(config, tasks, files)
    readers = _readers(config, parser, datasets, files)
    scanned = {use: scan_dataset(cluster, datasets[use], readers[use]) for use in datasets}
    sharing, first = _with_the_same_rows(config, scanned), next(iter(readers.values()))
    design = Design(
        paired=sum(uses[0][1] == "file" for uses in sharing) == 1,
        grouped="group" in first.roles,
        weighted="weight" in first.roles,
        slices={name: slicer.names for name, slicer in first.slicers.items()},
    )
    # By name, so that the order of the models does not change anyone's resamples.
    by_name = sorted(sharing, key=lambda uses: min((key, source.name) for source, key in uses))
    for stream, uses in enumerate(by_name):
        test_set = _test_set(cluster, config, design, [scanned[use] for use in uses], stream)
        for place, (source, key) in enumerate(uses):
            run = Run.on(test_set, place, scanned[source, key].outputs, parser.setting)
            given: Any = {"runs": {source.name: run}} if key == "file" else {"validation": run}
            models[source] = replace(models[source], **given)

    public = _public_names([dataset.name for dataset in datasets.values()])
    tested = {dataset.name for (_, key), dataset in datasets.items() if key == "file"}
    matching = "Rows matched by checksums of their ids and actual values."
    inferred = (
        *notes.describe_files(config, task, parser, files, public),
        *notes.describe_unused(
            parser, [readers[use].file(datasets[use].first_rows) for use in datasets]
        ),
        *notes.describe_tables([replace(d.file, table=d.first_rows) for d in datasets.values()]),
        *[matching if config.paired else notes.NOT_PAIRED] * (len(tested) > 1),
    )
    parts = dict.fromkeys(InputFile(public[d.name], None, d.rows) for d in datasets.values())
    inputs = *parts, *side_files
    return Predictions(task, parser.setting, design, (*models.values(),), inputs, inferred)


def _folders(config: Config, models: list[ModelSource]) -> dict[Use, Folder]:
    """All the test rows come first."""
    folders = {}
    for key, model in product(("file", "validation"), models):
        given = getattr(model.entry, key)
        if isinstance(given, Address):
            folders[model, key] = Folder(str(given), given)
        elif given is not None:
            path = only_file(config, given, (*model.key, key), None)
            folders[model, key] = Folder(str(path), (config.folder / path).resolve())
    return folders


def _public_names(folders: list[str]) -> dict[str, str]:
    """Reports get passed around, so they name no folder above those that they used."""
    names = {name: name for name in folders}
    absolute = [name for name in names if Path(name).is_absolute()]
    return names | dict(zip(absolute, short_names([Path(name) for name in absolute]), strict=True))


def _readers(
    config: Config, parser: Parser, datasets: dict[Use, Dataset], files: list[ResultFile]
) -> dict[Use, Reader]:
    tested = [dataset for (_, key), dataset in datasets.items() if key == "file"]
    by_slice = {name: slicers(name, tested) for name in config.slice_columns}
    text_roles = frozenset(role for dataset in datasets.values() for role in dataset.text_roles)
    readers = {}
    for place, (use, file) in enumerate(zip(datasets, files, strict=True)):
        cut = {name: by_slice[name][place] for name in by_slice if place < len(tested)}
        readers[use] = Reader(file.roles, file.guessed, file.class_columns, parser, cut, text_roles)
    return readers


def _with_the_same_rows(config: Config, scanned: dict[Use, Scanned]) -> list[list[Use]]:
    """Each list makes one test set, which pairs its runs."""
    sharing: list[list[Use]] = []
    for (model, key), folder in scanned.items():
        alike = [uses for uses in sharing if uses[0][1] == key]
        if key == "validation":
            if shared := shared_with(scanned[model, "file"], folder):
                raise not_held_out(config, model, f"shares {shared} with the test rows")
            alike = [uses for uses in alike if not difference(scanned[uses[0]], folder)]
        elif not config.paired:
            alike = []
        elif alike and (problem := difference(scanned[alike[0][0]], folder)):
            raise ReportgenError(problem)
        if alike:
            alike[0].append((model, key))
        else:
            sharing.append([(model, key)])
    return sharing


def _test_set(
    cluster: Cluster, config: Config, design: Design, folders: list[Scanned], stream: int
) -> PartitionedTestSet:
    scan = folders[0].scan
    assert scan.units is not None
    assert scan.by_block is not None
    rows, units = int(scan.by_block.sum()), scan.units.hashes
    blocking = Blocking(None, scan.by_block, (scan.weight or rows) / rows)
    if len(units) <= len(scan.by_block):
        blocking = replace(blocking, few=units, by_block=np.ones(len(units), int))
    return PartitionedTestSet(
        design=design,
        rows=rows,
        blocks=blocking.blocks,
        seed=(config.seed, stream),
        confidence_level=config.confidence_level,
        cluster=cluster,
        partitions=[folder.partitions for folder in folders],
        blocking=blocking,
        groups=scan.units,
    )
