"""The errors and warnings that a user sees, and the settings that they suggest."""

import json
import re
from collections.abc import Mapping
from typing import Any


class ReportgenError(Exception):
    """Input that stops a report. The message gives the cause and the remedy."""


class NeedsSettings(ReportgenError):
    """Input that could mean several things, with the settings that read it in the likeliest way.

    `settings` are by config key, such as {"columns.actual": "price"}. `assumption` is what they
    take for granted, as a clause to follow "If". The message gives them as a config would, and
    `reportgen compare` gives a command in their place.
    """

    def __init__(self, cause: str, assumption: str, settings: Mapping[str, Any]) -> None:
        super().__init__(cause, assumption, settings)
        self.cause, self.assumption, self.settings = cause, assumption, dict(settings)

    def __str__(self) -> str:
        keys = (f"`{key}: {as_yaml(value)}`" for key, value in nested(self.settings).items())
        return f"{self.cause} If {self.assumption}, set {' and '.join(keys)}."


class NoPdfLibrary(ReportgenError):
    """A library that the PDF needs is missing. The other formats are still written."""


class MissingFont(UserWarning):
    """The PDF shows boxes in place of some characters."""


def nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """{"columns.id": "key"} as {"columns": {"id": "key"}}."""
    config: dict[str, Any] = {}
    for key, value in settings.items():
        section, dot, name = key.partition(".")
        earlier, given = config.get(section), {name: value} if dot else value
        if isinstance(earlier, dict) and isinstance(given, dict):
            given = earlier | given
        config[section] = given
    return config


def as_yaml(value: Any) -> str:
    """On one line, with quotes only around text that needs them."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_yaml(k)}: {as_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_yaml, value))}]"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    plain = re.fullmatch(r"-?\w[\w.-]*", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())
