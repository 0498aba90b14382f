"""The only markup in a report's text: config keys set as code, and embedded files."""

import base64
import re

from reportgen.config.schema import Columns, Config, ModelEntry

_KEYS = {
    *Config.model_fields,
    *ModelEntry.model_fields,
    *(f"columns.{role}" for role in Columns.model_fields),
}
_KEY_IN_BACKTICKS = re.compile(f"`({'|'.join(map(re.escape, sorted(_KEYS)))})`")


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def prose_and_keys(sentence: str) -> list[str]:
    """Prose, a key, prose, and so on."""
    return _KEY_IN_BACKTICKS.split(sentence)
