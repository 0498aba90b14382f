import numpy as np
import pytest

from tests.helpers import (
    COSTS,
    close,
    codes,
    confused,
    flagging,
    model,
    report,
    table,
    values,
)


def test_two_classes():
    result = report(flagging(15, 20, positives=20, negatives=80), metrics="all", costs=COSTS)
    expected = {
        "accuracy": 0.75,
        "error_rate": 0.25,
        "precision": 15 / 35,
        "recall": 0.75,
        "specificity": 0.75,
        "false_positive_rate": 0.25,
        "false_negative_rate": 0.25,
        "npv": 60 / 65,
        "f1": 6 / 11,
        "expected_cost": (5 * 5 + 20) / 100,
    }
    assert {name: values(result)[name] for name in expected} == close(expected)
    counts = model(result)["per_class"]["1"]
    assert [counts[cell] for cell in ("support", "tp", "fn", "fp", "tn")] == [20, 15, 5, 20, 60]


def test_three_classes():
    matrix, labels = [[15, 5, 0], [20, 30, 5], [0, 15, 10]], ["dog", "cat", "bird"]
    result = report(confused(matrix, labels), labels=labels, metrics="all")
    found, per_class = values(result), model(result)["per_class"].values()
    assert model(result)["confusion"] == matrix
    assert found["accuracy"] == close(0.55)
    assert [own["precision"]["value"] for own in per_class] == close([15 / 35, 0.6, 10 / 15])
    assert [own["recall"]["value"] for own in per_class] == close([0.75, 30 / 55, 0.4])
    assert found["average_accuracy"] == close((55 / 80 + 55 / 100 + 55 / 75) / 3)
    assert found["one_vs_rest_accuracy"] == close(0.70)
    assert found["balanced_accuracy"] == pytest.approx(0.56515, abs=5e-6)


def test_always_answering_the_common_class():
    result = report(table(["A"] * 95 + ["B"] * 5, ["A"] * 100), positive="B")
    found = values(result)
    assert (found["accuracy"], found["recall"], found["precision"]) == (0.95, 0, None)
    assert {"class-imbalance", "no-skill"} <= codes(result)


def test_the_trivial_classifier_answers_the_commonest_class_and_its_share():
    frame = table([1] * 20 + [0] * 80, score=np.linspace(0.9, 0.1, 100))
    trivial = report(frame, metrics="all")["trivial"]
    expected = {
        "accuracy": 0.8,
        "recall": 0,
        "precision": None,
        "roc_auc": 0.5,
        "average_precision": 0.2,
        "brier": 0.2 * 0.8,
        "log_loss": -(0.2 * np.log(0.2) + 0.8 * np.log(0.8)),
    }
    assert {name: trivial[name]["value"] for name in expected} == close(expected)


def test_the_trivial_regressor_answers_the_mean():
    trivial = report(table([1.5, 2.5, 3.5, 8.5], [1.0, 2.0, 3.0, 9.5]))["trivial"]
    expected = {"rmse": np.sqrt(29 / 4), "mae": 9 / 4, "bias": 0, "r2": 0}
    assert {name: own["value"] for name, own in trivial.items()} == close(expected)
