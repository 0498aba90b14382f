"""Quality against measures such as latency and size."""

from collections.abc import Mapping

from reportgen.config.schema import Config
from reportgen.evaluation.leaderboard import Leaderboard


def preferred_measure(config: Config) -> str | None:
    return next(iter(config.prefer or ()), None)


def higher_is_better(config: Config, measure: str) -> bool:
    """Only where `prefer` says so, or else where requirements give it a floor and no ceiling."""
    if direction := (config.prefer or {}).get(measure):
        return direction == "higher"
    bounds = [each for each in config.require if each.measure == measure]
    return bool(bounds) and all(each.max is None for each in bounds)


def costs(board: Leaderboard, measure: str | None) -> dict[str, float]:
    """The measure of each model that has it, turned so that less is better."""
    if measure is None:
        return {}
    sign = -1 if higher_is_better(board.scorer.config, measure) else 1
    models = board.scorer.predictions.models
    return {m.name: sign * m.measures[measure] for m in models if measure in m.measures}


def frontiers(board: Leaderboard) -> dict[str, list[str]]:
    """For each measure, the models that no other beats on both it and the deciding metric."""
    merits = {model.name: board.merit(model) for model in board.eligible}
    models = board.scorer.predictions.models
    names = dict.fromkeys(name for model in models for name in model.measures)
    return {name: _unbeaten(merits, costs(board, name)) for name in names}


def _unbeaten(merits: Mapping[str, float], cost: Mapping[str, float]) -> list[str]:
    """Cheapest first."""
    points = {name: (cost[name], -merits[name]) for name in merits if name in cost}
    return [
        name
        for name, own in sorted(points.items(), key=lambda item: item[1])
        if not any(p != own and p[0] <= own[0] and p[1] <= own[1] for p in points.values())
    ]
