"""Made-up predictions, and ways to look into a report."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from scipy.special import expit, softmax

import reportgen
from reportgen.config import loading
from reportgen.metrics.metric import AVERAGES
from reportgen.tasks import registry

TASKS = ("binary", "multiclass", "regression")
ANIMALS = ["bird", "cat", "dog"]
ANIMAL_SCORES = {animal: f"p_{animal}" for animal in ANIMALS}
COSTS = {"false_negative": 5, "false_positive": 1}


def make_config(keys):
    return loading.make_config(keys, registry.vocabulary())


def load_config(path):
    return loading.load_config(path, registry.vocabulary())


def every_check():
    """One for each code, in the order in which findings are given."""
    checks = [check for task in registry.TASKS.values() for check in task.all_checks]
    return {check.code: check for check in sorted(checks, key=lambda check: check.priority)}


def seeded(examples):
    """Hypothesis settings that try the same inputs on every run."""
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )


def reference_folder(name):
    root = os.environ.get("REPORTGEN_REFERENCE_DATA")
    if not root:
        pytest.skip("REPORTGEN_REFERENCE_DATA is not set")
    return Path(root) / name


def close(expected, tolerance=1e-9):
    """None, for an undefined figure, equals only None."""
    if isinstance(expected, dict):
        return {key: close(own, tolerance) for key, own in expected.items()}
    return None if expected is None else pytest.approx(expected, rel=tolerance, abs=1e-12)


def table(actual, predicted=None, score=None, first_id=0, **others):
    columns = {"y_true": actual, "y_pred": predicted, "y_score": score, **others}
    given = {name: np.asarray(own) for name, own in columns.items() if own is not None}
    return pd.DataFrame({"id": np.arange(len(actual)) + first_id, **given})


def flagging(caught, alarms, positives=100, negatives=100):
    """Flags the first rows of each class, so a model that flags more flags the same rows too."""
    flagged = [*(np.arange(positives) < caught), *(np.arange(negatives) < alarms)]
    return table([1] * positives + [0] * negatives, np.array(flagged, int))


def confused(matrix, labels=ANIMALS):
    """Rows of the matrix are actual classes."""
    actual, predicted = np.divmod(
        np.repeat(np.arange(np.size(matrix)), np.ravel(matrix)), len(matrix)
    )
    return table(np.array(labels)[actual], np.array(labels)[predicted])


def scored(separation=1.5, seed=0, rows=300, first_id=0):
    """Calibrated probabilities, on classes that alternate."""
    actual = np.arange(rows) % 2
    signal = np.random.default_rng(seed).normal(separation * (actual - 0.5))
    return table(actual, score=expit(separation * signal), first_id=first_id)


def animals(separation=1.5, seed=0, rows=300):
    """Calibrated probabilities of three classes."""
    actual = np.arange(rows) % 3
    signal = np.random.default_rng(seed).normal(separation * np.eye(3)[actual])
    scores = dict(zip(ANIMAL_SCORES.values(), softmax(separation * signal, axis=1).T, strict=True))
    return table(np.array(ANIMALS)[actual], **scores)


def amounts(noise=1.0, seed=0, rows=300, shift=0.0):
    actual = np.linspace(20.25, 40.25, rows)
    return table(actual, actual + np.random.default_rng(seed).normal(shift, noise, rows))


def rivals(task, rows=120):
    """Two unequal models, and the config that shows every metric of their task."""
    make = {"binary": scored, "multiclass": animals, "regression": amounts}[task]
    models = {"a": make(1.0, seed=1, rows=rows), "b": make(1.6, seed=2, rows=rows)}
    columns = {"scores": ANIMAL_SCORES} if task == "multiclass" else {}
    return models, {"metrics": every_metric(task), "columns": columns}


def every_metric(task):
    """All but `expected_cost`, which needs `costs` and so moves the threshold."""
    metrics = [m for m in registry.TASKS[task].metrics.by_name.values() if not m.needs_key]
    metrics = [metric for metric in metrics if not metric.uses_quantiles]
    averaged = [f"{m.name}_{average}" for m in metrics if m.per_class for average in AVERAGES]
    # Where a task has no metrics of its own, they are its example's columns.
    columns = registry.TASKS[task].example(1, 1, np.random.default_rng(0))
    return [*(metric.name for metric in metrics), *averaged] or list(columns)


def report(models, **config):
    """One table stands for a single model, named `a`."""
    if isinstance(models, pd.DataFrame):
        models = {"a": models}
    return reportgen.compare(models, **config).to_dict()


def refused(function, *arguments, **keys):
    """The ReportgenError that the call raises."""
    with pytest.raises(reportgen.ReportgenError) as caught:
        function(*arguments, **keys)
    return caught.value


def refusal(models, **config):
    return str(refused(report, models, **config))


def model(result, name="a"):
    (found,) = (own for own in result["models"] if own["name"] == name)
    return found


def figure(result, metric, name="a"):
    return model(result, name)["metrics"][metric]


def values(result, name="a"):
    return {metric: own["value"] for metric, own in model(result, name)["metrics"].items()}


def ends(estimate):
    return [estimate["low"], estimate["high"]]


def comparison(result, metric, name="b", against="a"):
    wanted = name, against, metric
    (found,) = (
        c for c in result["comparisons"] if (c["model"], c["against"], c["metric"]) == wanted
    )
    return found


def all_numbers(result, keys=("value", "difference", "low", "high", "p_value")):
    """Every figure and difference of a report or a slice, flat, for comparing with another."""
    estimates = {
        (own["name"], metric): estimate
        for own in result["models"]
        for metric, estimate in own["metrics"].items()
    }
    estimates |= {(c["model"], c["against"], c["metric"]): c for c in result["comparisons"]}
    return {
        (*place, key): own[key] for place, own in estimates.items() for key in keys if key in own
    }


def codes(result):
    return {finding["code"] for finding in result["findings"]}


def said(result, code):
    """The text of every finding with this code."""
    return " ".join(own["text"] for own in result["findings"] if own["code"] == code)
