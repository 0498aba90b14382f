"""The words for each rule that can decide between two models."""

from collections.abc import Callable
from dataclasses import replace

from reportgen.evaluation.decision.measures import preferred_measure
from reportgen.evaluation.operating_point import Retuning
from reportgen.evaluation.results import Sentence
from reportgen.text import phrases, requirements
from reportgen.text.decision import evidence
from reportgen.text.decision.draft import Draft, Line, Optional
from reportgen.text.decision.evidence import Statements
from reportgen.text.phrases import spoken
from reportgen.text.sentences import Part, say
from reportgen.words import counted, number, printable, quote

Ruling = Callable[[Statements], Draft]
# By the reason of the rule.
RULINGS: dict[str, Ruling] = {}


def ruling(*reasons: str) -> Callable[[Ruling], Ruling]:
    def register(write: Ruling) -> Ruling:
        RULINGS.update(dict.fromkeys(reasons, write))
        return write

    return register


def _closing(s: Statements) -> list[Line]:
    return [s.thresholds(), s.better_models()]


def _keep(s: Statements, why: Part, *lines: Line) -> Draft:
    headline = say("Keep {}: {} {}.", s.case.baseline, s.case.model, why)
    return Draft(headline, [*lines, *_closing(s)], s.case.baseline)


def _wait(s: Statements, why: Part, *lines: Line) -> Draft:
    headline = say("Keep {} for now: {}.", s.case.baseline, why)
    return Draft(headline, [*lines, *_closing(s)], s.case.baseline)


def _weigh(s: Statements, why: Part, *lines: Line) -> Draft:
    headline = say("Weigh {} against {}: {}.", s.case.model, s.case.baseline, why)
    return Draft(headline, [*lines, *_closing(s)], s.case.model)


def _retune(s: Statements, retuning: Retuning, *lines: Line) -> Draft:
    model, threshold = s.case.board.named(retuning.model), retuning.threshold
    assert model
    if model is s.case.baseline:
        headline = say("Keep {}, and move its threshold to {}.", model, threshold.text)
    else:
        headline = say("Run {} at threshold {}.", model, threshold.text)
    return Draft(headline, lines, model, threshold.value)


def _first_then_optional(*sentences: Sentence | None) -> list[Line]:
    said = list(filter(None, sentences))
    return [*said[:1], *map(Optional, said[1:])]


def _others_blocking(s: Statements) -> Sentence | None:
    others = len(s.case.blocking) - 1
    text = counted(others, "other requirement is", "other requirements are")
    return say("{} not met either.", text) if others else None


@ruling("misses a requirement")
def _misses_a_requirement(s: Statements) -> Draft:
    judged, failed = s.case.blocking[0], sum(j.status == "fail" for j in s.case.blocking)
    why = "is not shown to meet a requirement"
    if failed:
        why = f"misses {f'{failed} requirements' if failed > 1 else 'a requirement'}"
    unmet = evidence.requirement(s.wording, judged, s.case.model)
    return _keep(s, why, unmet, _others_blocking(s), Optional(s.counts()), Optional(s.sureness()))


@ruling("blocked and no better")
def _blocked_and_no_better(s: Statements) -> Draft:
    facts = s.case.facts
    draft = (_unfit if facts.unfit else _worse if facts.worse else _gains_too_little)(s)
    blocked = say("Nor is {} shown to meet every requirement.", s.case.model)
    return replace(draft, lines=[*draft.lines, blocked])


@ruling("requirement lacks rows")
def _requirement_lacks_rows(s: Statements) -> Draft:
    case, (judged, needed) = s.case, s.case.rows_to_pass
    remedy = f"It takes more {s.wording.unit[1]} to tell."
    if needed:
        remedy = requirements.what_would_settle(judged, needed, s.wording.unit)
    draft = _wait(
        s,
        say("{} is not yet shown to meet a requirement", case.model),
        evidence.requirement(s.wording, judged, case.model),
        say("{}", remedy),
        _others_blocking(s),
        Optional(s.counts()),
    )
    return replace(draft, rows_needed=needed and needed.rows)


