"""The only markup in a report's text, config keys set as code; and the templates of plain text."""

import re
from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from reportgen.config.columns import Columns
from reportgen.config.schema import Config, ModelEntry

_ROLES = [f"columns.{role}" for role in Columns.model_fields]
_KEYS = {*Config.model_fields, *ModelEntry.model_fields, *_ROLES}
_KEY_IN_BACKTICKS = re.compile(f"`({'|'.join(map(re.escape, sorted(_KEYS)))})`")


def prose_and_keys(sentence: str) -> list[str]:
    """Prose, a key, prose, and so on."""
    return _KEY_IN_BACKTICKS.split(sentence)


def text_template(name: str, **filters: Callable[..., str]) -> Template:
    """A built-in template that is not HTML, which escapes with filters of its own."""
    loader = PackageLoader("reportgen")
    environment = Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= filters
    return environment.get_template(name)
