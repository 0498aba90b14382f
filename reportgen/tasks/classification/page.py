"""What every classifier adds to the report: its sections, summary lines, terms and JSON fields."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import asdict, astuple, replace
from functools import partial
from typing import ClassVar

import numpy as np

from reportgen.config.thresholds import Costs
from reportgen.evaluation.results import ModelResult
from reportgen.inference.estimate import Estimate
from reportgen.plots.curves import Curve, reliability_diagram
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.formats.json_report import Json, add_changes, count, estimate
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Point, Row, Table
from reportgen.rendering.presenter import Line, Presenter, SectionBuilder
from reportgen.tasks.classification import analyses
from reportgen.tasks.classification.classes import Classes
from reportgen.tasks.classification.metrics import METRIC
from reportgen.tasks.classification.wording import more_or_fewer, whole_gap
from reportgen.words import decimals_for, number, percent, whole

MOST_ROWS = 60
MOST_CLASSES_LISTED = 30
REPORTED_PER_CLASS = ("precision", "recall", "f1")
WEAKEST = 15
ROWS_FOR_ANOTHER_PLACE = (2000, 50_000, 500_000)
CURVES_TITLE = "Across all thresholds"
CONTEXTS = {
    "recall-first": "a miss costs more than a false alarm",
    "precision-first": "a false alarm costs more than a miss",
    "balanced": "misses and false alarms both count",
}
TERMS = [
    Point("Miss.", "A row of the class that is not flagged: a false negative, or Type II error."),
    Point("False alarm.", "A row flagged wrongly: a false positive, or Type I error."),
]


def _class_table(context: PageContext) -> list[Item]:
    evaluation, classes = context.evaluation, context.evaluation.setting
    by_model = evaluation[analyses.class_details]
    best = next((name for name in context.by_interest if name in by_model), None)
    if best is None:
        return []
    shown, caption = list(range(classes.count)), ""
    if len(shown) > MOST_CLASSES_LISTED:
        support = by_model[best].counts.support[shown]
        f1 = np.array([estimate.value or 0 for estimate in by_model[best].estimates["f1"]])[shown]
        positive = np.arange(len(shown)) == classes.positive
        shown = np.lexsort((-support, f1, support == 0, ~positive))[:WEAKEST].tolist()
        caption = f"The {WEAKEST} classes where {best} has the lowest F1; report.json has all. "
    most = min(MOST_ROWS // len(shown), 3 if caption else MOST_ROWS)
    rows = []
    for index in shown:
        for place, (name, details) in enumerate(context.featured_in(by_model, most).items()):
            counts = details.counts
            first = Cell("" if place else classes.names[index], strong=True)
            repeated = place and evaluation.design.paired
            size = Cell("") if repeated else cells.count_cell(counts.support[index])
            *estimates, specificity = (column[index] for column in details.estimates.values())
            places = 2 + bisect_right(ROWS_FOR_ANOTHER_PLACE, counts.support[index])
            values = [cells.estimate_cell(estimate, places) for estimate in estimates]
            # Specificity lies near 1 when there are many classes, and its interval says little.
            values.append(cells.estimate_cell(specificity.alone, max(places, 3)))
            errors = map(cells.count_cell, (counts.fn[index], counts.fp[index]))
            line = [first, Cell(name, model=name), size, *values, *errors]
            rows.append(Row(line, continues=place > 0))
    labels = (METRIC[name].label for name in analyses.PER_CLASS)
    head = cells.words(
        "Class", "Model", context.units.capitalize(), *labels, "Missed", "False alarms"
    )
    caption += "Each class against all the others. "
    caption += cells.intervals_caption(evaluation, (cell for row in rows for cell in row.cells))
    if evaluation.design.folds:
        caption += " All folds are pooled."
    caption += in_production(context, "Counts are of the test rows, and precision and F1 are")
    return [Table(head, rows, caption + context.only(most), text_columns=2)] if rows else []


def _reported_class_table(context: PageContext) -> list[Item]:
    by_model = context.evaluation[analyses.reported_classes]
    labels = list(dict.fromkeys(label for classes in by_model.values() for label in classes))
    rows = []
    for label in labels[:MOST_CLASSES_LISTED]:
        having = {name: classes[label] for name, classes in by_model.items() if label in classes}
        for place, (name, given) in enumerate(having.items()):
            size = cells.count_cell(given["support"]) if "support" in given else cells.NOTHING
            values = (cells.estimate_cell(Estimate(given.get(m)), 2) for m in REPORTED_PER_CLASS)
            first = Cell("" if place else label, strong=True)
            rows.append(Row([first, Cell(name, model=name), size, *values], continues=place > 0))
    metrics = (METRIC[name].label for name in REPORTED_PER_CLASS)
    head = cells.words("Class", "Model", context.units.capitalize(), *metrics)
    caption = "As reported, so with no intervals."
    if len(labels) > MOST_CLASSES_LISTED:
        caption += f" The first {MOST_CLASSES_LISTED} classes; report.json has all."
    return [Table(head, rows, caption, text_columns=2)] if rows else []


def _class_tables(context: PageContext) -> list[Item]:
    return [*_class_table(context), *_reported_class_table(context)]


CLASS_TABLE = SectionBuilder("classes", "Class by class", _class_tables)


def in_production(context: PageContext, subject: str) -> str:
    """For a caption: which of its figures `prevalence` adjusts."""
    return f" {subject} as in production." if context.evaluation.config.prevalence else ""


def curves_caption(context: PageContext) -> str:
    return (
        "Each point of a curve is one threshold, and markers show where each model operates now. "
        f"Higher is better; dotted lines show a model with no skill.{context.drawn_from()}"
    )


def areas_under(curves: dict[str, Curve]) -> tuple[str, str]:
    """For alt texts: the areas under one class's ROC curves, and its precision-recall curves."""
    auc = ", ".join(f"{name} {number(curve.roc_auc, 3)}" for name, curve in curves.items())
    ap = ", ".join(f"{name} {number(curve.average_precision, 3)}" for name, curve in curves.items())
    return f"AUC: {auc}.", f"AP: {ap}."


