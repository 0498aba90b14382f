"""The report as one self-contained page."""

from typing import Any

from jinja2 import PackageLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.evaluation.results import Evaluation
from reportgen.plots.lettering import shortened
from reportgen.rendering.layout import data_uri, lay_out
from reportgen.rendering.markup import prose_and_keys
from reportgen.words import printable


def _as_printed(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _environment() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        loader=PackageLoader("reportgen"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_printed,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "prose_and_keys": prose_and_keys,
        "svg_uri": lambda svg: data_uri(svg.encode(), "image/svg+xml"),
        "one_line": lambda text: shortened([text], 400, 8)[0],
    }
    return environment


def to_html(evaluation: Evaluation) -> str:
    return _environment().get_template("report.html").render(page=lay_out(evaluation))


def framed(html: str, title: str) -> str:
    """In a frame of its own, so that its stylesheet leaves a notebook alone."""
    return (
        _environment().get_template("notebook.html").render(html=Markup.escape(html), title=title)
    )
