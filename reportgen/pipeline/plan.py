"""What the config asks of these predictions, checked: which models, and which metrics."""

import math
from glob import has_magic
from pathlib import Path

from reportgen.config.columns import listed
from reportgen.config.schema import Config, ModelEntry
from reportgen.config.test_sets import EACH
from reportgen.config.vocabulary import Spelt, as_written
from reportgen.config.yaml_text import Key
from reportgen.data import Model, Predictions
from reportgen.errors import ReportgenError
from reportgen.evaluation.decision.measures import preferred_measure
from reportgen.evaluation.leaderboard import MetricChoice
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.scorer import Scorer
from reportgen.inference.estimate import LIMITS
from reportgen.metrics.metric import Metric
from reportgen.metrics.unnamed import LOSS, UNNAMED
from reportgen.reading.columns.attributes import MOST_VALUES
from reportgen.reading.test_sets.reader import ONLY
from reportgen.tasks.task import Task
from reportgen.words import did_you_mean, quote, quote_all


def baseline_and_candidate(config: Config, predictions: Predictions) -> tuple[str, str]:
    names = [model.name for model in predictions.models]
    measured = [model.name for model in predictions.models if model.runs]
    candidate, first = config.candidate or names[-1], (measured or names)[0]
    if config.history and candidate in names:
        earlier = names[: names.index(candidate)]
        first = ([name for name in earlier if name in measured] or earlier or [first])[-1]
    baseline = config.baseline or first
    for key, name in (("baseline", baseline), ("candidate", candidate)):
        if name not in names:
            problem = f"No model is named {quote(name)}. {did_you_mean(name, names)}"
            raise config.mistake((key,), problem)
    if config.require and candidate != baseline:
        _check_candidate(config, predictions.model(candidate), predictions.model(baseline))
    return baseline, candidate


def _check_candidate(config: Config, candidate: Model, baseline: Model) -> None:
    """Two slips that would open the gate to any change."""
    if candidate.entry.revision and not baseline.entry.revision and not config.candidate:
        raise config.mistake(
            ("require",),
            f"`require` judges the last model, and {candidate.name} is read from an earlier "
            f"revision. List it before {baseline.name}, or set `candidate` and `baseline`.",
        )
    ours, theirs = _source_keys(candidate), _source_keys(baseline)
    relative = any(requirement.max_drop is not None for requirement in config.require)
    if relative and ours and theirs and repr(ours) == repr(theirs):
        raise config.mistake(
            ("require",),
            f"{candidate.name} and {baseline.name} name the same file, so `max_drop` would always "
            f"pass. Give {baseline.name} a `revision`, or its own file.",
        )


def _source_keys(model: Model) -> ModelEntry | None:
    """All that makes its results, if they come from one path."""
    labels = dict.fromkeys(("name", "description", "params"))
    plain = isinstance(model.entry.file, Path) and not has_magic(str(model.entry.file))
    return model.entry.model_copy(update=labels) if plain else None


def _metric(task: Task, scorer: Scorer, name: str, key: Key = ()) -> Metric:
    has_rows = any(model.runs for model in scorer.predictions.models)
    known = scorer.own_metric(name) or task.metrics.lookup(name)
    if metric := known or (None if has_rows else UNNAMED.lookup(name)):
        return metric.resolved(scorer.predictions.setting)
    if not (task.metrics.by_name and isinstance(name, Spelt)):
        hint = "`reportgen metrics` lists them."
        if not task.metrics.by_name:
            hint = did_you_mean(as_written(name), scorer.default_metrics())
        raise scorer.config.mistake(key, f"{quote(as_written(name))} is not a metric. {hint}")
    problem = (
        f"The metric {quote(name)} is not for a {task.name} task. Remove it, or set "
        "`task` if the task is wrong. `reportgen metrics` lists each metric's task."
    )
    raise scorer.config.mistake(key, problem) if key else ReportgenError(problem)


def _undirected(metric: Metric) -> str:
    return f"Neither a higher nor a lower `{metric.name}` is better"


def required_metrics(task: Task, scorer: Scorer, one_model: bool) -> list[Metric | None]:
    """None for a requirement on a measure."""
    config = scorer.config
    metrics: list[Metric | None] = []
    for index, requirement in enumerate(config.require):
        key = "require", index
        if requirement.metric is None:
            metrics.append(None)
            continue
        metric = _metric(task, scorer, requirement.metric, key)
        if requirement.max_drop is not None and metric.better == "neither":
            problem = f"{_undirected(metric)}, so it cannot drop. Give `min` or `max`."
            raise config.mistake(key, problem)
        if requirement.max_drop is not None and one_model:
            raise config.mistake(
                key,
                "`max_drop` compares the candidate with the baseline, and they are one model. "
                "Add a model, or set `baseline` and `candidate`.",
            )
        if requirement.min_ratio is not None and not metric.has_ratios:
            problem = f"`{metric.name}` can be below zero, so it has no ratio. Give `max_gap`."
            raise config.mistake(key, problem)
        low, high = LIMITS[metric.range]
        bounds = [bound for bound in (requirement.min, requirement.max) if bound is not None]
        outside = any(not low <= bound <= high for bound in bounds)
        if outside or (requirement.max_drop or requirement.max_gap or 0) >= high - low:
            raise config.mistake(
                key,
                f"`{metric.name}` runs from {metric.range}, so this bound decides nothing. "
                "Write a share as a fraction: 0.9, not 90.",
            )
        metrics.append(metric)
    return metrics


