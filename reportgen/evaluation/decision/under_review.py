"""Which model the decision is about."""

import math

from reportgen.evaluation.decision.measures import costs, preferred_measure
from reportgen.evaluation.leaderboard import Leaderboard, merit
from reportgen.evaluation.model import EvaluatedModel
from reportgen.inference.proportions import z_for


def names_candidate(board: Leaderboard) -> bool:
    """Whether the config says which model is under review, so that the data do not pick it."""
    config, baseline = board.scorer.config, board.baseline and board.baseline.name
    return bool(config.require or config.history) or config.candidate not in (None, baseline)


def picked_from(board: Leaderboard) -> int:
    """The luckiest of many rivals must clear a higher bar than one named beforehand."""
    return 1 if names_candidate(board) else max(len(board.models) - 1, 1)


def under_review(board: Leaderboard, candidate: str) -> EvaluatedModel | None:
    """None where that model has only reported figures. It is the baseline only if it must be."""
    if names_candidate(board):
        return board.named(candidate)
    rivals = sorted(
        (m for m in board.models if m is not board.baseline), key=lambda m: _rank(board, m)
    )
    if not rivals:
        return board.baseline
    return _preferred(board, rivals) or better_at_equal_flags(board, rivals[0]) or rivals[0]


def _rank(board: Leaderboard, model: EvaluatedModel) -> tuple[float, ...]:
    """The other metrics break a tie, so that the order of the models does not."""
    merits = (merit(metric, model.estimate(metric).value) for metric in board.choice.shown)
    return model in board.disqualified, -board.merit(model), *(-each for each in merits)


def loses_at_most(
    board: Leaderboard, model: EvaluatedModel, other: EvaluatedModel, gap: float | None
) -> bool:
    """Surely, by the interval, which widens with the rivals that the model was picked from."""
    gain, alpha = board.comparator.gain(model, other, board.choice.deciding), board.comparator.alpha
    if gap is None or gain.value is None or gain.low is None:
        return False
    wider = z_for(1 - alpha / picked_from(board)) / z_for(1 - alpha)
    return gain.value - (gain.value - gain.low) * wider >= -gap


def _preferred(board: Leaderboard, rivals: list[EvaluatedModel]) -> EvaluatedModel | None:
    """The best on `prefer` of those that may be the best, or are as good for all that matters."""
    config, leader, baseline = board.scorer.config, board.leader, board.baseline
    cost = costs(board, preferred_measure(config))
    if not (cost and leader and baseline):
        return None
    close = [
        model
        for model in rivals
        if model not in board.disqualified
        and (model in board.may_be_best or loses_at_most(board, model, leader, config.matters))
    ]
    # A cheap model that is not shown to be worth a switch must not hide one that is.
    proven = [
        model
        for model in close
        if model in board.beats_baseline
        or (
            cost.get(model.name, math.inf) < cost.get(baseline.name, -math.inf)
            and loses_at_most(board, model, baseline, config.matters)
        )
    ]
    return min(proven or close, key=lambda model: cost.get(model.name, math.inf), default=None)


def better_at_equal_flags(board: Leaderboard, model: EvaluatedModel) -> EvaluatedModel | None:
    """The rival whose scores rank best, if only its threshold keeps it behind this model."""
    metric = board.scorer.ranking_metric()
    rivals = [other for other in board.ranked if other is not board.baseline]
    if metric is None or not rivals:
        return None
    top = max(rivals, key=lambda other: merit(metric, other.estimate(metric).value))
    if top is model or not board.comparator.beats(top, model, metric, len(rivals)):
        return None
    matched = board.scorer.matched(top, model, board.choice.deciding)
    return top if matched and matched.gains and not matched.loses else None
