"""From a config to Predictions, and Runs whose rows stay on the cluster."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.cluster.checks import check_no_repeats, difference, shared_with
from reportgen.cluster.datasets import Dataset, open_dataset
from reportgen.cluster.engine import Engine
from reportgen.cluster.parts import Folder
from reportgen.cluster.runs import ClusterRun
from reportgen.cluster.samples import ClusterSample, sample_of
from reportgen.cluster.slicing import slicers
from reportgen.cluster.source import Source, scanned
from reportgen.config.address import Address
from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.evaluation.runs import Run
from reportgen.metrics.batch import Setting
from reportgen.reading import notes
from reportgen.reading.classes import Classes, settle_classes
from reportgen.reading.columns.unused_columns import describe_unused_scores
from reportgen.reading.loader import Loader
from reportgen.reading.predictions import InputFile, Model, Predictions, Results
from reportgen.reading.sources.models import ModelSource, name_models, short_names
from reportgen.reading.sources.paths import only_file
from reportgen.reading.task import is_regression
from reportgen.words import quote

MOST_CLASSES = 1000
# A model, and whether these are its test rows or its validation rows.
Role = tuple[ModelSource, str]


def read_parts(engine: Engine, config: Config) -> tuple[Predictions, dict[Results, Run]]:
    named = name_models(config)
    with closing(Loader(config)) as loader:
        models = {
            m: Model(m.name, m.entry, loader.params(m), reported=loader.reported(m)) for m in named
        }
        side_files = loader.inputs()
    folders = _folders(config, named)
    datasets = {
        (model, key): open_dataset(engine, config, model, own, config.slices * (key == "file"))
        for (model, key), own in folders.items()
    }
    _check_same_design(config, list(datasets.values()))
    classes = _classes(config, list(datasets.values()))
    sources = _sources(engine, config, datasets, classes)
    runs: dict[Results, Run] = {}
    for (model, key), sample in _samples(engine, config, sources).items():
        source = sources[model, key]
        results = Results(sample.rows, source.outputs)
        runs[results] = ClusterRun(
            batch=source.sketch.rows.batch, sample=sample, source=source, sketch=source.sketch
        )
        if key == "file":
            models[model].runs[model.name] = results
        else:
            models[model] = replace(models[model], validation=results)

    public = _public_names(list(folders.values()))
    tested = {source.name for (_, key), source in sources.items() if key == "file"}
    matching = ["Rows matched by checksums of their ids and actual values."] * (len(tested) > 1)
    if not config.paired and len(tested) > 1:
        matching = notes.describe_matching(False, True, len(tested), False)
    inputs = dict.fromkeys(InputFile(public[own.name], None, own.rows) for own in sources.values())
    predictions = Predictions(
        setting=classes.setting if classes else Setting("regression"),
        classes=tuple(classes.names) if classes else (),
        models=tuple(models.values()),
        inputs=(*inputs, *side_files),
        inferred=(
            notes.describe_task(config, classes),
            *notes.describe_columns([source.file for source in sources.values()], public),
            *(describe_unused_scores([own.file for own in sources.values()]) if classes else []),
            *matching,
        ),
        unknown_classes=classes.unknown if classes else (),
    )
    return predictions, runs


def _folders(config: Config, models: list[ModelSource]) -> dict[Role, Folder]:
    """All the test rows come first."""

    def folder(model: ModelSource, key: str, given: Any) -> Folder:
        if isinstance(given, Address):
            return Folder(str(given), given)
        path = only_file(config, given, (*model.key, key), None)
        return Folder(str(path), (config.folder / path).resolve())

    for model in models:
        if model.entry.validation is not None and model.entry.file is None:
            raise config.mistake(
                (*model.key, "validation"),
                f"{model.name} has no predictions to apply a threshold to. Remove `validation`.",
            )
    return {
        (model, key): folder(model, key, given)
        for key in ("file", "validation")
        for model in models
        if (given := getattr(model.entry, key)) is not None
    }


def _public_names(folders: list[Folder]) -> dict[str, str]:
    """Reports get passed around, so they name no folder above those that they used."""
    names = {folder.name: folder.name for folder in folders}
    absolute = [name for name in names if Path(name).is_absolute()]
    return names | dict(zip(absolute, short_names([Path(own) for own in absolute]), strict=True))


def _check_same_design(config: Config, datasets: list[Dataset]) -> None:
    for role in ("weight", "group"):
        lacking = [dataset.name for dataset in datasets if not dataset.outline.has(role)]
        if 0 < len(lacking) < len(datasets):
            raise config.mistake(
                ("columns",),
                f"`columns.{role}` is given for some files, but not for {lacking[0]}. "
                "Name it in the shared `columns`.",
            )


def _classes(config: Config, datasets: list[Dataset]) -> Classes | None:
    files = [dataset.outline for dataset in datasets]
    if is_regression(config, files):
        return None
    for dataset in datasets:
        roles = dataset.outline.layout.roles
        for column in (roles[role] for role in ("actual", "predicted") if role in roles):
            value_counts = dataset.value_counts[column]
            if not value_counts.complete or len(value_counts.values) > MOST_CLASSES:
                raise ReportgenError(
                    f"{dataset.name}, column {quote(column)}: with `scheduler`, the limit is "
                    f"{MOST_CLASSES:,} classes, and there are more labels. If these are ids, name "
                    "another column; if they are amounts, set `task: regression`."
                )
    return settle_classes(config, files)


def _sources(
    engine: Engine, config: Config, datasets: dict[Role, Dataset], classes: Classes | None
) -> dict[Role, Source]:
    tested = [dataset for (_, key), dataset in datasets.items() if key == "file"]
    cutters = {name: slicers(name, tested) for name in config.slices}
    text_roles = frozenset(role for dataset in datasets.values() for role in dataset.text_roles)
    sources = {}
    for role, dataset in datasets.items():
        own = {name: each[dataset] for name, each in cutters.items() if dataset in each}
        sources[role] = scanned(engine, dataset, classes, own, text_roles)
        check_no_repeats(engine, sources[role])
    return sources


def _samples(
    engine: Engine, config: Config, sources: dict[Role, Source]
) -> dict[Role, ClusterSample]:
    """Sources with the same rows share a Sample, which pairs them."""
    samples: dict[Role, ClusterSample] = {}
    for (model, key), source in sources.items():
        alike = [sample for (_, kind), sample in samples.items() if kind == key]
        if key == "validation":
            _check_held_out(config, model, sources[model, "file"], source)
            alike = [sample for sample in alike if not difference(sample.holder, source)]
        elif not config.paired:
            alike = []
        elif alike and (problem := difference(alike[0].holder, source)):
            raise ReportgenError(problem)
        seed = config.seed, len(set(samples.values()))
        samples[model, key] = (
            alike[0] if alike else sample_of(engine, source, seed, config.confidence_level)
        )
    return samples


def _check_held_out(config: Config, model: ModelSource, test: Source, validation: Source) -> None:
    if shared := shared_with(test, validation):
        raise config.mistake(
            (*model.key, "validation"),
            f"The validation file of {model.name} shares {shared} with the test rows. A threshold "
            "chosen on test rows flatters the model: use rows that were held out from both "
            "training and testing.",
        )
