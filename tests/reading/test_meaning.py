"""What labels, scores and column names are taken to mean."""

import numpy as np
import pandas as pd
import pytest

from tests.reading.support import (
    actual,
    csv,
    positive,
    predicted,
    read,
    refusal,
    rows_of,
    scores,
)


@pytest.mark.parametrize(
    ("truth", "guess", "classes"),
    [
        (["1.0", "0.0"], ['"1"', "0"], ["1", "0"]),
        (["True", "false"], ["TRUE", "False"], ["True", "False"]),
        (["True", "False"], [1, 0], ["1", "0"]),
        ([" café", "tea "], ["cafe\u0301", "tea"], ["café", "tea"]),
        (["007", "7"], ["007", "7.0"], ["007", "7"]),
        (["250.10", "250.1"], ["250.10", "250.1"], ["250.10", "250.1"]),
        (["1.2.3", "1.2.4"], ["1.2.3", "1.2.4"], ["1.2.3", "1.2.4"]),
    ],
)
def test_label_identity(write, truth, guess, classes):
    got = read(write(csv(y_true=truth, y_pred=guess)), positive=classes[0])
    assert actual(got) == predicted(got) == classes


def test_labels_are_the_same_across_formats(write):
    frame = pd.DataFrame({"y_true": [True, False], "y_pred": np.float32([0, 1])})
    mixed = pd.DataFrame({"y_true": [1, "0"], "y_pred": pd.Categorical([1, 1], [0, 1, 2])})
    got = read(write("y_true,y_pred\n1,1\n0,0\n"), {"file": frame}, {"file": mixed})
    assert [predicted(got, model) for model in range(3)] == [["1", "0"], ["0", "1"], ["1", "1"]]


def test_ranges_from_pandas_are_labels():
    ranges = pd.cut([1, 7, 12], [0, 5, 10, 15])
    got = read({"file": pd.DataFrame({"y_true": ranges, "y_pred": ranges})})
    assert predicted(got) == ["(0, 5]", "(5, 10]", "(10, 15]"]


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        (["None", "mild", "severe"], {}),
        (["NA", "EU", "ASIA", "AF"], {}),
        (["NA", "EU", "ASIA"], {"labels": ["NA", "EU", "ASIA"]}),
        (["Cat", "cat", "dog"], {"labels": ["Cat", "cat", "dog"]}),
        (["poor", "average", "good", "average"], {}),
        ([*map(str, range(30)), "other"], {"task": "multiclass"}),
    ],
)
def test_words_that_are_classes(write, labels, keys):
    assert actual(read(write(csv(y_true=labels, y_pred=labels)), **keys)) == labels


@pytest.mark.parametrize(
    "labels", [[0, 1, "NA"], [0, 1, "None"], ["TRUE", "FALSE", "NA"], ["yes", "no", "NA"]]
)
def test_words_that_are_missing_values(write, labels):
    file = write(csv(y_true=labels, y_pred=labels))
    assert "line 4, column “y_true”: the value is missing" in refusal(file)


def test_labels_that_differ_in_case_are_refused(write):
    file = write(csv(y_true=["cat", "dog"], y_pred=["Cat", "dog"]))
    assert "“Cat” and “cat” differ only in letter case" in refusal(file)


@pytest.mark.parametrize("stray", ["cat.", "ｃａｔ"])
def test_a_lookalike_label_does_not_become_a_third_class(write, stray):
    labels = ["cat", "dog", stray]
    file = write(csv(y_true=labels, y_pred=["cat", "dog", "cat"]))
    assert f"line 4, column “y_true”: “{stray}” and “cat” differ only" in refusal(file)
    assert list(read(file, labels=labels).setting.names) == labels


def test_predictions_in_another_vocabulary_are_refused(write):
    assert "same labels" in refusal(write(csv(y_true=[0, 1], y_pred=[-1, 1])))


@pytest.mark.parametrize(
    "pair", [("0", "1"), ("-1", "1"), ("False", "True"), ("No", "Yes"), ("negative", "positive")]
)
def test_the_positive_class_is_inferred_from_usual_pairs(write, pair):
    got = read(write(csv(y_true=pair, y_score=[0.9, 0.1])))
    assert (positive(got), scores(got)) == (pair[1], [0.9, 0.1])
    assert f"Positive class: “{pair[1]}” (inferred)" in got.notes[0]


@pytest.mark.parametrize("pair", [("1", "2"), ("bad", "good")])
def test_any_other_positive_class_is_asked_for(write, pair):
    assert f"“{pair[0]}” or “{pair[1]}”?" in refusal(write(csv(y_true=pair, y_pred=pair)))


@pytest.mark.parametrize(
    ("truth", "guess", "task"),
    [
        ([0, 1, 1], [0.2, 0.7, 0.9], "binary"),
        ([0, 1, 2], [0.2, 0.7, 1.9], "regression"),
        ([0.5, 1, 2], [1, 1, 2], "regression"),
        ([0, 1, 2], [0, 2, 2], "multiclass"),
    ],
)
def test_the_task_where_it_is_plain(write, truth, guess, task):
    assert read(write(csv(target=truth, prediction=guess))).task == task


