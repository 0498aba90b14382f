"""Repeated cross-validation, however it is written down."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import KFold, RepeatedKFold, RepeatedStratifiedKFold, ShuffleSplit

from reportgen import ReportgenError
from tests.helpers import close, codes, comparison, ends, figure, report, said, table

ROWS = 60
AMOUNTS = np.random.default_rng(0).normal(50, 10, ROWS).round(3)
CLASSES = (AMOUNTS > 50).astype(int)


def cross_validated(actual=AMOUNTS, splitter=None):
    """Two models' tables. `number` counts the folds through all repeats."""
    splitter = splitter or RepeatedKFold(n_splits=4, n_repeats=3, random_state=0)
    held_out = [rows for _, rows in splitter.split(actual, actual)]
    ids, number = np.concatenate(held_out), np.repeat(range(len(held_out)), [*map(len, held_out)])
    shared = {"id": ids, "number": number, "repeat": number // 4, "fold": number % 4}
    models = {}
    for seed, name in enumerate("ab"):
        generator = np.random.default_rng(seed + 1)
        error = generator.normal(size=ROWS)[ids] + generator.normal(0, 0.3, len(ids))
        predicted = actual[ids] + error if actual is AMOUNTS else actual[ids] ^ (error > 1)
        models[name] = pd.DataFrame(shared | {"y_true": actual[ids], "y_pred": predicted})
    return models


def written(models, layout):
    return {name: layout(own).join(own[["y_true", "y_pred"]]) for name, own in models.items()}


def nadeau_bengio(models, test_to_train):
    a, b = (
        (own["y_pred"] - own["y_true"]).abs().groupby(own["number"]).mean()
        for own in models.values()
    )
    gaps = b - a
    error = np.sqrt(gaps.var() * (1 / len(gaps) + test_to_train))
    return stats.t.interval(0.95, len(gaps) - 1, gaps.mean(), error)


def labelled(prefix, numbers):
    return prefix + (numbers + 1).astype(str)


LAYOUTS = {
    "ids, repeats and folds": lambda own: own[["id", "repeat", "fold"]],
    "folds numbered throughout": lambda own: own[["id"]].assign(fold=own["number"]),
    "folds that come round again": lambda own: own[["id", "fold"]],
    "no ids": lambda own: own[["repeat", "fold"]],
    "only folds that come round again": lambda own: own[["fold"]],
    "caret": lambda own: pd.DataFrame(
        {
            "rowIndex": own["id"] + 1,
            "Resample": labelled("Fold", own["fold"]) + labelled(".Rep", own["repeat"]),
        }
    ),
    "tidymodels": lambda own: pd.DataFrame(
        {
            "id": labelled("Repeat", own["repeat"]),
            "id2": labelled("Fold", own["fold"]),
            ".row": own["id"] + 1,
        }
    ),
}


@pytest.mark.parametrize("actual", [AMOUNTS, CLASSES], ids=["amounts", "classes"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_plain_repeats_are_used_without_a_config(layout, actual):
    models, metric = cross_validated(actual), "mae" if actual is AMOUNTS else "accuracy"
    result = report(written(models, LAYOUTS[layout]), metrics=metric)
    low, high = nadeau_bengio(models, 1 / 3)
    expected = [low, high] if metric == "mae" else [-high, -low]
    assert ends(comparison(result, metric)) == close(expected)
    assert result["rows"] == ROWS
    assert "Each row was tested 3 times, and counts once." in result["verdict"]["text"]


def test_the_report_says_whether_an_undeclared_fold_column_was_used():
    repeated = report(written(cross_validated(), LAYOUTS["only folds that come round again"]))
    assert "read as 3 repeats, in 12 folds" in " ".join(repeated["inferred"])
    assert "not used" not in " ".join(repeated["inferred"])
    once = report(written(cross_validated(splitter=KFold(4)), lambda own: own[["fold"]]))
    assert "name it with `columns.fold` (or --fold): it was not used" in " ".join(once["inferred"])


def test_declared_columns_may_have_any_name_and_rows_any_order():
    models = cross_validated()
    renamed = {
        name: own.rename(columns={"repeat": "round", "fold": "part"}).sample(frac=1, random_state=n)
        for n, (name, own) in enumerate(models.items())
    }
    result = report(renamed, columns={"repeat": "round", "fold": "part"}, metrics="mae")
    assert ends(comparison(result, "mae")) == close(nadeau_bengio(models, 1 / 3))


def test_a_file_for_each_fold():
    models = cross_validated()
    files = {
        name: {"folds": [fold[["id", "y_true", "y_pred"]] for _, fold in own.groupby("number")]}
        for name, own in models.items()
    }
    result = report(files, metrics="mae")
    assert ends(comparison(result, "mae")) == close(nadeau_bengio(models, 1 / 3))
    assert result["rows"] == ROWS


def test_the_truth_may_list_each_row_once():
    models = cross_validated()
    truth = pd.DataFrame({"id": range(ROWS), "y_true": AMOUNTS})
    bare = {name: own.drop(columns=["y_true", "number"]) for name, own in models.items()}
    result = report(bare, truth=truth, metrics="mae")
    assert ends(comparison(result, "mae")) == close(nadeau_bengio(models, 1 / 3))


def test_random_splits_take_their_own_ratio_of_test_to_training_rows():
    models = cross_validated(splitter=ShuffleSplit(30, test_size=0.4, random_state=0))
    result = report(written(models, LAYOUTS["folds numbered throughout"]), metrics="mae")
    assert ends(comparison(result, "mae")) == close(nadeau_bengio(models, 0.4 / 0.6))


@pytest.mark.parametrize("actual", [AMOUNTS, CLASSES], ids=["amounts", "classes"])
def test_ids_that_restart_in_each_fold_are_no_repeat(actual):
    models = cross_validated(actual, KFold(4))
    restarted = written(models, lambda own: own[["fold"]].assign(id=own.groupby("fold").cumcount()))
    result = report(restarted, columns={"fold": "fold"})
    assert result["rows"] == ROWS
    assert "rows-dependent" not in codes(result)


@pytest.mark.parametrize("columns", [["id"], []])
def test_repeats_in_unknown_folds_count_once_with_a_warning(columns):
    models = cross_validated()
    result = report(written(models, lambda own: own[columns]), metrics="mae")
    assert result["rows"] == ROWS
    assert "in unknown folds" in said(result, "rows-dependent")
    if columns:
        a, b = (
            own.eval("abs(y_pred - y_true)").groupby(own["id"]).mean() for own in models.values()
        )
        assert ends(comparison(result, "mae")) == close(stats.ttest_rel(b, a).confidence_interval())


@pytest.mark.parametrize("columns", [{}, {"fold": "fold"}])
def test_many_folds_of_classes_with_no_ids_get_a_warning(columns):
    splitter = RepeatedStratifiedKFold(n_splits=4, n_repeats=3, random_state=0)
    models = written(
        cross_validated(CLASSES, splitter), lambda own: own[[]].assign(fold=own["number"])
    )
    assert "may have been tested several" in said(report(models, columns=columns), "rows-dependent")
    identified = {name: own.assign(id=1000 + own.index) for name, own in models.items()}
    assert "rows-dependent" not in codes(report(identified, columns=columns))


def test_tuning_candidates_are_not_pooled_as_repeats():
    models = written(cross_validated(), lambda own: own[["id"]].assign(depth=own["repeat"]))
    with pytest.raises(ReportgenError, match="“depth” holds"):
        report(models)


def test_a_declared_repeat_with_one_value_is_refused():
    models = written(cross_validated(splitter=KFold(4)), LAYOUTS["ids, repeats and folds"])
    with pytest.raises(ReportgenError, match="has a single value"):
        report(models, columns={"repeat": "repeat", "fold": "fold"})


def test_a_stable_model_may_give_the_same_labels_in_every_repeat():
    once = table(np.arange(40) % 2, (np.arange(40) % 2) ^ (np.arange(40) < 8))
    result = report(pd.concat([once.sample(frac=1, random_state=n) for n in range(3)]))
    assert (result["models"][0]["rows"], figure(result, "accuracy")["value"]) == (40, 0.8)
    with pytest.raises(ReportgenError, match="duplicate ids"):
        report(pd.concat([once] * 3))
