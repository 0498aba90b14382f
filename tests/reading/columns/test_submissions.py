"""A model's file beside a file of actual values: which column is what, and which row is which."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reportgen.errors import NeedsSettings, ReportgenError
from tests.reading.columns.support import (
    ROW,
    ROWS,
    Result,
    amounts,
    assert_figures,
    by_class,
    named,
    noise,
    report,
    report_as_suggested,
    said,
    save,
    three_classes,
    two_classes,
)

pytestmark = pytest.mark.usefixtures("write")

A, M, R = two_classes(1), three_classes(1), amounts(1)
KEYS = np.array([f"img_{row}.jpg" for row in ROW])
HOURS = pd.date_range("2024-03-30", periods=ROWS, freq="h")
ONE_HOT = Result(M.actual, M.predicted, np.eye(3, dtype=int)[M.actual])
FEATURES = {"age": ROW % 50, "fare": noise(4)}


def shuffled(columns):
    return pd.DataFrame(columns).sample(frac=1, random_state=1)


def beside(submission, solution, **keys):
    return report(save(submission), truth=save(solution, "truth.csv"), **keys)


@pytest.mark.parametrize(
    "key",
    [{"id": ROW}, {"PersonId": ROW + 900}, {"SK_ID_CURR": ROW + 9}, {"image": KEYS}, {"ds": HOURS}],
    ids=lambda key: next(iter(key)),
)
@pytest.mark.parametrize(
    ("target", "values", "result"),
    [
        ("Renewed", A.predicted, A.unscored),
        ("TARGET", A.scores, A),
        ("label", M.predicted, M.unscored),
        ("score", R.predicted, R),
    ],
    ids=["labels", "probabilities", "classes", "amounts"],
)
def test_the_target_has_one_name_in_both_files(key, target, values, result):
    solution = key | {target: result.actual, "Usage": "Public"}
    assert_figures(beside(shuffled(key | {target: values}), solution), result)


def test_names_may_differ_in_letter_case():
    solution = {"PassengerId": ROW, **FEATURES, "Survived": A.actual}
    got = beside(shuffled({"passengerid": ROW, "survived": A.predicted}), solution)
    assert_figures(got, A.unscored)


def test_ignored_rows_leave_a_submission_by_an_id_of_its_own():
    usage = named(ROW % 3, "Public", "Private", "Ignored")
    solution = {"PersonId": ROW, "price": R.actual, "Usage": usage}
    got = beside(shuffled({"PersonId": ROW, "price": R.predicted}), solution)
    assert_figures(got, R.rows(usage != "Ignored"))


@pytest.mark.parametrize("keys", [{}, {"columns": {"actual": "price"}}])
def test_autogluon_predicts_under_the_name_of_the_label(keys):
    assert_figures(beside({"price": R.predicted}, FEATURES | {"price": R.actual}, **keys), R)


@pytest.mark.parametrize("remarks", ["checked", KEYS], ids=["one", "each its own"])
def test_remarks_beside_the_target_are_not_the_prediction(remarks):
    submission = {"id": ROW, "target": A.predicted, "remarks": remarks}
    assert_figures(beside(submission, {"id": ROW, "target": A.actual}), A.unscored)


def test_a_feature_named_like_a_prediction_leaves_the_scores_alone():
    got = beside({"prediction_time": noise(5), "prob": A.scores}, {"y": A.actual})
    assert_figures(got, A)
    assert "Not used: “prediction_time”" in said(got)


def test_a_copy_of_the_target_is_not_the_prediction():
    solution = {"id": ROW, "target": A.actual}
    assert_figures(beside(solution | {"out": A.predicted}, solution), A.unscored)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("smiles", "smiles"), ("id", "image_id"), ("image", "filename"), ("photo", "uid")],
)
def test_rows_are_joined_on_the_column_whose_values_match(ours, theirs):
    got = beside(shuffled({theirs: KEYS, "prediction": R.predicted}), {ours: KEYS, "y": R.actual})
    assert_figures(got, R)
    assert f"id “{theirs}”" in said(got)


def test_a_rank_is_not_joined_to_an_id():
    rank = R.predicted.argsort().argsort()
    assert_figures(beside({"rank": rank, "prediction": R.predicted}, {"id": ROW, "y": R.actual}), R)


def test_columns_that_identify_rows_only_together_are_suggested():
    keys = {"store": ROW // 10, "week": ROW % 10}
    truth = save(keys | {"y": R.actual}, "truth.csv")
    got, settings = report_as_suggested(save(shuffled(keys | {"yhat": R.predicted})), truth=truth)
    assert settings == {"columns.id": ["store", "week"]}
    assert_figures(got, R)


def test_rows_in_another_order_that_nothing_identifies_are_refused():
    store = {"store": ROW // 10}
    with pytest.raises(ReportgenError, match=r"“store” in different orders. Save the rows in one"):
        beside(shuffled(store | {"yhat": R.predicted}), store | {"y": R.actual})


def test_files_sorted_by_class_are_not_matched_against_their_first_column():
    rows = pd.DataFrame({"image": KEYS, "y_true": A.actual, "y_pred": A.predicted})
    files = save(rows.sort_values("y_true")), save(shuffled(rows).sort_values("y_true"), "b.csv")
    assert report_as_suggested(*files)[1] == {"columns.id": "image"}


def test_one_hot_columns_beside_a_column_a_class():
    solution = {"id": ROW} | by_class("Class_{}", ONE_HOT, *"abc")
    assert_figures(beside(shuffled({"id": ROW} | by_class("Class_{}", M, *"abc")), solution), M)


def test_a_one_hot_array():
    np.save("truth.npy", ONE_HOT.scores)
    np.save("a.npy", M.scores)
    assert_figures(report("a.npy", truth="truth.npy"), M)


def test_columns_of_labels_that_overlap_can_be_judged_one_at_a_time():
    submission = {"id": ROW, "toxic": A.scores, "rude": 1 - A.scores}
    solution = {"id": ROW, "toxic": A.actual, "rude": ROW % 2}
    with pytest.raises(NeedsSettings, match="Set `task: multilabel`"):
        beside(submission, solution, task="binary")
    assert_figures(report_as_suggested("a.csv", truth="truth.csv", task="binary")[0], A)


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        (pa.array(map(Decimal, range(ROWS)), pa.decimal128(38, 0)), ROW),
        (pa.array([Decimal(row) / 10 for row in range(ROWS)], pa.decimal128(9, 3)), ROW / 10),
        (pa.array(ROW / 4), ROW / 4),
        (pa.array(HOURS), HOURS.strftime("%Y-%m-%dT%H:%M")),
        (pa.array(pd.to_datetime(ROW, unit="D")), pd.to_datetime(ROW, unit="D").date),
        (pa.array(HOURS.tz_localize("UTC").tz_convert("Europe/Berlin")), HOURS.tz_localize("UTC")),
        (pa.array(ROW + 99_950), [f"{n:.0e}" if n == 10**5 else n for n in ROW + 99_950]),
    ],
    ids=["whole decimal", "decimal", "float", "hours", "days", "zones", "R's exponent"],
)
def test_stored_ids_match_the_same_in_text(stored, written):
    pq.write_table(pa.table({"id": stored, "y_pred": R.predicted}), "a.parquet")
    truth = save(shuffled({"id": written, "y_true": R.actual}), "truth.csv")
    assert_figures(report("a.parquet", truth=truth), R)


def test_ids_that_differ_only_in_a_last_zero_stay_apart():
    sections = [f"1.{row}" for row in ROW]
    got = beside(
        shuffled({"id": sections, "y_pred": R.predicted}), {"id": sections, "y_true": R.actual}
    )
    assert_figures(got, R)


def test_a_pipelines_numbered_labels_are_those_numbers():
    output = {"label": named(A.predicted, "LABEL_0", "LABEL_1"), "score": A.confidence}
    assert_figures(beside(output, {"idx": ROW, "label": A.actual}), A)


def test_names_are_matched_to_numbers_through_labels():
    truth = save({"label": A.actual}, "truth.csv")
    file = save({"prediction": named(A.predicted, "unlike", "alike")})
    got, settings = report_as_suggested(file, truth=truth)
    assert settings == {"labels": {"0": "unlike", "1": "alike"}}
    assert_figures(got, A.unscored)
