"""What page one decides and says of forecasts."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_pinball_loss

import reportgen
from tests.forecasts.support import forecasts
from tests.helpers import amounts, close, figure, report

LEVELS = 0.1, 0.5, 0.9
SOUND, NARROW = (forecasts(spread=spread, levels=LEVELS) for spread in (1, 0.2))


@pytest.mark.parametrize("levels", [(0.5,), (0.05, 0.5, 0.95)], ids=str)
def test_a_third_model_does_not_reduce_wis_to_the_medians_error(levels):
    result = report({"a": NARROW, "b": SOUND, "c": forecasts(2, seed=1, levels=levels)})
    for name, frame in (("a", NARROW), ("b", SOUND)):
        losses = [mean_pinball_loss(frame.y_true, frame[f"q{at}"], alpha=at) for at in LEVELS]
        assert figure(result, "wis", name)["value"] == close(2 * np.mean(losses))
    assert figure(result, "wis", "c")["value"] is None
    assert (result["decision"]["action"], result["decision"]["model"]) == ("switch", "b")


def test_points_decide_where_the_baseline_shares_only_a_median():
    other = forecasts(2, seed=1, levels=(0.05, 0.5, 0.95))
    for models in ({"a": other, "b": SOUND}, {"a": other, "b": SOUND, "c": NARROW}):
        result = report(models)
        assert (result["deciding_metric"], result["decision"]["action"]) == ("rmse", "switch")


def test_the_same_points_with_other_intervals_are_not_the_same_answers():
    models = {n: own.assign(y_pred=own["q0.5"]) for n, own in (("a", SOUND), ("b", NARROW))}
    assert report(models)["decision"]["text"].startswith("Keep a: b is clearly worse.")
    text = report(models, decide_by="rmse")["decision"]["text"]
    assert "changes nothing" not in text
    assert "b’s 80% intervals are too narrow" in text
    assert "changes nothing" in report({"a": models["a"], "b": models["a"]})["decision"]["text"]


def test_bounds_around_a_target_hold_on_each_test_set():
    spreads = pd.concat(forecasts(spread=s, seed=n).assign(set=n) for n, s in enumerate((0.64, 3)))
    leans = pd.concat(
        amounts().assign(set=n, y_pred=lambda own, lean=lean: own.y_pred + lean)
        for n, lean in enumerate((-3, 3))
    )
    for frame, metric, low, high in ((spreads, "coverage@80", 0.72, 0.88), (leans, "bias", -1, 1)):
        require = [{"metric": metric, "min": low, "max": high}]
        result = report({"a": frame}, columns={"test_set": "set"}, require=require)
        assert low < figure(result, metric)["value"] < high
        assert result["requirements"][0]["status"] == "fail"


def test_page_one_of_the_example(tmp_path):
    folder = Path(__file__).parents[2] / "configs"
    made = reportgen.build(folder / "forecast.yaml")
    page = made.save(tmp_path / "a.md").read_text("utf-8")
    linear = pd.read_csv(folder / "results/sea/linear.csv")
    usual, wide = (
        linear.actual.between(linear[low], linear[high]).mean()
        for low, high in (("q0.1", "q0.9"), ("q0.025", "q0.975"))
    )
    assert f"80% coverage no further from 80% than boosting | It reaches {usual:.1%}" in page
    assert f"its 95% intervals clearly fall short: they hold {wide:.0%}" in page
    assert "weighted interval score" in page
    assert "same forecast for every month" in page
    assert "240 periods" not in page


def test_wis_is_neither_offered_nor_left_to_decide_without_a_median():
    frame = SOUND.rename(columns={"q0.5": "y_pred"})
    assert "To decide by the quantiles, set `decide_by` to `pinball`." in report(frame)["inferred"]
    with pytest.raises(reportgen.ReportgenError, match="WIS needs a median"):
        report(frame, decide_by="wis")


def test_the_decision_opens_with_what_decides():
    text = report({"a": NARROW, "b": SOUND})["decision"]["text"]
    assert text.startswith("Switch to b. Its WIS")
    assert "a’s 80% intervals are too narrow" in text
