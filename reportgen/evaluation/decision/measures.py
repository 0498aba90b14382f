"""Quality against measures such as latency and size."""

from collections.abc import Mapping

from reportgen.evaluation.assessment import Assessment


def costs(assessment: Assessment, measure: str) -> dict[str, float]:
    """The measure of each model that has it, turned so that less is better.

    Less is better unless `prefer` says otherwise, or a requirement gives it only a floor.
    """
    config = assessment.config
    higher = (config.prefer or {}).get(measure) == "higher"
    return {
        model.name: -model.measures[measure] if higher else model.measures[measure]
        for model in assessment.predictions.models
        if measure in model.measures
    }


def frontiers(assessment: Assessment) -> dict[str, list[str]]:
    """For each measure, the models that no other beats on both it and the deciding metric."""
    board, models = assessment.leaderboard, assessment.predictions.models
    merits = {model.name: board.merit(model) for model in board.eligible}
    names = dict.fromkeys(name for model in models for name in model.measures)
    return {name: _unbeaten(merits, costs(assessment, name)) for name in names}


def _unbeaten(merits: Mapping[str, float], cost: Mapping[str, float]) -> list[str]:
    """Cheapest first."""
    points = {name: (cost[name], -merits[name]) for name in merits if name in cost}
    return [
        name
        for name, own in sorted(points.items(), key=lambda item: item[1])
        if not any(p != own and p[0] <= own[0] and p[1] <= own[1] for p in points.values())
    ]
