"""From a config to Predictions."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.schema import Config
from reportgen.metrics.batch import Setting
from reportgen.metrics.catalogue import find
from reportgen.reading import notes
from reportgen.reading.align.design import with_design
from reportgen.reading.align.folds import pair_folds, stack_folds, with_rows_in_no_fold
from reportgen.reading.align.join import Aligned, Placed, align, tested_rows
from reportgen.reading.align.missing import short_of_the_others
from reportgen.reading.align.validation import align_validations, check_held_out
from reportgen.reading.classes import settle_classes
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.unused_columns import check_unused_ids, describe_unused_scores
from reportgen.reading.loader import Loader
from reportgen.reading.parsing import ParsedFile, parse
from reportgen.reading.predictions import Model, Predictions, Results
from reportgen.reading.sources.models import ModelSource, name_models
from reportgen.reading.task import is_regression
from reportgen.words import did_you_mean, quote

# A model, and the name of one of its runs or folds.
Part = tuple[ModelSource, str]


def read_predictions(config: Config) -> Predictions:
    with closing(Loader(config)) as loader:
        return _read(config, loader)


def _read(config: Config, loader: Loader) -> Predictions:
    named = loader.with_logged_predictions(name_models(config))
    tested = {
        (model, part): loader.tested(model, part) for model in named for part in model.sources
    }
    for model in named:
        if model.entry.validation is not None and not model.sources:
            raise config.mistake(
                (*model.key, "validation"),
                f"{model.name} has no predictions to apply a threshold to. Remove `validation`.",
            )
    validating = {m: loader.validation(m) for m in named if m.entry.validation is not None}
    models = {
        m: Model(m.name, m.entry, loader.params(m), reported=loader.reported(m)) for m in named
    }
    origins = notes.describe_origins(named, loader.runs)
    if not tested:
        return _figures_alone(config, list(models.values()), loader, origins)
    truth = loader.truth
    describing = [*([truth] if truth else []), *tested.values()]
    _check_slices_exist(config, describing)
    everything = [*describing, *validating.values()]
    classes = None if is_regression(config, everything) else settle_classes(config, everything)
    if config.paired:
        check_unused_ids(describing)
    parsed = {file: parse(file, classes, config.missing == "refuse") for file in everything}
    for file in everything:
        file.release()

    paired = config.paired and not _are_separate_matrices(config, tested)
    aligner = _Aligner(
        config.missing == "drop",
        classes.names if classes else None,
        parsed[truth] if truth else None,
    )
    folds = any(model.entry.folds for model in named)
    parts = {part: parsed[file] for part, file in tested.items()}
    tests = aligner.by_fold(parts) if folds else aligner.by_run(parts, paired)
    validations = align_validations(
        {m: parsed[file] for m, file in validating.items()}, aligner.drop, aligner.class_names
    )
    test_sets = list(dict.fromkeys(own.among for own in tests.values()))
    rows = with_design(
        config, test_sets, list(dict.fromkeys(v.among for v in validations.values()))
    )
    for (model, run), test in tests.items():
        models[model].runs[run] = Results(rows[test.among], test.outputs)
    for model in named:
        if own := [tests[model, run].unanswered for run in models[model].runs]:
            models[model] = replace(models[model], unanswered=len(np.unique(np.concatenate(own))))
    if config.paired and not paired and classes:
        totals = short_of_the_others([own.among.rows for own in tests.values()], len(classes.names))
        for (model, _), lacking in zip(tests, totals, strict=True):
            models[model] = replace(
                models[model], unanswered=max(lacking, models[model].unanswered)
            )
    for model, held_out in validations.items():
        check_held_out(config, model, tests[model, model.name], held_out)
        models[model] = replace(
            models[model], validation=Results(rows[held_out.among], held_out.outputs)
        )

    sources = len({file.layout.table for file in describing})
    return Predictions(
        setting=classes.setting if classes else Setting("regression"),
        classes=tuple(classes.names) if classes else (),
        models=tuple(models.values()),
        inputs=loader.inputs(),
        inferred=(
            notes.describe_task(config, classes),
            *notes.describe_columns(everything, loader.public_names()),
            *(describe_unused_scores(list(tested.values())) if classes else []),
            *notes.describe_matching(len(test_sets) < 2, test_sets[0].by_id, sources, folds),
            *notes.describe_first_lines(describing),
            *origins,
        ),
        unknown_classes=classes.unknown if classes else (),
        dropped_rows=sum(aligned.dropped for aligned in test_sets),
    )


@dataclass(frozen=True)
class _Aligner:
    drop: bool
    class_names: list[str] | None
    truth: ParsedFile | None

    def by_run(self, files: dict[Part, ParsedFile], paired: bool) -> dict[Part, Placed]:
        sets: dict[ModelSource | None, list[Part]] = defaultdict(list)
        for part in files:
            sets[None if paired else part[0]].append(part)
        placed: dict[Part, Placed] = {}
        for parts in sets.values():
            aligned = self._align([files[part] for part in parts], whole_truth=paired)
            placed |= zip(parts, aligned.placed(), strict=True)
        return placed

    def by_fold(self, files: dict[Part, ParsedFile]) -> dict[Part, Placed]:
        """Each model's folds become its one run."""
        models = list(dict.fromkeys(model for model, _ in files))
        folds = {
            names[0]: self._align(
                [files[p] for p in zip(models, names, strict=True)], whole_truth=False
            )
            for names in pair_folds({model.name: list(model.sources) for model in models})
        }
        stacked = stack_folds(folds, [model.name for model in models])
        if self.truth:
            stacked = with_rows_in_no_fold(stacked, self.truth, list(files.values()), self.drop)
        return {(m, m.name): own for m, own in zip(models, stacked.placed(), strict=True)}

    def _align(self, files: list[ParsedFile], whole_truth: bool) -> Aligned:
        if truth := self.truth:
            if not whole_truth:
                truth = truth.take(np.flatnonzero(tested_rows(truth, files)))
            files = [truth, *files]
        return align(files, self.drop, self.class_names)


def _check_slices_exist(config: Config, files: list[ResultFile]) -> None:
    for index, name in enumerate(config.slices):
        if not any(name in file.layout.slices for file in files):
            columns = (column for file in files for column in file.layout.table.names)
            raise config.mistake(
                ("slices", index),
                f"No file has a column {quote(name)} to slice by. {did_you_mean(name, columns)}",
            )


def _are_separate_matrices(config: Config, tested: dict[Part, ResultFile]) -> bool:
    """Counts in separate files do not say which rows two models both got right."""
    files = tested.values()
    identified = all(file.has("id") and not file.layout.only_row_numbers for file in files)
    tables = {file.layout.table for file in files}
    separate = any(file.has("count") for file in files) and not identified and len(tables) > 1
    for model, _ in tested:
        if separate and model.entry.runs:
            raise config.mistake(
                (*model.key, "runs"),
                "`runs` cannot be combined with `columns.count` unless the rows have ids: counts "
                "do not say which rows two seeds both got right. Give one row a prediction.",
            )
    return separate


def _figures_alone(
    config: Config, models: list[Model], loader: Loader, origins: list[str]
) -> Predictions:
    reported = [find(name) for model in models for name in model.reported]
    regression = all("regression" in metric.tasks for metric in reported)
    task = config.task or ("regression" if regression else "binary")
    return Predictions(
        # A reported figure is taken under its own name, with no class to average over.
        setting=Setting(task, positive=None if task == "regression" else 0),
        classes=(),
        models=tuple(models),
        inputs=loader.inputs(),
        inferred=(
            "The files hold figures only, so there are no intervals and no verdict.",
            *origins,
        ),
    )
