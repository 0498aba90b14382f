"""A regression model's predictions and errors, summed up for drawing."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.evaluation.curves import preview
from reportgen.evaluation.runs import Run
from reportgen.metrics.batch import Batch
from reportgen.metrics.distributions import Axis, Grid, SumsByRange
from reportgen.metrics.regression import absolute_error, actual, error, predicted

MOST_POINTS = 2000
CELLS = 90
TREND_RANGES = 10
ROWS_IN_A_RANGE = 30
ERROR_RANGES = 2000
# Extremes this many times farther out than the bulk would squeeze it into a corner.
HEAVY_TAIL = 12


@dataclass(frozen=True)
class Axes:
    """Shared by all models, so that their panels can be compared."""

    values: Axis
    errors: Axis

    @property
    def grids(self) -> tuple[Grid, Grid]:
        return (
            Grid(actual, self.values, predicted, self.values),
            Grid(predicted, self.values, error, self.errors),
        )


@dataclass(frozen=True, eq=False)
class Cloud:
    """Rows in each cell and, where they are few, the points themselves: x, y and weight."""

    x_axis: Axis
    y_axis: Axis
    cells: Array
    points: tuple[Array, Array, Array] | None


@dataclass(frozen=True, eq=False)
class Trend:
    """The mean error in each range of the prediction."""

    rows: Array
    predicted: Array
    error: Array


@dataclass(frozen=True, eq=False)
class Fit:
    against_actual: Cloud
    residuals: Cloud
    trend: Trend


def _axis(columns: list[Array], symmetric: bool) -> Axis:
    low, high = min(float(own.min()) for own in columns), max(float(own.max()) for own in columns)
    if symmetric:
        high = max(high, -low)
        low = -high
    sizes = np.abs(np.concatenate([preview(own) for own in columns]))
    bulk = float(np.quantile(sizes, 0.75))
    if bulk and max(high, -low) > HEAVY_TAIL * bulk:
        linear = 10.0 ** np.floor(np.log10(float(np.median(sizes[sizes > 0]))))
        return Axis(low - max(abs(low), linear) * 0.3, high + abs(high) * 0.3, CELLS, linear)
    margin = (high - low) * 0.04 or abs(high) * 0.1 or 1
    return Axis(low - margin, high + margin, CELLS)


def shared_axes(batches: list[Batch]) -> Axes:
    values = [column(batch) for batch in batches for column in (actual, predicted)]
    return Axes(_axis(values, False), _axis([error(batch) for batch in batches], True))


def trend_recipe(run: Run) -> SumsByRange:
    values = preview(predicted(run.batch))
    ranges = int(np.clip(len(values) // ROWS_IN_A_RANGE, 1, TREND_RANGES))
    edges = np.unique(np.quantile(values, np.arange(1, ranges) / ranges))
    return SumsByRange(predicted, tuple(edges), (predicted, error))


def _squared_error(batch: Batch) -> Array:
    return error(batch) ** 2


def squares_recipe(run: Run) -> SumsByRange:
    """Squared error by size of error. A bin's edge alone would understate a long tail."""
    errors = np.sort(absolute_error(run.batch))
    edges = np.unique(errors[:: max(len(errors) // ERROR_RANGES, 1)])
    return SumsByRange(absolute_error, tuple(edges), (_squared_error,))


def fit(run: Run, axes: Axes) -> Fit:
    run.prepare(axes.grids)
    rows, *sums = run.tally(trend_recipe(run)).total.rows
    trend = Trend(rows[rows > 0], *(ratio(own, rows)[rows > 0] for own in sums))
    against_actual, residuals = (_cloud(run, grid) for grid in axes.grids)
    return Fit(against_actual, residuals, trend)


def _cloud(run: Run, grid: Grid) -> Cloud:
    batch, points = run.batch, None
    if run.in_memory and len(batch.actual) <= MOST_POINTS:
        x, y = grid.x(batch), grid.y(batch)
        weight = np.ones(len(x)) if batch.weight is None else batch.weight
        order = np.lexsort((weight, y, x))
        points = x[order], y[order], weight[order]
    return Cloud(grid.x_axis, grid.y_axis, run.tally(grid).total.rows, points)
