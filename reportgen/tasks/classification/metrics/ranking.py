"""The metrics that rank rows by their scores."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data.accumulator import Accumulator, Joined
from reportgen.data.chunk import Chunk
from reportgen.data.design import Design
from reportgen.data.test_set import Run
from reportgen.inference.evidence import Evidence
from reportgen.inference.intervals import FEWEST_FOR_JACKKNIFE, TOO_FEW
from reportgen.metrics.metric import Average
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics import rule_of_three
from reportgen.tasks.classification.metrics.base import ClassMetric, needs_scores
from reportgen.tasks.classification.metrics.histogram import (
    CLASS_SCORES,
    POSITIVE_SCORES,
    RankedScores,
    ScoreHistogram,
    bins_for,
    tally_all_scores,
)

MOST_ROWS_FOR_DELONG = 100_000


def _placements(chunk: Chunk) -> tuple[Array, Array] | None:
    """The share of negatives that each positive outranks, and of positives above each negative."""
    if chunk.weight is not None or chunk.size > MOST_ROWS_FOR_DELONG:
        return None
    positive = chunk.setting.positive
    event, scores = chunk.actual == positive, classes_of(chunk).class_scores(chunk, positive)
    tally = tally_all_scores(chunk, event, scores, bins_for(np.unique(scores[event])))
    positives_above, negatives_above = tally.flagged()
    outranks = 1 - ratio(negatives_above - tally.negatives / 2, negatives_above[0])
    outranked = ratio(positives_above - tally.positives / 2, positives_above[0])
    bins = tally.edges.searchsorted(scores, side="right")
    return outranks[bins[event]], outranked[bins[~event]]


PLACEMENTS = Joined(_placements, needs_scores)


@dataclass(frozen=True, eq=False)
class RankingMetric(ClassMetric):
    # Whether DeLong's method gives its interval, for one class.
    delong: bool = False

    def averaged(self, average: Average) -> Self:
        accumulator = RankedScores("pooled") if average == "micro" else CLASS_SCORES
        return replace(super().averaged(average), accumulator=accumulator, delong=False)

    def needs(self, design: Design) -> list[Accumulator[Any]]:
        if self.average == "macro":
            return [self.accumulator, *rule_of_three.needs(design)]
        return [self.accumulator, *[PLACEMENTS] * (self.delong and design.independent)]

    def refined(self, run: Run, evidence: Evidence) -> Evidence:
        if self.average == "macro":
            return replace(evidence, nudges=rule_of_three.of_macro_ranking(run, self))
        if self.average:
            return evidence
        # A few rows that happen to rank alike would give a narrow interval.
        tally = run.tally(POSITIVE_SCORES).blocks.of_positive()
        sides = (np.count_nonzero(side.sum(-1)) for side in (tally.positives, tally.negatives))
        if min(sides) < FEWEST_FOR_JACKKNIFE:
            return Evidence(evidence.value, TOO_FEW)
        if PLACEMENTS in self.needs(run.test_set.design) and run.can(PLACEMENTS):
            return replace(evidence, placements=run.tally(PLACEMENTS))
        return evidence

    def trials(self, run: Run) -> Array | None:
        return None if self.average else run.tally(POSITIVE_SCORES).blocks.of_positive().support


def _roc_auc(tally: ScoreHistogram) -> Array:
    outranked = np.cumsum(tally.negatives, axis=-1)
    outranked -= tally.negatives / 2
    pairs = tally.support * tally.negatives.sum(-1)
    return np.asarray(np.minimum(ratio(np.vecdot(tally.positives, outranked), pairs), 1))


def _average_precision(tally: ScoreHistogram) -> Array:
    caught, alarms = tally.flagged()
    precision = caught / np.maximum(caught + alarms, 1e-300)
    return np.asarray(np.minimum(ratio(np.vecdot(tally.positives, precision), tally.support), 1))


ranked = partial(RankingMetric, accumulator=POSITIVE_SCORES, per_class=True, uses_scores=True)

METRICS = (
    ranked(
        name="roc_auc",
        label="ROC AUC",
        meaning="The chance that a row of the class scores above a row outside it. "
        "0.5 is a coin toss.",
        formula=_roc_auc,
        delong=True,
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
