"""What a regression report shows: predicted against actual values, errors, and their changes."""

from collections.abc import Callable
from functools import partial

from reportgen.evaluation.changes import Change
from reportgen.plots import fit as plots
from reportgen.plots.canvas import Drawing
from reportgen.plots.looks import Look
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats.json_report import Json, add_changes, one_slice
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Size
from reportgen.rendering.presenter import Presenter, SectionBuilder
from reportgen.rendering.sections.changes import changes_table, example_tables
from reportgen.rendering.sections.slices import slice_figure
from reportgen.tasks.regression import forecast_page
from reportgen.tasks.regression.analyses import changes, fits, target_ranges
from reportgen.tasks.regression.metrics import MAE
from reportgen.words import percent, whole

Draw = Callable[[plots.Fit, Look, float], Drawing]


def _panel_for_each_model(
    context: PageContext, draw: Draw, key: str, alt: str, caption: str
) -> list[Item]:
    drawn = context.evaluation[fits]
    if not drawn:
        return []
    size: Size = "half" if len(drawn) < 3 else "quarter" if len(drawn) == 4 else "third"
    panels = []
    for name, fit in drawn.items():
        drawing = partial(draw, fit, context.looks[name], WIDTHS[size])
        panels.append(
            context.panel(context.name(name), f"{alt}, for {name}", drawing, f"{key}/{name}")
        )
    cloud = next(iter(drawn.values())).residuals
    if cloud.points is None:
        caption += " Darker cells hold more rows, and every cell with a row shows."
    elif context.evaluation.design.weighted:
        caption += " Larger dots weigh more."
    if cloud.x_axis.linear_within or (cloud.y_axis.linear_within and draw is plots.residuals):
        caption += " An axis with a long tail is logarithmic away from zero."
    return [Figure(panels, size, caption + context.drawn_from())]


def _fit(context: PageContext) -> list[Item]:
    alt = "Predicted against actual values"
    caption = "A perfect model puts every row on the diagonal."
    caption += " Above it, the prediction is too high."
    return _panel_for_each_model(context, plots.predicted_against_actual, "fit", alt, caption)


def _residuals(context: PageContext) -> list[Item]:
    caption = (
        "The line is the mean error in each range of the prediction, and should stay near zero. "
        "A slope or a bend is a pattern that the model missed; a funnel means that errors grow."
    )
    alt = "Errors against the prediction"
    parts = _panel_for_each_model(context, plots.residuals, "residuals", alt, caption)
    if not parts:
        return []
    drawn = context.evaluation[fits]
    lines = [(fit, context.looks[name]) for name, fit in drawn.items()]
    draw = partial(plots.error_distribution, lines, WIDTHS["full"])
    panel = context.panel(None, "The distribution of each model’s errors", draw, "errors")
    caption = "How the errors are spread. Narrow, and centred on zero, is best."
    return [*parts, Figure([panel], "full", caption, list(map(context.name, drawn)))]


def _rows_changed(change: Change) -> list[Cell]:
    sides = change.fixed, change.broken
    return [Cell(whole(rows), percent(rows / change.rows)) for (rows,) in sides]


class RegressionPresenter(Presenter):
    sections = (
        SectionBuilder("forecast", "Forecast intervals", forecast_page.build),
        SectionBuilder("fit", "Predicted against actual", _fit),
        SectionBuilder("residuals", "Errors", _residuals),
    )

    def trivial_name(self) -> str:
        of_quantiles = any(metric.uses_quantiles for metric in self.evaluation.choice.shown)
        unit = self.evaluation.config.unit[0]
        return f"same forecast for every {unit}" if of_quantiles else "always the mean"

    def changes(self, context: PageContext) -> list[Item]:
        changed, baseline = self.evaluation[changes], self.evaluation.baseline
        head = ["Rows improved", "Rows made worse"]
        caption = f"Rows on which each model’s error is smaller, or larger, than {baseline}’s."
        parts = changes_table(context, changed, head, _rows_changed, caption)
        if ranges := self.evaluation[target_ranges]:
            heading = "Error by range of the actual value"
            parts.append(slice_figure(context, ranges, MAE, heading, "target_ranges"))
        return [*parts, *example_tables(context, changed)]

    def add_to_json(self, report: Json) -> None:
        add_changes(report, self.evaluation[changes], strata=())
        report["target_ranges"] = list(map(one_slice, self.evaluation[target_ranges]))
