"""The main table. With many models it turns, so that they are its rows."""

import math
from collections import defaultdict
from dataclasses import replace

from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.plots.lettering import text_width
from reportgen.rendering import cells
from reportgen.rendering.page import Cell, Row, Table
from reportgen.rendering.presenter import Line, Presenter
from reportgen.rendering.short_names import ShortNames
from reportgen.text import phrases
from reportgen.words import join

MOST_MODEL_COLUMNS = 4
# In ems, for all the names in a header.
ROOM_FOR_NAMES = 40
MOST_METRIC_COLUMNS = 4


def metrics_tables(presenter: Presenter, short_names: ShortNames) -> list[Table]:
    evaluation = presenter.evaluation
    names_width = sum(text_width(short_names(model.name), 1) for model in evaluation.models)
    turned = len(evaluation.models) > MOST_MODEL_COLUMNS or names_width > ROOM_FOR_NAMES
    models = list(map(evaluation.model, evaluation.ranking)) if turned else evaluation.models
    heads = [_head(evaluation, model) for model in models]
    if evaluation.trivial:
        heads.append(Cell(presenter.trivial_name(), muted=True))
    lines = [*_metric_lines(evaluation, models), *presenter.count_lines(models)]
    note = " Long names are shortened; the appendix has them in full." if short_names.short else ""
    if not turned:
        rows = [Row([line.label, *line.values], highlight=line is lines[0]) for line in lines]
        caption = _caption(evaluation, lines) + note
        return [Table([Cell("Metric", muted=True), *heads], rows, caption)]
    tables, best = [], evaluation.verdict.best
    for part in _in_parts(lines):
        rows = [
            Row([head, *(line.values[place] for line in part)], highlight=head.model in best)
            for place, head in enumerate(heads)
        ]
        caption, labels = _caption(evaluation, part), [line.label for line in part]
        if part[0] is lines[0]:
            leaders = f"first {len(best)} are" if best[1:] else "first is"
            order = f"Best first; the {leaders} in the running. " if best else ""
            caption = order + caption + note
        tables.append(Table([Cell("Model", muted=True), *labels], rows, caption))
    return tables


def _in_parts(lines: list[Line]) -> list[list[Line]]:
    """The lines of each turned table. Those after the first share the rest evenly."""
    first, rest = lines[:MOST_METRIC_COLUMNS], lines[MOST_METRIC_COLUMNS:]
    parts = math.ceil(len(rest) / (MOST_METRIC_COLUMNS + 1))
    size = math.ceil(len(rest) / parts) if rest else 1
    return [first, *(rest[start : start + size] for start in range(0, len(rest), size))]


def _head(evaluation: Evaluation, model: ModelResult) -> Cell:
    head = cells.name_cell(evaluation, model.name)
    return replace(head, note=f"{head.note} as reported".strip()) if model.rows is None else head


def _metric_lines(evaluation: Evaluation, models: list[ModelResult]) -> list[Line]:
    choice, lines = evaluation.choice, []
    roles = {choice.deciding.name: "decides", choice.guard.name if choice.guard else "": "guards"}
    compared = cells.against_baseline(evaluation)
    for metric in choice.shown:
        estimates = {model.name: model.metrics[metric.name] for model in models}
        places = phrases.decimals(metric, estimates.values())
        values = [
            cells.estimate_cell(estimate, places, cells.mark_of(compared.get((name, metric.name))))
            for name, estimate in estimates.items()
        ]
        if evaluation.trivial:
            trivial = cells.estimate_cell(evaluation.trivial[metric.name], places)
            values.append(replace(trivial, strong=False, muted=True))
        lines.append(Line(Cell(metric.label, roles.get(metric.name, "")), values, metric))
    return lines


def _caption(evaluation: Evaluation, lines: list[Line]) -> str:
    sentences = [cells.intervals_caption(evaluation, (c for line in lines for c in line.values))]
    missing: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for metric in filter(None, (line.metric for line in lines)):
        for model in evaluation.models:
            estimate = model.metrics[metric.name]
            if estimate.reason and (estimate.value is None or metric.interval != "none"):
                what = "– means undefined" if estimate.value is None else "No interval"
                missing[what, estimate.reason][phrases.spoken(metric)] = None
    sentences += [
        f"{what} for {join(metrics, most=3)}: {reason}."
        for (what, reason), metrics in list(missing.items())[:4]
    ]
    return " ".join(filter(None, sentences))
