"""The words for each rule under which the baseline stays: `keep` and `undecided`."""

from dataclasses import replace

from reportgen.inference.intervals import TOO_FEW
from reportgen.text import phrases
from reportgen.text.decision import evidence
from reportgen.text.decision.draft import Draft, IfRoom, Line, at_least_first
from reportgen.text.decision.statements import Statements
from reportgen.text.sentences import Part, say
from reportgen.words import counted, number, printable


def _instead(s: Statements) -> Part:
    return say(" Look at {} instead.", rival) if (rival := s.beats_both()) else ""


def _keep(s: Statements, why: Part, *lines: Line) -> Draft:
    headline = say("Keep {}: {} {}.{}", s.case.baseline, s.case.model, why, _instead(s))
    return Draft(headline, [*lines, s.thresholds(), s.better_models()], s.case.baseline)


def _wait(s: Statements, why: Part, *lines: Line, rows: int | None = None) -> Draft:
    headline = say("Keep {} for now: {}.{}", s.case.baseline, why, _instead(s))
    lines = *lines, s.thresholds(), s.better_models()
    return Draft(headline, lines, s.case.baseline, rows_needed=rows)


def _others_blocking(s: Statements) -> Line:
    others = len(s.case.blocking) - 1
    text = counted(others, "other requirement blocks", "other requirements block")
    return say("{} it too.", text) if others else None


def misses_a_requirement(s: Statements) -> Draft:
    judged, failed = s.case.blocking[0], sum(j.status == "fail" for j in s.case.blocking)
    why = "is not shown to meet a requirement"
    if failed:
        why = f"misses {f'{failed} requirements' if failed > 1 else 'a requirement'}"
    unmet = evidence.requirement(s.wording, judged, s.case.model)
    lines: list[Line] = [IfRoom(s.counts()), IfRoom(s.sureness())]
    if found := s.case.dependence:
        template = "The {} are linked by {}, and allowing for that the gap could be chance."
        lines = [say(template, s.wording.unit[1], printable(found.column)), lines[0]]
    too = None
    if judged.metric and (own := s.case.baseline_misses(judged)):
        why += ", and so does the baseline" if judged.status == "fail" else ""
        value = number(
            own.value or 0, phrases.decimals(judged.metric, [own, judged.worst.estimate])
        )
        too = say("{} misses it too, at {}.", s.case.baseline, value)
    return _keep(s, why, unmet, too, _others_blocking(s), *lines)


def blocked_and_no_better(s: Statements) -> Draft:
    facts = s.case.facts
    draft = (unfit if facts.unfit else worse if facts.surely_worse else gains_too_little)(s)
    blocked = say("{} is not shown to meet every requirement, either.", s.case.model)
    return replace(draft, lines=[*draft.lines, blocked])


def requirement_lacks_rows(s: Statements) -> Draft:
    why = say("{} is not yet shown to meet a requirement", s.case.model)
    lines, rows = evidence.what_would_pass(s.wording, s.case.model)
    return _wait(s, why, *lines, _others_blocking(s), IfRoom(s.counts()), rows=rows)


def shares_no_rows(s: Statements) -> Draft:
    case, many = s.case, s.wording.unit[1]
    why = say("{} was tested on other {}", case.model, many)
    doubt = say("A gap between them may only show that one test set is harder.")
    remedy = say("Test both on the same {}, under the same ids.", many)
    return _wait(s, why, s.wording.alone(case.model), doubt, remedy)


def too_good(s: Statements) -> Draft:
    model = s.case.model
    leak = say(
        "Such a result usually means that the answers leaked into its inputs or its training. "
        "Have that ruled out first: more {} would not settle it.",
        s.wording.unit[1],
    )
    result = s.wording.alone(model)
    if s.case.facts.unfit:
        result = say("{}’s scores part the classes almost without fault.", model)
    return _wait(s, say("{} looks too good to be true", model), result, leak)


def ranks_worse(s: Statements) -> Draft:
    lines = s.unfit_baseline() or s.counts(), s.at_equal_flags()
    return _keep(s, "leads only through its threshold", *lines)


def lead_may_be_threshold(s: Statements) -> Draft:
    why = say("{}’s lead may come from its threshold alone", s.case.model)
    remedy, rows = _rows_to_tell(s)
    lines = s.unfit_baseline() or s.counts(), s.at_equal_flags(), remedy, IfRoom(s.sureness())
    return _wait(s, why, *lines, rows=rows)


