"""What every classifier adds to the summary, the glossary and report.json."""

from dataclasses import asdict, replace
from typing import ClassVar

from reportgen.evaluation.assessment import Analysis
from reportgen.evaluation.results import ModelResult
from reportgen.rendering import cells
from reportgen.rendering.formats.json_report import Json, add_changes, count, estimate
from reportgen.rendering.page import Cell, Point
from reportgen.rendering.presenter import Line, Presenter
from reportgen.tasks.classification.analyses import (
    Calibration,
    ClassDetails,
    changes,
    class_details,
    class_sizes,
)
from reportgen.tasks.classification.classes import Classes
from reportgen.words import percent, whole

CONTEXTS = {
    "recall-first": "recall-first: a miss costs more than a false alarm",
    "precision-first": "precision-first: a false alarm costs more than a miss",
    "balanced": "balanced: misses and false alarms both count",
}
TERMS = [
    Point("Miss.", "A row of the class that is not flagged: a false negative, or Type II error."),
    Point("False alarm.", "A row flagged wrongly: a false positive, or Type I error."),
]


class ClassPresenter(Presenter):
    calibration: ClassVar[Analysis[dict[str, Calibration]]]

    @property
    def classes(self) -> Classes:
        classes: Classes = self.evaluation.setting
        return classes

    def facts(self) -> list[str]:
        config, sizes, facts = self.evaluation.config, self.evaluation[class_sizes], []
        if sizes and (positive := self.classes.positive) is not None:
            rows, label = sizes.support[positive], self.classes.label(positive)
            verb, share = "is" if round(rows) == 1 else "are", percent(rows / sizes.support.sum())
            paired = self.evaluation.design.paired
            facts.append(
                f"{whole(rows)} {verb} {label} ({share})"
                if paired
                else f"the positive class is {label}"
            )
        if config.costs:
            prices = config.costs.false_negative, config.costs.false_positive
            facts.append("a miss costs {:,.12g} and a false alarm {:,.12g}".format(*prices))
        elif aim := config.threshold_for:
            facts.append(f"thresholds aim for {aim.metric} {aim.target:g}")
        elif config.context in CONTEXTS:
            facts.append(CONTEXTS[config.context])
        return facts

    def trivial_name(self) -> str:
        sizes = self.evaluation[class_sizes]
        return f"always {self.classes.label(sizes.trivial if sizes else None)}"

    def count_lines(self, models: list[ModelResult]) -> list[Line]:
        sizes, details = self.evaluation[class_sizes], self.evaluation[class_details]
        if not (sizes and details):
            return []
        support, positive = sizes.support, self.classes.positive

        def line(label: str, of_models: dict[str, float], of_trivial: float) -> Line:
            shown = {
                n: replace(cells.count_cell(rows), strong=True) for n, rows in of_models.items()
            }
            values = [shown.get(model.name, cells.NOTHING) for model in models]
            return Line(Cell(label), [*values, replace(cells.count_cell(of_trivial), muted=True)])

        if positive is None:
            errors = {name: each.counts.fn.sum() for name, each in details.items()}
            return [line("Errors", errors, support.sum() - support[sizes.trivial])]
        missed = {name: each.counts.fn[positive] for name, each in details.items()}
        alarms = {name: each.counts.fp[positive] for name, each in details.items()}
        flags_all = positive == sizes.trivial
        return [
            line("Missed", missed, support[positive] * (not flags_all)),
            line("False alarms", alarms, (support.sum() - support[positive]) * flags_all),
        ]

    def terms(self) -> list[Point]:
        return TERMS if self.classes.names else []

    def add_to_json(self, report: Json) -> None:
        names, positive = self.classes.names, self.classes.positive
        report["classes"] = list(names)
        report["positive"] = names[positive] if names and positive is not None else None
        add_changes(report, self.evaluation[changes], names)
        for model in report["models"]:
            if details := self.evaluation[class_details].get(model["name"]):
                model |= _details(details, names)
            calibration = self.evaluation[self.calibration].get(model["name"])
            if calibration and calibration.split:
                model["calibration"] = asdict(calibration.split)


def _details(details: ClassDetails, names: tuple[str, ...]) -> Json:
    counts = {cell: getattr(details.counts, cell) for cell in ("support", "tp", "fp", "fn", "tn")}
    per_class = {
        label: {cell: count(values[place]) for cell, values in counts.items()}
        | {metric: estimate(each[place]) for metric, each in details.estimates.items()}
        for place, label in enumerate(names)
    }
    if details.matrix is not None:
        matrix = [list(map(count, row)) for row in details.matrix.tolist()]
        return {"per_class": per_class, "confusion": matrix}
    largest = [
        {"actual": names[each.actual], "predicted": names[each.predicted], "rows": count(each.rows)}
        for each in details.confusions
    ]
    return {"per_class": per_class, "largest_confusions": largest}
