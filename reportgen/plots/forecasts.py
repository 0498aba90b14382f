"""A fan chart, and stated against observed coverage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.inference.estimate import Estimate
from reportgen.metrics.axis import Axis
from reportgen.plots import canvas
from reportgen.plots.canvas import Drawing, Scale
from reportgen.plots.looks import INK, Look
from reportgen.plots.timeline import time_scale

HEIGHT = 100
# How far apart the models' marks at one level are set, so that their bars all show.
DODGE = 0.008


@dataclass(frozen=True, eq=False)
class Fan:
    """Some forecasts in order of `times` or, with none, of their centres."""

    times: Array | None
    actual: Array
    centre: Array
    # The lower and upper ends of each interval, by the share that it should hold.
    bands: Mapping[float, tuple[Array, Array]]

    @property
    def values(self) -> Array:
        ends = (end for band in self.bands.values() for end in band)
        return np.concatenate([self.actual, self.centre, *ends])


def fan_chart(fan: Fan, axis: Axis, dates: bool, look: Look, width: float) -> Drawing:
    if fan.times is None:
        across = np.arange(len(fan.actual), dtype=float)
        x = Scale(-1, len(across), [], [], "Forecasts, from the lowest to the highest")
    else:
        across = fan.times
        x = time_scale(across[0], across[-1], dates, "" if dates else "Period", width - 50)
    figure, axes = canvas.panel(width, x, canvas.binned_scale(axis, "", HEIGHT * 2), HEIGHT)
    step: Literal["mid"] | None = "mid" if fan.times is None else None
    for band in fan.bands.values():
        low, high = (axis.straightened(end) for end in band)
        axes.fill_between(across, low, high, step=step, color=look.colour, alpha=0.2, linewidth=0)
    axes.plot(across, axis.straightened(fan.centre), color=look.colour, linewidth=0.8)
    low, high = fan.bands[max(fan.bands)]
    held, up = (low <= fan.actual) & (fan.actual <= high), axis.straightened(fan.actual)
    axes.plot(across[held], up[held], ".", color=INK, ms=3.2, mew=0)
    axes.plot(across[~held], up[~held], "x", color=INK, ms=3, mew=0.7)
    return figure


def stated_against_observed(
    models: Sequence[tuple[Mapping[float, Estimate], Look]], width: float
) -> Drawing:
    x, y = canvas.unit_scale("Stated coverage"), canvas.unit_scale("Observed coverage")
    figure, axes = canvas.panel(width, x, y)
    canvas.guide(axes, [0, 1], [0, 1])
    for place, (coverages, look) in enumerate(models):
        stated = np.array([*coverages]) + DODGE * (place - (len(models) - 1) / 2)
        ends = [(own.value, own.low, own.high) for own in coverages.values()]
        observed, low, high = np.array(ends, float).T
        axes.vlines(stated, low, high, color=look.colour, linewidth=0.6)
        canvas.line(axes, stated, observed, look, linewidth=1)
        canvas.mark(axes, stated, observed, look)
    return figure
