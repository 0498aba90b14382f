"""Models that ignore their input: the floor that a real one must clear."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.evaluation.contenders import Contender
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
    return Contender("constant", {"constant": like.first.predicting(partial(_predict, constant))})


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


def commonest_class(run: Run) -> int:
    return int(run.tally(Support()).total.rows.argmax())


def trivial_values(
    like: Contender, metrics: tuple[Metric, ...], scored: bool
) -> dict[str, Estimate]:
    """What always answering the commonest class, or the mean, scores."""
    runs = list(like.folds.values()) or [like.first]
    if like.first.setting.task == "regression":
        rule = partial(_predict, mean_of_actual(like.first))
        constants = [run.predicting(rule) for run in runs]
    else:
        constants = [_always_commonest(like.first, run, scored) for run in runs]
    for run in constants:
        run.prepare(metric.recipe for metric in metrics)
    estimates = {}
    for metric in metrics:
        each = [value_of(run, metric) for run in constants]
        reason = next((own.reason for own in each if not own.defined), None)
        mean = None if reason else float(np.mean([own.value for own in each]))
        estimates[metric.name] = Estimate(mean, reason=reason)
    return estimates


def _always_commonest(whole: Run, part: Run, scored: bool) -> Run:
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
        predicted=np.full_like(classes, commonest_class(whole)),
        scores=scores,
        probabilities=True,
        weight=support[classes],
    )
    return Run(part.sample, batch)
