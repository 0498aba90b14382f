"""Finding the files, and matching their rows."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from reportgen.reading.test_sets.reader import read_test_sets
from reportgen.tasks.registry import TASKS
from tests.helpers import load_config
from tests.reading.support import (
    actual,
    csv,
    ids,
    predicted,
    read,
    refusal,
    rows_of,
    run_of,
    scores,
)

A = csv(id=[1, 2, 3], y_true=[1, 0, 1], y_score=[0.9, 0.2, 0.6])


def test_files_and_frames_are_joined_on_id(write):
    frame = pd.DataFrame({"id": [3, 1, 2], "y_true": [1, 1, 0], "y_score": [0.3, 0.1, 0.2]})
    frame.to_parquet("b.parquet")
    got = read(write(A), "b.parquet", {"name": "c", "file": frame.set_index("id")})
    assert [model.name for model in got.models] == ["a", "b", "c"]
    assert scores(got, 1) == scores(got, 2) == [0.1, 0.2, 0.3]
    assert run_of(got, 0).test_set is run_of(got, 2).test_set
    assert (got.inputs[0].sha256, got.inputs[0].rows) == (hashlib.sha256(A.encode()).hexdigest(), 3)


@pytest.mark.parametrize(
    "written",
    [
        ["007", "7", "07"],
        ["1.1", "1.10", "1.100"],
        ["9007199254740993", "9007199254740992", "1"],
        ["123456789012345678901", "123456789012345678902", "1"],
        ["0x1F", "31", "+31"],
        ["NA", "None", "null"],
    ],
)
def test_ids_stay_as_written(write, written):
    first = write(csv(id=written, y_true=[1, 0, 1], y_score=[0.1, 0.2, 0.3]))
    second = write(csv(id=written[::-1], y_true=[1, 0, 1], y_score=[0.6, 0.5, 0.4]), "b.csv")
    got = read(first, second)
    assert list(map(str, ids(got))) == written
    assert scores(got, 1) == [0.4, 0.5, 0.6]
    assert len(set(rows_of(got).keys)) == 3


@pytest.mark.parametrize(
    ("other", "says"),
    [
        (A + "2,0,0.3\n", "1 duplicate id, such as “2” on line 3 and line 5"),
        (A.replace("3,1,0.6\n", ""), "b.csv lacks 1 id that a.csv has, such as “3”"),
        (A + "4,0,0.3\n", "a.csv lacks 1 id that b.csv has, such as “4”"),
        (A.replace("3,1", "3,0"), "1 row of 3: id “3” has “1” and “0”"),
        (A.replace("0.2", ""), "b.csv, line 3, column “y_score”: the value is missing"),
        (A.replace("2,0,", ",0,"), "b.csv, line 3, column “id”: the value is missing"),
        (A.replace("0.2", "inf"), "b.csv, line 3, column “y_score”: “inf” is not finite"),
        (csv(y_true=[1, 0], y_score=[0.1, 0.2]), "a.csv has 3 rows and b.csv has 2"),
        (csv(y_true=[0, 1, 1], y_score=[0.1, 0.2, 0.3]), "line 2 has “1” and “0”"),
        (A.replace("y_score", "other"), "no column that is plainly the predictions"),
        (A.replace("y_true", "other"), "no column that is plainly the actual values"),
        ("y_true,y_pred,y_pred\n1,1,0\n0,0,1\n", "two columns named “y_pred”"),
        ("id,y_true,y_score\n", "b.csv has no rows"),
        ("", "b.csv has no rows"),
    ],
)
def test_bad_input_is_refused_with_its_cause(write, other, says):
    assert says in refusal(write(A), write(other, "b.csv"))


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ("models:\n  - a.csv\n  - aa.csv", "line 3: There is no file aa.csv. Did you mean “a.csv”"),
        ("models: [a.csv]\ncolumns:\n  score: yscore", "line 3: a.csv has no column “yscore”"),
    ],
)
def test_a_missing_file_or_column_points_at_the_config(write, config, says):
    write(A, "sub/a.csv")
    with pytest.raises(ReportgenError, match=says):
        read_test_sets(load_config(Path(write(config, "sub/c.yaml"))), TASKS)


def test_ids_that_a_float_has_rounded_are_refused():
    frame = pd.DataFrame({"id": [2.0**60, 1.0], "y_true": [0, 1], "y_pred": [0, 1]})
    assert "loses an id's last digits" in refusal({"file": frame})


def test_ids_may_be_bytes():
    frame = pd.DataFrame({"id": [b"\xff\x00", b"a"], "y_true": [0, 1], "y_pred": [b"0", b"1"]})
    got = read({"file": frame})
    assert (ids(got), predicted(got)) == (["ff00", "61"], ["0", "1"])


def test_a_score_column_of_blanks(write):
    file = write(csv(y_true=[0, 1], y_pred=[0, 1], y_score=["", ""]))
    assert "column “y_score”: the value is missing (2 rows in all)" in refusal(file)


def test_a_folder_of_other_files(write):
    write(A, "results/a.csv")
    assert "results is a folder, but not of Parquet parts" in refusal("results")


def test_drop_leaves_out_a_row_for_every_model(write):
    first = write(csv(id=[1, 2, 3, 4, ""], y_true=[1, 0, 1, 0, 1], y_score=[0.1, 0.2, "", 0.4, 1]))
    second = write(csv(id=[5.0, 3.0, 2.0, 1.0], y_true=[1, 1, 0, 1], y_pred=[1, 1, 1, 0]), "b.csv")
    got = read(first, second, missing="drop")
    assert (ids(got), scores(got), predicted(got, 1)) == ([1, 2], [0.1, 0.2], ["0", "1"])
    assert got.dropped_rows == 4


def test_actual_values_agree_to_single_precision():
    values = np.array([0.1, 24.7, 36.2])
    double = pd.DataFrame({"y_true": values, "y_pred": values + 1})
    got = read({"file": double}, {"file": double.astype("float32")})
    assert actual(got, 1) == [0.1, 24.7, 36.2]


def test_a_shuffled_index_identifies_rows():
    frame = pd.DataFrame({"y_true": [1, 1, 0], "y_score": [0.1, 0.2, 0.3]})
    assert scores(read({"file": frame}, {"file": frame.iloc[[1, 0, 2]]}), 1) == [0.1, 0.2, 0.3]


def test_models_may_be_columns_of_one_file(write):
    file = write(csv(y_true=[1, 0], old=[0.5, 0.4], new=[0.9, 0.1]))
    got = read(*({"file": file, "columns": {"score": name}} for name in ("old", "new")))
    assert ([model.name for model in got.models], scores(got, 1)) == (["old", "new"], [0.9, 0.1])


def test_a_glob_and_a_truth_file(write):
    for name in ("v10", "v2"):
        write(csv(id=["b", "a"], y_pred=[0, 1]), f"{name}/out.csv")
    got = read("v*/out.csv", truth=write(csv(id=["a", "b"], label=[0, 1])))
    assert [model.name for model in got.models] == ["v2", "v10"]
    assert (actual(got), predicted(got)) == (["0", "1"], ["1", "0"])


def test_unpaired_models_use_their_own_part_of_the_truth(write):
    truth = write(csv(id=[1, 2, 3, 4], y_true=[0, 1, 1, 0]), "truth.csv")
    first, second = csv(id=[1, 2], y_pred=[0, 0]), csv(id=[3, 4], y_pred=[1, 1])
    got = read(write(first), write(second, "b.csv"), truth=truth, paired=False)
    assert (actual(got, 0), actual(got, 1)) == (["0", "1"], ["1", "0"])


def test_row_numbers_do_not_pick_rows_from_the_truth(write):
    truth = write(",y_true\n0,0\n1,1\n2,1\n3,0\n", "truth.csv")
    part = ",y_pred\n0,0\n1,1\n"
    message = refusal(write(part), write(part, "b.csv"), truth=truth, paired=False)
    assert "truth.csv has 4 rows and a.csv has 2" in message


def test_separate_confusion_matrices_are_not_paired(write):
    cells = {"y_true": [1, 1, 0, 0], "y_pred": [1, 0, 1, 0]}
    files = write(csv(**cells, n=[5, 1, 2, 9])), write(csv(**cells, n=[4, 2, 0, 11]), "b.csv")
    got = read(*files, columns={"count": "n"})
    assert rows_of(got, 1).attributes["count"].tolist() == [4, 2, 0, 11]
    assert run_of(got, 0).test_set is not run_of(got, 1).test_set


def test_a_count_is_whole_and_is_never_skipped(write):
    file = write(csv(y_true=[1, 0], y_pred=[1, 0], n=[2, 1.5]))
    assert "line 3, column “n”: “1.5” is not a count" in refusal(file, columns={"count": "n"})
    assert "no column “m”" in refusal(file, truth=file, columns={"count": "m"})


def test_a_transform_is_suggested_and_undone(write):
    plain = write(csv(y_true=[10, 100, 1000], y_pred=[10.5, 90, 900]))
    logged = write(csv(y_true=[1, 2, 3], y_pred=[1, 1.5, 2]), "b.csv")
    assert "`transform: log10`" in refusal(plain, logged)
    got = read(plain, {"file": logged, "transform": "log10"})
    assert predicted(got, 1) == pytest.approx([10, 31.6227766, 100])


def test_validation_rows_are_not_test_rows(write):
    model = {"file": write(A), "validation": write(A.replace("0.9", "0.8"), "v.csv")}
    assert "shares 3 ids with the test rows" in refusal(model, threshold_for={"recall": 0.9})


def test_params_and_metrics_from_files(write):
    figures = '{"train": {"acc": 1}, "test": {"accuracy": 0.8, "auc": "nan"}, "step": 3}'
    got = read(
        {"metrics_file": write(figures, "m.json"), "params": write("a: {b: 010}", "p.yaml")},
        {"metrics_file": write("metric,value\nRecall,0.5\nloss,3\n")},
    )
    assert got.models[0].params == {"a.b": "010"}
    assert got.models[0].reported == pytest.approx(
        {"accuracy": 0.8, "roc_auc": np.nan}, nan_ok=True
    )
    assert got.models[1].reported == {"recall": 0.5}


def test_a_glob_is_held_to_the_limit_of_models(write):
    for number in range(1001):
        write(A, f"{number}.csv")
    assert "1,001 models are more than the limit of 1,000" in refusal("*.csv")
