"""Actual values, predictions and the deciding metric, period by period."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Chunk, Grouping, Joined, gather
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.measuring import value_of
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.scorer import Scorer

MOST_POINTS, FEWEST_WINDOWS, MOST_WINDOWS = 200, 8, 24
HOUR, DAY = 3600, 86_400
# By the time between periods: how many make a day, or a week.
CYCLES = {HOUR / 4: (96, 672), HOUR / 2: (48, 336), HOUR: (24, 168), DAY: (7,)}
# A share of fewer rows, or a metric of fewer, would show little but noise.
ROWS_IN_A_SHARE, ROWS_IN_A_WINDOW = 30, 15


@dataclass(frozen=True, eq=False)
class Series:
    """Values at the mean time of each window. A value is NaN where it is undefined."""

    times: Array
    values: Array


@dataclass(frozen=True, eq=False)
class Timeline:
    """Its mappings go by the names of the featured models."""

    # Means, or shares of the positive class. None where a task has neither.
    actual: Series | None
    predicted: dict[str, Series]
    shares: bool
    # Whether a point of those stands for several rows.
    averaged: bool
    # The deciding metric, and each model's less the baseline's.
    metric: dict[str, Series]
    gaps: dict[str, Series]


@analysis()
def timeline(assessment: Assessment) -> Timeline | None:
    if assessment.design.periods < 2:
        return None
    models = assessment.featured
    times, rows, shares = models[0].first.reduce(Joined(partial(_survey, assessment.scorer)))
    points = _starts(times, min(rows // ROWS_IN_A_SHARE if shares else rows, MOST_POINTS))
    means = Joined(partial(_means, assessment.scorer, points))
    drawn = {m.name: pair for m in models if (pair := assessment.median_run(m).reduce(means))}
    filled = rows // ROWS_IN_A_SHARE if shares else max(rows // ROWS_IN_A_WINDOW, MOST_WINDOWS // 2)
    windows = _starts(times, min(filled, MOST_WINDOWS))
    middles = np.array([part.mean() for part in np.split(times, times.searchsorted(windows))])
    values = {model.name: _by_window(assessment, model, windows) for model in models}
    reference = values.get(assessment.baseline)
    return Timeline(
        actual=next((actual for actual, _ in drawn.values()), None),
        predicted={name: predicted for name, (_, predicted) in drawn.items()},
        shares=shares,
        averaged=rows > len(points) + 1,
        metric={name: Series(middles, each) for name, each in values.items()},
        gaps={
            name: Series(middles, each - reference)
            for name, each in values.items()
            if reference is not None and name != assessment.baseline
        },
    )


def _survey(scorer: Scorer, chunk: Chunk) -> tuple[Array, int, bool]:
    """The distinct times, the rows, and whether the target is other than an amount."""
    pair = scorer.actual_and_predicted(chunk.take(slice(1)))
    return np.unique(chunk.attributes["time"]), chunk.size, pair is None or pair[0].dtype == bool


def _starts(times: Array, most: int) -> Array:
    """The first time of each window but the first. The last takes in what is left over."""
    length = min(math.ceil(len(times) / max(most, 2)), len(times) // 2)
    # A window that cut a day or a week in two would show a pattern of its own making.
    for cycle in CYCLES.get(float(np.median(np.diff(times))), ()):
        if length > 1 and cycle / 8 < length <= len(times) / FEWEST_WINDOWS - cycle:
            length = max(round(length / cycle), 1) * cycle
    return times[length : len(times) - length + 1 : length]


def _window(starts: Array, chunk: Chunk) -> Array:
    return starts.searchsorted(chunk.attributes["time"], "right")


def _means(scorer: Scorer, starts: Array, chunk: Chunk) -> tuple[Series, Series] | None:
    if (pair := scorer.actual_and_predicted(chunk)) is None:
        return None
    total = partial(chunk.in_one_block().count, _window(starts, chunk), len(starts) + 1)
    times, actual, predicted = (
        ratio(total(values.astype(float)), total())[0]
        for values in (chunk.attributes["time"], *pair)
    )
    return Series(times, actual), Series(times, predicted)


def _by_window(assessment: Assessment, model: EvaluatedModel, starts: Array) -> Array:
    """The deciding metric in each window, as a mean over any seeds."""
    metric, values = assessment.choice.deciding, np.full(len(starts) + 1, np.nan)
    names = tuple(map(str, range(len(values))))
    parts = model.test_set.split(Grouping(names, partial(_window, starts), in_blocks=False))
    while parts:  # Each part holds a copy of its rows, until it is let go.
        name, part = parts.popitem()
        runs = [run.within(part) for run in model.runs.values()]
        gather(runs, [metric.accumulator])
        values[int(name)] = np.mean([value_of(run, metric).value for run in runs])
    return values
