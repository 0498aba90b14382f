"""The items that a model won, lost and tied against the baseline, and by how much."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reportgen.arrays import Array
from reportgen.data import (
    SAMPLE_ROWS,
    Accumulator,
    Additive,
    Chunk,
    Joined,
    Request,
    bottom_k,
    extremes,
)
from reportgen.data.merging import Moments, Tallies, largest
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


def _item_changes(
    model: EvaluatedModel, other: EvaluatedModel, metric: Metric, examples: int
) -> ItemChanges | None:
    """They are on the same rows. Seeds are averaged by item first."""
    if not all(each.can(metric.accumulator) for each in (model, other)):
        return None
    pair, runs = _Pair(metric, model.seeds), (*model.runs.values(), *other.runs.values())
    count = Additive(_Counter(metric, model.seeds))
    wanted: list[Accumulator[Any]] = [count, Joined(pair.weighted, keep=pair.sample)]
    for sign in (1, -1) if examples else ():
        keep = partial(pair.most_changed, examples, sign)
        wanted.append(Joined(partial(pair.examples, examples, sign), keep=keep))
    counted, (gaps, weight), *listed = model.test_set.reduce([Request(a, runs) for a in wanted])
    won, lost, tied, plain, weighted = counted
    shares = np.linspace(0, 1, min(len(gaps), MOST_DRAWN))
    at, drawn = (_quantiles(gaps, weight, own) for own in ([*SPREAD_AT.values()], shares))
    spread = {"sd": weighted.deviation} | dict(zip(SPREAD_AT, at.tolist(), strict=True))
    return ItemChanges(won, lost, tied, spread, plain.skewness, drawn, *(listed or ([], [])))


@analysis()
def changes(assessment: Assessment) -> dict[str, ItemChanges]:
    board, metric, found = assessment.leaderboard, assessment.choice.deciding, {}
    for model in assessment.featured if assessment.design.shared else assessment.models:
        if board.baseline and model is not board.baseline:
            pair = board.comparator.on_same_rows(model, board.baseline, metric)
            found[model.name] = pair and _item_changes(*pair, metric, assessment.config.examples)
    return {name: own for name, own in found.items() if own}


def won_lost_and_tied(
    model: EvaluatedModel, other: EvaluatedModel, metric: Metric
) -> tuple[float, float, float] | None:
    """The counts alone, which are tallied once however many sentences ask."""
    if not all(each.can(metric.accumulator) for each in (model, other)):
        return None
    first, *others = *model.runs.values(), *other.runs.values()
    won, lost, tied, *_ = first.reduce(Additive(_Counter(metric, model.seeds)), *others)
    return won, lost, tied


def _quantiles(values: Array, weight: Array | None, shares: ArrayLike) -> Array:
    method: Any = "linear" if weight is None else "inverted_cdf"
    return np.asarray(np.quantile(values, np.asarray(shares), weights=weight, method=method))


@dataclass(frozen=True)
class _Pair:
    """It reads chunks that hold a model's seeds, and then the other model's."""

    metric: Metric
    seeds: int

    def values(self, chunk: Chunk) -> tuple[Array, Array]:
        each = [outputs[value_role(self.metric.name)] for outputs in chunk.outputs]
        return np.mean(each[: self.seeds], axis=0), np.mean(each[self.seeds :], axis=0)

    def gaps(self, chunk: Chunk) -> Array:
        after, before = self.values(chunk)
        # Means of the same values in another order differ in their last digits.
        return np.where(np.isclose(after, before, rtol=1e-12, atol=0), 0, after - before)

    @property
    def better(self) -> int:
        return -1 if self.metric.better == "lower" else 1

    def weighted(self, chunk: Chunk) -> tuple[Array, Array | None]:
        return self.gaps(chunk), chunk.weight

    def sample(self, chunk: Chunk) -> Chunk:
        return bottom_k(chunk, SAMPLE_ROWS, [np.arange(chunk.size)], extremes([self.gaps(chunk)]))

    def most_changed(self, most: int, sign: int, chunk: Chunk) -> Chunk:
        sizes = sign * self.better * self.gaps(chunk)
        return largest(chunk.where(sizes > 0), sizes[sizes > 0], most)

    def examples(self, most: int, sign: int, chunk: Chunk) -> list[ChangedItem]:
        after, before = self.values(chosen := self.most_changed(most, sign, chunk))
        return [
            ChangedItem(
                _id(chosen, row), float(before[row]), float(after[row]), _texts(chosen, row)
            )
            for row in range(chosen.size)
        ]


class _Counter(_Pair):
    """The items won, lost and tied, and the differences' moments. Equal ones share a tally."""

    def __call__(self, chunk: Chunk) -> Tallies:
        signs = self.better * np.sign(gaps := self.gaps(chunk))
        sides = (float(chunk.total(signs == sign).sum()) for sign in (1, -1, 0))
        return Tallies([*sides, Moments.of(gaps), Moments.of(gaps, chunk.weight)])


def _id(chunk: Chunk, row: int) -> str:
    return f"row {chunk.keys[row] + 1}" if chunk.ids is None else str(chunk.ids[row].as_py())


def _texts(chunk: Chunk, row: int) -> dict[str, str]:
    ours, theirs = chunk.outputs[0].texts, chunk.outputs[-1].texts
    columns = {"text": ours.get("text", theirs.get("text"))}
    columns |= {"baseline_answer": theirs.get("answer"), "answer": ours.get("answer")}
    texts = {name: own[row].as_py() or "" for name, own in columns.items() if own is not None}
    return {n: t if len(t) <= LONGEST_TEXT else f"{t[:LONGEST_TEXT]}…" for n, t in texts.items()}
