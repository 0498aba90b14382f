"""Features that are named like quantiles, and names that could mean several levels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, mean_pinball_loss, roc_auc_score

from reportgen import ReportgenError
from tests.cluster.support import SHARES_THE_CLUSTER
from tests.forecasts.support import forecasts
from tests.helpers import amounts, close, codes, report, values

DRAW = np.random.default_rng(0)
ACTUAL = DRAW.normal(50, 10, 200)
CLOSE, ROUGH = (ACTUAL + DRAW.normal(0, noise, 200) for noise in (1, 3))
FAR, UNRELATED = DRAW.normal(500, 30, 200), DRAW.normal(50, 10, 200)
RMSE = float(np.sqrt(np.mean((CLOSE - ACTUAL) ** 2)))


def around(centre, stem="", reach=5):
    return {f"{stem}p10": centre - reach, f"{stem}p50": centre, f"{stem}p90": centre + reach}


def table(**columns):
    return pd.DataFrame({"id": range(200), **columns})


@pytest.mark.parametrize("tracks", [False, True])
def test_classes_beside_quantiles_stay_classes(tracks):
    actual = np.arange(200) % 4
    predicted = np.where(np.arange(200) % 3, actual, 0)
    frame = table(y_true=actual, y_pred=predicted, **around(actual if tracks else FAR, reach=1))
    result = report(frame, metrics="accuracy")
    assert values(result) == close({"accuracy": accuracy_score(actual, predicted)})


@pytest.mark.parametrize("score", ["p1", "proba_1", "prob"])
@pytest.mark.parametrize("stem", ["latency_", "prob_", ""])
def test_scores_beside_quantiles_stay_scores(score, stem):
    actual, chance = (ACTUAL > 50) * 1, 1 / (1 + np.exp((50 - ROUGH) / 5))
    features = around(FAR if stem == "latency_" else 0.1 + chance * 0.8, stem, 0.05)
    result = report(table(label=actual, **{score: chance}, **features), metrics="roc_auc")
    assert values(result) == close({"roc_auc": roc_auc_score(actual, chance)})


@pytest.mark.parametrize("centre", [FAR, UNRELATED, ROUGH], ids=["far", "unrelated", "in step"])
def test_a_feature_is_not_scored_in_place_of_the_prediction(centre):
    features = around(centre, "latency_")
    with pytest.raises(ReportgenError, match="no column that is plainly the predictions"):
        report(table(actual=ACTUAL, xgb=CLOSE, **features))
    result = report([table(actual=ACTUAL, ridge=ROUGH, lasso=CLOSE, **features)])
    assert [own["name"] for own in result["models"]] == ["ridge", "lasso"]
    assert values(result, "lasso")["rmse"] == close(RMSE)


def test_a_truth_file_tells_a_feature_from_a_forecast():
    truth = table(actual=ACTUAL)[::-1]
    with pytest.raises(ReportgenError, match="plainly the predictions"):
        report(table(xgb=CLOSE, **around(FAR, "latency_")), truth=truth)
    assert values(report(table(**around(CLOSE, "sales_")), truth=truth))["mae"] == close(
        np.abs(CLOSE - ACTUAL).mean()
    )


@pytest.mark.parametrize("centre", [FAR, UNRELATED], ids=["far", "unrelated"])
def test_bare_features_are_not_the_predictions_intervals(centre):
    result = report(table(y_true=ACTUAL, y_pred=CLOSE, **around(centre)))
    assert list(values(result)) == ["rmse", "mae", "bias", "r2"]
    assert "intervals-too-narrow" not in codes(result)


def test_a_forecast_with_no_skill_is_still_a_forecast():
    wide = table(y_true=ACTUAL, **around(CLOSE, "new_"), **around(UNRELATED, "old_"))
    result = report([wide.assign(**around(FAR, "latency_"))])
    assert [own["name"] for own in result["models"]] == ["new", "old"]
    assert report(table(y_true=ACTUAL, **around(UNRELATED)))["deciding_metric"] == "wis"


@pytest.mark.parametrize(
    ("names", "levels"),
    [
        ("lower_0.05 upper_0.05", (0.025, 0.975)),
        ("lower_0.95 upper_0.95", (0.025, 0.975)),
        ("lower_0.025 upper_0.975", (0.025, 0.975)),
        ("lower_10 upper_90", (0.1, 0.9)),
        ("lo-80 lo-20 hi-20 hi-80", (0.1, 0.4, 0.6, 0.9)),
        ("q050 q100 q500 q900 q950", (0.05, 0.1, 0.5, 0.9, 0.95)),
        ("p010 p050 p090", (0.1, 0.5, 0.9)),
        ("q025 q50 q975 q100", (0.025, 0.5, 0.975)),
    ],
)
def test_the_level_that_a_name_stands_for(names, levels):
    frame = forecasts(rows=60, levels=levels)
    losses = [mean_pinball_loss(frame.y_true, frame[f"q{at}"], alpha=at) for at in levels]
    frame = frame.assign(top=99.5).iloc[:, : 2 + len(names.split())]
    result = report(frame.set_axis(["id", "y_true", *names.split()], axis=1), metrics="pinball")
    assert values(result) == close({"pinball": np.mean(losses)})
    assert ("lower end of a 95% interval" in str(result["inferred"])) == ("upper_0.05" in names)


@pytest.mark.parametrize("kinds", [(1, 2, 3, 4), (0.25, 0.5, 0.75), ("low", "high")], ids=str)
def test_a_feature_called_quantile_level(kinds):
    frame = amounts().assign(quantile_level=np.resize(kinds, 300))
    assert values(report(frame))["mae"] == close((frame.y_pred - frame.y_true).abs().mean())


def test_rows_of_quantile_levels_that_come_twice_are_refused():
    rows = forecasts(rows=30).melt(["id", "y_true"], None, "quantile_level", "predicted")
    rows["quantile_level"] = rows.quantile_level.str[1:].astype(float)
    with pytest.raises(ReportgenError, match="a second time for one forecast"):
        report(pd.concat([rows, rows], ignore_index=True))


@SHARES_THE_CLUSTER
def test_a_cluster_reads_a_feature_called_quantile_level(on):
    frame = amounts().assign(quantile_level=np.arange(300) % 4 + 1)
    for result in on.both(on.written({"a": frame})):
        assert values(result)["mae"] == close((frame.y_pred - frame.y_true).abs().mean())


def test_quantiles_of_no_plain_level_are_not_offered_as_models():
    frame = table(actual=ACTUAL, q01=CLOSE - 2, q05=CLOSE, q09=CLOSE + 2)
    for given in ({"a": frame, "b": frame}, [frame]):
        with pytest.raises(ReportgenError) as raised:
            report(given)
        assert raised.value.settings == {"columns.quantiles": {0.1: "q01", 0.5: "q05", 0.9: "q09"}}


def test_an_interval_of_no_stated_level_is_named_as_not_used():
    frame = table(y=ACTUAL, yhat=CLOSE, yhat_lower=CLOSE - 2, yhat_upper=CLOSE + 2)
    notes = " ".join(report(frame.assign(trend_lower=1.0, trend_upper=2.0))["inferred"])
    assert "Not used: “yhat_lower” and “yhat_upper”" in notes
