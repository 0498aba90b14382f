"""A command's arguments without the passwords and tokens that their URLs may hold."""

import re
from collections.abc import Mapping
from typing import Any

from reportgen.config.address import Address, is_url

LEFT_OUT = "Each URL’s login and query are left out: put them back."
_URL_IN_TEXT = re.compile(r"[A-Za-z][\w+.-]+://\S+")


def without_credentials(value: Any) -> Any:
    """Of a text, or of each one in a list or map."""
    if isinstance(value, Mapping):
        return {key: without_credentials(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(without_credentials, value))
    if not isinstance(value, str):
        return value
    if is_url(value):
        return str(Address(value))
    return _URL_IN_TEXT.sub(lambda url: str(Address(url[0])), value)
