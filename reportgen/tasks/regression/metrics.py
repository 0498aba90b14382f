"""Metrics for predicted numbers."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Accumulator, Chunk, Fill, Sample, Setting, piecewise
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.custom import UserFunction
from reportgen.metrics.distributions import around, weight_in_bins
from reportgen.metrics.metric import Metric
from reportgen.metrics.sums import Mean, PerRow, SumTally, tally_terms
from reportgen.metrics.tally import Tallied, Tally
from reportgen.tasks.regression.quantile_metrics import QUANTILE_METRICS, at_any_level

SMALLEST_TO_SQUARE = 1e-150


@dataclass(frozen=True, eq=False)
class Amounts(Setting):
    """A regressor's Setting: how many predictors it has, if that is known, and its quantiles."""

    features: int | None = None
    # Those of the quantiles that the models share, so that their losses compare.
    levels: tuple[float, ...] = ()
    # What decides by default, and whether some model's point forecast had to be made up.
    judged_on: Literal["points", "quantiles"] = "points"
    interpolated: bool = False

    def ranged(self, chunk: Chunk) -> list[Array]:
        return [*super().ranged(chunk), error(chunk)]


def actual(chunk: Chunk) -> Array:
    return chunk.actual


def predicted(chunk: Chunk) -> Array:
    return chunk.output["predicted"]


def error(chunk: Chunk) -> Array:
    return np.asarray(predicted(chunk) - chunk.actual)


def absolute_error(chunk: Chunk) -> Array:
    return np.asarray(np.abs(error(chunk)))


def _square_unless_tiny(chunk: Chunk) -> Array:
    """NaN where all the squares would vanish, which would pass for a perfect model."""
    sizes = absolute_error(chunk)
    return sizes * np.nan if 0 < sizes.max() < SMALLEST_TO_SQUARE else sizes**2


def _squared_log_error(chunk: Chunk) -> Array:
    loss = (np.log1p(predicted(chunk)) - np.log1p(chunk.actual)) ** 2
    return np.where((predicted(chunk) <= -1) | (chunk.actual <= -1), np.nan, loss)


def _relative_error(chunk: Chunk) -> Array:
    with np.errstate(over="ignore"):
        return ratio(absolute_error(chunk), np.abs(chunk.actual))


def _root_mean_loss(tally: SumTally) -> Array:
    return np.asarray(np.sqrt(np.maximum(tally.mean(), 0)))


def _off_centre(centre: float, chunk: Chunk) -> Array:
    return chunk.actual - centre


def _power(term: PerRow, unit: float, power: int, chunk: Chunk) -> Array:
    return (term(chunk) / unit) ** power


def squared_error(chunk: Chunk) -> Array:
    return error(chunk) ** 2


@dataclass(frozen=True)
class Moments(Accumulator[Tallied[SumTally]]):
    """Squared error, and the first two moments of the actual values, for taking their ratio."""

    def plan(self, sample: Sample) -> Fill[Tallied[SumTally]]:
        # Centring on an observed value keeps large targets precise and constant ones exactly 0.
        values = sample.rows.actual
        centre = values[np.abs(values - values.mean()).argmin()]
        reach, deviation = float(np.ptp(values)), partial(_off_centre, centre)
        unit = reach if 0 < reach < SMALLEST_TO_SQUARE else 1
        terms = (error, 2), (deviation, 1), (deviation, 2)
        powers: list[PerRow] = [partial(_power, term, unit, power) for term, power in terms]
        return piecewise(partial(tally_terms, powers))


@dataclass(frozen=True)
class Totals(Accumulator[Tallied[SumTally]]):
    """The sizes of the errors, and of the actual values."""

    reads_sample = False

    def plan(self, sample: Sample) -> Fill[Tallied[SumTally]]:
        return piecewise(partial(tally_terms, [absolute_error, _size_of_actual]))


def _size_of_actual(chunk: Chunk) -> Array:
    return np.asarray(np.abs(chunk.actual))


def _wape(tally: SumTally) -> Array:
    return ratio(tally.sums[..., 0], tally.sums[..., 1])


def _r2(tally: SumTally) -> Array:
    variance = tally.mean(2) - tally.mean(1) ** 2
    return 1 - ratio(tally.mean(0), np.where(variance > 1e-12 * tally.mean(2), variance, 0))


def _adjusted_r2(tally: SumTally) -> Array:
    if tally.setting.features is None:
        return tally.weight * np.nan
    penalty = ratio(tally.weight - 1, tally.weight - tally.setting.features - 1)
    return np.asarray(1 - (1 - _r2(tally)) * penalty)


@dataclass(frozen=True, eq=False)
class ErrorTally(Tally):
    """Rows at each size of absolute error, in ascending order."""

    additive = ("rows",)
    rows: Array
    sizes: Array

    def median(self) -> Array:
        """The midpoint where half of the rows end exactly between two errors."""
        below = np.cumsum(self.rows, axis=-1)
        wanted = below[..., -1:] / 2
        lower = self.sizes[(below >= wanted * (1 - 1e-12)).argmax(-1)]
        upper = self.sizes[(below > wanted * (1 + 1e-12)).argmax(-1)]
        return np.asarray((lower + upper) / 2)

    def largest(self) -> Array:
        return np.asarray(np.where(self.rows > 0, self.sizes, 0).max(-1))


