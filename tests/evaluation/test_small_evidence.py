"""A few rows, or a single seed, must not pass for certainty."""

import numpy as np
import pytest
from scipy.stats import t as student
from statsmodels.stats.proportion import proportion_confint

from tests.helpers import (
    ANIMAL_SCORES,
    animals,
    close,
    comparison,
    confused,
    ends,
    figure,
    flagging,
    report,
    scored,
    table,
)


def with_a_rare_class(rows, caught):
    actual = np.r_[np.repeat([0, 1], 250), np.full(rows, 2)]
    predicted = actual.copy()
    predicted[:25], predicted[250:275], predicted[500 + caught :] = 1, 0, 0
    return table(actual, predicted)


@pytest.mark.parametrize("metric", ["f1", "recall", "balanced_accuracy"])
@pytest.mark.parametrize(("rows", "outcome"), [(2, "inconclusive"), (12, "winner")])
def test_a_rare_class_decides_only_where_a_sign_test_would(metric, rows, outcome):
    # The exact p-values are 0.5 and 0.0005.
    models = {"a": with_a_rare_class(rows, 0), "b": with_a_rare_class(rows, rows)}
    result = report(models, decide_by=metric)
    assert result["verdict"]["outcome"] == outcome
    assert "cannot lead" not in result["verdict"]["text"]


def test_three_caught_rows_say_little_of_balanced_accuracy():
    result = report(flagging(3, 20, 3, 500), metrics=["balanced_accuracy"])
    lowest_recall = proportion_confint(3, 3, method="wilson")[0]
    assert figure(result, "balanced_accuracy")["low"] <= (lowest_recall + 0.96) / 2


def test_a_perfect_f1_reaches_down_by_three_rows():
    own = figure(report(flagging(100, 0)), "f1")
    assert own["method"] == "rule-of-three"
    assert ends(own) == close([2 * 97 / (2 * 97 + 3), 1])


def test_seeds_that_all_catch_everything_can_pass_a_requirement():
    seeds = {"runs": [flagging(100, alarms) for alarms in (3, 4, 5)]}
    result = report({"a": seeds}, require=[{"metric": "recall", "min": 0.9}])
    assert result["requirements"][0]["status"] == "pass"


@pytest.mark.parametrize("columns", [{}, {"weight": "one"}, {"group": "id"}])
def test_one_extra_catch_in_thirty_does_not_rule_out_a_drop(columns):
    a, b = (flagging(caught, 0, 30, 300).assign(one=1.0) for caught in (24, 25))
    assert comparison(report({"a": a, "b": b}, columns=columns), "recall")["low"] < -0.05


def test_a_few_heavy_rows_count_as_few():
    weights = np.r_[np.full(3, 1000.0), np.ones(97), np.full(100, 30.0)]
    result = report(flagging(100, 10).assign(w=weights), columns={"weight": "w"})
    kish = weights[:100].sum() ** 2 / (weights[:100] ** 2).sum()
    assert figure(result, "recall")["low"] == close(
        proportion_confint(kish, kish, method="wilson")[0]
    )


def test_many_light_rows_count_as_many():
    frame = flagging(400, 50, 500, 500)
    weighted = report(frame.assign(w=np.where(frame["y_true"], 1, 1000)), columns={"weight": "w"})
    wilson = proportion_confint(400, 500, method="wilson")
    assert ends(figure(weighted, "recall")) == close(list(wilson), 0.01)


def test_ranking_four_positives_has_no_interval():
    result = report(
        table([1] * 4 + [0] * 100, score=[0.95, 0.96, 0.97, 0.98, *np.linspace(0, 1, 100)])
    )
    assert (
        ends(figure(result, "roc_auc")) == ends(figure(result, "average_precision")) == [None] * 2
    )


def test_a_single_run_is_taken_to_vary_as_its_rivals_seeds_do():
    caught, rows = np.array([7600, 7800, 8000, 8200, 8400]), 10_000
    seeds = {"runs": [flagging(own, 1000, rows, rows) for own in caught]}
    result = report({"a": seeds, "b": flagging(8600, 1000, rows, rows)}, decide_by="recall")
    reach = student.ppf(0.975, 4) * (caught / rows).std(ddof=1) * np.sqrt(1 + 1 / 5)
    assert ends(comparison(result, "recall")) == close([0.06 - reach, 0.06 + reach], 0.02)
    assert result["verdict"]["outcome"] == "inconclusive"
    assert "b has one run" in result["verdict"]["text"]


def test_a_slice_carries_the_noise_of_a_tuned_threshold():
    model = {
        "file": scored(rows=8000).assign(site=np.repeat(["north", "south"], 4000)),
        "validation": scored(seed=1, rows=120, first_id=10_000),
    }
    result = report({"a": model}, threshold_for={"recall": 0.8}, slices=["site"])
    # Sixty validation positives, not the thousands of test rows, set these widths.
    of_all = np.ptp(ends(figure(result, "precision")))
    for part in result["slices"]:
        assert np.ptp(ends(figure(part, "precision"))) > 0.9 * of_all > 0.08


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision"])
def test_two_rows_do_not_decide_a_macro_average_of_rankings(metric):
    good = animals(2, rows=900)
    good = good[(good["y_true"] != "dog") | (good["id"] < 6)].copy()
    bad, dogs, columns = good.copy(), good["y_true"] == "dog", list(ANIMAL_SCORES.values())
    good.loc[dogs, columns], bad.loc[dogs, columns] = [0, 0, 1], [0.5, 0.5, 0]
    result = report({"a": bad, "b": good}, decide_by=metric, columns={"scores": ANIMAL_SCORES})
    assert result["verdict"]["outcome"] == "inconclusive"
    assert comparison(result, metric)["difference"] > 0.3


def test_a_rare_class_with_no_false_alarm_yet_may_have_three():
    result = report(confused([[950, 50, 0], [50, 950, 0], [0, 0, 5]]), metrics=["precision"])
    assert figure(result, "precision")["low"] == close((950 / 1000 + 947 / 997 + 5 / 8) / 3)


def test_a_class_in_two_groups_counts_as_two():
    groups = np.r_[np.arange(500), np.repeat([500, 501], 20)]
    models = {name: with_a_rare_class(40, n).assign(g=groups) for name, n in (("a", 0), ("b", 40))}
    result = report(models, decide_by="recall", columns={"group": "g"})
    assert result["verdict"]["outcome"] == "inconclusive"


def test_rounding_is_not_taken_for_noise():
    weights = np.random.default_rng(0).lognormal(size=200)
    frame = flagging(100, 100).assign(w=weights)
    own = figure(report(frame, metrics=["kappa"], columns={"weight": "w"}), "kappa")
    assert own["high"] - own["low"] > 0.01
