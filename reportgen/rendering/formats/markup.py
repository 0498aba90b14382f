"""The markup in a report's text, config keys and models' names; and the templates of plain text."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from reportgen.config.columns import Columns
from reportgen.config.requirements import Requirement
from reportgen.config.schema import Config, ModelEntry
from reportgen.config.test_sets import TestSetEntry
from reportgen.rendering.page import Cell

# A wheel has them within the package, and a clone beside it.
_PLACES = [Path(__file__).parents[up] / "templates" for up in (2, 3)]
BUILTIN = FileSystemLoader(next(filter(Path.is_dir, _PLACES)))
_ROLES = [f"columns.{role}" for role in Columns.model_fields]
_SECTIONS = Config, ModelEntry, Requirement, TestSetEntry
_KEYS = {*(key for section in _SECTIONS for key in section.model_fields), *_ROLES}
_KEY_IN_BACKTICKS = re.compile(f"`({'|'.join(map(re.escape, sorted(_KEYS)))})`")
_ANY_SENTENCE_HAS = re.compile(r"[\d.,]+|a|model")


def prose_and_keys(sentence: str) -> list[str]:
    """Prose, a key, prose, and so on."""
    return _KEY_IN_BACKTICKS.split(sentence)


def with_models(text: str, models: Mapping[str, str]) -> list[Cell]:
    """Plain text, with a Cell for the first mention of each model, outside quotes.

    A name that could as well be a number or an article is left as it is.
    """
    names = [name for name in models if name in text and not _ANY_SENTENCE_HAS.fullmatch(name)]
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    cells, start = [], 0
    for found in re.finditer(rf"“[^”]*”|(?<![\w-])(?:{longest_first})(?![\w-])", text):
        if found[0] in names:
            names.remove(found[0])
            cells += [Cell(text[start : found.start()]), Cell(found[0], model=models[found[0]])]
            start = found.end()
    return [*cells, Cell(text[start:])]


def text_template(name: str, **filters: Callable[..., str]) -> Template:
    """A built-in template that is not HTML, which escapes with filters of its own."""
    environment = Environment(
        loader=BUILTIN, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= filters
    return environment.get_template(name)
