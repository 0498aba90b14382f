"""What a requirement demands, and the evidence on it."""

from reportgen.config.columns import listed
from reportgen.data import CROSS
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.decision.rows_needed import RowsNeeded, rows_for_requirement
from reportgen.evaluation.gaps import Gap
from reportgen.evaluation.requirements import Judgement, limits
from reportgen.evaluation.results import RequirementResult
from reportgen.evaluation.test_sets.assessment import MeanAssessment
from reportgen.text import phrases
from reportgen.words import agree, counted, level, percent, quote, quote_all


def worded(judged: Judgement, assessment: Assessment) -> RequirementResult:
    config, worst = assessment.config, judged.worst
    evidence, statuses = _evidence(judged, assessment), [each.status for each in judged.measured]
    if len(statuses) > 1 and not worst.only_reported:
        evidence = f"It passes in {statuses.count('pass')} of {len(statuses)}. {evidence}"
    if worst.may_be_chance:
        parts = "slices" if worst.part else "test sets"
        evidence += f" Among so many {parts}, that could be chance."
    if judged.lacking:
        lacking = quote_all(judged.lacking, most=3)
        evidence = (
            f"{assessment.candidate} was not tested on {lacking}. Apart from that: {evidence}"
        )
    if judged.unanswered:
        evidence = (
            f"{assessment.candidate} lacks {counted(judged.unanswered, *config.unit)} (absent, or "
            f"with a blank), which could hide its errors. On the rest: {evidence}"
        )
    needed = rows_for_requirement(judged, assessment)
    if needed and judged.blocks:
        evidence += f" {what_would_settle(judged, needed, config.unit)}"
    return RequirementResult(
        judged.metric.name if judged.metric else judged.requirement.name,
        judged.status,
        judged.blocks,
        demand(judged, assessment),
        evidence,
        worst.estimate,
        measure=judged.requirement.measure,
        slice=(worst.part.column, worst.part.value) if worst.part else None,
        rows_needed=needed.rows if needed else None,
        test_set=worst.test_set,
    )


def what_would_settle(judged: Judgement, needed: RowsNeeded, unit: tuple[str, str]) -> str:
    assert judged.metric
    if needed.rows is None:
        return f"The seeds vary too much for more {unit[1]} to settle it: that takes more runs."
    condition = f"it truly clears the limit by {phrases.amount(judged.metric, needed.gap)}"
    if needed.gap == judged.requirement.max_drop:
        condition = "it is truly no worse"
    return f"About {counted(needed.rows, *unit)} in all should settle it, if {condition}."


def demand(judged: Judgement, assessment: Assessment) -> str:
    requirement, metric = judged.requirement, judged.metric
    against = f" than {assessment.baseline}" if requirement.max_drop is not None else ""
    name = metric.label if metric else requirement.name
    return f"{name} {limit(judged)}{against}{scope(judged, assessment)}"


def scope(judged: Judgement, assessment: Assessment) -> str:
    """Such as: in every site, on each test set."""
    requirement, column = judged.requirement, CROSS.join(listed(judged.requirement.slice))
    text = f" in every {column}" if column else ""
    if requirement.between_slices:
        text = f" between any two values of {column}"
    first, *others = dict.fromkeys(each.test_set for each in judged.measured)
    if first is not None:
        return f"{text}{',' * bool(text)} on {'each test set' if others else quote(first)}"
    if not (judged.metric and isinstance(assessment, MeanAssessment)):
        return text
    as_ratio = any(own.relative and own.in_units == judged.metric for own in assessment.metrics)
    return text + (" in the plain mean, not as a ratio" if as_ratio else " on average")


def place(judged: Judgement) -> str:
    """Where the worst figure is, such as: for “B” on “shifted”."""
    worst, test_sets = judged.worst, {each.test_set for each in judged.measured}
    part = f"for {quote(worst.part.value)}" if worst.part else ""
    return f"{part} on {quote(worst.test_set)}".strip() if len(test_sets) > 1 else part


