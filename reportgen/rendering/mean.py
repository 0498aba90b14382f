"""The Presenter of a mean over test sets. It asks each set's own for what its task adds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.evaluation.test_sets.claims import Claims, claims
from reportgen.rendering.cells import MARKS
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats import json_report
from reportgen.rendering.formats.json_report import Json
from reportgen.rendering.page import Item, Point
from reportgen.rendering.presenter import Presenter, SectionBuilder
from reportgen.rendering.sections import test_sets
from reportgen.words import counted

OF_EACH_SET = (
    *("rows", "groups", "classes", "positive", "baseline", "models", "comparisons", "trivial"),
    *("changes", "findings", "inferred"),
)
MEAN = Point(
    "Mean over test sets.",
    "Each set counts by its weight, whatever its size. “Better on average” is about these sets. "
    "“On a new set of this kind” also allows for how much the sets differ.",
)


@dataclass(frozen=True, eq=False)
class MeanPresenter(Presenter):
    parts: Mapping[str, Presenter]

    @property
    def own_sections(self) -> tuple[SectionBuilder, ...]:
        return (SectionBuilder("test_sets", "Test sets", self._section),)

    def _section(self, context: PageContext) -> list[Item]:
        # With a history, page one has that figure in this one's place.
        figure = test_sets.gap_figure(context) if self.evaluation.config.history else []
        return [*figure, test_sets.table(context), *test_sets.in_detail(context, self.parts)]

    def trivial_name(self) -> str:
        names = {part.trivial_name() for part in self.parts.values() if part.evaluation.trivial}
        return names.pop() if len(names) == 1 else "Trivial"

    def facts(self) -> list[str]:
        weights = self.evaluation.weights
        kind = "weighted means" if len(set(weights.values())) > 1 else "means"
        aim = self.evaluation.config.threshold_for
        aims = [f"thresholds aim for {aim.described}"] if aim else []
        return [f"{kind} over {counted(len(weights), 'test set')}", *aims]

    def terms(self) -> list[Point]:
        return [MEAN]

    def add_to_json(self, report: dict[str, Any]) -> None:
        evaluation, total = self.evaluation, sum(self.evaluation.weights.values())
        for name, part in self.parts.items():
            own, entry = json_report.to_dict(part), (evaluation.config.test_sets or {}).get(name)
            about: Json = {"name": name, "description": entry and entry.description}
            about |= {"weight": evaluation.weights.get(name, 0) / total}
            report["test_sets"].append(about | {field: own[field] for field in OF_EACH_SET})
            report["prevalence"] = own["prevalence"]
        if found := evaluation[claims]:
            report["claims"] = _claims(found)
        self._restate_ratios(report)

    def _restate_ratios(self, report: Json) -> None:
        """`value` and `difference` are always in the metric's units."""
        in_units = self.evaluation.in_units
        assert in_units is not None
        columns = {model["name"]: model["metrics"] for model in report["models"]}
        for name, figures in (*columns.items(), (None, report["trivial"])):
            for metric, plain in in_units.figures.get(name, {}).items():
                figures[metric] = json_report.estimate(plain) | _relative(figures[metric], "value")
        plain_gaps = {(c.model, c.against, c.metric): c for c in in_units.comparisons}
        for place, own in enumerate(report["comparisons"]):
            if gap := plain_gaps.get((own["model"], own["against"], own["metric"])):
                ratio = _relative(own, "difference", 1) | {"relative_p_value": own["p_value"]}
                report["comparisons"][place] = json_report.one_comparison(gap) | ratio


def _relative(record: Json, field: str, plus: float = 0) -> Json:
    fields = {"relative": field, "relative_low": "low", "relative_high": "high"}
    return {new: None if record[old] is None else record[old] + plus for new, old in fields.items()}


def _claims(found: Claims) -> Json:
    return {
        "model": found.model,
        "on_average": MARKS[found.on_average.clear_gain],
        "on_every_set": MARKS[found.every_set_sign],
        "on_a_new_set": MARKS[found.new_set_sign],
        "new_set_gain": json_report.estimate(found.on_a_new_set),
        "clear_gains": found.gains,
        "clear_losses": found.losses,
        "lacking": found.lacking,
    }
