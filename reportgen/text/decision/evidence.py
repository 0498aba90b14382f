"""Phrases and sentences on metrics, thresholds and requirements, which any decision may use."""

import math
from collections.abc import Sequence
from functools import partial

from reportgen.evaluation.decision.rows_needed import rows_to_pass
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.operating_point import ThresholdInUse
from reportgen.evaluation.requirements import Judgement
from reportgen.evaluation.results import ModelName, Sentence
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.text import phrases, requirements
from reportgen.text.decision.draft import Line
from reportgen.text.phrases import spoken
from reportgen.text.sentences import Part, listed, say
from reportgen.text.wording import Wording
from reportgen.words import counted, level, printable, quote_all

MOST_NAMED = 3
NO_SKILL = "does not clearly beat a constant guess"


def explained(wording: Wording, metric: Metric) -> str:
    """Such as: recall (the share caught)."""
    gloss = wording.gloss(metric)
    if gloss is None:
        return spoken(metric)
    # The label may end in brackets of its own.
    name = spoken(metric)
    return f"{name[:-1]}: {gloss})" if name.endswith(")") else f"{name} ({gloss})"


def span(metric: Metric, gain: Estimate, confidence: float, drop: float = 0) -> str:
    """An interval, to follow a model's name: is better by 3.4 to 8.8 points (95% interval)."""
    assert gain.low is not None
    assert gain.high is not None
    # With digits enough to show on which side of an allowed drop each end lies.
    shown = partial(phrases.change, metric, gap=gain, limits=(-drop or -math.inf, math.inf))
    low, high = shown(abs(gain.low)), shown(abs(gain.high))
    unit, interval = phrases.unit(metric), f"({level(confidence)} interval)"
    if gain.low > 0:
        return f"is better by {low} to {high}{unit} {interval}"
    if gain.high < 0:
        return f"is worse by {high} to {low}{unit} {interval}"
    high += unit * metric.relative
    return f"could be anywhere from {low}{unit} worse to {high} better {interval}"


def several(models: Sequence[Part]) -> Sentence:
    """Their names or, of many, the first few and how many there are."""
    if len(models) <= MOST_NAMED + 1:
        return listed(models)
    return listed([*models[:MOST_NAMED], f"{len(models) - MOST_NAMED} others"])


def thresholds(wording: Wording, models: Sequence[EvaluatedModel]) -> Sentence | None:
    """Of one model or two. None where their files give only labels."""
    scorer = wording.assessment.scorer
    used = {model: found for model in models if (found := scorer.threshold_in_use(model))}
    if all(each.origin == "labels" and not each.threshold for each in used.values()):
        return None
    tuned = [each.origin == "test" for each in used.values()]
    note = f" (tuned on these {wording.unit[1]})"
    part = "seed" if models[0].runs else "test set"
    at = [
        _at(each, part) + note * (each.origin == "test" and not all(tuned))
        for each in used.values()
    ]
    (first, *others), ending = used, note * all(tuned)
    if others and at[0] == at[1]:
        return say("Both run at {}{}.", at[0], ending)
    second = say(", and {} at {}", others[0], at[1]) if others else ""
    return say("{} runs at {}{}{}.", first, at[0], second, ending)


def _at(used: ThresholdInUse, part: str) -> str:
    if used.threshold:
        return f"threshold {used.threshold.text}"
    return "an unstated threshold" if used.origin == "labels" else f"a threshold for each {part}"


def what_would_pass(wording: Wording, model: EvaluatedModel) -> tuple[list[Line], int | None]:
    """Where the gate lacks only rows: the requirement that needs the most, and how many."""
    judged, needed = rows_to_pass(wording.assessment)
    remedy = f"It takes more {wording.unit[1]} to tell."
    if needed:
        remedy = requirements.what_would_settle(judged, needed, wording.unit)
    return [requirement(wording, judged, model), say("{}", remedy)], needed.rows if needed else None


def requirement(wording: Wording, judged: Judgement, model: EvaluatedModel) -> Sentence:
    """What it demands, and what was found."""
    assessment, worst = wording.assessment, judged.worst
    name = (
        explained(wording, judged.metric) if judged.metric else printable(judged.requirement.name)
    )
    relative = judged.requirement.max_drop is not None
    against = say(" than {}’s", ModelName(assessment.baseline)) if relative else ""
    limit, where = requirements.limit(judged), printable(requirements.scope(judged, assessment))
    demand = say("{}’s {} must be {}{}{}", model, name, limit, against, where)
    if judged.lacking or worst.untested:
        who, sets = worst.untested or model.name, judged.lacking or [str(worst.test_set)]
        return say(
            "{}, but {} was not tested on {}.", demand, ModelName(who), quote_all(sets, most=3)
        )
    if judged.unanswered:
        lacking = counted(judged.unanswered, *wording.unit)
        return say("{}, but it gives no answer for {}.", demand, lacking)
    if worst.only_reported:
        return say("{}, but {} has only reported figures.", demand, ModelName(worst.only_reported))
    confidence, drop = assessment.config.confidence_level, judged.requirement.max_drop
    part = f"{place} " if (place := requirements.place(judged)) else ""
    if worst.gap:
        return say("{}. {}", demand, requirements.describe_gap(judged, confidence))
    found = f"is {requirements.found(judged, confidence)}"
    if judged.metric and drop is not None and worst.estimate.width:
        found = span(judged.metric, worst.estimate, confidence, drop)
    return say("{}, and {}it {}.", demand, part, found)


def requirements_met(judgements: Sequence[Judgement]) -> Sentence | None:
    if not judgements or any(judged.blocks for judged in judgements):
        return None
    if any(judged.status != "pass" for judged in judgements):
        return say("No requirement clearly fails.")
    return say("Every requirement is met." if judgements[1:] else "The requirement is met.")
