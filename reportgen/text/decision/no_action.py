"""The words where there is nothing to choose between: `none`."""

import math
from collections.abc import Collection

from reportgen.evaluation.leaderboard import merit
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.requirements import blocking
from reportgen.evaluation.results import ModelName
from reportgen.text import phrases
from reportgen.text.decision import evidence
from reportgen.text.decision.draft import Draft, IfRoom, Line
from reportgen.text.decision.statements import Statements
from reportgen.text.sentences import listed, say
from reportgen.text.wording import Wording
from reportgen.words import agree


def no_skill_anywhere(s: Statements) -> Draft:
    which = (
        ("none of these models", "none")
        if s.case.board.models[2:]
        else ("neither model", "neither")
    )
    headline = say("Use {}: {} clearly beats a constant guess.", *which)
    counts = [s.wording.alone(model) for model in (s.case.model, s.case.baseline)]
    return Draft(headline, [*counts, s.thresholds()])


def alone(wording: Wording, model: EvaluatedModel, suspects: Collection[str | None]) -> Draft:
    """A model with no baseline to be compared with."""
    assessment, board = wording.assessment, wording.assessment.leaderboard
    metric, estimate = board.choice.deciding, model.estimate(board.choice.deciding)
    value = phrases.with_interval(metric, estimate, board.comparator.level)
    why = f": {estimate.reason}" if estimate.value is None else ""
    figure = say("{}’s {} is {}{}.", model, evidence.explained(wording, metric), value, why)
    counts, threshold = wording.alone(model), evidence.thresholds(wording, [model])
    lines: list[Line] = [counts, figure, threshold]
    blocks, rows = blocking(assessment.judgements), None
    if blocks:
        headline = say("Hold {} back: it is not shown to meet a requirement.", model)
        if blocks[0].status == "fail":
            headline = say("Do not use {}: it misses a requirement.", model)
        lines = [evidence.requirement(wording, blocks[0], model)]
        if blocks[0].lacks_only_rows:
            lines, rows = evidence.what_would_pass(wording, model)
        lines += [counts, threshold, IfRoom(None if blocks[0].metric == metric else figure)]
    elif board.disqualified.get(model) == "no skill":
        headline = say("Do not use {} as it is: it {}.", model, evidence.NO_SKILL)
        if retuning := assessment.scorer.wasted_skill(model, metric):
            lines += [say("Its scores do have skill."), wording.retuned(retuning)]
    elif model.misses_target:
        headline = say("Do not use {} as it is: it {}.", model, wording.misses())
        lines.append(wording.shortfall(model))
    elif model.name in suspects:
        headline = say("Check {} for a leak: it looks too good to be true.", model)
    elif assessment.judgements:
        headline = say("No requirement holds {} back.", model)
        if any(judged.status != "pass" for judged in assessment.judgements):
            lines.append(say("Some are not settled, which is allowed."))
    else:
        headline = say("Judge {} by its own figures: there is nothing to test it against.", model)
    if reported := [
        ModelName(m.name) for m in assessment.predictions.models if not board.named(m.name)
    ]:
        have = agree(reported, "has", "have")
        lines.append(say("{} {} only reported figures.", evidence.several(reported), have))
    beats, others = board.comparator.beats, [m for m in board.eligible if m is not model]
    if better := [other for other in others if beats(other, model, metric, len(others))]:
        verb = agree(better, "is", "are")
        lines.append(say("{} {} clearly better than {}.", evidence.several(better), verb, model))
    return Draft(headline, lines, rows_needed=rows)


def only_reported(wording: Wording) -> Draft:
    assessment, metric = wording.assessment, wording.assessment.choice.deciding
    reported = {
        model.name: value
        for model in assessment.predictions.models
        if math.isfinite(value := metric.among(model.reported))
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
