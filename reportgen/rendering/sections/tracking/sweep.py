"""Each parameter against the deciding metric, and the best runs with their settings."""

from functools import partial

import numpy as np

from reportgen.evaluation.results import Evaluation
from reportgen.evaluation.tracking.sweep import Sweep, sweep
from reportgen.inference.tracking.importance import Importance
from reportgen.plots.looks import assign_looks
from reportgen.plots.tracking.sweep import parameter_against_metric
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext, size_for
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Table
from reportgen.text import phrases, tracking
from reportgen.words import setting_digits

MOST_PLOTTED, MOST_COLUMNS, MOST_RUNS = 6, 4, 8
LONGEST_VALUE = 24


def sentences(evaluation: Evaluation) -> list[str]:
    found = evaluation[sweep]
    return [tracking.describe_parameters(found)] if found else []


def build(context: PageContext) -> list[Item]:
    found = context.evaluation[sweep]
    if not (found and found.parameters):
        return []
    metric, level = context.evaluation.choice.deciding, context.evaluation.config.confidence_level
    said = [tracking.describe_parameters(found), tracking.describe_leader(found, metric, level)]
    return [cells.points(said), _figure(context, found), _table(context, found)]


def overview(context: PageContext) -> list[Item]:
    """For page one."""
    said = sentences(context.evaluation)
    return [cells.points(said, "Which parameters matter")] if said else []


def _shown(found: Sweep, most: int) -> list[Importance]:
    return sorted(found.parameters, key=lambda parameter: not parameter.clear)[:most]


def _figure(context: PageContext, found: Sweep) -> Figure:
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    best = set(evaluation.decision.may_be_best) & found.values.keys()
    leading = np.array([name in (best or {found.leader}) for name in found.values])
    shown, values = _shown(found, MOST_PLOTTED), np.array([*found.values.values()])
    size, look, panels = size_for(len(shown)), assign_looks([found.leader], "")[found.leader], []
    for each in shown:
        titles, settings = (each.name, metric.label), found.settings[each.name]
        draw = partial(
            parameter_against_metric, settings, values, leading, titles, look, WIDTHS[size]
        )
        title = Cell(each.name, "matters" if each.clear else "no clear effect")
        alt = f"The {phrases.spoken(metric)} of each run against {each.name}"
        panels.append(context.panel(title, alt, draw, f"sweep/{each.name}"))
    blue = f"the {len(best):,} that may be the best" if len(best) > 1 else "the leader"
    caption = f"Each dot is a run. Blue: {blue}. An effect holds within the range that was tried."
    if len(shown) < len(found.parameters):
        caption += f" Shown: {len(shown)} of {len(found.parameters):,} parameters."
    return Figure(panels, size, caption)


def _setting(value: float | str | None) -> Cell:
    if value is None:
        return Cell("not set", muted=True)
    text = value if isinstance(value, str) else f"{value:.{setting_digits(value, 3)}g}"
    return Cell(text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 1]}…")


def _table(context: PageContext, found: Sweep) -> Table:
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    names = [name for name in evaluation.ranking if name in found.values][:MOST_RUNS]
    estimates = {name: evaluation.model(name).metrics[metric.name] for name in names}
    places, order = phrases.decimals(metric, estimates.values()), list(found.values)
    shown = [each.name for each in _shown(found, MOST_COLUMNS)]
    rows = [
        Row(
            [
                cells.with_index(context.name(name), evaluation.model(name)),
                *(_setting(found.settings[each][order.index(name)]) for each in shown),
                cells.estimate_cell(estimate, places),
            ]
        )
        for name, estimate in estimates.items()
    ]
    head = cells.words("Run", *shown, metric.label)
    return Table(head, rows, "", len(shown) + 1, "The best runs")
