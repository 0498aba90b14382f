"""Figures in production, against scikit-learn on rows that are weighted to that mix."""

import numpy as np
import pytest
from sklearn import metrics

import reportgen
from tests.helpers import (
    animals,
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

SHARE = 0.02


def weights(frame):
    actual = frame["y_true"].to_numpy()
    return np.where(actual, SHARE / actual.sum(), (1 - SHARE) / (1 - actual).sum())


def cells(frame, threshold):
    """The shares of production that are caught, falsely flagged and missed."""
    flagged = frame["y_score"] >= threshold
    matrix = metrics.confusion_matrix(frame["y_true"], flagged, sample_weight=weights(frame))
    return matrix[1, 1], matrix[0, 1], matrix[1, 0]


def test_every_figure_is_that_of_rows_at_the_mix_in_production():
    frame = scored()
    actual, score = frame["y_true"], frame["y_score"]
    of_labels = {
        "precision": metrics.precision_score,
        "recall": metrics.recall_score,
        "f1": metrics.f1_score,
        "accuracy": metrics.accuracy_score,
        "mcc": metrics.matthews_corrcoef,
    }
    of_scores = {
        "average_precision": metrics.average_precision_score,
        "roc_auc": metrics.roc_auc_score,
        "log_loss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
    }
    expected = {
        name: function(actual, given, sample_weight=weights(frame))
        for functions, given in ((of_labels, score >= 0.5), (of_scores, score))
        for name, function in functions.items()
    }
    result = report(frame, prevalence=SHARE, metrics=list(expected))
    assert values(result) == close(expected)
    assert all(
        figure(result, n)["low"] < v < figure(result, n)["high"] for n, v in expected.items()
    )
    assert set(expected) - set(result["prevalence"]["adjusted"]) == {"recall", "roc_auc"}
    assert ends(figure(result, "recall")) == close(ends(figure(report(frame), "recall")))


def test_thresholds_are_tuned_for_production():
    frame = scored(2.0, rows=120)
    tried = {threshold: cells(frame, threshold) for threshold in frame["y_score"]}

    def tuned(**goal):
        return model(report(frame, prevalence=SHARE, **goal))["threshold"]

    cheapest = min(tried, key=lambda t: 30 * tried[t][2] + tried[t][1])
    assert tuned(costs={"false_negative": 30, "false_positive": 1}) == cheapest
    precise = [t for t, (tp, fp, _) in tried.items() if tp >= 0.2 * (tp + fp)]
    assert tuned(threshold_for={"precision": 0.2}) == max(precise, key=lambda t: (tried[t][0], t))
    affordable = [t for t, (tp, fp, _) in tried.items() if tp + fp <= 0.1]
    assert tuned(threshold_for={"flagged": 0.1}) == min(affordable)


@pytest.mark.parametrize("by_weights", [False, True])
def test_no_false_alarm_against_three_is_no_clear_lead(by_weights):
    """Three alarms all fall to one of two equal models one time in four."""
    models = {"a": flagging(70, 3, negatives=500), "b": flagging(70, 0, negatives=500)}
    mix = {"prevalence": SHARE}
    if by_weights:
        models = {name: frame.assign(w=weights(frame)) for name, frame in models.items()}
        mix = {"columns": {"weight": "w"}}
    result = report(models, decide_by="precision", **mix)
    assert comparison(result, "precision")["low"] < -0.01
    assert figure(result, "precision", "b")["low"] < figure(result, "precision")["value"]


def test_a_slice_keeps_the_weights_of_all_rows():
    frame = scored().assign(site=lambda f: np.where((f["id"] % 3 > 0) & f["y_true"], "x", "y"))
    frame.loc[:39, "site"] = "x"
    inside = frame["site"] == "x"
    expected = metrics.precision_score(
        frame["y_true"][inside],
        frame["y_score"][inside] >= 0.5,
        sample_weight=weights(frame)[inside],
    )
    sliced = report(frame, prevalence=SHARE, slices=["site"])["slices"]
    (part,) = (part for part in sliced if part["value"] == "x")
    assert figure(part, "precision")["value"] == close(expected)


def test_the_page_says_what_is_adjusted_and_counts_rows_in_production():
    made = reportgen.compare({"a": flagging(60, 10), "b": flagging(90, 5)}, prevalence=SHARE)
    page = made._repr_html_()
    assert "all figures but recall are adjusted to 2% positive" in page
    # Of 200 positives and 9,800 negatives.
    assert page.count("60 more") == page.count("490 fewer") >= 2
    assert "30 more" not in page


@pytest.mark.parametrize(
    ("frame", "keys", "message"),
    [
        (animals(), {}, "two classes"),
        (table([1, 1, 1], [1, 0, 1]), {}, "rows of both classes"),
        (scored(), {"threshold_for": {"precision": 0.5, "guarantee": True}}, "guaranteed"),
    ],
)
def test_where_no_figure_can_be_adjusted(frame, keys, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        report(frame, prevalence=SHARE, **keys)
