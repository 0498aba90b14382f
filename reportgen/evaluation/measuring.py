"""A metric's Evidence from one run's tallies."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Additive, Chunk, Outputs, Run
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence
from reportgen.inference.layout import Layout
from reportgen.metrics.metric import Metric
from reportgen.metrics.tally import Tally

BLOCK_WEIGHTS = Additive(Chunk.total)


def value_of(run: Run, metric: Metric) -> Evidence:
    return value_from(run.schema, run.tally, metric)


def value_from(outputs: Outputs, tally: Callable[[Any], Any], metric: Metric) -> Evidence:
    if reason := metric.accumulator.lacks(outputs):
        return Evidence(math.nan, reason)
    value = float(metric.compute(tally(metric.accumulator).total))
    return Evidence(value) if math.isfinite(value) else Evidence(math.nan, metric.undefined)


def mean_value(values: Sequence[Evidence]) -> Estimate:
    """With no interval. It is undefined if any of them is."""
    reason = next((each.reason for each in values if not each.defined), None)
    mean = None if reason else float(np.mean([each.value for each in values]))
    return Estimate(mean, reason=reason)


def measure(run: Run, metric: Metric) -> Evidence:
    evidence = value_of(run, metric)
    if not evidence.defined:
        return evidence
    value, layout = evidence.value, layout_of(run, metric)
    if metric.interval != "smooth":
        return Evidence(value, layout=layout)
    left_out, each = run.tally(metric.accumulator).distinct_left_out()
    jackknife = moves(run, metric, left_out)[each]
    share = _share(run, metric, value)
    return metric.refined(run, Evidence(value, layout=layout, jackknife=jackknife, share=share))


def layout_of(run: Run, metric: Metric) -> Layout:
    """With what each group weighs in the metric."""
    if not run.test_set.design.grouped:
        return run.test_set.layout
    trials = metric.trials(run)
    return replace(
        run.test_set.layout, sizes=run.reduce(BLOCK_WEIGHTS) if trials is None else trials
    )


def moves(run: Run, metric: Metric, varied: Tally) -> Array:
    centre = metric.compute(run.tally(metric.accumulator).all_blocks)
    return np.asarray(metric.compute(varied) - centre)


def bootstrap_moves(run: Run, metric: Metric) -> Array:
    blocks = run.tally(metric.accumulator).blocks
    return moves(run, metric, blocks.resampled(run.test_set.times_drawn))


def rows_behind(run: Run, metric: Metric) -> float:
    """How many independent rows, or groups, the metric rests on."""
    if not run.can(metric.accumulator):
        return 0
    test_set, per_block = run.test_set, metric.trials(run)
    design = test_set.design
    # Periods are neither rows nor groups, and their intervals allow for being few.
    if design.independent or (design.time and not design.grouped):
        return test_set.rows if per_block is None else float(per_block.sum())
    per_block = np.ones(test_set.blocks) if per_block is None else per_block
    return float(np.count_nonzero(test_set.layout.by_group(per_block)))


def _share(run: Run, metric: Metric, value: float) -> tuple[float, float] | None:
    if metric.share is None:
        return None
    tallied = run.tally(metric.accumulator)
    if run.test_set.design.independent:
        successes, trials = map(float, metric.share.successes(metric.view(tallied.total)))
        return successes, trials
    if 1e-12 < value < 1 - 1e-12:
        return None
    # Blocks that all agree give the jackknife nothing. Each is a trial, or less if uneven.
    sizes = run.test_set.layout.by_group(metric.share.count(metric.view(tallied.blocks))[1])
    trials = float(sizes.sum() ** 2 / (sizes**2).sum())
    return round(value) * trials, trials
