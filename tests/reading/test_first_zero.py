"""A lone column that starts with 0, which is also the header of an unnamed pandas Series."""

import pandas as pd
import pytest

from tests.reading.support import csv, predicted, read, refusal


def unnamed(values):
    return pd.Series(values).to_csv(index=False)


@pytest.mark.parametrize("values", [["cat", "dog"], [0.0, 0.75], [True, False], [1, 2] * 10])
def test_a_zero_unlike_the_rest_is_asked_about(write, values):
    message = refusal(write(csv(y_pred=values)), truth=write(unnamed(values), "y.csv"))
    assert "y.csv, line 1: “0” could be a value, or the header" in message


def test_one_row_too_many_points_at_the_zero(write):
    message = refusal(write(unnamed([0, 1])), truth=write(csv(y_true=[0, 1]), "y.csv"))
    assert "a.csv has one row more than y.csv. Its first line, “0”, could be the header" in message


@pytest.mark.parametrize("labels", ["0110", "0123", "0" + "1" * 300 + "0"], ids=len)
@pytest.mark.parametrize("header", ["", "y_true\n"])
def test_labels_are_read_and_any_doubt_is_stated(write, labels, header):
    lines = "\n".join(labels)
    got = read(write(lines), truth=write(header + lines, "y.txt"))
    assert predicted(got) == list(labels)
    assert any("unnamed Series" in sentence for sentence in got.notes) == (not header)
