"""Models compared at equal numbers of flags, and under a budget, against sorting the rows."""

import numpy as np
import pytest
from scipy.special import expit, logit

import reportgen
from tests.helpers import close, comparison, figure, model, report, said, table, values

ROWS = 2000
ACTUAL = (np.arange(ROWS) % 10 == 0).astype(int)


def ranking(separation, bias=0.0, seed=0):
    """Calibrated, but for the bias in its log odds."""
    signal = np.random.default_rng(seed).normal(separation * (ACTUAL - 0.5))
    return table(ACTUAL, score=expit(separation * signal + logit(0.1) + bias))


def caught_in_top(frame, rows):
    return int(frame.nlargest(rows, "y_score")["y_true"].sum())


def flagged_at(frame, threshold=0.5):
    return int((frame["y_score"] >= threshold).sum())


def decided(result):
    return result["decision"]["action"], result["decision"]["model"]


def test_catches_at_each_models_number_of_flags():
    a, b = ranking(1.5, 1, seed=1), ranking(2.0, -1, seed=2)
    points = report({"a": a, "b": b})["matched"]
    assert [point["flags_of"] for point in points] == ["a", "b"]
    for point, flags in zip(points, map(flagged_at, (a, b)), strict=True):
        expected = flags, caught_in_top(b, flags), caught_in_top(a, flags)
        assert (point["flagged"], point["caught"], point["caught_by_baseline"]) == close(expected)


def test_the_interval_is_that_of_matching_again_in_each_resample():
    a, b = ranking(1.5, 1.5, seed=1), ranking(1.5, -1, seed=2)
    noise, gaps = np.random.default_rng(0), []
    ours, theirs = b["y_score"].to_numpy(), a["y_score"].to_numpy() >= 0.5
    for rows in noise.integers(ROWS, size=(400, ROWS)):
        top = rows[np.argsort(-ours[rows])[: theirs[rows].sum()]]
        gaps.append(ACTUAL[top].sum() - ACTUAL[rows][theirs[rows]].sum())
    point = report({"a": a, "b": b})["matched"][0]
    assert point["high"] - point["low"] == close(2 * 1.96 * np.std(gaps), 0.15)


def test_tied_scores_are_flagged_at_random():
    actual = [1] * 30 + [0] * 10 + [1] * 20 + [0] * 60 + [0] * 80
    steps = table(actual, score=[0.9] * 40 + [0.4] * 80 + [0.1] * 80)
    labels = table(actual, (np.arange(200) < 60).astype(int))
    (point,) = report({"a": labels, "b": steps})["matched"]
    assert (point["flagged"], point["caught"]) == close((60, 30 + 20 * 20 / 80))


@pytest.mark.parametrize("context", ["balanced", "recall-first"])
def test_the_same_ranking_at_a_bolder_threshold_is_no_reason_to_switch(context):
    result = report({"a": ranking(1.8, -2), "b": ranking(1.8, 1)}, context=context)
    assert result["verdict"]["beats_baseline"] == ["b"]
    assert [point["difference"] for point in result["matched"]] == [close(0), close(0)]
    assert decided(result) == ("retune", "a")


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_the_better_ranking_is_retuned_to_a_short_threshold_that_gives_the_stated_counts(kind):
    sharper = ranking(2.3, -3, seed=1).astype({"y_score": kind})
    result = report({"bolder": ranking(1.4, 1, seed=2), "sharper": sharper})
    threshold = result["decision"]["threshold"]
    assert decided(result) == ("retune", "sharper")
    assert threshold == float(f"{threshold:.2g}")
    caught = caught_in_top(sharper, flagged_at(sharper, threshold))
    assert f"would catch {caught} " in result["decision"]["text"]


def test_thresholds_from_unlike_validation_rows_are_no_reason_to_switch():
    def entry(bias):
        validation = ranking(1.8, bias, seed=5).assign(id=np.arange(ROWS) + ROWS)
        return {"file": ranking(1.8), "validation": validation}

    result = report({"a": entry(0), "b": entry(-1.5)}, threshold_for={"flagged": 0.1})
    assert comparison(result, "recall")["low"] > 0
    assert result["decision"]["action"] != "switch"
    assert "b is over the budget" in said(result, "budget-not-met")


def test_the_page_has_the_table_and_the_gains_curve():
    made = reportgen.compare({"a": ranking(1.5, 1, seed=1), "b": ranking(2.0, seed=2)})
    assert "At equal flags" in made._repr_html_()
    (axes,) = (axes for axes in made.figure("gains").axes if axes.lines)
    share, recall = max((line.get_xydata() for line in axes.lines[-2:]), key=len)[1:-1].T
    frame = ranking(2.0, seed=2)
    assert list(recall) == close([caught_in_top(frame, round(s * ROWS)) / 200 for s in share])


@pytest.mark.parametrize(("cut", "stated"), [(0.5, True), (0.2, False)])
def test_the_usual_threshold_is_stated_where_a_files_labels_follow_it(cut, stated, tmp_path):
    frame = ranking(2.0)
    made = reportgen.compare({"a": frame.assign(y_pred=(frame["y_score"] >= cut) * 1)})
    assert ("threshold 0.5" in made.save(tmp_path / "a.md").read_text()) == stated


@pytest.mark.parametrize(("budget", "rows"), [(0.1, 200), (0.0337, 67), (150, 150), (1, 1)])
def test_a_budget_flags_the_top_rows(budget, rows):
    frame = ranking(1.5)
    result, caught = report(frame, threshold_for={"flagged": budget}), caught_in_top(frame, rows)
    expected = {
        "recall": caught / 200,
        "precision": caught / rows,
        "lift": caught / rows / 0.1,
        "selection_rate": rows / ROWS,
    }
    assert {name: values(result)[name] for name in expected} == close(expected)
    assert flagged_at(frame, model(result)["threshold"]) == rows


def test_a_budget_takes_the_threshold_out_of_the_comparison():
    models = {"a": ranking(1.3, 2, seed=1), "b": ranking(2.0, -2, seed=2)}
    assert decided(report(models, threshold_for={"flagged": 0.1})) == ("switch", "b")


def test_tied_scores_leave_a_budget_unused_and_the_report_says_so():
    frame = table([1] * 20 + [0] * 80, score=[0.9] * 10 + [0.5] * 40 + [0.1] * 50)
    result = report(frame, threshold_for={"flagged": 30})
    assert figure(result, "selection_rate")["value"] == close(0.1)
    assert "tied" in said(result, "budget-not-met")


def test_a_model_whose_own_threshold_is_over_the_budget_cannot_lead():
    models = {"a": ranking(1.5), "b": {"file": ranking(1.5), "threshold": 0.05}}
    result = report(models, threshold_for={"flagged": 0.1})
    assert figure(result, "recall", "b")["value"] > figure(result, "recall")["value"]
    assert (result["verdict"]["leader"], decided(result)) == ("a", ("keep", "a"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"threshold_for": {"flagged": 0.0001}}, "less than one of the 2,000"),
        ({"threshold_for": {"flagged": 2000}}, "would flag all"),
        ({"threshold_for": {"flagged": 1.5}}, "whole count"),
        ({"threshold_for": {"flagged": 100}, "prevalence": 0.01}, "as a share"),
    ],
)
def test_a_budget_that_means_nothing_is_refused(keys, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        report(ranking(1.5), **keys)
