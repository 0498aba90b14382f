"""Files with a column that names each row's model."""

import numpy as np
import pandas as pd
import pytest

from tests.helpers import all_numbers, close
from tests.shapes.support import (
    BLUNT_LABEL,
    FAR,
    GOOD_PET,
    IDS,
    NEAR,
    PET,
    POOR_PET,
    PRICE,
    ROWS,
    SHARP,
    SHARP_LABEL,
    SICK,
    WILD,
    accuracy,
    auc,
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

AMOUNTS = {"y_true": PRICE, "y_pred": (NEAR, FAR)}
LABELS = {"y_true": SICK, "y_pred": (SHARP_LABEL, BLUNT_LABEL)}


@pytest.mark.parametrize("column", ["model", "Model Name", "method", "system", "technique"])
def test_the_usual_names(column):
    report = compare(long(column, **AMOUNTS))
    assert (report["rows"], figures(report, "rmse")) == (ROWS, rmse(a=NEAR, b=FAR))
    assert f"One model for each “{column}”" in inferred(report)


@pytest.mark.parametrize("ids", [{}, {"id": IDS}, {"patient": IDS}])
def test_any_row_order_pairs_the_same_rows_as_separate_files(ids):
    a, b = (saved(frame(y_true=PRICE, y_pred=p), f"{n}.csv") for n, p in [("a", NEAR), ("b", FAR)])
    report = compare(shuffled(long(**AMOUNTS, **ids)), baseline="a", metrics="mae")
    assert all_numbers(report) == close(all_numbers(compare(a, b, metrics="mae")))


@pytest.mark.parametrize("index", [False, True])
def test_classes_under_names_of_the_users_own(index):
    table = long(true_species=PET, pred_species=(GOOD_PET, POOR_PET))
    report = compare(saved(table, index=index))
    assert figures(report, "accuracy") == accuracy(PET, a=GOOD_PET, b=POOR_PET)
    assert report["paired"]


def test_shuffled_classes_without_ids_are_never_paired():
    report = compare(shuffled(long(y_true=PET, y_pred=(GOOD_PET, POOR_PET))))
    assert figures(report, "accuracy") == accuracy(PET, a=GOOD_PET, b=POOR_PET)
    assert not report["paired"]


def test_balanced_classes_alone_do_not_show_that_rows_recur():
    table = frame(model=["golf", "polo", "up"] * 20, y_true=IDS % 2, y_pred=SHARP_LABEL)
    assert compare(table)["rows"] == ROWS
    assert suggested(shuffled(table)) == {"columns.model": "model"}


def test_a_long_file_may_stand_beside_a_plain_one():
    tables = long("who", **AMOUNTS), frame(y_true=PRICE, y_pred=WILD)
    report = compare(*tables, columns={"model": "who"})
    assert figures(report, "rmse") == rmse(a=NEAR, b=FAR, file1=WILD)
    assert "Did you mean “who”?" in refusal(tables[0], columns={"model": "whom"})
    assert "no column “who”" in refusal(tables[1], tables[1], columns={"model": "who"})


def test_a_model_that_lacks_a_row_is_not_pooled():
    assert suggested(long(**LABELS).drop(70)) == {"columns.model": "model"}
    assert "lacks 1 id" in refusal(long(id=IDS, **LABELS).drop(70))


@pytest.mark.parametrize("ids", [{}, {"id": IDS}])
def test_a_column_of_car_models_is_a_feature(ids):
    cars = frame(model=np.repeat(["golf", "polo"], ROWS // 2), y_true=PRICE, y_pred=NEAR, **ids)
    report = compare(cars)
    assert figures(report, "rmse") == rmse(file0=NEAR)
    assert "The values of “model” have different rows" in inferred(report)


def test_a_slice_is_no_column_of_models():
    assert len(compare(long(id=(IDS, IDS + ROWS), **LABELS), slices="model")["models"]) == 1


@pytest.mark.parametrize(("names", "ids"), [("ab", {}), ("ab", {"id": IDS}), ((0.1, 0.2), {})])
def test_any_other_column_whose_values_have_the_same_rows_is_asked_about(names, ids):
    table = long("alpha", names, **AMOUNTS, **ids)
    assert suggested(table) == {"columns.model": "alpha"}
    named = figures(compare(table, columns={"model": "alpha"}), "rmse")
    assert dict(zip("ab", named.values(), strict=True)) == rmse(a=NEAR, b=FAR)


def test_known_kinds_of_model_need_no_usual_column_name():
    report = compare(long("name", ["Lasso", "XGBoost"], **AMOUNTS))
    assert figures(report, "rmse") == rmse(Lasso=NEAR, XGBoost=FAR)


def test_translations_of_one_test_set_are_pooled_with_a_note():
    report = compare(long("language", ["en", "fr"], **LABELS))
    assert report["rows"] == 2 * ROWS
    assert "“language” holds “en” and “fr”, each with the same rows" in inferred(report)


@pytest.mark.parametrize("columns", [{}, {"model": "model"}])
def test_where_picks_a_shortlist(columns):
    table = long(names="abc", y_true=PRICE, y_pred=(NEAR, FAR, WILD))
    report = compare(table, where={"model": ["a", "c"]}, columns=columns)
    assert figures(report, "rmse") == rmse(a=NEAR, c=WILD)


def test_a_model_without_scores_leaves_them_blank():
    report = compare(long(**LABELS, y_prob=(SHARP, np.nan)))
    assert figures(report, "accuracy") == accuracy(SICK, a=SHARP_LABEL, b=BLUNT_LABEL)
    assert {"a": report["models"][0]["metrics"]["roc_auc"]["value"]} == auc(a=SHARP)


def test_seeds_are_runs_of_each_model():
    seeds = [
        long(seed=n, id=IDS, y_true=PRICE, y_pred=(p, WILD)) for n, p in enumerate([NEAR, FAR])
    ]
    mean = np.mean([abs(NEAR - PRICE).mean(), abs(FAR - PRICE).mean()])
    report = compare(pd.concat(seeds), metrics="mae")
    assert figures(report, "mae") == close({"a": mean, "b": abs(WILD - PRICE).mean()})


@pytest.mark.parametrize("ids", [{}, {"id": IDS}])
def test_the_truth_may_be_in_a_file_of_its_own(ids):
    truth = saved(frame(y=PRICE, **ids), "truth.csv")
    report = compare(long(pred=(NEAR, FAR), **ids), truth=truth)
    assert figures(report, "rmse") == rmse(a=NEAR, b=FAR)


def test_files_that_name_the_same_models_add_their_own_names():
    report = compare(long(**AMOUNTS), long(y_true=PRICE, y_pred=(WILD, NEAR)))
    models = {"file0/a": NEAR, "file0/b": FAR, "file1/a": WILD, "file1/b": NEAR}
    assert figures(report, "rmse") == rmse(**models)


def test_a_fault_is_on_the_files_own_line():
    table = long(**AMOUNTS)
    table.loc[70, "y_pred"] = np.nan
    assert "(model “b”), line 72, column “y_pred”" in refusal(table)
