"""Which metric decides, transforms, what changed, and models that have only figures."""

import json

import numpy as np
import pytest
from sklearn import metrics as sk

from tests.helpers import (
    COSTS,
    amounts,
    close,
    comparison,
    ends,
    figure,
    flagging,
    model,
    report,
    scored,
    table,
    values,
)

LISTED = {"metrics": ["mcc", "accuracy"]}
IN_CONTEXT = LISTED | {"context": "recall-first"}


@pytest.mark.parametrize(
    ("config", "deciding"),
    [
        (IN_CONTEXT | {"costs": COSTS, "decide_by": "kappa"}, "kappa"),
        (IN_CONTEXT | {"costs": COSTS}, "expected_cost"),
        (IN_CONTEXT | {"threshold_for": {"recall": 0.8}}, "precision"),
        (LISTED | {"context": "precision-first", "threshold_for": {"precision": 0.8}}, "recall"),
        (IN_CONTEXT, "recall"),
        (LISTED | {"context": "precision-first"}, "precision"),
        (LISTED | {"context": "balanced"}, "f1"),
        (LISTED, "mcc"),
        ({"metrics": "all"}, "f1"),
        ({}, "f1"),
    ],
)
def test_the_first_rule_that_applies_names_the_deciding_metric(config, deciding):
    result = report(scored(rows=60), **config)
    assert result["deciding_metric"] == deciding
    guard = {"recall": "precision", "precision": "recall"}.get(deciding, deciding)
    assert {deciding, guard} <= values(result).keys()


def test_auc_decides_where_there_are_no_labels():
    assert report(scored().eval("y_score = y_score * 9 - 4"))["deciding_metric"] == "roc_auc"


def test_the_default_metrics_of_regression():
    result = report(amounts())
    assert (result["deciding_metric"], list(values(result))) == (
        "rmse",
        ["rmse", "mae", "bias", "r2"],
    )
    assert "adjusted_r2" in values(report({"a": {"file": amounts(), "features": 3}}))


@pytest.mark.parametrize("transform", ["log", "log1p", "log10", "sqrt"])
def test_a_transformed_model_is_compared_in_the_original_units(transform):
    a, b, scale = amounts(seed=1), amounts(2, seed=2), getattr(np, transform)
    transformed = {"file": table(scale(b["y_true"]), scale(b["y_pred"])), "transform": transform}
    result = report({"a": a, "b": transformed})
    assert values(result, "b")["rmse"] == close(
        sk.root_mean_squared_error(b["y_true"], b["y_pred"])
    )
    assert values(result, "b")["r2"] == close(sk.r2_score(b["y_true"], b["y_pred"]))


def ids(examples):
    return [own["id"] for own in examples]


def test_changes_count_rows_fixed_and_broken_by_class():
    (change,) = report({"a": flagging(70, 10), "b": flagging(90, 13)})["changes"]
    assert (change["model"], change["against"], change["fixed"], change["broken"]) == (
        "b",
        "a",
        20,
        3,
    )
    assert change["by_class"] == {"1": {"fixed": 20, "broken": 0}, "0": {"fixed": 0, "broken": 3}}
    assert change["fixed_examples"] == change["broken_examples"] == []


def test_examples_list_changed_rows_by_id_whatever_their_order():
    models = {"a": flagging(70, 10)[::-1], "b": flagging(90, 11)}
    (change,) = report(models, examples=2)["changes"]
    assert ids(change["fixed_examples"]) == ["70", "71"]
    assert change["broken_examples"] == [
        {"id": "110", "actual": "0", "baseline": "0", "predicted": "1"}
    ]


def test_in_regression_the_largest_changes_and_errors_come_first():
    actual = np.array([1.5, 2.5, 3.5, 4.5, 5.5])
    before, after = np.array([1, -5, 3, 0, 2]), np.array([0, 1, -3, -4, 0])
    result = report(
        {"a": table(actual, actual + before), "b": table(actual, actual + after)}, examples=2
    )
    (change,) = result["changes"]
    assert (change["fixed"], change["broken"]) == (3, 1)
    assert (ids(change["fixed_examples"]), ids(change["broken_examples"])) == (["1", "4"], ["3"])
    assert ids(model(result)["worst_rows"]) == ["1", "2"]


def test_a_classifiers_worst_rows_are_its_surest_mistakes():
    frame = table([1, 1, 0, 0, 1], score=[0.4, 0.05, 0.7, 0.1, 0.99])
    assert ids(model(report(frame, examples=5))["worst_rows"]) == ["1", "2", "0"]


def test_target_ranges_show_where_each_regressor_is_better():
    actual = amounts()["y_true"]
    models = {"a": table(actual, actual + (actual - 20) / 5), "b": table(actual, actual + 2.0)}
    ranges = report(models)["target_ranges"]
    assert sum(own["rows"] for own in ranges) == 300
    lowest = actual[actual < float(ranges[0]["value"].removeprefix("under "))]
    assert comparison(ranges[0], "mae")["difference"] == close(2 - (lowest - 20).mean() / 5)
    assert comparison(ranges[-1], "mae")["high"] < 0


@pytest.fixture
def figures(tmp_path):
    def save(name, **reported):
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps(reported))
        return {"metrics_file": path}

    return save


def test_figures_alone_have_no_intervals_and_no_verdict(figures):
    result = report({"a": figures("a", f1=0.5, auc=0.7), "b": figures("b", f1=0.9)})
    assert (values(result), values(result, "b")) == (
        {"f1": 0.5, "roc_auc": 0.7},
        {"f1": 0.9, "roc_auc": None},
    )
    assert ends(figure(result, "f1")) == [None, None]
    assert (result["verdict"]["outcome"], result["verdict"]["leader"]) == ("inconclusive", None)
    assert result["comparisons"] == []


def test_figures_alone_are_ranked_on_a_metric_that_they_have(figures):
    assert report({"a": figures("a", mcc=0.5)}, metrics="all")["deciding_metric"] == "mcc"


def test_reported_figures_take_no_part_in_the_verdict(figures):
    result = report({"old": figures("old", f1=0.99), "a": flagging(60, 20), "b": flagging(90, 10)})
    assert values(result, "old")["f1"] == 0.99
    assert (result["baseline"], result["verdict"]["best"]) == ("a", ["b"])
    assert "take no part in this verdict" in result["verdict"]["text"]


@pytest.mark.parametrize(
    ("actual", "reported", "doubt"),
    [
        ([0, 1] * 20, {"recall": 0.9}, "other rows, or be averages over both classes."),
        ([*"abc"] * 20, {"recall": 0.9}, "other rows, or average over the classes in another way."),
        (np.linspace(0.1, 9, 40), {"rmse": 0.9}, "other rows."),
    ],
)
def test_reported_figures_may_not_mean_what_computed_ones_do(figures, actual, reported, doubt):
    result = report({"old": figures("old", **reported), "a": table(actual, actual)})
    assert result["verdict"]["text"].endswith(doubt)


def test_a_reported_average_is_not_taken_for_the_positive_class(figures):
    models = {"old": figures("old", recall_weighted=0.9), "a": flagging(60, 20)}
    shown = values(report(models, metrics=["recall", "recall_weighted"]), "old")
    assert (shown["recall"], shown["recall_weighted"]) == (None, 0.9)


def test_a_baseline_of_figures_is_beaten_by_none(figures):
    models = {"old": figures("old", f1=0.1), "a": flagging(60, 20), "b": flagging(90, 10)}
    found = report(models, baseline="old")["verdict"]
    assert (found["best"], found["beats_baseline"]) == (["b"], [])
