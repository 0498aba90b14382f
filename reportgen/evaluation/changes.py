"""The rows that a model fixed and broke against the baseline, and its worst rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pyarrow.compute as pc

from reportgen.arrays import Array, take
from reportgen.data import Chunk, Joined, Outputs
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
    """A row is fixed where its loss fell, and broken where it rose."""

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
        worst = Joined(partial(self._worst, most), self.requires)
        able = [model for model in assessment.models if model.can(worst)]
        traced = [m for m in able if baseline and baseline in able and same_rows(m, baseline)]
        return Changes(
            [self._change(m, baseline, most) for m in traced if baseline and m is not baseline],
            {m.name: m.first.reduce(worst) for m in able if most and m.seeds == 1},
        )

    def _change(self, model: EvaluatedModel, baseline: EvaluatedModel, most: int) -> Change:
        """With several seeds, the mean over every pair of runs, and no examples."""
        pairs = list(product(model.runs.values(), baseline.runs.values()))
        count = Joined(partial(self._count, most if len(pairs) == 1 else 0))
        counted = [after.reduce(count, before) for after, before in pairs]
        differ, totals, examples = zip(*counted, strict=True)
        fixed, broken = np.mean(totals, axis=0)
        pair, rows = (model.name, baseline.name), model.test_set.rows
        return Change(*pair, rows, float(np.mean(differ)), fixed, broken, *examples[0])

    def _count(self, most: int, chunk: Chunk) -> tuple[float, Any, list[list[Example]]]:
        after, before = (self.loss(replace(chunk, outputs=(one,))) for one in chunk.outputs)
        gain, strata = before - after, self.stratum(chunk)
        sides = np.flatnonzero(gain > 0), np.flatnonzero(gain < 0)
        width = chunk.setting.width
        totals = [np.bincount(strata[rows], take(chunk.weight, rows), width) for rows in sides]
        examples = [
            self._largest(chunk.take(rows), np.abs(gain[rows]), most) if most else []
            for rows in sides
        ]
        ours, theirs = (outputs["predicted"] for outputs in chunk.outputs)
        differ = (ours != theirs).reshape(chunk.size, -1).any(axis=1)
        weight = np.count_nonzero(differ) if chunk.weight is None else chunk.weight[differ].sum()
        return float(weight), np.array(totals, float), examples

    def _worst(self, most: int, chunk: Chunk) -> list[Example]:
        wrong = chunk.where(self.loss(chunk) > 0)
        return self._largest(wrong, self.severity(wrong), most)

    def _largest(self, chunk: Chunk, size: Array, most: int) -> list[Example]:
        """Ties go by id, so that the list does not depend on row order."""
        if chunk.ids is None and "fold" in chunk.attributes:
            return []
        keys, rows = np.unique(chunk.keys, return_index=True)
        ties = keys if chunk.ids is None else np.asarray(pc.rank(chunk.ids.take(rows)))
        chosen = chunk.take(rows[np.lexsort((ties, -size[rows].astype(float)))[:most]])
        ids = chosen.keys.tolist() if chosen.ids is None else map(str, chosen.ids.to_pylist())
        actual, after, *before = (
            [self.shown(chunk.setting, value) for value in column]
            for column in (chosen.actual, *(outputs["predicted"] for outputs in chosen.outputs))
        )
        return list(map(Example, ids, actual, before[0] if before else [None] * len(after), after))
