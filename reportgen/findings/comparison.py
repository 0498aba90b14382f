"""Findings about how models differ."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.comparisons import FIRST_BLOCK, Pair, same_outputs
from reportgen.evaluation.leaderboard import merit
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.slices import are_clear_losses, slice_losses
from reportgen.findings.check import Found, check
from reportgen.text.phrases import compared, spoken, where
from reportgen.text.wording import Wording
from reportgen.words import counted, join


@check("identical-models", FIRST_BLOCK, priority=60)
def identical_models(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """Two models give the same outputs on every row."""
    alike: list[list[EvaluatedModel]] = []
    for model in assessment.models:
        if twins := next((models for models in alike if same_outputs(models[0], model)), None):
            twins.append(model)
        else:
            alike.append([model])
    for twins in alike:
        if len(twins) > 1:
            headline = f"{join(model.name for model in twins)} give the same results on every row."
            advice = "Check that one file, or one column, was not named twice."
            yield Found(None, headline, "", advice)


@check("metrics-disagree", priority=130, of_the_mean=True)
def metrics_disagree(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """The leader clearly loses on another metric that is shown, after Bonferroni’s correction for
    metrics and rivals.
    """
    board, choice = assessment.leaderboard, assessment.choice
    leader, rivals = board.leader, board.eligible[1:]
    if leader is None or not rivals:
        return
    # The verdict speaks of the guard, and a bias has a finding of its own.
    in_verdict = choice.deciding, choice.guard
    others = [m for m in choice.shown if m not in in_verdict and m.better in ("higher", "lower")]
    preferred: dict[str, list[str]] = defaultdict(list)
    for metric in others:
        top = max(rivals, key=lambda model: merit(metric, model.estimate(metric).value))
        if board.comparator.beats(top, leader, metric, tests=len(others) * len(rivals)):
            preferred[top.name].append(spoken(metric))
    if preferred:
        wins = [f"{name} on {join(metrics, most=4)}" for name, metrics in preferred.items()]
        yield Found(
            leader.name,
            f"{leader.name} leads on {spoken(choice.deciding)}, but not on everything.",
            f"It clearly loses to {join(wins, 'and to', most=3)}. Check that "
            f"{spoken(choice.deciding)} is what matters.",
        )


def _winners_and_losers(assessment: Assessment) -> list[Pair]:
    """The model under review counts as a winner unless the baseline clearly beats it."""
    board, reviewed = assessment.leaderboard, assessment.under_review
    baseline = board.baseline
    if baseline is None:
        return []
    if board.best == [baseline]:
        return [(baseline, other) for other in board.eligible[1:]]
    winners = [*board.best, *board.beats_baseline]
    if reviewed and not board.comparator.beats(baseline, reviewed, board.choice.deciding):
        winners.append(reviewed)
    return [(model, baseline) for model in dict.fromkeys(winners) if model is not baseline]


@check("slice-regression", priority=30, grave=True, of_the_mean=True)
def slice_regressions(assessment: Assessment, wording: Wording) -> Iterator[Found]:
    """A model that wins overall clearly loses in a slice, on the deciding metric. Benjamini and
    Hochberg’s correction covers all slices that are not too small.
    """
    board, metric = assessment.leaderboard, assessment.choice.deciding.in_units
    tests = []
    for winner, loser in _winners_and_losers(assessment):
        challenger = loser if winner is board.baseline else winner
        for part in assessment.slices:
            found = part.comparison(challenger.name, metric.name)
            if found and not (part.too_small or part.gathers) and found.gain.p_value is not None:
                gain = -found.gain if winner is board.baseline else found.gain
                tests.append((winner, loser, part, gain))
    alpha = board.comparator.alpha
    passed = are_clear_losses([gain for *_, gain in tests], alpha)
    # The decision corrects for the slices of one model only, and what it sees must be said.
    reviewed = assessment.under_review.name if assessment.under_review else ""
    seen = [loss.part for loss in slice_losses(assessment.slices, reviewed, metric, alpha)]
    # The largest loss comes first, though a smaller one on more rows may be surer.
    for index in np.argsort([gain.value or 0 for *_, gain in tests], kind="stable"):
        winner, loser, part, gain = tests[index]
        if passed[index] or (winner.name == reviewed and part in seen):
            yield Found(
                winner.name,
                f"{winner.name} is clearly worse than {loser.name} {where(part)}.",
                f"On those {counted(part.rows, *assessment.config.unit)} its {spoken(metric)} is "
                f"{compared(metric, gain, assessment.config.confidence_level)}.",
            )
