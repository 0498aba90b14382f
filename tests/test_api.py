"""The Python interface, and users' own metrics."""

import json

import numpy as np
import pytest
from sklearn.metrics import jaccard_score, mean_pinball_loss

import reportgen
from tests.helpers import (
    amounts,
    animals,
    close,
    comparison,
    ends,
    figure,
    flagging,
    report,
    scored,
)

pytestmark = pytest.mark.usefixtures("own_metrics_forgotten")


def test_the_public_names():
    assert dir(reportgen) == ["Report", "ReportgenError", "build", "compare", "metric"]


def test_nothing_is_written_until_asked_and_then_by_suffix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = reportgen.compare({"a": flagging(60, 10), "b": flagging(90, 10)}, output="out")
    assert (made.verdict.outcome, made.verdict.leader) == ("winner", "b")
    assert list(tmp_path.iterdir()) == []
    assert json.loads(made.save("deep/r.JSON").read_text()) == made.to_dict()
    with pytest.raises(reportgen.ReportgenError, match=r"\.html, \.pdf, \.json or \.md"):
        made.save("r.docx")


def test_the_frame_has_a_row_a_model_and_metric():
    models = {"a": flagging(60, 10), "b": flagging(0, 0)}
    frame = reportgen.compare(models, metrics=["recall", "precision"]).to_frame()
    values = frame.set_index(["model", "metric"])["value"]
    assert values.fillna(-1).to_dict() == {
        ("a", "recall"): 0.6,
        ("a", "precision"): 60 / 70,
        ("b", "recall"): 0,
        ("b", "precision"): -1,
    }


def test_a_misspelt_keyword_gets_the_nearest():
    with pytest.raises(reportgen.ReportgenError, match="Did you mean “context”"):
        reportgen.compare([flagging(60, 10)], contxt="recall-first")


def test_a_metric_from_counts_gets_intervals_averages_and_the_verdict():
    @reportgen.metric()
    def overlap(tp, fp, fn):
        return tp / (tp + fp + fn)

    result = report({"a": flagging(60, 10), "b": flagging(90, 10)}, decide_by="overlap")
    low, high = ends(figure(result, "overlap"))
    assert low < figure(result, "overlap")["value"] == close(60 / 110)
    assert comparison(result, "overlap")["low"] > 0
    assert (high < 90 / 110, result["verdict"]["leader"]) == (True, "b")
    rows = animals()
    predicted = rows.filter(like="p_").idxmax(axis=1).str[2:]
    macro = figure(report(rows, metrics=["overlap_macro"]), "overlap_macro")["value"]
    assert macro == close(jaccard_score(rows.y_true, predicted, average="macro"))


def test_a_per_row_loss_is_averaged_and_lower_is_better():
    @reportgen.metric("pinball")
    def loss(actual, predicted):
        actual -= predicted
        return np.maximum(0.9 * actual, -0.1 * actual)

    rows = amounts(1)
    result = report({"a": rows, "b": amounts(3, seed=1)}, metrics=["pinball", "mae"])
    expected = mean_pinball_loss(rows.y_true, rows.y_pred, alpha=0.9)
    assert figure(result, "pinball")["value"] == close(expected)
    assert figure(result, "mae")["value"] == close((rows.y_true - rows.y_pred).abs().mean())
    assert result["verdict"]["leader"] == "a"


def test_a_loss_on_scores_and_one_that_is_not_finite():
    @reportgen.metric
    def gap(actual, score):
        return abs(actual - score)

    @reportgen.metric
    def per_alarm(tp, fp):
        return tp / fp

    rows = scored()
    expected = (rows.y_true - rows.y_score).abs().mean()
    assert figure(report(rows, metrics=["gap"]), "gap")["value"] == close(expected)
    undefined = figure(report(flagging(50, 0), metrics=["per_alarm"]), "per_alarm")
    assert (undefined["value"], undefined["reason"]) == (None, "its function gave no finite value")


@pytest.mark.parametrize(
    ("name", "function", "message"),
    [
        ("auc", lambda tp: tp, "already a metric"),
        ("My metric", lambda tp: tp, "cannot name a metric"),
        ("mine", lambda y, p: y, "must take"),
        ("mine", lambda tp, fp: tp if tp > fp else fp, "given NumPy arrays"),
        ("mine", lambda tp: tp.sum(), "wrong shape"),
    ],
)
def test_a_metric_that_cannot_work_says_why(name, function, message):
    def use():
        reportgen.metric(name)(function)
        report(flagging(60, 10), metrics=[name])

    with pytest.raises(reportgen.ReportgenError, match=message):
        use()


def test_a_figure_that_rises_with_errors_is_better_when_lower():
    @reportgen.metric
    def bill(fn, fp):
        return 500 * fn + 20 * fp

    models = {"dear": flagging(60, 10), "cheap": flagging(90, 10)}
    assert reportgen.compare(models, decide_by="bill").verdict.best == ["cheap"]
