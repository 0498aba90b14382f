"""The tally of per-row terms, such as losses, whose means make a metric."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Accumulator, Chunk, Fill, Outputs, Sample, piecewise
from reportgen.metrics.tally import Tallied, Tally

PerRow = Callable[[Chunk], Array]


@dataclass(frozen=True, eq=False)
class SumTally(Tally):
    """The rows' weight, and the weighted sum of each term (last axis)."""

    additive = ("weight", "sums")
    weight: Array
    sums: Array
    setting: Any

    def mean(self, term: int = 0) -> Array:
        return ratio(self.sums[..., term], self.weight)

    def hits_and_rows(self) -> tuple[Array, Array]:
        """Where the first term is 1 for a hit and 0 for a miss."""
        return self.sums[..., 0], self.weight


def tally_terms(terms: list[PerRow], chunk: Chunk) -> Tallied[SumTally]:
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        sums = np.column_stack([chunk.total(term(chunk)) for term in terms])
    return Tallied.from_blocks(SumTally(chunk.total(), sums, chunk.setting))


@dataclass(frozen=True)
class Mean(Accumulator[Tallied[SumTally]]):
    """The mean of a per-row value. One NaN or infinite row makes it undefined."""

    reads_sample = False
    per_row: PerRow
    requires: Callable[[Outputs], str | None] | None = None

    def lacks(self, outputs: Outputs) -> str | None:
        return self.requires(outputs) if self.requires else None

    def plan(self, sample: Sample) -> Fill[Tallied[SumTally]]:
        return piecewise(partial(tally_terms, [self.per_row]))
