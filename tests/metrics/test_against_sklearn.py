import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from tests.helpers import (
    TASKS,
    close,
    every_metric,
    model,
    report,
    rivals,
    seeded,
    table,
    values,
)
from tests.metrics import oracle


@st.composite
def classified(draw, classes):
    """Every class occurs. Probabilities are sixteenths, so that they tie and add up exactly."""
    label = st.integers(0, classes - 1)
    actual = [*range(classes), *draw(st.lists(label, min_size=3, max_size=40))]
    rows = {"min_size": len(actual), "max_size": len(actual)}
    cuts = st.lists(st.integers(0, 16), min_size=classes - 1, max_size=classes - 1).map(sorted)
    probabilities = np.diff(draw(st.lists(cuts, **rows)), prepend=0, append=16) / 16
    return np.array(actual), np.array(draw(st.lists(label, **rows))), probabilities


@seeded(20)
@given(classified(2), st.sampled_from([0, 1]))
def test_binary(rows, positive):
    actual, predicted, probabilities = rows
    frame = table(actual, predicted, probabilities[:, positive])
    result = report(
        frame, positive=positive, columns={"score": "y_score"}, metrics=every_metric("binary")
    )
    expected = oracle.of_labels(actual, predicted, positive)
    expected |= oracle.of_probabilities(actual, probabilities, positive)
    assert values(result) == close(expected)


@seeded(20)
@given(st.integers(3, 5).flatmap(classified), st.sampled_from([None, 0, 2]))
def test_multiclass(rows, positive):
    actual, predicted, probabilities = rows
    scores = {f"p{label}": own for label, own in enumerate(probabilities.T)}
    result = report(
        table(actual, predicted, **scores),
        labels=range(len(scores)),
        positive=positive,
        columns={"scores": dict(enumerate(scores))},
        metrics=every_metric("multiclass"),
    )
    expected = oracle.of_labels(actual, predicted, positive)
    expected |= oracle.of_probabilities(actual, probabilities, positive)
    assert values(result) == close(expected)
    assert model(result)["confusion"] == sk.confusion_matrix(actual, predicted).tolist()
    per_class = model(result)["per_class"].values()
    recalls = sk.recall_score(actual, predicted, average=None)
    assert [own["recall"]["value"] for own in per_class] == close(list(recalls))
    f1 = sk.f1_score(actual, predicted, average=None)
    assert [own["f1"]["value"] for own in per_class] == close(list(f1))


AMOUNT = st.integers(-20, 4000).map(lambda tenths: tenths / 10)


@seeded(30)
@given(st.lists(st.tuples(AMOUNT, AMOUNT), min_size=1, max_size=40), st.integers(0, 5))
def test_regression(pairs, features):
    actual, predicted = np.array([(400.5, 390.25), *pairs]).T
    entry = {"file": table(actual, predicted), "features": features}
    result = report({"a": entry}, task="regression", metrics="all")
    assert values(result) == close(oracle.of_amounts(actual, predicted, features))


@pytest.mark.parametrize("task", TASKS)
def test_values_stay_exact_where_rows_outnumber_blocks_and_bins(task):
    models, config = rivals(task, rows=2500)
    assert values(report(models["a"], **config)) == close(oracle.of_table(models["a"], task))


def test_any_f_beta_and_usual_synonyms():
    actual, predicted = [1, 1, 1, 1, 0, 0, 0], [1, 1, 0, 0, 1, 0, 0]
    found = values(report(table(actual, predicted), metrics=["F1.5", "sensitivity", "fpr"]))
    assert found["f1.5"] == close(sk.fbeta_score(actual, predicted, beta=1.5))
    assert (found["recall"], found["false_positive_rate"]) == close((2 / 4, 1 / 3))


def test_macro_averages_run_over_the_classes_that_occur():
    actual, predicted = list("aaabbbccc"), list("aadbbaaab")
    found = values(report(table(actual, predicted), labels=list("abcde"), metrics="all"))
    expected = sk.precision_recall_fscore_support(
        actual, predicted, labels=list("abc"), average="macro", zero_division=0
    )
    assert (found["precision"], found["recall"], found["f1"]) == close(expected[:3])
