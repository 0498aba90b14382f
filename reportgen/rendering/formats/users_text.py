"""Users' text as a page can set it: of bounded length, and with right-to-left names set apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import Any

from reportgen.plots.direction import has_right_to_left, with_names_isolated
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats.json_report import to_dict
from reportgen.rendering.page import Cell
from reportgen.rendering.presenter import Presenter
from reportgen.words import printable

# In characters. The time to lay out a text grows with the square of its length, and in a table a
# word is measured again from each of its letters.
LONGEST_PARAGRAPH, LONGEST_CELL, LONGEST_WORD_IN_CELL = 10_000, 2_000, 160
_LONG_WORD = re.compile(f"[^ ]{{{LONGEST_WORD_IN_CELL + 1},}}")
# The fields of a page that are not printed, and those of the JSON that hold reportgen's sentences.
NOT_PRINTED = ("images", "looks", "model", "models")
SENTENCES = ("text", "reason", "inferred")


def _cut(text: str, most: int) -> str:
    """From the middle, since names tend to differ at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def for_a_cell(text: str) -> str:
    text = _cut(text, LONGEST_CELL)
    return _LONG_WORD.sub(lambda word: _cut(word[0], LONGEST_WORD_IN_CELL), text)


def abridged(part: Any) -> Any:
    """A page, or a part of one, with overlong text cut. The JSON has it whole."""
    if isinstance(part, str):
        return _cut(part, LONGEST_PARAGRAPH)
    if isinstance(part, list):
        return list(map(abridged, part))
    if isinstance(part, Cell):
        short = len(part.text) + len(part.note) <= LONGEST_WORD_IN_CELL
        return (
            part if short else replace(part, text=for_a_cell(part.text), note=for_a_cell(part.note))
        )
    if is_dataclass(part) and not isinstance(part, type):
        printed = (field.name for field in fields(part) if field.name not in NOT_PRINTED)
        return replace(part, **{name: abridged(getattr(part, name)) for name in printed})
    return part


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (" ".join(paragraph.split()) for paragraph in value.split("\n\n"))
        yield value
    elif isinstance(value, dict):
        yield from _texts_in([pair for pair in value.items() if pair[0] not in SENTENCES])
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _texts_in(each)


@dataclass
class Names:
    """All that users wrote in a report: names, labels, values, titles and descriptions."""

    presenter: Presenter

    @cached_property
    def _right_to_left(self) -> list[str]:
        short = PageContext(self.presenter.evaluation).short_names.short
        texts = filter(has_right_to_left, _texts_in([to_dict(self.presenter), short]))
        return sorted(set(map(printable, texts)))

    def isolated_in(self, text: str) -> str:
        """`text` has been through `printable`, which would spell out the marks that this adds."""
        return with_names_isolated(text, self._right_to_left) if has_right_to_left(text) else text
