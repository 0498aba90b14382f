"""Cases in which the deciding metric, taken as measured, would lead to the wrong action."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score

import reportgen
from tests.helpers import flagging

ROWS = 4000
_random = np.random.default_rng(0)
SICK = (_random.random(ROWS) < 0.3) * 1
NOISE = _random.normal(size=(2, ROWS))
SITE = np.where(np.arange(ROWS) % 10 == 0, "B", "A")


def scores(separation, shift=0.0, noise=0):
    return expit(separation * (NOISE[noise] + separation * (SICK - 0.5)) + shift)


def model(score, **columns):
    return pd.DataFrame({"actual": SICK, "score": score, **columns})


def decision(old, new, **config):
    return reportgen.compare({"old": old, "new": new}, **config).decision


def test_a_baseline_one_row_over_the_budget_is_not_given_up_for_a_far_worse_model():
    top = scores(2.5) >= np.sort(scores(2.5))[-501]
    old = pd.DataFrame({"actual": SICK, "predicted": top * 1})
    assert decision(old, model(scores(1, noise=1)), threshold_for={"flagged": 500}).action == "keep"


def test_a_threshold_that_misses_the_target_does_not_undo_a_better_roc_auc():
    old, keys = {"file": model(scores(2.5)), "threshold": 0.9}, {"decide_by": "roc_auc"}
    found = decision(old, model(scores(1, noise=1)), threshold_for={"recall": 0.9}, **keys)
    assert found.action == "keep"


def test_breaking_ties_at_random_earns_no_switch():
    levels = np.searchsorted(np.quantile(scores(2.5), [0.5, 0.85, 0.97]), scores(2.5))
    tied = np.array([0.02, 0.3, 0.9, 0.97])[levels]
    jittered = model(tied + 1e-4 * expit(NOISE[1]))
    assert decision(model(tied), jittered, threshold_for={"flagged": 0.1}).action == "undecided"


def test_no_threshold_is_offered_that_breaks_the_budget():
    old = model(np.round(scores(2.5) * 5) / 5)
    assert (old["score"] == 1).mean() > 0.15
    assert (
        decision(old, model(scores(1.9, noise=1)), threshold_for={"flagged": 0.1}).threshold is None
    )


def test_a_gain_at_equal_flags_must_matter_too():
    old, new = (
        model(expit(2 * (NOISE[0] + d * (SICK - 0.5)) + s)) for d, s in ((2, -5), (2.1, -1))
    )
    assert decision(old, new).action == "switch"
    found = decision(old, new, matters=0.05)
    assert (found.action, found.model) == ("retune", "old")


@pytest.mark.parametrize(
    ("context", "there", "lost"),
    [("precision-first", 0.01, "recall"), ("recall-first", 0.99, "precision")],
)
def test_one_answer_for_a_whole_slice_is_a_loss_there(context, there, lost):
    old = model(scores(1.5), site=SITE)
    new = model(np.where(SITE == "B", there, scores(3, noise=1)), site=SITE)
    found = decision(old, new, slices=["site"], context=context)
    assert found.action == "weigh"
    assert f"where site is “B”, its {lost} is" in found.text


@pytest.mark.parametrize(("wrong", "action"), [(28, "weigh"), (5, "switch")])
def test_a_small_slice_counts_where_its_loss_is_beyond_doubt(wrong, action):
    site, rows = np.where(np.arange(ROWS) < 28, "B", "A"), np.arange(ROWS)
    old, new = (
        pd.DataFrame({"actual": SICK, "predicted": SICK ^ errs, "site": site})
        for errs in (rows > 3000, (rows < wrong) | (rows > 3700))
    )
    assert decision(old, new, slices=["site"], decide_by="accuracy").action == action


def test_a_fold_with_no_positive_in_a_slice_does_not_hide_the_loss():
    fold = np.arange(ROWS) // 800
    fold[(SITE == "B") & (SICK == 1) & (fold == 3)] = 4
    missed = np.where((SITE == "B") & (SICK == 1), 0.01, scores(3.5, noise=1))
    old, new = (model(score, site=SITE, k=fold) for score in (scores(1), missed))
    found = decision(old, new, slices=["site"], context="recall-first", columns={"fold": "k"})
    assert found.action == "weigh"


def test_a_loss_in_a_slice_is_measured_at_the_threshold_on_offer():
    old, timid = scores(1.5, -1), expit(3 * NOISE[1] + 9 * (SICK - 0.5) * (SITE == "A") - 7)
    found = decision(model(old, site=SITE), model(timid, site=SITE), slices=["site"])
    assert found.action == "retune"
    assert "if you can accept a loss where site is “B”." in found.text
    there = SITE == "B"
    before, after = (
        f1_score(SICK[there], f[there]) for f in (old >= 0.5, timid >= found.threshold)
    )
    assert f"its F1 is {100 * (before - after):.1f} points worse" in found.text


def test_no_threshold_is_offered_at_which_a_requirement_fails():
    old, new = model(scores(1.5, 0.5)), model(scores(3, -6, noise=1))
    assert decision(old, new, context="recall-first").action == "retune"
    require = [{"metric": "precision", "min": 0.9}]
    assert decision(old, new, context="recall-first", require=require).action == "keep"


def test_a_leak_is_not_retuned():
    found = decision(model(scores(1, -8)), model(0.1 + 0.2 * SICK + 0.01 * expit(NOISE[1])))
    assert found.text.startswith("Keep old for now: new looks too good to be true.")


def test_a_gain_at_equal_flags_must_survive_undeclared_groups():
    patient, skill = np.arange(ROWS) // 200, np.tile([3.2, 0.4], 10)
    old = model(expit(NOISE[0] + 1.2 * (SICK - 0.5)))
    new = model(expit(NOISE[1] + skill[patient] * (SICK - 0.5) - 1.5))
    assert decision(old, new).action == "retune"
    found = decision(old.assign(patient=patient), new.assign(patient=patient))
    assert found.text.startswith("Keep old for now: the rows that tested new are not independent.")


@pytest.mark.parametrize("columns", [{"rep": 1500}, {"fold": 100}])
def test_classes_that_may_be_repeats_earn_no_switch(columns):
    order = np.concatenate([np.random.default_rng(n).permutation(1500) for n in range(2)])
    marks = {name: np.arange(3000) // size for name, size in columns.items()}
    old, new = (
        flagging(caught, 50, 500, 1000).drop(columns="id").iloc[order].reset_index(drop=True)
        for caught in (400, 420)
    )
    assert decision(old, new).action == "switch"
    assert "tested several times" in decision(old.assign(**marks), new.assign(**marks)).text


def test_the_luckiest_of_many_cheap_models_must_be_surer_to_be_good_enough():
    def cheap(size):
        # Each errs on 12 of 2,000 rows more than the baseline: 0.6 points, and at most 1.05.
        return {"file": flagging(888, 100, 1000, 1000), "measures": {"mb": size}}

    full = {"full": {"file": flagging(900, 100, 1000, 1000), "measures": {"mb": 100}}}
    keys = {"matters": 0.011, "prefer": "mb", "decide_by": "accuracy"}
    assert reportgen.compare(full | {"q": cheap(9)}, **keys).decision.action == "switch"
    many = full | {f"q{size}": cheap(size) for size in range(12)}
    assert reportgen.compare(many, **keys).decision.action == "undecided"
