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
from reportgen.tasks.classification.wording import more_or_fewer, whole_gap
from reportgen.tasks.multiclass import analyses, errors
from reportgen.tasks.multiclass.error_tables import cost_tables, distance_table
from reportgen.tasks.multiclass.metrics.top_k import TopK
from reportgen.text.phrases import exact
from reportgen.words import counted, join, percent, quote, whole

CLASSES_NAMED = PRICES_NAMED = 3
CONFUSIONS = confusion_section()


def _curves(context: PageContext) -> list[Item]:
    evaluation, panels = context.evaluation, []
    drawn, sizes = evaluation[analyses.curves], evaluation[class_sizes]
    for label, curves in drawn.items():
        title = evaluation.setting.names[label]
        lines = [(curve, context.looks[name]) for name, curve in curves.items()]
        alt = f"ROC and precision–recall curves for {quote(title)}"
        auc, ap = page.areas_under(curves)
        areas = f"ROC curves for {quote(title)}. {auc} Precision–recall curves. {ap}"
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


def _against(new: float, old: float, what: str) -> Cell:
    if not (round(new) or round(old)):
        return Cell("none", f"{what}, by either model")
    return Cell(more_or_fewer(whole_gap(new, old)), f"{what}: {whole(new)} against {whole(old)}")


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
        facts = [self._error_prices()]
        facts += [f"handing one over costs {exact(costs.abstain)}"] if costs.abstain else []
        as_written = [name for name, bill in bills.items() if bill.as_written is None]
        if len(as_written) == len(bills):
            return [*facts, "labels are priced as written"]
        but = f", except for {join(as_written, most=3)} (no probabilities)" * bool(as_written)
        return [*facts, f"each {unit} takes its cheapest decision{but}"]

    def _taken_for(self, actual: int, decision: int) -> str:
        return f"{self.classes.label(actual)} taken for {self.classes.label(decision)}"

    def _error_prices(self) -> str:
        """The dearest by name, and the rest together."""
        known = self.classes.known
        prices = self.evaluation.setting.prices[:known, :known]
        is_error = ~np.eye(known, dtype=bool)
        pairs, each = np.argwhere(is_error), prices[is_error]
        right = ", and some right answers have a price" * bool(prices.diagonal().any())
        if each.min() == each.max():
            return f"an error costs {exact(each[0])}{right}"
        order = np.argsort(-each, kind="stable")
        named = [at for at in order[:PRICES_NAMED] if each[at] > each.min()]
        low, high = each.min(), each[order[len(named)]]
        said = [f"{self._taken_for(*pairs[at])} costs {exact(each[at])}" for at in named]
        rest = exact(low) if low == high else f"{exact(low)} to {exact(high)}"
        return f"{', '.join(said)}, any other error {rest}{right}"

    def _priced_figures(self, model: str) -> list[Cell]:
        """A count of all errors would hide what became of the dearest."""
        classes, pair = self.evaluation.setting, (model, self.evaluation.baseline)
        new, old = (self.evaluation[errors.bills][name].dearest_errors for name in pair)
        dearest = np.argwhere(classes.dearest_errors)
        what = f"errors that cost {exact(classes.prices[tuple(dearest[0])])}"
        figures = [_against(new, old, what if dearest[1:].size else self._taken_for(*dearest[0]))]
        if by_model := self.evaluation[errors.abstentions]:
            new, old = (by_model[name].handed_over for name in pair)
            figures.append(_against(new, old, "handed over"))
        return figures

    def key_figures(self, model: str) -> list[Cell]:
        usual, pair = super().key_figures(model), (model, self.evaluation.baseline)
        # Errors are of the first guess alone, which a top-k metric does not count.
        if not usual or isinstance(self.evaluation.choice.deciding, TopK):
            return []
        if self.evaluation[errors.bills]:
            return self._priced_figures(model)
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
