"""Metrics with no direction, the range of a user's own, and averages over absent classes."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

import reportgen
from tests.helpers import amounts, close, comparison, ends, figure, flagging, report, table

pytestmark = pytest.mark.usefixtures("own_metrics_forgotten")
RIVALS = {"a": flagging(60, 10), "b": flagging(90, 10)}


def test_a_metric_with_no_direction_is_compared_but_does_not_decide(tmp_path):
    result = report(RIVALS, metrics=["selection_rate", "recall"])
    assert result["deciding_metric"] == "recall"
    assert comparison(result, "selection_rate")["difference"] == close(30 / 200)
    saved = reportgen.compare(RIVALS, metrics=["selection_rate"]).save(tmp_path / "a.md")
    lines = saved.read_text().splitlines()
    (line,) = (line for line in lines if "0.500" in line and "Selection rate" in line)
    assert not {"▲", "▼"} & set(line)


def test_a_users_own_can_have_no_direction():
    @reportgen.metric(better="neither")
    def mean_forecast(actual, predicted):
        return predicted

    high = amounts(1, shift=5)
    result = report({"a": amounts(1), "b": high}, metrics=["mean_forecast"])
    assert figure(result, "mean_forecast", "b")["value"] == close(high["y_pred"].mean())
    assert (result["deciding_metric"], result["verdict"]["leader"]) == ("rmse", "a")


@pytest.mark.parametrize(
    "keys",
    [{"decide_by": "selection_rate"}, {"require": [{"metric": "selection_rate", "max_drop": 0}]}],
)
def test_what_needs_a_direction_is_refused(keys):
    with pytest.raises(reportgen.ReportgenError, match="Neither a higher nor a lower"):
        report(RIVALS, **keys)


@pytest.mark.parametrize(("most", "status"), [(0.7, "pass"), (0.3, "fail")])
def test_a_metric_with_no_direction_takes_a_bound(most, status):
    result = report(RIVALS, require=[{"metric": "selection_rate", "max": most}])
    assert result["requirements"][0]["status"] == status


def test_a_users_own_shadows_a_newer_built_in_one(monkeypatch):
    for task in ("binary", "multiclass"):
        by_name = reportgen.tasks.registry.TASKS[task].metrics.by_name
        monkeypatch.setitem(by_name, "lift", by_name["lift"])
    reportgen.metric("lift")(lambda tp, fp: tp - fp)
    assert figure(report(RIVALS, metrics=["lift"]), "lift")["value"] == 50


def test_the_interval_of_a_users_own_share_stays_above_zero():
    reportgen.metric("found")(lambda tp, fn: tp / (tp + fn))
    reportgen.metric("far_off")(lambda actual, predicted: abs(actual - predicted) > 1)
    actual = np.arange(40) + 0.5
    cases = {
        "found": flagging(1, 0, positives=40),
        "far_off": table(actual, actual + np.where(actual < 1, 2, 0.1)),
    }
    for name, frame in cases.items():
        estimate = figure(report(frame, metrics=[name]), name)
        low, high = ends(estimate)
        assert 0 <= low < estimate["value"] == close(1 / 40)
        assert 1 / 40 < high < 0.25


def test_a_users_own_that_can_be_negative_keeps_an_interval_across_zero():
    reportgen.metric("profit")(lambda tp, fp: 2 * tp - 3 * fp)
    low, high = ends(figure(report(flagging(31, 20), metrics=["profit"]), "profit"))
    assert low < 0 < 2 < high


def test_the_page_says_how_many_classes_a_macro_average_is_over(tmp_path):
    actual = np.arange(90) % 3
    predicted = np.where(np.arange(90) % 7, actual, 0)
    made = reportgen.compare({"a": table(actual, predicted)}, labels=list(range(6)))
    expected = f1_score(actual, predicted, average="macro")
    assert figure(made.to_dict(), "f1")["value"] == close(expected)
    page = made.save(tmp_path / "a.md").read_text()
    assert "averages are over the 3 of 6 classes that occur" in page
