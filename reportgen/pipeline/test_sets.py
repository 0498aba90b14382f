"""From the Predictions of several test sets to the Assessment of their mean."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from reportgen.config.schema import Config
from reportgen.config.test_sets import TestSetEntry
from reportgen.data import Design, Model, Predictions
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.leaderboard import MetricChoice
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.scorer import Scorer
from reportgen.evaluation.test_sets.assessment import MeanAssessment, MeanScorer
from reportgen.evaluation.test_sets.mean import Averaging
from reportgen.evaluation.tracking.by_fold import with_evidence
from reportgen.inference.estimate import LIMITS
from reportgen.metrics.metric import Metric
from reportgen.pipeline import plan
from reportgen.reading.notes import FIGURES_ONLY
from reportgen.reading.structure.dates import in_order_of_date
from reportgen.reading.test_sets.reader import naming_test_set
from reportgen.tasks.keys import check_keys
from reportgen.tasks.task import Task
from reportgen.words import quote_all

MOST_NOTES_ON_SOME = 6


def assess_mean(
    task: Task,
    config: Config,
    test_sets: Mapping[str, Predictions],
    each: Callable[..., Iterable[Any]] = map,
) -> MeanAssessment:
    """Check the config against each test set, tally each, and put their mean together."""
    weights = {n: (config.test_sets or {}).get(n, TestSetEntry()).weight for n in test_sets}
    merged = _merged(config, test_sets, weights)
    baseline, candidate = plan.baseline_and_candidate(config, merged)
    plan.check_measures(config, merged)
    given = _assess_each(task, config, test_sets, baseline, candidate, each)
    judged = {name: own[with_evidence] for name, own in given.items()}
    first = next(iter(given.values()))
    parts: dict[str, dict[str, EvaluatedModel]] = defaultdict(dict)
    with_rows = any(own.models for own in given.values())
    for name, own in (given if with_rows else judged).items():
        for model in own.models:
            if with_rows or model.evidence_alone(first.choice.deciding).defined:
                parts[model.name][name] = model
    names = [model.name for model in merged.models if model.name in parts]
    if not names:
        raise config.mistake(("decide_by",), f"No model reports `{first.choice.deciding.name}`.")
    reference = baseline if baseline in parts else names[0]
    weights = {name: weights[name] for name in parts[reference]}
    merged = _merged(config, test_sets, weights)
    level, every = config.confidence_level, tuple(test_sets)
    averaging = Averaging(weights, dict(parts), reference, merged.design, level, every)
    models: list[EvaluatedModel] = [averaging.model(name) for name in names]
    lacking = {m: tuple(name for name in weights if name not in parts[m]) for m in names}
    merged = replace(
        merged, models=tuple(replace(m, lacking=lacking.get(m.name, ())) for m in merged.models)
    )
    choice = first.choice
    if baseline in parts and names[1:]:
        choice = _as_ratios(choice)
        config = _matters_as_ratio(config, averaging.model(baseline), choice)
    scorer = MeanScorer(config, merged, {name: judged[name] for name in weights}, weights)
    return MeanAssessment(scorer, models, choice, baseline, candidate, first.required, given=given)


def _assess_each(
    task: Task,
    config: Config,
    test_sets: Mapping[str, Predictions],
    baseline: str,
    candidate: str,
    each: Callable[..., Iterable[Any]],
) -> dict[str, Assessment]:
    """The metrics are chosen on the test set that the most models have."""
    scorers, prepared, given = {}, {}, {}
    for name, predictions in test_sets.items():
        with naming_test_set(name):
            check_keys(task, config, predictions)
            plan.check_slices(config, predictions)
            scorers[name] = scorer = task.scorer(config, predictions)
            prepared[name] = list(each(scorer.prepare, [m for m in predictions.models if m.runs]))
    fullest = max(test_sets, key=lambda name: (len(prepared[name]), len(test_sets[name].models)))
    choice = plan.choose_metrics(task, scorers[fullest], prepared[fullest])
    required = plan.required_metrics(task, scorers[fullest], baseline == candidate)
    # A column may lie between 0 and 1 on one test set alone.
    widest = partial(_widest, list(scorers.values()))
    shown = tuple(map(widest, choice.shown))
    choice = MetricChoice(shown[0], choice.guard, shown)
    required = [metric and widest(metric) for metric in required]
    for name, scorer in scorers.items():
        plan.check_same_metrics(task, scorer, [*choice.shown, *filter(None, required)], name)
        names = [model.name for model in scorer.predictions.models]
        pair = (
            baseline if baseline in names else names[0],
            candidate if candidate in names else names[-1],
        )
        given[name] = Assessment(
            scorer, prepared[name], choice, *pair, required, each, among_test_sets=len(test_sets)
        )
        given[name].tally(task.needs)
    return given


def _widest(scorers: list[Scorer], metric: Metric) -> Metric:
    each = (scorer.own_metric(metric.name) or metric for scorer in scorers)
    return max(each, key=lambda own: (-LIMITS[own.range][0], LIMITS[own.range][1]))


def _as_ratios(choice: MetricChoice) -> MetricChoice:
    shown = tuple(metric.as_ratio() for metric in choice.shown)
    return MetricChoice(shown[0], choice.guard and shown[1], shown)


def _matters_as_ratio(config: Config, baseline: EvaluatedModel, choice: MetricChoice) -> Config:
    """It is given in the metric's units, and so is taken as a share of the baseline's mean."""
    size = baseline.estimate(choice.deciding.in_units).value
    if not (config.matters and choice.deciding.relative and size):
        return config
    return config.model_copy(update={"matters": float(f"{config.matters / size:.2g}")})


def _merged(
    config: Config, test_sets: Mapping[str, Predictions], weights: Mapping[str, float]
) -> Predictions:
    """Every model once, with what is the same of it on all its test sets."""
    by_name: dict[str, dict[str, Model]] = defaultdict(dict)
    order: list[str] = []
    for name, predictions in test_sets.items():
        place = len(order)
        for model in reversed(predictions.models):
            if model.name in by_name:
                place = order.index(model.name)
            else:
                order.insert(place, model.name)
            by_name[model.name][name] = model
    models = sorted((_one_model(by_name[name], weights) for name in order), key=lambda m: m.key)
    if config.history:
        models, _ = in_order_of_date(config, tuple(models))
    design = _design([own.design for own in test_sets.values()])
    if config.pairing == "shared" and any(len(own) < len(test_sets) for own in by_name.values()):
        design = replace(design, paired=False, shared=True)
    first = next(iter(test_sets.values()))
    merged = Predictions(first.task, None, design, tuple(models), first.inputs, _notes(test_sets))
    return replace(merged, unlisted_test_sets=first.unlisted_test_sets)


def _one_model(by_set: Mapping[str, Model], weights: Mapping[str, float]) -> Model:
    first = max(by_set.values(), key=lambda model: bool(model.runs))

    def mean(metric: str) -> float:
        figures = (
            (by_set[n].reported if n in by_set else {}).get(metric, math.nan) for n in weights
        )
        return sum(map(operator.mul, figures, weights.values())) / sum(weights.values())

    return replace(
        first,
        params={
            k: v
            for k, v in first.params.items()
            if all(m.params.get(k) == v for m in by_set.values())
        },
        reported={metric: mean(metric) for metric in first.reported},
        reported_folds={},
        unanswered=sum(model.unanswered for model in by_set.values()),
    )


def _design(designs: list[Design]) -> Design:
    flags = ("shared", "grouped", "weighted", "may_hide_repeats")
    return replace(
        designs[0],
        paired=all(design.paired for design in designs),
        seeds=max(design.seeds for design in designs),
        periods=max(design.periods for design in designs),
        **{flag: any(getattr(design, flag) for design in designs) for flag in flags},  # type: ignore[arg-type]
    )


def _notes(test_sets: Mapping[str, Predictions]) -> tuple[str, ...]:
    about = defaultdict(list)
    for name, predictions in test_sets.items():
        for note in dict.fromkeys(n for n in predictions.notes if n != FIGURES_ONLY):
            about[note].append(name)
    of_all = [note for note, names in about.items() if len(names) == len(test_sets)]
    of_some = [f"In {quote_all(of, most=3)}: {n}" for n, of in about.items() if n not in of_all]
    rest = ["report.json says how each other test set was read."] * (
        len(of_some) > MOST_NOTES_ON_SOME
    )
    opening = f"There are {len(test_sets):,} test sets: {quote_all(test_sets)}."
    return opening, *of_all, *of_some[:MOST_NOTES_ON_SOME], *rest
