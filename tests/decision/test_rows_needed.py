"""`rows_needed`, against the textbook size of a paired test."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from reportgen.evaluation.decision.rows_needed import Noise, rows_needed
from tests.helpers import amounts, flagging, report, scored, seeded

Z = norm.ppf(0.975)
USUAL = Z + norm.ppf(0.8)


def test_it_is_the_size_of_a_paired_test_for_matters():
    a, b = amounts(1), amounts(1, seed=2)
    spread = ((a.y_pred - a.y_true).abs() - (b.y_pred - b.y_true).abs()).std()
    decision = report({"a": a, "b": b}, decide_by="mae", matters=0.01, unit="house")["decision"]
    assert decision["action"] == "undecided"
    assert decision["rows_needed"] == pytest.approx((USUAL * spread / 0.01) ** 2, rel=0.15)
    assert (
        f"as small as 0.01, plan a test of about {decision['rows_needed']:,} houses"
        in decision["text"]
    )


def test_a_gate_that_lacks_rows_says_how_many():
    a, b = scored(), scored(seed=4)
    differ = ((a.y_score >= 0.5) != (b.y_score >= 0.5))[a.y_true == 1]
    result = report({"a": a, "b": b}, require=[{"metric": "recall", "max_drop": 0.02}])
    (judged,), decision = result["requirements"], result["decision"]
    # Half of the rows are positive.
    expected = 2 * np.mean(differ) * (USUAL / 0.02) ** 2
    assert (judged["status"], decision["action"]) == ("inconclusive", "undecided")
    assert decision["rows_needed"] == judged["rows_needed"] == pytest.approx(expected, rel=0.15)
    assert f"About {judged['rows_needed']:,} rows in all" in judged["text"]


def test_so_does_the_gate_of_a_single_model():
    decision = report(flagging(92, 5), require=[{"metric": "recall", "min": 0.9}])["decision"]
    assert decision["action"] == "none"
    assert decision["rows_needed"] > 200
    assert f"About {decision['rows_needed']:,} rows in all" in decision["text"]


def test_a_tiny_test_plans_for_a_gap_that_could_occur():
    decision = report({"a": flagging(2, 1, 3, 3), "b": flagging(2, 0, 3, 3)})["decision"]
    assert "To detect a gap as small as 20 points" in decision["text"]


def test_no_number_of_rows_makes_up_for_seeds_that_vary():
    def seeds(*noises):
        return {"runs": [amounts(noise, seed) for seed, noise in enumerate(noises)]}

    decision = report({"a": seeds(1, 2, 3), "b": seeds(1.1, 1.8, 3)}, matters=0.05)["decision"]
    assert (decision["action"], decision["rows_needed"]) == ("undecided", None)
    assert "more runs, not more rows" in decision["text"]


@seeded(200)
@given(st.integers(2, 10**8), st.floats(1e-6, 1e3), st.none() | st.floats(1e-6, 1e3))
def test_it_is_more_than_the_rows_at_hand_and_enough_for_its_gap(rows, error, matters):
    needed = rows_needed(Noise(rows, error), matters, Z)
    assert needed.rows > rows
    assert needed.gap <= (matters or math.inf)
    assert USUAL * error * math.sqrt(rows / needed.rows) <= needed.gap * (1 + 1e-9)
