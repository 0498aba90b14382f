"""Each model on each part of the rows."""

import math
from dataclasses import replace
from functools import partial
from statistics import median

from reportgen.evaluation.results import ModelResult
from reportgen.evaluation.slices import FEWEST_BEHIND_METRIC, FEWEST_ROWS, Slice
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.plots import dots
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Table
from reportgen.rendering.sections.differences import change_dots, direction, unit_note
from reportgen.rendering.sections.gaps import gaps_table
from reportgen.rendering.sections.test_sets import bearing_on_decision, under
from reportgen.text import phrases
from reportgen.words import counted, level

MOST_MODELS = 4
MOST_VALUES = 12
MOST_TEST_SETS = 3
TOO_SMALL = "too small to judge"


def build(context: PageContext) -> list[Item]:
    evaluation = context.evaluation
    parts: list[Item] = []
    if evaluation.test_sets:
        return _by_test_set(context)
    for column in dict.fromkeys(part.column for part in evaluation.slices):
        in_column = [part for part in evaluation.slices if part.column == column]
        shown = _worth_showing(context, in_column)
        heading, drawn = f"By {column}", not all(part.too_small for part in shown)
        if drawn:
            parts.append(
                slice_figure(
                    context, shown, evaluation.choice.deciding, heading, f"slices/{column}"
                )
            )
        parts.append(_table(context, shown, "" if drawn else heading, _left_out(in_column, shown)))
        parts += gaps_table(context, column, _metrics(context))
    return parts


def all_gaps(context: PageContext) -> list[Item]:
    """For the formats that have no room for each value."""
    columns = dict.fromkeys(gap.column for gap in context.evaluation.gaps if not gap.test_set)
    tables = (
        table for column in columns for table in gaps_table(context, column, _metrics(context))
    )
    return [replace(table, caption=f"{table.heading}. {table.caption}") for table in tables]


def _by_test_set(context: PageContext) -> list[Item]:
    evaluation = context.evaluation
    names = list(dict.fromkeys([*bearing_on_decision(evaluation), *evaluation.weights]))
    parts = [
        part for name in names[:MOST_TEST_SETS] for part in under(name, build(context.within(name)))
    ]
    if parts and names[MOST_TEST_SETS:]:
        parts.append(
            cells.points(
                [f"Shown: {MOST_TEST_SETS} of {len(names):,} test sets. report.json has all."]
            )
        )
    return parts


def _metrics(context: PageContext) -> list[Metric]:
    """All that the config lists or requires, and those that the task compares groups on."""
    evaluation = context.evaluation
    choice, required = evaluation.choice, [each.metric for each in evaluation.config.require]
    usual = choice.shown if evaluation.config.metrics else (choice.deciding, choice.guard)
    measured = dict.fromkeys(gap.metric for gap in evaluation.gaps)
    extra = [m for m in measured if m.name in required or m not in choice.shown]
    return list(dict.fromkeys(filter(None, [*usual, *extra])))


def _worth_showing(context: PageContext, parts: list[Slice]) -> list[Slice]:
    """Those that bear most on the decision, in their own order, and a tail of truly rare ones."""
    values = [part for part in parts if not part.gathers]
    if len(values) <= MOST_VALUES:
        return values
    reviewed, metric = context.evaluation.decision.under_review, context.evaluation.choice.deciding
    usual = median(part.rows for part in values)

    def interest(part: Slice) -> tuple[bool, float, int, int]:
        compared = part.comparison(reviewed, metric.name) if reviewed else None
        loss = -(compared.gain.value or 0) if compared and compared.clear_gain < 0 else 0
        # Of values of about one size, the last: they may be the latest dates or versions.
        return not part.too_small, loss, round(math.log2(part.rows / usual)), values.index(part)

    kept = sorted(values, key=interest)[-MOST_VALUES:]
    return [part for part in parts if part in kept or part.gathers]


def _left_out(parts: list[Slice], shown: list[Slice]) -> str:
    every, kept = (sum(not part.gathers for part in own) for own in (parts, shown))
    if kept == every:
        return ""
    return f" Shown: {kept} of {every:,} values: any clear losses, then the largest and the last."


def _label(part: Slice) -> str:
    return f"the {len(part.gathers):,} smallest, pooled" if part.gathers else part.value


def _estimate(part: Slice, model: ModelResult, metric: Metric) -> Estimate | None:
    return part.metrics.get(model.name, {}).get(metric.name)


def slice_figure(
    context: PageContext, parts: list[Slice], metric: Metric, heading: str, name: str
) -> Figure:
    evaluation, models = context.evaluation, context.featured(MOST_MODELS)
    values, changes = [], []
    for part in parts:
        estimates, gaps = [], []
        for model in [] if part.too_small else models:
            estimates += dots.of(_estimate(part, model, metric), context.looks[model.name])
            if comparison := part.comparison(model.name, metric.name):
                gaps += change_dots(context, comparison, metric)
        values.append(dots.Row(_label(part), estimates, TOO_SMALL * part.too_small))
        changes.append(dots.Row(_label(part), gaps))
    about = f"{phrases.spoken(metric)} of each model by {parts[0].column}"
    plot = partial(dots.dot_rows, width=WIDTHS["half"], most=len(models))
    draw = partial(plot, values, metric.label, zero_line=False)
    panels = [context.panel(metric.label, f"The {about}", draw, name)]
    caption = f"Dots are estimates, and lines {context.confidence} intervals."
    if any(row.dots for row in changes):
        title = Cell(f"Change from {evaluation.baseline}", unit_note(metric))
        draw = partial(plot, changes, direction(metric), zero_line=True)
        alt = f"Change in {phrases.spoken(metric)} from {evaluation.baseline}, by {parts[0].column}"
        panels.append(context.panel(title, alt, draw, f"{name}/change"))
        chance = level(round(1 - evaluation.config.confidence_level, 9))
        caption += " A hollow marker means that the interval includes no change."
        caption += f" Among many intervals, {chance} may exclude it by chance."
    legend = [context.name(model.name) for model in models]
    return Figure(panels, "half", caption + context.only(MOST_MODELS), legend, heading)


def _table(context: PageContext, parts: list[Slice], heading: str, left_out: str) -> Table:
    evaluation, models = context.evaluation, context.featured(MOST_MODELS)
    metrics = _metrics(context)
    rows = []
    for part in parts:
        label = Cell(_label(part), counted(part.rows, *evaluation.config.unit))
        if part.too_small:
            rows.append(Row([label, Cell(TOO_SMALL, muted=True), *[cells.NOTHING] * len(models)]))
            continue
        for place, metric in enumerate(metrics):
            estimates = [_estimate(part, model, metric) for model in models]
            marks = (cells.mark_of(part.comparison(m.name, metric.name)) for m in models)
            places = phrases.decimals(metric, filter(None, estimates))
            values = map(cells.estimate_cell, estimates, [places] * len(models), marks)
            line = [Cell("") if place else label, Cell(metric.label), *values]
            rows.append(Row(line, continues=place > 0))
    caption = cells.intervals_caption(evaluation, (cell for row in rows for cell in row.cells))
    if any(part.too_small for part in parts):
        caption += (
            f" Too small: under {FEWEST_ROWS} {context.units}, or under {FEWEST_BEHIND_METRIC} "
            f"that {phrases.spoken(metrics[0])} rests on."
        )
    caption += f"{left_out} report.json has every metric and value."
    head = [Cell(parts[0].column), Cell("Metric"), *(context.name(model.name) for model in models)]
    return Table(head, rows, caption.strip(), text_columns=2, heading=heading)
