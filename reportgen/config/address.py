"""A URL or a scheduler's address, which may hold a password or a token."""

import re
from dataclasses import dataclass, field

_URL = re.compile(r"([A-Za-z][\w+.-]+::)*[A-Za-z][\w+.-]+://")


def is_url(text: str) -> bool:
    return _URL.match(text) is not None


@dataclass(frozen=True)
class Address:
    """An address that prints without its credentials. Only `secret` has them."""

    secret: str = field(repr=False)

    def __str__(self) -> str:
        scheme = match[0] if (match := _URL.match(self.secret)) else ""
        login, _, place = self.secret.removeprefix(scheme).rpartition("@")
        # The @ may then be part of a token, and what follows it the rest of that token.
        if re.search("[?#]", login):
            return f"{scheme}…"
        return scheme + re.split("[?#;]", place)[0]
