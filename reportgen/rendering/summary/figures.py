"""Page one's figures: the ranking or the change from the baseline, and quality against cost."""

from functools import partial

from reportgen.evaluation.results import ModelResult
from reportgen.plots import cost, dots
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Panel, Size
from reportgen.rendering.sections import differences
from reportgen.rendering.summary.metrics_table import MOST_MODEL_COLUMNS, MOST_NAMED
from reportgen.text import phrases
from reportgen.words import agree, join

MOST_RANKED = 14
MOST_MEASURES = 4


def build(context: PageContext) -> list[Item]:
    costs = _costs(context)
    if len(context.evaluation.models) > MOST_MODEL_COLUMNS:
        return [*_ranking(context), *costs]
    # With one measure, its panel and the change in the deciding metric share a row.
    if [len(figure.panels) for figure in costs] == [1]:
        (priced,) = costs
        return [
            Figure(
                [*change.panels, *priced.panels],
                "half",
                f"Left: {change.caption} Right: {priced.caption}",
                priced.legend,
                f"{change.heading}, and its cost",
            )
            for change in differences.figure(context, most_metrics=1, height=cost.HEIGHT)
        ] or [priced]
    return [*differences.figure(context), *costs]


def _ranking(context: PageContext) -> list[Item]:
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    decision, compared = evaluation.decision, cells.against_baseline(evaluation)
    wanted = [*context.deciding_models, *decision.may_be_best, *evaluation.ranking]
    kept = list(dict.fromkeys(wanted))[:MOST_RANKED]
    values, changes = [], []
    for name in filter(kept.__contains__, evaluation.ranking):
        look, comparison = context.look(name), compared.get((name, metric.name))
        row = partial(
            dots.Row,
            context.short_names(name),
            look=context.looks.get(name),
            shaded=name in decision.may_be_best,
        )
        own = dots.of(evaluation.model(name).metrics[metric.name], look)
        values.append(row(own, "" if own else "undefined"))
        gap = differences.change_dots(context, comparison, metric) if comparison else []
        changes.append(
            row([dots.Dot(look, 0)] if compared and name == evaluation.baseline else gap)
        )
    if not any(row.dots for row in values):
        return []
    spoken, plot = phrases.spoken(metric), partial(dots.dot_rows, width=WIDTHS["half"])
    draw = partial(plot, values, values, differences.direction(metric), zero_line=False)
    order = f"Best first: {join((row.label for row in values), most=MOST_RANKED)}."
    panels = [context.panel(metric.label, f"The {spoken} of each model", draw, "ranking", order)]
    caption = "Best first."
    if any(dot.interval for row in values for dot in row.dots):
        caption += f" Lines are {context.confidence} intervals."
    if decision.may_be_best:
        best = len(decision.may_be_best)
        caption += f" Shaded: {f'the {best} that may be the best' if best > 1 else 'the best'}."
    if any(row.dots for row in changes):
        title = Cell(f"Change from {evaluation.baseline}", differences.unit_note(metric))
        band = differences.too_small_to_matter(context, metric)
        draw = partial(
            plot, changes, changes, differences.direction(metric), zero_line=True, band=band
        )
        alt = f"Change in {spoken} from {evaluation.baseline}"
        panels.append(context.panel(title, alt, draw, f"change/{metric.name}"))
        caption += f" {differences.HOLLOW}{differences.BAND * bool(band)}"
    if len(kept) < len(evaluation.models):
        caption += f" Shown: {len(kept)} of {len(evaluation.models)} models; the table has all."
    return [Figure(panels, "half", caption, heading="How the models rank")]


def _costs(context: PageContext) -> list[Figure]:
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    scored = [model for model in evaluation.models if model.metrics[metric.name].value is not None]
    priced = {
        measure: models
        for measure in cells.measures_of(evaluation)
        if (models := [model for model in scored if measure in model.measures])[1:]
    }
    shown = list(priced)[:MOST_MEASURES]
    if not shown:
        return []
    crowded = len(scored) > MOST_MODEL_COLUMNS
    size: Size = "full" if crowded and not shown[1:] else "half"
    panels = [_cost_panel(context, measure, priced[measure], WIDTHS[size]) for measure in shown]
    caption = f"Bars are {context.confidence} intervals."
    for measure in shown:
        if unbeaten := evaluation.frontiers.get(measure):
            who = join(unbeaten, "or") if len(unbeaten) <= MOST_NAMED else f"these {len(unbeaten)}"
            both = f"on both {phrases.spoken(metric)} and {measure}"
            caption += f" {agree(unbeaten, 'Nothing', 'Dotted line: nothing')} beats {who} {both}."
    # A crowded panel has no room to name every model beside its marker.
    legend = [context.name(model.name) for model in context.featured() if crowded]
    return [Figure(panels, size, caption, legend, "Quality against cost")]


def _cost_panel(
    context: PageContext, measure: str, models: list[ModelResult], width: float
) -> Panel:
    evaluation, metric = context.evaluation, context.evaluation.choice.deciding
    unbeaten = evaluation.frontiers.get(measure, [])
    named = list(dict.fromkeys([*context.deciding_models, *context.looks, *unbeaten]))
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
    draw = partial(cost.against_cost, offers, limits, measure, metric.label, width)
    title = f"{metric.label} against {measure}"
    return context.panel(title, title, draw, f"cost/{measure}")
