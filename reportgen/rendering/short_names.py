"""Long model names, shortened for the page. The appendix lists them in full."""

import re
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

from reportgen.plots.lettering import shortened, text_width

# In ems: about 28 letters.
ROOM = 16
SHORTEST_SHARED_START = 10
NO_BREAK = "\N{WORD JOINER}"
T = TypeVar("T")


class Verbatim(str):
    """Text in which names stay as they are."""


def _without_shared_start(names: list[str]) -> list[str]:
    """Cut at a word's edge, and leave each name at least one word."""
    edges = [found.end() for found in re.finditer(r"[\W_]+", names[0])]
    for edge in reversed(edges if names[1:] else []):
        shared = all(name.startswith(names[0][:edge]) and name[edge:] for name in names)
        if shared and edge >= SHORTEST_SHARED_START:
            return [f"…{NO_BREAK}{name[edge:]}" for name in names]
    return names


@dataclass(frozen=True)
class ShortNames:
    short: dict[str, str]

    @staticmethod
    def of(names: list[str]) -> "ShortNames":
        long = [name for name in names if text_width(name, 1) > ROOM]
        short = shortened(_without_shared_start(long), ROOM * 10, 10) if long else []
        distinct = len({*short, *names}) == len(short) + len(names)
        return ShortNames(dict(zip(long, short, strict=True)) if distinct else {})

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
