"""The start of the simulation in benchmarks/. It catches a wrong method, not a slight drift."""

from dataclasses import replace

import pytest

from benchmarks.simulation.cases import CASES
from benchmarks.simulation.scoring import COVERS, RARE, Question, Rate, run
from reportgen.data import Design
from reportgen.tasks.binary.model import BinaryModel

pytestmark = pytest.mark.slow

# A few hundred figures are checked, and two standard errors would fail some by luck.
STANDARD_ERRORS = 3
TRIALS = {
    "coverage-balanced": 150,
    "coverage-groups": 100,
    "coverage-regression": 80,
    "tuned-recall-validation": 50,
    "tuned-costs-test": 60,
    "winners-seeds": 40,
    "winners-recall-validation": 25,
    "safe-thresholds": 100,
    "slices-equal-regression": 60,
    "design-time-0.85": 60,
    "design-groups-power": 60,
    "design-repeats-6": 40,
    "undeclared-time-0.85": 50,
    "undeclared-nothing-scores": 60,
    "history-changed-12": 60,
    "history-drop-12": 60,
    "sweep-equal": 25,
    "sets-targets": 60,
    "gaps-6": 60,
    "search-groups": 40,
    "search-planted": 15,
    "items-30": 40,
}


def misses(rates):
    return [rate for rate in rates if not rate.meets_target(STANDARD_ERRORS)]


@pytest.mark.parametrize(("name", "trials"), TRIALS.items())
def test_intervals_cover_and_false_claims_are_rare(name, trials):
    assert misses(run(name, CASES[name], trials)) == []


def test_false_winners_are_rare_and_real_ones_are_found():
    rates = run("winners-regression", CASES["winners-regression"], 150)
    assert misses(rates) == []
    (found,) = (
        r for r in rates if (r.question.row, r.question.column) == ("`mae`", "real winner of 2")
    )
    # Normal theory puts this gap 2.49 standard errors from zero, so a paired t-test finds 70%.
    assert found.value == pytest.approx(0.7, abs=STANDARD_ERRORS * (0.7 * 0.3 / 150) ** 0.5)


def test_it_would_catch_thresholds_taken_as_fixed(monkeypatch):
    monkeypatch.setattr(BinaryModel, "needs_bootstrap", lambda *_: False)
    name = "winners-recall-validation"
    assert misses(run(name, CASES[name], TRIALS[name]))


def test_it_would_catch_grouped_rows_taken_as_independent(monkeypatch):
    monkeypatch.setattr(Design, "independent", True)
    assert misses(run("coverage-groups", CASES["coverage-groups"], TRIALS["coverage-groups"]))


@pytest.mark.parametrize(
    ("target", "met", "missed"),
    [(COVERS, 0.903, 0.902), (COVERS, 0.988, 0.989), (RARE, 0.063, 0.064)],
)
def test_a_target_allows_two_standard_errors(target, met, missed):
    rate = Rate(Question("", "", target), met, trials=1000)
    assert rate.meets_target()
    assert not replace(rate, value=missed).meets_target()
