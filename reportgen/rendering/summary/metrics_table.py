"""The main table. With many models it turns, so that they are its rows."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from operator import neg

from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.plots.lettering import text_width
from reportgen.rendering import cells
from reportgen.rendering.page import Cell, Row, Table
from reportgen.rendering.presenter import Line, Presenter
from reportgen.rendering.short_names import ShortNames
from reportgen.text import phrases
from reportgen.words import agree, join, number

MOST_MODEL_COLUMNS = 4
# In ems, for all the names in a header.
ROOM_FOR_NAMES = 40
MOST_METRIC_COLUMNS = 4
MOST_ROWS_ON_PAGE_ONE = 12
MOST_NAMED = 4
MOST_EXPLAINED = 3
UNBEATEN = "unbeaten"
# By which way is better: a number that is least for the best value.
SHORTFALL: dict[str, Callable[[float], float]] = {"higher": neg, "lower": float, "zero": abs}


def metrics_tables(presenter: Presenter, short_names: ShortNames) -> list[Table]:
    evaluation = presenter.evaluation
    models = cells.listed_models(evaluation)
    names_width = sum(text_width(short_names(model.name), 1) for model in models)
    turned = len(models) > MOST_MODEL_COLUMNS or names_width > ROOM_FOR_NAMES
    if turned:
        listed = {model.name: model for model in models}
        models = [listed[name] for name in _in_order(evaluation) if name in listed]
    heads = [_head(evaluation, model) for model in models]
    if evaluation.trivial:
        heads.append(Cell(presenter.trivial_name(), muted=True))
    lines = [
        *_metric_lines(evaluation, models),
        *presenter.count_lines(models),
        *_measure_lines(evaluation, models),
    ]
    note = " Long names are shortened; the appendix has them in full." if short_names.short else ""
    note += cells.of_how_many(evaluation, len(models))
    if not turned:
        rows = [Row([line.label, *line.values], highlight=line is lines[0]) for line in lines]
        caption = f"{_meanings(evaluation)} {_caption(evaluation, lines)}{note}"
        return [Table([Cell("Metric", muted=True), *heads], rows, caption.strip())]
    tables, best = [], evaluation.decision.may_be_best
    # A measure that bears on the decision comes before the lesser metrics.
    deciding = {*(evaluation.config.prefer or ()), *(r.measure for r in evaluation.config.require)}
    lines[2:] = sorted(
        lines[2:], key=lambda line: bool(line.metric) or line.label.text not in deciding
    )
    for part in _in_parts(lines):
        rows = [
            Row([head, *(line.values[place] for line in part)], highlight=head.model in best)
            for place, head in enumerate(heads)
        ]
        caption, labels = _caption(evaluation, part), [line.label for line in part]
        if part[0] is lines[0]:
            leaders = join(best) if len(best) <= MOST_NAMED else f"{len(best):,} models, shaded,"
            order = f"{leaders} {agree(best, 'leads', 'may be the best')}." if best else ""
            order += cells.shaded_though_worse(evaluation)
            caption = " ".join(filter(None, [_meanings(evaluation), order, caption])) + note
        tables.append(Table([Cell("Model", muted=True), *labels], rows, caption))
    return tables


def _in_order(evaluation: Evaluation) -> list[str]:
    """Best first. In a table that runs over the page, the two of the decision come before them."""
    two = [evaluation.decision.under_review, evaluation.baseline]
    first = list(filter(None, two)) if len(evaluation.ranking) > MOST_ROWS_ON_PAGE_ONE else []
    return list(dict.fromkeys([*first, *evaluation.ranking]))


def _in_parts(lines: list[Line]) -> list[list[Line]]:
    """The lines of each turned table. Those after the first share the rest evenly."""
    first, rest = lines[:MOST_METRIC_COLUMNS], lines[MOST_METRIC_COLUMNS:]
    parts = math.ceil(len(rest) / (MOST_METRIC_COLUMNS + 1))
    size = math.ceil(len(rest) / parts) if rest else 1
    return [first, *(rest[start : start + size] for start in range(0, len(rest), size))]


def _head(evaluation: Evaluation, model: ModelResult) -> Cell:
    head = cells.name_cell(evaluation, model.name)
    if model.name == evaluation.decision.under_review and evaluation.models[2:] and not head.note:
        head = replace(head, note="under review")
    apart = model.rows is None and evaluation.rows is not None
    return replace(head, note=f"{head.note} as reported".strip()) if apart else head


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
        figures = [
            e.value if e.value is None else e.value - metric.target for e in estimates.values()
        ]
        values = _best_in_bold(values, figures, "zero" if metric.has_target else metric.better)
        if evaluation.trivial:
            # With no more places than the models have: its bias is 0 but for rounding error.
            trivial = evaluation.trivial[metric.name].value
            values.append(
                cells.NOTHING if trivial is None else Cell(number(trivial, places), muted=True)
            )
        label = Cell(metric.label, roles.get(metric.name, ""), strong=metric == choice.deciding)
        lines.append(Line(label, values, metric))
    return lines


def _measure_lines(evaluation: Evaluation, models: list[ModelResult]) -> list[Line]:
    lines, prefer = [], evaluation.config.prefer or {}
    for measure in cells.measures_of(evaluation):
        given = [model.measures.get(measure) for model in models]
        values = [cells.NOTHING if v is None else Cell(cells.measure_text(v)) for v in given]
        values = _best_in_bold(values, given, prefer.get(measure, "neither"))
        # The figure's caption names a few.
        if len(unbeaten := evaluation.frontiers.get(measure, [])) > MOST_NAMED:
            notes = (UNBEATEN * (model.name in unbeaten) for model in models)
            values = [replace(cell, note=note) for cell, note in zip(values, notes, strict=True)]
        label = Cell(measure, "breaks ties" * (measure in prefer))
        lines.append(Line(label, values + [cells.NOTHING] * bool(evaluation.trivial)))
    return lines


def _best_in_bold(shown: list[Cell], values: list[float | None], better: str) -> list[Cell]:
    """All that print as the best does, unless every one does."""
    known = {place: value for place, value in enumerate(values) if value is not None}
    if better not in SHORTFALL or len({shown[place].text for place in known}) < 2:
        return shown
    best = shown[min(known, key=lambda place: SHORTFALL[better](known[place]))].text
    return [replace(cell, strong=cell.text == best) for cell in shown]


def _meanings(evaluation: Evaluation) -> str:
    """For a reviewer who may not know the metrics that the table leads with."""
    metrics = evaluation.choice.shown[:MOST_EXPLAINED]
    return " ".join(
        f"{metric.label}: {metric.meaning[0].lower()}{metric.meaning[1:]}"
        for metric in metrics
        if metric.meaning
    )


def _caption(evaluation: Evaluation, lines: list[Line]) -> str:
    sentences = [cells.intervals_caption(evaluation, (c for line in lines for c in line.values))]
    if any(cell.note == UNBEATEN for line in lines for cell in line.values):
        spoken = phrases.spoken(evaluation.choice.deciding)
        sentences.append(f"Unbeaten: no model is better on both {spoken} and that measure.")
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
