"""Config keys that a sentence names are set as code. Nothing else in it is markup."""

import re

from reportgen.config.schema import Columns, Config, ModelEntry

_KEYS = {
    *Config.model_fields,
    *ModelEntry.model_fields,
    *(f"columns.{role}" for role in Columns.model_fields),
}
_KEY_IN_BACKTICKS = re.compile(f"`({'|'.join(map(re.escape, sorted(_KEYS)))})`")


def prose_and_keys(sentence: str) -> list[str]:
    """Prose, a key, prose, and so on."""
    return _KEY_IN_BACKTICKS.split(sentence)
