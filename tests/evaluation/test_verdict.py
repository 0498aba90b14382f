"""The six outcomes, and the sentences that tell them."""

from pathlib import Path

import numpy as np
import pytest

import reportgen
from tests.helpers import amounts, confused, flagging, report, said, scored, table

CONFIGS = Path(__file__).parents[2] / "configs"


def three_classes(right):
    """Gets this many of each class's 100 rows right. The rest go to the next class."""
    actual = np.repeat([0, 1, 2], 100)
    return table(actual, np.where(np.arange(300) % 100 < right, actual, (actual + 1) % 3))


def guessing():
    return confused([[34, 33, 33]] * 3, labels=[0, 1, 2])


def unrelated(seed):
    return table(amounts()["y_true"], np.random.default_rng(seed).normal(30, 3, 300))


WEAK = {"binary": flagging(60, 20), "multiclass": three_classes(60), "regression": amounts(3, 1)}
STRONG = {"binary": flagging(90, 10), "multiclass": three_classes(90), "regression": amounts(1, 2)}
CLOSE = {
    "binary": flagging(89, 10),
    "multiclass": three_classes(89),
    "regression": amounts(1.05, 3),
}
USELESS = {
    "binary": (flagging(50, 50), flagging(100, 100)),
    "multiclass": (guessing(), guessing().assign(y_pred=0)),
    "regression": (unrelated(1), amounts().assign(y_pred=30.25)),
}
each_task = pytest.mark.parametrize("task", WEAK)


def verdict(*frames, **config):
    return report(dict(zip("abcd", frames, strict=False)), **config)["verdict"]


def standing(found):
    return found["outcome"], found["leader"], found["best"], found["beats_baseline"]


@each_task
def test_single_model(task):
    assert standing(verdict(STRONG[task])) == ("single-model", "a", ["a"], [])


@each_task
def test_no_skill(task):
    found = verdict(*USELESS[task])
    assert standing(found) == ("no-skill", None, [], [])
    assert found["text"].startswith("No model does better than a trivial one.")


@each_task
def test_winner(task):
    found = verdict(WEAK[task], STRONG[task])
    assert standing(found) == ("winner", "b", ["b"], ["b"])
    assert found["text"].startswith("Choose b:")


@each_task
def test_the_baseline_can_win(task):
    found = verdict(STRONG[task], WEAK[task])
    assert standing(found) == ("winner", "a", ["a"], [])
    assert found["text"].startswith("Keep a:")


@each_task
def test_tie(task):
    found = verdict(WEAK[task], STRONG[task], CLOSE[task])
    assert standing(found) == ("tie", "b", ["b", "c"], ["b", "c"])
    assert found["text"].startswith("b and c both beat a.")


@each_task
def test_inconclusive(task):
    found = verdict(CLOSE[task], STRONG[task])
    assert standing(found) == ("inconclusive", "b", ["b", "a"], [])
    assert "could reliably show only a gap of about" in found["text"]
    assert "equal" not in found["text"]


def test_a_trade_off_for_recall_gives_both_counts_and_the_break_even():
    found = verdict(
        *(flagging(*own, negatives=900) for own in [(70, 10), (90, 146)]), context="recall-first"
    )
    assert standing(found) == ("trade-off", "b", ["b"], ["b"])
    assert (
        "b catches 20 more of the 100 positive rows than a, and raises 136 more false alarms."
        in found["text"]
    )
    assert "Its recall is 20.0 points higher" in found["text"]
    assert f"but its precision is {100 * (70 / 80 - 90 / 236):.1f} points lower" in found["text"]
    assert "worth it if a miss costs more than 6.8 false alarms" in found["text"]


def test_a_trade_off_for_precision():
    found = verdict(flagging(90, 20), flagging(40, 0), context="precision-first")
    assert found["outcome"] == "trade-off"
    assert (
        "50 fewer of the 100 positive rows than a, and raises 20 fewer false alarms"
        in found["text"]
    )
    assert "worth it if a false alarm costs more than 2.5 misses" in found["text"]


def test_a_trade_off_among_three_classes_counts_by_class():
    cautious = confused([[20, 0, 30], [0, 20, 30], [0, 0, 400]])
    eager = confused([[48, 0, 2], [0, 45, 5], [60, 60, 280]])
    found = verdict(cautious, eager, context="recall-first")
    assert standing(found) == ("trade-off", "b", ["b"], ["b"])
    assert "b makes 67 more errors than a: 127 against 60 in 500 rows." in found["text"]
    assert "28 more of “bird”, 25 more of “cat” and 120 fewer of “dog”" in found["text"]


