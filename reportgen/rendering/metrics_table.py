"""The main table. With many models it turns, so that they are its rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.evaluation import phrases
from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.metrics.metric import Metric
from reportgen.plots.lettering import text_width
from reportgen.rendering import cells
from reportgen.rendering.cells import NOTHING
from reportgen.rendering.page import Cell, Row, Table
from reportgen.rendering.short_names import ShortNames
from reportgen.words import join, quote

MOST_MODEL_COLUMNS = 4
# In ems, for all the names in a header.
ROOM_FOR_NAMES = 40
MOST_METRIC_COLUMNS = 4


@dataclass(frozen=True)
class Line:
    """One metric or count, for every model and then the trivial one."""

    label: Cell
    figures: list[Cell]
    metric: Metric | None = None


def metrics_tables(evaluation: Evaluation, short_names: ShortNames) -> list[Table]:
    first, *rest = _tables(evaluation, short_names)
    note = " Long names are shortened; the appendix has them in full." if short_names.short else ""
    return [replace(first, caption=first.caption + note), *rest]


def _tables(evaluation: Evaluation, short_names: ShortNames) -> list[Table]:
    names_width = sum(text_width(short_names(model.name), 1) for model in evaluation.models)
    turned = len(evaluation.models) > MOST_MODEL_COLUMNS or names_width > ROOM_FOR_NAMES
    models = list(map(evaluation.model, evaluation.ranking)) if turned else evaluation.models
    heads = [_head(evaluation, model) for model in models]
    if evaluation.trivial:
        heads.append(Cell(_trivial_name(evaluation), muted=True))
    lines = [*_metric_lines(evaluation, models), *_count_lines(evaluation, models)]
    if not turned:
        rows = [Row([line.label, *line.figures], highlight=line is lines[0]) for line in lines]
        return [Table([Cell("Metric", muted=True), *heads], rows, _caption(evaluation, lines))]
    first, rest = lines[:MOST_METRIC_COLUMNS], lines[MOST_METRIC_COLUMNS:]
    tables = []
    for part in [first, *cells.in_even_parts(rest, MOST_METRIC_COLUMNS + 1)]:
        rows = [
            Row(
                [head, *(line.figures[place] for line in part)],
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


def _trivial_name(evaluation: Evaluation) -> str:
    if evaluation.trivial_class is None:
        return "always the mean"
    return f"always {quote(evaluation.classes[evaluation.trivial_class])}"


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
        marks = (
            cells.mark_of(against_baseline.get((m.name, metric.name)), evaluation) for m in models
        )
        figures = [
            cells.figure_cell(own, places, mark) for own, mark in zip(estimates, marks, strict=True)
        ]
        if evaluation.trivial:
            trivial = cells.figure_cell(evaluation.trivial[metric.name], places)
            figures.append(replace(trivial, strong=False, muted=True))
        role = roles.get(metric.name, "")
        lines.append(Line(Cell(metric.label, role), figures, metric))
    return lines


def _count_lines(evaluation: Evaluation, models: list[ModelResult]) -> list[Line]:
    support, positive = evaluation.support, evaluation.setting.positive
    if support is None or not any(model.details for model in models):
        return []
    answer = evaluation.trivial_class
    counts = [model.details.counts if model.details else None for model in models]
    if positive is None:
        rows = {
            "Errors": (
                [c.fn.sum() if c else None for c in counts],
                support.sum() - support[answer],
            )
        }
    else:
        flags_all = positive == answer
        negatives = support.sum() - support[positive]
        rows = {
            "Missed": (
                [c.fn[positive] if c else None for c in counts],
                support[positive] * (not flags_all),
            ),
            "False alarms": (
                [c.fp[positive] if c else None for c in counts],
                negatives * flags_all,
            ),
        }
    lines = []
    for label, (own, trivial) in rows.items():
        figures = [NOTHING if n is None else replace(cells.count_cell(n), strong=True) for n in own]
        lines.append(Line(Cell(label), [*figures, replace(cells.count_cell(trivial), muted=True)]))
    thresholds = [model.point.threshold for model in models]
    if any(model.point.origin not in (None, "default") for model in models):
        figures = [Cell(threshold.text) if threshold else NOTHING for threshold in thresholds]
        lines.append(Line(Cell("Threshold"), [*figures, NOTHING]))
    return lines


def _caption(evaluation: Evaluation, lines: Sequence[Line]) -> str:
    sentences = [cells.intervals_caption(evaluation, (c for line in lines for c in line.figures))]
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
