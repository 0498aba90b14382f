"""What a binary report shows: curves, each model's threshold, and its errors by kind."""

from dataclasses import replace
from functools import partial

from reportgen.evaluation.results import ModelResult
from reportgen.plots import curves as curve_plots
from reportgen.plots.thresholds import against_threshold, scores_by_class
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.formats.json_report import Json
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Table
from reportgen.rendering.presenter import Line, SectionBuilder
from reportgen.rendering.sections.changes import changes_table, example_tables
from reportgen.tasks.binary import analyses
from reportgen.tasks.binary.analyses import Operation, curves, operation
from reportgen.tasks.binary.classes import TwoClasses
from reportgen.tasks.classification.analyses import changes, class_details
from reportgen.tasks.classification.metrics import METRIC
from reportgen.tasks.classification.page import ClassPresenter
from reportgen.tasks.classification.sections import (
    CLASSES,
    CURVES_TITLE,
    calibration_section,
    confusion_section,
    curves_alt_texts,
    curves_caption,
)
from reportgen.words import level, number, quote

ORIGINS = {
    "config": "set in the config",
    "validation": "chosen on validation rows",
    "test": "chosen on the test rows",
    "default": "the default for probabilities",
    None: "the file’s own labels",
}


def _positive(context: PageContext) -> str:
    classes = context.evaluation.setting
    return str(classes.names[classes.positive])


def _curves(context: PageContext) -> list[Item]:
    drawn, width = context.evaluation[curves], WIDTHS["half"]
    if not drawn:
        return []
    lines = [(curve, context.looks[name]) for name, curve in drawn.items()]
    roc, precise = curves_alt_texts(_positive(context), drawn)
    panels = [
        context.panel("ROC", roc, partial(curve_plots.roc, lines, width)),
        context.panel(
            "Precision–recall", precise, partial(curve_plots.precision_recall, lines, width)
        ),
    ]
    legend = [
        replace(
            context.name(name),
            note=f"AUC {number(c.roc_auc, 3)}, AP {number(c.average_precision, 3)}",
        )
        for name, c in drawn.items()
    ]
    return [Figure(panels, "half", curves_caption(context), legend)]


def _thresholds(context: PageContext) -> list[Item]:
    drawn = {name: each for name, each in context.evaluation[operation].items() if each.sweeps}
    return [*_table(context), _sweeps(context, drawn), _spreads(context, drawn)] if drawn else []


def _table(context: PageContext) -> list[Item]:
    evaluation, aim = context.evaluation, context.evaluation.config.threshold_for
    labelled = context.featured_in(evaluation[class_details])
    points = {n: evaluation[operation][n].point for n in labelled if not evaluation.model(n).runs}
    if not any(point.origin not in (None, "default") for point in points.values()):
        return []
    head = cells.words("Model", "Source", "Threshold")
    text = "A row is flagged where its score is at or above the threshold."
    if aim:
        head.append(Cell("Safe threshold"))
        text += (
            f" The safe threshold reaches {aim.metric} {aim.target:g} on new rows with "
            f"{level(evaluation.config.confidence_level)} confidence; the plain one does so about "
            "half of the time."
        )
        if not (evaluation.design.independent and evaluation.joined):
            text += " None is given here: it needs independent, unweighted rows in memory."
    rows = []
    for name, point in points.items():
        thresholds = (point.threshold, point.safe)[: len(head) - 2]
        values = [Cell(each.text, strong=True) if each else cells.NOTHING for each in thresholds]
        rows.append(Row([context.name(name), Cell(ORIGINS[point.origin]), *values]))
    return [Table(head, rows, text + context.only(), text_columns=2)]


def _sweeps(context: PageContext, drawn: dict[str, Operation]) -> Figure:
    aim = context.evaluation.config.threshold_for
    metrics = [METRIC[name] for name in next(iter(drawn.values())).sweeps]
    # Only scores on one scale can share an axis.
    by_span: dict[tuple[float, float], list[str]] = {}
    for name, each in drawn.items():
        assert each.spread is not None
        by_span.setdefault((each.spread.edges[0], each.spread.edges[-1]), []).append(name)
    size, panels = size_for(len(metrics)), []
    for span, names in by_span.items():
        for metric in metrics:
            target = aim.target if aim and aim.metric == metric.name else None
            sweeps = [(drawn[name].sweeps[metric.name], context.looks[name]) for name in names]
            draw = partial(
                against_threshold, sweeps, span, target, bool(metric.share), WIDTHS[size]
            )
            alt = f"{metric.label} against the threshold, for {', '.join(names)}"
            panels.append(context.panel(metric.label, alt, draw))
    text = "Raising the threshold flags fewer rows: recall falls, and precision tends to rise."
    text += " The dotted line is the target." if aim else ""
    return Figure(panels, size, text + context.drawn_from(), list(map(context.name, drawn)))


def _spreads(context: PageContext, drawn: dict[str, Operation]) -> Figure:
    size, label = size_for(len(drawn)), _positive(context)
    panels = [
        context.panel(
            context.name(name),
            f"Scores of {name} for {quote(label)} rows and for the others",
            partial(
                scores_by_class,
                each.spread,
                label,
                each.drawn_threshold,
                context.looks[name],
                WIDTHS[size],
            ),
        )
        for name, each in drawn.items()
        if each.spread
    ]
    text = (
        f"Scores of {quote(label)} rows and of the others, each on its own scale. Less overlap is "
        "better."
    )
    if any(each.drawn_threshold is not None for each in drawn.values()):
        text += " The dotted line is the threshold."
    return Figure(panels, size, text)


CURVES = SectionBuilder("curves", CURVES_TITLE, _curves)
THRESHOLDS = SectionBuilder("thresholds", "Choosing a threshold", _thresholds)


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
