"""What a binary report shows: curves, each model's threshold, and its errors by kind."""

from dataclasses import replace
from functools import partial

from reportgen.evaluation.results import ModelResult
from reportgen.plots import curves as plots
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
from reportgen.tasks.classification import page
from reportgen.tasks.classification.analyses import changes, class_details
from reportgen.tasks.classification.metrics import METRIC
from reportgen.words import number, quote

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
    roc, precise = page.curves_alt_texts(_positive(context), drawn)
    panels = [
        context.panel("ROC", roc, partial(plots.roc, lines, width)),
        context.panel("Precision–recall", precise, partial(plots.precision_recall, lines, width)),
    ]
    legend = []
    for name, curve in drawn.items():
        areas = f"AUC {number(curve.roc_auc, 3)}, AP {number(curve.average_precision, 3)}"
        legend.append(replace(context.name(name), note=areas))
    return [Figure(panels, "half", page.curves_caption(context), legend)]


def _thresholds(context: PageContext) -> list[Item]:
    operations = context.evaluation[operation]
    drawn = {name: operated for name, operated in operations.items() if operated.sweeps}
    return [*_table(context), _sweeps(context, drawn), _spreads(context, drawn)] if drawn else []


def _table(context: PageContext) -> list[Item]:
    evaluation, aim = context.evaluation, context.evaluation.config.threshold_for
    labelled = context.featured_in(evaluation[class_details])
    points = {n: evaluation[operation][n].point for n in labelled if not evaluation.model(n).runs}
    if not any(point.chosen for point in points.values()):
        return []
    head = cells.words("Model", "Source", "Threshold")
    text = "A row is flagged where its score is at or above the threshold."
    if aim:
        head.append(Cell("Safe threshold"))
        text += (
            f" The safe threshold reaches {aim.metric} {aim.target:g} on new rows with "
            f"{context.confidence} confidence; the plain one does so about "
            "half of the time."
        )
        if not (evaluation.design.independent and evaluation.joined):
            text += " None is given here: it needs independent, unweighted rows in memory."
    rows = []
    for name, point in points.items():
        thresholds = (point.threshold, point.safe)[: len(head) - 2]
        values = [Cell(cut.text, strong=True) if cut else cells.NOTHING for cut in thresholds]
        rows.append(Row([context.name(name), Cell(ORIGINS[point.origin]), *values]))
    return [Table(head, rows, text + context.only(), text_columns=2)]


def _sweeps(context: PageContext, drawn: dict[str, Operation]) -> Figure:
    aim = context.evaluation.config.threshold_for
    metrics = [METRIC[name] for name in next(iter(drawn.values())).sweeps]
    # Only scores on one scale can share an axis.
    by_span: dict[tuple[float, float], list[str]] = {}
    for name, operated in drawn.items():
        assert operated.spread is not None
        edges = operated.spread.edges
        by_span.setdefault((edges[0], edges[-1]), []).append(name)
    size = size_for(len(metrics))
    width, panels = WIDTHS[size], []
    for span, names in by_span.items():
        for metric in metrics:
            target = aim.target if aim and aim.metric == metric.name else None
            sweeps = [(drawn[name].sweeps[metric.name], context.looks[name]) for name in names]
            draw = partial(against_threshold, sweeps, span, target, bool(metric.share), width)
            alt = f"{metric.label} against the threshold, for {', '.join(names)}"
            panels.append(context.panel(metric.label, alt, draw))
    text = "Raising the threshold flags fewer rows: recall falls, and precision tends to rise."
    text += " The dotted line is the target." if aim else ""
    return Figure(panels, size, text + context.drawn_from(), list(map(context.name, drawn)))


def _spreads(context: PageContext, drawn: dict[str, Operation]) -> Figure:
    size, label, panels = size_for(len(drawn)), _positive(context), []
    for name, operated in drawn.items():
        assert operated.spread is not None
        threshold, look = operated.drawn_threshold, context.looks[name]
        draw = partial(scores_by_class, operated.spread, label, threshold, look, WIDTHS[size])
        alt = f"Scores of {name} for {quote(label)} rows and for the others"
        panels.append(context.panel(context.name(name), alt, draw))
    text = f"Scores of {quote(label)} rows and of the others, each on its own scale."
    text += " Less overlap is better."
    if any(operated.drawn_threshold is not None for operated in drawn.values()):
        text += " The dotted line is the threshold."
    return Figure(panels, size, text)


def _cell_names(classes: TwoClasses) -> dict[tuple[int, int], str]:
    positive, negative = classes.positive, classes.negative
    return {
        (positive, positive): "caught",
        (positive, negative): "missed",
        (negative, positive): "false alarm",
        (negative, negative): "cleared",
    }


class BinaryPresenter(page.ClassPresenter):
    calibration = analyses.calibration
    sections = (
        page.confusion_section(_cell_names),
        page.CLASS_TABLE,
        SectionBuilder("curves", page.CURVES_TITLE, _curves),
        SectionBuilder("thresholds", "Choosing a threshold", _thresholds),
        page.calibration_section(calibration, "rows were positive"),
    )

    def count_lines(self, models: list[ModelResult]) -> list[Line]:
        points = {name: operated.point for name, operated in self.evaluation[operation].items()}
        lines = super().count_lines(models)
        if lines and any(point.chosen for point in points.values()):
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
            if operated := self.evaluation[operation].get(model["name"]):
                threshold, safe = operated.point.threshold, operated.point.safe
                model["threshold"] = threshold.value if threshold else None
                model["safe_threshold"] = safe.value if safe else None
                for run in model["runs"]:
                    run["threshold"] = operated.thresholds[run["name"]]
                for fold in model["folds"]:
                    fold["threshold"] = model["threshold"]
