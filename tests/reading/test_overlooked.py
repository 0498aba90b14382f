"""Columns that look like ids or scores, and were given no role."""

import pytest

from tests.reading.support import csv, predicted, read, refusal

ROWS = {"y_true": [0, 0, 1, 1], "y_pred": [0, 1, 0, 1]}


@pytest.mark.parametrize("name", ["customer_id", "PassengerId", "file name"])
def test_rows_in_two_orders_are_not_matched_by_position(write, name):
    files = write(csv(**ROWS, **{name: "abcd"})), write(csv(**ROWS, **{name: "badc"}), "b.csv")
    assert f"the same values of “{name}” in different orders" in refusal(*files)
    assert predicted(read(*files, columns={"id": name})) == list("0101")


@pytest.mark.parametrize(
    ("first", "second"), [("abcd", "abcd"), ("aaaa", "bbbb"), ("aabb", "abab")]
)
def test_a_column_that_shows_no_other_order_is_left_alone(write, first, second):
    files = write(csv(**ROWS, run_id=first)), write(csv(**ROWS, run_id=second), "b.csv")
    assert predicted(read(*files)) == list("0101")


def test_scores_that_name_no_class_are_said_to_be_unused(write):
    labels = {"y_true": ["stay", "churn"], "y_pred": ["stay", "churn"]}
    got = read(write(csv(**labels, prob_0=[0.2, 0.7], prob_1=[0.8, 0.3])), positive="churn")
    assert any(own.startswith("Not used: “prob_0” and “prob_1”.") for own in got.notes)
