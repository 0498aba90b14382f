"""What a column means is settled over all parts, however unlike they are."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.cluster.support import SHARES_THE_CLUSTER, assert_same_report, write_parts
from tests.helpers import close, figure, scored, table, values

pytestmark = SHARES_THE_CLUSTER


def test_labels_and_text_ids_that_only_the_last_part_has(on):
    actual = np.array(["1"] * 700 + ["2"] * 700 + ["other"] * 100)
    frames = {
        name: table(actual, np.where(np.arange(1500) % step, actual, "1")).assign(
            id=[*map(str, range(1499)), "x7"]
        )
        for name, step in (("a", 3), ("b", 7))
    }
    frames["b"]["y_pred"] = frames["b"].y_pred.replace("2", "2.0").astype("category")
    assert_same_report(*on.both(on.written(frames)))


def test_a_pair_of_logits_that_one_part_could_pass_off_as_probabilities(on):
    frame = scored(rows=400).rename(columns={"y_score": "p_1"})
    frame["p_0"] = np.where(frame.id < 200, 1 - frame.p_1, -3 * frame.p_1)
    ours = on.cluster(on.written({"a": frame}), metrics=["roc_auc", "brier"])
    assert values(ours)["roc_auc"] == close(roc_auc_score(frame.y_true, frame.p_1 - frame.p_0))
    assert "not probabilities" in figure(ours, "brier")["reason"]


def test_a_score_is_taken_for_a_confidence_only_if_all_parts_suggest_it(on):
    frame = scored(rows=400).sort_values("y_score")
    frame["y_pred"] = (frame.y_score + np.arange(400) % 2 * 0.2 > 0.8).astype(int)
    assert_same_report(*on.both({"a": write_parts(on.folder / "sorted", frame, 4)}))
    confident = frame.assign(y_score=np.maximum(frame.y_score, 1 - frame.y_score))
    assert "is never below 0.5" in on.refusal(on.written({"a": confident}))


def test_columns_in_the_path_and_a_slice_of_many_numbers(on):
    frame = scored(rows=5000).assign(site=["A b", "c"] * 2500, size=np.arange(5000) / 7)
    frame = frame.rename(columns={"y_score": "y_pred"}).astype({"size": "float32"})
    frame.to_parquet(on.folder / "a", partition_cols=["site"], index=False)
    (on.folder / "a" / "_SUCCESS").touch()
    assert_same_report(*on.both({"a": on.folder / "a"}, slices=["site", "size"]))


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("y_score", np.nan, "part part.1.parquet, row 140, column “y_score”: the value is missing"),
        ("y_score", np.inf, "part part.1.parquet, row 140, column “y_score”: “inf” is not finite"),
        ("y_true", None, "part part.1.parquet, row 140, column “y_true”: the value is missing"),
        ("y_true", "Yes", "differ only in letter case"),
        ("id", 288, "“288” on part part.1.parquet, row 139 and part part.1.parquet, row 140"),
        ("id", 3, "“3” on part part.0.parquet, row 4 and part part.1.parquet, row 140"),
    ],
)
def test_a_bad_value_in_a_late_part(on, column, value, message):
    frame = scored().assign(y_true=["no", "yes"] * 150)
    frame.loc[289, column] = value
    assert message in on.refusal(on.written({"a": frame}))


def test_parts_that_store_a_column_differently(on):
    models = on.written({"a": scored()})
    scored()[150:].astype({"y_score": "float32"}).to_parquet(models["a"] / "part.1.parquet")
    assert "“y_score” is double in part part.0.parquet and float in" in on.refusal(models)


def test_rows_need_ids_and_parts_must_be_parquet(on):
    assert "not matched by position" in on.refusal(on.written({"a": scored().drop(columns="id")}))
    scored().to_csv(on.folder / "a.csv")
    assert "a.csv is not Parquet" in on.refusal({"a": on.folder / "a.csv"})
