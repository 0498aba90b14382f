"""The main table. With many models it turns, so that they are its rows."""

from collections import defaultdict
from collections.abc import Sequence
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
    first, *rest = _tables(presenter, short_names)
    note = " Long names are shortened; the appendix has them in full." if short_names.short else ""
    return [replace(first, caption=first.caption + note), *rest]


def _tables(presenter: Presenter, short_names: ShortNames) -> list[Table]:
    evaluation = presenter.evaluation
    names_width = sum(text_width(short_names(model.name), 1) for model in evaluation.models)
    turned = len(evaluation.models) > MOST_MODEL_COLUMNS or names_width > ROOM_FOR_NAMES
    models = list(map(evaluation.model, evaluation.ranking)) if turned else evaluation.models
    heads = [_head(evaluation, model) for model in models]
    if evaluation.trivial:
        heads.append(Cell(presenter.trivial_name(), muted=True))
    lines = [*_metric_lines(evaluation, models), *presenter.count_lines(models)]
    if not turned:
        rows = [Row([line.label, *line.values], highlight=line is lines[0]) for line in lines]
        return [Table([Cell("Metric", muted=True), *heads], rows, _caption(evaluation, lines))]
    first, rest = lines[:MOST_METRIC_COLUMNS], lines[MOST_METRIC_COLUMNS:]
    tables = []
    for part in [first, *cells.in_even_parts(rest, MOST_METRIC_COLUMNS + 1)]:
        rows = [
            Row(
                [head, *(line.values[place] for line in part)],
                head.model in evaluation.verdict.best,
            )
            for place, head in enumerate(heads)
        ]
        caption = _caption(evaluation, part)
        if part is first and evaluation.verdict.best:
            caption = f"Best first; the {_in_the_running(evaluation)} in the running. {caption}"
        tables.append(Table([Cell("Model", muted=True), *(ln.label for ln in part)], rows, caption))
    return tables


def _in_the_running(evaluation: Evaluation) -> str:
    count = len(evaluation.verdict.best)
    return "first is" if count == 1 else f"first {count} are"


def _head(evaluation: Evaluation, model: ModelResult) -> Cell:
    head = cells.name_cell(evaluation, model.name)
    return (
        head if model.rows is not None else replace(head, note=f"{head.note} as reported".strip())
    )


def _metric_lines(evaluation: Evaluation, models: list[ModelResult]) -> list[Line]:
    choice, lines = evaluation.choice, []
    roles = {choice.deciding.name: "decides", choice.guard.name if choice.guard else "": "guards"}
    against_baseline = {
        (each.model, each.metric): each
        for each in evaluation.comparisons
        if each.against == evaluation.baseline
    }
    for metric in choice.shown:
        estimates = [model.metrics[metric.name] for model in models]
        places = phrases.decimals(metric, estimates)
        marks = (cells.mark_of(against_baseline.get((m.name, metric.name))) for m in models)
        values = [
            cells.estimate_cell(own, places, mark)
            for own, mark in zip(estimates, marks, strict=True)
        ]
        if evaluation.trivial:
            trivial = cells.estimate_cell(evaluation.trivial[metric.name], places)
            values.append(replace(trivial, strong=False, muted=True))
        role = roles.get(metric.name, "")
        lines.append(Line(Cell(metric.label, role), values, metric))
    return lines


def _caption(evaluation: Evaluation, lines: Sequence[Line]) -> str:
    sentences = [cells.intervals_caption(evaluation, (c for line in lines for c in line.values))]
    missing: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for metric in filter(None, (line.metric for line in lines)):
        for model in evaluation.models:
            own = model.metrics[metric.name]
            if own.reason and (own.value is None or metric.interval != "none"):
                what = "– means undefined" if own.value is None else "No interval"
                missing[what, own.reason][phrases.spoken(metric)] = None
    sentences += [
        f"{what} for {join(metrics, most=3)}: {reason}."
        for (what, reason), metrics in list(missing.items())[:4]
    ]
    return " ".join(filter(None, sentences))
