"""The mean of a value for each item. Where every value is 0 or 1, it is a share."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Accumulator, Additive, Chunk, Fill, Outputs, Run, Sample, piecewise
from reportgen.inference.evidence import Evidence
from reportgen.metrics.metric import Metric, Share
from reportgen.metrics.sums import SumTally, tally_terms
from reportgen.metrics.tally import Tallied
from reportgen.reading.columns.column_names import value_role

ITEMS_CHANGED = 3


def values_of(name: str, chunk: Chunk) -> Array:
    return chunk.output[value_role(name)]


def _is_a_grade(name: str, chunk: Chunk) -> Array:
    values = values_of(name, chunk)
    return np.asarray((values != 0) & (values != 1), float)


@dataclass(frozen=True)
class ItemSums(Accumulator[Tallied[SumTally]]):
    """The sum of a value, and how many items have one that is neither 0 nor 1."""

    reads_sample: ClassVar[bool] = False

    name: str

    def lacks(self, outputs: Outputs) -> str | None:
        return None if value_role(self.name) in outputs else "its file lacks that column"

    def plan(self, sample: Sample) -> Fill[Tallied[SumTally]]:
        terms: list[Any] = [partial(term, self.name) for term in (values_of, _is_a_grade)]
        return piecewise(partial(tally_terms, terms))


def passes_or_fails(run: Run, metric: Metric) -> bool:
    return run.can(metric.accumulator) and not run.tally(metric.accumulator).total.sums[1]


@dataclass(frozen=True)
class _OneAbove:
    """The items on which the first of two runs has the higher value, and the second."""

    name: str

    def __call__(self, chunk: Chunk) -> Array:
        ours, theirs = (outputs[value_role(self.name)] for outputs in chunk.outputs)
        return np.array([chunk.total(ours > theirs).sum(), chunk.total(ours < theirs).sum()])


class ItemMean(Metric):
    def refined(self, run: Run, evidence: Evidence) -> Evidence:
        if not passes_or_fails(run, self):
            return replace(evidence, share=None)
        units = run.test_set.blocks if run.test_set.design.grouped else run.test_set.rows
        few = min(ITEMS_CHANGED / units, 1) * (-1 if evidence.value > 0.5 else 1)
        return replace(evidence, rule_of_three=np.array([[few]]))

    def discordant(self, run: Run, other: Run) -> tuple[float, float] | None:
        ours, theirs = run.reduce(Additive(_OneAbove(self.name)), other).tolist()
        return ours, theirs

    def least_p_value(self, run: Run, other: Run) -> float:
        """Student's t finds four equal wins clear, though a coin gives them one time in eight."""
        counts = self.discordant(run, other) if run.test_set.design.independent else None
        return min(2.0 ** (1 - sum(counts)), 1) if counts else 0


def item_mean(name: str, **fields: Any) -> Metric:
    return ItemMean(
        name=name, accumulator=ItemSums(name), formula=Share(SumTally.hits_and_rows), **fields
    )
