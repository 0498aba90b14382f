"""A cluster tallies every row, so it refuses parts that would need some left out."""

import numpy as np
import pandas as pd
import pytest

from tests.cluster.support import SHARES_THE_CLUSTER
from tests.helpers import flagging, scored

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


@pytest.mark.parametrize(
    ("name", "marks", "found"),
    [
        ("is_train", [0.0] * 190 + [1.0] * 10, "190 “0” and 10 “1”"),
        ("grp", [None] * 110 + ["train"] * 50 + ["test"] * 40, "110 blank, 50 “train” and 40"),
    ],
)
def test_training_rows_however_they_are_marked(on, name, marks, found):
    assert found in on.refusal(on.written({"a": flagging(60, 10).assign(**{name: marks})}))


def test_training_rows_in_the_only_part_that_has_the_column(on):
    models = on.written({"a": scored()})
    scored(first_id=300).assign(split="train").to_parquet(models["a"] / "part.2.parquet")
    assert "300 blank and 300 “train”" in on.refusal(models)


@pytest.mark.parametrize("task", [None, "multilabel"])
def test_a_column_for_each_label_is_refused_by_name(on, task):
    random, labels = np.random.default_rng(0), ("cat", "dog", "fox")
    columns = {f"true_{label}": random.integers(2, size=200) for label in labels}
    columns |= {f"prob_{label}": random.random(200) for label in labels}
    models = on.written({"a": pd.DataFrame({"id": range(200), **columns})})
    assert "Save a row’s labels as one list" in on.refusal(models, task=task)
