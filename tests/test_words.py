import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen import words
from tests.helpers import seeded


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((0.12345,), "0.123"),
        ((1234.5678,), "1,235"),
        ((-0.5, 2), "−0.50"),
        ((1234.5, -2), "1,200"),
        ((0.25, 2, True), "+0.25"),
        ((0.0, 1, True), "0.0"),
        ((-0.001, 2), "0.00"),
        ((0.001, 2, True), "0.00"),
        ((-4.0, -1), "0"),
        ((123456789.0, -6), "123,000,000"),
        ((1.23456789e14,), "1.23e14"),
        ((-1.234e-9,), "−1.23e−9"),
    ],
)
def test_number(arguments, text):
    assert words.number(*arguments) == text


@seeded(100)
@given(st.floats(-1e300, 1e300, allow_subnormal=False))
def test_a_number_keeps_three_digits(value):
    read_back = float(words.number(value).replace(",", "").replace("−", "-"))
    assert read_back == pytest.approx(value, rel=0.0051, abs=0)


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1, "100%"), (0.256, "25.6%"), (0.0004, "0.04%"), (0.99996, "99.996%")],
)
def test_a_percentage_never_rounds_to_none_or_all(share, text):
    assert words.percent(share) == text


@seeded(100)
@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2, unique=True).map(sorted))
def test_a_printed_threshold_lies_between_the_two_scores(scores):
    lower, threshold = scores
    assert lower < float(words.threshold_text(threshold, lower)) <= threshold


def test_a_printed_threshold_is_short():
    assert words.threshold_text(0.123456789, 0.1) == "0.1234"
    assert words.threshold_text(0.123456789, 0.12345) == "0.123456"


def test_lists_and_counts():
    assert [words.join("abcde"[:size], most=4) for size in (1, 2, 3, 5)] == [
        "a",
        "a and b",
        "a, b and c",
        "a, b, c and 2 more",
    ]
    assert [words.counted(rows, "row") for rows in (0, 1.2, 1200)] == [
        "0 rows",
        "1 row",
        "1,200 rows",
    ]


def test_quoted_text_cannot_steer_a_terminal():
    assert words.quote("a\x1b[2J\n") == "“a\\x1b[2J\\n”"


@pytest.mark.parametrize(
    ("label", "positive", "said"),
    [
        ("1", True, "positive claims"),
        ("False", False, "negative claims"),
        ("7", None, "claims of class 7"),
        ("fraud", True, "“fraud” claims"),
    ],
)
def test_rows_of_a_class_can_be_read_aloud(label, positive, said):
    assert words.of_class(label, "claims", positive) == said
