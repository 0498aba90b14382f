"""Metrics by name."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from reportgen.errors import ReportgenError
from reportgen.metrics.metric import AVERAGES, Metric
from reportgen.words import did_you_mean, quote

# It makes a metric whose name holds a number, such as f0.5, or gives None for any other name.
Pattern = Callable[[str], Metric | None]


@dataclass(frozen=True, eq=False)
class Catalogue:
    """One task's metrics, under the heading that `reportgen metrics` gives them."""

    title: str
    by_name: dict[str, Metric]
    patterns: tuple[Pattern, ...] = ()

    @staticmethod
    def of(title: str, metrics: Iterable[Metric], *patterns: Pattern) -> "Catalogue":
        return Catalogue(title, {metric.name: metric for metric in metrics}, patterns)

    @staticmethod
    def merged(catalogues: list["Catalogue"]) -> "Catalogue":
        metrics = (metric for catalogue in catalogues for metric in catalogue.by_name.values())
        return Catalogue.of("", metrics, *(p for each in catalogues for p in each.patterns))

    def _declared(self, name: str) -> Metric | None:
        if name in self.by_name:
            return self.by_name[name]
        for metric in self.by_name.values():
            if name in metric.synonyms:
                return metric
        return next(filter(None, (pattern(name) for pattern in self.patterns)), None)

    def lookup(self, written: str) -> Metric | None:
        """The metric that a name or synonym means, however it is capitalised or spaced."""
        name = re.sub(r"[\s-]+", "_", written.strip().lower())
        if metric := self._declared(name):
            return metric
        for average in AVERAGES:
            base = self._declared(name.removesuffix(f"_{average}").removeprefix(f"{average}_"))
            if base and base.per_class:
                guard = base.guard and f"{base.guard}_{average}"
                return replace(base.averaged(average), name=f"{base.name}_{average}", guard=guard)
        return None

    def find(self, written: str) -> Metric:
        if metric := self.lookup(written):
            return metric
        metrics = self.by_name.values()
        spellings = [name for m in metrics for name in (m.name, *m.synonyms)]
        spellings += [f"{m.name}_{a}" for m in metrics if m.per_class for a in AVERAGES]
        hint = did_you_mean(written, spellings)
        raise ReportgenError(
            f"{quote(written)} is not a metric. {hint if hint.startswith('Did') else ''}".strip()
            + " `reportgen metrics` lists them."
        )
