"""Differences between two models."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep

from tests.helpers import (
    COSTS,
    TASKS,
    amounts,
    close,
    comparison,
    ends,
    flagging,
    report,
    rivals,
    scored,
    table,
    values,
)
from tests.inference.formulas import delong_variance, jackknife_reach, tango_bounds


def disagreeing(only_a, only_b, both=30, neither=10):
    """Who catches which positives. Both leave the 50 negatives alone."""
    sizes = [only_a, only_b, both, neither, 50]
    actual = np.repeat([1, 1, 1, 1, 0], sizes)
    return {
        "a": table(actual, np.repeat([1, 0, 1, 0, 0], sizes)),
        "b": table(actual, np.repeat([0, 1, 1, 0, 0], sizes)),
    }


@pytest.mark.parametrize(("only_a", "only_b"), [(4, 15), (9, 2), (0, 6), (5, 5)])
def test_shares_of_the_same_rows_take_tangos_interval_and_mcnemars_test(only_a, only_b):
    result = report(disagreeing(only_a, only_b), metrics="all")
    positives = only_a + only_b + 40
    p_value = mcnemar([[0, only_a], [only_b, 0]], exact=False, correction=False).pvalue
    expected = {
        "recall": (only_b, only_a, positives),
        "false_negative_rate": (only_a, only_b, positives),
        "accuracy": (only_b, only_a, positives + 50),
    }
    for metric, counts in expected.items():
        found = comparison(result, metric)
        assert (found["method"], found["p_value"]) == ("tango", close(p_value))
        assert ends(found) == pytest.approx(tango_bounds(*counts), abs=1e-6)


def test_models_that_never_disagree_may_still_differ():
    z_squared = stats.norm.ppf(0.975) ** 2
    reach = z_squared / (40 + z_squared)
    assert ends(comparison(report(disagreeing(0, 0)), "recall")) == close([-reach, reach])


def test_precision_with_few_false_alarms_takes_newcombes_interval():
    found = comparison(report({"a": flagging(60, 20), "b": flagging(40, 2)}), "precision")
    assert ends(found) == close(confint_proportions_2indep(40, 42, 60, 80, method="newcomb"))


@pytest.mark.parametrize(
    ("metric", "score"), [("precision", sk.precision_score), ("f1", sk.f1_score)]
)
def test_other_metrics_take_the_paired_jackknife(metric, score):
    a, b = flagging(18, 12, 20, 20), flagging(14, 5, 20, 20)
    columns = a["y_true"].to_numpy(), a["y_pred"].to_numpy(), b["y_pred"].to_numpy()

    def gap(actual, first, second):
        return score(actual, second) - score(actual, first)

    reach = jackknife_reach(gap, *columns)
    found = comparison(report({"a": a, "b": b}), metric)
    assert ends(found) == close([gap(*columns) - reach, gap(*columns) + reach])


def test_mean_losses_take_the_paired_t_test():
    a, b = amounts(1.0, seed=1, rows=50), amounts(1.3, seed=2, rows=50)
    expected = stats.ttest_rel(*((own["y_pred"] - own["y_true"]).abs() for own in (b, a)))
    found = comparison(report({"a": a, "b": b}), "mae")
    assert [*ends(found), found["p_value"]] == close(
        [*expected.confidence_interval(), expected.pvalue]
    )


@pytest.mark.parametrize(
    ("task", "extra"),
    [
        *((task, {}) for task in TASKS),
        *((task, {"paired": False}) for task in TASKS),
        ("binary", {"costs": COSTS}),
        ("binary", {"threshold_for": {"precision": 0.8}}),
    ],
)
def test_swapping_two_models_negates_each_difference(task, extra):
    models, config = rivals(task)
    forward, backward = (report(models, **config, **extra, baseline=name) for name in "ab")
    for metric, value in values(forward).items():
        there, back = comparison(forward, metric), comparison(backward, metric, "a", "b")
        if value is None:
            assert (there["difference"], back["difference"]) == (None, None)
            continue
        assert there["difference"] == close(values(forward, "b")[metric] - value)
        assert back["difference"] == close(-there["difference"])
        assert back["p_value"] == close(there["p_value"])
        if there["low"] is not None:
            assert ends(back) == close([-there["high"], -there["low"]]), metric
            assert (there["p_value"] < 0.05) == (there["low"] > 0 or there["high"] < 0), metric
    assert forward["verdict"]["best"] == backward["verdict"]["best"]


def test_shares_of_different_rows_take_newcombes_interval():
    result = report({"a": flagging(60, 20), "b": flagging(70, 9, 80, 90)}, paired=False)
    expected = confint_proportions_2indep(70, 80, 60, 100, method="newcomb")
    assert ends(comparison(result, "recall")) == close(expected)
    assert (result["paired"], result["changes"]) == (False, [])


def test_mean_losses_on_different_rows_take_welchs_test():
    a, b = amounts(1.0, seed=1, rows=50), amounts(1.6, seed=2, rows=80)
    errors = ((own["y_pred"] - own["y_true"]).abs() for own in (b, a))
    expected = stats.ttest_ind(*errors, equal_var=False)
    found = comparison(report({"a": a, "b": b}, paired=False), "mae")
    assert [*ends(found), found["p_value"]] == close(
        [*expected.confidence_interval(), expected.pvalue]
    )


def test_aucs_on_different_rows_add_their_variances():
    a, b = scored(1.0, seed=1, rows=100), scored(1.5, seed=2, rows=160)
    variance = sum(delong_variance(own["y_true"], own["y_score"]) for own in (a, b))
    found = comparison(report({"a": a, "b": b}, paired=False), "roc_auc")
    assert found["high"] - found["difference"] == close(stats.norm.ppf(0.975) * variance**0.5)


def test_a_difference_stays_within_what_is_possible():
    a, b = flagging(1, 3, 4, 4), flagging(4, 1, 4, 4)
    columns = a["y_true"].to_numpy(), a["y_pred"].to_numpy(), b["y_pred"].to_numpy()

    def gap(actual, first, second):
        return sk.f1_score(actual, second) - sk.f1_score(actual, first)

    reach = jackknife_reach(gap, *columns)
    assert gap(*columns) + reach > 1
    # Three more catches take a's F1 from 2/8 to 8/11; three fewer take b's from 8/9 to 2/6.
    reach = max(reach, (8 / 11 - 2 / 8 + 8 / 9 - 2 / 6) / 2**0.5)
    forward, backward = (report({"a": a, "b": b}, baseline=name) for name in "ab")
    assert ends(comparison(forward, "f1")) == close([gap(*columns) - reach, 1])
    assert ends(comparison(backward, "f1", "a", "b")) == close([-1, reach - gap(*columns)])


def test_errors_too_small_to_square_keep_their_noise():
    a, b = amounts(1.0, seed=0, rows=60), amounts(1.02, seed=1, rows=60)
    expected = stats.ttest_rel(*((own["y_pred"] - own["y_true"]).abs() for own in (b, a)))
    for own in (a, b):
        own[["y_true", "y_pred"]] *= 1e-170
    result = report({"a": a, "b": b}, metrics=["mae", "medae"])
    found = comparison(result, "mae")
    assert [end * 1e170 for end in ends(found)] == close(list(expected.confidence_interval()))
    assert found["p_value"] == close(expected.pvalue)
    assert result["verdict"]["outcome"] == "inconclusive"


def test_a_clear_gap_in_tiny_medians_has_the_p_value_of_any_other_scale():
    usual = {"a": amounts(1.0, seed=0), "b": amounts(3.0, seed=1)}
    tiny = {name: own * [1, 1e-170, 1e-170] for name, own in usual.items()}
    expected, found = (
        comparison(report(models, metrics="medae"), "median_absolute_error")["p_value"]
        for models in (usual, tiny)
    )
    assert np.log(found) == close(np.log(expected), 1e-6)
