"""What a ranking report adds: the metric against the depth."""

from functools import partial

from reportgen.plots.curves import against_depth
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Figure, Item
from reportgen.rendering.presenter import SectionBuilder
from reportgen.tasks.items.page import ItemPresenter
from reportgen.tasks.ranking.analyses import by_depth


def _depth(context: PageContext) -> list[Item]:
    panels = []
    for curve in context.evaluation[by_depth]:
        lines = [(values, context.looks[name]) for name, values in curve.values.items()]
        draw = partial(against_depth, curve.depths, lines, f"{curve.label}@k", WIDTHS["half"])
        alt = f"{curve.label} of each model, against the number of results"
        panels.append(context.panel(None, alt, draw, f"depth/{curve.label.lower()}"))
    caption = (
        "Each point judges only the first k results. Where lines cross, the better model depends "
        "on how far people read."
    )
    legend = [context.name(model.name) for model in context.featured()]
    return [Figure(panels, "half", caption + context.only(), legend)] if panels else []


class RankingPresenter(ItemPresenter):
    sections = (SectionBuilder("depth", "Further down the list", _depth),)
