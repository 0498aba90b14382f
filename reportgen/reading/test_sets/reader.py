"""From a config to the Predictions of each of its test sets."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from reportgen.config.schema import Config
from reportgen.config.test_sets import MOST_TEST_SETS, PLACEHOLDER, TestSetEntry
from reportgen.data import Model, Predictions
from reportgen.errors import NeedsSettings, ReportgenError
from reportgen.reading.assembly import read_predictions
from reportgen.reading.gathering import list_models
from reportgen.reading.loader import Loader, open_loader
from reportgen.reading.parser import Tasks
from reportgen.reading.shapes.values import categories, coded
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.suites import with_suites
from reportgen.reading.test_sets import dividing
from reportgen.reading.test_sets.dividing import Sources, TestSetSource
from reportgen.reading.test_sets.signs import SeveralTestSets
from reportgen.words import did_you_mean, quote

# The name of a test set that is the only one.
ONLY = "test"
Read = Callable[[Loader, list[ModelSource]], Predictions]
ByColumn = Callable[[Loader, list[ModelSource], str], Sources]


def read_test_sets(config: Config, tasks: Tasks) -> dict[str, Predictions]:
    with open_loader(config, tasks) as loader:
        read = read_all(*with_suites(loader, list_models(loader)))
        inputs = loader.inputs.listed()
        return {name: replace(own, inputs=inputs) for name, own in read.items()}


@contextmanager
def naming_test_set(name: str) -> Iterator[None]:
    """A message says which test set it is about."""
    try:
        yield
    except NeedsSettings as error:
        cause = f"In the test set {quote(name)}: {error.cause}"
        raise NeedsSettings(cause, error.assumption, error.settings) from None
    except ReportgenError as error:
        raise ReportgenError(f"In the test set {quote(name)}: {error}") from error.__context__


def read_all(
    loader: Loader,
    models: list[ModelSource],
    by: Read = read_predictions,
    by_column: ByColumn = dividing.by_column,
) -> dict[str, Predictions]:
    """A cluster has its own ways to read one test set, and to find those that a column names."""
    config = loader.config
    if any(map(dividing.has_pattern, models)):
        return read_each(loader, dividing.by_pattern(config, models), by)
    if config.columns.test_set:
        return read_each(loader, by_column(loader, models, config.columns.test_set), by)
    try:
        only = by(loader, models)
    except SeveralTestSets as several:
        if several.column:
            found = by_column(loader, models, several.column)
        elif several.targets:
            found = dividing.by_target(config, models, several)
        elif config.scheduler:  # Workers read lists as they are stored.
            raise
        else:
            found = dividing.by_place(config, models, several.places)
        return read_each(loader, found, by)
    if config.test_sets:
        raise config.mistake(
            ("test_sets",),
            f"Nothing says which rows are in which test set. Put {PLACEHOLDER} in each model’s "
            "path, or name a column with `columns.test_set`.",
        )
    return {ONLY: only}


def read_each(loader: Loader, found: Sources, by: Read) -> dict[str, Predictions]:
    config, sources = loader.config, _as_listed(loader.config, found)
    read = {name: _read_one(loader, name, source, by) for name, source in sources.items()}
    tasks = {own.task: name for name, own in read.items()}
    if len(tasks) > 1:
        # Two classes may be read as several, but classes may not be read as amounts.
        parsers = {task: loader.tasks[task].parser for task in tasks}
        widest = max(tasks, key=lambda task: parsers[task].most_classes)
        has_rows = any(model.runs for own in read.values() for model in own.models)
        if has_rows and not all(parser.reads_labels for parser in parsers.values()):
            (one, first), (other, second), *_ = tasks.items()
            raise config.mistake(
                ("test_sets",),
                f"The task is {one} in {quote(first)} and {other} in {quote(second)}, so their "
                "figures cannot be averaged. Set `task`, or pick some with `test_sets`.",
            )
        for name in (name for name, own in read.items() if own.task != widest):
            again = replace(sources[name], keys={**sources[name].keys, "task": widest})
            read[name] = _read_one(loader, name, again, by)
    unlisted = tuple(name for name in found if name not in (config.test_sets or found))
    read = {name: replace(own, unlisted_test_sets=unlisted) for name, own in read.items()}
    return _with_lone_models_named(loader, sources, read)


def _as_listed(config: Config, found: Sources) -> Sources:
    for name in config.test_sets or ():
        if name not in found:
            problem = f"No model has the test set {quote(name)}. {did_you_mean(name, found)}"
            raise config.mistake(("test_sets",), problem)
    listed = {name: found[name] for name in config.test_sets or found if found[name].models}
    spellings: dict[str, str] = {}
    for name, source in listed.items():
        other = spellings.setdefault(name.casefold().replace("-", "_"), name)
        ours, theirs = ({model.name for model in own.models} for own in (source, listed[other]))
        if ours.isdisjoint(theirs):
            raise ReportgenError(
                f"Some models have the test set {quote(other)}, and others {quote(name)}. If that "
                "is one set, spell it alike."
            )
    if len(listed) > MOST_TEST_SETS:
        raise ReportgenError(
            f"{len(listed):,} test sets are more than the limit of {MOST_TEST_SETS:,}. Pick some "
            "with `test_sets`, or check the column that names them."
        )
    return listed


def _read_one(loader: Loader, name: str, source: TestSetSource, by: Read) -> Predictions:
    config = loader.config
    entry = (config.test_sets or {}).get(name, TestSetEntry())
    stated = {key: getattr(entry, key) for key in ("truth", "positive", "labels")}
    keys = {"columns": config.columns.model_copy(update={"test_set": None}), **source.keys}
    own = loader.implying(keys | {k: v for k, v in stated.items() if v is not None})
    with naming_test_set(name):
        return by(own.within(source.select, source.figures), source.models)


def _with_lone_models_named(
    loader: Loader, sources: Sources, read: dict[str, Predictions]
) -> dict[str, Predictions]:
    """A long file with one model's rows for a test set does not look long there."""
    entries = {model.name: model for source in sources.values() for model in source.models}
    labels = defaultdict(set)
    for model in (model for own in read.values() for model in own.models):
        if model.name not in entries:
            labels[model.key].add(model.name)

    def named(model: Model, source: TestSetSource) -> Model:
        entry = next((own for own in source.models if own.name == model.name), None)
        if entry is None or not (labels[model.key] and model.runs):
            return model
        table = loader.first_table(entry)
        table = source.select(table) if source.select else table
        for column in categories(table, table.names):
            label, *others = coded(table, column).counts()
            if label in labels[model.key] and not others:
                return replace(model, name=label)
        return model

    return {
        name: replace(own, models=tuple(named(model, sources[name]) for model in own.models))
        for name, own in read.items()
    }