def calibration_section(analysis: analyses.Calibrations, event: str) -> SectionBuilder:
    """`event` is what the diagram counts, to follow “How often”."""
    build = partial(_calibration, analysis, event)
    return SectionBuilder("calibration", "Can the probabilities be believed?", build)


def _calibration(analysis: analyses.Calibrations, event: str, context: PageContext) -> list[Item]:
    results = context.featured_in(context.evaluation[analysis])
    curves = {name: result.curve for name, result in results.items() if result.curve}
    if not curves:
        return []
    size, panels = size_for(len(curves)), []
    for name, curve in curves.items():
        alt = f"Observed share against stated probability, for {name}"
        draw = partial(reliability_diagram, curve, context.looks[name], WIDTHS[size])
        panels.append(context.panel(context.name(name), alt, draw, f"calibration/{name}"))
    caption = (
        f"How often {event}, at each probability that the model stated. On the diagonal its "
        "probabilities can be believed; below it they are too high."
    )
    caption += in_production(context, "The shares, and the Brier score below, are")
    return [Figure(panels, size, caption + context.drawn_from()), *_brier_table(context, results)]


def _brier_table(context: PageContext, results: dict[str, analyses.Calibration]) -> list[Item]:
    splits = [(name, result.split) for name, result in results.items() if result.split]
    if not splits:
        return []
    places = max(3, decimals_for(max(split.brier for _, split in splits)) + 1)
    rows = []
    for name, split in splits:
        brier = Cell(number(split.brier, places))
        parts = (Cell(number(part, places)) for part in astuple(split))
        rows.append(Row([context.name(name), brier, *parts]))
    head = "Model", "Brier score", "= Miscalibration", "− Discrimination", "+ Uncertainty"
    caption = (
        "A lower Brier score is better. Recalibrating could remove the miscalibration; "
        "discrimination is what the model knows; uncertainty belongs to the data."
    )
    return [Table(cells.words(*head), rows, caption)]


