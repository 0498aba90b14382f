"""How well a forecast's intervals hold, and some forecasts to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, FromSample, Sample
from reportgen.data.quantiles import central_intervals, levels_in
from reportgen.data.sample import bottom_k
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.model import EvaluatedModel
from reportgen.inference.estimate import Estimate
from reportgen.inference.intervals import interval
from reportgen.metrics.axis import Axis
from reportgen.plots.forecasts import Fan
from reportgen.tasks.regression.analyses import axis_for
from reportgen.tasks.regression.metrics import predicted
from reportgen.tasks.regression.quantile_metrics import Interval, coverage, quantile, width

# The intervals to speak of, where a model has several: the first is the most telling.
USUAL = 0.8, 0.9, 0.95, 0.5
MOST_SHOWN, MOST_JUDGED, MOST_DRAWN, MOST_IN_A_FAN, FEWEST_PERIODS = 2, 3, 12, 120, 12
# An interval is notably off where it misses this many times as often, or as seldom, as it should.
NOTABLE = 1.2
# Declared, so that the usual levels take no pass of their own.
USUAL_COVERAGES = tuple(coverage(share / 100) for share in (*range(10, 100, 10), 95, 98, 99))


def intervals_of(model: EvaluatedModel) -> list[float]:
    """Those that every one of its runs gives."""
    levels = (set(levels_in(run.schema.columns)) for run in model.runs.values())
    return central_intervals(set.intersection(*levels))


def most_telling(shares: Sequence[float], most: int = MOST_JUDGED) -> list[float]:
    def rank(share: float) -> float:
        return USUAL.index(share) if share in USUAL else len(USUAL) + abs(share - USUAL[0])

    return sorted(shares, key=rank)[:most]


class Held(NamedTuple):
    """The share of the actual values that an interval should hold, and the share that it does."""

    stated: float
    observed: float
    fault: Literal["narrow", "wide"] | None


def how_it_holds(model: EvaluatedModel) -> Held | None:
    """Of its most telling intervals, the first that is too narrow; else too wide; else any."""
    shares = most_telling(intervals_of(model))
    model.tally(map(coverage, shares))
    found = [_held(model, share, len(shares)) for share in shares]
    return min(found, key=lambda held: ["narrow", "wide", None].index(held.fault), default=None)


def falls_short(model: EvaluatedModel) -> Held | None:
    """The first that the main table shows to be too narrow. A warning takes more evidence."""
    shown = (_held(model, share, 1) for share in most_telling(intervals_of(model), MOST_SHOWN))
    return next((held for held in shown if held.fault == "narrow"), None)


def _held(model: EvaluatedModel, share: float, tests: int) -> Held:
    metric, strict = coverage(share), 1 - (1 - model.level) / tests
    found = interval(model.evidence_alone(metric), metric.range, strict)
    observed = found.value or 0
    misses = (1 - observed) / (1 - share)
    if found.high is not None and found.high < share and misses > NOTABLE:
        return Held(share, observed, "narrow")
    if found.low is not None and found.low > share and misses < 1 / NOTABLE:
        return Held(share, observed, "wide")
    return Held(share, observed, None)


@dataclass(frozen=True, eq=False)
class Forecast:
    """One model's intervals, by the share that each should hold."""

    coverages: dict[float, Estimate]
    widths: dict[float, Estimate]
    fan: Fan


@dataclass(frozen=True, eq=False)
class Forecasts:
    models: dict[str, Forecast]
    # One for all the fans, so that they can be compared.
    axis: Axis


@analysis(*USUAL_COVERAGES, *map(width, USUAL))
def forecasts(assessment: Assessment) -> Forecasts | None:
    """For each featured model that gives an interval."""
    if not (models := [model for model in assessment.featured if intervals_of(model)]):
        return None
    found = assessment.per_model(partial(_forecast, assessment), models)
    drawn = np.concatenate([own.fan.values for own in found.values()])
    return Forecasts(found, axis_for(float(drawn.min()), float(drawn.max()), np.abs(drawn)))


def _forecast(assessment: Assessment, model: EvaluatedModel) -> Forecast:
    shares = sorted(most_telling(intervals_of(model), MOST_DRAWN))
    telling = sorted(most_telling(shares))
    model.tally([*map(coverage, shares), *map(width, telling)])
    return Forecast(
        {share: model.estimate(coverage(share)) for share in shares},
        {share: model.estimate(width(share)) for share in telling},
        assessment.median_run(model).reduce(FromSample(partial(_fan, _bands(shares)))).value,
    )


def _bands(shares: list[float]) -> list[float]:
    """Bands that lie too close would blur into one."""
    spaced = [share for share in (0.5, 0.8, 0.95) if share in shares]
    return spaced if shares[3:] and spaced[1:] else sorted(most_telling(shares))


def _fan(shares: list[float], sample: Sample) -> Fan:
    rows = _one_series(sample.rows)
    times = None if rows is None else rows.attributes["time"].astype(float)
    if rows is None:
        rows = bottom_k(sample.rows, MOST_IN_A_FAN, [np.arange(sample.rows.size)], [], True)
        rows = rows.take(np.lexsort((rows.keys, rows.actual, _centre(rows))))
    bands = {share: Interval(share).ends(rows) for share in shares}
    return Fan(times, rows.actual, _centre(rows), bands)


def _centre(chunk: Chunk) -> Array:
    return quantile(chunk, 0.5) if 0.5 in levels_in(chunk.output.columns) else predicted(chunk)


def _one_series(rows: Chunk) -> Chunk | None:
    """The latest periods of the only series, or of the group of middling size.

    None where a period has several forecasts: the mean of their quantiles is no quantile.
    """
    if "time" not in rows.attributes:
        return None
    if "group" in rows.attributes:
        _, group, counts = np.unique(
            rows.attributes["group"], return_inverse=True, return_counts=True
        )
        by_size = np.argsort(np.bincount(group, np.abs(rows.actual)) / counts, kind="stable")
        long = by_size[counts[by_size] >= counts.max() / 2]
        rows = rows.where(group == long[len(long) // 2])
    times, order = np.unique(rows.attributes["time"], return_index=True)
    return rows.take(order[-MOST_IN_A_FAN:]) if FEWEST_PERIODS <= len(times) == rows.size else None
