"""The action, as a pure function of plain facts. docs/statistics.md has the same table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Action = Literal["switch", "keep", "retune", "weigh", "undecided", "none"]
Gate = Literal["open", "lacks rows", "shut"]
# Against the baseline, where both flag as many rows. It is `mixed` if that depends on how many.
Matched = Literal["gain", "loss", "mixed", "unclear"]


@dataclass(frozen=True, kw_only=True)
class Facts:
    """What is known of the model under review against the baseline. The defaults say nothing."""

    # There are two models, and both have predictions.
    comparable: bool = True
    gate: Gate = "open"
    # Of every model, and not only these two.
    no_labels_have_skill: bool = False
    skill_is_wasted: bool = False
    # It has no skill, or misses its target.
    unfit: bool = False
    # It has skill, meets its target, and has enough rows behind its deciding metric.
    qualifies: bool = True
    shares_no_rows: bool = False
    too_good: bool = False
    identical: bool = False
    # Clearly, on the deciding metric. It is also better where the baseline alone is unfit.
    better: bool = False
    worse: bool = False
    # Surely, by the interval.
    gains_less_than_matters: bool = False
    loses_no_more_than_matters: bool = False
    loses_more_than_matters: bool = False
    # On the measure of `prefer`.
    preferred: bool = False
    baseline_preferred: bool = False
    matched: Matched | None = None
    # Another threshold would clearly help it, or the baseline.
    can_retune: bool = False
    can_retune_baseline: bool = False
    # What its interval shows is undone by dependence between rows that nobody declared.
    needs_independence: bool = False
    matched_needs_independence: bool = False
    # Clear losses that no requirement accepts.
    loses_on_a_test_set: bool = False
    loses_in_a_slice: bool = False
    loses_in_a_found_slice: bool = False
    loses_on_guard: bool = False
    # It clearly gains on one test set, and clearly loses on another.
    test_sets_disagree: bool = False

    @property
    def leads(self) -> bool:
        return self.qualifies and self.better and not self.gains_less_than_matters

    @property
    def saves(self) -> bool:
        """It is as good, for all that matters, and is preferred."""
        flattered = self.leads and self.matched == "loss"
        as_good = self.loses_no_more_than_matters and not flattered
        return self.qualifies and self.preferred and as_good

    @property
    def earns(self) -> bool:
        return self.leads or self.saves

    @property
    def leads_by_threshold(self) -> bool:
        return self.leads and not self.saves and self.matched in ("loss", "unclear")

    @property
    def held_back_by_threshold(self) -> bool:
        gains = self.matched == "gain" and not self.matched_needs_independence
        return gains and self.can_retune and not self.earns

    @property
    def shows_a_gap(self) -> bool:
        return self.earns or self.worse or self.matched == "gain"

    @property
    def surely_worse(self) -> bool:
        """A preferred model may lose a little, if `matters` allows it."""
        return self.worse and (self.loses_more_than_matters or not self.preferred)

    @property
    def gains_too_little(self) -> bool:
        return self.gains_less_than_matters and not self.preferred

    @property
    def ruled_out(self) -> bool:
        """More rows would not make it earn a switch."""
        as_it_runs = self.unfit or self.surely_worse or self.gains_too_little
        return as_it_runs and not (self.held_back_by_threshold or self.needs_independence)


class Rule(NamedTuple):
    reason: str
    action: Action
    fits: Callable[[Facts], bool]


RULES = (
    Rule("nothing to compare", "none", lambda f: not f.comparable),
    Rule("misses a requirement", "keep", lambda f: f.gate == "shut"),
    Rule("blocked and no better", "keep", lambda f: f.gate == "lacks rows" and f.ruled_out),
    Rule("requirement lacks rows", "undecided", lambda f: f.gate == "lacks rows"),
    Rule("shares no rows", "undecided", lambda f: f.shares_no_rows),
    Rule("too good", "undecided", lambda f: f.too_good),
    Rule("skill is wasted", "retune", lambda f: f.skill_is_wasted),
    Rule("no skill anywhere", "none", lambda f: f.no_labels_have_skill),
    Rule("held back by threshold", "retune", lambda f: f.held_back_by_threshold),
    Rule("baseline can match", "retune", lambda f: f.leads_by_threshold and f.can_retune_baseline),
    Rule("ranks worse", "keep", lambda f: f.leads_by_threshold and f.matched == "loss"),
    Rule("rows are dependent", "undecided", lambda f: f.needs_independence and f.shows_a_gap),
    Rule("lead may be threshold", "undecided", lambda f: f.leads_by_threshold),
    Rule("loses on a test set", "weigh", lambda f: f.earns and f.loses_on_a_test_set),
    Rule("loses in a slice", "weigh", lambda f: f.earns and f.loses_in_a_slice),
    Rule("loses in a found slice", "weigh", lambda f: f.earns and f.loses_in_a_found_slice),
    Rule("depends on flags", "weigh", lambda f: f.matched == "mixed" and not f.unfit),
    Rule("trade-off", "weigh", lambda f: f.earns and f.loses_on_guard),
    Rule("better", "switch", lambda f: f.leads and f.matched in ("gain", None)),
    Rule("as good and preferred", "switch", lambda f: f.saves),
    Rule("unfit", "keep", lambda f: f.unfit),
    Rule("identical", "keep", lambda f: f.identical),
    Rule("worse", "keep", lambda f: f.surely_worse),
    Rule("gains too little", "keep", lambda f: f.gains_too_little),
    Rule("ties and is not preferred", "keep", lambda f: f.baseline_preferred and f.qualifies),
    Rule("test sets disagree", "weigh", lambda f: f.test_sets_disagree),
    Rule("cannot tell", "undecided", lambda f: True),
)


def decide(facts: Facts) -> Rule:
    """The first rule that fits."""
    return next(rule for rule in RULES if rule.fits(facts))
