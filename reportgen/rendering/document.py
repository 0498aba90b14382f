"""The report's files. Each library is imported only if its format is asked for."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.rendering.formats.json_report import to_dict
from reportgen.rendering.formats.pdf import to_pdf
from reportgen.rendering.presenter import Presenter


@dataclass(eq=False)
class Document:
    presenter: Presenter
    make_pdf: Callable[[str, bytes], bytes] = to_pdf

    @cached_property
    def json(self) -> bytes:
        text = json.dumps(to_dict(self.presenter), indent=1, ensure_ascii=False, allow_nan=False)
        return f"{text}\n".encode(errors="backslashreplace")

    @cached_property
    def html(self) -> bytes:
        from reportgen.rendering.formats.html import to_html

        return to_html(self.presenter).encode()

    @cached_property
    def pdf(self) -> bytes:
        return self.make_pdf(self.html.decode(), self.json)

    @cached_property
    def md(self) -> bytes:
        from reportgen.rendering.formats.markdown import to_markdown

        return to_markdown(self.presenter).encode()

    def render(self, suffix: str) -> bytes:
        content: bytes = getattr(self, suffix)
        return content


def write_all(contents: dict[Path, bytes]) -> None:
    """Files are replaced whole or not at all: each is written beside its place before any moves."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in contents}
    written = []
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise ReportgenError(f"Cannot write {path}: it is a folder. Choose another place.")
            path.parent.mkdir(parents=True, exist_ok=True)
            written.append(draft)
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise ReportgenError(
            f"Cannot write {path}: {error.strerror}. Close it, or choose another place."
        ) from None
    finally:
        for draft in written:
            draft.unlink(missing_ok=True)
