"""The metrics that need only predicted labels."""

import re
from functools import partial

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.metrics.metric import Metric, Share
from reportgen.tasks.classification.metrics.base import LabelMetric
from reportgen.tasks.classification.tallies import LABELS, Counts, LabelTally


def _mean_over_present(values: Array, tally: LabelTally) -> Array:
    present = tally.actual > 0
    return ratio(np.where(present, values, 0).sum(-1), present.sum(-1))


def _average_accuracy(tally: LabelTally) -> Array:
    counts, right = tally.each_class(), tally.right[..., None]
    return _mean_over_present(ratio(right, right + counts.fp + counts.fn), tally)


def _one_vs_rest_accuracy(tally: LabelTally) -> Array:
    counts = tally.each_class()
    return _mean_over_present(ratio(counts.tp + counts.tn, tally.rows[..., None]), tally)


def _balanced_accuracy(tally: LabelTally) -> Array:
    return _mean_over_present(ratio(tally.correct, tally.actual), tally)


def _shares(counts: Array) -> Array:
    return ratio(counts, counts.sum(-1, keepdims=True))


def _mcc(tally: LabelTally) -> Array:
    actual, predicted = _shares(tally.actual), _shares(tally.predicted)
    covariance = ratio(tally.right, tally.rows) - (actual * predicted).sum(-1)
    spreads = (actual * (1 - actual)).sum(-1) * (predicted * (1 - predicted)).sum(-1)
    return np.asarray(np.clip(ratio(covariance, np.sqrt(spreads)), -1, 1))


def _kappa(tally: LabelTally) -> Array:
    chance = (_shares(tally.actual) * _shares(tally.predicted)).sum(-1)
    return ratio(ratio(tally.right, tally.rows) - chance, 1 - chance)


def _expected_cost(tally: LabelTally) -> Array:
    costs = tally.classes.costs
    if costs is None:
        return tally.rows * np.nan
    counts = tally.of_positive()
    return ratio(costs.miss * counts.fn + costs.alarm * counts.fp, tally.rows)


def _f_score(beta: float, counts: Counts) -> Array:
    found = (1 + beta**2) * counts.tp
    return ratio(found, found + beta**2 * counts.fn + counts.fp)


def _correct(tally: LabelTally) -> tuple[Array, Array]:
    return tally.right, tally.rows


def _caught(counts: Counts) -> tuple[Array, Array]:
    return counts.tp, counts.tp + counts.fn


def _alarmed(counts: Counts) -> tuple[Array, Array]:
    return counts.fp, counts.fp + counts.tn


def _rightly_flagged(counts: Counts) -> tuple[Array, Array]:
    return counts.tp, counts.tp + counts.fp


def _rightly_cleared(counts: Counts) -> tuple[Array, Array]:
    return counts.tn, counts.tn + counts.fn


def _flagged(counts: Counts) -> tuple[Array, Array]:
    return counts.tp + counts.fp, counts.tp + counts.fp + counts.fn + counts.tn


def _lift(counts: Counts) -> Array:
    return ratio(ratio(*_caught(counts)), ratio(*_flagged(counts)))


overall = partial(LabelMetric, accumulator=LABELS)
per_class = partial(overall, per_class=True)
# A share of one actual class's rows.
class_rate = partial(per_class, ignores_prevalence=True)


def f_beta(beta: float) -> Metric:
    leaning = "equally"
    if beta != 1:
        leaning = f"with {'recall' if beta > 1 else 'precision'} counting for more"
    return per_class(
        name=f"f{beta:g}",
        label=f"F{beta:g}",
        meaning=f"Blends precision and recall {leaning}; high only when both are.",
        formula=partial(_f_score, beta),
        undefined="the class neither occurs nor is predicted",
        synonyms=(f"f{beta:g}_score",),
    )


def any_f_beta(name: str) -> Metric | None:
    beta = re.fullmatch(r"f(\d{1,3}(?:\.\d{1,3})?)(?:_score)?", name)
    return f_beta(float(beta[1])) if beta and float(beta[1]) > 0 else None


