"""The tallies of sets of labels, and of a score for each label. Rows go whole into blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array, take
from reportgen.data import Additive, Chunk, Run
from reportgen.data.merging import Tallies
from reportgen.evaluation.model import EvaluatedModel
from reportgen.metrics.tally import Tallied, Tally
from reportgen.tasks.classification.histograms import RankedScores
from reportgen.tasks.classification.tallies import Counts, needs_labels
from reportgen.tasks.multilabel.sets import Lists, labels_of


@dataclass(frozen=True, eq=False)
class SetTally(Tally):
    """All rows and those that are wholly right; and for each label (last axis) three counts."""

    additive = ("rows", "exact", "correct", "actual", "predicted")
    rows: Array
    exact: Array
    correct: Array
    actual: Array
    predicted: Array
    # The labels after so many are strays, which only predictions hold.
    known: int

    def each_class(self) -> Counts:
        return Counts.of_each(self.correct, self.actual, self.predicted, self.rows[..., None])

    def pooled(self) -> Counts:
        """A stray label adds errors and no decisions, so no model moves another's rates."""
        each = self.each_class()
        cleared = each.tn[..., : self.known].sum(-1) - each.fp[..., self.known :].sum(-1)
        return replace(each.map(lambda cell: cell.sum(-1)), tn=np.maximum(cleared, 0))


def _repeated(chunk: Chunk, rows: Array) -> Chunk:
    """Only the weights and blocks of these rows."""
    weight, block = take(chunk.weight, rows), take(chunk.block, rows)
    return Chunk(rows, weight=weight, block=block, blocks=chunk.blocks)


def _count(chunk: Chunk, lists: Lists) -> Array:
    return _repeated(chunk, lists.rows).count(lists.values, labels_of(chunk).width)


def _compared(chunk: Chunk) -> tuple[Lists, Lists, Lists]:
    """Each row's labels that are rightly predicted, that are actual, and that are predicted."""
    labels = labels_of(chunk)
    actual, predicted = labels.decode(chunk.actual), labels.decode(chunk.output["predicted"])
    ours, theirs = predicted.cells(labels.width), actual.cells(labels.width)
    right = np.append(theirs, -1)[theirs.searchsorted(ours)] == ours
    return predicted.where(right), actual, predicted


def _errors(correct: Lists, actual: Lists, predicted: Lists) -> Array:
    return np.asarray(actual.sizes + predicted.sizes - 2 * correct.sizes)


def errors_by_row(chunk: Chunk) -> Array:
    """How many labels each row has missed or has wrongly."""
    return _errors(*_compared(chunk))


def _tally_sets(chunk: Chunk) -> Tallied[SetTally]:
    lists = _compared(chunk)
    correct, actual, predicted = (_count(chunk, own) for own in lists)
    exact, known = chunk.total(_errors(*lists) == 0), labels_of(chunk).known
    return Tallied.from_blocks(SetTally(chunk.total(), exact, correct, actual, predicted, known))


def _tally_no_labels(chunk: Chunk) -> Tallied[SetTally]:
    actual = labels_of(chunk).decode(chunk.actual)
    support, empty = _count(chunk, actual), chunk.total(actual.sizes == 0)
    none, known = np.zeros_like(support), labels_of(chunk).known
    return Tallied.from_blocks(SetTally(chunk.total(), empty, none, support, none, known))


def _squared_weights(chunk: Chunk) -> Array:
    squared = replace(
        chunk.in_one_block(), weight=None if chunk.weight is None else chunk.weight**2
    )
    return np.asarray(_count(squared, labels_of(chunk).decode(chunk.actual))[0])


def _only_one_exact(chunk: Chunk) -> Tallies:
    ours, theirs = (errors_by_row(replace(chunk, outputs=(one,))) == 0 for one in chunk.outputs)
    return Tallies(float(chunk.total(only).sum()) for only in (ours & ~theirs, theirs & ~ours))


SETS = Additive(_tally_sets, needs_labels)
# That of a model that never gives a label, and so of the actual labels alone.
NO_LABELS = Additive(_tally_no_labels)
SQUARED_WEIGHTS = Additive(_squared_weights)
ONLY_ONE_EXACT = Additive(_only_one_exact)


def support_of(run: Run) -> Array:
    return run.tally(NO_LABELS).total.actual


def sets_of(model: EvaluatedModel) -> SetTally:
    """The mean over its runs."""
    first, *others = (run.tally(SETS).total for run in model.runs.values())
    return first.map(lambda *sums: np.mean(sums, axis=0), *others)


@dataclass(frozen=True)
class LabelScores(RankedScores):
    """Each label's scores against whether the row has it, or all of those pooled."""

    def _labels(self, chunk: Chunk) -> Sequence[int]:
        return range(labels_of(chunk).known)

    def _columns(self, chunk: Chunk) -> Iterator[tuple[Chunk, Array, Array]]:
        labels, scores = labels_of(chunk), chunk.output["scores"]
        events = labels.decode(chunk.actual).to_matrix(labels.known)
        if self.scope == "pooled":
            rows = np.repeat(np.arange(chunk.size, dtype=np.int32), labels.known)
            yield _repeated(chunk, rows), events.ravel(), scores.ravel()
        else:
            rows_alone = _repeated(chunk, np.arange(chunk.size))
            for label in self._labels(chunk):
                yield rows_alone, events[:, label], np.ascontiguousarray(scores[:, label])


EACH_LABEL, POOLED = LabelScores("each class"), LabelScores("pooled")
