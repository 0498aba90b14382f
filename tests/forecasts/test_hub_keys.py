"""The columns that tell a hub's forecasts apart: against the truth's, and as time and group."""

import pandas as pd
import pytest

from reportgen import ReportgenError
from tests.forecasts.support import as_hub, forecasts
from tests.helpers import close, comparison, figure, reference_folder, report, values

ROWS, TRUTH, KEYED = as_hub(forecasts(rows=120, levels=(0.1, 0.5, 0.9)))
ONE_PLACE = TRUTH[TRUTH.location == "00"]


def mae(keyed):
    return close((keyed["q0.5"] - keyed.y_true).abs().mean())


def test_a_place_is_matched_under_another_name():
    truth = TRUTH.rename(columns={"location": "region"})
    assert values(report({"a": ROWS}, truth=truth))["mae"] == mae(KEYED)
    with pytest.raises(ReportgenError, match="no actual value for 80 forecasts"):
        report({"a": ROWS}, truth=truth[truth.region == "00"])


@pytest.mark.parametrize("key", ["location", "age_group"])
def test_a_key_that_the_truth_lacks_is_refused_unless_one_value_is_picked(key):
    rows, truth = ROWS.rename(columns={"location": key}), ONE_PLACE.drop(columns="location")
    with pytest.raises(ReportgenError, match=f"several values of “{key}”"):
        report({"a": rows}, truth=truth)
    result = report({"a": rows}, truth=truth, where={key: "00"})
    assert values(result)["mae"] == mae(KEYED[KEYED.location == "00"])


def test_a_key_that_only_describes_another_is_harmless():
    rows = ROWS.assign(location_name="state " + ROWS.location, reach=ROWS.horizon * 7)
    assert values(report({"a": rows}, truth=TRUTH))["mae"] == mae(KEYED)


@pytest.mark.parametrize("date", ["date", "reference_date"])
def test_a_horizon_needs_the_date_that_it_reaches(date):
    rows, truth = (own.rename(columns={"target_end_date": date}) for own in (ROWS, TRUTH))
    for own in (rows, rows[rows.horizon == 1]):
        with pytest.raises(ReportgenError, match="looks ahead by “horizon”"):
            report({"a": own}, truth=truth)


def test_a_date_beside_an_origin_is_the_targets():
    rows, truth = (own.rename(columns={"target_end_date": "date"}) for own in (ROWS, TRUTH))
    origin = pd.to_datetime(rows.date) - pd.to_timedelta(rows.horizon * 7, "D")
    result = report({"a": rows.assign(origin_date=origin.astype(str))}, truth=truth)
    assert values(result)["mae"] == mae(KEYED)


def test_the_date_and_the_place_are_the_time_and_the_group_unless_the_config_says():
    def wis(**columns):
        return figure(report({"a": ROWS}, truth=TRUTH, columns=columns), "wis")

    assert wis() == wis(time="target_end_date", group="location")
    assert wis()["method"] == "time-series"
    assert report({"a": ROWS}, truth=TRUTH, columns={"time": "target_end_date"})["groups"] is None


def test_the_flu_hubs_lead_is_not_clear_by_location():
    folder = reference_folder("field/quantile_fluhub")
    result = report(
        [folder / "model-output" / name for name in ("Flusight-baseline", "MOBS-GLEAM_FLUH")],
        truth=folder / "target-data/time-series.csv",
        paired="shared",
    )
    gap = comparison(result, "wis", "MOBS-GLEAM_FLUH", "Flusight-baseline")
    assert gap["low"] < 0 < gap["high"]
    assert result["decision"]["action"] == "undecided"
