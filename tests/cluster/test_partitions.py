"""No report or refusal depends on which rows come first, or share a partition."""

import numpy as np
import pandas as pd
import pytest

from tests.cluster.support import SHARES_THE_CLUSTER, assert_same_report, write_parts
from tests.helpers import COSTS, amounts, refusal, scored, table

pytestmark = SHARES_THE_CLUSTER
ROWS = 300
NUMBERS = np.arange(ROWS)


def rivals(make=scored, **columns):
    return {name: make(n, n, ROWS).assign(**columns) for name, n in (("a", 1), ("b", 2))}


@pytest.mark.parametrize(
    ("written", "groups"),
    [
        (["other", *(f"{n // 10}.0" for n in NUMBERS[1:])], 31),
        (["other", *(str(n // 10) for n in NUMBERS[1:200]), *["NA"] * 100], 22),
        ([0.5, *(NUMBERS[1:] // 10 * 1e10)], 31),
        # Among numbers it is a blank, though a whole part has nothing else.
        ([*(str(n // 10) for n in NUMBERS[:150]), *["NA"] * 150], 15),
    ],
)
@pytest.mark.slow
def test_groups_are_read_alike_in_every_partition(on, written, groups):
    models = on.written({"a": scored().assign(g=written)})
    ours, expected = on.both(models, columns={"group": "g"}, missing="drop", metrics="f1")
    assert_same_report(ours, expected)
    assert ours["groups"] == groups


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([*(f"{n}.0" for n in NUMBERS[1:]), "x"],) * 2,
        ([f"{n}.5" for n in NUMBERS], [f"{n}.5" + "0" * int(n > 200) for n in NUMBERS]),
    ],
)
def test_no_id_is_lost_for_how_it_is_written(on, one, other):
    models = on.written({"a": scored().assign(id=one), "b": scored(2).assign(id=other)})
    ours, expected = on.both(models, missing="drop", metrics="f1")
    assert_same_report(ours, expected)
    assert ours["rows"] == ROWS


def with_validation(on, tested, held_out):
    own = on.written({"a": tested, "v": held_out})
    return {"a": {"file": own["a"], "validation": own["v"]}}


DAYS = pd.date_range("2020-01-01", periods=ROWS)


@pytest.mark.parametrize(
    ("ids", "other_ids", "seed", "message"),
    [
        (NUMBERS, NUMBERS + ROWS, 1, "holds the same scores"),
        ([f"{n}.5" for n in NUMBERS], [f"{n}.50" for n in NUMBERS], 2, "shares ids"),
        (-NUMBERS, ["-7", *(f"v{n}" for n in NUMBERS[1:])], 2, "shares ids"),
        (DAYS.strftime("%Y-%m-%d"), DAYS.strftime("%Y-%m-%d %H:%M"), 2, "in several ways"),
    ],
)
@pytest.mark.slow
def test_validation_rows_that_leak(on, ids, other_ids, seed, message):
    models = with_validation(on, scored(1, 1).assign(id=ids), scored(1, seed).assign(id=other_ids))
    assert message in on.refusal(models, threshold_for={"recall": 0.8})


@pytest.mark.slow
def test_text_ids_of_validation_rows_do_not_change_the_blocks_of_test_rows(on):
    held_out = scored(1, 2).assign(id=[f"v{n}" for n in NUMBERS])
    models = with_validation(on, scored(1, 1, 1200), held_out)
    ours, expected = (r["models"][0] for r in on.both(models, threshold_for={"recall": 0.8}))
    assert_same_report(ours["metrics"], expected["metrics"])


@pytest.mark.parametrize("lacking", ["a", "b"])
@pytest.mark.slow
def test_a_series_that_one_model_lacks_has_a_partition_to_itself(on, lacking):
    on.partitions, frames = 12, rivals(amounts, id=NUMBERS % 3, t=NUMBERS // 3)
    frames[lacking] = frames[lacking].query("id != 1")
    models = on.written(frames)
    ours, expected = on.both(models, columns={"time": "t"}, missing="drop", metrics="mae")
    assert_same_report(ours, expected)
    assert ours["rows"] == 200
    assert "lacks 100 ids" in on.refusal(models, columns={"time": "t"})


@pytest.mark.parametrize("way", ["weight", "blank", "other ids"])
@pytest.mark.slow
def test_partitions_in_which_no_row_counts(on, way):
    on.partitions, frames = 8, rivals(w=1)
    column, value = {"weight": ("w", 0), "blank": ("y_score", np.nan)}.get(
        way, ("id", -NUMBERS[4:])
    )
    for name in "ab" if way == "weight" else "b":
        frames[name].loc[4:, column] = value
    keys = {"columns": {"weight": "w"}, "missing": "drop", "metrics": "f1"}
    ours, expected = on.both(on.written(frames), **keys)
    assert_same_report(ours, expected)
    assert ours["rows"] == 4


@pytest.mark.slow
def test_no_row_counts_in_any_partition(on):
    models = on.written({"a": scored().assign(w=0), "b": scored(first_id=ROWS)})
    assert "Every weight for" in on.refusal({"a": models["a"]}, columns={"weight": "w"})
    assert "No row is complete" in on.refusal(models, missing="drop")


@pytest.mark.slow
def test_a_fold_with_no_row_in_some_partitions(on):
    on.written({"a/fold0": amounts()[:2], "a/fold1": amounts()[2:]})
    on.partitions = 8
    assert_same_report(*on.both({"a": {"folds": on.folder / "a" / "fold*"}}, metrics="mae"))


@pytest.mark.parametrize(
    ("keys", "step", "first"),
    [({"paired": False}, 1, "up to 24"), ({"missing": "drop"}, 10, "0")],
)
@pytest.mark.slow
def test_slices_are_cut_by_the_rows_that_were_tested(on, keys, step, first):
    ages = scored()[["id", "y_true"]].assign(age=NUMBERS // step)
    truth = write_parts(on.folder / "truth", ages)
    models = on.written({name: own[:100].drop(columns="y_true") for name, own in rivals().items()})
    ours, expected = on.both(models, truth=truth, slices="age", metrics="f1", **keys)
    assert_same_report(ours, expected)
    assert ours["slices"][0]["value"] == first


@pytest.mark.parametrize(("rare", "common"), [("cat", "dog"), ("dog", "cat")])
def test_the_rarer_class_is_counted_over_all_parts(on, rare, common):
    actual = np.array([rare] * 110 + [common] * 190)
    assert f"“{rare}”, the rarer one" in on.refusal(on.written({"a": table(actual, actual)}))


def test_suggestions_come_from_rows_as_they_were_written(on):
    classes = np.array(["bird", "cat", "dog"])
    actual = np.random.default_rng(0).integers(3, size=ROWS)
    named = table(classes[actual], np.array(["z", "x", "y"])[actual])
    # The first row of each class is a mistake.
    named.loc[np.unique(actual, return_index=True)[1], "y_pred"] = ["x", "y", "z"]
    listed = table(classes[actual]).assign(scores=list(np.eye(3)[actual][:, [2, 0, 1]] * 0.7 + 0.1))
    models = on.written({"named": named, "listed": listed})
    for name, advice in (("named", "{bird: z, cat: x, dog: y}"), ("listed", "[dog, bird, cat]")):
        assert advice in on.refusal({name: models[name]})
        assert advice in refusal({name: models[name]})


@pytest.mark.slow
@pytest.mark.parametrize("shift", [0, 1])
def test_quantiles_decide_only_if_all_points_are_the_same(on, shift):
    frame = amounts().eval("q10 = y_pred - 1\nq50 = y_pred\nq90 = y_pred + 1")
    other = frame.assign(q90=frame.q90 + 1, y_pred=frame.y_pred + shift * (NUMBERS == 299))
    ours, expected = on.both(on.written({"a": frame, "b": other}), task="regression")
    assert_same_report(ours, expected)
    assert (ours["deciding_metric"] == "rmse") == bool(shift)


@pytest.mark.slow
def test_validation_groups_that_are_written_in_another_way(on):
    days = DAYS[NUMBERS // 10]
    held_out = scored(1, 2, first_id=ROWS).assign(g=days.strftime("%Y-%m-%d"))
    models = with_validation(on, scored(1, 1).assign(g=days), held_out)
    message = on.refusal(models, threshold_for={"recall": 0.8}, columns={"group": "g"})
    assert "has groups that can be written in several ways" in message


@pytest.mark.slow
def test_test_scores_under_new_ids_are_a_leak_though_a_label_was_corrected(on):
    copy = scored().assign(id=NUMBERS + ROWS)
    copy.loc[0, "y_true"] ^= 1
    models = with_validation(on, scored(), copy)
    assert "holds the same scores" in on.refusal(models, costs=COSTS)


@pytest.mark.slow
@pytest.mark.parametrize("role", ["test_set", "fold", "group"])
@pytest.mark.parametrize("zeros", [(0.0, -0.0), (-0.0, -0.0)])
def test_both_zeros_are_one_value(on, role, zeros):
    values = np.resize([*zeros, *range(1, 19 if role == "group" else 4)], ROWS)
    models = on.written({"a": scored().assign(x=values)})
    ours, expected = on.both(models, columns={role: "x"}, metrics="f1")
    assert_same_report(ours, expected)
    assert ours["rows"] == ROWS


@pytest.mark.slow
def test_a_slice_with_both_zeros(on):
    models = on.written({"a": scored().assign(x=[0.0, -0.0, 1.0] * 100)})
    assert_same_report(*on.both(models, slices="x", metrics="f1"))


@pytest.mark.slow
def test_unused_words_that_one_part_has_only_blanks_for(on):
    models = on.written({"a": scored().assign(note="checked")})
    blank = scored(first_id=ROWS).assign(note=np.nan)
    blank.to_parquet(models["a"] / "part.2.parquet", index=False)
    assert on.cluster(models, metrics="f1")["rows"] == 2 * ROWS
