"""Metrics for forecasts of quantiles. Each is the mean of a value for each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Outputs
from reportgen.data.quantiles import ends_of, levels_in, quantile_role, tidy
from reportgen.metrics.metric import Metric, Share
from reportgen.metrics.sums import Mean, SumTally
from reportgen.words import level as percentage

_AT_A_LEVEL = re.compile(r"(coverage|width)_?(?:@|_at|(?<=coverage_))_?(\d{0,2}\.?\d{1,3})%?")


def quantile(chunk: Chunk, level: float) -> Array:
    return chunk.output[quantile_role(level)]


def lacks_quantiles(outputs: Outputs) -> str | None:
    return None if levels_in(outputs.columns) else "the model gives no quantiles"


def pinball_at(levels: Sequence[float], chunk: Chunk) -> Array:
    """The mean over these levels, or NaN if there are none or the model lacks some."""
    if not all(quantile_role(level) in chunk.output for level in levels):
        return np.full(chunk.size, np.nan)
    total = np.zeros(chunk.size)
    for level in levels:
        above = chunk.actual - quantile(chunk, level)
        total += np.maximum(level * above, (level - 1) * above)
    return total / (len(levels) or np.nan)


def pinball(chunk: Chunk) -> Array:
    return pinball_at(chunk.setting.levels, chunk)


def has_wis(levels: Sequence[float]) -> bool:
    return len(levels) > 1 and 0.5 in levels and all(tidy(1 - level) in levels for level in levels)


def _wis(chunk: Chunk) -> Array:
    """Bracher, Ray, Gneiting and Reich's score, which on such levels is twice the pinball loss."""
    return pinball(chunk) * (2 if has_wis(chunk.setting.levels) else np.nan)


@dataclass(frozen=True)
class Interval:
    """The central interval that is to hold this share of the actual values.

    Its subclasses are functions that equal any other for that share, and so share its tally.
    """

    share: float

    def ends(self, chunk: Chunk) -> tuple[Array, Array]:
        low, high = ends_of(self.share)
        return quantile(chunk, low), quantile(chunk, high)


class Covered(Interval):
    def __call__(self, chunk: Chunk) -> Array:
        low, high = self.ends(chunk)
        return np.asarray((low <= chunk.actual) & (chunk.actual <= high), float)


class Width(Interval):
    def __call__(self, chunk: Chunk) -> Array:
        low, high = self.ends(chunk)
        return np.asarray(high - low)


class NeedsEnds(Interval):
    def __call__(self, outputs: Outputs) -> str | None:
        low, high = ends_of(self.share)
        if quantile_role(low) in outputs and quantile_role(high) in outputs:
            return None
        return lacks_quantiles(outputs) or f"it needs the quantiles {low:g} and {high:g}"


_loss = partial(
    Metric,
    better="lower",
    range="0 and up",
    formula=SumTally.mean,
    has_units=True,
    uses_quantiles=True,
)


def coverage(share: float) -> Metric:
    return Metric(
        name=f"coverage@{share * 100:g}",
        label=f"{percentage(share)} coverage",
        meaning=f"The share of actual values that lie in the {percentage(share)} interval, which "
        f"should be {share:g}.",
        accumulator=Mean(Covered(share), NeedsEnds(share)),
        formula=Share(SumTally.hits_and_rows),
        better="target",
        target=share,
        uses_quantiles=True,
    )


def width(share: float) -> Metric:
    return _loss(
        name=f"width@{share * 100:g}",
        label=f"{percentage(share)} interval width",
        meaning=f"The average width of the {percentage(share)} interval, in the target's units. "
        "Narrow is good only where the coverage holds.",
        accumulator=Mean(Width(share), NeedsEnds(share)),
        guard=coverage(share).name,
    )


def at_any_level(written: str) -> Metric | None:
    """`coverage@0.8` is `coverage@80`."""
    found = _AT_A_LEVEL.fullmatch(written)
    if not (found and 0 < (number := float(found[2])) < 100):
        return None
    share = tidy(number if number < 1 else number / 100)
    return coverage(share) if found[1] == "coverage" else width(share)


PINBALL = _loss(
    name="pinball",
    label="Pinball loss",
    meaning="The error of the quantiles, averaged over their levels. It is lowest where they are "
    "both close and honest about their uncertainty.",
    accumulator=Mean(pinball, lacks_quantiles),
    undefined="it needs the same levels of quantile as the other models have",
    synonyms=("pinball_loss", "mean_pinball_loss", "mean_pinball"),
    also_called="quantile loss",
)
WIS = _loss(
    name="wis",
    label="WIS",
    meaning="The error of a whole forecast, in the target's units: the width of its intervals, "
    "plus a penalty where they miss.",
    accumulator=Mean(_wis, lacks_quantiles),
    undefined="it needs a median, and pairs of quantiles such as 0.1 and 0.9 that the models share",
    synonyms=("weighted_interval_score",),
    also_called="weighted interval score",
)
QUANTILE_METRICS = PINBALL, WIS, coverage(0.8), width(0.8)
