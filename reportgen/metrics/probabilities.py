"""Metrics that take scores at their word, as probabilities."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.metrics.batch import Batch
from reportgen.metrics.metric import CLASSIFICATION, Metric
from reportgen.metrics.sums import Loss, mean_loss, needs_probabilities
from reportgen.metrics.tally import Filler, Tallied, Tally, piecewise

EPSILON = float(np.finfo(float).eps)
RELIABILITY_BINS = 10


def probability_of_actual(batch: Batch) -> Array:
    assert batch.scores is not None
    if batch.scores.ndim == 2:
        return np.asarray(batch.scores[np.arange(len(batch.actual)), batch.actual])
    return np.where(batch.actual == batch.setting.positive, batch.scores, 1 - batch.scores)


def _log_loss(batch: Batch) -> Array:
    return np.asarray(-np.log(np.clip(probability_of_actual(batch), EPSILON, 1 - EPSILON)))


def _brier(batch: Batch) -> Array:
    assert batch.scores is not None
    of_actual = probability_of_actual(batch)
    if batch.scores.ndim == 1:
        return np.asarray((1 - of_actual) ** 2)
    return np.asarray(np.vecdot(batch.scores, batch.scores) - 2 * of_actual + 1)


@dataclass(frozen=True, eq=False)
class ReliabilityTally(Tally):
    """For each tenth of the probability scale: rows, events promised and events seen."""

    additive = ("rows", "promised", "seen")
    rows: Array
    promised: Array
    seen: Array


def _tally_reliability(batch: Batch) -> Tallied[ReliabilityTally]:
    if batch.scores is not None and batch.scores.ndim == 1:
        event, probability = batch.actual == batch.setting.positive, batch.scores
    else:
        event, probability = batch.top_class()
    inner_edges = np.arange(1, RELIABILITY_BINS) / RELIABILITY_BINS
    tenth = np.searchsorted(inner_edges, probability, side="left")
    sums = (batch.count(tenth, RELIABILITY_BINS, values) for values in (None, probability, event))
    return Tallied.from_blocks(ReliabilityTally(*sums))


@dataclass(frozen=True)
class Reliability:
    def lacks(self, batch: Batch) -> str | None:
        if batch.scores is None and batch.confidence is not None:
            return None
        return needs_probabilities(batch)

    def plan(self, batch: Batch) -> Filler:
        return piecewise(_tally_reliability)


def _ece(tally: ReliabilityTally) -> Array:
    return ratio(np.abs(tally.promised - tally.seen).sum(-1), tally.rows.sum(-1))


probabilistic = partial(
    Metric, tasks=CLASSIFICATION, better="lower", range="0 and up", uses_scores=True
)

METRICS = (
    probabilistic(
        name="log_loss",
        label="Log loss",
        meaning="How surprised the model is by the actual class. Confident mistakes cost most.",
        recipe=Loss(_log_loss, needs_probabilities),
        formula=mean_loss,
        synonyms=("logloss", "cross_entropy", "nll"),
        also_called="cross-entropy",
    ),
    probabilistic(
        name="brier",
        label="Brier score",
        meaning="The mean squared gap between the stated probabilities and what happened.",
        recipe=Loss(_brier, needs_probabilities),
        formula=mean_loss,
        synonyms=("brier_score", "brier_score_loss"),
    ),
    probabilistic(
        name="ece",
        label="Calibration error",
        meaning="The average gap between stated probability and observed frequency, in ten bins.",
        recipe=Reliability(),
        formula=_ece,
        range="0 to 1",
        interval="none",
        synonyms=("expected_calibration_error",),
        also_called="ECE",
    ),
)
