"""How far a few rows could move a metric. No interval may be narrower than that.

The jackknife sees no noise in a class whose few rows all agree. But an outcome that none of n rows
had may still befall 3 in n (the rule of three), so three rows of each scarce class are changed.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data.accumulator import Accumulator
from reportgen.data.design import Design
from reportgen.data.test_set import Run
from reportgen.metrics.metric import Metric
from reportgen.tasks.classification.metrics.counts import (
    LABELS,
    SQUARED_WEIGHTS,
    SUPPORT,
    LabelTally,
    support_of,
)

ROWS = 3
MOST_CLASSES = 8
# More classes of one size than this share a single change between them.
MOST_TIED_CLASSES = 20
# With fewer groups or ranked rows than this in a class, their spread shows little.
FEW = 10


def needs(design: Design) -> list[Accumulator[Any]]:
    return [SUPPORT, SQUARED_WEIGHTS] if design.weighted or design.grouped else []


def of_labels(run: Run, metric: Metric) -> Array:
    """The value's moves. Models on the same rows have them in the same order."""
    return _finite(metric.compute(_nudged_labels(run)) - metric.compute(run.tally(LABELS).total))


def _finite(moves: Array) -> Array:
    return np.atleast_2d(np.nan_to_num(moves, posinf=0, neginf=0))


def _nudged_labels(run: Run) -> LabelTally:
    """For each scarce class: with some of its own rows changed, and with more false alarms."""
    tally = run.tally(LABELS).total
    pairs = [
        (scarce, common)
        for scarce in _scarce_classes(tally.actual, run.setting.positive)
        for common in _commonest_classes(np.where(scarce == 1, -1, tally.actual))
    ]
    scarce, common = np.stack(pairs, axis=1)
    right, few = tally.correct, ROWS * _unit_sizes(run)
    wrong, lost = tally.actual - right, -np.minimum(few, right)
    flipped = np.where((right > wrong) | _same_size(right, wrong), lost, np.minimum(few, wrong))
    # Rows move between the right answer and a `mistaken` one.
    gained = np.concatenate([scarce * flipped, common * lost])
    mistaken = np.concatenate([common, scarce]) * gained.sum(axis=1, keepdims=True)
    correct, predicted = right + gained, tally.predicted + gained - mistaken
    actual = np.broadcast_to(tally.actual, correct.shape)
    return replace(tally, correct=correct, actual=actual, predicted=np.maximum(predicted, correct))


def _scarce_classes(sizes: Array, positive: int | None) -> Array:
    largest = np.sort(sizes[sizes > 0])[:MOST_CLASSES][-1]
    tied, labels = _same_size(sizes, largest), np.arange(len(sizes))
    smaller = (sizes > 0) & (sizes < largest) & ~tied
    return np.vstack([labels[smaller | (labels == positive), None] == labels, _in_turn(tied)])


def _commonest_classes(sizes: Array) -> Array:
    return _in_turn(_same_size(sizes, sizes.max()))


def _in_turn(tied: Array) -> Array:
    """A row for each change, with a column for each class's share in it.

    Every class of one size gets the same treatment, so that names and order decide nothing.
    """
    if np.count_nonzero(tied) > MOST_TIED_CLASSES:
        return np.asarray(tied[None] / np.count_nonzero(tied))
    return np.asarray(np.flatnonzero(tied)[:, None] == np.arange(len(tied)), float)


def _same_size(one: Array, other: Array) -> Array:
    """Weighted sums differ in their last digits with the order of adding."""
    return np.isclose(one, other, rtol=1e-9, atol=0)


def of_macro_ranking(run: Run, metric: Metric) -> Array:
    """For each class with few rows: with some of them at the other end of the ranking."""
    classes = run.tally(metric.accumulator).total.each_class()
    values, units = metric.formula(classes), ratio(classes.support, _unit_sizes(run))
    changed = np.where(units < FEW, np.minimum(ratio(ROWS, units), 1), 0)
    room = np.where(values >= 0.5, -values, 1 - values)
    return _finite(changed * room / np.count_nonzero(classes.support))


def _unit_sizes(run: Run) -> Array:
    """What one row of each class weighs (Kish) or, where a class has few groups, one group."""
    design, sizes = run.test_set.design, np.ones(run.setting.width)
    if design.weighted:
        sizes = ratio(run.tally(SQUARED_WEIGHTS), support_of(run))
    if design.grouped:
        of_groups = ratio((run.tally(SUPPORT) ** 2).sum(axis=0), support_of(run))
        sizes = np.where(support_of(run) < FEW * of_groups, of_groups, sizes)
    return np.nan_to_num(sizes)
