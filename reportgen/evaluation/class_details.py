"""A classifier's confusions, and its figures class by class."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from reportgen.arrays import Array
from reportgen.evaluation.contenders import Contender
from reportgen.inference.estimate import Estimate
from reportgen.inference.proportions import wilson
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.distributions import MOST_DENSE_CLASSES, Pairs, PairTally
from reportgen.metrics.labels import Counts

PER_CLASS = ("precision", "recall", "f1", "specificity")
MOST_CONFUSIONS = 100


@dataclass(frozen=True)
class Confused:
    actual: int
    predicted: int
    rows: float


@dataclass(frozen=True, eq=False)
class ClassDetails:
    counts: Counts
    figures: dict[str, list[Estimate]]
    # Actual classes are rows. With many classes there is no matrix, only its largest errors.
    matrix: Array | None
    confusions: list[Confused]


def class_details(model: Contender) -> ClassDetails:
    classes = model.first.setting.classes
    tallies: list[PairTally] = [run.tally(Pairs()).total for run in model.runs.values()]
    total = reduce(PairTally.__add__, tallies)
    rows, (actual, predicted) = total.rows / len(tallies), np.divmod(total.pairs, classes)
    wrong = np.flatnonzero((actual != predicted) & (rows > 0))
    largest = wrong[np.argsort(-rows[wrong], kind="stable")[:MOST_CONFUSIONS]]
    return ClassDetails(
        counts=model.labels.each_class(),
        figures={name: _each_class(model, name) for name in PER_CLASS},
        matrix=rows.reshape(classes, classes) if classes <= MOST_DENSE_CLASSES else None,
        confusions=[Confused(int(actual[i]), int(predicted[i]), float(rows[i])) for i in largest],
    )


def _each_class(model: Contender, name: str) -> list[Estimate]:
    metric = CATALOGUE[name]
    values = np.mean([metric.formula(run.labels.each_class()) for run in model.runs.values()], 0)
    undefined = Estimate(None, reason=metric.undefined)
    if not model.sample.independent or len(model.runs) > 1 or model.tunings:
        return [undefined if np.isnan(value) else Estimate(value) for value in values.tolist()]
    counts = model.labels.each_class()
    if metric.share:
        events, trials = metric.share.count(counts)
        hits = trials - events if metric.share.complement else events
    else:
        hits, trials = counts.tp, counts.tp + counts.fp + counts.fn
    shares = [
        wilson(hit, trial, model.sample.level) if trial else undefined
        for hit, trial in zip(hits.tolist(), trials.tolist(), strict=True)
    ]
    return shares if metric.share else [_f1_from_overlap(share) for share in shares]


def _f1_from_overlap(overlap: Estimate) -> Estimate:
    """F1 is 2J / (1 + J), where J = TP / (TP + FP + FN) is a plain share of rows."""
    ends = (overlap.value, overlap.low, overlap.high)
    value, low, high = (None if end is None else 2 * end / (1 + end) for end in ends)
    return replace(overlap, value=value, low=low, high=high)
