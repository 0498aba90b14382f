"""The gap on each test set, the table of models by sets, and the sets that bear on the decision."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from reportgen.evaluation.results import Estimates, Evaluation
from reportgen.evaluation.test_sets.claims import Claims, claims
from reportgen.metrics.metric import Metric
from reportgen.plots import dots
from reportgen.plots.ranked_gaps import ranked_gaps
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Mark, Row, Table, Together
from reportgen.rendering.presenter import Presenter
from reportgen.rendering.sections.differences import (
    change_dots,
    direction,
    explain_hollow,
    in_words,
    unit_note,
)
from reportgen.text import phrases
from reportgen.words import counted, percent

MOST_NAMED, MOST_LISTED, MOST_MODELS, MOST_IN_DETAIL = 12, 24, 5, 2


def gap_figure(context: PageContext) -> list[Item]:
    evaluation, found = context.evaluation, context.evaluation[claims]
    if found is None or found.on_average.gain.value is None:
        return []
    metric, many = evaluation.choice.deciding, len(found.by_test_set) > MOST_NAMED
    worded = len(found.by_test_set) <= MOST_NAMED / 2
    each = {
        name: change_dots(context, own, metric, worded) for name, own in found.by_test_set.items()
    }
    if not found.has_rows:
        each = {name: [replace(dot, hollow=False) for dot in own] for name, own in each.items()}
    rows = [dots.Row(name, own, "" if own else "undefined") for name, own in each.items()]
    mean = dots.Row("Mean", change_dots(context, found.on_average, metric, worded), shaded=True)
    spoken, baseline = phrases.spoken(metric.in_units), evaluation.baseline
    if many:
        label = f"{metric.better} is better" if metric.better in ("higher", "lower") else ""
        draw = partial(ranked_gaps, rows, mean, label, WIDTHS["full"], metric.relative)
        caption = "Each dot is a test set, in order of the change. The band is the mean’s interval."
    else:
        draw = partial(dots.dot_rows, [*rows, mean], direction(metric), WIDTHS["full"], True)
        caption = ""
    caption += f" Lines are {context.confidence} intervals." * (found.has_rows or not many)
    caption += explain_hollow([*rows, mean])
    title = Cell(f"{found.model}, change in {spoken} from {baseline}", unit_note(metric))
    alt = f"Change in {spoken} from {baseline} to {found.model}, on each test set"
    panel = context.panel(title, alt, draw, "test_sets", in_words(rows))
    return [Figure([panel], "full", caption.strip(), heading="Test set by test set")]


def bearing_on_decision(evaluation: Evaluation) -> list[str]:
    """The sets with a clear loss, an unmet requirement, or a slice that stands in the way."""
    found, decision = evaluation[claims], evaluation.decision
    unmet = (result.test_set for result in evaluation.requirements if result.blocks)
    slices = (loss.part.test_set for loss in decision.slice_losses)
    names = [*unmet, *(found.losses if found else ()), *slices]
    return list(dict.fromkeys(filter(None, names)))


def _listed(evaluation: Evaluation, found: Claims | None) -> list[str]:
    """Of many: those that bear on the decision, then the largest changes either way."""
    names = list(evaluation.test_sets)
    gains = {n: own.gain.value or 0 for n, own in found.by_test_set.items()} if found else {}
    ranked = sorted(gains, key=gains.__getitem__)
    in_turn = [name for pair in zip(ranked, reversed(ranked), strict=True) for name in pair]
    lacking = found.lacking if found else []
    kept = list(dict.fromkeys([*bearing_on_decision(evaluation), *lacking, *in_turn, *names]))
    if len(names) <= MOST_LISTED:
        return names
    return sorted(kept[:MOST_LISTED], key=lambda name: gains.get(name, 0))


def table(context: PageContext) -> Table:
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    models, found = context.featured(MOST_MODELS), evaluation[claims]
    names, weights, rows = _listed(evaluation, found), evaluation.weights, []
    uneven = len(set(weights.values())) > 1
    for name in names:
        own = evaluation.test_sets[name]
        figures = {model.name: model.metrics[metric.name] for model in own.models}
        compared = cells.against_baseline(own) if own.baseline == evaluation.baseline else {}
        values = [
            _cell(
                metric.in_units, figures, m.name, cells.mark_of(compared.get((m.name, metric.name)))
            )
            for m in models
        ]
        entry = (evaluation.config.test_sets or {}).get(name)
        notes = [
            entry and entry.description,
            own.rows and counted(own.rows, *evaluation.config.unit),
        ]
        if name not in weights or uneven:
            share = weights.get(name, 0) / sum(weights.values())
            notes.append(f"weight {percent(share)}" if share else "not in the mean")
        rows.append(Row([Cell(name, " · ".join(map(str, filter(None, notes)))), *values]))
    means = [model.metrics[metric.name] for model in models]
    compared, places = cells.against_baseline(evaluation), phrases.decimals(metric, means)
    marks = (cells.mark_of(compared.get((model.name, metric.name))) for model in models)
    label = Cell("Mean ratio" if metric.relative else "Mean", strong=True)
    rows.append(Row([label, *map(cells.estimate_cell, means, [places] * len(means), marks)], True))
    shown = [cell for row in rows for cell in row.cells]
    caption = f"The {phrases.spoken(metric.in_units)} on each test set. "
    caption += cells.intervals_caption(evaluation, shown)
    caption += " – means not tested, or undefined." * (cells.NOTHING in shown)
    if len(names) < len(evaluation.test_sets):
        caption += f" Shown: {len(names)} of {len(evaluation.test_sets):,} sets: the largest"
        caption += " changes either way, from worst to best."
    caption += f"{context.only(MOST_MODELS)} report.json has every set and metric."
    return Table([Cell("Test set"), *(context.name(model.name) for model in models)], rows, caption)


def _cell(metric: Metric, figures: Estimates, model: str, mark: Mark | None) -> Cell:
    """A failed run's huge error takes no decimals from its neighbours."""
    own, places = figures.get(model), phrases.decimals(metric, figures.values())
    huge = own and abs(own.value or 0) > 10.0 ** (5 - places)
    return cells.estimate_cell(own, 0 if huge else places, mark)


def in_detail(context: PageContext, presenters: Mapping[str, Presenter]) -> list[Item]:
    """The task's own sections, for the sets that bear on the decision."""
    evaluation, parts = context.evaluation, []
    wanted = evaluation.config.sections
    for name in bearing_on_decision(evaluation)[:MOST_IN_DETAIL]:
        inside = context.within(name)
        for section in presenters[name].sections:
            if wanted is None or section.key in wanted:
                parts += under(f"{name}: {section.title}", section.build(inside))
    return parts


def under(heading: str, parts: list[Item]) -> list[Item]:
    """With a heading that says which test set they are about."""
    if not parts:
        return []
    first, *others = parts
    if isinstance(first, Together):
        return [replace(first, parts=under(heading, first.parts)), *others]
    return [replace(first, heading=" · ".join(filter(None, [heading, first.heading]))), *others]