@ruling("skill is wasted")
def _skill_is_wasted(s: Statements) -> Draft:
    retuning = s.case.rescue
    assert retuning
    model = s.case.board.named(retuning.model)
    assert model
    waste = say("As they run now, no model clearly beats always giving one answer.")
    skill = say("{}’s scores do have skill, which its threshold wastes.", model)
    now = evidence.thresholds(s.wording, [model])
    return _retune(s, retuning, waste, skill, now, *_retuned(s, retuning))


def _retuned(s: Statements, retuning: Retuning) -> list[Line]:
    check = say("It was chosen on these {}, so check it on others.", s.wording.unit[1])
    return [s.wording.retuned(retuning), Optional(check)]


@ruling("no skill anywhere")
def _no_skill_anywhere(s: Statements) -> Draft:
    models = s.case.board.models
    headline = f"Use {'none of these models' if models[2:] else 'neither model'}: "
    headline += f"{'none' if models[2:] else 'neither'} clearly beats always giving one answer."
    alone = [s.wording.alone(model) for model in (s.case.model, s.case.baseline)]
    return Draft(say(headline), [*alone, s.thresholds()])


@ruling("too good")
def _too_good(s: Statements) -> Draft:
    model = s.case.model
    leak = say(
        "A perfect result usually means that the answers leaked into its inputs or its training. "
        "Have that ruled out first: more {} would not.",
        s.wording.unit[1],
    )
    return _wait(s, say("{} looks too good to be true", model), s.wording.alone(model), leak)


def _at_equal_flags(s: Statements) -> Sentence | None:
    """At the point where the gap is clear, if there is one."""
    assert s.case.matched
    point = max(s.case.matched.points, key=lambda point: abs(point.clear_gain))
    return s.wording.at_equal_flags(s.case.model, s.case.baseline, [point])


@ruling("held back by threshold")
def _held_back_by_threshold(s: Statements) -> Draft:
    case = s.case
    assert case.matched
    assert case.matched.retuning
    why = say("{} is the better model, but its threshold hides that.", case.model)
    there, check = _retuned(s, case.matched.retuning)
    lines = why, s.thresholds(), _at_equal_flags(s), there, s.slice_loss(), s.better_models()
    return _retune(s, case.matched.retuning, *lines, Optional(s.price()), check)


@ruling("baseline can match")
def _baseline_can_match(s: Statements) -> Draft:
    case = s.case
    assert case.matched
    assert case.matched.retuning
    name = evidence.explained(s.wording, case.metric)
    why = say("{} leads on {} only through its threshold.", case.model, name)
    there, check = _retuned(s, case.matched.retuning)
    lines = why, s.thresholds(), _at_equal_flags(s), there, s.better_models(), check
    return _retune(s, case.matched.retuning, *lines)


@ruling("ranks worse")
def _ranks_worse(s: Statements) -> Draft:
    return _keep(s, "leads only through its threshold", s.counts(), _at_equal_flags(s))


@ruling("lead may be threshold")
def _lead_may_be_threshold(s: Statements) -> Draft:
    why = say("{}’s lead may come from its threshold alone", s.case.model)
    remedy, rows = _rows_to_tell(s)
    draft = _wait(s, why, s.counts(), _at_equal_flags(s), remedy, Optional(s.sureness()))
    return replace(draft, rows_needed=rows)