def check_measures(config: Config, predictions: Predictions) -> None:
    """That some model has each measure that the config names."""
    given = list(dict.fromkeys(name for model in predictions.models for name in model.measures))
    named: dict[Key, str | None] = {("prefer",): preferred_measure(config)}
    named |= {("require", index): each.measure for index, each in enumerate(config.require)}
    for key, name in named.items():
        if name is not None and name not in given:
            remedy = did_you_mean(name, given) if given else "Give it under each one’s `measures`."
            raise config.mistake(key, f"No model has the measure {quote(name)}. {remedy}")


def check_slices(config: Config, predictions: Predictions) -> None:
    for index, columns in enumerate(map(listed, config.slices)):
        values = math.prod(len(predictions.design.slices.get(name, ())) for name in columns)
        if values > MOST_VALUES:
            raise config.mistake(
                ("slices", index),
                f"Crossed, {quote_all(columns)} have {values:,} values, more than the limit of "
                f"{MOST_VALUES:,}. Gather some into fewer.",
            )


def check_test_sets(config: Config, names: list[str]) -> None:
    for index, requirement in enumerate(config.require):
        if (name := requirement.test_set) not in (None, EACH, *names):
            hint = (
                "There is only one." if names == [ONLY] else did_you_mean(str(name), [*names, EACH])
            )
            raise config.mistake(("require", index), f"No test set is named {quote(name)}. {hint}")


def check_same_metrics(task: Task, scorer: Scorer, metrics: list[Metric], test_set: str) -> None:
    """`recall` is one class's where there is a positive one, and else the mean of all."""
    for metric in metrics:
        own = task.metrics.lookup(metric.name)
        if own and own.resolved(scorer.predictions.setting) != metric:
            raise scorer.config.mistake(
                ("test_sets", test_set),
                f"`{metric.name}` means one thing in {quote(test_set)} and another elsewhere. Give "
                "every test set a `positive` class, or none.",
            )


def choose_metrics(task: Task, scorer: Scorer, models: list[EvaluatedModel]) -> MetricChoice:
    config = scorer.config
    every = [
        name
        for name, metric in task.metrics.by_name.items()
        if metric.applies(config)
        if not metric.uses_quantiles or any(model.can(metric.accumulator) for model in models)
    ]
    every = every or scorer.default_metrics()
    named = [
        _metric(task, scorer, name, ("metrics", index))
        for index, written in enumerate(config.metrics or [])
        for name in (every if written == "all" else [written])
    ]
    usual = _usual_metrics(task, scorer, models)
    named = named or [_metric(task, scorer, name) for name in usual]
    could_decide = [
        name
        for name in config.metrics or ([] if models else usual)
        if name == "all" or _metric(task, scorer, name).better != "neither"
    ]
    first = next(iter(could_decide), None)
    if first == "all":
        first = None if models else usual[0]
    name = config.decide_by or scorer.deciding_metric(models, first)
    deciding = _metric(task, scorer, name, ("decide_by",))
    if deciding.better == "neither":
        problem = f"{_undirected(deciding)}, so it cannot decide. Choose another metric."
        raise config.mistake(("decide_by",), problem)
    low, high = LIMITS[deciding.range]
    if (config.matters or 0) >= high - low:
        raise config.mistake(
            ("matters",),
            f"`{deciding.name}` runs from {deciding.range}, so no gap could matter. "
            "Write a share as a fraction: 0.01 for one point.",
        )
    guard = _metric(task, scorer, deciding.guard) if deciding.guard else None
    shown = dict.fromkeys(filter(None, (deciding, guard, *named)))
    return MetricChoice(deciding, guard, tuple(shown))


def _usual_metrics(task: Task, scorer: Scorer, models: list[EvaluatedModel]) -> list[str]:
    reported = [name for model in scorer.predictions.models for name in model.reported]
    # A file may also give another task's figures, such as a detector's `map`.
    reported = [name for name in reported if task.metrics.lookup(name) or UNNAMED.lookup(name)]
    usual = [
        name
        for name in scorer.default_metrics()
        if name in reported or any(m.can(_metric(task, scorer, name).accumulator) for m in models)
    ]
    return usual if models else [*usual, *reported] or [LOSS.name]
