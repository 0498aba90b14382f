"""What sections are built from: the evaluation, each model's look, and a queue of plots."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.plots.canvas import Drawing
from reportgen.plots.looks import CROWD, Look, assign_looks
from reportgen.rendering.cells import name_cell
from reportgen.rendering.page import Cell, Panel, Size
from reportgen.rendering.short_names import ShortNames
from reportgen.words import level

T = TypeVar("T")


@dataclass(frozen=True)
class Plot:
    """A panel that is yet to be drawn, with the name and the title that it has in Python."""

    name: str
    title: str
    draw: Callable[[], Drawing]


@dataclass(eq=False)
class PageContext:
    evaluation: Evaluation
    plots: list[Plot] = field(default_factory=list)
    # Where it is for one of several test sets: that one's name.
    test_set: str | None = None

    def within(self, test_set: str) -> "PageContext":
        """For one test set, with the same looks and the same queue of plots."""
        inside = PageContext(self.evaluation.test_sets[test_set], self.plots, test_set)
        inside.looks = {name: self.look(name) for name in inside.evaluation.featured}
        inside.short_names = self.short_names
        return inside

    @cached_property
    def looks(self) -> dict[str, Look]:
        """The model under review has the first colour, which is that of the page's accents."""
        reviewed = self.evaluation.decision.under_review
        names = sorted(self.evaluation.featured, key=lambda name: name != reviewed)
        looks = assign_looks(names, self.evaluation.baseline)
        return {name: looks[name] for name in self.evaluation.featured}

    def look(self, model: str) -> Look:
        return self.looks.get(model, CROWD)

    @property
    def deciding_models(self) -> list[str]:
        """The baseline, and the model that the decision is about."""
        evaluation = self.evaluation
        return list(
            dict.fromkeys(filter(None, [evaluation.baseline, evaluation.decision.under_review]))
        )

    @property
    def by_interest(self) -> list[str]:
        """Every model's name: the one under review, then the others from the best down."""
        names = [self.evaluation.decision.under_review, *self.evaluation.ranking]
        return list(dict.fromkeys(filter(None, names)))

    @cached_property
    def short_names(self) -> ShortNames:
        return ShortNames.of([model.name for model in self.evaluation.models])

    @property
    def confidence(self) -> str:
        return level(self.evaluation.config.confidence_level)

    @property
    def unit(self) -> str:
        """What the user calls a row."""
        return self.evaluation.config.unit[0]

    @property
    def units(self) -> str:
        return self.evaluation.config.unit[1]

    def featured(self, most: int | None = None) -> list[ModelResult]:
        """The baseline, the model under review and the leaders, in the config's order."""
        evaluation = self.evaluation
        wanted = dict.fromkeys([evaluation.baseline, *self.by_interest])
        kept = [name for name in wanted if name in evaluation.featured][:most]
        return [model for model in evaluation.models if model.name in kept]

    def featured_in(self, results: Mapping[str, T], most: int | None = None) -> dict[str, T]:
        """The results, by model name, of those featured models that have one."""
        return {m.name: results[m.name] for m in self.featured(most) if m.name in results}

    def only(self, most: int | None = None) -> str:
        """A caption's last sentence, where some models are left out."""
        averaged = bool(self.evaluation.test_sets)
        measured = sum(bool(m.rows or m.folds or averaged) for m in self.evaluation.models)
        shown = len(self.featured(most))
        if shown == measured:
            return ""
        ranking, reviewed = self.evaluation.ranking, self.evaluation.decision.under_review
        others = "the leaders" if shown > 2 else "the leader"
        if reviewed and (self.evaluation.config.history or reviewed not in ranking[: shown - 1]):
            others = f"{reviewed} with the leaders" if shown > 2 else reviewed
        return f" Shown: {shown} of {measured} models, the baseline and {others}."

    def drawn_from(self) -> str:
        """A caption's last sentences: which of a model's rows a plot shows, and which models."""
        design, rows = self.evaluation.design, ""
        if design.seeds > 1:
            rows = " A model with several seeds is drawn from its median run."
        elif design.folds:
            rows = " All folds are pooled."
        return rows + self.only()

    def name(self, model: str) -> Cell:
        return name_cell(self.evaluation, model)

    def panel(
        self,
        title: Cell | str | None,
        alt: str,
        draw: Callable[[], Drawing],
        name: str = "",
        details: str = "",
    ) -> Panel:
        """`alt` is also the title of `report.figure(name)`. Only the alt text has the `details`."""
        if self.test_set:
            name, alt = f"test_sets/{self.test_set}/{name}", f"{alt}, on {self.test_set}"
        self.plots.append(Plot(name, alt, draw))
        alt = f"{alt}. {details}" if details else alt
        return Panel(Cell(title) if isinstance(title, str) else title, alt, len(self.plots) - 1)


def size_for(panels: int) -> Size:
    return "half" if panels in (1, 2, 4) else "third"
