"""How far a few rows could move a figure. No interval may be narrower than that.

The jackknife sees no noise in a class whose few rows all agree. But an outcome that none of n rows
had may still befall 3 in n (the rule of three), so three rows of each scarce class are changed.
"""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.evaluation.runs import Run
from reportgen.metrics.distributions import SquaredWeights, Support
from reportgen.metrics.labels import Labels, LabelTally
from reportgen.metrics.metric import Metric
from reportgen.metrics.ranking import Ranking

ROWS = 3
MOST_CLASSES = 8
# With fewer groups or ranked rows than this in a class, their spread shows little.
FEW = 10


def nudges(run: Run, metric: Metric) -> Array | None:
    """The figure's moves. Models on the same rows have them in the same order."""
    if metric.recipe == Labels() and run.setting.classes > 1:
        before = metric.compute(run.labels, run.setting)
        moves = metric.compute(_nudged_labels(run), run.setting) - before
    elif isinstance(metric.recipe, Ranking) and metric.average == "macro":
        moves = _reranked(run, metric)
    else:
        return None
    return np.asarray(np.nan_to_num(moves, posinf=0, neginf=0))


def _nudged_labels(run: Run) -> LabelTally:
    """For each scarce class: with some of its own rows changed, and with more false alarms."""
    tally, positive = run.labels, run.setting.positive
    by_size = np.argsort(tally.actual, kind="stable")
    scarcest = by_size[tally.actual[by_size] > 0][:MOST_CLASSES]
    labels = scarcest if positive is None else np.union1d(scarcest, [positive])
    commonest = np.where(labels == by_size[-1], by_size[-2], by_size[-1])
    # Rows of an `actual` class move between the right answer and a `mistaken` one.
    actual, mistaken = np.append(labels, commonest), np.append(commonest, labels)
    right, each = tally.correct[actual], np.arange(len(actual))
    wrong, few = tally.actual[actual] - right, ROWS * _unit_sizes(run)[actual]
    loses = (right >= wrong) | (each >= len(labels))
    gained = np.where(loses, -np.minimum(few, right), np.minimum(few, wrong))
    nudged = tally.map(lambda sums: np.tile(sums, (len(actual), 1)))
    nudged.correct[each, actual] += gained
    nudged.predicted[each, actual] += gained
    nudged.predicted[each, mistaken] -= gained
    return replace(nudged, predicted=np.maximum(nudged.predicted, nudged.correct))


def _reranked(run: Run, metric: Metric) -> Array:
    """For each class with few rows: with some of them at the other end of the ranking."""
    classes = run.tally(metric.recipe).total.each_class()
    values, units = metric.formula(classes), ratio(classes.support, _unit_sizes(run))
    changed = np.where(units < FEW, np.minimum(ratio(ROWS, units), 1), 0)
    room = np.where(values >= 0.5, -values, 1 - values)
    return np.asarray(changed * room / np.count_nonzero(classes.support))


def _unit_sizes(run: Run) -> Array:
    """What one row of each class weighs (Kish) or, where a class has few groups, one group."""
    rows, sizes = run.sample.rows, np.ones(run.setting.classes)
    if rows.weight is None and rows.group is None:
        return sizes
    support = run.tally(Support())
    totals = support.total.rows
    if rows.weight is not None:
        sizes = ratio(run.tally(SquaredWeights()).total.rows, totals)
    if rows.group is not None:
        of_groups = ratio((support.blocks.rows**2).sum(axis=0), totals)
        sizes = np.where(totals < FEW * of_groups, of_groups, sizes)
    return np.nan_to_num(sizes)
