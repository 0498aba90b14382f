"""Predicted against actual values, and residuals."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from reportgen.evaluation.residuals import Fit
from reportgen.plots import fit as plots
from reportgen.plots.looks import Look
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Figure, Item, Size
from reportgen.rendering.sections.curves import drawn_from

if TYPE_CHECKING:
    import matplotlib.figure

Draw = Callable[[Fit, Look, float], "matplotlib.figure.Figure"]


def _a_panel_a_model(context: PageContext, draw: Draw, alt: str, caption: str) -> list[Item]:
    fits = [(model, model.pictures.fit) for model in context.featured() if model.pictures.fit]
    if not fits:
        return []
    size: Size = "half" if len(fits) < 3 else "quarter" if len(fits) == 4 else "third"
    panels = [
        context.panel(
            context.name(model),
            f"{alt}, for {model.name}",
            partial(draw, fit, context.looks[model.name], WIDTHS[size]),
        )
        for model, fit in fits
    ]
    cloud = fits[0][1].residuals
    if cloud.points is None:
        caption += " Darker cells hold more rows, and every cell with a row shows."
    elif context.evaluation.design.weighted:
        caption += " Larger dots weigh more."
    if cloud.x_axis.linear_within or (cloud.y_axis.linear_within and draw is plots.residuals):
        caption += " An axis with a long tail is logarithmic away from zero."
    return [Figure(panels, size, caption + drawn_from(context.evaluation) + context.only())]


def build_fit(context: PageContext) -> list[Item]:
    caption = (
        "A perfect model puts every row on the diagonal. Above it, the prediction is too high."
    )
    return _a_panel_a_model(
        context, plots.predicted_against_actual, "Predicted against actual values", caption
    )


def build_residuals(context: PageContext) -> list[Item]:
    caption = (
        "The line is the mean error in each range of the prediction, and should stay near zero. "
        "A slope or a bend is a pattern that the model missed; a funnel means that errors grow."
    )
    parts = _a_panel_a_model(context, plots.residuals, "Errors against the prediction", caption)
    if not parts:
        return []
    models = context.featured()
    fits = [(m.pictures.fit, context.looks[m.name]) for m in models if m.pictures.fit]
    draw = partial(plots.error_distribution, fits, WIDTHS["full"])
    panel = context.panel(None, "The distribution of each model’s errors", draw)
    caption = "How the errors are spread. Narrow, and centred on zero, is best."
    return [*parts, Figure([panel], "full", caption, [context.name(model) for model in models])]