def _tally_errors(fine: Array, coarse: Array, chunk: Chunk) -> Tallied[ErrorTally]:
    errors = absolute_error(chunk)
    nearest = np.searchsorted((coarse[1:] + coarse[:-1]) / 2, errors)
    return Tallied(
        ErrorTally(weight_in_bins(errors, chunk.weight, fine[1:]), fine),
        ErrorTally(chunk.count(nearest, len(coarse)), coarse),
    )


@dataclass(frozen=True)
class ErrorSizes(Accumulator[Tallied[ErrorTally]]):
    def plan(self, sample: Sample) -> Fill[Tallied[ErrorTally]]:
        errors, weight = absolute_error(sample.rows), sample.rows.weight
        sizes, rows = np.unique(errors, return_counts=True)
        if weight is not None:
            rows = weight_in_bins(errors, weight, sizes[1:])
        median = ErrorTally(rows, sizes).median()
        return partial(_tally_errors, sizes, around(sizes, int(sizes.searchsorted(median)), 300))


loss = partial(Metric, better="lower", range="0 and up", formula=SumTally.mean)
loss_in_units = partial(loss, has_units=True)
explained = partial(Metric, accumulator=Moments(), range="up to 1")

METRICS = (
    loss_in_units(
        name="mae",
        label="MAE",
        meaning="The average size of an error, in the target's units.",
        accumulator=Mean(absolute_error),
        synonyms=("mean_absolute_error",),
        also_called="mean absolute error",
    ),
    loss_in_units(
        name="mse",
        label="MSE",
        meaning="The average squared error, in the target's units squared.",
        accumulator=Mean(_square_unless_tiny),
        undefined="the errors are too small to square; rescale the target",
        synonyms=("mean_squared_error",),
        also_called="mean squared error",
    ),
    loss_in_units(
        name="rmse",
        label="RMSE",
        meaning="A typical error in the target's units, with large errors counting for more.",
        accumulator=Mean(_square_unless_tiny),
        undefined="the errors are too small to square; rescale the target",
        formula=_root_mean_loss,
        synonyms=("root_mean_squared_error",),
        also_called="root mean squared error",
    ),
    loss(
        name="rmsle",
        label="RMSLE",
        meaning="RMSE of log(1 + value): an error in proportion to the target's size.",
        accumulator=Mean(_squared_log_error),
        formula=_root_mean_loss,
        undefined="a value is −1 or below",
        synonyms=("root_mean_squared_log_error",),
    ),
    explained(
        name="r2",
        chance=0,
        label="R²",
        meaning="One minus squared error as a share of the target's variance. It depends on how "
        "spread out the target is, so it does not say how far off a prediction will be.",
        formula=_r2,
        undefined="the actual values are all the same",
        synonyms=("r²", "r^2", "r2_score", "r_squared", "rsq"),
        also_called="coefficient of determination",
    ),
    explained(
        name="adjusted_r2",
        chance=0,
        label="Adjusted R²",
        meaning="R² less a penalty for the number of predictors.",
        formula=_adjusted_r2,
        undefined="it needs the model's `features`, more rows than that plus one, and a target "
        "that varies",
        synonyms=("adj_r2", "r2_adjusted"),
    ),
    loss(
        name="mape",
        label="MAPE",
        meaning="The average error as a fraction of the actual value: 0.1 is 10%.",
        accumulator=Mean(_relative_error),
        undefined="an actual value is zero",
        synonyms=("mean_absolute_percentage_error",),
        also_called="mean absolute percentage error",
    ),
    loss(
        name="wape",
        label="WAPE",
        meaning="The total error as a fraction of the total of the actual values: 0.1 is 10%.",
        accumulator=Totals(),
        formula=_wape,
        undefined="every actual value is zero",
        synonyms=("wmape", "weighted_absolute_percentage_error"),
        also_called="weighted absolute percentage error",
    ),
    loss_in_units(
        name="median_absolute_error",
        label="Median error",
        meaning="Half of the errors are smaller than this.",
        accumulator=ErrorSizes(),
        formula=ErrorTally.median,
        interval="bootstrap",
        synonyms=("medae", "median_error"),
    ),
    loss_in_units(
        name="max_error",
        label="Largest error",
        meaning="The worst single error.",
        accumulator=ErrorSizes(),
        formula=ErrorTally.largest,
        interval="none",
        synonyms=("maximum_error",),
    ),
    loss(
        name="bias",
        label="Bias",
        meaning="The average of predicted minus actual. Above zero, the model predicts too high.",
        accumulator=Mean(error),
        better="zero",
        range="any",
        synonyms=("mean_error",),
    ),
    *QUANTILE_METRICS,
)
CATALOGUE = Catalogue.of("regression", METRICS, at_any_level)
MAE, MSE, RMSE, R2, BIAS = map(CATALOGUE.find, ("mae", "mse", "rmse", "r2", "bias"))
RMSLE = CATALOGUE.find("rmsle")


def mean_loss(metric: Metric) -> PerRow | None:
    """The loss on each row, where the metric rests on the mean of one."""
    if metric.accumulator in (Moments(), MSE.accumulator):
        return squared_error
    if metric.accumulator == Totals():
        return absolute_error
    if isinstance(metric.accumulator, Mean) and metric.better == "lower":
        return metric.accumulator.per_row
    return None


def user_metric(function: UserFunction) -> Metric | None:
    if function.parameters != {"actual", "predicted"}:
        return None
    accumulator = Mean(partial(_user_loss, function))
    return loss(**function.described(), accumulator=accumulator, better=function.better or "lower")


def _user_loss(function: UserFunction, chunk: Chunk) -> Array:
    return function(actual=chunk.actual, predicted=predicted(chunk))
