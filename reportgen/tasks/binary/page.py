"""What a binary report shows: curves, each model's threshold, and its errors by kind."""

from dataclasses import replace
from functools import partial

from reportgen.evaluation.operating_point import ThresholdInUse
from reportgen.evaluation.results import ModelResult
from reportgen.plots import curves as plots
from reportgen.plots.thresholds import against_threshold, gains, scores_by_class
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.formats.json_report import Json
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Point, Row, Table
from reportgen.rendering.presenter import Line, SectionBuilder
from reportgen.rendering.sections.changes import changes_table, example_tables
from reportgen.tasks.binary import analyses
from reportgen.tasks.binary.analyses import Operation, curves, operation
from reportgen.tasks.binary.classes import TwoClasses
from reportgen.tasks.binary.matched_table import matched_records, matched_table
from reportgen.tasks.classification import page
from reportgen.tasks.classification.analyses import changes, class_details, class_sizes
from reportgen.tasks.classification.classes import round_number_of_rows
from reportgen.tasks.classification.confusion import confusion_section
from reportgen.tasks.classification.metrics import METRIC
from reportgen.text.phrases import spoken
from reportgen.words import join, number, quote, whole

ORIGINS = {
    "config": "set in the config",
    "validation": "chosen on validation rows",
    "test": "chosen on the test rows",
    "default": "the default for probabilities",
    "labels": "the file’s own labels",
}
IN_PRODUCTION = Point(
    "In production.",
    "Adjusted to the stated share of positives, taking each class to behave there as in the "
    "test. Precision and F1 in “Class by class”, the curves and calibration are adjusted too. "
    "Counts by class, confusion matrices and “What changed” are of the test rows.",
)


def _positive(context: PageContext) -> str:
    classes = context.evaluation.setting
    return str(classes.names[classes.positive])


def _budget(context: PageContext) -> float | None:
    """As a share of the rows."""
    aim, rows = context.evaluation.config.threshold_for, context.evaluation.rows
    return aim.share_of(rows) if aim and aim.flagged and rows else None


def _curves(context: PageContext) -> list[Item]:
    drawn, width = context.evaluation[curves], WIDTHS["third"]
    if not drawn:
        return []
    lines = [(curve, context.looks[name]) for name, curve in drawn.items()]
    of = f"for {quote(_positive(context))}"
    auc, ap = page.areas_under(drawn)
    roc, precise = (partial(plot, lines, width) for plot in (plots.roc, plots.precision_recall))
    caught = partial(gains, lines, _budget(context), width)
    panels = [
        context.panel("ROC", f"ROC curves {of}", roc, "roc", auc),
        context.panel(
            "Precision–recall", f"Precision–recall curves {of}", precise, "precision_recall", ap
        ),
        context.panel("Gains", f"Recall against the share flagged, {of}", caught, "gains"),
    ]
    legend = []
    for name, curve in drawn.items():
        areas = f"AUC {number(curve.roc_auc, 3)}, AP {number(curve.average_precision, 3)}"
        legend.append(replace(context.name(name), note=areas))
    caption = page.curves_caption(context)
    caption += " The upright line is the budget." if _budget(context) else ""
    caption += page.in_production(context, "Precision and the share flagged are")
    return [Figure(panels, "third", caption, legend)]


def _thresholds(context: PageContext) -> list[Item]:
    operations = context.evaluation[operation]
    drawn = {name: operated for name, operated in operations.items() if operated.sweeps}
    figures = [_sweeps(context, drawn), _spreads(context, drawn)] if drawn else []
    return [*matched_table(context), *(_table(context) if drawn else []), *figures]


def _table(context: PageContext) -> list[Item]:
    evaluation, aim = context.evaluation, context.evaluation.config.threshold_for
    labelled = context.featured_in(evaluation[class_details])
    points = {n: evaluation[operation][n].point for n in labelled if not evaluation.model(n).runs}
    if not any(point.chosen for point in points.values()):
        return []
    head = cells.words("Model", "Source", "Threshold")
    text = f"Each {context.unit} is flagged where its score is at or above the threshold."
    if aim and not aim.flagged:
        head.append(Cell("Safe threshold"))
        text += (
            f" The safe threshold reaches {aim.metric} {aim.target:g} on new rows with "
            f"{context.confidence} confidence; the plain one does so about "
            "half of the time."
        )
        if not (evaluation.design.independent and evaluation.joined):
            text += " None is given here: it needs independent, unweighted rows in memory."
        elif aim.precision and evaluation.config.prevalence:
            text += " None is given here: it needs the test rows’ own share of positives."
    rows = []
    for name, point in points.items():
        thresholds = (point.threshold, point.safe)[: len(head) - 2]
        values = [Cell(cut.text) if cut else cells.NOTHING for cut in thresholds]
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
            panels.append(context.panel(metric.label, alt, draw, f"threshold/{metric.name}"))
    text = "Raising the threshold flags fewer rows: recall falls, and precision tends to rise."
    text += " The dotted line is the target." if aim and not aim.flagged else ""
    text += page.in_production(context, "All but recall are")
    return Figure(panels, size, text + context.drawn_from(), list(map(context.name, drawn)))


