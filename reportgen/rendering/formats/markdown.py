"""The summary as GitHub Markdown that fits a pull-request comment."""

import re

from reportgen.rendering.formats.environment import text_environment
from reportgen.rendering.formats.markup import prose_and_keys
from reportgen.rendering.page import Point, Points
from reportgen.rendering.parameters import parameters_table
from reportgen.rendering.presenter import Presenter
from reportgen.rendering.summary import main_findings, other_findings, summarise
from reportgen.words import printable

# GitHub takes 65,536 characters. The rest is left for what a workflow adds.
MOST_CHARACTERS = 60_000
LONGEST_TEXT = 1_000
WORD_JOINER = "\u2060"
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#!]|^[-+=]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")
# GitHub links these after parsing, so no escape stops it; an invisible character does.
_LINKED = re.compile(r"@|#|:(?=[\w+/-])|\bwww(?=\.)|\bGH(?=-\d)", re.IGNORECASE)


def as_text(text: str) -> str:
    shown = printable(text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…").strip(" ")
    return _MARKUP.sub(r"\\\g<0>", _LINKED.sub(rf"\g<0>{WORD_JOINER}", shown))


def as_prose(sentence: str) -> str:
    pieces = prose_and_keys(sentence)
    return "".join(
        f"`{piece}`" if place % 2 else _keeping_spaces(piece) for place, piece in enumerate(pieces)
    ).strip(" ")


def _keeping_spaces(piece: str) -> str:
    return f"{' ' * piece.startswith(' ')}{as_text(piece)}{' ' * piece.endswith(' ')}"


def to_markdown(presenter: Presenter) -> str:
    evaluation, summary = presenter.evaluation, summarise(presenter)
    others = other_findings(evaluation, main_findings(evaluation))
    folded = {
        "More metrics": summary.tables[1:],
        "Further findings": [Points(others)] if others else [],
        "Parameters": list(filter(None, [parameters_table(evaluation)])),
        "How the files were read": [Points([Point("", note) for note in evaluation.notes])],
    }
    environment = text_environment()
    environment.filters |= {"text": as_text, "prose": as_prose}
    template = environment.get_template("comment.md")
    kept = [(title, parts) for title, parts in folded.items() if parts]
    everything, rows = len(kept), 200
    while True:
        text = template.render(
            title=evaluation.config.title,
            summary=summary,
            folded=kept,
            most_rows=rows,
            cut=len(kept) < everything or rows < 200,
        )
        if len(text.encode("utf-16-le")) // 2 <= MOST_CHARACTERS or not rows:
            return text
        kept, rows = (kept[1:], rows) if kept else (kept, rows // 2)
