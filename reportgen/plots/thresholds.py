"""A figure against the threshold, and the scores of each actual class."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from reportgen.arrays import Array, ratio
from reportgen.evaluation.curves import ScoreSpread
from reportgen.plots import canvas
from reportgen.plots.looks import INK, RULE, Look


@dataclass(frozen=True)
class Sweep:
    look: Look
    thresholds: Array
    values: Array
    operating: tuple[float, float] | None


def _score_scale(low: float, high: float, title: str, width: float) -> canvas.Scale:
    margin = (high - low) * 0.02
    return canvas.linear_scale(low - margin, high + margin, title, width - 40)


def against_threshold(
    sweeps: list[Sweep], span: tuple[float, float], target: float | None, share: bool, width: float
) -> Figure:
    low, high = span
    y = canvas.unit_scale("")
    if not share:
        # Flagging every row can cost so much that it would flatten the part worth seeing.
        costs = np.concatenate([sweep.values for sweep in sweeps])
        ends = min(max(sweep.values[end] for sweep in sweeps) for end in (0, -1))
        marked = [sweep.operating[1] for sweep in sweeps if sweep.operating]
        y = canvas.linear_scale(0, max([min(costs.max(), 1.5 * ends), *marked]) * 1.05, "", 150)
    figure, axes = canvas.panel(width, _score_scale(low, high, "Threshold", width), y, height=100)
    if target is not None:
        canvas.guide(axes, [low, high], [target] * 2)
    for sweep in sweeps:
        canvas.line(axes, np.clip(sweep.thresholds, low, high), sweep.values, sweep.look)
        if sweep.operating and low <= sweep.operating[0] <= high:
            canvas.mark(axes, *sweep.operating, sweep.look)
    return figure


def scores_by_class(
    spread: ScoreSpread, threshold: float | None, look: Look, width: float
) -> Figure:
    negatives, positives = (
        np.nan_to_num(ratio(rows, rows.sum())) * 100
        for rows in (spread.negatives, spread.positives)
    )
    top = max(negatives.max(), positives.max()) * 1.05
    low, high = spread.edges[0], spread.edges[-1]
    y = canvas.linear_scale(0, top, "% of the class", 70)
    figure, axes = canvas.panel(width, _score_scale(low, high, "Score", width), y, height=66)
    axes.stairs(negatives, spread.edges, fill=True, color=RULE, alpha=0.5, linewidth=0)
    axes.stairs(positives, spread.edges, color=look.colour, linewidth=1.2)
    if threshold is not None:
        axes.plot([threshold] * 2, [0, top], color=INK, linewidth=0.7, linestyle=(0, (1, 1.5)))
    return figure
