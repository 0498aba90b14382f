"""The per-class metrics, averaged over labels, and two of whole rows.

As for classes, no interval is narrower than the move that three changed rows of one label make.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, Self, TypeVar

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Accumulator, Design, Run
from reportgen.inference.evidence import Evidence
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.custom import UserFunction
from reportgen.metrics.metric import Average, Metric, Share
from reportgen.tasks.classification.metrics import labels, metric_of_counts, scores
from reportgen.tasks.classification.metrics.base import (
    FEW,
    ROWS_CHANGED,
    ClassMetric,
    ranking_moves,
    sizes_of_units,
)
from reportgen.tasks.classification.tallies import Counts
from reportgen.tasks.multilabel import tallies
from reportgen.tasks.multilabel.tallies import SETS, SetTally

M = TypeVar("M", bound=ClassMetric)


def _unit_needs(design: Design) -> list[Accumulator[Any]]:
    return [tallies.NO_LABELS, *[tallies.SQUARED_WEIGHTS] * design.weighted]


def unit_sizes(run: Run) -> Array:
    design = run.test_set.design
    if not (design.weighted or design.grouped):
        return np.ones(run.setting.width)
    by_block = run.tally(tallies.NO_LABELS).blocks.actual
    return np.nan_to_num(sizes_of_units(run, by_block, tallies.SQUARED_WEIGHTS), nan=1)


def with_rows_changed(counts: Counts, few: Array) -> Counts:
    """On a new first axis: with a few more misses, a few less, and a few more false alarms."""
    none = np.zeros_like(counts.tp)
    caught = np.stack([-np.minimum(few, counts.tp), np.minimum(few, counts.fn), none])
    alarms = np.stack([none, none, np.minimum(few, counts.tn)])
    return Counts(counts.tp + caught, counts.fp + alarms, counts.fn - caught, counts.tn - alarms)


def is_extreme(values: Array) -> Array:
    """A ranking that is perfect, or perfectly wrong, gives the jackknife nothing."""
    return np.isin(values, (0, 1))


def _with_moves(evidence: Evidence, moves: Array) -> Evidence:
    finite = np.nan_to_num(moves, posinf=0, neginf=0).reshape(1, -1)
    return replace(evidence, rule_of_three=np.where(np.abs(finite) < 1e-14, 0, finite))


@dataclass(frozen=True, eq=False)
class OfCounts(ClassMetric):
    """A metric of each label's hits and errors."""

    def needs(self, design: Design) -> list[Accumulator[Any]]:
        return [SETS, *_unit_needs(design)]

    def view(self, tally: SetTally) -> Counts:
        return tally.pooled()

    def of_each(self, counts: Counts) -> Array:
        with np.errstate(invalid="ignore", over="ignore"):
            return self.formula(counts)

    def refined(self, run: Run, evidence: Evidence) -> Evidence:
        tally, few = run.tally(SETS).total, ROWS_CHANGED * unit_sizes(run)
        if self.average in (None, "micro"):
            changed = with_rows_changed(tally.pooled(), np.median(few))
            return _with_moves(evidence, self.of_each(changed) - evidence.value)
        counts = tally.each_class()
        weights = counts.support if self.average == "weighted" else counts.support > 0
        before, after = (self.of_each(own) for own in (counts, with_rows_changed(counts, few)))
        if self.undefined_counts_as_zero:
            before, after = np.nan_to_num(before), np.nan_to_num(after)
        return _with_moves(evidence, (after - before) * weights / weights.sum())


