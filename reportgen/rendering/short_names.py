"""Long model names, shortened to whole words that can be said. The appendix lists them in full."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

from reportgen.plots.lettering import text_width

# In ems: about 28 letters.
ROOM = 16
T = TypeVar("T")


class Verbatim(str):
    """Text in which names stay as they are."""


def _fits(name: str) -> bool:
    return text_width(name, 1) <= ROOM


def _distinctive(words: list[str], family: list[list[str]]) -> list[str]:
    """The words that not all of its family have. A number keeps the word before it."""
    own = [not all(word in other for other in family) for word in words]
    before_number = [own[at] and words[at][0].isdigit() for at in range(1, len(words))]
    wanted = zip(words, own, [*before_number, False], strict=True)
    return [word for word, *reasons in wanted if any(reasons)]


def _leading(words: list[str], last: list[str]) -> list[str]:
    """As many of the first words as fit before the last ones."""
    tries = ([*words[:count], *last] for count in range(len(words) - len(last), 0, -1))
    return next((kept for kept in tries if _fits(" ".join(kept))), [])


def _ways_to_shorten(names: list[str]) -> Iterator[list[list[str]]]:
    """The words to keep of each name. The most telling way comes first."""
    split = [re.findall(r"[^\s_/\\,;:|-]+(?:(?<=\de)-\d+)?", name) or [name] for name in names]
    yield [_distinctive(words, split) for words in split]
    families = [[other for other in split if other[0] == words[0]] for words in split]
    yield [
        [words[0], *_distinctive(words[1:] or words, family)] if family[1:] else _leading(words, [])
        for words, family in zip(split, families, strict=True)
    ]
    yield [_leading(words, []) for words in split]
    yield [_leading(words, words[-1:]) for words in split]


@dataclass(frozen=True)
class ShortNames:
    short: dict[str, str]

    @staticmethod
    def of(names: list[str]) -> "ShortNames":
        long = [name for name in names if not _fits(name)]
        worded = ([" ".join(words) for words in way] for way in _ways_to_shorten(long))
        numbered = [f"model {names.index(name) + 1}" for name in long]
        for short in (*worded, numbered):
            distinct = len({*short, *names}) == len(short) + len(names)
            if distinct and all(name and _fits(name) for name in short):
                return ShortNames(dict(zip(long, short, strict=True)))
        return ShortNames({})

    def __call__(self, name: str) -> str:
        return self.short.get(name, name)

    def applied(self, view: T) -> T:
        """A copy of a part of the page, with each long name replaced wherever it is printed."""
        if not self.short:
            return view
        pattern = re.compile("|".join(map(re.escape, sorted(self.short, key=len, reverse=True))))

        def renamed(value: Any) -> Any:
            if isinstance(value, str) and not isinstance(value, Verbatim):
                return pattern.sub(lambda found: self.short[found[0]], value)
            if isinstance(value, list):
                return list(map(renamed, value))
            if is_dataclass(value) and not isinstance(value, type):
                printed = (field.name for field in fields(value) if field.name != "model")
                return replace(value, **{name: renamed(getattr(value, name)) for name in printed})
            return value

        result: T = renamed(view)
        return result
