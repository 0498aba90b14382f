"""One test set's Predictions, whose rows are in memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.config.schema import Config
from reportgen.data import Design, Model, Predictions, Run
from reportgen.engine.memory import in_memory
from reportgen.metrics.unnamed import UNNAMED
from reportgen.reading import notes
from reportgen.reading.align.design import check_slices_exist, with_design
from reportgen.reading.align.folds import pair_folds, stack_folds, with_rows_in_no_fold
from reportgen.reading.align.join import Aligned, AlignedRun, align, tested_rows
from reportgen.reading.align.validation import align_validations, not_held_out, overlap
from reportgen.reading.columns.guessing.own_ids import check_row_order
from reportgen.reading.columns.ids import comparable
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.entries import read_model, reported_figures
from reportgen.reading.gathering import Files, Part, gather, with_task
from reportgen.reading.loader import Loader
from reportgen.reading.parser import Parser, Tasks, settle_task
from reportgen.reading.parsing import ParsedFile, parse
from reportgen.reading.quantiles.hub import with_quantile_rows
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.structure.dates import in_order_of_date
from reportgen.reading.structure.repeats import MOST_USUAL_FOLDS


class _Alignment(NamedTuple):
    """Where each run's rows are, and how many rows each model left unanswered."""

    tests: dict[Part, AlignedRun]
    validations: dict[ModelSource, AlignedRun]
    unanswered: dict[ModelSource, int]
    # Whether models on different rows are compared on those that they share.
    shared: bool


def read_predictions(loader: Loader, listed: list[ModelSource]) -> Predictions:
    figures = {source: reported_figures(loader, source) for source in listed}
    loader, figures = with_quantile_rows(loader, figures)
    loader = with_task(loader, figures)
    config, files = loader.config, gather(loader, figures)
    models = {source: read_model(loader, source) for source in files.models}
    if files.tests:
        read = _from_rows(loader, models, files)
    else:
        read = _from_reported_figures(config, loader.tasks, tuple(models.values()))
    said = *read.notes, *files.notes, *loader.notes, *notes.describe_origins(files.models)
    if config.history:
        versions, on_order = in_order_of_date(config, read.models)
        read, said = replace(read, models=tuple(versions)), (*said, *on_order)
    return replace(read, notes=notes.with_public_names(said, loader.inputs.public_names()))


def _from_reported_figures(config: Config, tasks: Tasks, models: tuple[Model, ...]) -> Predictions:
    """By default, the task is the first of those that know the most of the figures."""
    named = {name for model in models for name in model.reported} - UNNAMED.by_name.keys()
    known = {
        name: sum(m.applies(config) for m in filter(None, map(task.metrics.lookup, named)))
        for name, task in tasks.items()
        if all(len(model.reported_classes) <= task.parser.most_classes for model in models)
    }
    task = config.task or max(known, key=known.__getitem__)
    setting = tasks[task].parser.setting_without_rows(config)
    design = _design_of_folds(models)
    return Predictions(task, setting, design, models, notes=notes.describe_figures(design))


def _design_of_folds(models: tuple[Model, ...]) -> Design:
    """Folds count only where one table gives them for every model, and so they are the same."""
    (_, folds), *others = {(model.key, tuple(model.reported_folds)) for model in models}
    if others or not folds:
        return Design()
    return Design(folds=folds, repeats=len(folds) / 5 if len(folds) > MOST_USUAL_FOLDS else 1)


