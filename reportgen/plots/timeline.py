"""Lines over time."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from reportgen.arrays import Array
from reportgen.plots.canvas import (
    Drawing,
    Scale,
    guide,
    line,
    linear_scale,
    mark,
    padded,
    panel,
    scale_around,
)
from reportgen.plots.looks import INK, Look

HEIGHT = 120
MOST_MARKED = 30
DAY = 86_400
# Times and values, and the model's look.
Line = tuple[Array, Array, Look]


def time_scale(low: float, high: float, dates: bool, title: str, length: float) -> Scale:
    """Dates are seconds since 1970."""
    low, high = padded([low, high], 0.02)
    if not dates or high - low < 5:
        scale = linear_scale(low, high, title, length)
        ticks = [tick for tick in scale.ticks if not tick % 1]
        # Periods are whole, and a year has no thousands separator.
        labels = [f"{tick:.0f}" for tick in ticks]
        return Scale(low, high, ticks, labels, title) if len(ticks) > 1 else scale
    import matplotlib.dates

    calendar: Any = matplotlib.dates  # It has no type annotations.

    epoch = datetime(1970, 1, 1)
    ends = (epoch + timedelta(seconds=end) for end in (low, high))
    locator = calendar.AutoDateLocator("UTC", minticks=3, maxticks=8)
    days = locator.tick_values(*ends) - calendar.date2num(epoch)
    ticks = [float(tick) for tick in np.round(np.asarray(days) * DAY) if low <= tick <= high]
    moments = [epoch + timedelta(seconds=tick) for tick in ticks]
    return Scale(low, high, ticks, [moment.strftime(_format(moments)) for moment in moments], title)


def _format(moments: list[datetime]) -> str:
    """No finer than the ticks are."""
    if any(moment.second for moment in moments):
        return "%H:%M:%S"
    if any(moment.hour or moment.minute for moment in moments):
        return "%d %b %H:%M"
    if any(moment.day > 1 for moment in moments):
        return "%d %b %Y"
    return "%b %Y" if any(moment.month > 1 for moment in moments) else "%Y"


def over_time(
    lines: Sequence[Line],
    titles: tuple[str, str],
    dates: bool,
    width: float,
    actual: tuple[Array, Array] | None = None,
    zero_line: bool = False,
) -> Drawing:
    """`titles` are those of the time and of the values."""
    every = [*lines, *([actual] if actual else [])]
    times = np.concatenate([each[0] for each in every])
    values = np.concatenate([*(each[1] for each in every), [0] * zero_line])
    x = time_scale(np.nanmin(times), np.nanmax(times), dates, titles[0], width - 50)
    y = scale_around(values, titles[1], HEIGHT * 2, margin=0.06)
    figure, axes = panel(width, x, y, HEIGHT)
    if zero_line:
        guide(axes, [x.low, x.high], [0, 0])
    if actual:
        axes.plot(*actual, color=INK, linewidth=1.4, solid_joinstyle="round")
    for when, value, look in lines:
        line(axes, when, value, look, linewidth=1.2 if len(when) <= MOST_MARKED else 0.9)
        if len(when) <= MOST_MARKED:
            mark(axes, when, value, look)
    return figure
