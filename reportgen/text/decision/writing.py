"""From an Assessment to its Decision."""

import math
from collections.abc import Collection

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.decision.case import Case
from reportgen.evaluation.decision.rules import Facts, decide
from reportgen.evaluation.leaderboard import merit
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import Decision, ModelName
from reportgen.text import phrases
from reportgen.text.decision import evidence
from reportgen.text.decision.draft import Draft, Line, Optional
from reportgen.text.decision.rulings import RULINGS
from reportgen.text.sentences import listed, say
from reportgen.text.wording import Wording
from reportgen.words import agree


def write_decision(
    assessment: Assessment, wording: Wording, suspects: Collection[str | None]
) -> Decision:
    """`suspects` are the names of the models that are too good to be true."""
    board, model = assessment.leaderboard, assessment.under_review
    may_be_best = list(board.may_be_best)
    if model and board.baseline and model is not board.baseline:
        case = Case(assessment, model, board.baseline, suspects)
        rule = decide(case.facts)
        draft = RULINGS[rule.reason](evidence.Statements(case, wording))
        # The set goes by the figures as measured, which a threshold may have flattered.
        if draft.model and (rule.action == "retune" or case.facts.leads_by_threshold):
            may_be_best = list(dict.fromkeys([draft.model, *may_be_best]))
    else:
        rule = decide(Facts(comparable=False))
        draft = _alone(wording, model, suspects) if model else _only_reported(wording)
    return Decision(
        rule.action,
        draft.model.name if draft.model else None,
        model.name if model else None,
        draft.threshold,
        draft.rows_needed,
        [each.name for each in may_be_best],
        draft.headline,
        draft.sentences,
    )


def _alone(wording: Wording, model: EvaluatedModel, suspects: Collection[str | None]) -> Draft:
    """A model with no baseline to be compared with."""
    assessment, board = wording.assessment, wording.assessment.leaderboard
    metric, estimate = board.choice.deciding, model.estimate(board.choice.deciding)
    value = phrases.with_interval(metric, estimate, board.comparator.level)
    why = f": {estimate.reason}" if estimate.value is None else ""
    figure = say("{}’s {} is {}{}.", model, evidence.explained(wording, metric), value, why)
    blocking = sorted((j for j in assessment.judgements if j.blocks), key=lambda j: j.status)
    lines: list[Line] = [wording.alone(model), figure, evidence.thresholds(wording, [model])]
    if blocking:
        headline = say("Hold {} back: it is not shown to meet a requirement.", model)
        if blocking[0].status == "fail":
            headline = say("Do not use {}: it misses a requirement.", model)
        lines = [evidence.requirement(wording, blocking[0], model), lines[0], lines[2]]
        lines.append(Optional(None if blocking[0].metric == metric else figure))
    elif board.disqualified.get(model) == "no skill":
        headline = say("Do not use {} as it is: it fails to beat always giving one answer.", model)
        if retuning := assessment.scorer.wasted_skill(model, metric):
            lines += [say("Its scores do have skill."), wording.retuned(retuning)]
    elif model.misses_target:
        headline = say("Do not use {} as it is: it misses the target.", model)
        lines.append(wording.shortfall(model))
    elif model.name in suspects:
        headline = say("Check {} for a leak: it looks too good to be true.", model)
    elif assessment.judgements:
        headline = say("No requirement holds {} back.", model)
        lines.append(evidence.requirements_met(assessment.judgements))
    else:
        headline = say("Judge {} by its own figures: there is nothing to test it against.", model)
    if board.baseline is None:
        lines.append(say("{} has only reported figures.", ModelName(assessment.baseline)))
    beats, others = board.comparator.beats, [m for m in board.eligible if m is not model]
    if better := [other for other in others if beats(other, model, metric, len(others))]:
        verb = agree(better, "is", "are")
        lines.append(say("{} {} clearly better than {}.", evidence.several(better), verb, model))
    return Draft(headline, lines)


def _only_reported(wording: Wording) -> Draft:
    assessment, metric = wording.assessment, wording.assessment.choice.deciding
    reported = {
        model.name: value
        for model in assessment.predictions.models
        if math.isfinite(value := model.reported.get(metric.name, math.nan))
    }
    headline = say("Ask for the predictions: reported figures alone cannot settle this.")
    if assessment.models:
        candidate = ModelName(assessment.candidate)
        headline = say("Ask for {}’s predictions: it has only reported figures.", candidate)
    lines: list[Line] = []
    if reported:
        top = max(reported, key=lambda name: merit(metric, reported[name]))
        figures = [
            say("{} for {}", phrases.measured(reported[name], digits=4), ModelName(name))
            for name in dict.fromkeys([top, assessment.candidate, assessment.baseline])
            if name in reported
        ]
        name = evidence.explained(wording, metric)
        lines.append(say("The reported {} is {}.", name, listed(figures)))
    unit = wording.unit[0]
    lines.append(say("Without a result for each {}, a gap cannot be told from chance.", unit))
    if any(judged.blocks for judged in assessment.judgements):
        lines.append(
            say("{} is not shown to meet every requirement.", ModelName(assessment.candidate))
        )
    return Draft(headline, lines)
