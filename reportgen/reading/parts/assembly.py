"""One test set's Predictions, whose rows stay on the cluster."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.config.schema import Config
from reportgen.data import Design, Model, Predictions, Run, slice_column
from reportgen.data.blocks import block_limit
from reportgen.engine.blocking import cells_by_unit, cells_in_time
from reportgen.engine.cluster import Cluster, added
from reportgen.engine.partitioned import PartitionedTestSet, Partitions
from reportgen.reading import notes
from reportgen.reading.align.design import check_same_design, lacks_slice
from reportgen.reading.align.folds import pair_folds
from reportgen.reading.align.validation import not_held_out
from reportgen.reading.assembly import read_predictions
from reportgen.reading.columns.attributes import slice_key
from reportgen.reading.columns.slices import BLANK_SLICE
from reportgen.reading.entries import read_model, reported_figures
from reportgen.reading.gathering import Part
from reportgen.reading.loader import Loader
from reportgen.reading.parts.datasets import Folders
from reportgen.reading.parts.join import Source, as_run, join, run_of
from reportgen.reading.parts.reader import Reader, with_table
from reportgen.reading.parts.settling import Settled, Use, settle
from reportgen.reading.parts.slicing import cut
from reportgen.reading.parts.survey import Survey, check_survey, period_hashes
from reportgen.reading.sources.models import ModelSource, check_validation_has_test
from reportgen.words import counted

# About how many of the test ids are compared with the validation ids.
IDS_COMPARED = 1_000_000
SliceNames = dict[str, tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class _Joined:
    """The rows of a test set, or of a model's validation set."""

    readers: dict[Source, Reader]
    partitions: Partitions
    survey: Survey

    @property
    def parts(self) -> list[Part]:
        return list(filter(None, self.readers))

    @property
    def name(self) -> str:
        return self.readers[self.parts[-1]].file.name

    def has(self, role: str) -> bool:
        return any(reader.file.has(role) for reader in self.readers.values())

    def names(self, attribute: str) -> tuple[str, ...]:
        """The values of a slice or of the fold, in the order of their codes."""
        slicers = (reader.slicers.get(attribute) for reader in self.readers.values())
        return next((slicer.names for slicer in slicers if slicer), ())


def read_test_set(folders: Folders, loader: Loader, sources: list[ModelSource]) -> Predictions:
    if not any(source.sources for source in sources):
        return read_predictions(loader, sources)
    config, cluster = loader.config, folders.cluster
    sources = [own if own.sources else _with_figures(loader, own) for own in sources]
    models = {source: read_model(loader, source) for source in sources}
    check_validation_has_test(config, sources)
    settled = settle(folders, loader, sources)
    config = config.implying({"task": settled.task})
    held_out = [use for use in settled.readers if isinstance(use, ModelSource)]
    compared = IDS_COMPARED * bool(held_out)
    tests = [_join(cluster, config, settled, own, compared) for own in _same_rows(config, settled)]
    validations = {m: _join(cluster, config, settled, {(m, m.name): m}, compared) for m in held_out}
    slices, tests = _sliced(config, tests)
    design = _design(config, slices, tests, list(validations.values()))
    for model, own in validations.items():
        test = next(test for test in tests if (model, model.name) in test.readers)
        assert test.survey.traces is not None
        assert own.survey.traces is not None
        run = run_of((model, model.name), test.readers)
        if problem := test.survey.traces.overlap(run, own.survey.traces):
            raise not_held_out(config, model, problem)
    with_runs = _with_runs(config, settled, design, models, tests, validations)
    said = *_notes(config, settled, design, tests), *loader.notes
    dropped = sum(test.survey.dropped for test in tests)
    return Predictions(settled.task, settled.parser.setting, design, with_runs, (), said, dropped)


def _with_figures(loader: Loader, model: ModelSource) -> ModelSource:
    """On a cluster, an entry is one model."""
    reported, *others = reported_figures(loader, model)
    if others or reported.counts:
        raise loader.config.mistake(
            (*model.key, "metrics_file"),
            "With `scheduler`, a `metrics_file` holds the figures of one model, and no "
            "confusion grid. Pick one model with `where`, or remove `scheduler`.",
        )
    loader.note(*reported.notes)
    return replace(model, reported=reported)


def _same_rows(config: Config, settled: Settled) -> list[dict[Source, Use]]:
    """The datasets of each join. They go by name, so that the models' order changes no resample."""
    parts = [use for use in settled.readers if isinstance(use, tuple)]
    models = sorted({model for model, _ in parts}, key=lambda model: model.name)
    each = [parts] if config.paired else [[p for p in parts if p[0] is m] for m in models]
    truth: list[Source] = [None] * (None in settled.readers)
    return [{source: source for source in (*truth, *own)} for own in each]


def _join(
    cluster: Cluster, config: Config, settled: Settled, uses: dict[Source, Use], ids_kept: int
) -> _Joined:
    readers = {source: settled.readers[use] for source, use in uses.items()}
    pieces = {source: settled.datasets[use].pieces for source, use in uses.items()}
    joined = _Joined(readers, *join(cluster, config, settled.parser, readers, pieces, ids_kept))
    for part in joined.parts:
        file = with_table(readers[part].file, settled.datasets[uses[part]].first_rows)
        settled.parser.check_outputs(file, joined.survey.samples[run_of(part, readers)].rows.output)
    return joined