@ruling("rows are dependent")
def _rows_are_dependent(s: Statements) -> Draft:
    case, found, (one, many) = s.case, s.case.dependence, s.wording.unit
    assert found
    alike = "close in" if found.role == "time" else "with the same"
    doubt = say(
        "But {} {} {} have similar errors, so they are less evidence than their number suggests.",
        *(many, alike, printable(found.column)),
    )
    gain = found.gains.get((case.model.name, case.baseline.name))
    allowed = say("Allowing for that, the gap could be chance.")
    if gain and gain.width:
        way = "better" if (gain.value or 0) > 0 else "worse"
        size, name = evidence.gap(case.metric, gain, s.confidence), spoken(case.metric)
        allowed = say(
            "Allowing for that, {} is {} on {} by {}, which settles nothing.",
            case.model,
            way,
            name,
            size,
        )
    why = say("the test of {} takes each {} as independent, and they are not", case.model, one)
    return _wait(s, why, s.counts(), doubt, allowed)


@ruling("loses in a slice")
def _loses_in_a_slice(s: Statements) -> Draft:
    case, part = s.case, s.case.slice_losses[0].part
    where = f"where {printable(part.column)} is {quote(part.value)}"
    overall = "better overall" if case.facts.leads else f"better on {_preferred(s)}"
    those = f"those {s.wording.unit[1]}"
    if others := len(case.losing_slices) - 1:
        column = printable(part.column)
        those = f"the {s.wording.unit[1]} in the {others + 1} losing slices of {column}"
    if case.facts.leads and (weight := case.slice_break_even()):
        times = number(weight, 1 if weight < 10 else 0)
        price = say(
            "Switch unless {} each count about {} times as much as the rest, or more.", those, times
        )
    else:
        price = say("Switch only if {} can bear that.", those)
    lines = Optional(s.counts()), s.sureness(), s.slice_loss(), price, Optional(s.price())
    return _weigh(s, f"it is {overall}, but worse {where}", *lines)


@ruling("depends on flags")
def _depends_on_flags(s: Statements) -> Draft:
    case = s.case
    assert case.matched
    few, many = sorted(case.matched.points, key=lambda point: point.flagged)
    both = s.wording.at_equal_flags(case.model, case.baseline, [few, many])
    # Where the line between the two gaps crosses zero.
    near, far = (abs(point.caught - point.caught_by_baseline) for point in (few, many))
    even = few.flagged + (many.flagged - few.flagged) * near / (near + far)
    side = "fewer" if few.clear_gain > 0 else "more"
    flags = counted(float(f"{even:.2g}"), *s.wording.unit)
    price = say("Switch if you will flag {} than roughly {}.", side, flags)
    return _weigh(s, "which is better depends on how many you flag", both, price)


@ruling("trade-off")
def _trade_off(s: Statements) -> Draft:
    case, guard = s.case, s.case.board.choice.guard
    assert guard
    gains = spoken(case.metric) if case.facts.leads else _preferred(s)
    even = s.wording.break_even(case.model, case.baseline)
    lines = s.counts(), say("{}", even) if even else None, s.sureness(), Optional(s.guard_loss())
    why = f"it gains on {gains}, and loses on {spoken(guard)}"
    return _weigh(s, why, *lines, Optional(s.price()))


def _preferred(s: Statements) -> str:
    return printable(preferred_measure(s.case.assessment.config) or "")


@ruling("better")
def _better(s: Statements) -> Draft:
    case = s.case
    why, doubts = s.sureness(), s.doubts()
    if not case.beats_baseline:
        why, doubts = (
            say("{} {}, and {} does not.", case.baseline, _flaw(s, baseline=True), case.model),
            [],
        )
    holds = say("The lead holds when both flag equally many.") if case.matched else None
    lines = [
        *(s.counts(), why, s.thresholds(), s.better_models(), s.price()),
        *_first_then_optional(*doubts),
        *map(Optional, (s.guard_loss(), holds, s.close_rivals())),
        Optional(evidence.requirements_met(case.assessment.judgements)),
    ]
    return Draft(say("Switch to {}.", case.model), lines, case.model)


