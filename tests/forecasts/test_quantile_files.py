"""Quantiles as columns under their usual names, and as rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_pinball_loss

from reportgen import ReportgenError
from tests.cluster.support import SHARES_THE_CLUSTER
from tests.forecasts.support import as_hub, forecasts
from tests.helpers import amounts, animals, close, figure, report, values

LEVELS = 0.1, 0.5, 0.9
USUAL = [f"q{level}" for level in LEVELS]
ONE, OTHER = (forecasts(seed=seed, rows=60, levels=LEVELS) for seed in (1, 2))


def pinball(frame, levels=LEVELS):
    return np.mean([mean_pinball_loss(frame.y_true, frame[f"q{at}"], alpha=at) for at in levels])


def named(frame, names):
    return frame.rename(columns=dict(zip(USUAL, names, strict=True)))


@pytest.mark.parametrize(
    "names",
    [
        "p10 p50 p90",
        "Q10 Median Q90",
        "0.1 0.5 0.9",
        "10% 50% 90%",
        "quantile_0.1 quantile_0.5 quantile_0.9",
        "y_pred_q10 y_pred_q50 y_pred_q90",
        "sales_q0.10 sales_q0.50 sales_q0.90",
        "NHITS-lo-80 NHITS-median NHITS-hi-80",
        "lower_80 median upper_80",
    ],
)
def test_usual_names(names, tmp_path):
    named(ONE, names.split()).to_csv(tmp_path / "a.csv", index=False)
    found = values(report([tmp_path / "a.csv"]))
    assert found["wis"] == close(2 * pinball(ONE))
    assert found["mae"] == close((ONE["q0.5"] - ONE.y_true).abs().mean())


def test_named_columns_decide_and_inferred_ones_beside_a_prediction_do_not():
    frame = named(ONE, ["low", "y_pred", "high"])
    result = report(frame, columns={"quantiles": {0.1: "low", "0.9": "high"}})
    assert result["deciding_metric"] == "pinball"
    assert values(result)["pinball"] == close(pinball(ONE, (0.1, 0.9)))
    result = report(named(ONE, ["p10", "y_pred", "p90"]))
    assert result["deciding_metric"] == "rmse"
    assert values(result)["pinball"] == close(pinball(ONE, (0.1, 0.9)))


@pytest.mark.parametrize(
    "pattern", ["{}-lo-80 {} {}-hi-80", "{}_p10 {}_pred {}_p90", "{}_q0.1 {}_q0.5 {}_q0.9"]
)
def test_a_wide_file_gives_each_model_its_own(pattern):
    wide = named(ONE, pattern.replace("{}", "Holt").split())
    wide = wide.join(named(OTHER[USUAL], pattern.replace("{}", "Croston").split()))
    result = report([wide], metrics="pinball")
    levels = LEVELS if "q0.5" in pattern else (0.1, 0.9)
    for name, frame in (("Holt", ONE), ("Croston", OTHER)):
        assert values(result, name) == close({"pinball": pinball(frame, levels)})


def test_lookalikes_are_not_quantiles():
    draw = np.random.default_rng(0)
    survey = amounts().assign(q10=draw.integers(1, 6, 300), q90=draw.integers(1, 6, 300))
    features = amounts().assign(income_p10=1.0, income_p90=draw.uniform(2, 3, 300))
    deciles = amounts().assign(quantile=np.arange(300) % 10 / 10, site=np.arange(300) // 10)
    for frame in (survey, features, deciles):
        assert values(report(frame)) == values(report(amounts()))
    classes = animals().replace({"bird": 10, "cat": 50, "dog": 90})
    classes.columns = ["id", "y_true", "p10", "p50", "p90"]
    assert report(classes)["task"] == "multiclass"
    two = ONE.rename(columns={"q0.5": "rf_pred"}).assign(svm_pred=OTHER["q0.5"])
    assert figure(report([two], metrics=["mae", "pinball"]), "pinball", "svm")["value"] is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"columns": {"quantiles": {10: "q0.1"}}}, "between 0 and 1"),
        ({"columns": {"quantiles": {0.1: "q0.1", 0.9: "q0.1"}}}, "given twice"),
        ({"columns": {"quantiles": {0.1: "q0.2"}}}, "no column “q0.2”"),
        ({"columns": {"quantiles": {0.1: "q0.1"}}, "task": "multiclass"}, "forecasts of amounts"),
        ({"metrics": "coverage@100"}, "not a metric"),
    ],
)
def test_mistakes_in_the_config(keys, message):
    with pytest.raises(ReportgenError, match=message):
        report(ONE, **keys)


def test_a_blank_quantile_is_blamed_on_its_column():
    with pytest.raises(ReportgenError, match=r"row 4, column “q0\.5”"):
        report(ONE.assign(**{"q0.5": ONE["q0.5"].mask(ONE.id == 3)}))


ROWS, TRUTH, KEYED = as_hub(ONE)
RIVAL, _, RIVAL_KEYED = as_hub(OTHER)


def test_a_hubs_folders(tmp_path):
    for name, rows in (("team-a", ROWS), ("team-b", RIVAL)):
        (folder := tmp_path / "hub" / name).mkdir(parents=True)
        for date, own in rows.groupby("target_end_date"):
            own.to_csv(folder / f"{date}-{name}.csv", index=False)
    TRUTH.rename(columns={"target_end_date": "date"}).to_csv(tmp_path / "truth.csv", index=False)
    keys = {"truth": tmp_path / "truth.csv", "metrics": "pinball"}
    for given in ("hub", "hub/*"):
        result = report([tmp_path / given], **keys)
        assert values(result, "team-a") == close({"pinball": pinball(KEYED)})
        assert values(result, "team-b") == close({"pinball": pinball(RIVAL_KEYED)})
    with pytest.raises(ReportgenError, match="Name the folder"):
        report([tmp_path / "hub/*/*.csv"], **keys)


def test_the_truth_may_be_called_value_as_the_forecasts_are():
    truth = TRUTH.rename(columns={"observation": "value"})
    for columns in ({}, {"actual": "value"}):
        result = report({"a": ROWS}, truth=truth, columns=columns)
        assert values(result)["wis"] == close(2 * pinball(KEYED))


def test_a_spreadsheet_may_have_rewritten_the_truths_dates():
    dates = pd.to_datetime(TRUTH.target_end_date).dt.strftime("%d/%m/%Y")
    truth = TRUTH.assign(target_end_date=dates).rename(columns=lambda n: n.replace("_", " "))
    assert values(report({"a": ROWS}, truth=truth))["wis"] == close(2 * pinball(KEYED))


def test_the_models_of_a_long_file_may_have_different_levels():
    more = forecasts(seed=1, rows=60).assign(model="x")
    result = report([pd.concat([more, OTHER.assign(model="z")])], metrics="pinball")
    assert values(result, "x") == close({"pinball": pinball(more)})


def test_rows_with_their_own_truth_and_models_and_levels_in_per_cent():
    def melted(frame, name):
        rows = frame.melt(["id", "y_true"], USUAL, "quantile", "predicted").assign(model=name)
        return rows.assign(quantile=rows["quantile"].str[1:].astype(float) * 100)

    result = report([pd.concat([melted(ONE, "x"), melted(OTHER, "z")])], metrics="pinball")
    assert values(result, "z") == close({"pinball": pinball(OTHER)})


def test_rows_beside_columns_with_the_design_in_the_truth():
    wide = RIVAL_KEYED.drop(columns=["id", "y_true"])
    truth = TRUTH.assign(people=TRUTH.location.astype(int) + 1)
    columns = {"time": "target_end_date", "group": "location", "weight": "people"}
    result = report({"a": ROWS, "b": wide}, truth=truth, columns=columns, where={"horizon": 1})
    kept = RIVAL_KEYED[RIVAL_KEYED.horizon == 1]
    repeated = kept.loc[kept.index.repeat(kept.location.astype(int) + 1)]
    assert figure(result, "wis", "b")["value"] == close(2 * pinball(repeated))


def test_each_target_may_be_a_test_set():
    rows = pd.concat([ROWS.assign(target="cases"), RIVAL.assign(target="deaths")])
    truth = pd.concat([TRUTH.assign(target=name) for name in ("cases", "deaths")])
    result = report({"a": rows}, truth=truth, columns={"test_set": "target"}, metrics="pinball")
    found = [values(own)["pinball"] for own in result["test_sets"]]
    assert found == close([pinball(KEYED), pinball(RIVAL_KEYED)])


def test_a_forecast_with_no_actual_value_yet_is_dropped_only_on_request():
    early = TRUTH[TRUTH.target_end_date < "2023-03-01"]
    with pytest.raises(ReportgenError, match="no actual value for 12 forecasts"):
        report({"a": ROWS}, truth=early)
    result = report({"a": ROWS}, truth=early, missing="drop")
    assert values(result)["wis"] == close(2 * pinball(KEYED[KEYED.target_end_date < "2023-03-01"]))


@pytest.mark.parametrize(
    ("rows", "truth", "message"),
    [
        (pd.concat([ROWS, ROWS[ROWS.value > 0][:1]]), TRUTH, "a second time for one forecast"),
        (ROWS, pd.concat([TRUTH, TRUTH[:1].assign(observation=0)]), "differs from row 1"),
        (ROWS, TRUTH.drop(columns="location"), "differs from row 1"),
        (ROWS, TRUTH.assign(location=TRUTH.location.str[1:]), "Write them alike"),
        (ROWS, None, "no actual values"),
        (pd.concat([ROWS.assign(target=t) for t in "xz"]), TRUTH, "has the targets “x” and “z”"),
        (ROWS.assign(output_type="sample"), TRUTH, "no rows of the output type"),
        (ROWS.replace({"output_type_id": {"0.1": "0"}}), TRUTH, "not the level of a quantile"),
    ],
)
def test_faults_in_a_hubs_files(rows, truth, message):
    with pytest.raises(ReportgenError, match=message):
        report({"a": rows.reset_index(drop=True)}, truth=truth)


@SHARES_THE_CLUSTER
def test_a_cluster_refuses_rows(on):
    with pytest.raises(ReportgenError, match="Save a column for each quantile"):
        on.cluster(on.written({"a": ROWS}))
