"""Actual values, predictions and the deciding metric, period by period."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Additive, Chunk, Grouping, Joined, gather
from reportgen.data.merging import one_row_a_time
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
    """What the plots over time draw. Its mappings go by the names of the featured models."""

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
    # It may be sent to workers, where the models' runs cannot go.
    scorer = type(assessment.scorer)(assessment.config, replace(assessment.predictions, models=()))
    first = models[0].first
    times, shares = first.reduce(Joined(partial(_survey, scorer), keep=one_row_a_time))
    rows = first.reduce(Additive(_size))
    points = _starts(times, min(rows // ROWS_IN_A_SHARE if shares else rows, MOST_POINTS))
    sums = Additive(partial(_sums, scorer, points))
    means = {m.name: _means(assessment.median_run(m).reduce(sums)) for m in models}
    drawn = {name: pair for name, pair in means.items() if pair}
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


def _survey(scorer: Scorer, chunk: Chunk) -> tuple[Array, bool]:
    """The distinct times, and whether it is other than an amount."""
    pair = scorer.actual_and_predicted(chunk.take(slice(1)))
    return np.unique(chunk.attributes["time"]), pair is None or pair[0].dtype == bool


def _size(chunk: Chunk) -> int:
    return chunk.size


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


def _sums(scorer: Scorer, starts: Array, chunk: Chunk) -> Array:
    """In each window: the weight, and the sums of times, actual values and predictions."""
    total = partial(chunk.in_one_block().count, _window(starts, chunk), len(starts) + 1)
    columns = chunk.attributes["time"], *(scorer.actual_and_predicted(chunk) or ())
    return np.concatenate([total(), *(total(values.astype(float)) for values in columns)])


def _means(sums: Array) -> tuple[Series, Series] | None:
    if len(sums) < 4:
        return None
    times, actual, predicted = ratio(sums[1:], sums[0])
    return Series(times, actual), Series(times, predicted)


def _by_window(assessment: Assessment, model: EvaluatedModel, starts: Array) -> Array:
    """The deciding metric in each window, as a mean over any seeds."""
    metric, values = assessment.choice.deciding, np.full(len(starts) + 1, np.nan)
    names = tuple(map(str, range(len(values))))
    parts = model.test_set.split(Grouping(names, partial(_window, starts), in_blocks=False))
    while parts:
        # In memory each part holds a copy of its rows. A cluster tallies all in one pass.
        taken = [parts.popitem() for _ in range(1 if model.test_set.joined else len(parts))]
        runs = {name: [run.within(part) for run in model.runs.values()] for name, part in taken}
        gather([run for own in runs.values() for run in own], [metric.accumulator])
        for name, own in runs.items():
            values[int(name)] = np.mean([value_of(run, metric).value for run in own])
    return values
