"""The decision and the table, for a terminal. Users' text is never read as styling."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from reportgen.evaluation.results import Evaluation
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats.users_text import for_a_cell
from reportgen.rendering.page import Cell, Table
from reportgen.rendering.presenter import Presenter
from reportgen.rendering.sections import gaps, test_sets
from reportgen.rendering.sections.tracking import history, sweep
from reportgen.rendering.summary.content import summarise
from reportgen.rendering.summary.findings import for_the_author
from reportgen.words import printable

COLOURS = {"better": "green", "pass": "green", "worse": "red", "fail": "red"}
WIDTH_WHEN_PIPED = 160


def new_console(stderr: bool = False, quiet: bool = False) -> Console:
    console = Console(stderr=stderr, quiet=quiet, highlight=False)
    if not console.is_terminal:
        console.width = WIDTH_WHEN_PIPED
    return console


def say(console: Console, text: str, style: str = "") -> None:
    console.print(Text(printable(text), style), soft_wrap=not console.is_terminal)


def _cell(cell: Cell, stacked: bool) -> Text:
    note = (
        (("\n" if stacked else " ") + printable(for_a_cell(cell.note)), "dim") if cell.note else ""
    )
    mark = (f"{cell.symbol} ", COLOURS.get(cell.mark, "yellow")) if cell.mark else ""
    return Text.assemble(
        mark,
        (printable(for_a_cell(cell.text)), "bold" if cell.strong else "dim" * cell.muted),
        note,
    )


def _table(table: Table, stacked: bool) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, head in enumerate(table.head):
        words, title = place < table.text_columns, _cell(head, stacked)
        drawn.add_column(title, justify="left" if words else "right", overflow="fold")
    for row in table.rows:
        drawn.add_row(*(_cell(cell, stacked) for cell in row.cells))
    return drawn


def print_table(console: Console, table: Table) -> None:
    """Intervals move under their values where the line would not fit."""
    unlimited = console.options.update_width(10_000)
    fits = console.measure(_table(table, False), options=unlimited).maximum <= console.width
    console.print(_table(table, stacked=not fits))


def print_summary(console: Console, presenter: Presenter) -> None:
    summary = summarise(presenter)
    evaluation, decision = presenter.evaluation, presenter.evaluation.decision
    say(console, str(decision.headline), "bold")
    if decision.sentences:
        say(console, " ".join(map(str, decision.sentences)))
    context = PageContext(evaluation)
    searched = gaps.what_was_searched(context)
    if tracked := [*history.sentences(evaluation), *sweep.sentences(evaluation), *searched]:
        say(console, " ".join(tracked))
    by_set = test_sets.table(context) if evaluation.test_sets else None
    for table in filter(None, [summary.requirements, *summary.tables, by_set]):
        console.line()
        if table.heading:
            say(console, table.heading, "bold")
        print_table(console, table)
        say(console, table.caption, "dim")
    console.line()
    for sentence in filter(None, [" · ".join(summary.facts), " ".join(presenter.evaluation.notes)]):
        say(console, sentence, "dim")


def print_findings(console: Console, evaluation: Evaluation) -> None:
    for point in for_the_author(evaluation, said=[]):
        say(console, " ".join(filter(None, ["Note:", point.lead, point.text])), "yellow")
