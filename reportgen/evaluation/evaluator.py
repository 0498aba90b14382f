"""The steps of an evaluation, in order."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from reportgen.config.schema import Config
from reportgen.evaluation import changes, residuals, slices
from reportgen.evaluation.comparisons import Comparison, Judge
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.counting import Counter
from reportgen.evaluation.entrants import enter, setting_of
from reportgen.evaluation.findings.finding import Case
from reportgen.evaluation.findings.review import review
from reportgen.evaluation.foresight import foreseen
from reportgen.evaluation.metric_choice import choose_metrics
from reportgen.evaluation.portraits import Painter, classes_with_curves
from reportgen.evaluation.requirements import Gate, check_candidate, required_metrics
from reportgen.evaluation.results import Design, Evaluation, ModelResult
from reportgen.evaluation.runs import Run
from reportgen.evaluation.skill import Examiner
from reportgen.evaluation.standings import Standings, merit
from reportgen.evaluation.trivial import trivial_class, trivial_values
from reportgen.evaluation.verdict import Writer
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.distributions import Support
from reportgen.metrics.ranking import Ranking
from reportgen.reading.predictions import Model, Predictions, Results
from reportgen.words import did_you_mean, quote

MOST_FEATURED = 6
ROWS_WORTH_THREADS = 50_000
MOST_THREADS = 4


def evaluate(
    config: Config, predictions: Predictions, elsewhere: Mapping[Results, Run] | None = None
) -> Evaluation:
    """`elsewhere` gives the runs, if their rows are not in memory."""
    sizes = [len(run.rows.actual) for model in predictions.models for run in model.runs.values()]
    large = max(sizes, default=0) >= ROWS_WORTH_THREADS
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS) if large else 1)
    try:
        return _evaluate(config, predictions, pool, elsewhere)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def model_named(config: Config, key: str, names: list[str], default: str) -> str:
    name: str = getattr(config, key) or default
    if name not in names:
        raise config.mistake(
            (key,), f"No model is named {quote(name)}. {did_you_mean(name, names)}"
        )
    return name


def _evaluate(
    config: Config,
    predictions: Predictions,
    pool: ThreadPoolExecutor,
    elsewhere: Mapping[Results, Run] | None,
) -> Evaluation:
    names = [model.name for model in predictions.models]
    measured = [model.name for model in predictions.models if model.runs]
    baseline_name = model_named(config, "baseline", names, (measured or names)[0])
    candidate = model_named(config, "candidate", names, names[-1])
    setting, judge = setting_of(config, predictions), Judge(config.confidence_level)
    check_candidate(
        config, *(predictions.models[names.index(n)] for n in (candidate, baseline_name))
    )
    required = required_metrics(config, setting, candidate == baseline_name)
    models = enter(config, predictions, pool, elsewhere)
    by_name = {model.name: model for model in models}
    baseline = by_name.get(baseline_name)
    choice = choose_metrics(config, predictions, models)
    recipes = [metric.recipe for metric in (*choice.shown, *required)]
    runs = [run for model in models for run in model.runs.values()]
    list(pool.map(lambda run: run.prepare([*recipes, *foreseen(run)]), runs))

    examiner = Examiner(setting, choice.deciding, judge)
    standings = Standings(models, baseline, choice, judge, examiner, len(names))
    featured = _featured(standings)
    regression = setting.task == "regression"
    axes = (
        residuals.shared_axes([m.first.batch for m in featured]) if regression and models else None
    )
    painter = Painter(config, choice, featured, classes_with_curves(standings.ranked), axes)

    def portrait(model: Model) -> ModelResult:
        contender = by_name.get(model.name)
        return painter.portrait(model, contender) if contender else painter.figures_only(model)

    results = list(pool.map(portrait, predictions.models))
    changed = [
        changes.change(model, baseline, config.examples)
        for model in models
        if baseline and model is not baseline and changes.can_trace(model, baseline)
    ]
    in_slices = {metric.name: metric for metric in (*choice.shown, *required)}
    sliced = slices.named_slices(models, baseline, tuple(in_slices.values()))
    gate = Gate(
        config, standings, predictions.models[names.index(candidate)], baseline_name, sliced
    )
    judged = list(map(gate.judge, config.require, required))
    not_cleared = candidate if any(own.blocks for own in judged) else None
    ranges = []
    if regression and len(featured) > 1:
        ranges = slices.target_ranges(featured, baseline, CATALOGUE["mae"])
    scored = any(model.can(Ranking()) for model in models)
    unmeasured = sorted(
        (result for result in results if result.rows is None),
        key=lambda result: -merit(choice.deciding, result.metrics[choice.deciding.name].value),
    )
    return Evaluation(
        config=config,
        setting=setting,
        classes=predictions.classes,
        support=models[0].first.tally(Support()).total.rows if models and not regression else None,
        design=_design(models),
        choice=choice,
        models=results,
        baseline=baseline_name,
        ranking=[*(model.name for model in standings.ranked), *(r.name for r in unmeasured)],
        featured=[model.name for model in featured],
        trivial=trivial_values(models[0], choice.shown, scored) if models else {},
        trivial_class=trivial_class(models[0].first) if models and not regression else None,
        verdict=Writer(config, standings, Counter(setting, predictions.classes)).verdict(
            not_cleared
        ),
        comparisons=_comparisons(standings),
        changes=changed,
        ranges=ranges,
        slices=sliced,
        candidate=candidate,
        requirements=judged,
        findings=review(Case(config, predictions, standings, changed, sliced)),
        inputs=predictions.inputs,
        inferred=predictions.inferred,
    )


def _featured(standings: Standings) -> list[Contender]:
    """The baseline and the leaders, in the config's order."""
    wanted = dict.fromkeys(filter(None, [standings.baseline, *standings.ranked]))
    kept = list(wanted)[:MOST_FEATURED]
    return [model for model in standings.models if model in kept]


def _comparisons(standings: Standings) -> list[Comparison]:
    baseline, leader, choice = standings.baseline, standings.leader, standings.choice
    wanted = [
        (model, baseline, metric)
        for model in standings.models
        if baseline and model is not baseline
        for metric in choice.shown
    ]
    wanted += [
        (leader, other, choice.deciding)
        for other in standings.models
        if leader and other is not leader and other is not baseline
    ]
    return [standings.judge.compare(*each) for each in wanted]


def _design(models: list[Contender]) -> Design:
    if not models:
        return Design()
    sample = models[0].sample
    return Design(
        rows=sample.size,
        paired=all(model.sample is sample for model in models),
        groups=sample.groups,
        weighted=sample.rows.weight is not None,
        folds=len(sample.folds),
        in_memory=models[0].first.in_memory,
    )
