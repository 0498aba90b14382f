"""Jinja, sandboxed, with a team's templates in front of the built-in ones."""

import mimetypes
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    Environment,
    FunctionLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.rendering.formats.markup import data_uri
from reportgen.words import printable, quote

LARGEST_ASSET = 5_000_000


@dataclass(frozen=True)
class HouseStyle:
    """The `templates` folder. Nothing outside it is read, by way of a link either."""

    folder: Path

    @staticmethod
    def of(config: Config) -> "HouseStyle | None":
        if config.templates is None:
            return None
        folder = (config.folder / config.templates.expanduser()).resolve()
        if not folder.is_dir():
            raise config.mistake(("templates",), f"There is no folder {config.templates}.")
        return HouseStyle(folder)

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
        return data_uri(
            path.read_bytes(), mimetypes.guess_type(name)[0] or "application/octet-stream"
        )

    def blamed(self, error: Exception) -> ReportgenError:
        """The error, at the line of the team's template that it passed through last."""
        place = f"A template in {self.folder.name}"
        for frame in traceback.extract_tb(error.__traceback__):
            if Path(frame.filename).is_relative_to(self.folder):
                place = (
                    f"{Path(frame.filename).relative_to(self.folder.parent)}, line {frame.lineno}"
                )
        kind = "" if isinstance(error, ReportgenError) else f"{type(error).__name__}: "
        return ReportgenError(f"{place}: {kind}{str(error).splitlines()[0].rstrip('.')}.")


def _as_printed(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def text_environment() -> Environment:
    """For the built-in templates that are not HTML, which escape with filters of their own."""
    return Environment(
        loader=PackageLoader("reportgen"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )


def html_environment(house: HouseStyle | None = None) -> Environment:
    builtin = PackageLoader("reportgen")
    loaders: list[BaseLoader] = [PrefixLoader({"builtin": builtin})]
    loaders += [FunctionLoader(house.source), builtin] if house else [builtin]
    environment = ImmutableSandboxedEnvironment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_printed,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    if house:
        environment.globals["asset"] = lambda name: house.asset(name)
    return environment
