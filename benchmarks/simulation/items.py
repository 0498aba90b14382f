"""Means of a value for each item: passes, grades, skewed costs, and nDCG."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.random import Generator

from benchmarks.simulation.scoring import FOR_THE_RECORD, Answers, Question, Target, Trial
from benchmarks.simulation.tracking import SELDOM, assessed
from reportgen.arrays import Array
from reportgen.inference.estimate import Estimate
from reportgen.tasks.items.checks import few_items, values_skewed
from reportgen.tasks.items.wording import ItemWording

COVERS = Target(low=0.93)
SKILLS = (0, 0, 0.3)


def _ndcg(signal: Array) -> Array:
    """Of a query with one relevant item, whose rank falls with the signal."""
    rank = np.ceil(np.exp(1.2 - 1.3 * signal))
    return np.where(rank <= 10, 1 / np.log2(rank + 1), 0)


# From a standard normal signal to an item's value.
VALUES: dict[str, Callable[[Array], Array]] = {
    "passes": lambda signal: 1.0 * (signal > -0.8),
    "grades": lambda signal: np.clip(np.round(3.8 + signal), 1, 5),
    "skewed": np.exp,
    "ndcg": _ndcg,
}


@cache
def _true_mean(kind: str, skill: float) -> float:
    signal = np.linspace(-8, 8, 2_000_001)
    return float(np.average(VALUES[kind](signal + skill), weights=np.exp(-(signal**2) / 2)))


def _covers(estimate: Estimate, truth: float) -> bool:
    return None not in (estimate.low, estimate.high) and estimate.low <= truth <= estimate.high


@dataclass(frozen=True)
class Items:
    """Two equal models and a better one, which share 60% of their noise variance."""

    items: int

    def __call__(self, generator: Generator) -> Answers:
        shared = 0.6**0.5 * generator.normal(size=self.items)
        signals = [shared + generator.normal(skill, 0.4**0.5, self.items) for skill in SKILLS]
        for kind, value in VALUES.items():
            first, equal, better = ({"file": pa.table({"v": value(own)})} for own in signals)
            keys = {"columns": {"value": "v"}, "metrics": ["v"]}
            equals, rivals = assessed([first, equal], **keys), assessed([first, better], **keys)
            yield Question(kind, "false winner", SELDOM), equals.leaderboard.outcome == "winner"
            (old, new), metric = rivals.models, rivals.choice.deciding
            low, high = (_true_mean(kind, skill) for skill in SKILLS[1:])
            gap = rivals.leaderboard.comparator.gain(new, old, metric)
            wording = ItemWording(rivals)
            warned = any(list(each.find(rivals, wording)) for each in (few_items, values_skewed))
            target = FOR_THE_RECORD if kind == "skewed" and self.items == 30 else COVERS
            yield Question(kind, "covers, alone", target), _covers(new.estimate(metric), high)
            yield Question(kind, "covers, difference", target), _covers(gap, high - low)
            yield Question(kind, "warns", COVERS if target != COVERS else FOR_THE_RECORD), warned


ITEM_CASES: dict[str, Trial] = {f"items-{items}": Items(items) for items in (30, 200, 2000)}
