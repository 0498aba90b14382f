"""A run's training curve against its validation curve."""

import numpy as np

from reportgen.arrays import Array
from reportgen.plots import canvas
from reportgen.plots.canvas import Drawing
from reportgen.plots.looks import BAD, MUTED, Look
from reportgen.plots.timeline import time_scale

HEIGHT = 100
MOST_POINTS = 300
MOST_MARKED = 12
# Steps and values.
Series = tuple[Array, Array]


def training_curves(
    training: Series | None,
    validation: Series | None,
    best: tuple[float, float] | None,
    titles: tuple[str, str],
    look: Look,
    width: float,
) -> Drawing:
    """`titles` are those of the steps and the values. A cross marks where values stop being finite.

    Training is dashed where there is a validation curve, which then has the model's colour.
    """
    given = [series for series in (training, validation) if series]
    steps = np.concatenate([series[0] for series in given])
    drawn = [_thinned(*series) for series in given]
    x = time_scale(steps.min(), max(steps.max(), steps.min() + 1), False, titles[0], width - 50)
    y = canvas.scale_around(_in_view([values for _, values in drawn], best), titles[1], 2 * HEIGHT)
    figure, axes = canvas.panel(width, x, y, HEIGHT)
    for series, colour in zip(drawn, [MUTED, look.colour][-len(drawn) :], strict=True):
        marker = "o" if len(series[0]) <= MOST_MARKED else ""
        dashes = (0, (3, 1.5)) if colour is MUTED else "solid"
        axes.plot(*series, color=colour, marker=marker, ms=2.5, linestyle=dashes)
    if best:
        canvas.guide(axes, [best[0]] * 2, [y.low, y.high])
        canvas.mark(axes, *best, look)
    if lost := [at[~np.isfinite(values)][0] for at, values in given if not np.isfinite(values[-1])]:
        axes.plot(min(lost), y.high, "x", color=BAD, mew=1.4, clip_on=False)
    return figure


def _thinned(steps: Array, values: Array) -> Series:
    """Means of neighbours, so that a report does not grow with the length of its logs."""
    kept = np.isfinite(values)
    steps, values = steps[kept], values[kept]
    if len(steps) <= MOST_POINTS:
        return steps, values
    part = np.arange(len(steps)) * MOST_POINTS // len(steps)
    counts = np.bincount(part)
    return np.bincount(part, steps) / counts, np.bincount(part, values) / counts


def _in_view(curves: list[Array], best: tuple[float, float] | None) -> Array:
    """A few far values, such as an untrained model's loss, would flatten all the rest."""
    values = np.concatenate(curves)
    if not len(values):
        return np.array([0, 1])
    low, high = np.quantile(values, [0.1, 0.9], method="nearest")
    reach = 4 * (high - low) or np.inf
    return np.append(values.clip(low - reach, high + reach), best[1:] if best else [])
