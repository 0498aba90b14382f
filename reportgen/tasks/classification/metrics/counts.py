"""The tallies of actual and predicted labels."""

from dataclasses import dataclass, fields, replace

import numpy as np

from reportgen.arrays import Array
from reportgen.data.accumulator import Additive, Joined
from reportgen.data.chunk import Chunk, Outputs
from reportgen.data.test_set import Run
from reportgen.evaluation.model import EvaluatedModel
from reportgen.metrics.tally import Tallied, Tally
from reportgen.tasks.classification.classes import Classes, classes_of
from reportgen.tasks.classification.metrics.base import needs_labels


@dataclass(frozen=True, eq=False)
class Counts:
    """One class against the rest."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array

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

    @property
    def rows(self) -> Array:
        return np.asarray(self.actual.sum(-1))

    @property
    def right(self) -> Array:
        return np.asarray(self.correct.sum(-1))

    def each_class(self) -> Counts:
        rows = self.rows[..., None]
        fp, fn = self.predicted - self.correct, self.actual - self.correct
        cells = (self.correct, fp, fn, rows - self.actual - fp)
        # Subtracting weighted sums leaves rounding dust where a cell is really empty.
        return Counts(*(np.where(cell > 1e-13 * rows, cell, 0.0) for cell in cells))

    def of_class(self, label: int) -> Counts:
        counts = self.each_class()
        return Counts(*(getattr(counts, cell.name)[..., label] for cell in fields(Counts)))

    def of_positive(self) -> Counts:
        assert self.classes.positive is not None
        return self.of_class(self.classes.positive)

    def pooled(self) -> Counts:
        counts = self.each_class()
        return Counts(*(getattr(counts, cell.name).sum(-1) for cell in fields(Counts)))


def _tally_labels(chunk: Chunk) -> Tallied[LabelTally]:
    classes, predicted = classes_of(chunk), chunk.output["predicted"]
    width = classes.width
    by_outcome = chunk.count(
        chunk.actual + np.int32(width) * (predicted == chunk.actual), 2 * width
    )
    wrong, correct = by_outcome[:, :width], by_outcome[:, width:]
    flagged = chunk.count(predicted, width)
    return Tallied.from_blocks(LabelTally(correct, correct + wrong, flagged, classes))


def _tally_disagreements(chunk: Chunk) -> list[LabelTally]:
    """Each of two runs' labels, on the rows where they differ."""
    labels = [Outputs({"predicted": outputs["predicted"]}) for outputs in chunk.outputs]
    differ = labels[0]["predicted"] != labels[1]["predicted"]
    rows = replace(chunk, outputs=tuple(labels), attributes={}).in_one_block().where(differ)
    return [_tally_labels(replace(rows, outputs=(outputs,))).total for outputs in rows.outputs]


def _support(chunk: Chunk) -> Array:
    return chunk.count(chunk.actual, classes_of(chunk).width)


def _squared_weights(chunk: Chunk) -> Array:
    return np.asarray(chunk.count(chunk.actual, classes_of(chunk).width, chunk.weight).sum(axis=0))


LABELS = Additive(_tally_labels, needs_labels)
DISAGREEMENTS = Joined(_tally_disagreements)
# The rows of each actual class (a column) in each block (a row).
SUPPORT = Additive(_support)
SQUARED_WEIGHTS = Additive(_squared_weights)


def support_of(run: Run) -> Array:
    return np.asarray(run.tally(SUPPORT).sum(axis=0))


def labels_of(model: EvaluatedModel) -> LabelTally:
    """The mean over its runs."""
    first, *others = (run.tally(LABELS).total for run in model.runs.values())
    return first.map(lambda *sums: np.mean(sums, axis=0), *others)


def errors_of(model: EvaluatedModel) -> float:
    labels = labels_of(model)
    return float(labels.rows - labels.right)
