"""What a binary report shows: each model's threshold, and its errors by kind."""

from reportgen.evaluation.results import ModelResult
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats.json_report import Json
from reportgen.rendering.page import Cell, Item
from reportgen.rendering.presenter import Line
from reportgen.rendering.sections.changes import changes_table, example_tables
from reportgen.tasks.binary import analyses
from reportgen.tasks.binary.classes import TwoClasses
from reportgen.tasks.binary.sections import CURVES, THRESHOLDS
from reportgen.tasks.classification.analyses.changes import changes
from reportgen.tasks.classification.page import ClassPresenter
from reportgen.tasks.classification.sections.calibration import calibration_section
from reportgen.tasks.classification.sections.classes import CLASSES
from reportgen.tasks.classification.sections.confusion import confusion_section


def _cell_names(classes: TwoClasses) -> dict[tuple[int, int], str]:
    positive, negative = classes.positive, classes.negative
    return {
        (positive, positive): "caught",
        (positive, negative): "missed",
        (negative, positive): "false alarm",
        (negative, negative): "cleared",
    }


class BinaryPresenter(ClassPresenter):
    calibration = analyses.calibration
    sections = (
        confusion_section(_cell_names),
        CLASSES,
        CURVES,
        THRESHOLDS,
        calibration_section(calibration, "rows were positive"),
    )

    def count_lines(self, models: list[ModelResult]) -> list[Line]:
        points = {name: each.point for name, each in self.evaluation[analyses.operation].items()}
        lines = super().count_lines(models)
        if lines and any(point.origin not in (None, "default") for point in points.values()):
            shown = {name: Cell(p.threshold.text) for name, p in points.items() if p.threshold}
            values = [shown.get(model.name, cells.NOTHING) for model in models]
            lines.append(Line(Cell("Threshold"), [*values, cells.NOTHING]))
        return lines

    def changes(self, context: PageContext) -> list[Item]:
        changed, classes = self.evaluation[changes], self.evaluation.setting
        table = changes_table(
            context,
            changed,
            ["Newly caught", "Newly missed", "False alarms removed", "False alarms added"],
            lambda change: [
                cells.count_cell(side[label])
                for label in (classes.positive, classes.negative)
                for side in (change.fixed, change.broken)
            ],
            f"Rows on which each model and {self.evaluation.baseline} disagree.",
        )
        return [*table, *example_tables(context, changed)]

    def add_to_json(self, report: Json) -> None:
        super().add_to_json(report)
        for model in report["models"]:
            if operation := self.evaluation[analyses.operation].get(model["name"]):
                for key, given in (
                    ("threshold", operation.point.threshold),
                    ("safe_threshold", operation.point.safe),
                ):
                    model[key] = given.value if given else None
                for run in model["runs"]:
                    run["threshold"] = operation.thresholds[run["name"]]
                for fold in model["folds"]:
                    fold["threshold"] = model["threshold"]