METRICS = (
    overall(
        name="accuracy",
        label="Accuracy",
        meaning="The share of all rows predicted correctly.",
        formula=Share(_correct),
        synonyms=("acc", "accuracy_score"),
    ),
    overall(
        name="error_rate",
        label="Error rate",
        meaning="The share of all rows predicted wrongly.",
        formula=Share(_correct, complement=True),
        better="lower",
        synonyms=("misclassification_rate",),
    ),
    overall(
        name="average_accuracy",
        label="Average accuracy",
        meaning="For each class, all correct rows as a share of those plus the errors that "
        "involve the class; then the mean over classes.",
        formula=_average_accuracy,
    ),
    overall(
        name="one_vs_rest_accuracy",
        label="One-vs-rest accuracy",
        meaning="The accuracy of telling each class from all the others, averaged over classes.",
        formula=_one_vs_rest_accuracy,
    ),
    overall(
        name="balanced_accuracy",
        label="Balanced accuracy",
        meaning="The mean of each class's recall, so a rare class counts as much as a common one.",
        formula=_balanced_accuracy,
        ignores_prevalence=True,
    ),
    per_class(
        name="precision",
        label="Precision",
        meaning="Of the rows flagged as the class, the share that really are.",
        formula=Share(_rightly_flagged, same_trials=False),
        undefined="the class is never predicted",
        undefined_counts_as_zero=True,
        synonyms=("ppv", "positive_predictive_value", "precision_score"),
        also_called="positive predictive value",
        guard="recall",
    ),
    class_rate(
        name="recall",
        label="Recall",
        meaning="Of the rows that really are the class, the share that the model catches.",
        formula=Share(_caught),
        undefined="the class does not occur in the actual values",
        synonyms=("sensitivity", "tpr", "true_positive_rate", "recall_score"),
        also_called="sensitivity, true positive rate",
        guard="precision",
    ),
    class_rate(
        name="specificity",
        label="Specificity",
        meaning="Of the rows that are not the class, the share that the model leaves alone.",
        formula=Share(_alarmed, complement=True),
        undefined="no other class occurs in the actual values",
        synonyms=("tnr", "true_negative_rate"),
        also_called="true negative rate",
    ),
    class_rate(
        name="false_positive_rate",
        label="False positive rate",
        meaning="Of the rows that are not the class, the share flagged anyway: false alarms.",
        formula=Share(_alarmed),
        better="lower",
        undefined="no other class occurs in the actual values",
        synonyms=("fpr", "fall_out"),
        also_called="Type I error rate",
    ),
    class_rate(
        name="false_negative_rate",
        label="False negative rate",
        meaning="Of the rows that really are the class, the share that the model misses.",
        formula=Share(_caught, complement=True),
        better="lower",
        undefined="the class does not occur in the actual values",
        synonyms=("fnr", "miss_rate"),
        also_called="miss rate, Type II error rate",
    ),
    per_class(
        name="npv",
        label="NPV",
        meaning="Of the rows not flagged as the class, the share that really are not.",
        formula=Share(_rightly_cleared, same_trials=False),
        undefined="every row is predicted to be the class",
        synonyms=("negative_predictive_value",),
        also_called="negative predictive value",
    ),
    per_class(
        name="selection_rate",
        label="Selection rate",
        meaning="The share of all rows that are flagged as the class, rightly or not.",
        formula=Share(_flagged),
        better="neither",
    ),
    per_class(
        name="lift",
        label="Lift",
        meaning="How many times commoner the class is among the flagged rows than among all. "
        "1 is chance.",
        formula=_lift,
        range="0 and up",
        undefined="the class is never predicted, or does not occur",
        undefined_counts_as_zero=True,
        guard="recall",
    ),
    f_beta(1),
    f_beta(2),
    f_beta(0.5),
    overall(
        name="mcc",
        chance=0,
        label="MCC",
        meaning="The correlation between predicted and actual labels: 0 is chance, 1 is perfect.",
        formula=_mcc,
        range="-1 to 1",
        undefined="the predictions or the actual values are all one class",
        synonyms=("matthews_corrcoef", "matthews_correlation"),
        also_called="Matthews correlation coefficient",
    ),
    overall(
        name="kappa",
        chance=0,
        label="Kappa",
        meaning="Agreement with the actual labels beyond chance: 0 is chance, 1 is perfect.",
        formula=_kappa,
        range="-1 to 1",
        undefined="the predictions and the actual values are all one class",
        synonyms=("cohen_kappa", "cohen_kappa_score"),
        also_called="Cohen's kappa",
    ),
    overall(
        name="expected_cost",
        label="Cost per row",
        meaning="The cost of all misses and false alarms, at the stated prices, per row.",
        formula=_expected_cost,
        better="lower",
        range="0 and up",
        undefined="no `costs` are given",
        synonyms=("cost",),
        needs_key="costs",
    ),
)
