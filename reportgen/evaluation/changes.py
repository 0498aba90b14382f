"""The rows that a model fixed and broke against the baseline, and its worst rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from reportgen.arrays import Array, take
from reportgen.data import Additive, Chunk, Joined, Outputs, Request
from reportgen.data.merging import Tallies, largest
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.comparisons import same_rows
from reportgen.evaluation.model import EvaluatedModel
from reportgen.metrics.sums import PerRow


@dataclass(frozen=True)
class Example:
    """One row: its id or else its position, and its actual and predicted values."""

    id: str | int
    actual: Any
    before: Any
    after: Any


@dataclass(frozen=True, eq=False)
class Change:
    """The rows that a model fixed, where their loss fell, and broke, where it rose."""

    model: str
    against: str
    rows: float
    # The rows on which the two disagree, whether or not either is right.
    differ: float
    # By stratum.
    fixed: Array
    broken: Array
    fixed_examples: list[Example]
    broken_examples: list[Example]


@dataclass(frozen=True, eq=False)
class Changes:
    against_baseline: list[Change]
    worst_rows: dict[str, list[Example]]


@dataclass(frozen=True)
class RowLoss:
    """How a task judges single rows."""

    # 0 where the row is right.
    loss: PerRow
    # How bad each wrong row is, to list the worst first.
    severity: PerRow
    # A code for each row, below the Setting's `width`, by which changes are counted.
    stratum: PerRow
    # A row's actual or predicted value as the report gives it, from the Setting and the value.
    shown: Callable[[Any, Any], Any]
    requires: Callable[[Outputs], str | None] | None = None

    def __call__(self, assessment: Assessment) -> Changes:
        most, baseline = assessment.config.examples, assessment.leaderboard.baseline
        worst = self._listing(partial(self._worst, most))
        able = [model for model in assessment.models if model.can(worst)]
        traced = [m for m in able if baseline and baseline in able and same_rows(m, baseline)]
        return Changes(
            [self._change(m, baseline, most) for m in traced if baseline and m is not baseline],
            {m.name: m.first.reduce(worst) for m in able if most and m.seeds == 1},
        )

    def _change(self, model: EvaluatedModel, baseline: EvaluatedModel, most: int) -> Change:
        """With several seeds, the mean over every pair of runs, and no examples."""
        pairs = list(product(model.runs.values(), baseline.runs.values()))
        count = Additive(self._count)
        counted = model.test_set.reduce([Request(count, pair) for pair in pairs])
        differ, fixed, broken = (np.mean(each, axis=0) for each in zip(*counted, strict=True))
        sides = (self._listing(partial(self._most_changed, most, sign)) for sign in (1, -1))
        listed = most and len(pairs) == 1
        examples = [model.first.reduce(side, baseline.first) if listed else [] for side in sides]
        pair, rows = (model.name, baseline.name), model.test_set.rows
        return Change(*pair, rows, float(differ), fixed, broken, *examples)

    def _gain(self, chunk: Chunk) -> Array:
        after, before = (self.loss(replace(chunk, outputs=(one,))) for one in chunk.outputs)
        return np.asarray(before - after)

    def _count(self, chunk: Chunk) -> Tallies:
        """The rows that differ, and by stratum those fixed and those broken."""
        gain, strata, width = self._gain(chunk), self.stratum(chunk), chunk.setting.width
        sides = np.flatnonzero(gain > 0), np.flatnonzero(gain < 0)
        totals = [np.bincount(strata[rows], take(chunk.weight, rows), width) for rows in sides]
        ours, theirs = (outputs["predicted"] for outputs in chunk.outputs)
        differ = (ours != theirs).reshape(chunk.size, -1).any(axis=1)
        weight = np.count_nonzero(differ) if chunk.weight is None else chunk.weight[differ].sum()
        return Tallies([weight, *totals])

    def _most_changed(self, most: int, sign: int, chunk: Chunk) -> Chunk:
        gain = sign * self._gain(chunk)
        return largest(chunk.where(gain > 0), gain[gain > 0], most)

    def _worst(self, most: int, chunk: Chunk) -> Chunk:
        wrong = chunk.where(self.loss(chunk) > 0)
        return largest(wrong, self.severity(wrong), most)

    def _listing(self, choose: Callable[[Chunk], Chunk]) -> Joined[list[Example]]:
        return Joined(lambda chunk: self._examples(choose(chunk)), self.requires, keep=choose)

    def _examples(self, chosen: Chunk) -> list[Example]:
        if chosen.ids is None and "fold" in chosen.attributes:
            return []
        ids = chosen.keys.tolist() if chosen.ids is None else map(str, chosen.ids.to_pylist())
        actual, after, *before = (
            [self.shown(chosen.setting, value) for value in column]
            for column in (chosen.actual, *(outputs["predicted"] for outputs in chosen.outputs))
        )
        return list(map(Example, ids, actual, before[0] if before else [None] * len(after), after))