def _spreads(context: PageContext, drawn: dict[str, Operation]) -> Figure:
    size, label, panels = size_for(len(drawn)), _positive(context), []
    for name, operated in drawn.items():
        assert operated.spread is not None
        threshold, look = operated.drawn_threshold, context.looks[name]
        draw = partial(scores_by_class, operated.spread, label, threshold, look, WIDTHS[size])
        alt = f"Scores of {name} for {quote(label)} rows and for the others"
        panels.append(context.panel(context.name(name), alt, draw, f"scores/{name}"))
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


def _threshold_cell(in_use: ThresholdInUse | None) -> Cell:
    if in_use is None:
        return cells.NOTHING
    if in_use.threshold:
        return Cell(in_use.threshold.text)
    return Cell("own labels" if in_use.origin == "labels" else "by seed", muted=True)


class BinaryPresenter(page.ClassPresenter):
    calibration = analyses.calibration
    sections = (
        confusion_section(_cell_names),
        page.CLASS_TABLE,
        SectionBuilder("curves", page.CURVES_TITLE, _curves),
        SectionBuilder("thresholds", "Choosing a threshold", _thresholds),
        page.calibration_section(calibration, "rows were positive"),
    )

    def facts(self) -> list[str]:
        prevalence, facts = self.evaluation.config.prevalence, super().facts()
        if prevalence:
            same = [spoken(m) for m in self.evaluation.choice.shown if m.ignores_prevalence]
            which = f"all figures but {join(same)}" if same else "figures"
            share = f"{prevalence * 100:.10g}%"
            facts.insert(1, f"{which} are adjusted to {share} positive, as in production")
        return facts

    def count_lines(self, models: list[ModelResult]) -> list[Line]:
        lines, prevalence = super().count_lines(models), self.evaluation.config.prevalence
        if lines and prevalence:
            lines = self._lines_in_production(models, prevalence)
        thresholds = [_threshold_cell(model.threshold) for model in models]
        return [*lines, Line(Cell("Threshold"), [*thresholds, cells.NOTHING])] if lines else []

    def _lines_in_production(self, models: list[ModelResult], prevalence: float) -> list[Line]:
        rows, sizes = round_number_of_rows(prevalence), self.evaluation[class_sizes]
        details, positive = self.evaluation[class_details].items(), self.classes.positive
        missed = {name: float(each.stated.fn[positive]) for name, each in details}
        alarms = {name: float(each.stated.fp[positive]) for name, each in details}
        flags_all = bool(sizes and sizes.trivial == positive)
        line = partial(page.count_line, models, note=f"per {whole(rows)} in production")
        return [
            line("Missed", missed, 0 if flags_all else rows * prevalence),
            line("False alarms", alarms, rows * (1 - prevalence) if flags_all else 0),
        ]

    def terms(self) -> list[Point]:
        return [*super().terms(), *([IN_PRODUCTION] if self.evaluation.config.prevalence else [])]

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
        report["matched"] = matched_records(self.evaluation)
        if prevalence := self.evaluation.config.prevalence:
            adjusted = [m.name for m in self.evaluation.choice.shown if not m.ignores_prevalence]
            report["prevalence"] = {"production": prevalence, "adjusted": adjusted}
        for model in report["models"]:
            if operated := self.evaluation[operation].get(model["name"]):
                threshold, safe = operated.point.threshold, operated.point.safe
                model["threshold"] = threshold.value if threshold else None
                model["safe_threshold"] = safe.value if safe else None
                for run in model["runs"]:
                    run["threshold"] = operated.thresholds[run["name"]]
                for fold in model["folds"]:
                    fold["threshold"] = model["threshold"]
