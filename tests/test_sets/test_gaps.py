"""Gaps between the values of a slice column."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen
from tests.helpers import close, codes, ends, report, said, table


def approvals(rates, rows=500):
    """By group: the share that is approved. Half of each group is positive."""
    sizes = rows if isinstance(rows, dict) else dict.fromkeys(rates, rows)
    frames = []
    for group, rate in rates.items():
        share = (np.arange(sizes[group]) + 0.5) / sizes[group]
        frames.append(table(1 * (share < 0.5), 1 * (share < rate)).assign(race=group))
    frame = pd.concat(frames, ignore_index=True)
    return frame.assign(id=frame.index, sex=np.where(frame.index % 2, "F", "M"))


def gap_of(result, metric="selection_rate", column="race"):
    (found,) = (g for g in result["gaps"] if (g["metric"], g["column"]) == (metric, column))
    return found


def wilson(hits, rows):
    return stats.binomtest(hits, rows).proportion_ci(method="wilson")


def test_two_groups_get_newcombes_interval_for_a_single_model():
    result = report(approvals({"A": 0.40, "B": 0.54}), slices="race")
    gap, a, b = gap_of(result), wilson(200, 500), wilson(270, 500)
    assert (gap["between"], gap["value"], gap["ratio"]) == (["B", "A"], close(0.14), close(40 / 54))
    below, above = np.hypot(0.54 - b.low, a.high - 0.4), np.hypot(b.high - 0.54, 0.4 - a.low)
    assert ends(gap) == close([0.14 - below, 0.14 + above])
    risk = stats.contingency.relative_risk(200, 500, 270, 500).confidence_interval()
    assert [gap["ratio_low"], gap["ratio_high"]] == close(list(risk), 0.003)
    assert "0.400 for “A”, against 0.540 for “B”" in said(result, "slice-gap")


def test_the_largest_of_many_equal_gaps_is_not_called_real():
    rates = dict(zip("ABCDEFGHIJ", np.linspace(0.46, 0.54, 10), strict=True))
    result = report(approvals(rates), slices="race")
    assert (gap_of(result)["value"], gap_of(result)["low"]) == (close(0.08), 0)
    assert "slice-gap" not in codes(result)


def test_a_group_with_no_approvals_has_a_ratio_of_zero():
    gap = gap_of(report(approvals({"A": 0, "B": 0.5}), slices="race"))
    assert (gap["ratio"], gap["ratio_low"]) == (0, 0)
    assert gap["ratio_high"] == close(wilson(0, 500).high / 0.5, 0.02)


@pytest.mark.parametrize(
    ("bound", "status"),
    [
        ({"max_gap": 0.25}, "pass"),
        ({"max_gap": 0.14}, "inconclusive"),
        ({"max_gap": 0.05}, "fail"),
        ({"min_ratio": 0.6}, "pass"),
        ({"min_ratio": 0.8}, "inconclusive"),
        ({"min_ratio": 0.9}, "fail"),
    ],
)
def test_the_gate(bound, status):
    rule = {"metric": "selection_rate", "slice": "race", **bound}
    result = report(approvals({"A": 0.40, "B": 0.54, "C": 0.5}), require=[rule])
    (judged,) = result["requirements"]
    assert (judged["status"], judged["blocks"]) == (status, status != "pass")
    assert "0.540 for “B” and 0.400 for “A”" in judged["text"]


@pytest.mark.parametrize(("bound", "status"), [(0.3, "inconclusive"), (0.02, "fail")])
def test_a_small_group_is_named_and_stops_a_pass(bound, status):
    frame = approvals({"A": 0.4, "B": 0.54, "C": 0.5}, {"A": 500, "B": 500, "C": 12})
    result = report(
        frame, require=[{"metric": "selection_rate", "slice": "race", "max_gap": bound}]
    )
    (judged,) = result["requirements"]
    assert judged["status"] == status
    assert "“C” is too small to judge" in judged["text"]
    assert gap_of(result)["too_small"] == ["C"]


def test_columns_can_be_crossed():
    frame = approvals({"A": 0.4, "B": 0.54})
    frame.loc[(frame.race == "A") & (frame.sex == "F"), "y_pred"] = 0
    rule = {"metric": "recall", "min": 0.5, "slice": ["race", "sex"]}
    result = report(frame, slices=[["race", "sex"]], require=[rule])
    found = {
        s["value"]: s["models"][0]["metrics"]["selection_rate"]["value"] for s in result["slices"]
    }
    expected = frame.groupby(["race", "sex"]).y_pred.mean()
    assert found == close({" × ".join(key): value for key, value in expected.items()})
    assert result["requirements"][0]["slice"] == {"column": "race × sex", "value": "A × F"}


def test_with_several_test_sets_a_gap_is_checked_in_each():
    parts = {"x": {"A": 0.5, "B": 0.5}, "y": {"A": 0.3, "B": 0.6}}
    frame = pd.concat(approvals(rates).assign(set=name) for name, rates in parts.items())
    rule = {"metric": "selection_rate", "slice": "race", "max_gap": 0.2}
    (judged,) = report(frame, columns={"test_set": "set"}, require=[rule])["requirements"]
    assert (judged["status"], judged["test_set"], judged["value"]) == ("fail", "y", close(0.3))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"metric": "recall", "max_gap": 0.1}, "Add `slice`"),
        ({"metric": "recall", "max_gap": 5, "slice": "race"}, "0.9, not 90"),
        ({"metric": "mcc", "min_ratio": 0.8, "slice": "race"}, "has no ratio"),
        ({"metric": "recall", "min": 0.5, "max_gap": 0.1, "slice": "race"}, "or else one of"),
    ],
)
def test_a_bound_that_means_nothing_is_refused(rule, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        report(approvals({"A": 0.4, "B": 0.5}), require=[rule])
