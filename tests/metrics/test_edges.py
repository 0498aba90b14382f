"""Undefined figures, and sums that overflow or lose their digits if done carelessly."""

import numpy as np
import pytest
from sklearn import metrics as sk

from tests.helpers import amounts, close, codes, figure, model, report, table, values

ONE_CLASS = table([1, 1, 1], [1, 0, 1], [0.9, 0.2, 0.7])
UNDEFINED = [
    (ONE_CLASS, "roc_auc", "all one class"),
    (ONE_CLASS, "specificity", "no other class"),
    (ONE_CLASS, "mcc", "all one class"),
    (table([1, 1], [1, 1]), "kappa", "all one class"),
    (table([1, 0], [1, 1]), "npv", "every row is predicted"),
    (table([1, 0], [0, 0]), "precision", "never predicted"),
    (table([0, 0], [1, 0]), "recall", "does not occur"),
    (table([0, 0], [0, 0]), "f1", "neither occurs nor is predicted"),
    (table([0, 0], score=[0.2, 0.6]), "average_precision", "does not occur"),
    (table([1, 0], [1, 0]), "roc_auc", "no scores"),
    (table([1, 0], score=[2.5, -1.0]), "log_loss", "not probabilities"),
    (table([1, 0], score=[2.5, -1.0]), "f1", "no predicted labels"),
    (table([0.0, 1.5], [0.5, 1.0]), "mape", "zero"),
    (table([0.1] * 7, np.linspace(0, 1, 7)), "r2", "all the same"),
    (table([0.5, 1.5], [-1.0, 1.0]), "rmsle", "−1 or below"),
    (table([0.5, 1.5], [0.5, 1.0]), "adjusted_r2", "`features`"),
]


@pytest.mark.parametrize(("frame", "metric", "reason"), UNDEFINED)
def test_an_undefined_figure_has_a_reason_and_costs_only_itself(frame, metric, reason):
    classifies = frame["y_true"].dtype.kind == "i"
    result = report(frame, metrics=["all", metric], labels=[1, 0] if classifies else None)
    found = figure(result, metric)
    assert (found["value"], found["low"], found["high"]) == (None, None, None)
    assert reason in found["reason"]
    assert any(value is not None for value in values(result).values())


@pytest.mark.parametrize(("features", "expected"), [(2, 1 - 0.05 * 3), (3, None), (9, None)])
def test_adjusted_r2_needs_more_rows_than_predictors_plus_one(features, expected):
    entry = {"file": table([1.5, 2.5, 3.5, 4.5], [2.0, 2.5, 3.5, 4.5]), "features": features}
    assert values(report({"a": entry}))["adjusted_r2"] == close(expected)


def test_precision_of_a_class_never_predicted_is_undefined_but_counts_as_zero_in_the_average():
    result = report(table(list("aabbcc"), list("aabbab")))
    assert model(result)["per_class"]["c"]["precision"]["value"] is None
    assert values(result)["precision"] == close((2 / 3 + 2 / 3 + 0) / 3)


def test_mcc_does_not_overflow():
    tp, fn, fp, tn = counts = [4 * 10**9, 10**9, 2 * 10**9, 3 * 10**9]
    frame = table([1, 1, 0, 0], [1, 0, 1, 0], n=counts)
    expected = (tp * tn - fp * fn) / ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5
    assert values(report(frame, columns={"count": "n"}, metrics="mcc")) == close({"mcc": expected})


def test_small_unsigned_integers_do_not_wrap():
    frame = table(np.uint8([10, 200, 255]), np.uint8([20, 100, 0]))
    found = values(report(frame, task="regression", metrics=["bias", "mse"]))
    assert found == close({"bias": -345 / 3, "mse": (10**2 + 100**2 + 255**2) / 3})


