"""Other people's files, against values computed from them with pandas and scikit-learn."""

import os
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from tests.reading.support import (
    read,
    refusal,
    rows_of,
)

pytestmark = pytest.mark.skipif(
    not os.environ.get("REPORTGEN_REFERENCE_DATA"), reason="REPORTGEN_REFERENCE_DATA is not set"
)


@pytest.fixture(autouse=True)
def _among_the_files(monkeypatch):
    monkeypatch.chdir(Path(os.environ["REPORTGEN_REFERENCE_DATA"]) / "wild")


def figure(name, predictions, model):
    own, setting = rows_of(predictions, model), predictions.setting
    truth, guess, scores = own.actual, *map(own.output.columns.get, ("predicted", "scores"))
    if predictions.task == "binary":
        truth = truth == setting.positive
        guess = scores >= 0.5 if guess is None else guess == setting.positive
    ranks = name in ("roc_auc_score", "average_precision_score", "log_loss")
    return getattr(metrics, name)(truth, scores if ranks else guess)


@pytest.mark.filterwarnings("ignore:The y_pro?.* values do not sum to one")
@pytest.mark.parametrize(
    ("files", "keys", "expected"),
    [
        (
            "pycaret/*.csv",
            {"columns": {"actual": "PCR"}},
            {"accuracy_score": [0.782609], "roc_auc_score": [0.816214]},
        ),
        (
            "automlbenchmark/iris_constant/0/*.csv",
            {},
            {"accuracy_score": [0.333333], "log_loss": [np.log(3)]},
        ),
        (
            "mljar/Income_classification/*/*.csv",
            {},
            {
                "accuracy_score": [0.759214, 0.825399, 0.875461],
                "roc_auc_score": [0.5, 0.857771, 0.931203],
                "log_loss": [0.551985, 0.381435, 0.273109],
            },
        ),
        (
            "mljar/House_price_regression/*/*.csv",
            {"paired": False},
            {
                "mean_absolute_error": [6.901304, 3.291790, 2.194664],
                "root_mean_squared_error": [9.658272, 4.647131, 3.208961],
            },
        ),
        (
            "mljar/House_price_regression/[35]*/*.csv",
            {},
            {"mean_absolute_error": [3.291790, 2.194664]},
        ),
        (
            "mljar/Iris_classification/*/*.csv",
            {},
            {"accuracy_score": [0.925926], "log_loss": [0.212116]},
        ),
        (
            "dvclive/confusion_matrix.json",
            {"positive": "bell"},
            {"accuracy_score": [0.982609], "f1_score": [0.982353]},
        ),
        (
            "explainaboard/*-output.txt",
            {"truth": "explainaboard/sst2-labels.txt"},
            {"accuracy_score": [0.857221, 0.880286]},
        ),
        ("top_label_confidence/*.csv", {}, {"accuracy_score": [0.9242, 0.9356]}),
        (
            "pandas_binary/test_predictions.csv",
            {},
            {
                "accuracy_score": [0.736585],
                "roc_auc_score": [0.832278],
                "average_precision_score": [0.928180],
            },
        ),
        (
            "tidymodels/*.csv",
            {"positive": "good"},
            {"accuracy_score": [0.787129], "roc_auc_score": [0.872989]},
        ),
    ],
)
def test_known_values(files, keys, expected):
    got = read(files, **keys)
    for name, values in expected.items():
        own = [figure(name, got, model) for model in range(len(got.models))]
        assert own == pytest.approx(values, abs=1e-6)


def test_a_file_a_fold():
    got = read({"folds": "automlbenchmark/iris_h2o/*/predictions.csv"})
    assert (got.models[0].name, got.design.folds) == ("iris_h2o", tuple("0123456789"))
    own = [figure(name, got, 0) for name in ("accuracy_score", "log_loss")]
    assert own == pytest.approx([0.973333, 0.079927], abs=1e-6)


def test_house_prices_that_disagree_are_shown():
    message = refusal("mljar/House_price_regression/*/*.csv")
    assert "2 rows of 101" in message
    assert "has 5 and 6.3" in message
    assert "has 5.6 and 6.3" in message


def test_confidences_give_the_published_calibration_error():
    got = read("top_label_confidence/*.csv")
    for model, published in enumerate([0.055003, 0.047504]):
        own = rows_of(got, model)
        gaps = (own.actual == own.output["predicted"]) - own.output["confidence"]
        bins = np.digitize(own.output["confidence"], np.linspace(0, 1, 11), right=True)
        assert np.abs(np.bincount(bins, gaps)).sum() / 10_000 == pytest.approx(published, abs=1e-6)


@pytest.mark.parametrize(
    ("file", "name", "value"),
    [
        ("pandas_binary/test_metrics.json", "average_precision", 0.928180),
        ("pandas_binary/test_metrics.csv", "accuracy", 0.736585),
        ("dvclive/metrics.json", "f1", 0.982606),
    ],
)
def test_summaries(file, name, value):
    assert read({"metrics_file": file}).models[0].reported[name] == pytest.approx(value, abs=1e-6)