def _sliced(config: Config, tests: list[_Joined]) -> tuple[SliceNames, list[_Joined]]:
    """Each slice's values, and the test sets with their numbers all cut at the same edges."""
    names, coders = {}, {}
    numbers = added(test.survey.numbers for test in tests)
    for name in config.slice_columns:
        key, column = slice_key(name), slice_column(name)
        for test in tests:
            if not any(key in reader.slicers for reader in test.readers.values()):
                raise lacks_slice(config, test.name, name)
        if column in numbers:
            names[name], coders[column] = cut(f"The {key}", numbers[column])
        else:
            names[name] = tests[0].names(key)
    return names, [replace(t, partitions=replace(t.partitions, coders=coders)) for t in tests]


def _design(
    config: Config, slices: SliceNames, tests: list[_Joined], validations: list[_Joined]
) -> Design:
    first, every = tests[0], [*tests, *validations]
    for role in ("weight", "group", "time"):
        check_same_design(config, role, [(own.name, own.has(role)) for own in every])
    folds, survey = _folds(first), first.survey
    for own in every:
        check_survey(own.survey, own.name, folds, own.has("group"))
    time: Literal["dates", "numbers"] = "dates" if True in survey.dated else "numbers"
    runs = {as_run(part) for test in tests for part in test.parts}
    return Design(
        paired=len(tests) == 1,
        grouped=first.has("group"),
        weighted=first.has("weight"),
        seeds=max(Counter(model for model, _ in runs).values()),
        folds=folds,
        slices=slices,
        time=time if survey.periods else None,
        periods=first.partitions.count_distinct(period_hashes, survey.periods)
        if survey.periods
        else 0,
    )


def _folds(test: _Joined) -> tuple[str, ...]:
    if by_model := {
        model.name: list(model.sources) for model, _ in test.parts if model.entry.folds
    }:
        return tuple(names[0] for names in pair_folds(by_model))
    # Rows with a blank fold were dropped, and its code is the last.
    return tuple(name for name in test.names("fold") if name != BLANK_SLICE)


def _with_runs(
    config: Config,
    settled: Settled,
    design: Design,
    models: dict[ModelSource, Model],
    tests: list[_Joined],
    validations: dict[ModelSource, _Joined],
) -> tuple[Model, ...]:
    setting, models = settled.parser.setting, dict(models)

    def runs_on(joined: _Joined, stream: int) -> dict[Part, Run]:
        test_set = _test_set(config, design, joined, stream)
        outputs = (sample.rows.output for sample in joined.survey.samples.values())
        placed = enumerate(zip(dict.fromkeys(map(as_run, joined.parts)), outputs, strict=True))
        return {part: Run.on(test_set, place, own, setting) for place, (part, own) in placed}

    for stream, test in enumerate(tests):
        for (source, name), run in runs_on(test, stream).items():
            runs, missed = {**models[source].runs, name: run}, test.survey.unanswered[source.name]
            models[source] = replace(models[source], runs=runs, unanswered=missed)
    # Validation sets with the same rows get the same resamples, which pairs them.
    streams: dict[int, int] = {}
    for source in sorted(validations, key=lambda source: source.name):
        rows = int(validations[source].survey.fingerprint[0])
        stream = streams.setdefault(rows, len(tests) + len(streams))
        (run,) = runs_on(validations[source], stream).values()
        models[source] = replace(models[source], validation=run)
    return tuple(models.values())


def _test_set(config: Config, design: Design, joined: _Joined, stream: int) -> PartitionedTestSet:
    survey = joined.survey
    limit, units = block_limit(survey.samples[0].rows.setting.width), survey.units.hashes
    cells = cells_by_unit(units, limit)
    if survey.times:
        times = np.sort(survey.times.rows.attributes["time"])
        cells = cells_in_time(times, units if design.grouped else None, limit)
    blocking, rows = joined.partitions.whole(cells)
    return PartitionedTestSet(
        design=design,
        rows=rows,
        blocks=blocking.blocks,
        seed=(config.seed, stream),
        confidence_level=config.confidence_level,
        layout=blocking.layout(cells),
        partitions=joined.partitions,
        cells=cells,
        blocking=blocking,
        samples=list(survey.samples.values()),
        groups=survey.units,
    )


def _notes(
    config: Config, settled: Settled, design: Design, tests: list[_Joined]
) -> tuple[str, ...]:
    parts = [part for test in tests for part in test.parts]
    results = [settled.files[part].on(settled.datasets[part].first_rows) for part in parts]
    files = list(settled.files.values())
    for test in tests:
        for part in test.parts:
            rows, items, blank = test.survey.rows_and_items[settled.files[part].name].tolist()
            averaged = f"{counted(rows, 'attempt')} are averaged by item, into {items:,}"
            averaged += f", leaving out {blank:,} with a blank." if blank else "."
            settled.files[part].table.notes += [averaged] * (rows > items)
    folders = {reader.file.name for test in tests for reader in test.readers.values()}
    folds = any(model.entry.folds for model, _ in parts)
    return (
        *notes.describe_files(config, settled.task, settled.parser, files, {}),
        *notes.describe_unused(settled.parser, results),
        *notes.describe_resampling(design, results),
        *notes.describe_matching(design, True, len(folders), folds),
        *notes.describe_tables(files),
    )
