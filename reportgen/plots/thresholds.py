"""A metric against the threshold, and the scores of each actual class."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.metrics.tally import Tally
from reportgen.plots import canvas
from reportgen.plots.canvas import Drawing
from reportgen.plots.lettering import wrapped
from reportgen.plots.looks import INK, RULE, Look


@dataclass(frozen=True, eq=False)
class ScoreSpread(Tally):
    """The rows of each actual class between each two edges."""

    additive = ("negatives", "positives")
    edges: Array
    negatives: Array
    positives: Array


@dataclass(frozen=True)
class Sweep:
    """A metric at each threshold, and the threshold and value at which the model operates."""

    thresholds: Array
    values: Array
    operating: tuple[float, float] | None
    stepped: bool


def _score_scale(low: float, high: float, title: str, width: float) -> canvas.Scale:
    margin = (high - low) * 0.02
    return canvas.linear_scale(low - margin, high + margin, title, width - 40)


def against_threshold(
    sweeps: list[tuple[Sweep, Look]],
    span: tuple[float, float],
    target: float | None,
    share: bool,
    width: float,
) -> Drawing:
    low, high = span
    y = canvas.unit_scale("")
    if not share:
        # Flagging every row can cost so much that it would flatten the part worth seeing.
        costs = np.concatenate([sweep.values for sweep, _ in sweeps])
        ends = min(max(sweep.values[end] for sweep, _ in sweeps) for end in (0, -1))
        marked = [sweep.operating[1] for sweep, _ in sweeps if sweep.operating]
        y = canvas.linear_scale(0, max([min(costs.max(), 1.5 * ends), *marked]) * 1.05, "", 150)
    figure, axes = canvas.panel(width, _score_scale(low, high, "Threshold", width), y, height=100)
    if target is not None:
        canvas.guide(axes, [low, high], [target] * 2)
    for sweep, look in sweeps:
        x, values = np.clip(sweep.thresholds, low, high), sweep.values
        if sweep.operating and low <= sweep.operating[0] <= high:
            canvas.mark(axes, *sweep.operating, look)
            place = x.searchsorted(sweep.operating[0])
            x, values = np.insert([x, values], place, sweep.operating, axis=1)
        style = "steps-pre" if sweep.stepped else "default"
        canvas.line(axes, x, values, look, drawstyle=style)
    return figure


def scores_by_class(
    spread: ScoreSpread, name: str, threshold: float | None, look: Look, width: float
) -> Drawing:
    """Each class on its own scale, since one often piles up in a single bar."""
    negatives, positives = (
        np.nan_to_num(ratio(rows, rows.max())) for rows in (spread.negatives, spread.positives)
    )
    x = _score_scale(spread.edges[0], spread.edges[-1], "Score", width)
    y = canvas.Scale(-1.05, 1.05, [-0.5, 0.5], ["others", *wrapped([name], 38, canvas.FONT_SIZE)])
    figure, axes = canvas.panel(width, x, y, height=66)
    axes.tick_params(axis="y", length=0)
    axes.stairs(-negatives, spread.edges, fill=True, color=RULE, linewidth=0)
    axes.stairs(positives, spread.edges, fill=True, color=look.colour, linewidth=0)
    if threshold is not None:
        axes.plot([threshold] * 2, [-1, 1], color=INK, linewidth=0.7, linestyle=(0, (1, 1.5)))
    return figure
