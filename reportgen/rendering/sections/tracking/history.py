"""The deciding metric over versions, and each step with what changed."""

import re
from functools import partial

from reportgen.evaluation.results import Evaluation
from reportgen.evaluation.tracking.history import History, Step, history
from reportgen.plots.looks import CROWD
from reportgen.plots.tracking.history import Version, over_versions
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Table
from reportgen.text import phrases, tracking
from reportgen.words import counted

MOST_STEPS = 20


def sentences(evaluation: Evaluation) -> list[str]:
    found, level = evaluation[history], evaluation.config.confidence_level
    return tracking.describe_history(found, evaluation.choice.deciding, level) if found else []


def build(context: PageContext) -> list[Item]:
    found = context.evaluation[history]
    return [_table(context, found)] if found else []


def overview(context: PageContext, found: History) -> list[Item]:
    """For page one."""
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    test_sets = {step.model: step.test_set for step in found.steps}
    notes = {
        fall.version: "slowly worse"
        if fall.gradual
        else f"worse at {context.short_names(fall.version)}"
        for fall in found.falls
    }
    versions = [
        Version(
            context.short_names(model.name),
            model.metrics[metric.name],
            test_sets.get(model.name, "same"),
            notes.get(model.name),
        )
        for model in evaluation.models
    ]
    look = context.looks.get(evaluation.candidate, CROWD)
    draw = partial(over_versions, versions, metric.label, look, WIDTHS["full"])
    alt, said = f"The {phrases.spoken(metric)}, version by version", " ".join(sentences(evaluation))
    caption = f" The band is the {context.confidence} interval." * found.tested
    if set(test_sets.values()) - {"same"}:
        caption += " Figures on different test sets are not alike, so no solid line joins them."
    panel = context.panel(None, alt, draw, "history", said)
    return [cells.points([said], "Version by version"), Figure([panel], "full", caption.strip())]


def listed_steps(found: History) -> list[Step]:
    """The latest first. Of many, the notable ones and the most recent."""
    fell = {fall.version for fall in found.falls}
    steps = found.steps[::-1]
    notable = sorted(steps[1:], key=lambda step: (step.model not in fell, step.test_set == "same"))
    kept = {step.model for step in (steps[0], *notable[: MOST_STEPS - 1])}
    return [step for step in steps if step.model in kept]


def _what_changed(context: PageContext, step: Step) -> str:
    shared = counted(step.rows or 0, context.unit, context.units)
    test_set = {"changed": f"test set changed ({shared} in common)", "new": "a new test set"}
    return "; ".join(filter(None, [tracking.params_changed(step), test_set.get(step.test_set)]))


def _change(context: PageContext, step: Step) -> Cell:
    metric, gap = context.evaluation.choice.deciding, step.difference
    if gap.value is None:
        return cells.NOTHING
    shown = partial(phrases.change, metric, gap=gap, sign=True)
    span = "" if gap.low is None or gap.high is None else f"{shown(gap.low)} to {shown(gap.high)}"
    return Cell(shown(gap.value), span, cells.MARKS[step.clear_gain], has_interval=bool(span))


def _table(context: PageContext, found: History) -> Table:
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    places = phrases.decimals(metric, (model.metrics[metric.name] for model in evaluation.models))
    steps, fell = listed_steps(found), {fall.version for fall in found.falls}
    words = {
        "Version": [context.name(step.model) for step in steps],
        "Date": [
            Cell(re.sub(r"T\d\d:.*", "", evaluation.model(s.model).date or "")) for s in steps
        ],
        "What changed": [Cell(_what_changed(context, step)) for step in steps],
    }
    words = {head: column for head, column in words.items() if any(cell.text for cell in column)}
    rows = []
    for step, *texts in zip(steps, *words.values(), strict=True):
        own = cells.estimate_cell(evaluation.model(step.model).metrics[metric.name], places)
        rows.append(Row([*texts, Cell(own.text), _change(context, step)], step.model in fell))
    caption = f"Changes are in {phrases.unit(metric).strip() or 'the metric’s units'}."
    if found.tested:
        caption += (
            f" ▲ and ▼ mark one whose {context.confidence} interval excludes zero, which "
            "retraining alone can cause." + " Shaded: a regression beyond that noise." * bool(fell)
        )
    if len(steps) < len(found.steps):
        caption += f" Shown: {len(steps)} of {len(found.steps)} steps. report.json has all."
    head = cells.words(*words, metric.label, "Against the one before")
    return Table(head, rows, caption, len(words))