@dataclass(frozen=True, eq=False)
class OfScores(ClassMetric):
    """A metric of the order in which each label's scores put the rows."""

    def averaged(self, average: Average) -> Self:
        accumulator = tallies.POOLED if average == "micro" else tallies.EACH_LABEL
        return replace(super().averaged(average), accumulator=accumulator)

    def needs(self, design: Design) -> list[Accumulator[Any]]:
        return [self.accumulator, *_unit_needs(design)]

    def refined(self, run: Run, evidence: Evidence) -> Evidence:
        """For each label with few rows: with some of them at the other end of the ranking."""
        each, sizes = run.tally(self.accumulator).total, unit_sizes(run)[: run.setting.known]
        values = self.formula(each)
        units = each.support / (np.median(sizes) if self.average == "micro" else sizes)
        doubtful = (units < FEW) | is_extreme(values)
        weights = each.support > 0 if self.average == "macro" else each.support
        moves = np.where(doubtful, ranking_moves(values, units), 0)
        return _with_moves(evidence, moves * ratio(weights, weights.sum()))


class SubsetAccuracy(Metric):
    def discordant(self, run: Run, other: Run) -> tuple[float, float] | None:
        return run.reduce(tallies.ONLY_ONE_EXACT, other)


def _for_labels(kind: type[M], metric: Metric, accumulator: Accumulator[Any]) -> M:
    declared = {field.name: getattr(metric, field.name) for field in fields(ClassMetric)}
    meaning, undefined = _of_labels(metric.meaning), _of_labels(metric.undefined)
    return replace(kind(**declared), meaning=meaning, undefined=undefined, accumulator=accumulator)


def _of_labels(text: str) -> str:
    for of_class, of_label in (
        ("really are", "really have"),
        ("are not the class", "lack the label"),
        ("flagged as the class", "given the label"),
        ("of the class scores above a row outside", "with the label scores above a row without"),
        ("the class", "the label"),
    ):
        text = text.replace(of_class, of_label)
    return text.replace("really have.", "really have it.").replace("really have not", "lack it")


def _any_f_beta(name: str) -> Metric | None:
    metric = labels.any_f_beta(name)
    return metric and _for_labels(OfCounts, metric, SETS)


def user_metric(function: UserFunction) -> Metric | None:
    metric = metric_of_counts(function)
    return metric and _for_labels(OfCounts, metric, SETS)


def _exact(tally: SetTally) -> tuple[Array, Array]:
    return tally.exact, tally.rows


def _hamming_loss(counts: Counts) -> Array:
    return ratio(counts.fp + counts.fn, counts.tp + counts.fp + counts.fn + counts.tn)


def _balanced_accuracy(counts: Counts) -> Array:
    rates = ratio(counts.tp, counts.support) + ratio(counts.tn, counts.tn + counts.fp)
    return np.asarray(np.nan_to_num(rates / 2, nan=0.5))


SUBSET_ACCURACY = SubsetAccuracy(
    name="subset_accuracy",
    label="Subset accuracy",
    meaning="The share of rows whose labels are all right: none missed, and none added.",
    accumulator=SETS,
    formula=Share(_exact),
    synonyms=("exact_match_ratio",),
    also_called="exact match ratio",
)
HAMMING_LOSS = OfCounts(
    name="hamming_loss",
    label="Hamming loss",
    meaning="The share of all yes-or-no decisions, one for each row and label, that are wrong.",
    accumulator=SETS,
    formula=_hamming_loss,
    better="lower",
)
CATALOGUE = Catalogue.of(
    "multilabel",
    [
        SUBSET_ACCURACY,
        HAMMING_LOSS,
        *(_for_labels(OfCounts, metric, SETS) for metric in labels.METRICS if metric.per_class),
        *(_for_labels(OfScores, m, tallies.EACH_LABEL) for m in scores.RANKING_METRICS),
    ],
    _any_f_beta,
)
ROC_AUC = CATALOGUE.find("roc_auc_macro")
# Any model that ignores its input scores one half, whichever labels it favours.
BALANCED_ACCURACY = OfCounts(
    name="balanced_accuracy",
    label="Balanced accuracy",
    meaning="The mean of a label's recall and specificity.",
    accumulator=SETS,
    formula=_balanced_accuracy,
    per_class=True,
).averaged("weighted")
