"""From a config to Predictions."""

from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.metrics.batch import Setting
from reportgen.metrics.catalogue import find
from reportgen.reading import inferred
from reportgen.reading.alignment import EXAMPLES, Aligned, align, part_for, shared_ids
from reportgen.reading.classes import Classes, settle_classes
from reportgen.reading.library import Library
from reportgen.reading.parsed import Parsed, parse
from reportgen.reading.predictions import Model, Predictions, Results
from reportgen.reading.result_file import ResultFile
from reportgen.reading.sources import NamedModel, name_models
from reportgen.reading.task import is_regression
from reportgen.words import counted, quote_all


@dataclass(eq=False)
class _Files:
    """One model's files."""

    runs: dict[str, ResultFile] = field(default_factory=dict)
    validation: ResultFile | None = None


def read_predictions(config: Config) -> Predictions:
    with closing(Library(config)) as library:
        return _read(config, library)


def _read(config: Config, library: Library) -> Predictions:
    named = name_models(config)
    files = {model: _open(library, model) for model in named}
    models = [
        Model(model.name, model.entry, library.params(model), reported=library.reported(model))
        for model in named
    ]
    tested = [file for own in files.values() for file in own.runs.values()]
    if not tested:
        return _figures_alone(config, models, library)
    truth = library.truth
    validating = [own.validation for own in files.values() if own.validation]
    everything = [*([truth] if truth else []), *tested, *validating]
    classes = None if is_regression(config, everything) else settle_classes(config, everything)
    parsed = {file: parse(file, classes, config.missing == "refuse") for file in everything}
    for file in everything:
        file.layout.table.release()

    paired = config.paired and not _are_separate_matrices(tested)
    groups = [tested] if paired else [list(own.runs.values()) for own in files.values() if own.runs]
    results: dict[ResultFile, Results] = {}
    alignments = []
    for group in groups:
        own = [parsed[file] for file in group]
        reference = [parsed[truth] if paired else part_for(parsed[truth], own[0])] if truth else []
        aligned = _align(config, reference + own, classes)
        alignments.append(aligned)
        outputs = aligned.outputs[len(reference) :]
        results |= {f: Results(aligned.rows, o) for f, o in zip(group, outputs, strict=True)}
    results |= _validation_results(config, {file: parsed[file] for file in validating}, classes)
    for index, own_files in enumerate(files.values()):
        runs = {name: results[file] for name, file in own_files.runs.items()}
        validation = results[own_files.validation] if own_files.validation else None
        models[index] = replace(models[index], runs=runs, validation=validation)
        _check_held_out(config, named[index], models[index])

    sources = len({file.layout.table for file in tested}) + bool(truth)
    return Predictions(
        setting=classes.setting if classes else Setting("regression"),
        classes=tuple(classes.names) if classes else (),
        models=tuple(models),
        inputs=library.inputs(),
        inferred=(
            inferred.describe_task(config, classes),
            *inferred.describe_columns(everything, library.public_names()),
            *inferred.describe_matching(paired or len(groups) < 2, alignments[0].by_id, sources),
        ),
        unknown_classes=classes.unknown if classes else (),
        dropped_rows=sum(aligned.dropped for aligned in alignments),
    )


def _open(library: Library, model: NamedModel) -> _Files:
    entry, files = model.entry, _Files()
    if entry.file is not None:
        files.runs = {model.name: library.results(model, "file", entry.file)}
    if entry.validation is not None:
        files.validation = library.results(model, "validation", entry.validation)
    return files


def _align(config: Config, files: list[Parsed], classes: Classes | None) -> Aligned:
    aligned = align(files, config.missing == "drop", classes.names if classes else None)
    if aligned.rows.count is not None and not aligned.rows.count.any():
        raise ReportgenError(f"Every count in {files[0].name} is 0. Check the column.")
    return aligned


def _are_separate_matrices(files: list[ResultFile]) -> bool:
    """Counts in separate files do not say which rows two models both got right."""
    counted_files = [file for file in files if file.has("count")]
    identified = all(file.has("id") and not file.layout.only_row_numbers for file in files)
    return bool(counted_files) and not identified and len({f.layout.table for f in files}) > 1


def _validation_results(
    config: Config, parsed: dict[ResultFile, Parsed], classes: Classes | None
) -> dict[ResultFile, Results]:
    """Validation files with the same rows share them, so that resampling stays paired."""
    groups: list[list[ResultFile]] = []
    strict = config.model_copy(update={"missing": "refuse"})
    for file, own in parsed.items():
        for group in groups:
            try:
                _align(strict, [parsed[group[0]], own], classes)
            except ReportgenError:
                continue
            group.append(file)
            break
        else:
            groups.append([file])
    results: dict[ResultFile, Results] = {}
    for group in groups:
        aligned = _align(config, [parsed[file] for file in group], classes)
        results |= {
            f: Results(aligned.rows, o) for f, o in zip(group, aligned.outputs, strict=True)
        }
    return results


def _check_held_out(config: Config, named: NamedModel, model: Model) -> None:
    if model.validation is None:
        return
    for test in model.runs.values():
        shared = shared_ids(test.rows, model.validation.rows)
        tested, held_out = test.outputs.scores, model.validation.outputs.scores
        if len(shared):
            problem = (
                f"shares {counted(len(shared), 'id')} with the test rows, such as "
                f"{quote_all(shared[:EXAMPLES].to_pylist())}"
            )
        elif tested is not None and held_out is not None and np.array_equal(tested, held_out):
            problem = "holds the same scores as its test file"
        else:
            continue
        raise config.mistake(
            (*named.key, "validation"),
            f"The validation file of {model.name} {problem}. A threshold chosen on test rows "
            "flatters the model: use rows that were held out from both training and testing.",
        )


def _figures_alone(config: Config, models: list[Model], library: Library) -> Predictions:
    reported = [find(name) for model in models for name in model.reported]
    regression = all("regression" in metric.tasks for metric in reported)
    task = config.task or ("regression" if regression else "binary")
    return Predictions(
        # A reported figure is taken under its own name, with no class to average over.
        setting=Setting(task, positive=None if task == "regression" else 0),
        classes=(),
        models=tuple(models),
        inputs=library.inputs(),
        inferred=("The files hold figures only, so there are no intervals and no verdict.",),
    )
