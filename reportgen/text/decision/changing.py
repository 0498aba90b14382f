"""The words for each rule that calls for a change: `switch`, `retune` and `weigh`."""

from dataclasses import replace

from reportgen.evaluation.operating_point import Retuning
from reportgen.evaluation.results import Sentence
from reportgen.text import found_slices, test_sets
from reportgen.text.decision import evidence
from reportgen.text.decision.draft import Draft, IfRoom, Line, at_least_first
from reportgen.text.decision.statements import Statements
from reportgen.text.phrases import spoken, where
from reportgen.text.sentences import Part, say, with_pronoun
from reportgen.words import counted, number, percent, printable, quote


def better(s: Statements) -> Draft:
    case, comparison, doubts = s.case, s.comparison(), s.doubts()
    if not case.beats_baseline:
        comparison, doubts = [s.counts(), s.unfit_baseline()], []
    if isinstance(comparison[0], Sentence):
        comparison[0] = with_pronoun(comparison[0], case.model)
    holds = say("The lead holds when both flag equally many.") if case.matched else None
    met = evidence.requirements_met(case.assessment.judgements)
    lines = [
        *comparison,
        *(IfRoom(holds), s.thresholds(), s.price(), s.better_models(), *at_least_first(*doubts)),
        *map(IfRoom, (s.other_metrics(-1), met, s.close_rivals())),
    ]
    return Draft(say("Switch to {}.", case.model), lines, case.model)


def as_good_and_preferred(s: Statements) -> Draft:
    case = s.case
    lines: list[Line] = [s.sameness()]
    if not case.identical:
        sure = say("Any loss is surely under the {} that would matter.", s.matters())
        lines = [*s.comparison(by_disagreement=True), sure]
    if case.facts.matched == "loss":
        lines.append(s.at_equal_flags())
    met = evidence.requirements_met(case.assessment.judgements)
    closing = s.thresholds(), s.better_models(), IfRoom(s.guard_loss()), IfRoom(met)
    headline = say("Switch to {}: it is good enough, and better on {}.", case.model, s.preferred)
    return Draft(headline, [s.preference(), *lines, *closing], case.model)


def _retune(s: Statements, retuning: Retuning | None, *reasons: Line) -> Draft:
    assert retuning
    model, threshold = s.case.board.named(retuning.model), retuning.threshold
    assert model
    headline = say("Run {} at threshold {}.", model, threshold.text)
    after = s.case.once_retuned if retuning is s.case.retuning else None
    loss = replace(s, case=after).slice_loss() if after else None
    cautions: list[Line] = [loss, s.better_models(), IfRoom(s.price())]
    if after and loss:
        part = after.slice_losses[0].part
        template = "Run {} at threshold {}, if you can accept a loss {}."
        headline = say(template, model, threshold.text, where(part))
    if model is s.case.baseline:
        headline = say("Keep {}, and move its threshold to {}.", model, threshold.text)
    if model is not s.case.model:
        cautions = [s.better_models()]
    check: Line = IfRoom(
        say("That threshold was chosen on these {}: check it on others.", s.wording.unit[1])
    )
    if s.case.assessment.judgements:
        check = say("Check the requirements again at that threshold.")
    lines = *reasons, s.wording.retuned(retuning), *cautions, check
    return Draft(headline, lines, model, threshold.value)


def skill_is_wasted(s: Statements) -> Draft:
    retuning = s.case.rescue
    assert retuning
    model = s.case.board.named(retuning.model)
    assert model
    waste = say("As they run now, no model clearly beats a constant guess.")
    skill = say("{}’s scores do have skill, which its threshold wastes.", model)
    return _retune(s, retuning, waste, skill, evidence.thresholds(s.wording, [model]))


def held_back_by_threshold(s: Statements) -> Draft:
    case = s.case
    why = say("{} is better than {}, but its threshold hides that.", case.model, case.baseline)
    return _retune(s, case.retuning, why, s.thresholds(), s.at_equal_flags())


def baseline_can_match(s: Statements) -> Draft:
    case = s.case
    name = evidence.explained(s.wording, case.metric)
    why = say("{} leads on {} only through its threshold.", case.model, name)
    if not case.beats_baseline:
        why = say("As it runs now, {} {}.", case.baseline, s.flaw(case.baseline))
    return _retune(s, case.retuning, why, s.thresholds(), s.at_equal_flags())


