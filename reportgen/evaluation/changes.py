"""Which rows a model fixed and broke, against the baseline on the same rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from reportgen.arrays import Array, take
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.samples import Sample
from reportgen.metrics.labels import Labels
from reportgen.metrics.regression import absolute_error, predicted


@dataclass(frozen=True)
class Example:
    row: str
    actual: float
    before: float | None
    after: float


@dataclass(frozen=True, eq=False)
class Change:
    """In regression, a row is fixed where the error shrank and broken where it grew."""

    model: str
    against: str
    rows: float
    # By actual class; one figure in regression.
    fixed: Array
    broken: Array
    fixed_examples: list[Example]
    broken_examples: list[Example]


def can_trace(model: Contender, baseline: Contender) -> bool:
    same_rows = model.sample is baseline.sample and model.first.in_memory
    return same_rows and model.can(Labels()) and baseline.can(Labels())


def change(model: Contender, baseline: Contender, examples: int) -> Change:
    """With several seeds, the mean over every pair of runs, and no examples."""
    batch = model.first.batch
    regression = batch.setting.task == "regression"
    totals = np.zeros((2, batch.setting.classes or 1))
    listed: list[list[Example]] = [[], []]
    pairs = [(a.batch, b.batch) for a in model.runs.values() for b in baseline.runs.values()]
    for after, before in pairs:
        if regression:
            gain = absolute_error(before) - absolute_error(after)
        else:
            right = [(predicted(own) == own.actual).view(np.int8) for own in (after, before)]
            gain = right[0] - right[1]
        for side, rows in enumerate((np.flatnonzero(gain > 0), np.flatnonzero(gain < 0))):
            classes = np.zeros(len(rows), np.int8) if regression else batch.actual[rows]
            totals[side] += np.bincount(classes, take(batch.weight, rows), totals.shape[1])
            if examples and len(pairs) == 1:
                listed[side] = [
                    Example(name, batch.actual[row], predicted(before)[row], predicted(after)[row])
                    for name, row in _largest(model.sample, rows, np.abs(gain[rows]), examples)
                ]
    size = len(batch.actual) if batch.weight is None else float(batch.weight.sum())
    fixed, broken = totals / len(pairs)
    return Change(model.name, baseline.name, size, fixed, broken, *listed)


def worst_rows(model: Contender, examples: int) -> list[Example]:
    """The largest errors or, of a classifier, the mistakes that it was surest of."""
    run = model.first
    if not (examples and run.in_memory and len(model.runs) == 1 and run.can(Labels())):
        return []
    batch = run.batch
    rows = np.flatnonzero(batch.predicted != batch.actual)
    wrong = batch.take(rows)
    if batch.setting.task == "regression":
        size = absolute_error(wrong)
    elif wrong.scores is not None and wrong.scores.ndim == 1:
        centre = 0.5 if batch.probabilities else 0
        size = np.where(wrong.actual == batch.setting.positive, -1, 1) * (wrong.scores - centre)
    elif wrong.scores is not None or wrong.confidence is not None:
        size = wrong.top_class()[1]
    else:
        size = np.zeros(len(rows))
    return [
        Example(name, batch.actual[row], None, predicted(batch)[row])
        for name, row in _largest(model.sample, rows, size, examples)
    ]


def _largest(sample: Sample, pieces: Array, size: Array, most: int) -> list[tuple[str, int]]:
    """Ties go by id, so that the list does not depend on row order."""
    rows = pieces if sample.source is None else sample.source[pieces]
    rows, first = np.unique(rows, return_index=True)
    ids, keys = sample.rows.ids, sample.rows.keys[rows]
    if ids is not None:
        keys = np.asarray(pc.rank(ids.take(rows)))
    order = np.lexsort((keys, -size[first].astype(float)))[:most]
    if ids is not None:
        names = [str(own) for own in ids.take(rows[order]).to_pylist()]
    elif sample.rows.fold is None:
        names = [f"row {key + 1}" for key in keys[order]]
    else:
        return []
    return list(zip(names, pieces[first[order]].tolist(), strict=True))
