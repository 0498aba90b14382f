"""The tally of per-row terms, such as losses, whose means make a metric."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.metrics.batch import Batch, Setting
from reportgen.metrics.tally import Filler, Tallied, Tally, piecewise


@dataclass(frozen=True, eq=False)
class SumTally(Tally):
    additive = ("weight", "sums")
    weight: Array
    sums: Array
    setting: Setting

    def mean(self, term: int = 0) -> Array:
        return ratio(self.sums[..., term], self.weight)


def mean_loss(tally: SumTally) -> Array:
    return tally.mean()


def needs_probabilities(batch: Batch) -> str | None:
    if batch.scores is None:
        return "the model has no class probabilities"
    return None if batch.probabilities else "the model's scores are not probabilities"


def _tally_terms(terms: Callable[[Batch], list[Array]], batch: Batch) -> Tallied[SumTally]:
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        sums = np.column_stack([batch.total(term) for term in terms(batch)])
    return Tallied.from_blocks(SumTally(batch.total(), sums, batch.setting))


def _one_term(loss: Callable[[Batch], Array], batch: Batch) -> list[Array]:
    return [loss(batch)]


@dataclass(frozen=True)
class Loss:
    """A per-row loss. One NaN or infinite row makes the metric undefined."""

    per_row: Callable[[Batch], Array]
    requires: Callable[[Batch], str | None] | None = None

    def lacks(self, batch: Batch) -> str | None:
        return self.requires(batch) if self.requires else None

    def plan(self, batch: Batch) -> Filler:
        return piecewise(_tally_terms, partial(_one_term, self.per_row))


def _moments(centre: float, batch: Batch) -> list[Array]:
    centred = batch.actual - centre
    return [(batch.actual - batch.predicted) ** 2, centred, centred**2]


@dataclass(frozen=True)
class Moments:
    """Squared error, and the first two moments of the actual values."""

    def lacks(self, batch: Batch) -> str | None:
        return None

    def plan(self, batch: Batch) -> Filler:
        # Centring on an observed value keeps large targets precise and constant ones exactly 0.
        centre = batch.actual[np.abs(batch.actual - batch.actual.mean()).argmin()]
        return piecewise(_tally_terms, partial(_moments, centre))
