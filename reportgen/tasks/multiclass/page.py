"""What a multiclass report shows: its errors, its curves, and the classes that changed."""

from dataclasses import asdict, astuple, replace
from functools import partial

import numpy as np

from reportgen.config.thresholds import Costs
from reportgen.evaluation.changes import Change
from reportgen.evaluation.results import ModelResult
from reportgen.plots.curves import against_depth, both
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats.json_report import Json, count
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item
from reportgen.rendering.presenter import Line, SectionBuilder
from reportgen.rendering.sections.changes import changes_table, example_tables
from reportgen.tasks.classification import page
from reportgen.tasks.classification.analyses import changes, class_sizes
from reportgen.tasks.classification.confusion import confusion_section
from reportgen.tasks.classification.wording import whole_gap
from reportgen.tasks.multiclass import analyses, errors
from reportgen.tasks.multiclass.error_tables import cost_tables, distance_table
from reportgen.tasks.multiclass.metrics.top_k import TopK
from reportgen.text.phrases import exact
from reportgen.words import counted, join, percent, quote, whole

CLASSES_NAMED = 3
CONFUSIONS = confusion_section()


def _curves(context: PageContext) -> list[Item]:
    evaluation, panels = context.evaluation, []
    drawn, sizes = evaluation[analyses.curves], evaluation[class_sizes]
    for label, curves in drawn.items():
        title = evaluation.setting.names[label]
        lines = [(curve, context.looks[name]) for name, curve in curves.items()]
        alt = f"ROC and precision–recall curves for {quote(title)}"
        areas = " ".join(page.curves_alt_texts(title, curves))
        draw = partial(both, lines, WIDTHS["half"])
        panels.append(context.panel(f"Class {title}", alt, draw, f"curves/{title}", areas))
    text = "Each class against the rest: ROC, then precision–recall. "
    text += page.curves_caption(context)
    if sizes and len(drawn) < np.count_nonzero(sizes.support):
        text += " Only the classes that the leader ranks worst are drawn."
    with_curves = {name for curves in drawn.values() for name in curves}
    legend = [context.name(name) for name in evaluation.featured if name in with_curves]
    return [Figure(panels, "half", text, legend)] if panels else []


def _top_k(context: PageContext) -> list[Item]:
    if (found := context.evaluation[analyses.top_k_curves]) is None:
        return []
    depths, curves = found.depths, found.values
    lines = [(values, context.looks[name]) for name, values in curves.items()]
    draw = partial(against_depth, depths, lines, "Top-k accuracy", WIDTHS["half"])
    ends = (f"{name} {percent(own[0])} to {percent(own[-1])}" for name, own in curves.items())
    details = f"From k = 1 to {depths[-1]}: {', '.join(ends)}."
    panel = context.panel(None, "Top-k accuracy against k", draw, "top_k", details)
    caption = (
        "How often the actual class is among the k that a model scores highest. Tied classes "
        "share the credit. Where lines cross, the better model depends on how many are shown."
    )
    caption += " Lines are means over seeds." * (context.evaluation.design.seeds > 1)
    caption += " All folds are pooled." * bool(context.evaluation.design.folds)
    return [Figure([panel], "half", caption + context.only(), list(map(context.name, curves)))]


def _errors(context: PageContext) -> list[Item]:
    return [*CONFUSIONS.build(context), *distance_table(context), *cost_tables(context)]