def _from_rows(loader: Loader, models: dict[ModelSource, Model], files: Files) -> Predictions:
    config, tested = loader.config, [*filter(None, [files.truth]), *files.tests.values()]
    check_slices_exist(config, tested)
    given = [*tested, *files.validations.values()]
    task, parser, settled = settle_task(config, loader.tasks, given)
    if config.pairing is True and files.matched:
        check_row_order(settled[: len(tested)])
    alignment = _parse_and_align(config, parser, files, dict(zip(given, settled, strict=True)))
    design, with_runs = _with_runs(config, parser, models, alignment)
    by_id = all(run.aligned.by_id for run in alignment.tests.values())

    test_sets = _distinct_rows(alignment.tests.values())
    tables = {file.table.whole for file in tested}
    folds = any(source.entry.folds for source in models)
    matching = notes.describe_matching(design, by_id, len(tables), folds)
    results = [file for file in settled[: len(tested)] if not file.is_truth]
    inferred = (
        *notes.describe_files(config, task, parser, settled, loader.inputs.public_names()),
        *notes.describe_unused(parser, results),
        *notes.describe_resampling(design, results),
        *(matching if files.matched else ()),
        *notes.describe_first_lines(tested),
        *notes.describe_tables(settled),
    )
    dropped = sum(aligned.dropped for aligned in test_sets)
    implied = files.implied | {"columns": _shared_roles(settled)}
    return Predictions(task, parser.setting, design, with_runs, (), inferred, dropped, implied)


def _shared_roles(files: list[ResultFile]) -> dict[str, str]:
    """The roles that the same column plays in every file."""
    roles = ["id"] * (not any(file.only_row_numbers for file in files))
    first, *others = files
    return {
        role: name
        for role in (*roles, "actual", "predicted", "score")
        if (name := first.roles.get(role)) and name in first.table.whole.names
        if all(file.roles.get(role) == name for file in others)
    }


def _parse_and_align(
    config: Config, parser: Parser, files: Files, settled: dict[ResultFile, ResultFile]
) -> _Alignment:
    """The parsed files are as large as the rows, so they go no further than this."""
    drop = config.missing == "drop"
    parsed = {given: parse(file, parser, drop) for given, file in settled.items()}
    for file in settled.values():
        file.release()
    separate_counts = config.paired and _are_separate_counts(config, files.tests)
    truth = parsed[files.truth] if files.truth else None
    aligner = Aligner(drop, parser, truth, config.find_slices)
    parts = {part: parsed[file] for part, file in files.tests.items()}
    paired = files.matched and not separate_counts and config.pairing
    tests = aligner.runs(parts, paired)
    held_out = align_validations({m: parsed[f] for m, f in files.validations.items()}, drop, parser)
    unanswered = _count_unanswered(parser, tests, separate_counts)
    return _Alignment(tests, held_out, unanswered, paired == "shared")


def _count_unanswered(
    parser: Parser, tests: dict[Part, AlignedRun], separate_counts: bool
) -> dict[ModelSource, int]:
    by_run = defaultdict(list)
    for (source, _), (aligned, place) in tests.items():
        by_run[source].append(aligned.unanswered[place])
    counts = {source: len(np.unique(np.concatenate(rows))) for source, rows in by_run.items()}
    if separate_counts:  # Each model then has one run.
        lacking = parser.rows_lacking([run.aligned.rows for run in tests.values()])
        return dict(zip(counts, map(max, lacking, counts.values()), strict=True))
    return counts


def _with_runs(
    config: Config, parser: Parser, models: dict[ModelSource, Model], alignment: _Alignment
) -> tuple[Design, tuple[Model, ...]]:
    tests, validations, unanswered, shared = alignment
    test_sets, held_out = _distinct_rows(tests.values()), _distinct_rows(validations.values())
    design, chunks = with_design(config, test_sets, held_out)
    seeds = max(Counter(source for source, _ in tests).values())
    design = replace(design, seeds=seeds, shared=shared and not design.paired)
    for source, validation in validations.items():
        if problem := overlap(tests[source, source.name], validation):
            raise not_held_out(config, source, problem)
    runs: dict[AlignedRun, Run] = {}
    # By name, so that the order of the models does not change anyone's resamples.
    by_name = [tests[key] for key in sorted(tests, key=lambda key: (key[0].name, key[1]))]
    by_name += [validations[key] for key in sorted(validations, key=lambda key: key.name)]
    for stream, aligned in enumerate(_distinct_rows(by_name)):
        rows = chunks[aligned]
        if design.shared and not aligned.by_id:
            # Places in a file are no ids, so no other test set may share them.
            rows = replace(rows, keys=rows.keys + (stream + 1 << 48))
        made = in_memory(rows, design, parser.setting, config, stream)
        runs |= zip(aligned.runs(), made, strict=True)
    return design, tuple(
        replace(
            model,
            runs={name: runs[run] for (owner, name), run in tests.items() if owner is source},
            validation=runs[validations[source]] if source in validations else None,
            unanswered=unanswered.get(source, 0),
        )
        for source, model in models.items()
    )


