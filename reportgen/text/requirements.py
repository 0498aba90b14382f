"""What a requirement demands, and the evidence on it."""

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.requirements import Judgement
from reportgen.evaluation.results import RequirementResult
from reportgen.text import phrases
from reportgen.words import counted, quote


def worded(judged: Judgement, assessment: Assessment) -> RequirementResult:
    evidence, statuses = _evidence(judged, assessment), judged.statuses
    if len(statuses) > 1:
        evidence = f"It passes in {statuses.count('pass')} of {len(statuses)}. {evidence}"
    if judged.unanswered:
        evidence = (
            f"{assessment.candidate} lacks {counted(judged.unanswered, 'row')} (absent, or with a "
            f"blank), which could hide its errors. On the rest: {evidence}"
        )
    demand = _demand(judged, assessment.baseline)
    return RequirementResult(judged.metric.name, judged.status, judged.blocks, demand, evidence)


def _demand(judged: Judgement, baseline: str) -> str:
    requirement, metric = judged.requirement, judged.metric
    bounds = {"at least": requirement.min, "at most": requirement.max}
    limit = " and ".join(f"{word} {end:.12g}" for word, end in bounds.items() if end is not None)
    if drop := requirement.max_drop:
        points = f"{drop * 100:.12g} point{'' if drop == 0.01 else 's'}"
        amount = points if phrases.in_points(metric) else f"{drop:.12g}"
        limit = f"at most {amount} worse than {baseline}"
    elif drop == 0:
        limit = f"no worse than {baseline}"
    where = f" in every {requirement.slice}" if requirement.slice else ""
    return f"{metric.label} {limit}{where}"


def _evidence(judged: Judgement, assessment: Assessment) -> str:
    worst, estimate = judged.worst, judged.worst.estimate
    if worst.only_reported:
        return f"{worst.only_reported} has only reported figures, with no interval."
    if worst.identical:
        return f"Its outputs are those of {assessment.baseline}."
    is_gain = judged.requirement.max_drop is not None and estimate.value is not None
    say = phrases.compared if is_gain else phrases.with_interval
    text = say(judged.metric, estimate, assessment.config.confidence_level)
    subject = f"For {quote(worst.part.value)} it" if worst.part else "It"
    return f"{subject} is {text}{f': {estimate.reason}' if estimate.reason else ''}."