def test_a_loss_on_the_guard_with_fewer_errors_is_a_win_that_states_it():
    found = verdict(flagging(50, 0), flagging(95, 20), context="recall-first")
    assert found["outcome"] == "winner"
    assert f"but its precision is {100 * 20 / 115:.1f} points lower" in found["text"]


def test_a_trade_off_may_be_against_a_model_other_than_the_baseline():
    found = verdict(flagging(60, 30), flagging(95, 45), flagging(80, 2), context="recall-first")
    assert standing(found)[:2] == ("trade-off", "b")
    assert (
        "15 more of the 100 positive rows than c, and raises 43 more false alarms" in found["text"]
    )
    assert "more than 2.9 false alarms" in found["text"]


def test_on_different_rows_error_rates_decide_a_trade_off_and_not_counts():
    small, large = flagging(50, 0), flagging(950, 200, 1000, 1000)
    assert verdict(small, large, context="recall-first", paired=False)["outcome"] == "winner"


def test_on_different_rows_the_break_even_is_for_the_leaders_mix_of_classes():
    # On b's rows, a's rates would make 30 misses and 9 false alarms.
    a, b = flagging(140, 2, 200, 200), flagging(90, 145, 100, 900)
    found = verdict(a, b, context="recall-first", paired=False)
    assert "worth it if a miss costs more than 6.8 false alarms" in found["text"]
    assert "only if their test rows come from the same population" in found["text"]


def test_regression_counts_in_the_targets_units():
    actual = np.arange(200) + 0.5
    signs = np.resize([1, -1], 200)
    models = (table(actual, actual + signs * np.linspace(0, 2 * size, 200)) for size in (8, 3))
    assert "b is off by 3.00 on average, and a by 8.00." in verdict(*models)["text"]


def test_an_error_with_a_huge_interval_is_not_rounded_to_nothing():
    assert "a is off by 3.5 on average" in verdict(table([0.5, 1.5], [0.5, 8.5]))["text"]


def test_where_bias_decides_the_sentence_is_about_its_size():
    found = verdict(amounts(0.5, 1, shift=-2), amounts(0.5, 1, shift=1.5), decide_by="bias")
    sizes = [
        abs((own["y_pred"] - own["y_true"]).mean())
        for own in (amounts(0.5, 1, shift=-2), amounts(0.5, 1, shift=1.5))
    ]
    assert standing(found) == ("winner", "b", ["b"], ["b"])
    assert f"b’s bias is {sizes[0] - sizes[1]:.2f} closer to zero" in found["text"]


def test_flagging_everything_does_not_lead_on_recall():
    found = verdict(flagging(60, 10), flagging(85, 12), flagging(100, 100), context="recall-first")
    assert standing(found) == ("winner", "b", ["b"], ["b"])
    assert "clearly the best of those that qualify" in found["text"]
    assert "c cannot lead: not clearly better than a trivial model." in found["text"]


def test_a_few_lucky_flags_do_not_lead_on_precision():
    found = verdict(flagging(9, 0), flagging(80, 10), context="precision-first")
    assert found["leader"] == "b"
    assert "a cannot lead: the precision rests on fewer than 10 rows." in found["text"]


def test_the_leaders_figures_are_given_where_the_baseline_has_none():
    found = verdict(flagging(0, 0), flagging(80, 20), context="precision-first")
    wilson = "0.800 (95% interval 0.711 to 0.867)"
    assert f"Its precision is {wilson}, and its recall is {wilson}" in found["text"]


def test_a_model_that_cannot_be_measured_is_told_why():
    margins = scored(seed=1).eval("y_score = y_score * 9 - 4")
    found = verdict(scored(), margins, decide_by="f1")
    assert "b cannot lead: the F1 cannot be computed (the model has no predicted" in found["text"]
    assert standing(found) == ("inconclusive", "a", ["a", "b"], [])
    assert found["text"].startswith("a leads, but b could not be compared on F1.")


def test_one_wild_prediction_does_not_keep_a_model_among_the_best():
    wild = amounts(seed=1)
    wild.loc[0, "y_pred"] = 1e6
    assert standing(verdict(wild, amounts()))[:3] == ("winner", "b", ["b"])


def test_skill_is_not_beating_the_commonest_class_on_accuracy():
    found = verdict(flagging(40, 200, positives=50, negatives=950))
    assert found["leader"] == "a"


def test_too_few_rows_are_not_called_no_skill():
    found = verdict(flagging(3, 1, 4, 4), flagging(2, 1, 4, 4))
    assert standing(found) == ("inconclusive", None, [], [])


def test_a_constant_has_no_skill_at_any_size():
    assert verdict(flagging(2, 2, 2, 2), flagging(0, 0, 2, 2))["outcome"] == "no-skill"


