"""The report's files. Each library is imported only if its format is asked for."""

import json
from dataclasses import dataclass
from functools import cached_property, partial

from reportgen.plots.canvas import to_svgs
from reportgen.processes import Start
from reportgen.rendering.formats.json_report import to_dict
from reportgen.rendering.formats.pdf import to_pdf
from reportgen.rendering.formats.stamp import stamped
from reportgen.rendering.layout import lay_out
from reportgen.rendering.presenter import Presenter


@dataclass(eq=False)
class Document:
    presenter: Presenter
    start: Start = partial

    @cached_property
    def json(self) -> bytes:
        text = json.dumps(to_dict(self.presenter), indent=1, ensure_ascii=False, allow_nan=False)
        return f"{text}\n".encode(errors="backslashreplace")

    @cached_property
    def html(self) -> bytes:
        page, plots = lay_out(self.presenter)
        svgs, report_json = self.start(to_svgs, plots), self.json
        from reportgen.rendering.formats.html import to_html

        return stamped(to_html(self.presenter, page, len(plots), svgs), report_json)

    @cached_property
    def pdf(self) -> bytes:
        return bytes(self.start(to_pdf, self.html.decode(), self.json)())

    @cached_property
    def md(self) -> bytes:
        from reportgen.rendering.formats.markdown import to_markdown

        return stamped(to_markdown(self.presenter), self.json)

    def render(self, suffix: str) -> bytes:
        content: bytes = getattr(self, suffix)
        return content
