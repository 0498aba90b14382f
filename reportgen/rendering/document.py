"""One Evaluation in every format. Each library is imported only if its format is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from reportgen.rendering.formats.json_report import to_json
from reportgen.rendering.formats.pdf import to_pdf
from reportgen.rendering.presenter import Presenter


@dataclass(eq=False)
class Document:
    presenter: Presenter
    make_pdf: Callable[[str, bytes], bytes] = to_pdf

    @cached_property
    def json(self) -> bytes:
        return to_json(self.presenter)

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