class ClassPresenter(Presenter):
    calibration: ClassVar[analyses.Calibrations]

    @property
    def classes(self) -> Classes:
        classes: Classes = self.evaluation.setting
        return classes

    def facts(self) -> list[str]:
        config, facts = self.evaluation.config, []
        sizes = self.evaluation[analyses.class_sizes]
        if sizes and (positive := self.classes.positive) is not None:
            rows, label = sizes.support[positive], self.classes.label(positive)
            verb, share = "is" if round(rows) == 1 else "are", percent(rows / sizes.support.sum())
            if self.evaluation.design.paired:
                facts.append(f"{whole(rows)} {verb} {self._kind(positive)} ({share})")
            else:
                facts.append(f"the positive class is {label}")
        if sizes and any(m.average == "macro" for m in self.evaluation.choice.shown):
            occurring = np.count_nonzero(sizes.support)
            if occurring < (width := self.classes.count):
                facts.append(f"averages are over the {occurring} of {width} classes that occur")
        if config.costs:
            facts += self.prices(self.classes.costs or config.costs)
        elif aim := config.threshold_for:
            facts.append(f"thresholds aim for {aim.described}")
        elif config.context in CONTEXTS:
            facts.append(CONTEXTS[config.context])
        return facts

    def prices(self, costs: Costs) -> list[str]:
        if costs.by_class:
            return []
        return [f"a miss costs {costs.miss:,.12g} and a false alarm {costs.alarm:,.12g}"]

    def _kind(self, label: int) -> str:
        """A class as it can be said: “fraud”, positive, or class 7."""
        return self.classes.rows_of(label, "").strip().removeprefix("of ")

    def trivial_name(self) -> str:
        sizes = self.evaluation[analyses.class_sizes]
        assert sizes is not None
        return f"always {self._kind(sizes.trivial)}"

    def key_figures(self, model: str) -> list[Cell]:
        by_model, positive = self.evaluation[analyses.class_details], self.classes.positive
        baseline = self.evaluation.baseline
        if not (model in self.evaluation.on_baseline_rows and {model, baseline} <= by_model.keys()):
            return []
        new, old = by_model[model].stated, by_model[baseline].stated
        if positive is None:
            return [change_cell(whole_gap(new.fn.sum(), old.fn.sum()), "errors", new.support.sum())]
        new, old = (counts.map(lambda cell: cell[positive]) for counts in (new, old))
        return [
            change_cell(whole_gap(new.tp, old.tp), "caught", float(new.support)),
            change_cell(whole_gap(new.fp, old.fp), "false alarms", float(new.fp + new.tn)),
        ]

    def count_lines(self, models: list[ModelResult]) -> list[Line]:
        sizes = self.evaluation[analyses.class_sizes]
        by_model = self.evaluation[analyses.class_details]
        if not (sizes and by_model):
            return []
        trivial, positive = sizes.trivial_counts, self.classes.positive
        line = partial(count_line, models)
        if positive is None:
            errors = {name: details.counts.fn.sum() for name, details in by_model.items()}
            return [line("Errors", errors, trivial.fn.sum())]
        missed = {name: details.counts.fn[positive] for name, details in by_model.items()}
        alarms = {name: details.counts.fp[positive] for name, details in by_model.items()}
        return [
            line("Missed", missed, trivial.fn[positive]),
            line("False alarms", alarms, trivial.fp[positive]),
        ]

    def terms(self) -> list[Point]:
        return TERMS if self.classes.names else []

    def add_to_json(self, report: Json) -> None:
        names, positive = self.classes.names, self.classes.positive
        report["classes"] = list(names)
        report["positive"] = names[positive] if names and positive is not None else None
        add_changes(report, self.evaluation[analyses.changes], names)
        for model in report["models"]:
            if details := self.evaluation[analyses.class_details].get(model["name"]):
                model |= _details(details, names)
            elif given := self.evaluation[analyses.reported_classes].get(model["name"]):
                model["per_class"] = {label: _as_reported(own) for label, own in given.items()}
            calibration = self.evaluation[self.calibration].get(model["name"])
            if calibration and calibration.split:
                model["calibration"] = asdict(calibration.split)


def count_line(
    models: list[ModelResult],
    label: str,
    of_models: dict[str, float],
    of_trivial: float,
    note: str = "",
) -> Line:
    shown = {name: cells.count_cell(rows) for name, rows in of_models.items()}
    values = [shown.get(model.name, cells.NOTHING) for model in models]
    return Line(Cell(label, note), [*values, replace(cells.count_cell(of_trivial), muted=True)])


def change_cell(gap: float, what: str, among: float) -> Cell:
    noun = what.removesuffix("s") if abs(round(gap)) == 1 else what
    return Cell(more_or_fewer(gap), f"{noun}, of {whole(among)}")


def _as_reported(given: Mapping[str, float]) -> Json:
    """One class of a classification report, with null for what it does not give."""
    counts: Json = dict.fromkeys(("support", "tp", "fp", "fn", "tn"))
    counts |= {"support": count(given["support"])} if "support" in given else {}
    return counts | {metric: estimate(Estimate(given.get(metric))) for metric in analyses.PER_CLASS}


def _details(details: analyses.ClassDetails, names: tuple[str, ...]) -> Json:
    counts = {cell: getattr(details.counts, cell) for cell in ("support", "tp", "fp", "fn", "tn")}
    per_class = {
        label: {cell: count(values[place]) for cell, values in counts.items()}
        | {metric: estimate(values[place]) for metric, values in details.estimates.items()}
        for place, label in enumerate(names)
    }
    if details.matrix is not None:
        matrix = [list(map(count, row)) for row in details.matrix.tolist()]
        return {"per_class": per_class, "confusion": matrix}
    largest = [
        {"actual": names[pair.actual], "predicted": names[pair.predicted], "rows": count(pair.rows)}
        for pair in details.confusions
    ]
    return {"per_class": per_class, "largest_confusions": largest}
