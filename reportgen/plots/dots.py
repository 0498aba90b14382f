"""Dots with intervals, a row a label: changes from the baseline, slices, folds and seeds."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from reportgen.inference.estimate import Estimate
from reportgen.plots import canvas
from reportgen.plots.canvas import Axes, Drawing
from reportgen.plots.lettering import shortened, text_width, wrapped
from reportgen.plots.looks import FAINT, INK, MUTED, TINT, Look

# Of a panel's width. In half of the page, that holds any model's short name.
LABEL_SHARE = 0.5
# The height of a row in points, and of one that has figures above its dots.
PITCH, WORDED_PITCH = 13, 19
NOTE_STYLE = {"color": MUTED, "ha": "center", "va": "center_baseline"}


@dataclass(frozen=True)
class Dot:
    look: Look
    value: float
    interval: tuple[float, float] | None = None
    hollow: bool = False
    text: str = ""
    # The values that this one is the mean of.
    parts: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Row:
    label: str
    dots: list[Dot]
    # Said in place of dots.
    note: str = ""
    # Where the label is a model's name: its look, if it has one of its own.
    look: Look | None = None
    shaded: bool = False


def of(estimate: Estimate | None, look: Look, scale: float = 1, **fields: Any) -> list[Dot]:
    """The estimate's dot, or no dot if it is undefined."""
    if estimate is None or estimate.value is None:
        return []
    low, high = estimate.low, estimate.high
    interval = None if low is None or high is None else (low * scale, high * scale)
    return [Dot(look, estimate.value * scale, interval, **fields)]


def _values(rows: list[Row]) -> list[float]:
    dots = [dot for row in rows for dot in row.dots]
    return [value for dot in dots for value in (dot.value, *(dot.interval or ()), *dot.parts)]


def dot_rows(
    rows: list[Row],
    title: str,
    width: float,
    zero_line: bool,
    most: int = 1,
    band: float = 0,
    height: float | None = None,
) -> Drawing:
    """A row has room for `most` dots, so that panels line up.

    A `band` reaches that far to each side of zero. `height` is that of the plotting area.
    """
    worded = any(dot.text or dot.parts for row in rows for dot in row.dots)
    pitch = WORDED_PITCH if worded else max(PITCH, 5.5 * most + 6)
    labels = wrapped([row.label for row in rows], width * LABEL_SHARE, canvas.FONT_SIZE)
    if any("\n" in label for label in labels):
        pitch = max(pitch, 25)
    y = canvas.Scale(len(rows) - 0.5, -0.5 - 0.2 * worded, list(range(len(rows))), labels)
    room = width - y.label_width
    if text_width(title, canvas.FONT_SIZE) > room - 10:
        (title,) = shortened([title], room - 10, canvas.FONT_SIZE)
    x = canvas.scale_around(_values(rows) + [-band, band] * zero_line, title, room - 25)
    pitch = height / (y.low - y.high) if height else pitch
    figure, axes = canvas.panel(width, x, y, height=pitch * (y.low - y.high))
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    if zero_line:
        axes.plot([0, 0], [y.low, y.high], color=MUTED, linewidth=0.7, linestyle=(0, (3, 2)))
    if band:
        axes.axvspan(-band, band, color=INK, alpha=0.08, linewidth=0, zorder=0.5)
    placed: dict[tuple[Look, bool], list[tuple[Dot, float]]] = defaultdict(list)
    for place, (row, label) in enumerate(zip(rows, axes.get_yticklabels(), strict=True)):
        if row.look:
            label.set_color(row.look.colour)
        if row.shaded:
            axes.axhspan(place - 0.5, place + 0.5, color=TINT, linewidth=0, zorder=0)
        if most > 1 and place % 2 == 0:
            axes.axhspan(place - 0.5, place + 0.5, color=FAINT, alpha=0.5, linewidth=0, zorder=0)
        if row.note:
            axes.text((x.low + x.high) / 2, place, row.note, NOTE_STYLE)
        for order, dot in enumerate(row.dots):
            level = place + (order - (len(row.dots) - 1) / 2) * 5.5 / pitch
            placed[dot.look, dot.hollow].append((dot, level))
            if dot.parts:
                above = [level - 6.5 / pitch] * len(dot.parts)
                canvas.mark(axes, dot.parts, above, dot.look, hollow=True, ms=3, mew=0.6)
            if dot.text:
                half = text_width(dot.text, 7) / 2 / (room - 20) * (x.high - x.low)
                centre = min(max(dot.value, x.low + half), x.high - half)
                backing = {"facecolor": "none" if band else "white", "linewidth": 0, "pad": 0.3}
                axes.text(centre, level - 5 / pitch, dot.text, ha="center", size=7, bbox=backing)
    for (look, hollow), alike in placed.items():
        _draw_alike(axes, alike, look, hollow)
    return figure


def _draw_alike(axes: Axes, dots: list[tuple[Dot, float]], look: Look, hollow: bool) -> None:
    """Each at its level. One line, with gaps, is far quicker to draw and print than one a dot."""
    ends = [(x, level) for dot, level in dots if dot.interval for x in (*dot.interval, math.nan)]
    if ends:
        axes.plot(*zip(*ends, strict=True), color=look.colour, linewidth=1.5)
    canvas.mark(axes, [dot.value for dot, _ in dots], [level for _, level in dots], look, hollow)
