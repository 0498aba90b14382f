"""One Evaluation in every format. Each library is imported only if its format is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from reportgen.evaluation.results import Evaluation
from reportgen.rendering.formats.json_report import to_json
from reportgen.rendering.formats.pdf import to_pdf


@dataclass(eq=False)
class Document:
    evaluation: Evaluation
    make_pdf: Callable[[str, bytes], bytes] = to_pdf

    @cached_property
    def json(self) -> bytes:
        return to_json(self.evaluation)

    @cached_property
    def html(self) -> bytes:
        from reportgen.rendering.formats.html import to_html

        return to_html(self.evaluation).encode()

    @cached_property
    def pdf(self) -> bytes:
        return self.make_pdf(self.html.decode(), self.json)

    @cached_property
    def md(self) -> bytes:
        from reportgen.rendering.formats.markdown import to_markdown

        return to_markdown(self.evaluation).encode()

    def render(self, suffix: str) -> bytes:
        content: bytes = getattr(self, suffix)
        return content
