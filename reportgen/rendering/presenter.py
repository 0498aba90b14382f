"""What rendering asks of a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.metrics.metric import Metric
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import Cell, Item, Point


@dataclass(frozen=True)
class SectionBuilder:
    """A section's key, its title, and what gives its parts. One with no parts is left out."""

    key: str
    title: str
    build: Callable[[PageContext], list[Item]]


@dataclass(frozen=True)
class Line:
    """One metric or count in the main table, for every model and then the trivial one."""

    label: Cell
    values: list[Cell]
    metric: Metric | None = None


@dataclass(frozen=True, eq=False)
class Presenter(ABC):
    """An evaluation, with what its task adds to the page and the JSON. It computes no statistic."""

    # They follow the summary.
    sections: ClassVar[tuple[SectionBuilder, ...]] = ()
    evaluation: Evaluation

    @property
    def own_sections(self) -> tuple[SectionBuilder, ...]:
        return self.sections

    @abstractmethod
    def trivial_name(self) -> str:
        """The heading of the trivial model's column."""

    def facts(self) -> list[str]:
        """For the line under the title."""
        return []

    def key_figures(self, model: str) -> list[Cell]:
        """What changes from the baseline, in counts, for large type: “30 more”, “false alarms”."""
        return []

    def count_lines(self, models: list[ModelResult]) -> list[Line]:
        """They follow the metrics in the main table."""
        return []

    def changes(self, context: PageContext) -> list[Item]:
        """The parts of the section “What changed”."""
        return []

    def terms(self) -> list[Point]:
        """For the glossary."""
        return []

    def add_to_json(self, report: dict[str, Any]) -> None:
        """Fill in the fields of report.json that are empty for other tasks."""
        return
