"""`matters`, `measures` and `prefer`."""

import pytest

from reportgen import ReportgenError
from tests.helpers import flagging, model, report, scored


def pumps(caught, alarms=100, **measures):
    return {"file": flagging(caught, alarms, 1000, 1000), "measures": measures}


def action(models, **config):
    decision = report(models, metrics=["accuracy"], **config)["decision"]
    return decision["action"], decision["model"]


def test_a_clear_gain_that_is_surely_under_matters_keeps_the_baseline():
    # Twenty rows in 2,000 are one point.
    models = {"a": pumps(800), "b": pumps(820)}
    assert action(models, matters=0.02) == ("keep", "a")
    assert action(models, matters=0.01) == ("switch", "b")
    assert report(models, matters=0.05)["verdict"]["outcome"] == "winner"


def test_a_compressed_model_is_taken_if_its_loss_is_surely_under_matters():
    models = {"full": pumps(800, size_mb=90), "small": pumps(793, 98, size_mb=22.5)}
    result = report(models, prefer="size_mb", matters=0.01, unit="image")
    assert (result["decision"]["action"], result["decision"]["model"]) == ("switch", "small")
    assert "size_mb is 22.5, against 90 for full" in result["decision"]["text"]
    assert "They disagree on 9 of 2,000 images." in result["decision"]["text"]
    assert result["changes"][0]["differ"] == 9
    assert model(result, "small")["measures"] == {"size_mb": 22.5}


@pytest.mark.parametrize(
    ("caught", "matters", "expected"),
    [
        (790, 0.02, "switch"),
        (790, 0.005, "undecided"),
        (700, 0.02, "keep"),
        (790, None, "keep"),
        (799, None, "undecided"),
    ],
)
def test_how_much_a_preferred_model_may_lose(caught, matters, expected):
    models = {"a": pumps(800, ms=50), "b": pumps(caught, ms=10)}
    assert action(models, prefer="ms", matters=matters)[0] == expected


def test_the_same_answers_from_other_scores_change_nothing_but_the_measure():
    full = scored()
    nudged = full.assign(y_score=full.y_score * (1 - 1e-9))
    models = {
        "a": {"file": full, "measures": {"ms": 9}},
        "b": {"file": nudged, "measures": {"ms": 3}},
    }
    assert action(models) == ("keep", "a")
    assert action(models, prefer="ms") == ("switch", "b")


def test_a_tie_goes_to_the_preferred_model_in_either_direction():
    models = {"a": pumps(800, rate=10), "b": pumps(801, rate=50)}
    assert action(models, prefer="rate") == ("keep", "a")
    assert action(models, prefer={"rate": "higher"}, matters=0.01) == ("switch", "b")


def test_a_switch_to_a_slower_model_says_so():
    decision = report({"a": pumps(700, ms=10), "b": pumps(800, ms=50)})["decision"]
    assert decision["action"] == "switch"
    assert "b’s ms is 50, against 10 for a." in decision["text"]


def test_the_preferred_of_those_that_may_be_the_best_is_under_review():
    models = {
        "old": pumps(700, ms=20),
        "large": pumps(801, ms=90),
        "small": pumps(800, ms=30),
        "tiny": pumps(600, ms=5),
        "slow": pumps(750, ms=95),
    }
    assert action(models) == ("switch", "large")
    result = report(models, prefer="ms")
    assert (result["decision"]["action"], result["decision"]["model"]) == ("switch", "small")
    assert "large looks better, but not clearly, and is worse on ms." in result["decision"]["text"]
    assert result["frontiers"] == {"ms": ["tiny", "old", "small", "large"]}


@pytest.mark.parametrize(
    ("measures", "status", "words"),
    [
        ({"ms": 100}, "pass", "It is 100."),
        ({"ms": 100.004}, "fail", "It is 100.004."),
        ({}, "inconclusive", "It is not given."),
    ],
)
def test_a_requirement_on_a_measure_is_exact(measures, status, words):
    models = {"a": pumps(700, ms=10), "b": pumps(800, **measures)}
    result = report(models, require=[{"measure": "ms", "max": 100}])
    (judged,) = result["requirements"]
    assert (judged["measure"], judged["status"]) == ("ms", status)
    assert judged["text"].endswith(words)
    assert result["decision"]["action"] == ("switch" if status == "pass" else "keep")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"prefer": "latency"}, "No model has the measure “latency”. Did you mean “latency_ms”"),
        ({"require": [{"measure": "latency", "max": 5}]}, "No model has the measure"),
        ({"matters": 1}, "no gap could matter"),
    ],
)
def test_slips_are_refused(config, message):
    with pytest.raises(ReportgenError, match=message):
        report({"a": pumps(700, latency_ms=1), "b": pumps(800)}, **config)
