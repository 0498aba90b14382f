"""Changes in order of size: on each of many test sets, or on each item."""

import math

import numpy as np

from reportgen.arrays import Array
from reportgen.plots import canvas
from reportgen.plots.canvas import Drawing
from reportgen.plots.dots import Row
from reportgen.plots.lettering import shortened
from reportgen.plots.looks import MUTED, Look

HEIGHT, LONGEST_NAME = 105, 170
# In per cent. Halving and doubling are drawn equally far from no change.
RATIO_TICKS = ((-99, -90, 0, 900, 9900), (-90, -75, -50, 0, 100, 300, 900))


def _log(change: float) -> float:
    return math.log(max(1 + change / 100, 1e-3))


def ranked_gaps(rows: list[Row], mean: Row, title: str, width: float, ratios: bool) -> Drawing:
    """With `ratios`, values are changes in per cent."""
    each = sorted(((dot, row.label) for row in rows for dot in row.dots), key=lambda d: d[0].value)
    drawn = [*(dot for dot, _ in each), *mean.dots]
    ends = [0.0, *(end for dot in drawn for end in (dot.value, *(dot.interval or ())))]
    stretched = ratios and _log(max(ends)) - _log(min(ends)) > math.log(4)
    place = _log if stretched else float
    low, high = canvas.padded(list(map(place, ends)), 0.08)
    y = canvas.linear_scale(low, high, title, HEIGHT * 1.5)
    if stretched:
        ticks = [t for t in RATIO_TICKS[high - low < math.log(150)] if low <= _log(t) <= high]
        labels = [f"{tick:+,}".replace("-", "−") if tick else "0" for tick in ticks]
        y = canvas.Scale(low, high, list(map(_log, ticks)), labels, title)
    x = canvas.Scale(-1, len(each), [], [], " ")
    figure, axes = canvas.panel(width, x, y, HEIGHT)
    canvas.guide(axes, [x.low, x.high], [0, 0])
    for dot in mean.dots:
        if dot.interval:
            band = map(place, dot.interval)
            axes.axhspan(*band, color=dot.look.colour, alpha=0.25, linewidth=0)
        axes.axhline(place(dot.value), color=dot.look.colour, linewidth=0.7)
    size = min(max(width / len(each) * 0.75, 1.5), 4.5)
    for at, (dot, _) in enumerate(each):
        if dot.interval:
            span = list(map(place, dot.interval))
            axes.plot([at, at], span, color=dot.look.colour, linewidth=min(size / 4, 1))
        canvas.mark(axes, at, place(dot.value), dot.look, dot.hollow, ms=size, mew=size / 6)
    first, last = shortened([each[0][1], each[-1][1]], LONGEST_NAME, canvas.FONT_SIZE)
    for at, side, text in ((0, "left", f"← {first}"), (1, "right", f"{last} →")):
        axes.text(at, -0.04, text, transform=axes.transAxes, ha=side, va="top", color=MUTED)
    return figure


def sorted_differences(
    differences: Array, ends: list[float], look: Look, titles: tuple[str, str], width: float
) -> Drawing:
    """They are in rising order. The axis holds all the `ends`, so that panels share it."""
    y = canvas.scale_around([0, *ends], titles[1], HEIGHT * 1.5, margin=0.04)
    x = canvas.Scale(0, 1, [0, 0.25, 0.5, 0.75, 1], ["0", "25%", "50%", "75%", "100%"], titles[0])
    figure, axes = canvas.panel(width, x, y, HEIGHT * 0.8)
    edges = np.linspace(0, 1, len(differences) + 1)
    axes.stairs(differences, edges, fill=True, color=look.colour, alpha=0.75, linewidth=0)
    canvas.guide(axes, [0, 1], [0, 0])
    return figure
