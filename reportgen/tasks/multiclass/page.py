"""What a multiclass report shows: curves class by class, and the classes that changed."""

from functools import partial

import numpy as np

from reportgen.evaluation.changes import Change
from reportgen.plots.curves import both
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item
from reportgen.rendering.presenter import SectionBuilder
from reportgen.rendering.sections.changes import changes_table, example_tables
from reportgen.tasks.classification import page
from reportgen.tasks.classification.analyses import changes, class_sizes
from reportgen.tasks.classification.confusion import confusion_section
from reportgen.tasks.multiclass import analyses
from reportgen.words import counted, quote, whole

CLASSES_NAMED = 3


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


class MulticlassPresenter(page.ClassPresenter):
    calibration = analyses.calibration
    sections = (
        confusion_section(),
        page.CLASS_TABLE,
        SectionBuilder("curves", page.CURVES_TITLE, _curves),
        page.calibration_section(calibration, "the likeliest class was right"),
    )

    def facts(self) -> list[str]:
        return [counted(self.classes.width, "class", "classes"), *super().facts()]

    def changes(self, context: PageContext) -> list[Item]:
        changed = self.evaluation[changes]
        table = changes_table(
            context,
            changed,
            ["Classes that gain most", "Classes that lose most", "Fixed", "Broken"],
            lambda change: [
                *(self._changed_most(change, sign) for sign in (1, -1)),
                *(cells.count_cell(side.sum()) for side in (change.fixed, change.broken)),
            ],
            f"Fixed (+): {self.evaluation.baseline} was wrong and this model is right. Broken (−): "
            "the reverse. report.json has every class.",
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
