"""Real predictions, against the values that R's yardstick, pROC and isoreg give."""

import json

import numpy as np
import pytest
from scipy import stats
from scipy.special import logit

from tests.helpers import (
    close,
    comparison,
    ends,
    every_metric,
    figure,
    model,
    reference_folder,
    report,
    values,
)

MARKERS = ("s100b", "ndka", "wfns")
FORECASTS = ("ENS", "EPC", "EMOS", "Logistic")
JOB_LENGTHS = ["VF", "F", "M", "L"]
HPC_COLUMNS = {"actual": "obs", "predicted": "pred", "scores": {own: own for own in JOB_LENGTHS}}


def load(name):
    folder = reference_folder("reference")
    return folder / f"{name}.csv", json.loads((folder / f"{name}.expected.json").read_text())


def assert_shared_metrics(result, expected, count):
    shared = {name: value for name, value in values(result).items() if name in expected}
    assert len(shared) == count
    assert shared == close({name: expected[name] for name in shared})


def variance_behind(auc):
    """The interval is on the logit scale, and the reference's is not."""
    reach = (logit(auc["high"]) - logit(auc["value"])) * auc["value"] * (1 - auc["value"])
    return (reach / stats.norm.ppf(0.975)) ** 2


@pytest.mark.parametrize(
    ("name", "columns", "metrics"),
    [
        ("two_class_example", {"actual": "truth", "score": "Class1"}, 14),
        ("pathology", {"actual": "pathology", "predicted": "scan"}, 10),
    ],
)
def test_two_classes(name, columns, metrics):
    file, expected = load(name)
    result = report({"a": file}, columns=columns, positive=expected["positive"], metrics="all")
    assert_shared_metrics(result, expected, metrics)
    assert np.ravel(model(result)["confusion"]).tolist() == [
        expected[cell] for cell in ("tp", "fn", "fp", "tn")
    ]
    for share in ("accuracy", "precision", "recall", "specificity"):
        assert ends(figure(result, share)) == close(expected[f"{share}_wilson_ci95"])


def test_regression():
    file, expected = load("solubility_test")
    result = report({"a": file}, columns={"actual": "solubility"}, metrics="all")
    assert_shared_metrics(result, expected, 7)
    assert values(result)["mape"] is None


def test_four_classes():
    file, expected = load("hpc_cv")
    result = report(
        {"a": file}, columns=HPC_COLUMNS, labels=JOB_LENGTHS, metrics=every_metric("multiclass")
    )
    expected |= {
        "balanced_accuracy": expected["balanced_accuracy_mean_recall"],
        "roc_auc_macro": expected["roc_auc_ovr_macro"],
        "roc_auc_weighted": expected["roc_auc_ovr_weighted"],
        "brier": 2 * expected["brier_yardstick_halved"],
    }
    assert_shared_metrics(result, expected, 18)
    assert model(result)["confusion"] == expected["confusion_matrix"]
    for label, own in expected["per_class"].items():
        for metric in ("precision", "recall", "specificity", "f1"):
            assert model(result)["per_class"][label][metric]["value"] == close(own[metric])


def test_one_of_four_classes_against_the_rest():
    file, expected = load("hpc_cv")
    result = report({"a": file}, columns=HPC_COLUMNS, positive="M", metrics="all")
    assert_shared_metrics(result, expected["per_class"]["M"], 5)


def test_folds():
    file, expected = load("hpc_cv")
    result = report({"a": file}, columns=HPC_COLUMNS | {"fold": "Resample"}, metrics="accuracy")
    folds = {own["name"]: own["metrics"]["accuracy"]["value"] for own in model(result)["folds"]}
    assert folds == close(expected["fold_accuracy"])
    found, mean = figure(result, "accuracy"), expected["fold_accuracy_mean"]
    reach = stats.t.ppf(0.975, 9) * expected["fold_accuracy_sd"] * (1 / 10 + 1 / 9) ** 0.5
    assert found["value"] == close(mean)
    assert logit(found["high"]) - logit(mean) == close(reach / (mean * (1 - mean)))


def markers(file, **config):
    models = {name: {"file": file, "columns": {"score": name}} for name in MARKERS}
    return report(models, columns={"actual": "outcome"}, positive="Poor", **config)


@pytest.mark.parametrize(("name", "against"), [MARKERS[:2], MARKERS[::2], MARKERS[1:]])
def test_paired_delong(name, against):
    file, expected = load("aSAH")
    result = markers(file, baseline=against)
    found, pair = comparison(result, "roc_auc", name, against), f"{name}_minus_{against}"
    assert found["difference"] == close(expected[f"{pair}_roc_auc"])
    assert ends(found) == close(expected[f"{pair}_delong_ci95"])
    assert found["p_value"] == close(expected[f"{pair}_delong_p"])
    for marker in MARKERS:
        auc = figure(result, "roc_auc", marker)
        assert auc["value"] == close(expected[f"{marker}_roc_auc"])
        assert variance_behind(auc) == close(expected[f"{marker}_roc_auc_delong_variance"])


@pytest.mark.parametrize(
    ("rule", "goal"),
    [
        ("sens90", {"threshold_for": {"recall": 0.9}}),
        # Pricing each error by the other class's size makes the cheapest threshold Youden's.
        ("youden", {"costs": {"false_negative": 72, "false_positive": 41}}),
    ],
)
def test_thresholds(rule, goal):
    file, expected = load("aSAH")
    result = markers(file, metrics=["recall", "specificity"], **goal)
    for name in MARKERS:
        assert model(result, name)["threshold"] == expected[f"{name}_{rule}_threshold_observed"]
        assert values(result, name)["recall"] == close(expected[f"{name}_{rule}_sensitivity"])
        assert values(result, name)["specificity"] == close(expected[f"{name}_{rule}_specificity"])


def test_changes_are_mcnemars_discordant_rows():
    file, expected = load("aSAH")
    models = {
        name: {"file": file, "columns": {"score": name}, "threshold": threshold}
        for name, threshold in {"s100b": 0.205, "wfns": 4}.items()
    }
    (change,) = report(models, columns={"actual": "outcome"}, positive="Poor")["changes"]
    assert change["fixed"] == expected["mcnemar_only_b_correct"]
    assert change["broken"] == expected["mcnemar_only_a_correct"]


def test_the_brier_split():
    file, expected = load("precip_niamey_2016")
    models = {name: {"file": file, "columns": {"score": name}} for name in FORECASTS}
    result = report(models, columns={"actual": "obs"}, metrics="all")
    parts = {
        "miscalibration": "brier_mcb",
        "discrimination": "brier_dsc",
        "uncertainty": "brier_unc",
    }
    for name in FORECASTS:
        own, found = expected["recomputed"][name], values(result, name)
        for part, key in parts.items():
            assert model(result, name)["calibration"][part] == close(own[key])
            assert (
                round(model(result, name)["calibration"][part], 3)
                == expected["published"][name][key]
            )
        assert found["brier"] == close(own["brier"])
        assert found["log_loss"] == close(own["log_loss_yardstick_clipped"])
        assert found["error_rate"] == close(own["error_rate_ge_half"])