def test_many_whole_numbers_could_be_either_task(write):
    assert "Set `task`" in refusal(write(csv(y_true=range(21), y_pred=range(21))))


def test_class_scores_are_bound_by_name(write):
    text = csv(y_true=["a", "b", "c"], p_c=[0.1, 0, 1], p_a=[0.7, 0, 0], p_b=[0.2, 1, 0])
    assert scores(read(write(text))) == [[0.7, 0.2, 0.1], [0, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    "cell", ['"[0.7, 0.2, 0.1]"', "[7.e-01 2.e-01 1.e-01]", '"[0.7 0.2\n 0.1]"']
)
def test_a_list_of_scores_is_bound_by_position(write, cell):
    assert scores(read(write(csv(y_true=[2, 1, 0], probs=[cell] * 3))))[0] == [0.7, 0.2, 0.1]
    words = write(csv(y_true=["a", "b", "c"], probs=[cell] * 3))
    assert "List every class in `labels`" in refusal(words)
    assert predicted(read(words, labels=["c", "a", "b"])) == ["c"] * 3


def test_an_array_cut_short_is_refused(write):
    file = write(csv(y_true=[0, 1, 2], probs=["[0.1 ... 0.2]"] * 3))
    assert "line 2, column “probs”: “[0.1 ... 0.2]” is not a whole list" in refusal(file)


def test_a_confidence_is_not_the_positive_probability(write):
    columns = {"y_true": [1, 0, 0], "y_pred": [1, 0, 1]}
    assert scores(read(write(csv(**columns, confidence=[0.9, 0.8, 0.6])))) == [0.9, 0.2, 0.6]
    assert "`columns.confidence`" in refusal(write(csv(**columns, score=[0.9, 0.8, 0.6])))


def test_label_is_the_actual_value_unless_another_column_is(write):
    assert actual(read(write(csv(label=[1, 0], pred=[0, 1])))) == ["1", "0"]
    got = read(write(csv(label=[1, 0], **{"Ground Truth": [0, 1]})))
    assert (actual(got), predicted(got)) == (["0", "1"], ["1", "0"])
    assert "the model's own label" in refusal(write(csv(label=[1, 0], score=[0.9, 0.8])))
    assert "could each be" in refusal(write(csv(y_true=[1, 0], actual=[1, 0], pred=[0, 1])))


@pytest.mark.parametrize("name", ["prob", "probas", "Probability", "probabilities", "y_proba"])
def test_names_of_scores(write, name):
    assert scores(read(write(csv(y_true=[1, 0], **{name: [0.9, 0.1]})))) == [0.9, 0.1]


@pytest.mark.parametrize(
    ("values", "probabilities"),
    [([1.00001, 0.0], True), ([-2.5, 40.0], False), ([0.3, 0.30000000000000004], True)],
)
def test_scores_stay_as_they_are(write, values, probabilities):
    got = read(write(csv(y_true=[1, 0], y_score=values)))
    assert (scores(got), rows_of(got).output.probabilities) == (values, probabilities)


def test_rounded_class_probabilities_are_probabilities(write):
    thirds = {f"p{label}": [0.333] * 3 for label in range(3)}
    assert rows_of(read(write(csv(y_true=[0, 1, 2], **thirds)))).output.probabilities


def test_one_class_list_serves_every_model(write):
    first = write(csv(y_true=["a", "b", "c"], y_pred=["a", "a", "a"]))
    got = read(first, write(csv(y_true=["a", "b", "c"], y_pred=["a", "d", "c"]), "b.csv"))
    assert (got.setting.names, got.setting.unknown) == (("a", "b", "c", "d"), (3,))
    assert read(write(csv(y_true=[0, 0], y_pred=[0, 0]))).setting.names == ("1", "0")


def test_numbers_become_float64():
    small = pd.DataFrame({"y_true": np.uint8([3, 200]), "y_pred": np.uint8([5, 100])})
    got = rows_of(read({"file": small}, task="regression"))
    assert (got.actual - got.output["predicted"]).tolist() == [-2, 100]
    single = pd.DataFrame({"y_true": [0, 1], "y_score": np.float32([0.2, 0.7])})
    outputs = rows_of(read({"file": single})).output
    assert (outputs["scores"].dtype, outputs.single_precision) == (np.float64, True)


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ([f"u{n}" for n in range(50_001)], "limit of 50,000 classes"),
        ([f"u{n}" for n in range(100)], "look like ids or amounts"),
        ([n + 0.99 for n in range(100)] * 3, "look like ids or amounts"),
    ],
    ids=["limit", "ids", "prices"],
)
def test_ids_and_prices_are_not_classes(write, values, says):
    assert says in refusal(write(csv(y_true=values, y_pred=values)), task="multiclass")
