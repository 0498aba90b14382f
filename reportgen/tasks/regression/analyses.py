"""A regressor's predictions and errors, summed up for drawing and by range of the target."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import (
    Accumulator,
    Additive,
    Chunk,
    Fill,
    FromSample,
    Grouping,
    Joined,
    Run,
    Sample,
    gather,
    piecewise,
    preview,
)
from reportgen.evaluation.assessment import Analysis, Assessment, analysis
from reportgen.evaluation.changes import RowLoss
from reportgen.evaluation.slices import FEWEST_ROWS, Slice, slices_of
from reportgen.metrics.axis import NARROWEST, Axis
from reportgen.metrics.distributions import Grid, sums_by_range
from reportgen.metrics.sums import PerRow
from reportgen.plots.fit import Cloud, Fit, Trend
from reportgen.tasks.regression.metrics import MAE, absolute_error, actual, error, predicted
from reportgen.words import number

MOST_POINTS = 2000
CELLS = 90
TREND_RANGES = 10
ROWS_IN_A_RANGE = 30
TARGET_RANGES = 5
# Extremes this many times farther out than the bulk would squeeze it into a corner.
HEAVY_TAIL = 12
# Of the extremes to the linear part of an axis.
WIDEST_RATIO = 1e100

ABSOLUTE_LOSS = RowLoss(
    absolute_error,
    severity=absolute_error,
    stratum=lambda chunk: np.zeros(chunk.size, np.int8),
    shown=lambda setting, value: float(value),
)
changes = Analysis("changes", ABSOLUTE_LOSS, needs=())


@dataclass(frozen=True)
class ErrorTrend(Accumulator[Array]):
    """Rows, and the sums of predictions and of errors, in each range of the prediction."""

    def plan(self, sample: Sample) -> Fill[Array]:
        values = preview(predicted(sample.rows))
        ranges = int(np.clip(len(values) // ROWS_IN_A_RANGE, 1, TREND_RANGES))
        edges = np.unique(np.quantile(values, np.arange(1, ranges) / ranges))
        return piecewise(partial(sums_by_range, predicted, edges, [predicted, error]))


def _to_set_axis_by(column: PerRow, sample: Sample) -> tuple[float, float, Array]:
    values = column(sample.rows)
    return float(values.min()), float(values.max()), np.abs(preview(values))


def _axis(runs: list[Run], columns: list[PerRow], symmetric: bool) -> Axis:
    """One for all models, so that their panels can be compared."""
    spreads = [FromSample(partial(_to_set_axis_by, column)) for column in columns]
    seen = (run.reduce(spread).value for run in runs for spread in spreads)
    lows, highs, previews = zip(*seen, strict=True)
    low, high, sizes = min(lows), max(highs), np.concatenate(previews)
    if symmetric:
        high = max(high, -low)
        low = -high
    return axis_for(low, high, sizes)


def axis_for(low: float, high: float, sizes: Array) -> Axis:
    """For values in this range, whose sizes are like these."""
    bulk = float(np.quantile(sizes, 0.75))
    if bulk and max(high, -low) > HEAVY_TAIL * bulk:
        usual = max(float(np.median(sizes[sizes > 0])), max(high, -low) / WIDEST_RATIO, NARROWEST)
        linear = 10.0 ** np.floor(np.log10(usual))
        return Axis(low - max(abs(low), linear) * 0.3, high + abs(high) * 0.3, CELLS, linear)
    margin = max((high - low) * 0.04 or abs(high) * 0.1 or 1, NARROWEST)
    return Axis(low - margin, high + margin, CELLS)


@analysis(ErrorTrend())
def fits(assessment: Assessment) -> dict[str, Fit]:
    """For each featured model. The grids take a second round, as their axes depend on all."""
    models = assessment.featured
    if not models:
        return {}
    firsts = [model.first for model in models]
    values, errors = _axis(firsts, [actual, predicted], False), _axis(firsts, [error], True)
    grids = Grid(actual, values, predicted, values), Grid(predicted, values, error, errors)
    return assessment.per_model(lambda model: _fit(assessment.median_run(model), grids), models)


def _fit(run: Run, grids: tuple[Grid, Grid]) -> Fit:
    points = [Joined(partial(_points, grid), most_rows=MOST_POINTS) for grid in grids]
    gather([run], [*map(Additive, grids), *points])
    rows, *sums = run.tally(ErrorTrend())
    trend = Trend(rows[rows > 0], *(ratio(total, rows)[rows > 0] for total in sums))
    return Fit(_cloud(run, grids[0], points[0]), _cloud(run, grids[1], points[1]), trend)


def _cloud(run: Run, grid: Grid, points: Joined[tuple[Array, Array, Array] | None]) -> Cloud:
    drawn = run.tally(points) if run.can(points) else None
    return Cloud(grid.x_axis, grid.y_axis, run.tally(Additive(grid)), drawn)


def _points(grid: Grid, chunk: Chunk) -> tuple[Array, Array, Array] | None:
    if chunk.size > MOST_POINTS:
        return None
    x, y = grid.x(chunk), grid.y(chunk)
    weight = np.ones(len(x)) if chunk.weight is None else chunk.weight
    order = np.lexsort((weight, y, x))
    return x[order], y[order], weight[order]


@analysis()
def target_ranges(assessment: Assessment) -> list[Slice]:
    """Where in the target's range each featured model does well."""
    models = assessment.featured
    cuts = models[0].first.reduce(FromSample(_target_cuts)).value if models[1:] else np.zeros(0)
    if not len(cuts):
        return []
    edges, written = _rounded(cuts)
    inner = (f"{low} to under {high}" for low, high in pairwise(written))
    names = f"under {written[0]}", *inner, f"{written[-1]} and over"
    by_range = Grouping(names, partial(_range_of, edges))
    return list(slices_of("actual value", by_range, models, assessment.leaderboard.baseline, [MAE]))


def _target_cuts(sample: Sample) -> Array:
    values = (sample.listed or sample.rows).actual
    ranges = max(min(TARGET_RANGES, len(values) // FEWEST_ROWS), 1)
    cuts = np.quantile(preview(values), np.arange(1, ranges) / ranges, method="lower")
    return np.unique(cuts[cuts > values.min()])


def _range_of(edges: Array, chunk: Chunk) -> Array:
    return edges.searchsorted(chunk.actual, "right").astype(np.int8)


def _rounded(cuts: Array) -> tuple[Array, list[str]]:
    """Cuts with few digits, so that the printed ranges are the real ones."""
    for digits in range(3, 18):
        edges = np.array([float(f"{cut:.{digits}g}") for cut in cuts])
        if len(np.unique(edges)) == len(cuts):
            break
    written = [f"{edge:,.15g}" if 1e-4 <= abs(edge) < 1e12 else number(edge) for edge in edges]
    return edges, [text.replace("-", "−") for text in written]
