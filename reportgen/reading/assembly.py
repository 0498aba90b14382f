"""From a config to Predictions whose rows are in memory."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.schema import Config
from reportgen.data.design import Design
from reportgen.data.predictions import Predictions
from reportgen.data.test_set import Run
from reportgen.engine.memory import in_memory
from reportgen.reading import notes
from reportgen.reading.align.design import with_design
from reportgen.reading.align.folds import pair_folds, stack_folds, with_rows_in_no_fold
from reportgen.reading.align.join import Aligned, Placed, align, tested_rows
from reportgen.reading.align.validation import align_validations, check_held_out
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.unused_columns import check_unused_ids
from reportgen.reading.loader import Loader
from reportgen.reading.parser import Parser, Tasks, settle_task
from reportgen.reading.parsing import ParsedFile, parse
from reportgen.reading.sources.models import ModelSource, check_validation_has_test, name_models
from reportgen.words import did_you_mean, quote

# A model, and the name of one of its runs or folds.
Part = tuple[ModelSource, str]


def read_predictions(config: Config, tasks: Tasks) -> Predictions:
    with closing(Loader(config, tasks)) as loader:
        return _read(config, tasks, loader)


def _read(config: Config, tasks: Tasks, loader: Loader) -> Predictions:
    sources = loader.with_logged_predictions(name_models(config))
    tested = {(m, part): loader.tested(m, part) for m in sources for part in m.sources}
    check_validation_has_test(config, sources)
    validating = {m: loader.validation(m) for m in sources if m.entry.validation is not None}
    models = {source: loader.model(source) for source in sources}
    origins = notes.describe_origins(sources, loader.runs)
    if not tested:
        task = config.task or _task_of_metrics(
            tasks, [n for m in models.values() for n in m.reported]
        )
        alone = "The files hold figures only, so there are no intervals and no verdict."
        setting = tasks[task].parser.setting_without_rows(config)
        return Predictions(
            task, setting, Design(), (*models.values(),), loader.inputs(), (alone, *origins)
        )

    describing = [*filter(None, [loader.truth]), *tested.values()]
    _check_slices_exist(config, describing)
    given = [*describing, *validating.values()]
    task, parser, files = settle_task(config, tasks, given)
    if config.paired:
        check_unused_ids(files[: len(describing)])
    parsed = dict(
        zip(given, (parse(f, parser, config.missing == "refuse") for f in files), strict=True)
    )
    for file in files:
        file.release()

    separate_counts = config.paired and _are_separate_counts(config, tested)
    aligner = _Aligner(
        config.missing == "drop", parser, parsed.pop(loader.truth) if loader.truth else None
    )
    parts = {part: parsed.pop(file) for part, file in tested.items()}
    folds, paired = any(m.entry.folds for m in sources), config.paired and not separate_counts
    tests = aligner.by_fold(parts) if folds else aligner.by_run(parts, paired)
    held_out = align_validations(
        {m: parsed[f] for m, f in validating.items()}, aligner.drop, parser
    )
    del parts, aligner  # What they hold is as large as the rows, and is needed no more.
    test_sets = list(dict.fromkeys(placed.among for placed in tests.values()))
    runs = _as_runs(config, parser, tests, held_out)

    lacking = [0] * len(tests)
    if separate_counts:
        lacking = parser.rows_lacking([placed.among.rows for placed in tests.values()])
    short = dict(zip((source for source, _ in tests), lacking, strict=True))
    for source in short:
        placed = {name: each for (model, name), each in tests.items() if model is source}
        unanswered = np.unique(np.concatenate([each.unanswered for each in placed.values()]))
        models[source] = replace(
            models[source],
            runs={name: runs[each] for name, each in placed.items()},
            validation=runs[held_out[source]] if source in held_out else None,
            unanswered=max(short[source], len(unanswered)),
        )
    design, tables = next(iter(runs.values())).test_set.design, {f.table for f in describing}
    inferred = (
        *notes.describe_files(config, task, parser, files, loader.public_names()),
        *parser.describe_unused([f for f in files[: len(describing)] if not f.is_truth]),
        *notes.describe_matching(design.paired, test_sets[0].by_id, len(tables), folds),
        *notes.describe_first_lines(describing),
        *origins,
    )
    dropped = sum(aligned.dropped for aligned in test_sets)
    return Predictions(
        task, parser.setting, design, (*models.values(),), loader.inputs(), inferred, dropped
    )


def _as_runs(
    config: Config, parser: Parser, tests: dict[Part, Placed], held_out: dict[ModelSource, Placed]
) -> dict[Placed, Run]:
    tested, validating = (
        list(dict.fromkeys(p.among for p in each.values())) for each in (tests, held_out)
    )
    design, chunks = with_design(config, tested, validating)
    design = replace(design, seeds=max(Counter(source for source, _ in tests).values()))
    for source, validation in held_out.items():
        check_held_out(config, source, tests[source, source.name], validation)
    return {
        Placed(aligned, place): run
        for stream, (aligned, chunk) in enumerate(chunks.items())
        for place, run in enumerate(in_memory(chunk, design, parser.setting, config, stream))
    }


@dataclass(frozen=True)
class _Aligner:
    drop: bool
    parser: Parser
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
        return {(m, m.name): each for m, each in zip(models, stacked.placed(), strict=True)}

    def _align(self, files: list[ParsedFile], whole_truth: bool) -> Aligned:
        if truth := self.truth:
            if not whole_truth:
                truth = truth.take(np.flatnonzero(tested_rows(truth, files)))
            files = [truth, *files]
        return align(files, self.drop, self.parser)


def _check_slices_exist(config: Config, files: list[ResultFile]) -> None:
    for index, name in enumerate(config.slices):
        if not any(name in file.slices for file in files):
            columns = (column for file in files for column in file.table.names)
            raise config.mistake(
                ("slices", index),
                f"No file has a column {quote(name)} to slice by. {did_you_mean(name, columns)}",
            )


def _are_separate_counts(config: Config, tested: dict[Part, ResultFile]) -> bool:
    """Counts in separate files do not say which rows two models both got right."""
    files = tested.values()
    identified = all(file.has("id") and not file.only_row_numbers for file in files)
    tables = {file.table for file in files}
    separate = any(file.has("count") for file in files) and not identified and len(tables) > 1
    for model, _ in tested:
        if separate and model.entry.runs:
            raise config.mistake(
                (*model.key, "runs"),
                "`runs` cannot be combined with `columns.count` unless the rows have ids: counts "
                "do not say which rows two seeds both got right. Give one row a prediction.",
            )
    return separate


def _task_of_metrics(tasks: Tasks, names: list[str]) -> str:
    """The first task that has them all, or else the first of all."""
    fitting = (name for name, task in tasks.items() if all(map(task.metrics.lookup, names)))
    return next(fitting, next(iter(tasks)))