def _weigh(s: Statements, why: Part, *lines: Line) -> Draft:
    headline = say("Weigh {} against {}: {}.", s.case.model, s.case.baseline, why)
    closing = s.thresholds(), s.better_models(), IfRoom(s.price())
    return Draft(headline, [*lines, *closing], s.case.model)


def _better_but_worse(s: Statements, overall: str, place: str) -> str:
    how = overall if s.case.facts.leads else f"on {s.preferred}"
    return f"it is better {how}, but worse {place}"


def _times(factor: float) -> str:
    return number(factor, 1 if factor < 10 else 0)


def loses_in_a_slice(s: Statements) -> Draft:
    case, part, many = s.case, s.case.slice_losses[0].part, s.wording.unit[1]
    column, those = printable(part.column), f"those {many}"
    if case.losing_slices[1:]:
        those = f"the {many} in the {len(case.losing_slices)} losing slices of {column}"
    price = say("Switch only if {} can bear that.", those)
    if case.facts.leads and (weight := case.slice_break_even()):
        template = "The gain outweighs that, unless each of {} counts as over {} others."
        price = say(template, those, _times(weight))
    why = _better_but_worse(s, "overall", where(part))
    return _weigh(s, why, *s.comparison(), s.slice_loss(), price)


def loses_in_a_found_slice(s: Statements) -> Draft:
    searched, found = s.case.found_losses[0]
    within = f" on {quote(searched.test_set)}" if searched.test_set else ""
    why = _better_but_worse(s, "overall", found_slices.where(found.conditions) + within)
    rows = counted(found.inside[0].rows, *s.wording.unit)
    price = say("A search found those {}. Switch only if they can bear a loss.", rows)
    return _weigh(s, why, *s.comparison(), price)


def loses_on_a_test_set(s: Statements) -> Draft:
    case, claims, losses = s.case, s.case.claims, s.case.losing_test_sets
    assert claims
    those = quote(losses[0]) if len(claims.losses) == 1 else "each losing set"
    price = say("Switch only if you can bear that.")
    if claims.break_even:
        template = "The gain outweighs that, unless {} should count over {} times as much."
        price = say(template, those, _times(claims.break_even))
    sides = say("It is {}.", test_sets.describe_disagreement(claims, case.metric, losses))
    why = _better_but_worse(s, "on average", f"on {test_sets.named(losses)}")
    return _weigh(s, why, *s.comparison(), sides, price)


def test_sets_disagree(s: Statements) -> Draft:
    case, claims = s.case, s.case.claims
    assert claims
    sides = test_sets.describe_disagreement(claims, case.metric, claims.losses)
    call = say("Choose by which test set is more like the use that you plan.")
    lines = say("{} is {}.", case.model, sides), s.counts(), IfRoom(s.sureness()), call
    return _weigh(s, "the test sets disagree", *lines)


def depends_on_flags(s: Statements) -> Draft:
    case = s.case
    assert case.matched
    few, many = sorted(case.matched.points, key=lambda point: point.flagged)
    both = s.wording.at_equal_flags(case.model, case.baseline, [few, many])
    # Where the line between the two gaps crosses zero.
    near, far = (abs(point.caught - point.caught_by_baseline) for point in (few, many))
    even = few.flagged + (many.flagged - few.flagged) * near / (near + far)
    side = "fewer" if few.clear_gain > 0 else "more"
    flags = counted(float(f"{even:.2g}"), *s.wording.unit)
    if case.claims:
        flags = f"{percent(even / few.rows)} of {s.wording.unit[1]}"
    price = say("Switch if you will flag {} than roughly {}.", side, flags)
    return _weigh(s, "which is better depends on how many you flag", both, price)


def trade_off(s: Statements) -> Draft:
    case, guard = s.case, s.case.board.choice.guard
    assert guard
    gains = spoken(case.metric) if case.facts.leads else s.preferred
    even = s.wording.break_even(case.model, case.baseline)
    lines = s.counts(), say("{}", even) if even else None, s.sureness(), IfRoom(s.guard_loss())
    return _weigh(s, f"it gains on {gains}, and loses on {spoken(guard)}", *lines)
