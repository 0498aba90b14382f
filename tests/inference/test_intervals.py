"""One model's intervals, against statsmodels, SciPy and the textbook formulas."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

from reportgen.inference.evidence import Evidence
from reportgen.inference.intervals import interval
from tests.helpers import amounts, close, ends, figure, flagging, model, report, scored, table
from tests.inference.formulas import delong_variance, jackknife_reach


@pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
def test_shares_take_wilsons_interval(level):
    result = report(flagging(15, 20, 20, 80), metrics="all", confidence_level=level)
    shares = {
        "accuracy": (75, 100),
        "error_rate": (25, 100),
        "recall": (15, 20),
        "false_negative_rate": (5, 20),
        "specificity": (60, 80),
        "false_positive_rate": (20, 80),
        "precision": (15, 35),
        "npv": (60, 65),
    }
    for metric, counts in shares.items():
        assert figure(result, metric)["method"] == "wilson"
        assert ends(figure(result, metric)) == close(
            proportion_confint(*counts, 1 - level, "wilson")
        )


def test_each_class_has_wilsons_interval():
    negative = model(report(flagging(15, 20, 20, 80)))["per_class"]["0"]
    for metric, counts in {"recall": (60, 80), "precision": (60, 65)}.items():
        assert ends(negative[metric]) == close(proportion_confint(*counts, method="wilson"))


def test_twenty_of_twenty_is_not_certain():
    found = figure(report(flagging(20, 5, 20, 80)), "recall")
    assert ends(found) == close([20 / (20 + stats.norm.ppf(0.975) ** 2), 1])


def test_auc_takes_delongs_interval_on_the_logit_scale():
    frame = scored().round({"y_score": 1})
    auc = sk.roc_auc_score(frame["y_true"], frame["y_score"])
    reach = stats.norm.ppf(0.975) * delong_variance(frame["y_true"], frame["y_score"]) ** 0.5
    expected = expit(logit(auc) + np.array([-reach, reach]) / (auc * (1 - auc)))
    assert ends(figure(report(frame), "roc_auc")) == close(expected)


def test_bias_takes_students_interval():
    frame = amounts(rows=40, shift=0.3)
    expected = stats.ttest_1samp(frame["y_pred"] - frame["y_true"], 0).confidence_interval()
    assert ends(figure(report(frame), "bias")) == close(tuple(expected))


def on_log_scale(value, reach):
    return value * np.exp(reach / value)


def on_logit_scale(value, reach):
    return expit(logit(value) + reach / (value * (1 - value)))


def on_atanh_scale(value, reach):
    return np.tanh(np.arctanh(value) + reach / (1 - value**2))


def on_log_scale_of_the_rest(value, reach):
    return 1 - on_log_scale(1 - value, -reach)


LABELLED, MEASURED = flagging(14, 6, 20, 20), amounts(3, rows=40)
JACKKNIFED = [
    ("f1", LABELLED, sk.f1_score, on_logit_scale),
    ("mcc", LABELLED, sk.matthews_corrcoef, on_atanh_scale),
    ("log_loss", scored(rows=40), sk.log_loss, on_log_scale),
    ("average_precision", scored(rows=40), sk.average_precision_score, on_logit_scale),
    ("mae", MEASURED, sk.mean_absolute_error, on_log_scale),
    ("rmse", MEASURED, sk.root_mean_squared_error, on_log_scale),
    ("r2", MEASURED, sk.r2_score, on_log_scale_of_the_rest),
]


@pytest.mark.parametrize(("metric", "frame", "score", "scale"), JACKKNIFED)
def test_the_rest_take_the_jackknife_on_a_scale_that_suits(metric, frame, score, scale):
    columns = frame.iloc[:, 1].to_numpy(), frame.iloc[:, 2].to_numpy()
    reach = jackknife_reach(score, *columns)
    found = figure(report(frame, metrics=metric), metric)
    assert found["method"] == "jackknife"
    assert ends(found) == close(scale(score(*columns), np.array([-reach, reach])))


def test_blocks_of_many_rows_give_about_the_interval_of_single_rows():
    frame = amounts(rows=20_000, shift=0.3)
    low, high = stats.ttest_1samp(frame["y_pred"] - frame["y_true"], 0).confidence_interval()
    found = figure(report(frame), "bias")
    # The spread of 1,000 blocks is known to about 2%.
    assert found["high"] - found["low"] == close(high - low, 0.07)


def test_the_auc_of_many_rows_has_about_delongs_interval():
    frame = scored(rows=120_000)
    ranks, is_positive = stats.rankdata(frame["y_score"]), frame["y_true"] == 1
    placements = [
        (ranks[own] - stats.rankdata(ranks[own])) / 60_000 for own in (is_positive, ~is_positive)
    ]
    reach = stats.norm.ppf(0.975) * sum(own.var(ddof=1) / 60_000 for own in placements) ** 0.5
    found = figure(report(frame, metrics="auc"), "roc_auc")
    assert found["value"] == close(placements[0].mean())
    assert found["high"] - found["low"] == close(2 * reach, 0.07)


def test_the_median_takes_a_seeded_percentile_bootstrap():
    frame = amounts(rows=200)
    errors = (frame["y_pred"] - frame["y_true"]).abs().to_numpy()
    expected = stats.bootstrap([errors], np.median, method="percentile", rng=0).confidence_interval
    first, again, other = (
        figure(report(frame, metrics="medae", seed=seed), "median_absolute_error")
        for seed in (0, 0, 1)
    )
    assert ends(first) == close(tuple(expected), 0.03)
    assert first == again != other


@pytest.mark.parametrize(
    ("frame", "metric"),
    [
        (scored(), "ece"),
        (amounts(), "max_error"),
        (table([0, 0, 1, 1], score=[0.1, 0.2, 0.8, 0.9]), "roc_auc"),
        (table([1.5, 2.5, 3.5], [2.5, 3.5, 4.5]), "mae"),
    ],
)
def test_a_figure_without_an_interval_says_why(frame, metric):
    found = figure(report(frame, metrics=metric), metric)
    assert found["value"] is not None
    assert ends(found) == [None, None]
    assert "interval" in found["reason"]


def test_resamples_beyond_the_range_never_leave_an_interval_of_no_width():
    moves = np.repeat([-0.5, -0.001, 0], [20, 100, 1880])
    found = interval(Evidence(1.0, bootstrap=moves - moves.mean()), "0 to 1", 0.95)
    assert (found.value, found.low, found.high) == (1, None, None)
