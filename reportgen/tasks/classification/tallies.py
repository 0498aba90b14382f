"""The tallies of a classifier's labels, and what each tally needs of a model."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Additive, Chunk, Fill, Outputs, Run, Sample
from reportgen.data.merging import Tallies
from reportgen.evaluation.model import EvaluatedModel
from reportgen.metrics.sums import Mean, SumTally
from reportgen.metrics.tally import Tallied, Tally
from reportgen.tasks.classification.classes import (
    Classes,
    as_in_production,
    classes_of,
    round_number_of_rows,
)


def needs_labels(outputs: Outputs) -> str | None:
    if "predicted" not in outputs:
        return "the model has no predicted labels; give it a `threshold`"
    return None


def needs_scores(outputs: Outputs) -> str | None:
    return None if "scores" in outputs else "the model has no scores"


def needs_probabilities(outputs: Outputs) -> str | None:
    if "scores" not in outputs:
        return "the model has no class probabilities"
    return None if outputs.probabilities else "the model's scores are not probabilities"


def needs_forecast(outputs: Outputs) -> str | None:
    return None if "confidence" in outputs else needs_probabilities(outputs)


@dataclass(frozen=True, eq=False)
class Counts(Tally):
    """One class against the rest."""

    additive = ("tp", "fp", "fn", "tn")
    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @staticmethod
    def of_each(correct: Array, actual: Array, predicted: Array, rows: Array) -> "Counts":
        """From each class's rows that are predicted correctly, are it, and are predicted as it."""
        fp, fn = predicted - correct, actual - correct
        cells = (correct, fp, fn, rows - actual - fp)
        # Subtracting weighted sums leaves a rounding error where a cell is really empty.
        least = 1e-13 * rows
        return Counts(*(np.where(cell > least, cell, 0.0) for cell in cells))

    @property
    def support(self) -> Array:
        return np.asarray(self.tp + self.fn)


@dataclass(frozen=True, eq=False)
class LabelTally(Tally):
    """For each class: rows predicted correctly, rows that are it, rows predicted to be it."""

    additive = ("correct", "actual", "predicted")
    correct: Array
    actual: Array
    predicted: Array
    classes: Classes

    @staticmethod
    def of_two(counts: Counts, classes: Classes) -> "LabelTally":
        """From the counts of the positive one of two classes."""
        tp, fp, fn, tn = counts.tp, counts.fp, counts.fn, counts.tn
        by_class = ((tn, tp), (tn + fp, tp + fn), (tn + fn, tp + fp))
        correct, actual, predicted = (
            np.stack(pair if classes.positive else pair[::-1], axis=-1) for pair in by_class
        )
        return LabelTally(correct, actual, predicted, classes)

    @property
    def rows(self) -> Array:
        return np.asarray(self.actual.sum(-1))

    @property
    def right(self) -> Array:
        return np.asarray(self.correct.sum(-1))

    def each_class(self) -> Counts:
        return self._each_class

    @cached_property
    def _each_class(self) -> Counts:
        return Counts.of_each(self.correct, self.actual, self.predicted, self.rows[..., None])

    def of_class(self, label: int) -> Counts:
        at = ..., label
        return Counts.of_each(self.correct[at], self.actual[at], self.predicted[at], self.rows)

    def of_positive(self) -> Counts:
        return self._of_positive

    @cached_property
    def _of_positive(self) -> Counts:
        assert self.classes.positive is not None
        return self.of_class(self.classes.positive)

    def pooled(self) -> Counts:
        return self.each_class().map(lambda cell: cell[..., : self.classes.count].sum(-1))

    def in_production(self, rows: float | None = None) -> "LabelTally":
        """What so many rows, or else as many as these, would give at the mix in production."""
        if (production := self.classes.production) is None:
            return self
        counts, weight = self.of_positive(), np.asarray(production.negative_weight)
        negatives = counts.fp + counts.tn
        if prevalence := production.prevalence:
            # The mix is given, so it is the same in every fold and resample.
            weight = ratio(counts.support * (1 - prevalence), negatives * prevalence)
        scale = ratio(np.asarray(rows or self.rows), counts.support + negatives * weight)
        weighted = replace(counts, fp=counts.fp * weight, tn=counts.tn * weight)
        classes = replace(self.classes, production=None)
        return LabelTally.of_two(weighted.map(lambda cell: cell * scale), classes)


def _tally_labels(chunk: Chunk) -> Tallied[LabelTally]:
    classes, predicted = classes_of(chunk), chunk.output["predicted"]
    width = classes.width
    if width == 2:  # The four cells take one pass, and the rows of more classes two.
        cells = chunk.count(chunk.actual * np.int8(2) + predicted, 4).reshape(-1, 2, 2)
        correct = cells[:, [0, 1], [0, 1]]
        return Tallied.from_blocks(LabelTally(correct, cells.sum(2), cells.sum(1), classes))
    outcome = chunk.actual + np.int32(width) * (predicted == chunk.actual)
    by_outcome = chunk.count(outcome, 2 * width)
    wrong, correct = by_outcome[:, :width], by_outcome[:, width:]
    flagged = chunk.count(predicted, width)
    return Tallied.from_blocks(LabelTally(correct, correct + wrong, flagged, classes))


def _tally_disagreements(chunk: Chunk) -> Tallies:
    """Each of two runs' labels, on the rows where they differ."""
    labels = [Outputs({"predicted": outputs["predicted"]}) for outputs in chunk.outputs]
    differ = labels[0]["predicted"] != labels[1]["predicted"]
    rows = replace(chunk, outputs=tuple(labels), attributes={}, ids=None)
    rows = rows.in_one_block().where(differ)
    return Tallies(_tally_labels(replace(rows, outputs=(one,))).total for one in rows.outputs)


def _support(chunk: Chunk) -> Array:
    return chunk.count(chunk.actual, classes_of(chunk).width)


def _squared_weights(chunk: Chunk) -> Array:
    return np.asarray(chunk.count(chunk.actual, classes_of(chunk).width, chunk.weight).sum(axis=0))


LABELS = Additive(_tally_labels, needs_labels)
DISAGREEMENTS = Additive(_tally_disagreements)
# The rows of each actual class (a column) in each block (a row).
SUPPORT = Additive(_support)
SQUARED_WEIGHTS = Additive(_squared_weights)


def support_of(run: Run) -> Array:
    return np.asarray(run.tally(SUPPORT).sum(axis=0))


def support_in_production(run: Run) -> Array:
    """As many rows, at the mix in production."""
    support = support_of(run)
    weighted = support * run.setting.class_weights
    return np.asarray(weighted * (support.sum() / weighted.sum()))


def labels_of(model: EvaluatedModel) -> LabelTally:
    """The mean over its runs."""
    first, *others = (run.tally(LABELS).total for run in model.runs.values())
    return first.map(lambda *sums: np.mean(sums, axis=0), *others)


def stated_labels(model: EvaluatedModel) -> LabelTally:
    """The counts for a sentence: of the test rows, or of a round number in production."""
    production = model.first.setting.production
    rows = production and production.prevalence and round_number_of_rows(production.prevalence)
    return labels_of(model).in_production(rows)


@dataclass(frozen=True)
class MeanInProduction(Mean):
    def plan(self, sample: Sample) -> Fill[Tallied[SumTally]]:
        return partial(_fill_in_production, super().plan(sample))


def _fill_in_production(fill: Fill[Tallied[SumTally]], chunk: Chunk) -> Tallied[SumTally]:
    return fill(as_in_production(chunk))


def errors_of(model: EvaluatedModel) -> float:
    labels = labels_of(model)
    return float(labels.rows - labels.right)
