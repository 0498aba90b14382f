"""What any such tool logs: one model's items on one task."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.errors import ReportgenError

_MISSHAPEN = (ValueError, OverflowError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True)
class Item:
    """One attempt at one item. A value is NaN where the attempt errored."""

    id: str
    values: dict[str, float]
    attempt: int = 1
    # Of the item itself, and of the prompt that was made from it.
    hash: str = ""
    prompt_hash: str = ""
    text: str = ""
    answer: str = ""
    no_answer: bool = False
    # Its other fields, which may be sliced by.
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Log:
    files: tuple[Path, ...]
    model: str
    task: str
    time: str
    items: list[Item]
    lower_is_better: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()


@contextmanager
def understood(name: str, tool: str) -> Iterator[None]:
    """A log that is cut short, or laid out in an unknown way, is the file's fault."""
    try:
        yield
    except (OSError, RecursionError, *_MISSHAPEN) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise ReportgenError(
            f"{name} cannot be read as a log of {tool}: {cause}. Check that it was fully written."
        ) from None


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
