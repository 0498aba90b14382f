"""The rows that a tally is made from."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from reportgen.arrays import Array, take

Task = Literal["binary", "multiclass", "regression"]


@dataclass(frozen=True)
class Setting:
    """What a metric needs to know besides the rows. Classes are numbered from 0."""

    task: Task
    classes: int = 0
    positive: int | None = None
    negative: int | None = None
    miss_cost: float | None = None
    alarm_cost: float | None = None
    features: int | None = None


@dataclass(frozen=True, eq=False)
class Batch:
    """One model's outputs beside the actual values.

    `scores` is the positive class's score in a binary task, and has a column a class otherwise.
    """

    setting: Setting
    actual: Array
    block: Array
    blocks: int
    predicted: Array | None = None
    scores: Array | None = None
    probabilities: bool = False
    confidence: Array | None = None
    weight: Array | None = None

    def take(self, rows: Array | slice) -> Self:
        return replace(
            self,
            actual=self.actual[rows],
            block=self.block[rows],
            predicted=take(self.predicted, rows),
            scores=take(self.scores, rows),
            confidence=take(self.confidence, rows),
            weight=take(self.weight, rows),
        )

    def without_scores(self) -> Self:
        return replace(self, scores=None, confidence=None)

    def in_one_block(self) -> Self:
        return replace(self, block=np.zeros(len(self.actual), np.int8), blocks=1)

    def class_scores(self, label: int) -> Array:
        """Scores that rise with the given class."""
        assert self.scores is not None
        if self.scores.ndim == 2:
            return self.scores[:, label]
        return self.scores if label == self.setting.positive else -self.scores

    def top_class(self) -> tuple[Array, Array]:
        """For each row, whether the likeliest class is the actual one, and its probability."""
        if self.scores is None:
            assert self.confidence is not None
            return self.actual == self.predicted, self.confidence
        return self.scores.argmax(axis=1) == self.actual, self.scores.max(axis=1)

    def total(self, values: Array | None = None) -> Array:
        """The weighted sum of per-row values, or the weight alone, in each block."""
        return self.count(None, 1, values)[:, 0]

    def count(self, key: Array | None, keys: int, values: Array | None = None) -> Array:
        """As `total`, split by a per-row key: the result has a row a block and a column a key."""
        cell = self.block.astype(np.intp) * keys
        if key is not None:
            cell += key
        if self.weight is not None:
            values = self.weight if values is None else values * self.weight
        sums = np.bincount(cell, weights=values, minlength=self.blocks * keys)
        return sums.astype(float, copy=False).reshape(self.blocks, keys)
