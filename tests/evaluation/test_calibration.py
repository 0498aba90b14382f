import numpy as np
from sklearn.isotonic import IsotonicRegression

from tests.helpers import ANIMAL_SCORES, animals, close, model, report, scored


def split(happened, stated, weight=None):
    recalibrated = IsotonicRegression().fit_transform(stated, happened, sample_weight=weight)
    forecasts = stated, recalibrated, np.average(happened, weights=weight)
    own, best, constant = (np.average((p - happened) ** 2, weights=weight) for p in forecasts)
    return np.array([own - best, constant - best, constant])


def test_the_brier_split_with_ties_and_weights():
    frame = scored().round({"y_score": 1}).eval("w = id % 7 + 1")
    found = model(report(frame, columns={"weight": "w"}))["calibration"]
    assert list(found) == ["miscalibration", "discrimination", "uncertainty"]
    assert list(found.values()) == close(split(frame["y_true"], frame["y_score"], frame["w"]))


def test_in_multiclass_the_split_adds_up_over_classes():
    frame = animals()
    expected = sum(
        split((frame["y_true"] == animal).astype(int), frame[column])
        for animal, column in ANIMAL_SCORES.items()
    )
    found = model(report(frame, columns={"scores": ANIMAL_SCORES}))["calibration"]
    assert list(found.values()) == close(expected)


def test_margins_have_no_calibration():
    assert model(report(scored().eval("y_score = y_score * 9 - 4")))["calibration"] is None
