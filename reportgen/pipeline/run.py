"""Read, tally, record: the task and the engine are chosen here, and handed to the other layers."""

from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from typing import Any

from reportgen.config.schema import Config
from reportgen.data import Predictions
from reportgen.engine.capacity import INSTALL, check_fits, out_of_memory
from reportgen.errors import ReportgenError
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.results import Evaluation
from reportgen.pipeline.plan import (
    baseline_and_candidate,
    check_measures,
    check_slices,
    check_test_sets,
    choose_metrics,
    required_metrics,
)
from reportgen.pipeline.record import record, record_mean
from reportgen.pipeline.test_sets import assess_mean
from reportgen.reading.test_sets.reader import read_test_sets
from reportgen.rendering.mean import MeanPresenter
from reportgen.rendering.presenter import Presenter
from reportgen.tasks.keys import check_keys
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Task
from reportgen.threads import ROWS_WORTH_THREADS, in_threads

Progress = Callable[[str], None]


def run_study(config: Config, progress: Progress = lambda status: None) -> Evaluation:
    """`progress` is told of each step in a few words."""
    on_cluster = config.scheduler and any(m.file or m.runs or m.folds for m in config.models)
    return (_on_cluster if on_cluster else _in_memory)(config, progress)


def present(evaluation: Evaluation) -> Presenter:
    presenter = TASKS[evaluation.task].presenter
    parts = {name: presenter(own) for name, own in evaluation.test_sets.items()}
    return MeanPresenter(evaluation, parts) if parts else presenter(evaluation)


def read_in_memory(config: Config) -> dict[str, Predictions]:
    check_fits(config)
    return read_test_sets(config, TASKS)


def _in_memory(config: Config, progress: Progress) -> Evaluation:
    try:
        progress("Reading")
        test_sets = read_in_memory(config)
        progress("Evaluating")
        return evaluate(config, test_sets)
    except (MemoryError, ReportgenError) as error:
        # Arrow's lack of memory arrives as a file that could not be read.
        if isinstance(error, MemoryError) or isinstance(error.__context__, MemoryError):
            raise out_of_memory() from None
        raise


def _on_cluster(config: Config, progress: Progress) -> Evaluation:
    if not all(map(find_spec, ("distributed", "fsspec"))):
        raise config.mistake(("scheduler",), f"`scheduler` needs Dask. {INSTALL}")
    from reportgen.engine.cluster import connected
    from reportgen.reading.parts.test_sets import read_parts

    assert config.scheduler is not None
    with connected(config.scheduler, progress) as cluster:
        return evaluate(config, read_parts(cluster, config, TASKS))


def evaluate(config: Config, test_sets: Mapping[str, Predictions]) -> Evaluation:
    check_test_sets(config, list(test_sets))
    predictions, *others = test_sets.values()
    task = TASKS[predictions.task]
    config = config if "unit" in config.model_fields_set else config.implying({"unit": task.unit})
    runs = (run for own in test_sets.values() for m in own.models for run in m.runs.values())
    large = any(run.test_set.joined and run.test_set.rows >= ROWS_WORTH_THREADS for run in runs)
    each = in_threads if large else map
    if others:
        return record_mean(task, assess_mean(task, config, test_sets, each))
    assessment = assess(task, config, predictions, each)
    assessment.tally(task.needs)
    return record(task, assessment)


def assess(
    task: Task, config: Config, predictions: Predictions, each: Callable[..., Iterable[Any]] = map
) -> Assessment:
    """Check the config against the predictions, prepare the models and choose the metrics."""
    scorer = task.scorer(config, predictions)
    baseline, candidate = baseline_and_candidate(config, predictions)
    required = required_metrics(task, scorer, baseline == candidate)
    check_keys(task, config, predictions)
    check_measures(config, predictions)
    check_slices(config, predictions)
    models = list(each(scorer.prepare, [model for model in predictions.models if model.runs]))
    choice = choose_metrics(task, scorer, models)
    return Assessment(scorer, models, choice, baseline, candidate, required, each)
