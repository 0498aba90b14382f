"""Each model's quality against a measure, such as its latency."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from reportgen.plots import canvas
from reportgen.plots.canvas import FONT_SIZE, Axes, Drawing, Scale
from reportgen.plots.dots import Dot
from reportgen.plots.lettering import shortened, text_width, tick_text
from reportgen.plots.looks import BAD, BAD_TINT

# The least that leaves room for labels.
HEIGHT = 74
# From this ratio of the largest cost to the smallest, the axis is logarithmic.
WIDE_RANGE = 30
LABEL_STYLE = {"va": "center_baseline", "zorder": 3}
BACKING = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.4}
# The least and the most that a requirement allows.
Limits = tuple[float | None, float | None]
# Left, bottom, right and top, in points.
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Offer:
    label: str
    cost: float
    quality: Dot
    unbeaten: bool


def against_cost(
    offers: list[Offer], limits: list[Limits], titles: tuple[str, str], width: float, height: float
) -> Drawing:
    """Where labels would collide, the first offers keep theirs."""
    cost, quality = titles
    ends = [end for offer in offers for end in offer.quality.interval or [offer.quality.value]]
    (quality,), (cost,) = shortened([quality], height, FONT_SIZE), shortened([cost], 130, FONT_SIZE)
    y = canvas.scale_around(ends, quality, 1.6 * height, margin=0.12)
    bounds = [bound for pair in limits for bound in pair if bound is not None]
    costs = [*(offer.cost for offer in offers), *bounds]
    logarithmic = 0 < min(costs) * WIDE_RANGE <= max(costs)
    along = math.log10 if logarithmic else float
    low, high = canvas.padded(list(map(along, costs)), 0.14)
    x = (
        _powers(low, high, cost)
        if logarithmic
        else canvas.linear_scale(low, high, cost, width - 50)
    )
    figure, axes = canvas.panel(width, x, y, height)
    for least, most in limits:
        for bound, edge in ((least, x.low), (most, x.high)):
            if bound is not None:
                axes.axvspan(along(bound), edge, color=BAD_TINT, linewidth=0, zorder=0)
    frontier = sorted((along(o.cost), o.quality.value) for o in offers if o.unbeaten)
    if frontier[1:]:
        canvas.guide(axes, *zip(*frontier, strict=True))
    for offer in reversed(offers):
        dot, at, faint = offer.quality, along(offer.cost), not offer.label
        if dot.interval:
            style = {"linewidth": 0.5, "alpha": 0.5} if faint else {"linewidth": 1}
            axes.plot([at, at], dot.interval, color=dot.look.colour, **style)
        if faint and not offer.unbeaten:
            canvas.mark(axes, at, dot.value, dot.look, ms=3.5, alpha=0.6)
        else:
            canvas.mark(axes, at, dot.value, dot.look)
    labels = [(o.label, along(o.cost), o.quality.value, o.quality.look.colour) for o in offers]
    foot = y.low + (y.high - y.low) * 0.07
    for least, most in limits:
        if (bound := most if most is not None else least) is not None:
            labels.append((f"limit {bound:g}", along(bound), foot, BAD))
    _label(axes, labels)
    return figure


def _powers(low: float, high: float, title: str) -> Scale:
    powers = range(math.floor(low), math.ceil(high))
    steps = (1,) if high - low > 3 else (1, 3)
    rounded = (float(f"{step}e{power}") for power in powers for step in steps)
    values = [value for value in rounded if value and low <= math.log10(value) <= high]
    values = values[:: math.ceil(len(values) / 6)]
    labels = [tick_text(value, value) for value in values]
    return Scale(low, high, list(map(math.log10, values)), labels, f"{title} (log scale)")


def _label(axes: Axes, labels: list[tuple[str, float, float, str]]) -> None:
    """Each goes on a free side of its point, or is left out."""
    to_points = 72 / axes.figure.dpi
    frame = np.array(axes.bbox.extents) * to_points
    points = axes.transData.transform([(x, y) for _, x, y, _ in labels]) * to_points
    taken: list[Box] = [(x - 2.5, y - 2.5, x + 2.5, y + 2.5) for x, y in points]
    for (text, *_, colour), (x, y) in zip(labels, points, strict=True):
        length, half = text_width(text, FONT_SIZE), FONT_SIZE / 2 + 0.5
        for rise, shift in product((0, 7, -7, 12, -12, 18, -18), (4, -4 - length)) if text else ():
            box = x + shift, y + rise - half, x + shift + length, y + rise + half
            inside = (frame[:2] <= box[:2]).all() and (box[2:] <= frame[2:]).all()
            if inside and not any(_overlap(box, other) for other in taken):
                taken.append(box)
                anchor = np.array([x + math.copysign(4, shift), y + rise]) / to_points
                at = axes.transData.inverted().transform(anchor)
                side = "left" if shift > 0 else "right"
                axes.text(at[0], at[1], text, LABEL_STYLE, color=colour, ha=side, bbox=BACKING)
                break


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
