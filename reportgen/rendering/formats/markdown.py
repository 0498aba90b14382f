"""The summary as GitHub Markdown that fits a pull-request comment."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats.markup import prose_and_keys, text_template
from reportgen.rendering.formats.users_text import Names
from reportgen.rendering.page import Cell, Figure, Item, Points
from reportgen.rendering.parameters import parameters_table
from reportgen.rendering.presenter import Presenter
from reportgen.rendering.sections import gaps, slices, test_sets
from reportgen.rendering.sections.tracking import history, sweep
from reportgen.rendering.summary.content import summarise
from reportgen.rendering.summary.findings import for_the_author, main_findings
from reportgen.words import printable

# GitHub takes 65,536 characters. The rest is left for what a workflow adds.
MOST_CHARACTERS = 60_000
MOST_ROWS = 200
LONGEST_TEXT = 1_000
WORD_JOINER = "\u2060"
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#!]|^[-+=]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")
# GitHub links these after parsing, so no escape stops it; an invisible character does.
_LINKED = re.compile(r"@|#|:(?=[\w+/-])|\bwww(?=\.)|\bGH(?=-\d)", re.IGNORECASE)


def as_text(text: str, isolate: Callable[[str], str] = str) -> str:
    shown = printable(text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…").strip(" ")
    return _MARKUP.sub(r"\\\g<0>", _LINKED.sub(rf"\g<0>{WORD_JOINER}", isolate(shown)))


def as_prose(sentence: str, isolate: Callable[[str], str] = str) -> str:
    text = ""
    for place, piece in enumerate(prose_and_keys(sentence)):
        before, after = " " * piece.startswith(" "), " " * piece.endswith(" ")
        text += f"`{piece}`" if place % 2 else f"{before}{as_text(piece, isolate)}{after}"
    return text.strip(" ")


def as_sentence(words: list[Cell], isolate: Callable[[str], str] = str) -> str:
    text = ""
    for word in words:
        before, after = " " * word.text.startswith(" "), " " * word.text[1:].endswith(" ")
        shown = as_text(word.text, isolate)
        text += f"**{shown}**" if word.model else f"{before}{shown}{after}"
    return text


def _with_tables(sentences: list[str], parts: list[Item]) -> list[Item]:
    """A section without its figures."""
    said: list[Item] = [cells.points(sentences)] if sentences else []
    return said + [part for part in parts if not isinstance(part, Figure)]


def to_markdown(presenter: Presenter) -> str:
    evaluation, summary = presenter.evaluation, summarise(presenter)
    others = for_the_author(evaluation, main_findings(evaluation))
    context = PageContext(evaluation)
    folded: dict[str, Sequence[Item]] = {
        "History": _with_tables(history.sentences(evaluation), history.build(context)),
        "The sweep": _with_tables([], sweep.build(context)),
        "Test sets": [test_sets.table(context)] if evaluation.test_sets else [],
        "Gaps between groups": slices.all_gaps(context),
        "Slices found by search": gaps.found_slices(context),
        "More metrics": summary.tables[1:],
        "Further findings, and advice for the author": [Points(others)] if others else [],
        "Parameters": list(filter(None, [parameters_table(evaluation)])),
        "How the files were read": [cells.points(evaluation.notes)],
    }
    isolate = Names(presenter).isolated_in
    template = text_template(
        "comment.md",
        text=partial(as_text, isolate=isolate),
        prose=partial(as_prose, isolate=isolate),
        sentence=partial(as_sentence, isolate=isolate),
    )
    fixed = {"title": evaluation.config.title, "summary": summary}
    kept = [(title, parts) for title, parts in folded.items() if parts]
    rows, cut = MOST_ROWS, False
    while True:
        text = template.render(fixed, folded=kept, most_rows=rows, cut=cut)
        if len(text.encode("utf-16-le")) // 2 <= MOST_CHARACTERS or not rows:
            return text
        kept, rows = (kept[1:], rows) if kept else (kept, rows // 2)
        cut = True
