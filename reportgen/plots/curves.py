"""ROC and precision-recall curves with each model's operating point, and reliability diagrams."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Array
from reportgen.plots import canvas
from reportgen.plots.canvas import Axes, Drawing
from reportgen.plots.looks import Look


class Rates(NamedTuple):
    """At each threshold, or at one. NaN is undefined."""

    recall: Array
    precision: Array
    false_positive_rate: Array


@dataclass(frozen=True, eq=False)
class Curve:
    """Points in order of rising threshold. The first threshold is minus infinity."""

    thresholds: Array
    rates: Rates
    flagged: Array
    # Where the model operates now, if it has labels.
    operating: Rates
    prevalence: float
    roc_auc: float
    average_precision: float


Traced = tuple[Curve, Look]
ROC_TITLES = "False positive rate", "Recall"
PRECISION_RECALL_TITLES = "Recall", "Precision"


def _mark(axes: Axes, x: Array, y: Array, look: Look) -> None:
    if not np.isnan([x, y]).any():
        canvas.mark(axes, x, y, look)


def _draw_roc(axes: Axes, models: list[Traced]) -> None:
    canvas.guide(axes, [0, 1], [0, 1])
    for curve, look in models:
        canvas.line(axes, [*curve.rates.false_positive_rate, 0], [*curve.rates.recall, 0], look)
        _mark(axes, curve.operating.false_positive_rate, curve.operating.recall, look)


def _draw_precision_recall(axes: Axes, models: list[Traced]) -> None:
    for prevalence in sorted({curve.prevalence for curve, _ in models}):
        canvas.guide(axes, [0, 1], [prevalence] * 2)
    for curve, look in models:
        recall, precision, _ = curve.rates
        # Steps, as average precision counts them: a straight line between points would flatter.
        canvas.steps(axes, [*recall, 0], [*precision, precision[-1]], look, "post")
        _mark(axes, curve.operating.recall, curve.operating.precision, look)


def roc(models: list[Traced], width: float) -> Drawing:
    x, y = map(canvas.unit_scale, ROC_TITLES)
    figure, axes = canvas.panel(width, x, y, height=width * 0.66)
    _draw_roc(axes, models)
    return figure


def precision_recall(models: list[Traced], width: float) -> Drawing:
    x, y = map(canvas.unit_scale, PRECISION_RECALL_TITLES)
    figure, axes = canvas.panel(width, x, y, height=width * 0.66)
    _draw_precision_recall(axes, models)
    return figure


def both(models: list[Traced], width: float) -> Drawing:
    """The two small, side by side, for one class of many."""
    height = 68
    figure = canvas.new_figure(width, height + 30)
    halves = (ROC_TITLES, _draw_roc), (PRECISION_RECALL_TITLES, _draw_precision_recall)
    for place, (titles, draw) in enumerate(halves):
        x, y = (canvas.unit_scale(title, 0.5) for title in titles)
        left, bottom, right = canvas.margins(x, y)
        inner = width / 2 - left - right
        axes = canvas.add_axes(figure, place * width / 2 + left, bottom, inner, height)
        canvas.label_axes(axes, x, y, inner, height)
        draw(axes, models)
    return figure


@dataclass(frozen=True, eq=False)
class ReliabilityCurve:
    """Steps: from each stated probability to the next, how often the event happened."""

    stated: Array
    observed: Array


def reliability_diagram(curve: ReliabilityCurve, look: Look, width: float) -> Drawing:
    scales = canvas.unit_scale("Stated probability"), canvas.unit_scale("Observed share")
    figure, axes = canvas.panel(width, *scales, height=min(width * 0.68, 125))
    canvas.guide(axes, [0, 1], [0, 1])
    canvas.steps(axes, curve.stated, curve.observed, look, "post")
    canvas.mark(axes, curve.stated[-1], curve.observed[-1], look)
    return figure


def against_depth(
    depths: list[int], lines: list[tuple[Array, Look]], title: str, width: float
) -> Drawing:
    """A metric of the first k answers, for each k."""
    places = np.log(depths) if depths[-1] > 10 else np.array(depths, float)
    named = [at for at, depth in enumerate(depths) if depths[-1] <= 30 or str(depth)[0] in "13"]
    margin = 0.04 * (places[-1] - places[0]) or 1
    ticks, labels = places[named].tolist(), [f"{depths[at]:,}" for at in named]
    x = canvas.Scale(places[0] - margin, places[-1] + margin, ticks, labels, "k")
    every = np.concatenate([values for values, _ in lines])
    y = canvas.scale_around(every, title, width * 0.7, margin=0.08)
    figure, axes = canvas.panel(width, x, y, height=min(width * 0.5, 120))
    for values, look in lines:
        canvas.line(axes, places, values, look)
        canvas.mark(axes, places, values, look, ms=3.5)
    return figure
