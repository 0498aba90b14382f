"""The table of rules, on facts alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.evaluation.decision.rules import RULES, Facts, decide
from reportgen.text.decision.writing import WORDS
from tests.helpers import seeded

SAVES = {"preferred": True, "loses_no_more_than_matters": True}
ROWS = [
    ("nothing to compare", "none", {"comparable": False, "gate": "shut"}),
    ("misses a requirement", "keep", {"gate": "shut", "better": True}),
    ("blocked and no better", "keep", {"gate": "lacks rows", "worse": True}),
    ("requirement lacks rows", "undecided", {"gate": "lacks rows", "better": True}),
    ("shares no rows", "undecided", {"shares_no_rows": True, "better": True}),
    ("too good", "undecided", {"too_good": True, "better": True, "skill_is_wasted": True}),
    ("skill is wasted", "retune", {"skill_is_wasted": True, "no_labels_have_skill": True}),
    ("no skill anywhere", "none", {"no_labels_have_skill": True, "unfit": True}),
    ("held back by threshold", "retune", {"worse": True, "matched": "gain", "can_retune": True}),
    (
        "baseline can match",
        "retune",
        {"better": True, "matched": "loss", "can_retune_baseline": True},
    ),
    ("ranks worse", "keep", {"better": True, "matched": "loss", **SAVES}),
    ("rows are dependent", "undecided", {"better": True, "needs_independence": True}),
    ("lead may be threshold", "undecided", {"better": True, "matched": "unclear"}),
    ("loses on a test set", "weigh", {"better": True, "loses_on_a_test_set": True}),
    ("loses in a slice", "weigh", {"better": True, "loses_in_a_slice": True}),
    ("loses in a found slice", "weigh", {"better": True, "loses_in_a_found_slice": True}),
    ("depends on flags", "weigh", {"better": True, "matched": "mixed"}),
    ("trade-off", "weigh", {"better": True, "loses_on_guard": True}),
    ("better", "switch", {"better": True, "matched": "gain", "baseline_preferred": True}),
    ("as good and preferred", "switch", {"worse": True, "matched": "loss", **SAVES}),
    ("unfit", "keep", {"unfit": True, "qualifies": False, "better": True}),
    ("identical", "keep", {"identical": True}),
    ("worse", "keep", {"worse": True, "loses_in_a_slice": True}),
    ("gains too little", "keep", {"better": True, "gains_less_than_matters": True}),
    ("ties and is not preferred", "keep", {"baseline_preferred": True}),
    ("test sets disagree", "weigh", {"test_sets_disagree": True}),
    ("cannot tell", "undecided", {"worse": True, "preferred": True}),
]
# Facts that end the search early are rare, so that most draws reach the rules that can switch.
seldom, mostly = st.sampled_from([False] * 7 + [True]), st.sampled_from([True] * 3 + [False])
facts = st.builds(
    Facts,
    **{name: seldom for name, value in vars(Facts()).items() if value is False}
    | dict.fromkeys(["comparable", "qualifies", "better", *SAVES], mostly),
    gate=st.sampled_from(["open", "open", "open", "lacks rows", "shut"]),
    matched=st.sampled_from([None, "gain", "loss", "mixed", "unclear"]),
)


@pytest.mark.parametrize(("reason", "action", "known"), ROWS, ids=[row[0] for row in ROWS])
def test_each_rule_decides_its_case(reason, action, known):
    assert decide(Facts(**known))[:2] == (reason, action)


def test_every_rule_has_a_case_and_words():
    reasons = [rule.reason for rule in RULES]
    assert [reason for reason, _, _ in ROWS] == reasons
    assert list(WORDS) == reasons[1:]


@seeded(300)
@given(facts)
def test_nothing_switches_past_the_gate_or_a_loss_in_a_slice(known):
    for bar in ({"gate": "shut"}, {"gate": "lacks rows"}, {"loses_in_a_slice": True}):
        assert decide(Facts(**vars(known) | bar)).action != "switch"


@seeded(300)
@given(facts)
def test_a_switch_needs_a_lead_that_holds_at_equal_flags_or_a_saving(known):
    if decide(known).action == "switch":
        holds = known.better and known.matched in ("gain", None)
        assert holds or (known.preferred and known.loses_no_more_than_matters)
        assert known.qualifies
        assert not any([known.too_good, known.needs_independence, known.loses_on_guard])
