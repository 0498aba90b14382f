"""The items that a model won, lost and tied against the baseline, and by how much."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from reportgen.arrays import Array
from reportgen.data import Chunk, Joined
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.model import EvaluatedModel
from reportgen.metrics.metric import Metric
from reportgen.reading.columns.column_names import value_role

MOST_DRAWN, LONGEST_TEXT = 400, 500
SPREAD_AT = {"min": 0, "p10": 0.1, "median": 0.5, "p90": 0.9, "max": 1}


@dataclass(frozen=True)
class ChangedItem:
    id: str
    before: float
    after: float
    # Such as the question, and each model's answer.
    texts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class ItemChanges:
    """On the deciding metric. A difference is the model's value less the baseline's."""

    won: float
    lost: float
    tied: float
    # The standard deviation of the differences, and their percentiles.
    spread: dict[str, float]
    skewness: float
    # The differences in rising order or, of many, evenly spaced ones.
    drawn: Array
    most_won: list[ChangedItem]
    most_lost: list[ChangedItem]


def item_changes(
    model: EvaluatedModel, other: EvaluatedModel, metric: Metric, examples: int = 0
) -> ItemChanges | None:
    """They are on the same rows. Seeds are averaged by item first. None on a cluster."""
    count = Joined(partial(_changes, metric, model.seeds, examples))
    if not all(each.can(count) and each.can(metric.accumulator) for each in (model, other)):
        return None
    first, *others = *model.runs.values(), *other.runs.values()
    return first.reduce(count, *others)


@analysis()
def changes(assessment: Assessment) -> dict[str, ItemChanges]:
    board, metric, found = assessment.leaderboard, assessment.choice.deciding, {}
    for model in assessment.featured if assessment.design.shared else assessment.models:
        if board.baseline and model is not board.baseline:
            pair = board.comparator.on_same_rows(model, board.baseline, metric)
            found[model.name] = pair and item_changes(*pair, metric, assessment.config.examples)
    return {name: own for name, own in found.items() if own}


def skewness(values: Array) -> float:
    deviation = values.std()
    return float((((values - values.mean()) / deviation) ** 3).mean()) if deviation else 0.0


def _quantiles(values: Array, weight: Array | None, shares: ArrayLike) -> Array:
    method: Any = "linear" if weight is None else "inverted_cdf"
    return np.asarray(np.quantile(values, np.asarray(shares), weights=weight, method=method))


def _changes(metric: Metric, seeds: int, examples: int, chunk: Chunk) -> ItemChanges:
    each = [outputs[value_role(metric.name)] for outputs in chunk.outputs]
    after, before = np.mean(each[:seeds], axis=0), np.mean(each[seeds:], axis=0)
    # Means of the same values in another order differ in their last digits.
    gaps = np.where(np.isclose(after, before, rtol=1e-12, atol=0), 0, after - before)
    gains = -gaps if metric.better == "lower" else gaps
    won, lost, tied = (
        float(chunk.total(side).sum()) for side in (gains > 0, gains < 0, gains == 0)
    )
    spread = {"sd": float(np.sqrt(np.cov(gaps, ddof=min(len(gaps) - 1, 1), aweights=chunk.weight)))}
    shares = np.linspace(0, 1, min(len(gaps), MOST_DRAWN))
    at, drawn = (_quantiles(gaps, chunk.weight, own) for own in ([*SPREAD_AT.values()], shares))
    spread |= dict(zip(SPREAD_AT, at.tolist(), strict=True))

    def largest(sizes: Array) -> list[ChangedItem]:
        """Ties go by id, so that the list does not depend on the order of rows."""
        rows = np.flatnonzero(sizes > 0) if examples else np.arange(0)
        ties = chunk.keys[rows] if chunk.ids is None else np.asarray(pc.rank(chunk.ids.take(rows)))
        chosen = rows[np.lexsort((ties, -sizes[rows]))[:examples]].tolist()
        return [
            ChangedItem(_id(chunk, row), float(before[row]), float(after[row]), _texts(chunk, row))
            for row in chosen
        ]

    return ItemChanges(
        won, lost, tied, spread, skewness(gaps), drawn, largest(gains), largest(-gains)
    )


def _id(chunk: Chunk, row: int) -> str:
    return f"row {chunk.keys[row] + 1}" if chunk.ids is None else str(chunk.ids[row].as_py())


def _texts(chunk: Chunk, row: int) -> dict[str, str]:
    ours, theirs = chunk.outputs[0].texts, chunk.outputs[-1].texts
    columns = {"text": ours.get("text", theirs.get("text"))}
    columns |= {"baseline_answer": theirs.get("answer"), "answer": ours.get("answer")}
    texts = {name: own[row].as_py() or "" for name, own in columns.items() if own is not None}
    return {n: t if len(t) <= LONGEST_TEXT else f"{t[:LONGEST_TEXT]}…" for n, t in texts.items()}
