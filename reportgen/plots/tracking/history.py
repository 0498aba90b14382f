"""A metric over versions, with its intervals, regressions and changes of test set."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.inference.estimate import Estimate
from reportgen.plots import canvas
from reportgen.plots.canvas import FONT_SIZE, Axes, Drawing, Scale
from reportgen.plots.lettering import shortened, text_width
from reportgen.plots.looks import BAD, MUTED, TINT, Look
from reportgen.plots.tracking.scales import named_scale

HEIGHT = 135
MOST_MARKED = 40
LONGEST_NOTE = 130
CHANGES = {"changed": "test set changed", "new": "new test set"}


@dataclass(frozen=True)
class Version:
    name: str
    estimate: Estimate
    # Beside the version before: a `changed` set shares some rows with it, and a `new` one none.
    test_set: Literal["same", "changed", "new"] = "same"
    # Where it is a regression, what to say beside it, such as "fell at v9".
    regression: str | None = None


def over_versions(versions: Sequence[Version], title: str, look: Look, width: float) -> Drawing:
    """Figures on different rows are not alike, so the line is dotted or broken between them."""
    bounds = [(v.estimate.value, v.estimate.low, v.estimate.high) for v in versions]
    values, low, high = every = np.array(bounds, float).T
    x = named_scale([version.name for version in versions], width - 50)
    y = canvas.scale_around(every, title, 2 * HEIGHT, margin=0.13)
    figure, axes = canvas.panel(width, x, y, HEIGHT)
    places = np.arange(len(versions))
    changes = [place for place in places[1:] if versions[place].test_set != "same"]
    for start, stop in pairwise([0, *changes, len(versions)]):
        part = slice(start, stop)
        axes.fill_between(places[part], low[part], high[part], color=TINT, linewidth=0)
        axes.plot(places[part], values[part], color=look.colour)
    # A band needs two ends.
    alone = ~(_joined(versions, low) | np.roll(_joined(versions, low), -1))
    axes.vlines(places[alone], low[alone], high[alone], color=TINT, linewidth=4, zorder=1)
    for place in changes:
        canvas.guide(axes, [place - 0.5] * 2, [y.low, y.high])
        if versions[place].test_set == "changed":
            step = slice(place - 1, place + 1)
            axes.plot(places[step], values[step], color=look.colour, linestyle=(0, (1, 1.5)))
    fell = np.array([version.regression is not None for version in versions])
    marked = ~fell & (alone | (len(versions) <= MOST_MARKED))
    canvas.mark(axes, places[marked], values[marked], look, ms=4.6)
    axes.plot(places[fell], values[fell], "v", color=BAD, ms=6.5, zorder=5)

    scale = (x.high - x.low) / (width - 50)
    notes = [(place - 0.5, CHANGES[versions[place].test_set]) for place in changes]
    _write(axes, x, scale, notes, y.high, MUTED)
    notes = [(place, versions[place].regression or "") for place in places[fell]]
    _write(axes, x, scale, notes, y.low, BAD)
    for place in places[fell]:
        foot = y.low + (y.high - y.low) * (FONT_SIZE + 4) / HEIGHT
        axes.plot([place] * 2, [foot, values[place]], color=BAD, linewidth=0.4, zorder=1.5)
    return figure


def _joined(versions: Sequence[Version], low: Array) -> Array:
    """Whether each one's band goes back to the version before."""
    same = np.array([version.test_set == "same" for version in versions])
    return np.append(False, same[1:] & np.isfinite(low[1:] + low[:-1]))


def _write(
    axes: Axes, x: Scale, scale: float, notes: list[tuple[float, str]], edge: float, colour: str
) -> None:
    """Along the top or bottom edge. The latest notes come first, and any with no room is left out.

    `scale` is the length of a point along x.
    """
    free, top = x.high, edge == axes.get_ylim()[1]
    for place, note in reversed(notes):
        (text,) = shortened([note], LONGEST_NOTE, FONT_SIZE)
        length = (text_width(text, FONT_SIZE) + 4) * scale
        start = place + 2 * scale if top else place - length / 2
        if top and start + length > x.high:
            start = place - length
        start = min(max(start, x.low + 2 * scale), x.high - length)
        if start + length <= free + 1e-9:
            style: dict[str, Any] = {"color": colour, "va": "top" if top else "bottom"}
            axes.annotate(
                text, (start, edge), (0, 0 if top else 2), textcoords="offset points", **style
            )
            free = start
