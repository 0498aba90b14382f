"""Actual values, predictions and the gap between models, over time."""

from collections.abc import Callable
from functools import partial

import numpy as np

from reportgen.evaluation.timeline import Series, Timeline, timeline
from reportgen.plots.canvas import Drawing
from reportgen.plots.timeline import Line, over_time
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Figure, Item
from reportgen.text import phrases


def build(context: PageContext) -> list[Item]:
    if (found := context.evaluation[timeline]) is None:
        return []
    return [*_predictions(context, found), *_gaps(context, found)]


def _lines(context: PageContext, series: dict[str, Series]) -> dict[str, Line]:
    drawn = {name: each for name, each in series.items() if np.isfinite(each.values).any()}
    return {name: (each.times, each.values, context.looks[name]) for name, each in drawn.items()}


def _drawer(context: PageContext, lines: dict[str, Line], title: str) -> Callable[..., Drawing]:
    dates = context.evaluation.design.time == "dates"
    titles = "" if dates else "Period", title
    return partial(over_time, list(lines.values()), titles, dates, WIDTHS["full"])


def _predictions(context: PageContext, found: Timeline) -> list[Item]:
    if found.actual is None or not (lines := _lines(context, found.predicted)):
        return []
    title, what = "Mean value" if found.averaged else "Value", "values"
    if found.shares:
        title, what = "Share that is positive", "share of positives"
    draw = partial(_drawer(context, lines, title), (found.actual.times, found.actual.values))
    caption = f"The black line is the actual {what}, and the others are the predictions."
    if found.averaged:
        caption += f" Each point is a mean over several {context.evaluation.config.unit[1]}."
    alt = "Actual values (black) and predictions over time"
    panel = context.panel(None, alt, draw, name="over_time")
    return [Figure([panel], "full", caption + context.drawn_from(), list(map(context.name, lines)))]


def _gaps(context: PageContext, found: Timeline) -> list[Item]:
    """With no baseline to differ from, the metric itself."""
    metric, baseline = context.evaluation.choice.deciding, context.evaluation.baseline
    if not (lines := _lines(context, found.gaps or found.metric)):
        return []
    spoken, windows = phrases.spoken(metric), len(next(iter(lines.values()))[0])
    title, alt = metric.label, f"The {spoken} over time"
    caption = f"The {spoken} in each of {windows} spans of time."
    if found.gaps:
        title, alt = f"Gap in {spoken}", f"The gap in {spoken} over time"
        caption = f"Each model’s {spoken} less that of {baseline}, in {windows} spans of time."
        side = {"higher": " Above zero is better.", "lower": " Below zero is better."}
        caption += f"{side.get(metric.better, '')} A lead from only a few spans may not last."
    draw = partial(_drawer(context, lines, title), zero_line=bool(found.gaps))
    panel = context.panel(None, alt, draw, name="gap_over_time")
    return [Figure([panel], "full", caption + context.only(), list(map(context.name, lines)))]
