"""The size of each class, and each classifier's confusions and values class by class."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.data.accumulator import Additive
from reportgen.data.chunk import Chunk
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.model import EvaluatedModel
from reportgen.inference.estimate import Estimate
from reportgen.inference.proportions import wilson
from reportgen.tasks.classification.metrics.base import needs_labels
from reportgen.tasks.classification.metrics.catalogue import METRIC
from reportgen.tasks.classification.metrics.counts import (
    LABELS,
    SUPPORT,
    Counts,
    labels_of,
    support_of,
)
from reportgen.tasks.classification.scoring import trivial_class

PER_CLASS = ("precision", "recall", "f1", "specificity")
MOST_CONFUSIONS = 100
MOST_DENSE_CLASSES = 100


@dataclass(frozen=True, eq=False)
class PairTally:
    """Rows for each pair that occurs, coded as actual * classes + predicted."""

    pairs: Array
    rows: Array

    def __add__(self, other: Self) -> Self:
        pairs, where = np.unique(np.concatenate([self.pairs, other.pairs]), return_inverse=True)
        return type(self)(pairs, np.bincount(where, np.concatenate([self.rows, other.rows])))


def _tally_pairs(chunk: Chunk) -> PairTally:
    classes = chunk.setting.width
    codes = chunk.actual * np.int64(classes) + chunk.output["predicted"]
    if classes <= MOST_DENSE_CLASSES:
        pairs = np.arange(classes**2)
    else:
        pairs, codes = np.unique(codes, return_inverse=True)
    return PairTally(pairs, np.bincount(codes, chunk.weight, len(pairs)).astype(float))


PAIRS = Additive(_tally_pairs, needs_labels)


@dataclass(frozen=True)
class Confusion:
    actual: int
    predicted: int
    rows: float


@dataclass(frozen=True, eq=False)
class ClassDetails:
    counts: Counts
    # By the metric's name, then by class.
    estimates: dict[str, list[Estimate]]
    # Actual classes are rows. With many classes there is no matrix, only its largest errors.
    matrix: Array | None
    confusions: list[Confusion]


@dataclass(frozen=True, eq=False)
class ClassSizes:
    """The first model's rows of each class, and the class that a trivial model would answer."""

    support: Array
    trivial: int


@analysis(SUPPORT)
def class_sizes(assessment: Assessment) -> ClassSizes | None:
    runs = (model.first for model in assessment.models)
    return next((ClassSizes(support_of(run), trivial_class(run)) for run in runs), None)


@analysis(LABELS, PAIRS)
def class_details(assessment: Assessment) -> dict[str, ClassDetails]:
    return assessment.per_model(_details, [m for m in assessment.models if m.can(LABELS)])


def _details(model: EvaluatedModel) -> ClassDetails:
    classes = model.first.setting.width
    total = reduce(PairTally.__add__, (run.tally(PAIRS) for run in model.runs.values()))
    rows, (actual, predicted) = total.rows / model.seeds, np.divmod(total.pairs, classes)
    wrong = np.flatnonzero((actual != predicted) & (rows > 0))
    largest = wrong[np.argsort(-rows[wrong], kind="stable")[:MOST_CONFUSIONS]]
    counts = labels_of(model).each_class()
    return ClassDetails(
        counts,
        estimates={name: _each_class(model, counts, name) for name in PER_CLASS},
        matrix=rows.reshape(classes, classes) if classes <= MOST_DENSE_CLASSES else None,
        confusions=[Confusion(int(actual[i]), int(predicted[i]), float(rows[i])) for i in largest],
    )


def _each_class(model: EvaluatedModel, counts: Counts, name: str) -> list[Estimate]:
    metric = METRIC[name]
    undefined = Estimate(None, reason=metric.undefined)
    if not model.design.independent or model.seeds > 1 or model.needs_bootstrap(METRIC["f1"]):
        by_run = (run.tally(LABELS).total.each_class() for run in model.runs.values())
        values = np.mean(list(map(metric.formula, by_run)), axis=0)
        return [undefined if np.isnan(value) else Estimate(value) for value in values.tolist()]
    overlap = counts.tp, counts.tp + counts.fp + counts.fn
    hits, trials = metric.share.successes(counts) if metric.share else overlap
    shares = [
        wilson(hit, trial, model.test_set.confidence_level) if trial else undefined
        for hit, trial in zip(hits.tolist(), trials.tolist(), strict=True)
    ]
    return shares if metric.share else [_f1_from_overlap(share) for share in shares]


def _f1_from_overlap(overlap: Estimate) -> Estimate:
    """F1 is 2J / (1 + J), where J = TP / (TP + FP + FN) is a plain share of rows."""
    ends = (overlap.value, overlap.low, overlap.high)
    value, low, high = (None if end is None else 2 * end / (1 + end) for end in ends)
    return replace(overlap, value=value, low=low, high=high)
