"""Which rows count: splits, `where`, `ignore`, and ids of several columns."""

import numpy as np
import pytest

import reportgen
from tests.shapes.support import (
    BLUNT,
    BLUNT_LABEL,
    FAR,
    IDS,
    NEAR,
    PRICE,
    ROWS,
    SICK,
    SPLIT,
    TEST,
    accuracy,
    compare,
    figures,
    frame,
    inferred,
    long,
    refusal,
    rmse,
    saved,
    shuffled,
    suggested,
)

ONE = {"y_true": PRICE, "y_pred": NEAR}


def spelt(train, validation, test):
    return np.select([SPLIT == "train", TEST], [train, test], validation)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("split", SPLIT),
        ("Set", spelt("Training Set", "Validation Set", "Test Set")),
        ("_ROLE_", spelt("TRAIN", "VALIDATE", "TEST")),
        ("partition", spelt("tr", "dev", "holdout")),
        ("bucket", SPLIT),
        ("is_train", ~TEST),
        ("is_test", TEST * 1),
        ("Usage", np.where(TEST, np.where(IDS % 2, "Public", "Private"), "Ignored")),
        ("phase", spelt("train", "train", "val")),
    ],
)
def test_only_the_held_out_rows_count_and_it_says_so(name, values):
    report = compare(frame(**ONE, **{name: values}))
    assert figures(report, "rmse") == rmse(TEST, file0=NEAR)
    assert f"rows of “{name}” are used, not" in inferred(report)


@pytest.mark.parametrize(
    ("name", "values", "likely"),
    [
        ("cohort", spelt("train", "external", "test"), "test"),
        ("split", spelt("train", "test_easy", "test_hard"), "test_easy"),
        ("fold", spelt("0", "1", "test"), "test"),
        ("train", ~TEST * 1, "0"),
    ],
)
def test_it_asks_where_the_test_rows_are_not_plain(name, values, likely):
    assert suggested(frame(**ONE, **{name: values})) == {"where": {name: [likely]}}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("mode", spelt("train", "bus", "car")),
        ("type", spelt("public", "public", "private")),
        ("language", spelt("tr", "va", "te")),
        ("category", spelt("design", "development", "testing")),
        ("status", spelt("valid", "valid", "unused")),
        ("split", IDS % 5),
    ],
)
def test_columns_that_mark_no_training_rows_leave_all_rows_in(name, values):
    assert figures(compare(frame(**ONE, **{name: values})), "rmse") == rmse(file0=NEAR)


def test_a_split_that_is_a_slice_is_pooled_with_a_note():
    report = compare(frame(**ONE, split=SPLIT), slices="split")
    assert figures(report, "rmse") == rmse(file0=NEAR)
    assert "All values of “split” are pooled" in inferred(report)


def test_training_rows_alone_are_said_to_flatter():
    assert "Every row is a training row" in inferred(compare(frame(**ONE, split="train")))


def test_rows_that_are_left_out_may_be_blank_and_may_share_ids():
    ids = [*range(30), *range(10), *range(20)]
    predicted = tuple(np.where(TEST, own, np.nan) for own in (NEAR, FAR))
    report = compare(shuffled(long(id=ids, split=SPLIT, y_true=PRICE, y_pred=predicted)))
    assert figures(report, "rmse") == rmse(TEST, a=NEAR, b=FAR)


def test_a_split_in_the_truth_file_holds_for_every_model():
    usage = np.where(TEST, "Private", "Ignored")
    truth = saved(frame(Id=IDS, target=PRICE * TEST, Usage=usage), "solution.csv")
    every_row, test_rows = shuffled(frame(Id=IDS, target=NEAR)), frame(Id=IDS, target=FAR)[TEST]
    report = compare(every_row, test_rows, truth=truth)
    assert figures(report, "rmse") == rmse(TEST, file0=NEAR, file1=FAR)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ({"split": "VAL"}, SPLIT == "val"),
        ({"split": ["val", "test"]}, SPLIT != "train"),
        ({"site": 1.0}, TEST & (IDS % 2 == 1)),
    ],
)
def test_where_picks_other_rows(where, rows):
    report = compare(frame(**ONE, split=SPLIT, site=IDS % 2), where=where)
    assert figures(report, "rmse") == rmse(rows, file0=NEAR)


def test_one_file_may_hold_the_validation_rows_too():
    rows = frame(id=IDS, bucket=SPLIT, type=IDS % 3 > 0, y=SICK, prob=BLUNT)
    both = {"file": saved(rows), "validation": "results.csv"}
    rows = rows[rows.type].drop(columns="bucket")
    apart = {"file": "test.csv", "validation": "val.csv"}
    for split in ("test", "val"):
        saved(rows[SPLIT[rows.index] == split], f"{split}.csv")
    where, target = {"bucket": "test", "type": True}, {"recall": 0.8}
    ours, expected = (
        reportgen.compare({"a": entry}, threshold_for=target, **keys).to_dict()["models"]
        for entry, keys in [(both, {"where": where}), (apart, {})]
    )
    assert ours == expected


def test_mistakes_in_where_get_the_nearest_spelling():
    table = frame(**ONE, split=SPLIT)
    assert suggested(table, where={"split": "tset"}) == {"where": {"split": ["test"]}}
    assert "Did you mean “split”?" in refusal(table, where={"splt": "test"})


@pytest.mark.parametrize(("mark", "config"), [(-100, {}), (-1, {"ignore": -1})])
def test_rows_with_no_label_are_left_out(mark, config):
    report = compare(frame(y_true=np.where(TEST, mark, SICK), y_pred=BLUNT_LABEL), **config)
    assert figures(report, "accuracy") == accuracy(SICK[~TEST], file0=BLUNT_LABEL[~TEST])
    assert f"20 rows whose actual value is “{mark}”" in inferred(report)


def test_minus_100_among_amounts_is_an_amount():
    assert compare(frame(y_true=np.where(TEST, -100, PRICE), y_pred=NEAR))["rows"] == ROWS


def test_a_composite_id_joins_files():
    key = {"store": IDS // 10, "day": IDS % 10}
    tables = frame(**key, **ONE), shuffled(frame(**key, y_true=PRICE, y_pred=FAR))
    report = compare(*tables, columns={"id": ["store", "day"]})
    assert figures(report, "rmse") == rmse(file0=NEAR, file1=FAR)


def test_the_parts_of_an_id_cannot_run_together():
    table = frame(a=["x | y", "x"], b=["z", "y | z"], y_true=[1.5, 2.5], y_pred=[1.25, 2.75])
    assert compare(table, columns={"id": ["a", "b"]})["rows"] == 2
