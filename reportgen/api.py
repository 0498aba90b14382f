"""The Python interface."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.config.loading import load_config, make_config
from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.evaluation.results import Verdict
from reportgen.pipeline.run import present, run_study
from reportgen.rendering.document import Document, write_all
from reportgen.rendering.formats.json_report import to_dict
from reportgen.tasks.registry import vocabulary
from reportgen.words import FORMATS, join

if TYPE_CHECKING:
    import pandas as pd


class Report:
    """An evaluated comparison, from `build` or `compare`. Nothing is drawn until it is saved."""

    def __init__(self, config: Config) -> None:
        study = run_study(config)
        self._evaluation, self._document = study.overall, Document(present(study))

    @property
    def verdict(self) -> Verdict:
        """Has `outcome`, `leader`, `best`, `beats_baseline` and `text`."""
        return self._evaluation.verdict

    def to_dict(self) -> dict[str, Any]:
        """What report.json holds."""
        return to_dict(self._document.presenter)

    def to_frame(self) -> "pd.DataFrame":
        """One row a model and metric."""
        import pandas as pd

        fields = ["value", "low", "high", "method", "reason"]
        rows = [
            (model.name, metric, *(getattr(estimate, field) for field in fields))
            for model in self._evaluation.models
            for metric, estimate in model.metrics.items()
        ]
        frame = pd.DataFrame(rows, columns=["model", "metric", *fields])
        return frame.astype(dict.fromkeys(fields[:3], float))

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the format that the suffix names: .html, .pdf, .json or .md."""
        target = Path(path).expanduser()
        suffix = target.suffix.lower().removeprefix(".")
        if suffix not in FORMATS:
            suffixes = join((f".{known}" for known in FORMATS), "or")
            raise ReportgenError(f"Cannot tell the format of {target}. End it with {suffixes}.")
        write_all({target: self._document.render(suffix)})
        return target

    def _repr_html_(self) -> str:
        from reportgen.rendering.formats.html import framed

        return framed(self._document.html.decode(), self._evaluation.config.title)

    def __repr__(self) -> str:
        return f"<Report: {self.verdict.headline!r}>"


def build(config: str | PathLike[str]) -> Report:
    """Evaluate the models that a YAML config names."""
    return Report(load_config(Path(config).expanduser(), vocabulary()))


def compare(models: Mapping[str, Any] | Iterable[Any], **config: Any) -> Report:
    """Evaluate these models. Any config key may be given as a keyword.

    Each model is a path, a DataFrame, or a dict of a model's config keys. Give a dict of them to
    name each.
    """
    if isinstance(models, str | PathLike) or hasattr(models, "columns"):
        models = [models]
    if isinstance(models, Mapping):
        entries = [_entry(source) | {"name": name} for name, source in models.items()]
    else:
        entries = [_entry(source) for source in models]
    return Report(make_config({**config, "models": entries}, vocabulary()))


def _entry(source: Any) -> dict[str, Any]:
    return dict(source) if isinstance(source, Mapping) else {"file": source}
