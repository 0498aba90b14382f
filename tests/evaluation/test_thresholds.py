"""Chosen thresholds, against trying every one."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from tests.helpers import (
    COSTS,
    close,
    comparison,
    ends,
    figure,
    flagging,
    model,
    report,
    said,
    scored,
    seeded,
    table,
    values,
)

ROW = st.tuples(st.integers(0, 1), st.integers(-4, 8).map(lambda quarters: quarters / 4))
TIED_ROWS = st.lists(ROW, min_size=2, max_size=30).map(
    lambda rows: pd.DataFrame([(1, 0.75), (0, -0.5), *rows], columns=["y_true", "y_score"])
)
TARGETS = st.sampled_from([0.3, 0.5, 0.7, 0.9, 1.0])


def flags(frame, threshold):
    """Positives caught and false alarms."""
    flagged = frame["y_true"][frame["y_score"].astype(float) >= threshold]
    return int(flagged.sum()), int(len(flagged) - flagged.sum())


def every_threshold(frame):
    return {score: flags(frame, score) for score in frame["y_score"].unique()}


def reported_flags(result):
    counts = model(result)["per_class"]["1"]
    return counts["tp"], counts["fp"]


def highest_with_recall(frame, target):
    positives = frame["y_true"].sum()
    return max(
        t for t, (caught, _) in every_threshold(frame).items() if caught / positives >= target
    )


@seeded(30)
@given(TIED_ROWS, TARGETS)
def test_a_recall_target_takes_the_highest_score_that_reaches_it(frame, target):
    result = report(frame, threshold_for={"recall": target})
    assert model(result)["threshold"] == highest_with_recall(frame, target)
    assert reported_flags(result) == flags(frame, highest_with_recall(frame, target))


@seeded(30)
@given(TIED_ROWS, TARGETS)
def test_a_precision_target_takes_the_threshold_of_highest_recall(frame, target):
    result = report(frame, threshold_for={"precision": target})
    reaching = [
        (tp, t) for t, (tp, fp) in every_threshold(frame).items() if tp / (tp + fp) >= target
    ]
    assert bool(said(result, "target-unreachable")) == (not reaching)
    assert reported_flags(result) == flags(frame, model(result)["threshold"])
    if reaching:
        assert model(result)["threshold"] == max(reaching)[1]


@seeded(30)
@given(TIED_ROWS, st.sampled_from([0.1, 1, 2.5, 50]))
def test_costs_take_the_cheapest_threshold(frame, price):
    result = report(frame, costs={"false_negative": price, "false_positive": 1})
    choices = [(0, 0), *every_threshold(frame).values()]
    cheapest = min(price * (frame["y_true"].sum() - tp) + fp for tp, fp in choices)
    assert values(result)["expected_cost"] == close(cheapest / len(frame))
    assert reported_flags(result) == flags(frame, model(result)["threshold"])


def test_costs_price_the_labels_of_a_model_without_scores():
    result = report(flagging(70, 10), costs=COSTS)
    assert values(result)["expected_cost"] == close((5 * 30 + 10) / 200)
    assert model(result)["threshold"] is None


def test_where_labels_come_from():
    frame = table([1, 1, 1, 1, 0, 0], [1, 0, 0, 0, 0, 0], [0.9, 0.5, 0.4, 0.2, 0.1, 0.1])
    own, target = {"a": {"file": frame, "threshold": 0.4}}, {"threshold_for": {"recall": 1}}
    assert reported_flags(report(own, **target)) == (3, 0)
    assert reported_flags(report(frame, **target)) == (4, 0)
    assert reported_flags(report(frame)) == (1, 0)
    assert reported_flags(report(frame.drop(columns="y_pred"))) == (2, 0)


def test_a_single_precision_score_reaches_the_threshold_that_it_prints_as():
    frame = table([1, 1, 0], score=np.float32([0.7, 0.9, 0.6999999]))
    assert reported_flags(report({"a": {"file": frame, "threshold": 0.7}})) == (2, 0)


@pytest.mark.parametrize("kind", ["float32", "float64"])
@pytest.mark.parametrize("spread", [1, 1e-4, 1e5])
@pytest.mark.parametrize("goal", [{"threshold_for": {"recall": 0.8}}, {"costs": COSTS}])
def test_a_printed_threshold_reproduces_the_counts(kind, spread, goal):
    frame = scored(rows=120)
    frame["y_score"] = ((frame["y_score"] - 0.5) * spread + 0.3).astype(kind)
    tuned = report(frame, **goal)
    printed = re.search(r"at threshold (\S+),", tuned["verdict"]["text"])[1]
    for threshold in (float(printed), model(tuned)["threshold"]):
        again = report({"a": {"file": frame, "threshold": threshold}})
        assert reported_flags(again) == reported_flags(tuned)


def test_a_threshold_that_flags_nothing_does_so_again_in_single_precision():
    frame = table([0, 0, 0, 1], score=np.float32([0.9, 0.8, 0.7, 0.1]))
    tuned = report(frame, costs={"false_negative": 1, "false_positive": 1})
    again = report({"a": {"file": frame, "threshold": model(tuned)["threshold"]}})
    assert reported_flags(tuned) == reported_flags(again) == (0, 0)


def test_a_given_threshold_is_printed_in_full():
    result = report({"a": {"file": scored(), "threshold": 0.1 + 0.2}})
    assert "at threshold 0.30000000000000004." in result["verdict"]["text"]


def test_the_threshold_is_chosen_on_the_validation_rows():
    tested, held_out = scored(seed=1), scored(seed=2, first_id=1000)
    result = report({"a": {"file": tested, "validation": held_out}}, threshold_for={"recall": 0.8})
    assert model(result)["threshold"] == highest_with_recall(held_out, 0.8)
    assert reported_flags(result) == flags(tested, highest_with_recall(held_out, 0.8))
    assert "chosen on validation rows" in result["verdict"]["text"]


def test_comparisons_carry_the_noise_of_choosing_the_threshold():
    tuned = {
        name: {"file": scored(seed=seed), "validation": scored(seed=9, rows=40, first_id=1000)}
        for seed, name in enumerate("ab")
    }
    tuned["b"]["validation"] = scored(seed=8, rows=40, first_id=1000)
    chosen = report(tuned, threshold_for={"recall": 0.8})
    fixed = {
        name: {"file": own["file"], "threshold": model(chosen, name)["threshold"]}
        for name, own in tuned.items()
    }
    noisy, plain = comparison(chosen, "precision"), comparison(report(fixed), "precision")
    assert noisy["difference"] == close(plain["difference"])
    assert np.ptp(ends(noisy)) > 1.5 * np.ptp(ends(plain))


@pytest.mark.parametrize("goal", [{"threshold_for": {"recall": 0.8}}, {"costs": COSTS}])
def test_a_share_of_all_or_none_at_a_tuned_threshold_takes_wilsons_interval(goal):
    frame = table([1] * 20 + [0] * 30, score=[0.9] * 20 + [0.1] * 30)
    result = report(frame, metrics="all", **goal)
    for metric, counts in {"precision": (20, 20), "false_positive_rate": (0, 30)}.items():
        assert figure(result, metric)["method"] == "wilson"
        assert ends(figure(result, metric)) == close(proportion_confint(*counts, method="wilson"))


def test_a_perfect_share_that_tuning_barely_moves_is_no_surer_than_wilsons():
    tested = table([1] * 20 + [0] * 30, score=[0.9] * 20 + [0.45] + [0.1] * 29)
    held_out = table([1] * 20 + [0] * 20, score=[0.9] * 17 + [0.4] * 3 + [0.1] * 20, first_id=100)
    result = report({"a": {"file": tested, "validation": held_out}}, threshold_for={"recall": 0.8})
    expected = proportion_confint(20, 20, method="wilson")
    assert ends(figure(result, "precision")) == close(expected)


def test_the_targeted_metric_takes_wilsons_interval():
    found = figure(report(scored(), threshold_for={"recall": 0.8}), "recall")
    assert ends(found) == close(proportion_confint(120, 150, method="wilson"))


@pytest.mark.parametrize(("target", "positives"), [(0.9, 29), (0.95, 59), (0.99, 299), (0.8, 150)])
def test_the_safe_threshold_for_recall_is_an_order_statistic(target, positives):
    frame = scored(rows=2 * positives)
    ascending = np.sort(frame["y_score"][frame["y_true"] == 1])
    misses = np.flatnonzero(stats.binom.cdf(np.arange(positives), positives, 1 - target) <= 0.05)
    plain = report(frame, threshold_for={"recall": target})
    guaranteed = report(frame, threshold_for={"recall": target, "guarantee": True})
    assert model(plain)["safe_threshold"] == model(guaranteed)["threshold"] == ascending[misses[-1]]
    assert reported_flags(guaranteed) == flags(frame, ascending[misses[-1]])


@pytest.mark.parametrize(("target", "needed"), [(0.9, 29), (0.95, 59), (0.99, 299)])
def test_with_too_few_positives_for_a_guarantee_the_report_says_how_many(target, needed):
    result = report(
        scored(rows=2 * needed - 2), threshold_for={"recall": target, "guarantee": True}
    )
    assert model(result)["safe_threshold"] is None
    assert "The recall target is not guaranteed." in result["verdict"]["text"]
    assert f"takes {needed} “1” rows" in said(result, "target-unreachable")


def test_the_safe_threshold_for_precision_passes_exact_tests_on_a_grid():
    frame = scored(2.0, rows=600)
    # Twenty sizes, from the fewest rows that could pass (0.8 ** 27 < 0.05 / 20) to all of them.
    sizes = np.geomspace(27, 600, 20).round().astype(int)
    grid = np.sort(frame["y_score"])[-sizes]
    counts = [flags(frame, threshold) for threshold in grid]
    p_values = [stats.binomtest(tp, tp + fp, 0.8, "greater").pvalue for tp, fp in counts]
    passed = multipletests(p_values, method="holm")[0]
    result = report(frame, threshold_for={"precision": 0.8})
    assert model(result)["safe_threshold"] == grid[passed].min() > model(result)["threshold"]


def test_a_model_that_cannot_reach_the_target_cannot_lead():
    capped = scored(3.0, seed=1)
    capped.loc[capped.index[:80:2], "y_score"] = 1.0
    result = report({"a": capped, "b": scored(2.0)}, threshold_for={"precision": 0.9})
    assert result["verdict"]["leader"] == "b"
    assert "a cannot lead: the precision target is not met." in result["verdict"]["text"]


def test_a_figure_just_short_of_its_target_is_not_rounded_up_to_it():
    tested = table([1] * 201 + [0] * 100, score=[0.9] * 160 + [0.1] * 141)
    held_out = table([1, 1, 0], score=[0.9, 0.8, 0.1], first_id=1000)
    result = report({"a": {"file": tested, "validation": held_out}}, threshold_for={"recall": 0.8})
    assert "on the test rows is 0.796, short of the target of 0.8." in result["verdict"]["text"]


def test_a_slice_of_every_row_has_the_interval_of_the_whole():
    result = report(scored(rows=150).assign(site="all"), costs=COSTS, slices=["site"])
    (part,) = result["slices"]
    assert ends(figure(part, "expected_cost")) == close(ends(figure(result, "expected_cost")))


def test_the_order_of_unpaired_models_changes_no_interval():
    a, b = scored(1.2, seed=1, rows=100), scored(1.7, seed=2, rows=120, first_id=1000)
    keys = {"paired": False, "baseline": "a", "threshold_for": {"recall": 0.9}}
    one, other = (report(models, **keys) for models in ({"a": a, "b": b}, {"b": b, "a": a}))
    assert comparison(one, "precision") == comparison(other, "precision")


@pytest.mark.parametrize(
    "goal",
    [{"threshold_for": {"recall": 0.9}}, {"threshold_for": {"flagged": 0.6}}, {"costs": COSTS}],
)
def test_no_threshold_parts_scores_that_differ_only_by_rounding(goal):
    scores = [0.8] * 10 + [0.1 + 0.2] * 10 + [0.3] * 6 + [0.1] * 14
    result = report(table([1] * 20 + [0] * 20, score=scores), **goal)
    assert re.search(r"at threshold 0\.[38],", result["verdict"]["text"])
    assert reported_flags(result) in ((20, 6), (10, 0))


def test_probabilities_that_saturate_are_still_told_apart():
    frame = table([1, 1, 0, 0], score=[1, 1 - 2e-16, 1 - 9e-16, 0.1])
    assert reported_flags(report(frame, costs=COSTS)) == (2, 0)
