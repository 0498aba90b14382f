"""The tables under the confusion matrices: how far off the errors are, and what they cost."""

from dataclasses import astuple

from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import Cell, Item, Row, Table
from reportgen.tasks.multiclass import errors
from reportgen.text.phrases import exact
from reportgen.words import decimals_for, number, percent, whole

MODELS_ITEMISED = 3


def _counted_how(context: PageContext, most: int | None = None) -> str:
    design = context.evaluation.design
    how = " Counts are means over seeds." * (design.seeds > 1) + " By weight." * design.weighted
    return how + " All folds are pooled." * bool(design.folds) + context.only(most)


def distance_table(context: PageContext) -> list[Item]:
    rows = [
        Row([context.name(name), *map(cells.count_cell, astuple(distances))])
        for name, distances in context.featured_in(context.evaluation[errors.distances]).items()
    ]
    head = "Model", "Far too low", "One step low", "Right", "One step high", "Far too high"
    caption = f"Predictions against the actual class, in {context.units}. Far is over one step off."
    caption += _counted_how(context)
    return [Table(cells.words(*head), rows, caption, heading="How far off")] if rows else []


def cost_tables(context: PageContext) -> list[Item]:
    if not context.evaluation[errors.bills]:
        return []
    return [_decisions_table(context), *_dearest_table(context)]


def _decisions_table(context: PageContext) -> Table:
    bills, rows = context.featured_in(context.evaluation[errors.bills]), []
    places = max(decimals_for(max(bill.per_row for bill in bills.values())) + 1, 0)
    any_cheapest = any(bill.as_written is not None for bill in bills.values())
    for name, bill in bills.items():
        how = "Its labels, as written" if bill.as_written is None else "The cheapest"
        own = bill.per_row if bill.as_written is None else bill.as_written
        figures = [number(cost, places) for cost in [bill.per_row, own][: 1 + any_cheapest]]
        rows.append(Row([context.name(name), *cells.words(how, *figures)]))
    head = ["Model", "Decisions", f"Cost per {context.unit}"]
    caption = "No model has class probabilities, so labels are priced as written."
    if any_cheapest:
        head.append("With its own labels")
        caption = (
            f"With probabilities, each {context.unit} takes the decision of least expected cost, "
            "and every figure of labels is of those decisions. A model that is run on its "
            "predicted column, or else its likeliest class, has the cost in the last column."
        )
    caption += _counted_how(context)
    return Table(cells.words(*head), rows, caption, text_columns=2, heading="What is priced")


def _dearest_table(context: PageContext) -> list[Item]:
    names, rows = context.evaluation.setting.names, []
    bills = context.featured_in(context.evaluation[errors.bills], MODELS_ITEMISED)
    for name, bill in bills.items():
        for place, charge in enumerate(bill.dearest):
            pair = names[charge.actual], names[charge.decision]
            figures = whole(charge.rows), exact(charge.price), percent(charge.share)
            first = Cell("") if place else context.name(name)
            rows.append(Row([first, *cells.words(*pair, *figures)], continues=place > 0))
    units = context.units.capitalize()
    head = cells.words("Model", "Actual class", "Decision", units, "Price", "Share of its cost")
    caption = "The decisions that cost each model most." + _counted_how(context, MODELS_ITEMISED)
    return [Table(head, rows, caption, 3, "Where the cost comes from")] if rows else []
