"""The metrics that rank rows by their scores, and those that take scores as probabilities."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Additive, Chunk
from reportgen.metrics.distributions import bin_of
from reportgen.metrics.metric import Metric
from reportgen.metrics.sums import SumTally
from reportgen.metrics.tally import Tallied, Tally
from reportgen.tasks.classification import tallies
from reportgen.tasks.classification.classes import as_in_production, classes_of
from reportgen.tasks.classification.histograms import POSITIVE_SCORES, ScoreHistogram
from reportgen.tasks.classification.metrics.base import RankingMetric
from reportgen.tasks.classification.tallies import MeanInProduction

EPSILON = float(np.finfo(float).eps)
RELIABILITY_BINS = 10


def _roc_auc(tally: ScoreHistogram) -> Array:
    outranked = np.cumsum(tally.negatives, axis=-1)
    outranked -= tally.negatives / 2
    pairs = tally.support * tally.negatives.sum(-1)
    return np.asarray(np.minimum(ratio(np.vecdot(tally.positives, outranked), pairs), 1))


def _average_precision(tally: ScoreHistogram) -> Array:
    # In place, since a large test set has millions of bins.
    caught, flagged = tally.flagged()
    flagged += caught
    precision = np.divide(caught, np.maximum(flagged, 1e-300, out=flagged), out=caught)
    return np.asarray(np.minimum(ratio(np.vecdot(tally.positives, precision), tally.support), 1))


ranked = partial(RankingMetric, accumulator=POSITIVE_SCORES, per_class=True, uses_scores=True)

RANKING_METRICS = (
    ranked(
        name="roc_auc",
        chance=0.5,
        label="ROC AUC",
        meaning="The chance that a row of the class scores above a row outside it. "
        "0.5 is a coin toss.",
        formula=_roc_auc,
        delong=True,
        ignores_prevalence=True,
        undefined="the actual values are all one class, or lack this one",
        synonyms=("auc", "auroc", "roc_auc_score"),
        also_called="area under the ROC curve, C statistic",
    ),
    ranked(
        name="average_precision",
        label="Average precision",
        meaning="Precision averaged over every level of recall. A random model scores the "
        "class's share of the rows.",
        formula=_average_precision,
        undefined="the class does not occur in the actual values",
        synonyms=("ap", "pr_auc", "auprc", "average_precision_score"),
        also_called="area under the precision–recall curve",
    ),
)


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
    chunk = as_in_production(chunk)
    event, probability = classes_of(chunk).forecast(chunk)
    inner_edges = np.arange(1, RELIABILITY_BINS) / RELIABILITY_BINS
    tenth = bin_of(probability, inner_edges, "left")
    promised = chunk.count(tenth, RELIABILITY_BINS, probability)
    tenth += event * np.int8(RELIABILITY_BINS)
    unseen, seen = np.hsplit(chunk.count(tenth, 2 * RELIABILITY_BINS), 2)
    return Tallied.from_blocks(ReliabilityTally(unseen + seen, promised, seen))


RELIABILITY = Additive(_tally_reliability, tallies.needs_forecast)


def _ece(tally: ReliabilityTally) -> Array:
    return ratio(np.abs(tally.promised - tally.seen).sum(-1), tally.rows.sum(-1))


probabilistic = partial(Metric, better="lower", range="0 and up", uses_scores=True)

PROBABILITY_METRICS = (
    probabilistic(
        name="log_loss",
        label="Log loss",
        meaning="How surprised the model is by the actual class. Confident mistakes cost most.",
        accumulator=MeanInProduction(_log_loss, tallies.needs_probabilities),
        formula=SumTally.mean,
        synonyms=("logloss", "cross_entropy", "nll"),
        also_called="cross-entropy",
    ),
    probabilistic(
        name="brier",
        label="Brier score",
        meaning="The mean squared gap between the stated probabilities and what happened.",
        accumulator=MeanInProduction(_brier, tallies.needs_probabilities),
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
