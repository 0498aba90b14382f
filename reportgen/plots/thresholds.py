"""A metric against the threshold, catches against flags, and the scores of each actual class."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.metrics.tally import Tally
from reportgen.plots import canvas
from reportgen.plots.canvas import Drawing
from reportgen.plots.curves import Rates, Traced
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
    return canvas.scale_around([low, high], title, width - 40, margin=0.02)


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
        if sweep.stepped:
            canvas.steps(axes, x, values, look, "pre")
        else:
            canvas.line(axes, x, values, look)
    return figure


def _flagged(rates: Rates, prevalence: float) -> Array:
    return prevalence * rates.recall + (1 - prevalence) * rates.false_positive_rate


def gains(models: list[Traced], budget: float | None, width: float) -> Drawing:
    """Where positives are rare, only the first few rows flagged are of interest."""
    shares = [_flagged(curve.operating, curve.prevalence) for curve, _ in models]
    reach = np.nanmax([5 * models[0][0].prevalence, 2 * (budget or 0), *np.multiply(shares, 1.25)])
    most = min(float(reach), 1)
    x = canvas.linear_scale(-0.02 * most, 1.02 * most, "Share flagged", width - 40)
    figure, axes = canvas.panel(width, x, canvas.unit_scale("Recall"), height=width * 0.66)
    canvas.guide(axes, [0, most], [0, most])
    if budget:
        canvas.guide(axes, [budget] * 2, [0, 1])
    for (curve, look), share in zip(models, shares, strict=True):
        flagged = np.append(_flagged(curve.rates, curve.prevalence), 0)
        recall, shown = np.append(curve.rates.recall, 0), flagged < most
        last = np.interp(most, flagged[::-1], recall[::-1])
        canvas.line(axes, [most, *flagged[shown]], [last, *recall[shown]], look)
        if not np.isnan(share):
            canvas.mark(axes, share, curve.operating.recall, look)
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
