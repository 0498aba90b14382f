"""The tables from which a task builds “What changed”."""

from collections.abc import Callable

from reportgen.evaluation.changes import Change, Changes, Example
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import Cell, Item, Row, Table
from reportgen.words import whole

MOST_EXAMPLES = 40


def _featured(context: PageContext, changes: Changes) -> list[Change]:
    return [c for c in changes.against_baseline if c.model in context.evaluation.featured]


def changes_table(
    context: PageContext,
    changes: Changes,
    head: list[str],
    cells_of: Callable[[Change], list[Cell]],
    caption: str,
    text_columns: int = 1,
) -> list[Item]:
    evaluation = context.evaluation
    rows = [Row([Cell(c.model, model=c.model), *cells_of(c)]) for c in _featured(context, changes)]
    if rows:
        caption += " Counts are means over pairs of seeds." * (evaluation.design.seeds > 1)
        return [Table(cells.words("Model", *head), rows, caption + context.only(), text_columns)]
    return []


def example_tables(context: PageContext, changes: Changes) -> list[Item]:
    ranking = context.by_interest
    best = min(_featured(context, changes), key=lambda c: ranking.index(c.model), default=None)
    if best is None:
        worst = changes.worst_rows.get(ranking[0], [])
        return _examples(f"The worst rows of {ranking[0]}", worst, ranking[:1])
    pair = [best.against, best.model]
    return [
        *_examples(f"Rows that {best.model} made worse", best.broken_examples, pair),
        *_examples(f"Rows that {best.model} improved", best.fixed_examples, pair),
    ]


def _examples(heading: str, examples: list[Example], models: list[str]) -> list[Item]:
    if not examples:
        return []
    rows = []
    for example in examples[:MOST_EXAMPLES]:
        values = (example.actual, example.before, example.after)
        texts = (_text(value) for value in values if value is not None)
        rows.append(Row(cells.words(cells.row_name(example), *texts)))
    head = [*cells.words("Id", "Actual"), *(Cell(name, model=name) for name in models)]
    more = "report.json lists more." if len(examples) > MOST_EXAMPLES else ""
    text_columns = len(head) if isinstance(examples[0].after, str) else 1
    return [Table(head, rows, more, text_columns, heading)]


def _text(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return whole(value) if 1e5 <= abs(value) < 1e12 else f"{value:,.6g}"
