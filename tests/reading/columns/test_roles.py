"""Columns whose role only their values show, and those that are named for a role they lack."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.special import logit

import reportgen
from reportgen.errors import NeedsSettings, ReportgenError
from tests.reading.columns.support import (
    ROW,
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

A, B, M, R, S = two_classes(1), two_classes(2), three_classes(1), amounts(1), amounts(2)
TUNED = two_classes(1, threshold=0.3)
LABELS = {"y_true": A.actual, "y_pred": A.predicted}
ANIMALS = ["cat", "dog", "fox"]
CAPTIONS = [f"case {row}" for row in ROW]
MANY_FEATURES = {f"feature_{at}": ROW % (at + 2) for at in range(30)}


@pytest.mark.parametrize(
    ("columns", "result"),
    [
        ({"actual_price": R.actual, "predicted_price": R.predicted}, R),
        ({"price": R.actual, "PriceForecast": R.predicted}, R),
        ({"score": R.actual, "predicted_score": R.predicted}, R),
        (MANY_FEATURES | {"target_churn": A.actual, "churn_proba": A.scores}, A),
        ({"target": A.actual, "pred_label": A.predicted, "prediction": A.scores}, A),
        ({"obs": A.actual, "pred": A.predicted, "X0": 1 - A.scores, "X1": A.scores}, A),
        (LABELS | {"risk": A.scores}, A),
        (LABELS | {"prob_of_staying": 1 - A.scores}, A),
        ({"y": A.actual, "p": A.scores}, A),
        ({"actual": M.actual - 1, "predict": M.predicted - 1} | by_class("p{}", M, -1, 0, 1), M),
        ({"score": 300 + ROW * 37 % 500} | LABELS | {"prediction_score": A.confidence}, A),
        ({"forecast_temp": noise(5), "y": M.actual} | by_class("p_{}", M, 0, 1, 2), M),
        ({"hat": ROW % 2, "y": M.actual} | by_class("p_{}", M, 0, 1, 2), M),
        ({"pred_rain": ROW % 2, "y": A.actual, "prob": A.scores}, A),
        ({"y": TUNED.actual, "prob": TUNED.scores, "churn_pred": TUNED.predicted}, TUNED),
        ({"label": A.actual, "target": A.actual, "prob": A.scores}, A),
        ({"label": named(A.actual, "no", "yes"), "target": A.actual, "prob": A.scores}, A),
        ({"label": CAPTIONS, "y": A.actual, "prob": A.scores}, A),
    ],
    ids=lambda given: ",".join(list(given)[-4:]) if isinstance(given, dict) else "",
)
def test_roles_that_are_plain(columns, result):
    assert_figures(report(save(columns)), result)


@pytest.mark.parametrize(
    ("columns", "actual", "result"),
    [
        ({"x": noise(5), "y": noise(6), "depth": R.actual, "pred": R.predicted}, "depth", R),
        ({"y": noise(6), "label": A.actual, "pred": A.predicted}, "label", A.unscored),
        ({"class": ROW % 3 + 1, "lived": A.actual, "pred": A.predicted}, "lived", A.unscored),
        ({"reference": CAPTIONS, "label": A.actual, "pred": A.predicted}, "label", A.unscored),
        ({"actual_lag": S.predicted, "sales": R.actual, "forecast": R.predicted}, "sales", R),
        ({"Default": A.actual} | MANY_FEATURES | {"prediction": A.scores}, "Default", A),
    ],
    ids=["coordinate", "outranking", "ticket", "text", "lagged", "among many"],
)
def test_the_likeliest_actual_column_is_suggested(columns, actual, result):
    with pytest.raises(NeedsSettings) as refusal:
        report(save(columns))
    assert f"“{actual}”" in refusal.value.cause
    assert refusal.value.settings == {"columns.actual": actual}
    assert_figures(report("a.csv", columns={"actual": actual}), result)


def test_a_model_with_no_skill_that_follows_a_feature_is_still_read():
    guess = Result(A.actual, ROW % 2)
    feature = np.where(ROW < 5, 1 - guess.predicted, guess.predicted)
    assert_figures(report(save({"sex": feature, "y": A.actual, "pred": guess.predicted})), guess)


@pytest.mark.parametrize(
    ("columns", "unused"),
    [
        (LABELS | {"prob": A.scores, "calibrated_prob": B.scores}, "“calibrated_prob”"),
        (LABELS | {"out": A.scores}, "“out”"),
        (LABELS | {"elo_win": B.scores, "elo_loss": 1 - B.scores}, "“elo_win” and “elo_loss”"),
        ({"y_true": R.actual, "y_pred": R.predicted, "y_pred_rf": S.predicted}, "“y_pred_rf”"),
        ({"y_true": R.actual, "y_pred": R.predicted, "baseline": S.predicted}, "“baseline”"),
    ],
)
def test_what_looks_like_an_output_is_not_dropped_without_a_word(columns, unused):
    assert f"Not used: {unused}." in said(report(save(columns)))


def test_one_probability_beside_many_classes_may_be_a_confidence():
    got = report(save({"label": M.actual, "pred": M.predicted, "prob": M.confidence}))
    assert "predicted class’s probability, name it with `columns.confidence`" in said(got)


def test_features_are_not_mentioned():
    features = {"humidity": B.scores[::-1], "car_model": named(ROW % 2, "van", "bus")}
    assert "Not used" not in said(report(save(features | LABELS)))


def test_a_logit_between_0_and_1_is_said_to_be_taken_for_a_probability():
    got = report(save({"y_true": A.actual, "logit": A.scores}))
    assert "“logit” lies between 0 and 1, so it was taken for a probability" in said(got)


def test_a_score_that_rises_with_the_inliers():
    columns = {name: 1 - 2 * values for name, values in LABELS.items()}
    file = save(columns | {"decision_function": -logit(A.scores)})
    got, settings = report_as_suggested(file, positive="-1")
    assert settings == {"columns.scores": {"1": "decision_function"}}
    assert_figures(got, Result(A.actual, A.predicted, logit(A.scores)))


@pytest.mark.parametrize("classes", [(1, 2, 3), ("a", "m", "z")])
def test_mljar_writes_the_place_of_a_class(classes):
    got = report(save({"target": M.actual} | by_class("prediction_{}", M, *classes)))
    assert got["classes"] == list(map(str, classes))
    assert_figures(got, M)


def test_mljar_names_two_classes_in_its_header():
    got = report(save({"target": A.actual, "prediction_0_for_no_1_for_yes": A.scores}))
    assert got["positive"] == "yes"
    assert_figures(got, A)


def test_wekas_distribution(write):
    lines = ["inst#,actual,predicted,error,distribution,"]
    for row, (actual, guess, yes) in enumerate(zip(A.actual, A.predicted, A.scores, strict=True)):
        labels = ",".join(["1:no", "2:yes"][label] for label in (actual, guess))
        shares = f"{'*' * (1 - guess)}{1 - yes:.6f},{'*' * guess}{yes:.6f}"
        lines.append(f"{row + 1},{labels},{'+' * int(actual != guess)},{shares}")
    got = report(write("\n".join(lines)))
    assert got["classes"] == ["yes", "no"]
    assert_figures(got, A)


@pytest.mark.parametrize("keys", [{}, {"columns": {"scores": "output"}}], ids=["found", "named"])
@pytest.mark.parametrize("kind", [None, pa.map_(pa.string(), pa.float64())], ids=["struct", "map"])
def test_scores_by_key(kind, keys):
    # The keys are not in the order of the classes.
    cells = [dict(zip(ANIMALS[::-1], row[::-1], strict=True)) for row in M.scores]
    columns = {"y_true": named(M.actual, *ANIMALS), "output": pa.array(cells, kind)}
    pq.write_table(pa.table(columns), "a.parquet")
    assert_figures(report("a.parquet", **keys), M)


def test_scores_in_a_tensor():
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(M.scores)
    pq.write_table(pa.table({"y_true": M.actual, "probs": tensors}), "a.parquet")
    assert_figures(report("a.parquet"), M)


def test_sparks_vectors_of_margins_and_probabilities():
    def vectors(*columns):
        cells = np.column_stack(columns).tolist()
        return [{"type": 1, "size": None, "indices": None, "values": cell} for cell in cells]

    parts = {"type": pa.int8(), "size": pa.int32(), "indices": pa.list_(pa.int32())}
    kind = pa.struct(parts | {"values": pa.list_(pa.float64())})
    columns = {
        "label": A.actual.astype(float),
        "rawPrediction": pa.array(vectors(-logit(A.scores), logit(A.scores)), kind),
        "probability": pa.array(vectors(1 - A.scores, A.scores), kind),
        "prediction": A.predicted.astype(float),
    }
    pq.write_table(pa.table(columns), "a.parquet")
    assert_figures(report("a.parquet"), A)


@pytest.mark.parametrize("wrapped", ["[{}]", "tensor({})"])
@pytest.mark.parametrize("result", [A.unscored, M.unscored, R], ids=["two", "three", "amounts"])
def test_one_value_in_brackets_is_that_value(result, wrapped):
    columns = {"y_true": result.actual, "y_pred": result.predicted}
    file = save({name: list(map(wrapped.format, values)) for name, values in columns.items()})
    assert_figures(report(file), result)


def test_an_amount_with_its_unit_is_not_a_class():
    with pytest.raises(ReportgenError, match=r"line 2, column “y_true”: .* kg” is not a number"):
        report(save({"y_true": [f"{value} kg" for value in R.actual], "y_pred": R.predicted}))


def test_one_hot_cells():
    hot = np.eye(3, dtype=int)
    file = save({"y_true": hot[M.actual].tolist(), "y_pred": hot[M.predicted].tolist()})
    assert_figures(report(file), M.unscored)


SETS = [["a"], ["b"], ["a", "b"], ["c"], ["a", "c"], ["b", "c"]]


@pytest.mark.parametrize("columns", [["y_true", "y_pred"], ["y_pred"]])
@pytest.mark.parametrize(
    "written",
    [str, " ".join, ",".join, "|".join, lambda some: [int(one in some) for one in "abc"]],
    ids=["printed", "spaces", "commas", "bars", "indicators"],
)
def test_lists_of_labels_are_refused_by_name(written, columns):
    lists = [written(SETS[row % 6]) for row in ROW]
    file = save({"y_true": named(ROW % 3, *"abc")} | dict.fromkeys(columns, lists))
    with pytest.raises(
        ReportgenError, match=r"line 4, .* is a list of labels.* `task: multilabel`"
    ):
        report(file, task="multiclass")


def test_stored_lists_of_labels_are_refused_by_name():
    pq.write_table(pa.table({"y_true": SETS, "y_pred": SETS}), "a.parquet")
    with pytest.raises(ReportgenError, match="is a list of labels"):
        report("a.parquet", task="multiclass")


@pytest.mark.parametrize(
    "classes", [("[0, 5]", "[6, 9]", "[10, 20]"), ("cat", "big cat", "dog, wild")]
)
def test_classes_that_only_look_like_lists(classes):
    file = save({"y_true": named(M.actual, *classes), "y_pred": named(M.predicted, *classes)})
    assert_figures(report(file), M.unscored)


def test_rows_that_pad_the_last_batch_are_refused():
    rows = np.append(ROW, [0, 1])
    with pytest.raises(ReportgenError, match=r"2 duplicate ids.* to fill its last batches"):
        report(save({"idx": rows, "y_true": A.actual[rows], "y_score": A.scores[rows]}))


def test_a_no_break_space_makes_no_second_slice():
    cities = named(ROW % 3, "New York", "New\xa0York", "Rome")
    got = report(save(LABELS | {"city": cities}), slices=["city"])
    assert {own["value"]: own["rows"] for own in got["slices"]} == {"New York": 80, "Rome": 40}


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ((1, 2, 0), "“0” as “1”, “1” as “2” and “2” as “0”"),
        ((1, 2, 3), "“0” as “1”, “1” as “2” and “2” as “3”"),
        ((0, 2, 1), "“1” as “2” and “2” as “1”"),
        ((0, 1, 2), None),
        ((0, 0, 0), None),
        ((0, 2, 2), None),
    ],
)
def test_shifted_class_numbers_get_a_hint(order, expected):
    got = report(save({"y_true": M.actual, "y_pred": named(M.predicted, *order)}))
    hints = [str(own) for own in got["findings"] if own["code"] == "labels-shifted"]
    assert [expected in hint for hint in hints] == ([True] if expected else [])


@pytest.mark.parametrize("classes", ["AB", "SB"])
def test_a_class_of_one_letter_does_not_spell_a_usual_name(classes):
    other, positive = classes
    chance = [0.1, 0.8, 0.3, 0.9] * 10
    rows = {"y_true": [other, positive] * 20, f"prob_{other}": [1 - p for p in chance]}
    frame = pd.DataFrame(rows | {f"prob_{positive}": chance})
    result = reportgen.compare([frame], positive=positive, metrics=["roc_auc"]).to_dict()
    assert result["models"][0]["metrics"]["roc_auc"]["value"] == 1
