"""Metrics that take scores at their word, as probabilities."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data.accumulator import Additive
from reportgen.data.chunk import Chunk, Outputs
from reportgen.metrics.metric import Metric
from reportgen.metrics.sums import Mean, SumTally
from reportgen.metrics.tally import Tallied, Tally
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics.base import needs_probabilities

EPSILON = float(np.finfo(float).eps)
RELIABILITY_BINS = 10


def _log_loss(chunk: Chunk) -> Array:
    of_actual = classes_of(chunk).probability_of_actual(chunk)
    return np.asarray(-np.log(np.clip(of_actual, EPSILON, 1 - EPSILON)))


def _brier(chunk: Chunk) -> Array:
    return classes_of(chunk).brier(chunk)


@dataclass(frozen=True, eq=False)
class ReliabilityTally(Tally):
    """For each tenth of the probability scale: rows, events promised and events seen."""

    additive = ("rows", "promised", "seen")
    rows: Array
    promised: Array
    seen: Array


def _tally_reliability(chunk: Chunk) -> Tallied[ReliabilityTally]:
    event, probability = classes_of(chunk).forecast(chunk)
    inner_edges = np.arange(1, RELIABILITY_BINS) / RELIABILITY_BINS
    tenth = np.searchsorted(inner_edges, probability, side="left")
    sums = (chunk.count(tenth, RELIABILITY_BINS, values) for values in (None, probability, event))
    return Tallied.from_blocks(ReliabilityTally(*sums))


def needs_forecast(outputs: Outputs) -> str | None:
    return None if "confidence" in outputs else needs_probabilities(outputs)


RELIABILITY = Additive(_tally_reliability, needs_forecast)


def _ece(tally: ReliabilityTally) -> Array:
    return ratio(np.abs(tally.promised - tally.seen).sum(-1), tally.rows.sum(-1))


probabilistic = partial(Metric, better="lower", range="0 and up", uses_scores=True)

METRICS = (
    probabilistic(
        name="log_loss",
        label="Log loss",
        meaning="How surprised the model is by the actual class. Confident mistakes cost most.",
        accumulator=Mean(_log_loss, needs_probabilities),
        formula=SumTally.mean,
        synonyms=("logloss", "cross_entropy", "nll"),
        also_called="cross-entropy",
    ),
    probabilistic(
        name="brier",
        label="Brier score",
        meaning="The mean squared gap between the stated probabilities and what happened.",
        accumulator=Mean(_brier, needs_probabilities),
        formula=SumTally.mean,
        synonyms=("brier_score", "brier_score_loss"),
    ),
    probabilistic(
        name="ece",
        label="Calibration error",
        meaning="The average gap between stated probability and observed frequency, in ten bins.",
        accumulator=RELIABILITY,
        formula=_ece,
        range="0 to 1",
        interval="none",
        synonyms=("expected_calibration_error",),
        also_called="ECE",
    ),
)
