"""What a requirement demands, and the evidence on it."""

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.decision.rows_needed import RowsNeeded, rows_for_requirement
from reportgen.evaluation.requirements import Judgement, limits
from reportgen.evaluation.results import RequirementResult
from reportgen.text import phrases
from reportgen.words import counted, quote


def worded(judged: Judgement, assessment: Assessment) -> RequirementResult:
    config, worst = assessment.config, judged.worst
    evidence, statuses = _evidence(judged, assessment), [each.status for each in judged.measured]
    if len(statuses) > 1:
        evidence = f"It passes in {statuses.count('pass')} of {len(statuses)}. {evidence}"
    if worst.may_be_chance:
        evidence += " Among so many slices, that could be chance."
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
        demand(judged, assessment.baseline),
        evidence,
        worst.estimate,
        measure=judged.requirement.measure,
        slice=(worst.part.column, worst.part.value) if worst.part else None,
        rows_needed=needed.rows if needed else None,
    )


def what_would_settle(judged: Judgement, needed: RowsNeeded, unit: tuple[str, str]) -> str:
    assert judged.metric
    if needed.rows is None:
        return f"The seeds vary too much for more {unit[1]} to settle it: that takes more runs."
    condition = f"it truly clears the limit by {phrases.amount(judged.metric, needed.gap)}"
    if needed.gap == judged.requirement.max_drop:
        condition = "it is truly no worse"
    return f"About {counted(needed.rows, *unit)} in all should settle it, if {condition}."


def demand(judged: Judgement, baseline: str) -> str:
    requirement, metric = judged.requirement, judged.metric
    where = f" in every {requirement.slice}" if requirement.slice else ""
    against = f" than {baseline}" if requirement.max_drop is not None else ""
    return f"{metric.label if metric else requirement.name} {limit(judged)}{against}{where}"


def limit(judged: Judgement) -> str:
    """Such as: at least 0.9; or at most 2 points worse."""
    requirement, drop = judged.requirement, judged.requirement.max_drop
    if drop is not None and judged.metric:
        return f"at most {phrases.amount(judged.metric, drop)} worse" if drop else "no worse"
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
    subject = f"For {quote(worst.part.value)} it" if worst.part else "It"
    return f"{subject} is {found(judged, assessment.config.confidence_level)}."
