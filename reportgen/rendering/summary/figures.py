"""Page one's figure: the ranking or the changes from the baseline, and quality against cost."""

from dataclasses import replace
from functools import partial

from reportgen.evaluation.results import Evaluation, ModelResult
from reportgen.evaluation.tracking.history import history
from reportgen.plots import cost, dots
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Figure, Item, Panel, Size, Together
from reportgen.rendering.sections import test_sets
from reportgen.rendering.sections.differences import change_dots, direction
from reportgen.rendering.sections.tracking import history as history_section
from reportgen.rendering.sections.tracking import sweep as sweep_section
from reportgen.rendering.summary import changes
from reportgen.rendering.summary.metrics_table import MOST_MODEL_COLUMNS, MOST_NAMED
from reportgen.text import phrases
from reportgen.words import join

MOST_RANKED = 14
MOST_MEASURES = 3


def build(context: PageContext) -> list[Item]:
    if versions := context.evaluation[history]:
        return [Together(history_section.overview(context, versions))]
    many = len(context.evaluation.models) > MOST_MODEL_COLUMNS
    by_set = test_sets.gap_figure(context)
    if by_set and not (many or _priced(context.evaluation)):
        return by_set
    figure = _many_models(context) if many else _few_models(context)
    return [*sweep_section.overview(context), *by_set, *([figure] if figure.panels else [])]


def _few_models(context: PageContext) -> Figure:
    evaluation, priced = context.evaluation, _priced(context.evaluation)
    own, each = changes.of_reviewed(context), changes.of_each_model(context)
    # The cost plot shows each model too. And a lone row of `own` is one of `each`.
    each = each if each[1:] and not priced else []
    own = own if own[1:] or not each else []
    plotted = [pair for pair in ((own, evaluation.decision.under_review), (each, None)) if pair[0]]
    size: Size = "full" if len(plotted) + len(priced) == 1 else "half"
    height = max(dots.WORDED_PITCH * (max(len(own), len(each)) + 0.2), cost.HEIGHT * bool(priced))
    panels = [changes.panel(context, *pair, WIDTHS[size], height) for pair in plotted]
    panels += [_cost_panel(context, measure, WIDTHS[size], height) for measure in priced]
    caption = changes.caption(context, [*own, *each]) + _unbeaten(evaluation)
    heading = "What would change" if plotted else "Quality against cost"
    return Figure(panels, size, caption, heading=heading)


def _many_models(context: PageContext) -> Figure:
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    best, priced = evaluation.decision.may_be_best, _priced(evaluation)
    values, gaps = _ranked_rows(context)
    if not any(row.dots for row in values):
        return Figure([], "half", "")
    width, height = WIDTHS["half"], dots.PITCH * len(values)
    draw = partial(dots.dot_rows, values, direction(metric), width, zero_line=False, height=height)
    order = f"Best first: {join((row.label for row in values), most=MOST_RANKED)}."
    alt = f"The {phrases.spoken(metric)} of each model"
    panels = [context.panel(metric.label, alt, draw, "ranking", order)]
    # Page one has room for one row of panels, and cost takes the second place if it is given.
    gaps = gaps if any(row.dots for row in gaps) and len(priced) % 2 == 0 else []
    panels += [changes.panel(context, gaps, None, width, height)] if gaps else []
    panels += [_cost_panel(context, measure, width, height) for measure in priced]
    total = len(evaluation.models)
    caption = f"Ranked: {len(values)} of {total} models" if total > len(values) else "All models"
    caption += ", best first."
    if best:
        shaded = f"may be the best ({len(best)} in all)" if best[1:] else "the best"
        caption += f" Shaded: {shaded}."
    if any(dot.interval for row in values for dot in row.dots):
        caption += f" {changes.caption(context, gaps)}"
    caption += cells.shaded_though_worse(evaluation) * bool(gaps)
    legend = [context.name(name) for name in context.deciding_models if name in context.looks]
    legend = [replace(cell, note=cell.note or "under review") for cell in legend]
    return Figure(panels, "half", caption + _unbeaten(evaluation), legend, "How the models rank")


def _ranked_rows(context: PageContext) -> tuple[list[dots.Row], list[dots.Row]]:
    """The deciding metric of those that bear most on the decision, and its change."""
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    best, compared = evaluation.decision.may_be_best, cells.against_baseline(evaluation)
    kept = list(dict.fromkeys([*context.deciding_models, *best, *evaluation.ranking]))[:MOST_RANKED]
    values, gaps = [], []
    for name in filter(kept.__contains__, evaluation.ranking):
        look, comparison = context.look(name), compared.get((name, metric.name))
        row = dots.Row(context.short_names(name), [], "", context.looks.get(name), name in best)
        own = dots.of(evaluation.model(name).metrics[metric.name], look)
        values.append(replace(row, dots=own, note="" if own else "undefined"))
        gap = change_dots(context, comparison, metric) if comparison else []
        at_zero = compared and name == evaluation.baseline
        gaps.append(replace(row, dots=[dots.Dot(look, 0)] if at_zero else gap))
    return values, gaps


def _with_cost(evaluation: Evaluation, measure: str) -> list[ModelResult]:
    metric = evaluation.choice.deciding.name
    scored = (model for model in evaluation.models if model.metrics[metric].value is not None)
    return [model for model in scored if measure in model.measures]


def _priced(evaluation: Evaluation) -> list[str]:
    """The measures to draw."""
    measures = cells.measures_of(evaluation)
    return [measure for measure in measures if _with_cost(evaluation, measure)[1:]][:MOST_MEASURES]


def _unbeaten(evaluation: Evaluation) -> str:
    text = ""
    for measure in _priced(evaluation):
        if unbeaten := evaluation.frontiers.get(measure):
            who = join(unbeaten, "or") + " (dotted line)" * bool(unbeaten[1:])
            if len(unbeaten) > MOST_NAMED:
                who = "the models on the dotted line"
            both = f"on both {phrases.spoken(evaluation.choice.deciding)} and {measure}"
            if len(unbeaten) == len(_with_cost(evaluation, measure)):
                text += f" No model beats another {both}."
            else:
                text += f" Nothing beats {who} {both}."
    return text


def _cost_panel(context: PageContext, measure: str, width: float, height: float) -> Panel:
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    unbeaten = evaluation.frontiers.get(measure, [])
    models = _with_cost(evaluation, measure)
    named = list(dict.fromkeys([*context.deciding_models, *context.by_interest]))
    if len(models) > MOST_NAMED:
        few = unbeaten if len(unbeaten) <= MOST_NAMED else []
        named = list(dict.fromkeys([*context.deciding_models, evaluation.ranking[0], *few]))
    offers = [
        cost.Offer(
            context.short_names(model.name) if model.name in named else "",
            model.measures[measure],
            dot,
            model.name in unbeaten,
        )
        for model in sorted(models, key=lambda m: [*named, m.name].index(m.name))
        for dot in dots.of(model.metrics[metric.name], context.look(model.name))
    ]
    limits = [(rule.min, rule.max) for rule in evaluation.config.require if rule.measure == measure]
    draw = partial(cost.against_cost, offers, limits, (measure, metric.label), width, height)
    title = f"{metric.label} against {measure}"
    return context.panel(title, title, draw, f"cost/{measure}")
