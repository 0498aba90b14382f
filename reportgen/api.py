"""The Python interface."""

from collections.abc import Iterable, Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from reportgen.config.fields import expand_home
from reportgen.config.loading import load_config, make_config
from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.evaluation.results import Decision, Verdict
from reportgen.pipeline.run import present, run_study
from reportgen.reading.formats.frames import check_indexes, from_list
from reportgen.rendering.document import Document
from reportgen.rendering.exports.figures import figures_of
from reportgen.rendering.exports.frames import as_frame, tables_of
from reportgen.rendering.formats.json_report import to_dict
from reportgen.rendering.saving import save_file
from reportgen.tasks.registry import vocabulary
from reportgen.words import FORMATS, join, quote, quote_all

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

T = TypeVar("T")


class Report:
    """An evaluated comparison, from `build` or `compare`. Nothing is drawn until it is saved."""

    def __init__(self, config: Config) -> None:
        self._evaluation = run_study(config)
        self._document = Document(present(self._evaluation))

    @property
    def decision(self) -> Decision:
        """Has `action`, `model`, `threshold`, `rows_needed`, `may_be_best` and `text`."""
        return self._evaluation.decision

    @property
    def verdict(self) -> Verdict:
        """Has `outcome`, `leader`, `best`, `beats_baseline` and `text`."""
        return self._evaluation.verdict

    def to_dict(self) -> dict[str, Any]:
        """What report.json holds."""
        return to_dict(self._document.presenter)

    @property
    def tables(self) -> list[str]:
        """The names that `to_frame` takes."""
        return list(tables_of(self.to_dict()))

    def to_frame(self, name: str = "metrics") -> "pd.DataFrame":
        """One of `tables`, unrounded. By default it has one row a model and metric."""
        return as_frame(_named("table", name, tables_of(self.to_dict())))

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes."""
        return list(figures_of(self._document.presenter))

    def figure(self, name: str) -> "Figure":
        """One of `figures`, newly drawn, with its title and legend."""
        return _named("figure", name, figures_of(self._document.presenter))()

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the format that the suffix names: .html, .pdf, .json or .md."""
        target = expand_home(path)
        suffix = target.suffix.lower().removeprefix(".")
        if suffix not in FORMATS:
            suffixes = join((f".{known}" for known in FORMATS), "or")
            raise ReportgenError(f"Cannot tell the format of {target}. End it with {suffixes}.")
        save_file(self._document, target, self._document.render(suffix))
        return target

    def _repr_html_(self) -> str:
        from reportgen.rendering.formats.html import framed

        return framed(self._document.html.decode(), self._evaluation.config.title)

    def __repr__(self) -> str:
        return f"<Report: {str(self.decision.headline)!r}>"


def build(config: str | PathLike[str]) -> Report:
    """Evaluate the models that a YAML config names."""
    return Report(load_config(expand_home(config), vocabulary()))


def compare(models: Mapping[str, Any] | Iterable[Any], **config: Any) -> Report:
    """Evaluate these models. Any config key may be given as a keyword.

    Each model is a path, a DataFrame, a dict of a model's config keys or, beside `truth`, an array,
    list or Series of its predictions. Give a dict of them to name each.
    """
    if _is_one_model(models):
        models = [models]
    if isinstance(models, Mapping):
        entries = [_entry(source) | {"name": name} for name, source in models.items()]
    else:
        entries = [_entry(source) for source in models]
    given = config | {"models": entries, "truth": from_list(config.get("truth"))}
    settings = make_config(given, vocabulary())
    check_indexes(settings)
    return Report(settings)


def _is_one_model(models: Any) -> bool:
    """A path, a table, or numbers; where a list of text is of paths."""
    if isinstance(models, list | tuple):
        return bool(models) and isinstance(models[0], Real | np.bool_)
    is_table = hasattr(type(models), "columns") or hasattr(models, "__array__")
    return is_table or isinstance(models, str | PathLike)


def _entry(source: Any) -> dict[str, Any]:
    entry = dict(source) if isinstance(source, Mapping) else {"file": source}
    for key in ("runs", "folds"):
        if isinstance(entry.get(key), list | tuple):
            entry[key] = list(map(from_list, entry[key]))
    return entry | {"file": from_list(entry.get("file"))}


def _named(kind: str, name: str, known: Mapping[str, T]) -> T:
    if name in known:
        return known[name]
    family = [each for each in known if each.startswith(f"{name}/")]
    choices = f"Choose from {quote_all(family or known, 'or', most=40)}." if known else ""
    raise ReportgenError(f"This report has no {kind} {quote(name)}. {choices}".strip())