def _distinct_rows(runs: Iterable[AlignedRun]) -> list[Aligned]:
    return list(dict.fromkeys(run.aligned for run in runs))


@dataclass(frozen=True)
class Aligner:
    """It aligns whole files in memory, and each partition's rows on a cluster."""

    drop: bool
    parser: Parser
    truth: ParsedFile | None
    searched: bool | list[str]
    whole: bool = True

    def runs(self, files: dict[Part, ParsedFile], paired: bool | str) -> dict[Part, AlignedRun]:
        folds = any(model.entry.folds for model, _ in files)
        return self._by_fold(files) if folds else self._by_run(files, paired)

    def _by_run(self, files: dict[Part, ParsedFile], paired: bool | str) -> dict[Part, AlignedRun]:
        """With `shared`, the models that have just the same rows get one test set."""
        if paired == "shared" and all(file.ids is not None for file in files.values()):
            alike = zip(files.items(), comparable([f.ids for f in files.values()]), strict=True)
            files = {part: replace(file, ids=ids) for (part, file), ids in alike}
        sets: dict[object, list[Part]] = defaultdict(list)
        rows_of: dict[ModelSource, object] = {}
        for part, file in files.items():
            rows = file.fingerprint() if paired == "shared" else None if paired else part[0]
            sets[rows_of.setdefault(part[0], rows)].append(part)
        runs: dict[Part, AlignedRun] = {}
        for parts in sets.values():
            aligned = self._align([files[part] for part in parts], whole_truth=paired is True)
            runs |= zip(parts, aligned.runs(), strict=True)
        return runs

    def _by_fold(self, files: dict[Part, ParsedFile]) -> dict[Part, AlignedRun]:
        """Each model's folds become its one run."""
        models = list(dict.fromkeys(model for model, _ in files))
        folds = {}
        for names in pair_folds({model.name: list(model.sources) for model in models}):
            of_fold = [files[part] for part in zip(models, names, strict=True)]
            folds[names[0]] = self._align(of_fold, whole_truth=False)
        stacked = stack_folds(folds, [model.name for model in models])
        if self.truth:
            stacked = with_rows_in_no_fold(stacked, self.truth, list(files.values()), self.drop)
        return {(m, m.name): run for m, run in zip(models, stacked.runs(), strict=True)}

    def _align(self, files: list[ParsedFile], whole_truth: bool) -> Aligned:
        if truth := self.truth:
            if not whole_truth:
                truth = truth.take(np.flatnonzero(tested_rows(truth, files)))
            files = [truth, *files]
        return align(files, self.drop, self.parser, self.searched, self.whole)


def _are_separate_counts(config: Config, tested: dict[Part, ResultFile]) -> bool:
    """Counts in separate files do not say which rows two models both got right."""
    files = tested.values()
    identified = all(file.identified for file in files)
    tables = {file.table.origin for file in files}
    separate = any(file.has("count") for file in files) and not identified and len(tables) > 1
    for model, _ in tested:
        if separate and model.entry.runs:
            raise config.mistake(
                (*model.key, "runs"),
                "`runs` cannot be combined with `columns.count` unless the rows have ids: counts "
                "do not say which rows two seeds both got right. Give one row a prediction.",
            )
    return separate