def _left_out(gap: Gap) -> str:
    """With the figure of the one that lies furthest from the others."""
    undefined = {name: own.reason for name, own in gap.left_out.items() if own.value is None}
    small, text = [name for name in gap.left_out if name not in undefined], ""
    if small:
        middle = sum(own.value or 0 for own in gap.between.values()) / 2
        furthest = max(small, key=lambda name: abs((gap.left_out[name].value or 0) - middle))
        text = (
            f" {quote_all(small, most=4)} {agree(small, 'is', 'are')} too small to judge; for "
            f"{quote(furthest)} it is {phrases.value(gap.metric, gap.left_out[furthest])}."
        )
    if undefined:
        reason, *_ = undefined.values()
        text += f" It is undefined for {quote_all(undefined, most=4)}: {reason}."
    return text


def describe_gap(judged: Judgement, confidence: float) -> str:
    gap, estimate, ends = judged.worst.gap, judged.worst.estimate, limits(judged.requirement)
    assert gap
    small = _left_out(gap)
    opening = f"{place(judged)} it".strip()
    opening = opening[0].upper() + opening[1:]
    if estimate.value is None:
        return f"{opening} is undefined: {estimate.reason}.{small}"
    high, low = phrases.extremes(gap)
    size = f"a ratio of {phrases.ratio(estimate, confidence, ends)}"
    if judged.requirement.max_gap is not None:
        figures = estimate.value, estimate.low, estimate.high
        value, least, most = (
            phrases.change(gap.metric, x or 0, estimate, limits=ends) for x in figures
        )
        size = f"a gap of {value}{phrases.unit(gap.metric)}"
        size = phrases.with_ends(size, least, most, confidence)
    return f"{opening} is {high} and {low}: {size}.{small}"


def limit(judged: Judgement) -> str:
    """Such as: at least 0.9; or at most 2 points worse."""
    requirement, drop = judged.requirement, judged.requirement.max_drop
    if drop is not None and judged.metric:
        worse = f"further from {level(judged.metric.target)}" if judged.metric.target else "worse"
        return f"at most {phrases.amount(judged.metric, drop)} {worse}" if drop else f"no {worse}"
    if requirement.max_gap is not None and judged.metric:
        return f"within {phrases.amount(judged.metric, requirement.max_gap)}"
    if requirement.min_ratio is not None:
        return f"in a ratio of at least {phrases.exact(requirement.min_ratio)}"
    bounds = {"at least": requirement.min, "at most": requirement.max}
    return " and ".join(f"{w} {phrases.exact(end)}" for w, end in bounds.items() if end is not None)


def found(judged: Judgement, confidence: float) -> str:
    """The worst figure, with enough digits to show on which side of the limit it lies."""
    estimate, ends = judged.worst.estimate, limits(judged.requirement)
    if judged.metric is None:
        return "not given" if estimate.value is None else phrases.measured(estimate.value, ends)
    is_gain = judged.requirement.max_drop is not None and estimate.value is not None
    say = phrases.compared if is_gain else phrases.with_interval
    text = say(judged.metric, estimate, confidence, ends)
    return f"{text}: {estimate.reason}" if estimate.reason else text


def _evidence(judged: Judgement, assessment: Assessment) -> str:
    worst = judged.worst
    if worst.only_reported:
        return f"{worst.only_reported} has only reported figures, with no interval."
    if worst.identical:
        return f"Its outputs are those of {assessment.baseline}."
    if worst.untested:
        return f"{worst.untested} was not tested on {quote(worst.test_set)}."
    if worst.gap:
        return describe_gap(judged, assessment.config.confidence_level)
    subject = f"{place(judged)} it{_reached(judged, assessment)}".strip()
    return (
        f"{subject[0].upper()}{subject[1:]} is {found(judged, assessment.config.confidence_level)}."
    )


def _reached(judged: Judgement, assessment: Assessment) -> str:
    """Or a pass on “80% coverage” would suggest that 80% is reached."""
    metric, worst = judged.metric, judged.worst
    model = assessment.leaderboard.named(assessment.candidate)
    if not (metric and metric.target and model) or judged.requirement.max_drop is None:
        return ""
    value = None if worst.part or worst.test_set else model.estimate(metric).value
    return "" if value is None else f" reaches {percent(value)}, which"
