"""Arrays, lists, Series and other libraries' frames, given from Python."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import accuracy_score, log_loss, mean_absolute_error, roc_auc_score

import reportgen
from reportgen.errors import ReportgenError

RANDOM = np.random.default_rng(0)
ACTUAL = RANDOM.integers(0, 2, 60)
SCORES = (0.3 * ACTUAL + 0.7 * RANDOM.random(60)).round(3)
LABELS = (SCORES > 0.5).astype(int)
ORDER = RANDOM.permutation(60)


def figures(models, truth, metric, **keys):
    report = reportgen.compare(models, truth=truth, metrics=[metric], **keys).to_dict()
    return {model["name"]: model["metrics"][metric]["value"] for model in report["models"]}


def in_polars(values):
    return pytest.importorskip("polars").Series("target", values)


def as_series(values):
    return pd.Series(list(values), name="target")


def as_column(values):
    return values.reshape(len(values), -1)


@pytest.mark.parametrize(
    "kind", [np.asarray, np.ndarray.tolist, list, tuple, as_series, in_polars, as_column]
)
def test_labels_scores_and_matrices(kind):
    models = {"one": kind(SCORES), "both": kind(np.column_stack([1 - SCORES, SCORES]))}
    auc = roc_auc_score(ACTUAL, SCORES)
    assert figures(models, kind(ACTUAL), "roc_auc") == pytest.approx({"one": auc, "both": auc})
    got = figures({"a": kind(LABELS), **models}, kind(ACTUAL), "accuracy")
    assert got["a"] == pytest.approx(accuracy_score(ACTUAL, LABELS))


def test_a_matrix_of_named_classes_is_bound_by_labels():
    names = np.array(["cat", "dog", "eel"], object)
    actual, matrix = names[RANDOM.integers(0, 3, 60)], RANDOM.dirichlet([1, 1, 1], 60)
    got = figures({"a": matrix}, actual, "log_loss", labels=names)
    assert got["a"] == pytest.approx(log_loss(actual, matrix))
    with pytest.raises(ReportgenError, match="labels"):
        figures({"a": matrix}, actual, "log_loss")


@pytest.mark.parametrize("kind", [np.asarray, np.ndarray.tolist, pd.Series, pa.array])
def test_one_model_needs_no_list(kind):
    (got,) = figures(kind(SCORES * 9), SCORES * 8, "mae").values()
    assert got == pytest.approx(mean_absolute_error(SCORES * 8, SCORES * 9))


def test_a_polars_frame():
    pl = pytest.importorskip("polars")
    words = np.array(["no", "yes"])
    frame = pl.DataFrame({"y_true": words[ACTUAL], "y_pred": words[LABELS]})
    (got,) = figures(frame.cast({"y_pred": pl.Categorical}), None, "accuracy").values()
    assert got == pytest.approx(accuracy_score(ACTUAL, LABELS))
    with pytest.raises(ReportgenError, match="collect"):
        reportgen.compare(frame.lazy())


@pytest.mark.parametrize(
    ("given", "truth"),
    [
        (LABELS, pd.Series(ACTUAL, ORDER)),
        (pd.Series(LABELS), pd.Series(ACTUAL, ORDER * 3)),
        (pd.Series(LABELS).iloc[ORDER], pd.Series(ACTUAL)),
        (pd.Series(LABELS, ORDER * 3).sort_index(), pd.Series(ACTUAL, ORDER * 3)),
        (pd.Series(LABELS, [ORDER, ORDER % 2]).sort_index(), pd.Series(ACTUAL, [ORDER, ORDER % 2])),
    ],
    ids=["array", "fresh index", "shuffled", "both indexed", "two levels"],
)
def test_rows_are_matched_by_index_where_both_have_one(given, truth):
    got = figures({"a": given}, truth, "accuracy")
    assert got["a"] == pytest.approx(accuracy_score(ACTUAL, LABELS))


@pytest.mark.parametrize(
    ("given", "truth"),
    [
        (pd.Series(LABELS), pd.Series(ACTUAL, ORDER)),
        (pd.DataFrame({"y_pred": LABELS}), pd.Series(ACTUAL, ORDER)),
        (pd.Series(LABELS, ORDER // 2).sort_index(), pd.Series(ACTUAL, ORDER // 2)),
    ],
)
def test_an_index_that_could_mean_two_things_is_refused(given, truth):
    with pytest.raises(ReportgenError, match="not plain which rows belong together"):
        figures({"a": given}, truth, "accuracy")


@pytest.mark.parametrize(
    ("given", "says"),
    [
        (LABELS[1:], "59"),
        (np.zeros((60, 2, 2)), "shape"),
        ([None, *LABELS[1:]], "missing"),
        (np.ma.masked_array(SCORES, ORDER == 0), "missing"),
        ([], "no rows"),
        (0.5, "a Series or an array"),
    ],
)
def test_values_that_do_not_fit(given, says):
    with pytest.raises(ReportgenError, match=says):
        figures({"a": given}, ACTUAL, "accuracy")


def test_a_list_of_numpys_booleans_is_one_model():
    got = figures(list(LABELS == 1), ACTUAL, "accuracy")
    assert got == {"model 1": pytest.approx(np.mean(LABELS == ACTUAL))}


def test_each_run_may_be_a_list():
    got = figures({"a": {"runs": [list(LABELS), list(ACTUAL)]}}, ACTUAL, "accuracy")
    assert got == {"a": pytest.approx((np.mean(LABELS == ACTUAL) + 1) / 2)}