def rows_are_dependent(s: Statements) -> Draft:
    case, found, many = s.case, s.case.dependence, s.wording.unit[1]
    if found is None:
        why = say("each {} may have been tested several times", s.wording.unit[0])
        doubt = say("If this is repeated cross-validation, the gap could be chance.")
        return _wait(s, why, s.counts(), doubt, say("Ask for the files with ids."))
    alike = "close in" if found.role == "time" else "with the same"
    doubt = say(
        "But {} {} {} have similar errors, so they are less evidence than their number suggests.",
        *(many, alike, printable(found.column)),
    )
    allowed = say("Allowing for that, the gap could be chance.")
    gain = found.gains.get((case.model.name, case.baseline.name))
    if gain and gain.sign(case.board.comparator.alpha) and case.facts.matched_needs_independence:
        allowed = say("Allowing for that, its lead when both flag equally many could be chance.")
    elif gain and gain.width:
        span = evidence.span(case.metric, gain, s.confidence)
        name = evidence.explained(s.wording, case.metric)
        allowed = say("Allowing for that, on {} {} {}.", name, case.model, span)
    why = say("the {} that tested {} are not independent", many, case.model)
    return _wait(s, why, s.counts(), doubt, allowed)


def unfit(s: Statements) -> Draft:
    case, also = s.case, None
    if case.board.disqualified.get(case.baseline) in ("no skill", "misses target"):
        also = say("{} also {}.", case.baseline, s.flaw(case.baseline))
    counts = [s.wording.alone(model) for model in (case.model, case.baseline)]
    return _keep(s, s.flaw(case.model), s.wording.shortfall(case.model), *counts, also)


def identical(s: Statements) -> Draft:
    return _keep(s, "changes nothing", s.sameness(), s.wording.alone(s.case.model), s.price())


def worse(s: Statements) -> Draft:
    facts = s.case.facts
    even_so = s.at_equal_flags() if facts.matched in ("gain", "unclear") else None
    saving = s.preference() if facts.preferred else None
    lines = *s.comparison(), *at_least_first(even_so, saving, *s.doubts())
    return _keep(s, "is worse as it runs now" if even_so else "is clearly worse", *lines)


def gains_too_little(s: Statements) -> Draft:
    sure = say("Any gain is surely under the {} that would matter.", s.matters())
    lines = *s.comparison(), sure, IfRoom(s.differ()), IfRoom(s.price())
    return _keep(s, "brings no gain that would matter", *lines)


def ties_and_is_not_preferred(s: Statements) -> Draft:
    why = f"is not clearly better, and is worse on {s.preferred}"
    return _keep(s, why, s.preference(), *s.comparison())


def cannot_tell(s: Statements) -> Draft:
    case, (remedy, rows) = s.case, _rows_to_tell(s)
    question, comparison, flaw = "better", s.comparison(), None
    if case.facts.preferred:
        question, comparison = "good enough", s.comparison(by_disagreement=True)
        if case.matters is None:
            comparison.append(say("No acceptable loss was stated."))
    if not case.facts.qualifies and case.gain.value is not None:
        flaw = say("{} {}.", case.model, s.flaw(case.model))
        if case.gain.sign(case.board.comparator.alpha) > 0:
            # The gap is settled, so a test that is sized for it would settle nothing.
            question, rows = "good enough", None
            remedy = say("It takes more {} to tell.", s.wording.unit[1])
    why = say("this test cannot tell whether {} is {}", case.model, question)
    elsewhere = at_least_first(s.slice_loss(), s.other_metrics(-1), s.other_metrics(+1))
    return _wait(s, why, *comparison, flaw, s.preference(), *elsewhere, remedy, rows=rows)


def _rows_to_tell(s: Statements) -> tuple[Line, int | None]:
    needed, unit = s.case.rows_to_tell, s.wording.unit
    if not s.case.rows_seem_independent:
        return None, None
    if needed is None:
        too_few = say("It takes more {} even to estimate how many would settle it.", unit[1])
        return too_few if s.case.gain.reason == TOO_FEW else None, None
    gap = phrases.amount(s.case.metric, needed.gap)
    if needed.rows is None:
        template = "Seeds vary too much to show a gap of {}: it takes more runs, not more {}."
        return say(template, gap, unit[1]), None
    source = ", from new groups" if s.case.assessment.design.grouped else ""
    template = "To detect a gap as small as {}, plan a test of about {} in all{}."
    return say(template, gap, counted(needed.rows, *unit), source), needed.rows
