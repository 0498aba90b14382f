"""Each action from predictions, with its words. Counts follow from how the rows are made."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reportgen
from reportgen.evaluation.results import ModelName
from tests.helpers import amounts, confused, flagging, report, scored, seeded, table


def decided(models, **config):
    decision = report(models, **config)["decision"]
    return (decision["action"], decision["model"]), decision


def pumps(caught, alarms=20):
    return flagging(caught, alarms, positives=200, negatives=800)


def bent(frame, power):
    """The same ranking, with bolder scores below 1 and more timid ones above."""
    return frame.assign(y_score=frame.y_score**power)


def sites(**caught):
    """At each site, so many of 200 positives are caught, with 10 false alarms in 200."""
    parts = [flagging(count, 10, 200, 200).assign(site=site) for site, count in caught.items()]
    return pd.concat(parts, ignore_index=True).drop(columns="id")


def test_a_clear_gain_is_a_switch_counted_in_the_users_unit():
    models = {"old": pumps(120, 30), "new": pumps(160)}
    keys = {"unit": "pump", "labels": {1: "faulty", 0: "sound"}, "context": "recall-first"}
    decision = reportgen.compare(models, **keys).decision
    assert (decision.action, decision.model, decision.may_be_best) == ("switch", "new", ["new"])
    assert decision.text.startswith(
        "Switch to new. It catches 40 more of the 200 “faulty” pumps than old, and raises 10 "
        "fewer false alarms. On recall (the share caught), it is clearly better by "
    )
    assert [part for part in decision.headline.parts if isinstance(part, ModelName)] == ["new"]


def test_a_clear_loss_keeps_the_baseline():
    call, decision = decided({"a": amounts(1), "b": amounts(2, seed=1)})
    assert call == ("keep", "a")
    assert decision["text"].startswith("Keep a: b is clearly worse. b’s typical error is ")
    assert (decision["under_review"], decision["rows_needed"]) == ("b", None)


def test_counts_that_are_not_of_the_deciding_metric_say_so():
    models = {
        "a": confused(np.eye(3, dtype=int) * 50 + 10),
        "b": confused(np.eye(3, dtype=int) * 74 + 2),
    }
    counts = "It makes 48 fewer errors than a: 12 against 60 in 240 rows."
    assert f"{counts} The call rests not on that but on F1" in decided(models)[1]["text"]
    assert f"{counts} On accuracy" in decided(models, decide_by="accuracy")[1]["text"]


def test_means_over_seeds_add_up_as_printed():
    def seeds(*errors):
        return {"runs": [confused([[30 - n, n, 0], [0, 30, 0], [0, 0, 30]]) for n in errors]}

    # The means are 20.67 and 19.33, whose gap rounds to 1.
    result = report({"a": seeds(20, 21, 21), "b": seeds(19, 19, 20)})
    for text in (result["decision"]["text"], result["verdict"]["text"]):
        assert "Averaged over seeds, b makes 2 fewer errors than a: 19 against 21" in text


def test_a_blocked_gate_is_the_headline_however_good_the_candidate():
    require = [{"metric": "recall", "min": 0.9}]
    call, decision = decided({"a": pumps(100), "b": pumps(160)}, require=require)
    assert call == ("keep", "a")
    assert decision["text"].startswith(
        "Keep a: b misses a requirement, and so does the baseline. b’s recall (the share caught) "
        "must be at least 0.9, and it is 0.800"
    )


def test_more_rows_are_not_asked_for_a_candidate_that_is_clearly_worse():
    require = [{"metric": "recall", "min": 0.6}]
    result = report({"a": pumps(160), "b": pumps(124)}, require=require)
    assert result["requirements"][0]["status"] == "inconclusive"
    assert (result["decision"]["action"], result["decision"]["rows_needed"]) == ("keep", None)
    assert "not shown to meet every requirement" in result["decision"]["text"]


@pytest.mark.parametrize("order", [("timid", "bold"), ("bold", "timid")])
def test_the_model_that_ranks_best_is_retuned_whichever_is_the_baseline(order):
    models = {"timid": bent(scored(2.5, 1, 1000), 40), "bold": scored(1.2, 2, 1000)}
    result = report({name: models[name] for name in order})
    decision = result["decision"]
    assert result["verdict"]["leader"] == "bold"
    assert (decision["action"], decision["model"]) == ("retune", "timid")
    flagged = models["timid"].query("y_score >= @decision['threshold']")
    assert f"timid would catch {flagged.y_true.sum()} " in decision["text"]
    assert "Both run at threshold 0.5." in decision["text"]


def ranked(*stretches, flagged):
    """Scores that fall through stretches of (positives, negatives), each evenly mixed."""
    actual = np.concatenate([np.diff(np.arange(p + n + 1) * p // (p + n)) for p, n in stretches])
    score = 0.5 + (flagged - 0.5 - np.arange(len(actual))) / (2 * len(actual) + 1)
    order = np.argsort(-actual, kind="stable")
    return table(actual[order], score=score[order])


def test_where_the_rankings_cross_the_number_of_flags_is_weighed():
    a, b = (
        ranked((190, 10), (60, 540), (150, 1050), flagged=200),
        ranked((380, 420), (20, 1180), flagged=800),
    )
    call, decision = decided({"a": a, "b": b})
    assert call == ("weigh", "b")
    assert (
        "If each flags 200 rows, b catches 95 and a catches 190; at 800, it catches 130 more."
        in decision["text"]
    )
    # The gap runs from 95 fewer to 130 more, so it is zero at 200 + 600 * 95 / 225.
    assert "Switch if you will flag more than roughly 450 rows." in decision["text"]


@pytest.mark.parametrize(("alarms", "action"), [(100, "keep"), (18, "undecided")])
def test_a_lead_that_does_not_hold_at_equal_flags_is_no_switch(alarms, action):
    # The baseline gives only labels, so it cannot be retuned.
    a = flagging(180, 20, 400, 1600)
    b = ranked((200 - alarms, alarms), (180, 220), (20 + alarms, 1380 - alarms), flagged=600)
    result = report({"a": a, "b": b}, context="recall-first")
    assert result["verdict"]["beats_baseline"] == ["b"]
    assert (result["decision"]["action"], result["decision"]["model"]) == (action, "a")
    assert f"b catches {200 - alarms} and a catches 180" in result["decision"]["text"]


def test_a_baseline_that_cannot_keep_to_the_budget_is_replaced():
    models = {"a": flagging(390, 210, 400, 1600), "b": ranked((150, 50), (250, 1550), flagged=200)}
    call, decision = decided(models, threshold_for={"flagged": 0.1})
    assert call == ("switch", "b")
    assert "Unlike b, a is over the budget." in decision["text"]


def test_a_baseline_that_flags_nothing_is_retuned_if_it_ranks_as_well():
    call, decision = decided(
        {"a": scored().eval("y_score = y_score / 10"), "b": scored()}, decide_by="specificity"
    )
    assert call == ("retune", "a")
    assert "As it runs now, a does not clearly beat a constant guess." in decision["text"]


def test_scores_whose_skill_every_threshold_wastes_are_retuned():
    quiet = {n: scored(s, 1).eval("y_score = y_score / 10") for n, s in (("a", 1), ("b", 2.5))}
    call, decision = decided(quiet)
    assert call == ("retune", "b")
    assert 0 < decision["threshold"] < 0.1


def test_the_largest_loss_in_a_slice_is_weighed_with_its_break_even():
    models = {"a": sites(x=100, y=150, z=150), "b": sites(x=190, y=140, z=120)}
    call, decision = decided(models, slices="site", decide_by="accuracy")
    assert call == ("weigh", "b")
    assert "worse where site is “z”" in decision["text"]
    assert (
        "its accuracy is 7.5 points worse, and it also loses in 1 other slice" in decision["text"]
    )
    # It gains 90 rows and loses 40, so they balance at 2.25.
    times = float(decision["text"].split("counts as over ")[1].split()[0])
    assert times == pytest.approx(2.25, abs=0.1)


@pytest.mark.parametrize(
    ("requirement", "action"),
    [
        ({"metric": "accuracy", "max_drop": 0.15, "slice": "site"}, "switch"),
        ({"metric": "accuracy", "max_drop": 0.15}, "weigh"),
        ({"metric": "precision", "max_drop": 0.15, "slice": "site"}, "weigh"),
        (
            {"metric": "accuracy", "max_drop": 0.08, "slice": "site", "allow_inconclusive": True},
            "weigh",
        ),
    ],
)
def test_only_a_requirement_that_passes_in_that_slice_accepts_a_loss(requirement, action):
    models = {"a": sites(x=100, z=150), "b": sites(x=190, z=120)}
    keys = {"slices": "site", "decide_by": "accuracy", "require": [requirement]}
    assert decided(models, **keys)[1]["action"] == action


@seeded(25)
@given(st.lists(st.integers(60, 190), min_size=4, max_size=4), st.none() | st.floats(0.4, 0.9))
def test_no_report_switches_past_its_own_gate_or_slice_finding(caught, least):
    models = {"a": sites(x=caught[0], y=caught[1]), "b": sites(x=caught[2], y=caught[3])}
    require = [{"metric": "recall", "min": least}] if least else []
    result = report(models, slices="site", require=require, metrics=["accuracy"])
    barred = [own for own in result["requirements"] if own["blocks"]]
    barred += [
        f for f in result["findings"] if (f["code"], f["model"]) == ("slice-regression", "b")
    ]
    assert not (barred and result["decision"]["action"] == "switch")


def test_recall_bought_with_false_alarms_is_weighed():
    call, decision = decided({"a": pumps(140, 4), "b": pumps(180, 204)}, context="recall-first")
    assert call == ("weigh", "b")
    assert "worth it if a miss costs more than 5.0 false alarms" in decision["text"]


def test_an_undecided_call_names_clear_losses_on_other_metrics():
    call, decision = decided({"a": pumps(150, 20), "b": pumps(152, 90)}, context="recall-first")
    assert call == ("undecided", "a")
    assert "b is clearly worse on precision and " in decision["text"]


@pytest.mark.parametrize(
    ("candidate", "call", "words"),
    [
        (pumps(200, 0), ("undecided", "a"), "b looks too good to be true"),
        (pumps(200, 800), ("keep", "a"), "b does not clearly beat a constant guess"),
        (pumps(150), ("keep", "a"), "b changes nothing"),
    ],
)
def test_a_candidate_that_more_rows_would_not_help(candidate, call, words):
    made, decision = decided({"a": pumps(150), "b": candidate})
    assert (made, decision["rows_needed"]) == (call, None)
    assert words in decision["text"]


def test_a_baseline_with_no_skill_is_replaced_though_its_figure_is_higher():
    call, decision = decided({"a": pumps(200, 800), "b": pumps(150)}, context="recall-first")
    assert call == ("switch", "b")
    assert "Unlike b, a does not clearly beat a constant guess." in decision["text"]


def test_a_lead_that_rests_on_undeclared_groups_is_undecided():
    random, patient = np.random.default_rng(0), np.arange(900) // 30
    actual = random.normal(30, 5, 900)

    def model(spread):
        errors = random.normal(0, spread, 30)[patient] + random.normal(0, 0.3, 900)
        return table(actual, actual + errors, patient_id=patient)

    result = report({"a": model(1.6), "b": model(1.2)})
    assert result["verdict"]["beats_baseline"] == ["b"]
    assert (result["decision"]["action"], result["decision"]["rows_needed"]) == ("undecided", None)
    assert "rows with the same patient_id" in result["decision"]["text"]


def test_there_is_no_action_without_two_models_that_have_skill(tmp_path):
    figures = tmp_path / "figures.json"
    figures.write_text('{"f1": 0.8}')
    reported = {"metrics_file": figures}
    for models, words in [
        ({"a": pumps(150)}, "Judge a by its own figures"),
        ({"a": pumps(100, 400), "b": pumps(50, 200)}, "Use neither model"),
        ({"a": reported, "b": reported}, "Ask for the predictions"),
        ({"a": pumps(150), "b": reported}, "b has only reported figures"),
    ]:
        call, decision = decided(models)
        assert call == ("none", None)
        assert words in decision["text"]


def versions():
    caught = [100, 104, 108, 112, 116, 120, 124, 128, 132, 190, 160, 140]
    return {f"v{number}": pumps(count) for number, count in enumerate(caught, 1)}


def test_among_many_models_the_call_is_on_the_candidate_and_names_a_better_one():
    call, decision = decided(versions(), baseline="v11", candidate="v12", metrics=["f1"])
    assert (call, decision["under_review"]) == (("keep", "v11"), "v12")
    assert "v10 is clearly better than both." in decision["text"]
    assert decision["may_be_best"] == ["v10"]


@pytest.mark.parametrize("candidate", [None, "v1"])
def test_with_no_candidate_apart_from_the_baseline_it_is_on_the_best_rival(candidate):
    assert decided(versions(), candidate=candidate, metrics=["f1"])[0] == ("switch", "v10")


def test_the_luckiest_of_many_rivals_needs_more_than_a_named_candidate():
    # Five more catches and no fewer give p = 0.025 by the score test.
    models = {f"m{place}": pumps(150 - place) for place in range(8)} | {"last": pumps(155)}
    assert decided(models, metrics=["accuracy"], candidate="last")[0] == ("switch", "last")
    call, decision = decided(models, metrics=["accuracy"])
    assert call == ("undecided", "m0")
    assert "among 8 rivals that could be luck" in decision["text"]


def test_may_be_best_drops_a_rival_at_alpha_over_the_number_of_rivals():
    # With n rows lost and none gained, z is the root of n. One-sided 0.05 / 4 is z = 2.24.
    models = {f"lost {n}": pumps(150 - n) for n in (0, 1, 5, 6, 30)}
    result = report(models, metrics=["accuracy"])
    assert result["decision"]["may_be_best"] == ["lost 0", "lost 1", "lost 5"]
    assert result["verdict"]["best"] == ["lost 0", "lost 1", "lost 5", "lost 6"]


def test_a_baseline_that_misses_the_requirement_too_is_said_to():
    require = [{"metric": "recall", "min": 0.9}]
    text = decided({"a": pumps(100), "b": pumps(160)}, require=require)[1]["text"]
    assert text.startswith("Keep a: b misses a requirement, and so does the baseline.")
    assert "a misses it too, at 0.50" in text
    assert "too" not in decided({"a": pumps(190), "b": pumps(160)}, require=require)[1]["text"]


def test_the_headline_points_at_a_rival_that_beats_both():
    models = {"a": pumps(120), "b": pumps(170), "c": pumps(80)}
    text = decided(models, candidate="c")[1]["text"]
    assert text.startswith("Keep a: c is clearly worse. Look at b instead.")
