"""The section on quantile forecasts: whether their intervals hold, and what they look like."""

from functools import partial

from reportgen.plots.forecasts import fan_chart, stated_against_observed
from reportgen.rendering.cells import estimate_cell
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Size, Table, Together
from reportgen.tasks.regression.forecasts import Forecasts, forecasts
from reportgen.tasks.regression.quantile_metrics import coverage, width
from reportgen.text import phrases
from reportgen.words import join, level


def build(context: PageContext) -> list[Item]:
    if (found := context.evaluation[forecasts]) is None:
        return []
    fans = _fans(context, found)
    return [Together([fans]), _coverages(context, found), _table(context, found)]


def _fans(context: PageContext, found: Forecasts) -> Figure:
    design, fans = context.evaluation.design, {name: own.fan for name, own in found.models.items()}
    size: Size = "full" if len(fans) < 3 else "half"
    panels = []
    for name, fan in fans.items():
        dates = design.time == "dates"
        draw = partial(fan_chart, fan, found.axis, dates, context.looks[name], WIDTHS[size])
        alt = f"Forecast intervals and actual values, for {name}"
        panels.append(context.panel(context.name(name), alt, draw, f"fan/{name}"))
    shares = sorted({share for fan in fans.values() for share in fan.bands})
    caption = (
        f"Shaded: the {join(map(level, shares))} intervals. Dots are actual values, and crosses "
        "those outside the widest interval."
    )
    first = next(iter(fans.values()))
    if len(first.actual) < (context.evaluation.rows or 0):
        drawn = len(first.actual)
        if first.times is None:
            caption += f" Drawn: {drawn} {context.units}, picked at random."
        else:
            whose = " of one group, that of middling size" * design.grouped
            caption += f" Drawn: the last {drawn} periods{whose}."
    if found.axis.linear_within:
        caption += " The axis is logarithmic away from zero."
    return Figure(panels, size, caption + context.drawn_from())


def _coverages(context: PageContext, found: Forecasts) -> Figure:
    lines = [(own.coverages, context.looks[name]) for name, own in found.models.items()]
    draw = partial(stated_against_observed, lines, WIDTHS["half"])
    panel = context.panel(None, "Stated against observed coverage", draw, "coverage")
    caption = (
        "The share of actual values that each interval should hold, and the share that it does. "
        "Below the diagonal, intervals are too narrow; above it, too wide. "
        f"Bars are {context.confidence} confidence intervals."
    )
    legend = list(map(context.name, found.models))
    return Figure([panel], "half", caption + context.only(), legend, "Do the intervals hold?")


def _table(context: PageContext, found: Forecasts) -> Table:
    models, rows = found.models, []
    for share in sorted({share for own in models.values() for share in own.widths}):
        given = {name: own for name, own in models.items() if share in own.widths}
        held = phrases.decimals(coverage(share), (own.coverages[share] for own in given.values()))
        wide = phrases.decimals(width(share), (own.widths[share] for own in given.values()))
        for place, (name, own) in enumerate(given.items()):
            cells = [Cell("" if place else level(share)), context.name(name)]
            cells += [
                estimate_cell(own.coverages[share], held),
                estimate_cell(own.widths[share], wide),
            ]
            rows.append(Row(cells, continues=bool(place)))
    head = [Cell("Interval", muted=True), Cell("Model", muted=True)]
    caption = "A narrower interval is better only where it holds as many values as it should."
    return Table([*head, Cell("Share held"), Cell("Average width")], rows, caption, text_columns=2)
