"""What changed from the baseline, row by row."""

import numpy as np

from reportgen.evaluation.changes import Change, Example
from reportgen.evaluation.results import Evaluation
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import Cell, Item, Point, Points, Row, Table
from reportgen.rendering.sections.slices import slice_figure
from reportgen.words import percent, whole

CLASSES_NAMED = 3
MOST_EXAMPLES = 40


def build(context: PageContext) -> list[Item]:
    evaluation = context.evaluation
    changes = [change for change in evaluation.changes if change.model in evaluation.featured]
    parts: list[Item] = []
    if changes:
        table = {"binary": _binary, "multiclass": _multiclass, "regression": _regression}
        head, figures, caption = table[evaluation.setting.task](evaluation, changes)
        rows = [
            Row([Cell(change.model, model=change.model), *own])
            for change, own in zip(changes, figures, strict=True)
        ]
        if any(model.runs for model in evaluation.models):
            caption += " Counts are means over pairs of seeds."
        text_columns = 3 if evaluation.setting.task == "multiclass" else 1
        parts.append(
            Table(cells.words("Model", *head), rows, caption + context.only(), text_columns)
        )
    elif not evaluation.design.in_memory and len(evaluation.featured) > 1:
        note = "Rows fixed and broken need a join, so a cluster leaves them out."
        parts.append(Points([Point("", note)]))
    if evaluation.ranges:
        heading = "Error by range of the actual value"
        parts.append(slice_figure(context, evaluation.ranges, CATALOGUE["mae"], heading))
    return [*parts, *_examples(context, changes)]


Built = tuple[list[str], list[list[Cell]], str]


def _binary(evaluation: Evaluation, changes: list[Change]) -> Built:
    classes = evaluation.setting.positive, evaluation.setting.negative
    figures = [
        [cells.count_cell(side[label]) for label in classes for side in (c.fixed, c.broken)]
        for c in changes
    ]
    head = ["Newly caught", "Newly missed", "False alarms removed", "False alarms added"]
    return head, figures, f"Rows on which each model and {evaluation.baseline} disagree."


def _multiclass(evaluation: Evaluation, changes: list[Change]) -> Built:
    def most(change: Change, sign: int) -> Cell:
        net = sign * (change.fixed - change.broken)
        labels = [i for i in np.argsort(-net, kind="stable")[:CLASSES_NAMED] if net[i] > 0]
        named = (
            f"{evaluation.classes[i]} (+{whole(change.fixed[i])} −{whole(change.broken[i])})"
            for i in labels
        )
        return Cell(", ".join(named)) if labels else cells.NOTHING

    figures = [
        [most(c, 1), most(c, -1), cells.count_cell(c.fixed.sum()), cells.count_cell(c.broken.sum())]
        for c in changes
    ]
    caption = (
        f"Fixed (+): {evaluation.baseline} was wrong and this model is right. Broken (−): the "
        "reverse. report.json has every class."
    )
    return ["Classes that gain most", "Classes that lose most", "Fixed", "Broken"], figures, caption


def _regression(evaluation: Evaluation, changes: list[Change]) -> Built:
    figures = [
        [Cell(whole(side[0]), percent(side[0] / c.rows)) for side in (c.fixed, c.broken)]
        for c in changes
    ]
    caption = (
        f"Rows on which each model’s error is smaller, or larger, than {evaluation.baseline}’s."
    )
    return ["Rows improved", "Rows made worse"], figures, caption


def _examples(context: PageContext, changes: list[Change]) -> list[Item]:
    evaluation = context.evaluation
    first = evaluation.model(evaluation.ranking[0])
    changed = min(changes, key=lambda change: evaluation.ranking.index(change.model), default=None)

    def value(written: float | None) -> list[str]:
        if written is None:
            return []
        if evaluation.classes:
            return [evaluation.classes[int(written)]]
        return [whole(written) if 1e5 <= abs(written) < 1e12 else f"{written:,.6g}"]

    def table(heading: str, examples: list[Example], names: list[str]) -> list[Item]:
        rows = [
            Row(cells.words(own.row, *value(own.actual), *value(own.before), *value(own.after)))
            for own in examples[:MOST_EXAMPLES]
        ]
        head = [*cells.words("Id", "Actual"), *(Cell(name, model=name) for name in names)]
        more = "report.json lists more." if len(examples) > MOST_EXAMPLES else ""
        return (
            [Table(head, rows, more, len(head) if evaluation.classes else 1, heading)]
            if rows
            else []
        )

    if changed is None:
        return table(f"The worst rows of {first.name}", first.worst_rows, [first.name])
    pair = [changed.against, changed.model]
    return [
        *table(f"Rows that {changed.model} made worse", changed.broken_examples, pair),
        *table(f"Rows that {changed.model} improved", changed.fixed_examples, pair),
    ]
