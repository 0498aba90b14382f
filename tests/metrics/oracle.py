"""Every metric from scikit-learn or, where it has none, from the definition. None is undefined."""

import numpy as np
from sklearn import metrics as sk


def _share(part, rest):
    return part / (part + rest) if part + rest else None


def _mean(each, weights=None):
    return None if None in each else np.average(each, weights=weights)


RATES = {
    "specificity": lambda tn, fp, fn, tp: _share(tn, fp),
    "false_positive_rate": lambda tn, fp, fn, tp: _share(fp, tn),
    "false_negative_rate": lambda tn, fp, fn, tp: _share(fn, tp),
    "npv": lambda tn, fp, fn, tp: _share(tn, fn),
    "selection_rate": lambda tn, fp, fn, tp: _share(tp + fp, tn + fn),
    "lift": lambda tn, fp, fn, tp: (_share(tp, fp) or 0) / _share(tp + fn, tn + fp),
}


def _with_averages(name, each, micro, support, positive):
    return {
        name: _mean(each) if positive is None else each[positive],
        f"{name}_macro": _mean(each),
        f"{name}_weighted": _mean(each, support),
        f"{name}_micro": micro,
    }


def of_labels(actual, predicted, positive=None, weight=None):
    """Classes are 0, 1, 2 and so on, and each occurs in the actual values."""
    pair, weighted = (actual, predicted), {"sample_weight": weight}
    cells = sk.multilabel_confusion_matrix(*pair, **weighted).reshape(-1, 4).round(11)
    tn, fp, fn, tp = cells.T
    expected = {
        "accuracy": sk.accuracy_score(*pair, **weighted),
        "error_rate": sk.zero_one_loss(*pair, **weighted),
        "average_accuracy": np.mean(tp.sum() / (tp.sum() + fp + fn)),
        "one_vs_rest_accuracy": np.mean((tp + tn) / cells.sum(1)),
        "balanced_accuracy": sk.balanced_accuracy_score(*pair, **weighted),
        "mcc": sk.matthews_corrcoef(*pair, **weighted) if len(set(predicted)) > 1 else None,
        "kappa": sk.cohen_kappa_score(*pair, **weighted),
    }
    for name, rate in RATES.items():
        each = [rate(*own) for own in cells]
        expected |= _with_averages(name, each, rate(*cells.sum(0)), tp + fn, positive)
    for beta in (1, 2, 0.5):
        each, micro = (
            sk.precision_recall_fscore_support(
                *pair, beta=beta, average=average, zero_division=0, **weighted
            )
            for average in (None, "micro")
        )
        for index, name in enumerate(("precision", "recall", f"f{beta}")):
            expected |= _with_averages(name, list(each[index]), micro[index], tp + fn, positive)
    if positive is not None and positive not in predicted:
        expected["precision"] = expected["lift"] = None
    return expected


def top_k(actual, scores, k, weight=None):
    """The mean over the places at which the actual class could stand, among those that it ties."""
    credits = [
        np.mean(np.flatnonzero(np.sort(row)[::-1] == row[own]) < k)
        for own, row in zip(actual, scores, strict=True)
    ]
    return np.average(credits, weights=weight)


def of_probabilities(actual, probabilities, positive=None, weight=None):
    """`probabilities` has a column a class."""
    classes, weighted = probabilities.shape[1], {"sample_weight": weight}
    one_hot = np.eye(classes, dtype=int)[actual]
    weights = np.ones(len(actual)) if weight is None else weight
    if classes == 2:
        stated, happened = probabilities[:, positive], actual == positive
    else:
        stated, happened = probabilities.max(1), probabilities.argmax(1) == actual
    tenth = np.digitize(stated, np.arange(1, 10) / 10, right=True)
    gaps = [np.sum((weights * (stated - happened))[tenth == own]) for own in range(10)]
    expected = {
        "log_loss": sk.log_loss(actual, probabilities, **weighted),
        "brier": sk.brier_score_loss(actual, probabilities, **weighted),
        "ece": np.abs(gaps).sum() / weights.sum(),
    }
    if classes > 2:
        expected["top2_accuracy"] = top_k(actual, probabilities, 2, weight)
    ranked = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
    for name, score in ranked.items():
        each, micro = (
            score(one_hot, probabilities, average=average, **weighted)
            for average in (None, "micro")
        )
        expected |= _with_averages(name, list(each), micro, weights @ one_hot, positive)
    return expected


def of_amounts(actual, predicted, features=None, weight=None):
    pair, weighted, rows = (actual, predicted), {"sample_weight": weight}, len(actual)
    r2 = sk.r2_score(*pair, **weighted)
    spare = 0 if features is None else rows - features - 1
    negative = min(*actual, *predicted) < 0
    return {
        "mae": sk.mean_absolute_error(*pair, **weighted),
        "mse": sk.mean_squared_error(*pair, **weighted),
        "rmse": sk.root_mean_squared_error(*pair, **weighted),
        "rmsle": None if negative else sk.root_mean_squared_log_error(*pair, **weighted),
        "r2": r2,
        "adjusted_r2": 1 - (1 - r2) * (rows - 1) / spare if spare > 0 else None,
        "mape": None if 0 in actual else sk.mean_absolute_percentage_error(*pair, **weighted),
        "wape": sk.mean_absolute_error(*pair, **weighted) / np.average(abs(actual), weights=weight),
        "median_absolute_error": sk.median_absolute_error(*pair, **weighted),
        "max_error": sk.max_error(*pair),
        "bias": np.average(predicted - actual, weights=weight),
    }


def of_table(frame, task, weight=None):
    """For the tables that `tests.helpers.rivals` makes."""
    actual = frame["y_true"].to_numpy()
    if task == "regression":
        return of_amounts(actual, frame["y_pred"].to_numpy(), weight=weight)
    if task == "binary":
        scores, positive = np.column_stack([1 - frame["y_score"], frame["y_score"]]), 1
    else:
        scores, positive = frame.filter(like="p_").to_numpy(), None
        actual = np.unique(actual, return_inverse=True)[1]
    labels = of_labels(actual, scores.argmax(1), positive, weight)
    return labels | of_probabilities(actual, scores, positive, weight)
