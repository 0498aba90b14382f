"""A cluster tallies every row, so it refuses parts that would need some left out."""

import numpy as np
import pytest

from tests.cluster.support import SHARES_THE_CLUSTER
from tests.helpers import flagging

pytestmark = SHARES_THE_CLUSTER


@pytest.mark.parametrize("name", ["split", "bucket"])
def test_training_rows_in_the_last_part_are_not_pooled(on, name):
    frame = flagging(60, 10).assign(**{name: ["test"] * 190 + ["train"] * 10})
    assert "190 “test” and 10 “train”" in on.refusal(on.written({"a": frame}))


def test_padding_is_not_a_class(on):
    frame = flagging(60, 10)
    frame["y_true"] = np.where(frame.id < 190, frame.y_true, -100)
    assert "-100 usually marks a row with no label" in on.refusal(on.written({"a": frame}))


def test_models_with_as_many_rows_each_are_not_pooled(on):
    frame = flagging(60, 10).assign(model=["x", "y"] * 100)
    assert "one model’s rows in each folder" in on.refusal(on.written({"a": frame}))


def test_a_column_of_car_models_is_mentioned(on):
    frame = flagging(60, 10).assign(model=["golf"] * 150 + ["polo"] * 50, split="test")
    report = on.cluster(on.written({"a": frame}))
    assert report["rows"] == 200
    assert "The values of “model” are pooled" in " ".join(report["inferred"])