class MulticlassPresenter(page.ClassPresenter):
    calibration = analyses.calibration
    sections = (
        replace(CONFUSIONS, build=_errors),
        page.CLASS_TABLE,
        SectionBuilder("top_k", "Among the top k", _top_k),
        SectionBuilder("curves", page.CURVES_TITLE, _curves),
        page.calibration_section(calibration, "the likeliest class was right"),
    )

    def facts(self) -> list[str]:
        kind = "ordered " * self.evaluation.config.ordered
        return [counted(self.classes.count, f"{kind}class", f"{kind}classes"), *super().facts()]

    def prices(self, costs: Costs) -> list[str]:
        if not (bills := self.evaluation[errors.bills]):
            return super().prices(costs)
        unit = self.evaluation.config.unit[0]
        facts = ["errors are priced by class" if costs.matrix else "an error costs 1"]
        facts += [f"handing one over costs {exact(costs.abstain)}"] if costs.abstain else []
        as_written = [name for name, bill in bills.items() if bill.as_written is None]
        if len(as_written) == len(bills):
            return [*facts, "labels are priced as written"]
        but = f", except for {join(as_written, most=3)} (no probabilities)" * bool(as_written)
        return [*facts, f"each {unit} takes its cheapest decision{but}"]

    def key_figures(self, model: str) -> list[Cell]:
        usual, pair = super().key_figures(model), (model, self.evaluation.baseline)
        # Errors are of the first guess alone, which a top-k metric does not count.
        if not usual or isinstance(self.evaluation.choice.deciding, TopK):
            return []
        if by_model := self.evaluation[errors.abstentions]:
            new, old = (by_model[name] for name in pair)
            rows = new.answered + new.handed_over
            return [
                page.change_cell(whole_gap(new.wrong, old.wrong), "errors", rows),
                page.change_cell(whole_gap(new.handed_over, old.handed_over), "handed over", rows),
            ]
        if (distances := self.evaluation[errors.distances]) and self.classes.positive is None:
            ours, theirs = (distances[name] for name in pair)
            rows = sum(astuple(ours))
            return [
                page.change_cell(ours.near - theirs.near, "one step off", rows),
                page.change_cell(ours.far - theirs.far, "further off", rows),
            ]
        return usual

    def count_lines(self, models: list[ModelResult]) -> list[Line]:
        if not (by_model := self.evaluation[errors.abstentions]):
            return super().count_lines(models)
        sizes = self.evaluation[class_sizes]
        assert sizes is not None
        rows, hands_over = sizes.support.sum(), sizes.trivial == self.classes.abstain
        handed = {name: own.handed_over for name, own in by_model.items()}
        wrong = {name: own.wrong for name, own in by_model.items()}
        wrong_if_constant = 0 if hands_over else sizes.trivial_counts.fn.sum()
        return [
            page.count_line(models, "Handed over", handed, rows * hands_over),
            page.count_line(models, "Errors", wrong, wrong_if_constant),
        ]

    def add_to_json(self, report: Json) -> None:
        super().add_to_json(report)
        for model in report["models"]:
            if distances := self.evaluation[errors.distances].get(model["name"]):
                model["distances"] = {side: count(rows) for side, rows in asdict(distances).items()}
            if bill := self.evaluation[errors.bills].get(model["name"]):
                cheapest = bill.as_written is not None
                model["decisions"] = "cheapest" if cheapest else "as written"
                model["cost_as_written"] = bill.as_written if cheapest else bill.per_row

    def changes(self, context: PageContext) -> list[Item]:
        changed = self.evaluation[changes]
        handed_over = " Abstaining counts as wrong here." * self.evaluation.config.may_abstain
        table = changes_table(
            context,
            changed,
            ["Classes that gain most", "Classes that lose most", "Fixed", "Broken"],
            lambda change: [
                *(self._changed_most(change, sign) for sign in (1, -1)),
                *(cells.count_cell(side.sum()) for side in (change.fixed, change.broken)),
            ],
            f"Fixed (+): {self.evaluation.baseline} was wrong and this model is right. Broken (−): "
            f"the reverse.{handed_over} report.json has every class.",
            text_columns=3,
        )
        return [*table, *example_tables(context, changed)]

    def _changed_most(self, change: Change, sign: int) -> Cell:
        net = sign * (change.fixed - change.broken)
        named = [
            f"{self.classes.names[i]} (+{whole(change.fixed[i])} −{whole(change.broken[i])})"
            for i in np.argsort(-net, kind="stable")[:CLASSES_NAMED]
            if net[i] > 0
        ]
        return Cell(", ".join(named)) if named else cells.NOTHING
