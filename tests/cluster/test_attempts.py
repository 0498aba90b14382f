"""Rows that share an id are averaged only where they would be in memory."""

import numpy as np
import pandas as pd
import pytest

from tests.cluster.support import SHARES_THE_CLUSTER, assert_same_report
from tests.helpers import close, codes, values

pytestmark = SHARES_THE_CLUSTER
ITEMS = 150


def graded(draw, first_id=0, **columns):
    correct = np.random.default_rng(draw).random(ITEMS) < 0.6
    return pd.DataFrame({"id": first_id + np.arange(ITEMS), "correct": correct, **columns})


def stacked(name, each):
    return pd.concat(graded(draw, **{name: value}) for draw, value in enumerate(each))


@pytest.mark.parametrize(
    ("name", "each", "rows"),
    [
        ("seed", [0.0, 1.0, 2.0], None),
        ("seed", [0, 1, 2], -1),
        ("checkpoint", ["early", "late"], -1),
        ("step", [1000, 5000], None),
        ("lr", [0.1, 0.01], None),
        ("lang", ["en", "fr"], None),
        ("question", [[f"{word} {n}?" for n in range(ITEMS)] for word in ("Why", "How")], None),
    ],
)
def test_seeds_settings_and_other_questions_are_not_attempts(on, name, each, rows):
    refusal = on.refusal(on.written({"a": stacked(name, each)[:rows]}), missing="drop")
    assert f"“{name}”" in refusal
    assert "a folder for each seed under `runs`" in refusal
    assert "`where" not in refusal


@pytest.mark.parametrize(
    ("name", "columns"),
    [("epoch", {}), ("epoch", {"repeat": "epoch"}), ("step", {"repeat": "step"})],
)
def test_epochs_and_declared_attempts_are_averaged(on, name, columns):
    frame = stacked(name, [1, 2, 3])
    ours, expected = on.both(on.written({"a": frame}), columns=columns)
    assert_same_report(ours, expected)
    assert (ours["rows"], values(ours)["correct"]) == (ITEMS, close(frame.correct.mean()))


@pytest.mark.parametrize("name", ["seed", "step"])
def test_seeds_and_settings_beside_epochs_are_not_attempts(on, name):
    frame = pd.concat(stacked(name, [1, 2]).assign(epoch=epoch) for epoch in (1, 2))
    assert f"“{name}”" in on.refusal(on.written({"a": frame}))


def test_epochs_cannot_be_a_slice_too(on):
    refusal = on.refusal(on.written({"a": stacked("epoch", [1, 2])}), slices="epoch")
    assert "name it in `columns.repeat`, and under no other key" in refusal


def test_errors_that_only_a_later_part_has_a_column_for(on):
    models = on.written({"a": graded(0)})
    graded(1, ITEMS, error="Timeout").to_parquet(models["a"] / "part.2.parquet")
    ours, expected = on.both(models)
    assert_same_report(ours, expected)
    assert "no-answer" in codes(ours)