def test_many_classes_do_not_wrap():
    actual = np.arange(600) % 200
    predicted = np.where(np.arange(600) < 450, actual, 199 - actual)
    result = report(table(actual, predicted), task="multiclass")
    assert values(result)["f1"] == close(sk.f1_score(actual, predicted, average="macro"))
    assert model(result)["confusion"] is None
    assert all(
        int(own["actual"]) + int(own["predicted"]) == 199
        for own in model(result)["largest_confusions"]
    )


def test_r2_keeps_its_digits_far_from_zero():
    near = amounts().eval("y_true = y_true * 64 // 1 / 64\ny_pred = y_pred * 64 // 1 / 64")
    far = table(near["y_true"] + 2.0**40, near["y_pred"] + 2.0**40)
    assert values(report(far))["r2"] == close(sk.r2_score(near["y_true"], near["y_pred"]))


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_unit_of_the_target_only_scales_the_errors(unit):
    frame = amounts()
    result = report(table(frame["y_true"] * unit, frame["y_pred"] * unit), task="regression")
    rmse = sk.root_mean_squared_error(frame["y_true"], frame["y_pred"])
    assert values(result)["rmse"] / unit == close(rmse)
    assert figure(result, "rmse")["low"] / unit == close(figure(report(frame), "rmse")["low"])


def test_single_precision_values_are_summed_in_double():
    frame = amounts().astype({"y_true": "float32", "y_pred": "float32"})
    expected = sk.mean_squared_error(frame["y_true"].astype(float), frame["y_pred"].astype(float))
    assert values(report(frame, metrics="mse"))["mse"] == close(expected, 1e-12)


@pytest.mark.parametrize("scores", [[0.5, np.nextafter(0.5, 1)], [800.0, 900.0], [0.0, 5e-324]])
def test_scores_are_ranked_as_they_are(scores):
    assert values(report(table([0, 1], score=scores)))["roc_auc"] == 1
    assert values(report(table([1, 0], score=scores)))["roc_auc"] == 0


def test_log_loss_is_clipped_at_machine_epsilon():
    found = values(report(table([1, 0], score=[0.0, 0.5])))
    assert found["log_loss"] == close((52 * np.log(2) + np.log(2)) / 2)


def test_a_confidence_gives_calibration_error_in_multiclass():
    frame = table(list("abcab"), list("abcba"), sure=[0.95, 0.95, 0.65, 0.65, 0.45])
    found = values(report(frame, columns={"confidence": "sure"}, metrics=["ece", "roc_auc"]))
    assert found == close({"ece": (0.1 + 0.3 + 0.45) / 5, "roc_auc": None})


def test_errors_too_small_to_square_are_not_reported_as_none():
    result = report(amounts() * [1, 1e-170, 1e-170], metrics=["mae", "rmse"])
    assert figure(result, "rmse")["value"] is None
    assert "too small to square" in figure(result, "rmse")["reason"]


@pytest.mark.parametrize("unit", [1e-160, 1e-300])
def test_r2_and_skill_hold_where_the_target_is_too_small_to_square(unit):
    frame = amounts()
    result = report(frame * [1, unit, unit], task="regression")
    assert values(result)["r2"] == close(sk.r2_score(frame["y_true"], frame["y_pred"]))
    assert "no-skill" not in codes(result)


def test_a_negative_quantile_of_a_square_root_is_zero():
    root = np.linspace(0.05, 3, 60)
    entry = {"file": table(root, root, p10=root - 2, p90=root + 2), "transform": "sqrt"}
    assert values(report({"a": entry}))["coverage@80"] == 1


def test_coverage_may_decide_where_the_two_at_issue_give_no_interval():
    third = amounts(seed=3).eval("p10 = y_pred - 1.3\np90 = y_pred + 1.3")
    models = {"a": amounts(), "b": amounts(seed=2), "c": third}
    result = report(models, decide_by="coverage@80", candidate="b")
    assert figure(result, "coverage@80", "b")["reason"] == "the model gives no quantiles"
