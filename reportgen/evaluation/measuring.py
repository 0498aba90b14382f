"""A metric's Evidence from one run's tallies."""

import math
from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.evaluation.nudges import nudges
from reportgen.evaluation.runs import Run
from reportgen.evaluation.tuning import Tuning
from reportgen.inference.evidence import Evidence
from reportgen.inference.intervals import FEWEST_FOR_JACKKNIFE, TOO_FEW
from reportgen.metrics.labels import Labels
from reportgen.metrics.metric import Metric
from reportgen.metrics.ranking import Ranking, ScoreTally, placements
from reportgen.metrics.tally import Tally

MOST_ROWS_FOR_DELONG = 100_000


def value_of(run: Run, metric: Metric) -> Evidence:
    if reason := metric.recipe.lacks(run.batch):
        return Evidence(math.nan, reason)
    value = float(metric.compute(run.tally(metric.recipe).total, run.setting))
    return Evidence(value) if math.isfinite(value) else Evidence(math.nan, metric.undefined)


def measure(run: Run, metric: Metric) -> Evidence:
    evidence = value_of(run, metric)
    if not evidence.defined or metric.interval in ("none", "bootstrap"):
        return evidence
    if _ranks_too_few(run, metric):
        return replace(evidence, reason=TOO_FEW)
    return replace(
        evidence,
        jackknife=moves(run, metric, run.left_out(metric.recipe)),
        share=_share(run, metric, evidence.value),
        placements=_placements(run, metric),
        nudges=nudges(run, metric),
    )


def _ranks_too_few(run: Run, metric: Metric) -> bool:
    """A few rows that happen to rank alike would give a narrow interval."""
    if not isinstance(metric.recipe, Ranking) or metric.average:
        return False
    tally: ScoreTally = run.tally(metric.recipe).blocks.column(0)
    sides = (np.count_nonzero(side.sum(-1)) for side in (tally.positives, tally.negatives))
    return bool(min(sides) < FEWEST_FOR_JACKKNIFE)


def moves(run: Run, metric: Metric, varied: Tally) -> Array:
    """Measured from the blocks' own total, since their bins may be coarser than the value's."""
    centre = metric.compute(run.tally(metric.recipe).blocks.summed(), run.setting)
    return np.asarray(metric.compute(varied, run.setting) - centre)


def bootstrap_moves(run: Run, metric: Metric) -> Array:
    return moves(run, metric, run.tally(metric.recipe).blocks.resampled(run.sample.times_drawn))


def with_tuning(evidence: Evidence, metric: Metric, tuning: Tuning) -> Evidence:
    """With the noise of choosing the threshold, and what that choice flatters (Efron 1983)."""
    resampled = moves(tuning.tested, metric, tuning.retuned.resampled)
    optimism = 0.0
    if tuning.on_test_rows:
        optimism = _finite_mean(resampled - moves(tuning.tested, metric, tuning.retuned.original))
    # Resamples drift from the value towards nearby thresholds, and on test rows add optimism again.
    centred = resampled - _finite_mean(resampled)
    return replace(evidence, bootstrap=centred * tuning.widening, optimism=optimism)


def _finite_mean(values: Array) -> float:
    finite = values[np.isfinite(values)]
    return float(finite.mean()) if len(finite) else 0.0


def rows_behind(run: Run, metric: Metric) -> float:
    """How many independent rows, or groups, the metric rests on."""
    if not run.can(metric.recipe):
        return 0
    per_block = _trials(run, metric)
    if per_block is None:
        weight = run.sample.weight
        counted = run.sample.independent and weight is not None
        return float(weight.sum()) if counted and weight is not None else run.sample.blocks
    return float(per_block.sum() if run.sample.independent else np.count_nonzero(per_block))


def _trials(run: Run, metric: Metric) -> Array | None:
    if not metric.per_class or metric.average:
        return None
    view = metric.view(run.tally(metric.recipe).blocks, run.setting)
    if metric.share:
        return metric.share.count(view)[1]
    return np.asarray(view.support + view.fp if metric.recipe == Labels() else view.support)


def _share(run: Run, metric: Metric, value: float) -> tuple[float, float] | None:
    if metric.share is None:
        return None
    if run.sample.independent:
        events, trials = map(float, metric.share.count(metric.view(run.labels, run.setting)))
        return (trials - events if metric.share.complement else events), trials
    if 1e-12 < value < 1 - 1e-12:
        return None
    # Blocks that all agree give the jackknife nothing. Each is a trial, or less if uneven.
    sizes = metric.share.count(metric.view(run.tally(Labels()).blocks, run.setting))[1]
    trials = float(sizes.sum() ** 2 / (sizes**2).sum())
    return round(value) * trials, trials


def _placements(run: Run, metric: Metric) -> tuple[Array, Array] | None:
    batch, positive = run.batch, run.setting.positive
    plain = run.sample.independent and batch.weight is None and run.in_memory
    if metric.interval != "delong" or metric.average or positive is None or not plain:
        return None
    if len(batch.actual) > MOST_ROWS_FOR_DELONG:
        return None
    tally: ScoreTally = run.tally(metric.recipe).total.column(0)
    bins = tally.edges.searchsorted(batch.class_scores(positive), side="right")
    outranks, outranked = placements(tally)
    is_positive = batch.actual == positive
    return outranks[bins[is_positive]], outranked[bins[~is_positive]]
