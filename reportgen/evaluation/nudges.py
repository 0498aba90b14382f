"""How far a few rows could move a figure. No interval may be narrower than that.

The jackknife sees no noise in a class whose few rows all agree. But an outcome that none of n rows
had may still befall 3 in n (the rule of three), so three rows of each scarce class are changed.
"""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.evaluation.runs import Run
from reportgen.metrics.distributions import SquaredWeights
from reportgen.metrics.labels import Labels
from reportgen.metrics.metric import Metric

ROWS = 3
MOST_CLASSES = 8


def nudges(run: Run, metric: Metric) -> Array | None:
    """The figure's move for each of the scarcest classes, and for the positive one."""
    if metric.recipe != Labels() or run.setting.classes < 2:
        return None
    tally, positive = run.labels, run.setting.positive
    by_size = np.argsort(tally.actual, kind="stable")
    scarcest = by_size[tally.actual[by_size] > 0][:MOST_CLASSES]
    labels = scarcest if positive is None else np.union1d(scarcest, [positive])
    right = tally.correct[labels]
    wrong, few = tally.actual[labels] - right, ROWS * _row_weights(run)[labels]
    gained = np.where(right >= wrong, -np.minimum(few, right), np.minimum(few, wrong))
    # The rows go to, or come from, the commonest other class.
    rivals, each = np.where(labels == by_size[-1], by_size[-2], by_size[-1]), np.arange(len(labels))
    nudged = tally.map(lambda sums: np.tile(sums, (len(labels), 1)))
    nudged.correct[each, labels] += gained
    nudged.predicted[each, labels] += gained
    nudged.predicted[each, rivals] -= gained
    nudged = replace(nudged, predicted=np.maximum(nudged.predicted, nudged.correct))
    moved = metric.compute(nudged, run.setting) - metric.compute(tally, run.setting)
    return np.asarray(np.nan_to_num(moved, posinf=0, neginf=0))


def _row_weights(run: Run) -> Array:
    """Each class's weight over its effective number of rows (Kish)."""
    if run.sample.rows.weight is None:
        return np.ones(run.setting.classes)
    return np.nan_to_num(ratio(run.tally(SquaredWeights()).total.rows, run.labels.actual))
