"""The unseen mark that says which report a file is of: a hash of that report's JSON."""

import hashlib
import re

_JSON_START = re.compile(rb'\{\r?\n "format_version": \d+,\r?\n "title": ')
_STAMP = re.compile(rb"(?:<!-- |/ID \[\()(reportgen-[0-9a-f]{16})")


def stamp(report_json: bytes) -> bytes:
    return f"reportgen-{hashlib.sha256(report_json).hexdigest()[:16]}".encode()


def stamped(text: str, report_json: bytes) -> bytes:
    """HTML or Markdown, with a comment at its end."""
    return b"%s\n<!-- %s -->\n" % (text.encode(), stamp(report_json))


def stamp_in(content: bytes) -> bytes | None:
    """That of a file in any format, or None if it has none."""
    if _JSON_START.match(content):
        return stamp(content)
    # Notes that only quote a report go on after its stamp.
    end = content if content.startswith(b"%PDF") else content.rstrip().rpartition(b"\n")[2]
    found = _STAMP.search(end)
    return found[1] if found else None
