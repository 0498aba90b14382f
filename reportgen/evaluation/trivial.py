"""Models that ignore their input: the floor that a real one must clear."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.curves import preview
from reportgen.evaluation.measuring import value_of
from reportgen.evaluation.runs import Run
from reportgen.inference.estimate import Estimate
from reportgen.metrics.batch import Batch
from reportgen.metrics.distributions import Support
from reportgen.metrics.metric import Metric
from reportgen.metrics.ranking import weight_in_bins
from reportgen.metrics.regression import ErrorTally, actual
from reportgen.metrics.sums import Loss


def _predict(constant: float, batch: Batch) -> Batch:
    return replace(
        batch,
        setting=replace(batch.setting, features=0),
        predicted=np.broadcast_to(constant, batch.actual.shape),
    )


def always(constant: float, like: Contender) -> Contender:
    run = like.first.predicting(partial(_predict, constant))
    return Contender("constant", {"constant": run}, trained=False)


def best_constant(run: Run, loss: Metric) -> float:
    """The percentile of the actual values that does best, judged on some of the rows."""
    batch = run.batch.take(preview(np.arange(len(run.batch.actual)))).in_one_block()

    def cost(constant: float) -> float:
        answers = _predict(constant, batch)
        value = float(loss.compute(loss.recipe.plan(answers)(answers).total, run.setting))
        return np.inf if np.isnan(value) else value

    return float(min(np.percentile(batch.actual, range(1, 100)), key=cost))


def mean_of_actual(run: Run) -> float:
    values = run.batch.actual
    mean = float(run.tally(Loss(actual)).total.mean())
    return float(np.clip(mean, values.min(), values.max()))


def median_of_actual(run: Run) -> float:
    values, weight = run.batch.actual, run.batch.weight
    if weight is None:
        return float(np.median(values))
    distinct = np.unique(values)
    return float(ErrorTally(weight_in_bins(values, weight, distinct[1:]), distinct).quantile(0.5))


def trivial_class(run: Run) -> int:
    """The commonest class or, where errors have prices, the cheapest answer."""
    support, setting = run.tally(Support()).total.rows, run.setting
    if setting.miss_cost is None or setting.alarm_cost is None or setting.positive is None:
        return int(support.argmax())
    others = np.where(np.arange(len(support)) == setting.positive, -1, support)
    positives = support[setting.positive]
    flags_all = setting.alarm_cost * (support.sum() - positives) < setting.miss_cost * positives
    return setting.positive if flags_all else int(others.argmax())


def trivial_values(
    like: Contender, metrics: tuple[Metric, ...], scored: bool
) -> dict[str, Estimate]:
    """What always answering one class, or the mean, scores."""
    runs = list(like.folds.values()) or [like.first]
    if like.first.setting.task == "regression":
        rule = partial(_predict, mean_of_actual(like.first))
        constants = [run.predicting(rule) for run in runs]
    else:
        constants = [_always_one_class(like.first, run, scored) for run in runs]
    for run in constants:
        run.prepare(metric.recipe for metric in metrics)
    estimates = {}
    for metric in metrics:
        each = [value_of(run, metric) for run in constants]
        reason = next((own.reason for own in each if not own.defined), None)
        mean = None if reason else float(np.mean([own.value for own in each]))
        estimates[metric.name] = Estimate(mean, reason=reason)
    return estimates


def _always_one_class(whole: Run, part: Run, scored: bool) -> Run:
    """One weighted row a class stands for all rows. The scores are the classes' shares."""
    setting, overall = whole.setting, whole.tally(Support()).total.rows
    support = part.tally(Support()).total.rows
    classes, shares = np.flatnonzero(support), overall / overall.sum()
    scores = None
    if scored and setting.task == "binary":
        scores = np.full(len(classes), shares[setting.positive])
    elif scored:
        scores = np.broadcast_to(shares, (len(classes), len(shares)))
    batch = Batch(
        setting,
        classes,
        block=np.zeros_like(classes),
        blocks=1,
        predicted=np.full_like(classes, trivial_class(whole)),
        scores=scores,
        probabilities=True,
        weight=support[classes],
    )
    return Run(part.sample, batch)