def test_where_only_the_labels_lack_skill_the_threshold_is_blamed():
    timid = [scored(seed=seed).eval("y_score = y_score / 3") for seed in (1, 2)]
    found = verdict(*timid)
    assert found["outcome"] == "no-skill"
    assert "The scores of a and b do have skill: the threshold wastes it." in found["text"]
    assert verdict(*timid, decide_by="roc_auc")["leader"] is not None


def test_of_two_weak_models_the_one_that_just_shows_skill_is_no_winner():
    found = verdict(flagging(62, 50), flagging(65, 50))
    assert standing(found)[:3] == ("inconclusive", "b", ["b", "a"])
    assert found["text"].startswith("b leads, but this test set cannot rule out a.")


def test_rivals_stay_in_best_by_bonferronis_correction():
    # Five rows one way and none the other give p = 0.025: below 0.05, above 0.05 / 3.
    pair = flagging(85, 10), flagging(90, 10)
    assert standing(verdict(*pair, decide_by="accuracy"))[:3] == ("winner", "b", ["b"])
    found = verdict(*pair, flagging(89, 10), decide_by="accuracy")
    assert standing(found) == ("inconclusive", "b", ["b", "c", "a"], [])
    assert "With 3 models to compare, b’s lead over a is too small to rule it out." in found["text"]


def test_beating_the_baseline_takes_holms_correction():
    # Four rows one way give p = 0.046, which passes only once a stronger model has.
    baseline, slightly = flagging(80, 10), flagging(84, 10)
    with_strong = verdict(baseline, slightly, flagging(99, 10), decide_by="accuracy")
    with_equal = verdict(baseline, slightly, flagging(81, 10), decide_by="accuracy")
    assert (with_strong["beats_baseline"], with_equal["beats_baseline"]) == (["c", "b"], [])


def test_the_examples_that_differ_only_in_context_pick_different_models():
    for_recall, for_precision = (
        reportgen.build(CONFIGS / f"{context}-first.yaml").to_dict()
        for context in ("recall", "precision")
    )
    assert for_recall["inputs"] == for_precision["inputs"]
    (one,), (other,) = for_recall["verdict"]["best"], for_precision["verdict"]["best"]
    assert one != other


def test_skill_is_judged_on_the_loss_that_decides():
    random = np.random.default_rng(0)
    signal = 3 + 0.5 * random.normal(size=2000)
    actual = np.exp(signal + 1.2 * random.normal(size=2000))
    of_mean, of_log = table(actual, np.exp(signal + 0.72)), table(actual, np.exp(signal))
    assert standing(verdict(of_mean, of_log, decide_by="rmsle"))[:2] == ("winner", "b")


def test_with_costs_the_trivial_model_is_the_cheapest_constant():
    models = {"a": flagging(60, 50, 100, 900), "b": flagging(30, 50, 100, 900)}
    result = report(models, costs={"false_negative": 500, "false_positive": 20})
    assert result["trivial"]["expected_cost"]["value"] == 900 * 20 / 1000
    assert result["verdict"]["text"].startswith("a leads, but costs more than using no model.")
    assert "Always answering “1” would cost less than a: 18.0" in result["verdict"]["text"]


def shifted_validation(separation, seed):
    tested = scored(separation, seed, rows=2000)
    held_out = scored(separation, seed + 1, rows=2000, first_id=5000)
    return {"file": tested.eval("y_score = y_score ** 4"), "validation": held_out}


@pytest.mark.parametrize("guarantee", [False, True])
def test_no_threshold_is_promised_where_the_test_rows_refute_it(guarantee):
    models = {"a": shifted_validation(1, 0), "b": shifted_validation(2.5, 2)}
    result = report(models, threshold_for={"recall": 0.9, "guarantee": guarantee})
    text = result["verdict"]["text"]
    assert text.startswith("b leads, but falls clearly short of the recall target.")
    assert "confidence" not in text
    assert "contradict the safe threshold of b" in said(result, "target-unreachable")


def test_the_safe_threshold_comes_with_its_price():
    frame = scored()
    result = report(frame, threshold_for={"recall": 0.8})
    flagged = frame[frame["y_score"] >= result["models"][0]["safe_threshold"]]
    assert f"where its precision is {flagged['y_true'].mean():.3f}." in result["verdict"]["text"]


@pytest.mark.parametrize(("caught", "leader"), [(95, None), (96, "a")])
def test_labels_alone_must_show_a_guaranteed_target(caught, leader):
    # At a true recall of 0.9, 95 or more of 100 has probability 0.058, and 96 or more 0.024.
    found = verdict(flagging(caught, 10), threshold_for={"recall": 0.9, "guarantee": True})
    assert found["leader"] == leader
