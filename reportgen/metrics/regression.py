"""Metrics for predicted numbers."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.metrics.batch import Batch
from reportgen.metrics.metric import REGRESSION, Metric
from reportgen.metrics.ranking import weight_in_bins
from reportgen.metrics.sums import Loss, Moments, SumTally, mean_loss
from reportgen.metrics.tally import Filler, Tallied, Tally

SMALLEST_TO_SQUARE = 1e-150


def actual(batch: Batch) -> Array:
    return batch.actual


def predicted(batch: Batch) -> Array:
    assert batch.predicted is not None
    return batch.predicted


def error(batch: Batch) -> Array:
    return np.asarray(batch.predicted - batch.actual)


def absolute_error(batch: Batch) -> Array:
    return np.asarray(np.abs(error(batch)))


def _squared_error(batch: Batch) -> Array:
    """NaN where all the squares would vanish, which would pass for a perfect model."""
    sizes = absolute_error(batch)
    return sizes * np.nan if 0 < sizes.max() < SMALLEST_TO_SQUARE else sizes**2


def _squared_log_error(batch: Batch) -> Array:
    assert batch.predicted is not None
    loss = (np.log1p(batch.predicted) - np.log1p(batch.actual)) ** 2
    return np.where((batch.predicted < 0) | (batch.actual < 0), np.nan, loss)


def _relative_error(batch: Batch) -> Array:
    return ratio(absolute_error(batch), np.abs(batch.actual))


def _root_mean_loss(tally: SumTally) -> Array:
    return np.asarray(np.sqrt(np.maximum(tally.mean(), 0)))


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

    def quantile(self, share: float) -> Array:
        """The midpoint where the share falls exactly between two errors."""
        below = np.cumsum(self.rows, axis=-1)
        wanted = below[..., -1:] * share
        lower = self.sizes[(below >= wanted * (1 - 1e-12)).argmax(-1)]
        upper = self.sizes[(below > wanted * (1 + 1e-12)).argmax(-1)]
        return np.asarray((lower + upper) / 2)


def around(ascending: Array, centre: int, most: int) -> Array:
    """Distinct values, every one near the centre and ever fewer away from it."""
    if len(ascending) <= most:
        return np.unique(ascending)
    steps = np.geomspace(1, len(ascending), most // 2).astype(int)
    ranks = np.concatenate([centre - steps, [centre], centre + steps])
    return np.unique(ascending[np.clip(ranks, 0, len(ascending) - 1)])


def _tally_errors(fine: Array, coarse: Array, batch: Batch) -> Tallied[ErrorTally]:
    errors = absolute_error(batch)
    nearest = np.searchsorted((coarse[1:] + coarse[:-1]) / 2, errors)
    return Tallied(
        ErrorTally(weight_in_bins(errors, batch.weight, fine[1:]), fine),
        ErrorTally(batch.count(nearest, len(coarse)), coarse),
    )


@dataclass(frozen=True)
class ErrorSizes:
    def lacks(self, batch: Batch) -> str | None:
        return None

    def plan(self, batch: Batch) -> Filler:
        errors = absolute_error(batch)
        sizes, rows = np.unique(errors, return_counts=True)
        if batch.weight is not None:
            rows = weight_in_bins(errors, batch.weight, sizes[1:])
        median = ErrorTally(rows, sizes).quantile(0.5)
        return partial(_tally_errors, sizes, around(sizes, int(sizes.searchsorted(median)), 300))


def _median_error(tally: ErrorTally) -> Array:
    return tally.quantile(0.5)


def _max_error(tally: ErrorTally) -> Array:
    return np.asarray(np.where(tally.rows > 0, tally.sizes, 0).max(-1))


loss = partial(Metric, tasks=REGRESSION, better="lower", range="0 and up", formula=mean_loss)
explained = partial(Metric, tasks=REGRESSION, recipe=Moments(), range="up to 1")

METRICS = (
    loss(
        name="mae",
        label="MAE",
        meaning="The average size of an error, in the target's units.",
        recipe=Loss(absolute_error),
        synonyms=("mean_absolute_error",),
        also_called="mean absolute error",
        in_target_units=True,
    ),
    loss(
        name="mse",
        label="MSE",
        meaning="The average squared error, in the target's units squared.",
        recipe=Loss(_squared_error),
        undefined="the errors are too small to square; rescale the target",
        synonyms=("mean_squared_error",),
        also_called="mean squared error",
    ),
    loss(
        name="rmse",
        label="RMSE",
        meaning="A typical error in the target's units, with large errors counting for more.",
        recipe=Loss(_squared_error),
        undefined="the errors are too small to square; rescale the target",
        formula=_root_mean_loss,
        synonyms=("root_mean_squared_error",),
        also_called="root mean squared error",
        in_target_units=True,
    ),
    loss(
        name="rmsle",
        label="RMSLE",
        meaning="RMSE of log(1 + value): an error in proportion to the target's size.",
        recipe=Loss(_squared_log_error),
        formula=_root_mean_loss,
        undefined="a value is negative",
        synonyms=("root_mean_squared_log_error",),
    ),
    explained(
        name="r2",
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
        recipe=Loss(_relative_error),
        undefined="an actual value is zero",
        synonyms=("mean_absolute_percentage_error",),
        also_called="mean absolute percentage error",
    ),
    loss(
        name="median_absolute_error",
        label="Median error",
        meaning="Half of the errors are smaller than this.",
        recipe=ErrorSizes(),
        formula=_median_error,
        interval="bootstrap",
        synonyms=("medae", "median_error"),
        in_target_units=True,
    ),
    loss(
        name="max_error",
        label="Largest error",
        meaning="The worst single error.",
        recipe=ErrorSizes(),
        formula=_max_error,
        interval="none",
        synonyms=("maximum_error",),
        in_target_units=True,
    ),
    loss(
        name="bias",
        label="Bias",
        meaning="The average of predicted minus actual. Above zero, the model predicts too high.",
        recipe=Loss(error),
        better="zero",
        range="any",
        synonyms=("mean_error",),
        in_target_units=True,
    ),
)
