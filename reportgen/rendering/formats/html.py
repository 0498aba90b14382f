"""The report as one self-contained page, with a team's templates in front of the built-in ones."""

import mimetypes
import re
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.errors import ReportgenError
from reportgen.plots.lettering import shortened
from reportgen.rendering.formats.json_report import to_dict
from reportgen.rendering.formats.markup import BUILTIN, prose_and_keys, with_models
from reportgen.rendering.formats.users_text import Names, abridged
from reportgen.rendering.layout import data_uri
from reportgen.rendering.page import Page
from reportgen.rendering.presenter import Presenter
from reportgen.words import printable, quote

# It stands for a plot that is still being drawn. No user's text has it, since that is escaped.
PENDING_PLOT = Markup("<plot {}>")
LARGEST_ASSET = 5_000_000
FILTERS = {
    "prose_and_keys": prose_and_keys,
    "with_models": with_models,
    "svg_uri": lambda svg: data_uri(svg.encode()),
    "one_line": lambda text: shortened([text], 400, 8)[0],
    "unmarked": lambda text: Markup.escape(printable(text)),
}


@dataclass(frozen=True)
class HouseStyle:
    """The `templates` folder. Nothing outside it is read, by way of a link either."""

    folder: Path

    def _path(self, name: str) -> Path:
        path = (self.folder / name).resolve()
        if not path.is_relative_to(self.folder):
            raise ReportgenError(f"{quote(name)} is outside the `templates` folder. Copy it in")
        return path

    def source(self, name: str) -> tuple[str, str, None] | None:
        path = self._path(name)
        return (path.read_text("utf-8-sig"), str(path), None) if path.is_file() else None

    def asset(self, name: str) -> str:
        path = self._path(name)
        if not path.is_file():
            raise ReportgenError(f"the `templates` folder has no file {quote(name)}")
        if path.stat().st_size > LARGEST_ASSET:
            raise ReportgenError(f"{quote(name)} is larger than the limit of 5 MB")
        media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        return data_uri(path.read_bytes(), media_type)

    def blamed(self, error: Exception) -> ReportgenError:
        """The error, at the line of the team's template that it passed through last."""
        place = f"A template in {self.folder.name}"
        for frame in traceback.extract_tb(error.__traceback__):
            if (path := Path(frame.filename)).is_relative_to(self.folder):
                place = f"{path.relative_to(self.folder.parent)}, line {frame.lineno}"
        kind = "" if isinstance(error, ReportgenError) else f"{type(error).__name__}: "
        return ReportgenError(f"{place}: {kind}{str(error).splitlines()[0].rstrip('.')}.")


def _template(
    name: str,
    isolate: Callable[[str], str] = str,
    *team_loaders: jinja2.BaseLoader,
    **functions: Any,
) -> jinja2.Template:
    def as_printed(value: Any) -> Any:
        is_text = isinstance(value, str) and not isinstance(value, Markup)
        return isolate(printable(value)) if is_text else value

    loaders = [jinja2.PrefixLoader({"builtin": BUILTIN}), *team_loaders, BUILTIN]
    environment = ImmutableSandboxedEnvironment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=as_printed,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= FILTERS
    environment.globals.update(functions)
    return environment.get_template(name)


def to_html(presenter: Presenter, page: Page, plots: int, svgs: Callable[[], list[str]]) -> str:
    """The plots are waited for as late as can be."""
    config, isolate = presenter.evaluation.config, Names(presenter).isolated_in
    page = abridged(page)

    def images() -> list[str]:
        return [data_uri(svg.encode()) for svg in svgs()]

    if (folder := config.templates_folder) is None:
        pending = replace(page, images=list(map(PENDING_PLOT.format, range(plots))))
        html, drawn = _template("report.html", isolate).render(page=pending), images()
        return re.sub(r"<plot (\d+)>", lambda found: drawn[int(found[1])], html)
    house = HouseStyle(folder)
    if not house.folder.is_dir():
        raise config.mistake(("templates",), f"There is no folder {config.templates}.")
    page, loader = replace(page, images=images()), jinja2.FunctionLoader(house.source)
    try:
        template = _template("report.html", isolate, loader, asset=lambda name: house.asset(name))
        return template.render(page=page, report=to_dict(presenter))
    except Exception as error:
        raise house.blamed(error) from None


def framed(html: str, title: str) -> str:
    """In a frame of its own, so that its stylesheet leaves a notebook alone."""
    return _template("notebook.html").render(html=Markup.escape(html), title=title)
