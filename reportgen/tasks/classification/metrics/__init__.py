"""Every classification metric, and those that a user declares from counts."""

from contextlib import suppress
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.custom import COUNTS, UserFunction
from reportgen.metrics.metric import Better, Metric
from reportgen.tasks.classification.metrics import labels, scores
from reportgen.tasks.classification.tallies import Counts


def classification_metrics() -> Catalogue:
    metrics = (*labels.METRICS, *scores.RANKING_METRICS, *scores.PROBABILITY_METRICS)
    return Catalogue.of("classification", metrics, labels.any_f_beta)


# For code that reads a built-in metric by its name.
METRIC = classification_metrics().by_name
ROC_AUC, AVERAGE_PRECISION = METRIC["roc_auc"], METRIC["average_precision"]
BALANCED_ACCURACY, BRIER, ECE = METRIC["balanced_accuracy"], METRIC["brier"], METRIC["ece"]


def metric_of_counts(function: UserFunction) -> Metric | None:
    if not function.parameters or not function.parameters <= COUNTS:
        return None
    formula = partial(_of_counts, function)
    better = function.better or _direction(function)
    return labels.per_class(**function.described(), formula=formula, better=better)


def _of_counts(function: UserFunction, counts: Counts) -> Array:
    return function(**{cell: np.asarray(getattr(counts, cell)) for cell in function.parameters})


def _direction(function: UserFunction) -> Better:
    """Lower is better only for a value that rises with errors, such as a cost."""
    right, wrong = np.array([90.0, 60.0]), np.array([10.0, 40.0])
    with suppress(ReportgenError):
        good, bad = _of_counts(function, Counts(right, wrong, wrong, right))
        if bad > good:
            return "lower"
    return "higher"
