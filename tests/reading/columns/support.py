"""Made-up results, and the figures that scikit-learn gives for them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn import metrics

import reportgen
from reportgen.errors import NeedsSettings, nested
from tests.helpers import close

ROWS = 120
ROW = np.arange(ROWS)


def noise(seed, *shape):
    return np.random.default_rng(seed).normal(size=(ROWS, *shape))


def named(places, *names):
    return np.array(names)[places]


@dataclass
class Result:
    """One model's rows. Two classes are 0 and 1, and more are 0, 1, 2."""

    actual: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None = None

    @property
    def unscored(self):
        return Result(self.actual, self.predicted)

    @property
    def confidence(self):
        two = self.scores.ndim == 1
        return np.maximum(self.scores, 1 - self.scores).round(6) if two else self.scores.max(axis=1)

    def rows(self, kept):
        scores = None if self.scores is None else self.scores[kept]
        return Result(self.actual[kept], self.predicted[kept], scores)

    def figures(self):
        pair = self.actual, self.predicted
        if self.predicted.dtype.kind == "f":
            return {
                "rmse": metrics.root_mean_squared_error(*pair),
                "mae": metrics.mean_absolute_error(*pair),
                "r2": metrics.r2_score(*pair),
            }
        average = "binary" if self.actual.max() == 1 else "macro"
        figures = {
            "accuracy": metrics.accuracy_score(*pair),
            "f1": metrics.f1_score(*pair, average=average),
            "precision": metrics.precision_score(*pair, average=average),
            "recall": metrics.recall_score(*pair, average=average),
            "roc_auc": None,
            "log_loss": None,
        }
        if self.scores is not None:
            figures["roc_auc"] = metrics.roc_auc_score(self.actual, self.scores, multi_class="ovr")
            if self.scores.min() >= 0 and self.scores.max() <= 1:
                figures["log_loss"] = metrics.log_loss(self.actual, self.scores)
        return figures


def two_classes(seed, threshold=0.5):
    actual = (noise(0) > 0.4).astype(int)
    scores = expit(2 * actual - 1.2 + noise(seed)).round(6)
    return Result(actual, (scores >= threshold).astype(int), scores)


def three_classes(seed):
    actual = noise(0, 3).argmax(axis=1)
    scores = softmax(1.5 * np.eye(3)[actual] + noise(seed, 3), axis=1)
    return Result(actual, scores.argmax(axis=1), scores)


def amounts(seed, decimals=2):
    actual = (50 + 12 * noise(0)).round(decimals)
    return Result(actual, (actual + (2 + seed) * noise(seed)).round(3))


def by_class(pattern, result, *names):
    return {pattern.format(name): result.scores[:, at] for at, name in enumerate(names)}


def save(columns, name="a.csv"):
    pd.DataFrame(columns).to_csv(name, index=False)
    return name


def report(*files, **keys):
    return reportgen.compare(list(files), **keys).to_dict()


def report_as_suggested(*files, **keys):
    """The report with the settings that each refusal suggests, and those settings."""
    settings = {}
    while True:
        try:
            return report(*files, **keys, **nested(settings)), settings
        except NeedsSettings as error:
            if settings | error.settings == settings:
                raise
            settings |= error.settings


def assert_figures(got, *results):
    assert len(got["models"]) == len(results)
    for model, result in zip(got["models"], results, strict=True):
        expected = result.figures()
        values = {name: model["metrics"].get(name, {}).get("value") for name in expected}
        assert (model["rows"], values) == (len(result.actual), close(expected, 1e-6))


def said(got):
    return " ".join(got["inferred"])
