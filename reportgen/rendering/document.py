"""The report's files. Each library is imported only if its format is asked for."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from reportgen.rendering.formats.json_report import to_dict
from reportgen.rendering.formats.pdf import to_pdf
from reportgen.rendering.formats.stamp import stamped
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

        return stamped(to_html(self.presenter), self.json)

    @cached_property
    def pdf(self) -> bytes:
        return self.make_pdf(self.html.decode(), self.json)

    @cached_property
    def md(self) -> bytes:
        from reportgen.rendering.formats.markdown import to_markdown

        return stamped(to_markdown(self.presenter), self.json)

    def render(self, suffix: str) -> bytes:
        content: bytes = getattr(self, suffix)
        return content
