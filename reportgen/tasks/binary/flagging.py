"""Which threshold flags which rows: a given share of them, or those that a model labelled."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, FromSample, Outputs, Run, Sample
from reportgen.evaluation.operating_point import Threshold
from reportgen.metrics.distributions import extent_of
from reportgen.tasks.binary.model import DEFAULT
from reportgen.tasks.binary.near_ties import SATURATED, lowered, near_ties
from reportgen.tasks.classification.classes import as_in_production
from reportgen.tasks.classification.histograms import POSITIVE_SCORES, ScoreHistogram, scores_of
from reportgen.tasks.classification.tallies import Counts, needs_labels, needs_scores
from reportgen.words import threshold_text

# How far a round threshold may move the number of flags.
LEEWAY = 0.03


def flagged_share(recall: Array, false_positive_rate: Array, prevalence: float) -> Array:
    return np.asarray(prevalence * recall + (1 - prevalence) * false_positive_rate)


@dataclass(frozen=True, eq=False)
class Gains:
    """One run at every threshold, on rows of which this share are positive.

    It reads tallies that are made already, and so costs a cluster no pass.
    """

    run: Run
    prevalence: float

    @property
    def _histogram(self) -> ScoreHistogram:
        return self.run.tally(POSITIVE_SCORES).total.of_positive()

    @cached_property
    def _curve(self) -> tuple[Array, Array]:
        """The share flagged and the recall: above all bins, and then from each bin up."""
        recall, rate = map(_rising_shares, (self._histogram.positives, self._histogram.negatives))
        return flagged_share(recall, rate, self.prevalence), recall

    def recall(self, shares: Array) -> Array:
        """Rows with equal scores are flagged at random."""
        return np.asarray(np.interp(shares, *self._curve))

    def counts(self, shares: Array) -> Counts:
        """Out of one row."""
        tp = self.prevalence * self.recall(shares)
        fp = np.maximum(shares - tp, 0)
        return Counts(tp, fp, self.prevalence - tp, 1 - self.prevalence - fp)

    def threshold(self, share: float) -> tuple[Threshold, float]:
        """The one that comes nearest to flagging this share, and the share that it does flag."""
        shares = self._curve[0][::-1]
        place = max(int(np.count_nonzero(shares >= share)) - 1, 0)
        floor, low, high, ceiling = (self._edge(place + step) for step in (-4, 0, 1, 4))
        # Every other edge is a score, so this holds the bin's neighbours and their near ties.
        floor -= SATURATED * abs(floor)
        nearby, weights = self.run.reduce(FromSample(partial(_scores_in, floor, ceiling))).value
        start, stop = nearby.searchsorted([low, high])
        # The next score above the bin has no weight in it.
        scores = nearby[start : stop + 1]
        weights = np.where(scores < high, weights[start : stop + 1], 0)
        from_top = np.cumsum(weights[::-1])[::-1] / (weights.sum() or 1)
        flagged = shares[place + 1] + from_top * (shares[place] - shares[place + 1])
        if not len(scores):  # No row of a cluster's sample is so high.
            scores, flagged = nearby[-1:], shares[place : place + 1]
        nearest = int(np.abs(flagged - share).argmin())
        score = float(lowered(scores, *near_ties(nearby))[nearest])
        text = threshold_text(score, (score + nearby[nearby < score].max(initial=floor)) / 2)
        return Threshold(float(text), text), float(flagged[nearest])

    def _edge(self, place: int) -> float:
        """Where a bin starts."""
        edges = self._histogram.edges
        return -np.inf if place < 1 else np.inf if place > len(edges) else float(edges[place - 1])

    def round_threshold(self, share: float) -> Threshold:
        """The shortest that flags nearly this share. More digits would only fit these rows."""
        low, exact, high = (self.threshold(share * by)[0] for by in (1 + LEEWAY, 1, 1 - LEEWAY))
        for digits in range(2, 12):
            rounded = float(f"{exact.value:.{digits}g}")
            if low.value <= rounded <= high.value:
                return Threshold.exactly(rounded)
        return exact


def _rising_shares(by_bin: Array) -> Array:
    """From 0 to 1, as bins are added from the highest down."""
    rows = np.zeros(len(by_bin) + 1)
    np.cumsum(by_bin[::-1], out=rows[1:])
    return np.asarray(np.divide(rows, rows[-1], out=rows))


def _scores_in(low: float, high: float, sample: Sample) -> tuple[Array, Array]:
    """The distinct scores in a range, with the weight of each."""
    every = sample.rows.output["scores"].astype(float, copy=False)
    rows = as_in_production(sample.rows.where((low <= every) & (every <= high)))
    scores, which = np.unique(rows.output["scores"].astype(float), return_inverse=True)
    return scores, np.bincount(which, rows.weight, len(scores))


def _scores_where(flagged: bool, chunk: Chunk) -> Array:
    wanted = (chunk.output["predicted"] == chunk.setting.positive) == flagged
    return np.asarray(scores_of(chunk).compress(wanted))


def _needs_both(outputs: Outputs) -> str | None:
    return needs_labels(outputs) or needs_scores(outputs)


FLAGGED, CLEARED = (extent_of(partial(_scores_where, side), _needs_both) for side in (True, False))


def cut_behind_labels(run: Run) -> float | None:
    """The threshold that a model's own labels amount to, if they follow its scores."""
    if not run.can(FLAGGED):
        return None
    cleared, flagged = float(run.tally(CLEARED).high), float(run.tally(FLAGGED).low)
    if run.schema.probabilities and cleared < DEFAULT.value <= flagged:
        return DEFAULT.value
    return flagged if cleared < flagged < np.inf else None
