"""ROC and precision-recall curves, with each model's operating point."""

from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.evaluation.curves import Curve
from reportgen.plots import canvas
from reportgen.plots.looks import Look


@dataclass(frozen=True)
class Traced:
    """A model's curve, and its figures where it operates now, if it has labels."""

    look: Look
    curve: Curve
    recall: float | None
    precision: float | None
    false_positive_rate: float | None


def _draw_roc(axes: Axes, models: list[Traced]) -> None:
    canvas.guide(axes, [0, 1], [0, 1])
    for model in models:
        curve = model.curve
        canvas.line(axes, [*curve.false_positive_rate, 0], [*curve.recall, 0], model.look)
        if model.recall is not None and model.false_positive_rate is not None:
            canvas.mark(axes, model.false_positive_rate, model.recall, model.look)


def _draw_precision_recall(axes: Axes, models: list[Traced]) -> None:
    for prevalence in sorted({model.curve.prevalence for model in models}):
        canvas.guide(axes, [0, 1], [prevalence] * 2)
    for model in models:
        curve = model.curve
        # Steps, as average precision counts them: a straight line between points would flatter.
        points = [*curve.recall, 0], [*curve.precision, curve.precision[-1]]
        canvas.line(axes, *points, model.look, drawstyle="steps-post")
        if model.recall is not None and model.precision is not None:
            canvas.mark(axes, model.recall, model.precision, model.look)


def roc(models: list[Traced], width: float) -> Figure:
    scales = canvas.unit_scale("False positive rate"), canvas.unit_scale("Recall")
    figure, axes = canvas.panel(width, *scales, height=width * 0.66)
    _draw_roc(axes, models)
    return figure


def precision_recall(models: list[Traced], width: float) -> Figure:
    scales = canvas.unit_scale("Recall"), canvas.unit_scale("Precision")
    figure, axes = canvas.panel(width, *scales, height=width * 0.66)
    _draw_precision_recall(axes, models)
    return figure


def both(models: list[Traced], width: float) -> Figure:
    """The two small, side by side, for one class of many."""
    height = 68
    figure = canvas.new_figure(width, height + 30)
    halves = (
        ("False positive rate", "Recall", _draw_roc),
        ("Recall", "Precision", _draw_precision_recall),
    )
    for place, (across, up, draw) in enumerate(halves):
        x, y = canvas.unit_scale(across, 0.5), canvas.unit_scale(up, 0.5)
        left, bottom, right = canvas.margins(x, y)
        inner = width / 2 - left - right
        axes = canvas.add_axes(figure, place * width / 2 + left, bottom, inner, height)
        canvas.label_axes(axes, x, y, inner, height)
        draw(axes, models)
    return figure
