"""The comparison at equal numbers of flags, on the page and in the JSON."""

from reportgen.evaluation.operating_point import EqualFlags, Matched
from reportgen.evaluation.results import Evaluation
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats.json_report import Json, count
from reportgen.rendering.page import Cell, Item, Mark, Row, Table
from reportgen.tasks.binary.analyses import matched
from reportgen.text import phrases
from reportgen.words import number, whole

MARKS: dict[int, Mark] = {1: "better", -1: "worse"}


def _points(pair: Matched) -> list[tuple[str, EqualFlags]]:
    """Each with the model whose number of flags it is."""
    named = (pair.baseline, pair.at_baseline), (pair.model, pair.at_model)
    return [(name, point) for name, point in named if point]


def _gap_cell(point: EqualFlags) -> Cell:
    gap, bounds = point.gap, ""
    if gap.low is not None and gap.high is not None:
        bounds = phrases.span(number(gap.low, 0), number(gap.high, 0))
    printed = round(point.caught) - round(point.caught_by_baseline)
    return Cell(number(printed, 0, sign=True), bounds, MARKS.get(point.clear_gain), strong=True)


def matched_table(context: PageContext) -> list[Item]:
    pairs, rows = context.evaluation[matched], []
    if not pairs:
        return []
    for pair in pairs:
        for place, (name, point) in enumerate(_points(pair)):
            first = Cell("") if place else context.name(pair.model)
            counts = map(cells.count_cell, (point.flagged, point.caught, point.caught_by_baseline))
            rows.append(Row([first, Cell(name), *counts, _gap_cell(point)], continues=place > 0))
    baseline, point = pairs[0].baseline, pairs[0].points[0]
    head = "Model", "Flagging as many as", "Flagged", "Caught", f"Caught by {baseline}", "Gap"
    where = " in production" if context.evaluation.config.prevalence else ""
    caption = (
        f"Of {whole(point.rows)} {context.units}{where}, {whole(point.positives)} are positive. "
        "Two models that flag equally many differ only in how well they rank them, and precision, "
        f"recall and F1 all follow the catches. Small figures are {context.confidence} intervals."
    )
    if any(point.clear_gain for pair in pairs for point in pair.points):
        caption += " ▲ clearly more, ▼ clearly fewer, allowing for the two comparisons."
    return [Table(cells.words(*head), rows, caption, text_columns=2, heading="At equal flags")]


def matched_records(evaluation: Evaluation) -> list[Json]:
    return [
        {"model": pair.model, "against": pair.baseline, "flags_of": name}
        | {
            field: count(round(getattr(point, field), 9))
            for field in ("rows", "positives", "flagged", "caught", "caught_by_baseline")
        }
        | {"difference": point.gap.value, "low": point.gap.low, "high": point.gap.high}
        | {"clear": bool(point.clear_gain)}
        for pair in evaluation[matched]
        for name, point in _points(pair)
    ]