@ruling("as good and preferred")
def _as_good_and_preferred(s: Statements) -> Draft:
    case = s.case
    lines: list[Line] = [say("Their results are the same on every {}.", s.wording.unit[0])]
    if not case.identical:
        sure = say("Any loss is surely under the {} that would matter.", s.matters())
        lines = [s.differ() or s.counts(), s.sureness(), sure if case.matters else None]
    met = evidence.requirements_met(case.assessment.judgements)
    headline = say("Switch to {}: it is good enough, and better on {}.", case.model, _preferred(s))
    return Draft(headline, [s.preference(), *lines, *_closing(s), Optional(met)], case.model)


def _flaw(s: Statements, baseline: bool = False) -> str:
    why = s.case.board.disqualified[s.case.baseline if baseline else s.case.model]
    return {
        "no skill": "fails to beat always giving one answer",
        "misses target": "misses the target",
        "undefined": f"lacks a figure for {spoken(s.case.metric)}",
        "few rows": f"rests its {spoken(s.case.metric)} on very few {s.wording.unit[1]}",
        "skill unsure": "lacks clear signs of skill",
    }[why]


def _baseline_too(s: Statements) -> Sentence | None:
    if s.case.board.disqualified.get(s.case.baseline) not in ("no skill", "misses target"):
        return None
    return say("{} also {}.", s.case.baseline, _flaw(s, baseline=True))


@ruling("unfit")
def _unfit(s: Statements) -> Draft:
    case = s.case
    counts = [s.wording.alone(model) for model in (case.model, case.baseline)]
    return _keep(s, _flaw(s), *counts, s.wording.shortfall(case.model), _baseline_too(s))


@ruling("identical")
def _identical(s: Statements) -> Draft:
    twice = say("Their results are the same on every {}.", s.wording.unit[0])
    return _keep(s, "changes nothing", twice, s.wording.alone(s.case.model), s.price())


@ruling("worse")
def _worse(s: Statements) -> Draft:
    facts = s.case.facts
    even_so = _at_equal_flags(s) if facts.matched in ("gain", "unclear") else None
    saving = s.preference() if facts.preferred else None
    lines = s.counts(), s.sureness(), *_first_then_optional(even_so, saving, *s.doubts())
    return _keep(s, "is worse as it runs now" if even_so else "is clearly worse", *lines)


@ruling("gains too little")
def _gains_too_little(s: Statements) -> Draft:
    sure = say("Any gain is surely under the {} that would matter.", s.matters())
    lines = s.counts(), s.sureness(), sure, Optional(s.differ()), Optional(s.price())
    return _keep(s, "gains too little to matter", *lines)


@ruling("ties and is not preferred")
def _ties_and_is_not_preferred(s: Statements) -> Draft:
    why = f"is not clearly better, and is worse on {_preferred(s)}"
    return _keep(s, why, s.preference(), s.counts(), s.sureness())


def _rows_to_tell(s: Statements) -> tuple[Sentence | None, int | None]:
    needed, unit = s.case.rows_to_tell, s.wording.unit
    if needed is None:
        return None, None
    gap = phrases.amount(s.case.metric, needed.gap)
    if needed.rows is None:
        return say(
            "Seeds vary too much to show a gap of {}: it takes more runs, not more {}.",
            gap,
            unit[1],
        ), None
    rows = counted(needed.rows, *unit)
    return say(
        "Test on about {} in all, fixed beforehand, to show a gap of {}.", rows, gap
    ), needed.rows


@ruling("cannot tell")
def _cannot_tell(s: Statements) -> Draft:
    case, (remedy, rows) = s.case, _rows_to_tell(s)
    why = say("this test cannot tell whether {} is better", case.model)
    counts, flaw = s.counts(), None
    if case.facts.preferred:
        why = say("this test cannot tell whether {} is good enough", case.model)
        counts = s.differ() or counts
    if not case.facts.qualifies and case.gain.value is not None:
        flaw = say("{} {}.", case.model, _flaw(s))
    lines = counts, s.sureness(), flaw, remedy, s.preference()
    draft = _wait(s, why, *lines, Optional(s.slice_loss()), Optional(s.guard_loss()))
    return replace(draft, rows_needed=rows)
