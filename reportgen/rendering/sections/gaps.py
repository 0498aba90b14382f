"""The gaps between a column's values, and the slices that a search found."""

from reportgen.evaluation.gaps import Gap
from reportgen.evaluation.search import FEWEST_TO_SEARCH, WEAK, WORSE
from reportgen.metrics.metric import Metric
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.page import Cell, Item, Point, Points, Row, Table
from reportgen.text import phrases
from reportgen.words import counted, quote, quote_all, whole

SOUGHT = {WORSE: "is clearly worse than the baseline", WEAK: "is clearly weaker than elsewhere"}


def gaps_table(context: PageContext, column: str, metrics: list[Metric]) -> list[Table]:
    models = context.deciding_models
    found = {
        (gap.metric, gap.model): gap for gap in context.evaluation.gaps if gap.column == column
    }
    rows, small = [], []
    for metric in metrics:
        own = [gap for name in models if (gap := found.get((metric, name))) and gap.between]
        small += [value for gap in own for value in gap.too_small]
        for place, gap in enumerate(own):
            names = [Cell("" if place else metric.label), context.name(gap.model)]
            rows.append(Row([*names, *_figures(gap)], continues=place > 0))
    caption = (
        f"Small figures are {context.confidence} intervals, which allow for the number of pairs. "
        "The ratio is the lowest figure over the highest. A gap in a share is in points."
    )
    if small:
        caption += f" Left out where too small to judge: {quote_all(dict.fromkeys(small), most=5)}."
    head = cells.words("Metric", "Model", "Highest", "Lowest", "Gap", "Ratio")
    return [Table(head, rows, caption, 4, f"Largest gaps by {column}")] if rows else []


def _figures(gap: Gap) -> list[Cell]:
    metric = gap.metric
    ends = [Cell(value, phrases.value(metric, own)) for value, own in gap.between.items()]
    size = gap.gap.mapped(lambda end: end * phrases.scale(metric))
    return [
        *ends,
        cells.estimate_cell(size, phrases.gap_places(metric, gap.gap)),
        cells.estimate_cell(gap.ratio, 2),
    ]


def found_slices(context: PageContext) -> list[Item]:
    evaluation, points = context.evaluation, []
    for found in evaluation.found_slices:
        opening = f"On {quote(found.test_set)}: " if found.test_set else ""
        points.append(Point(opening + found.headline, found.detail))
    points += [Point("", sentence) for sentence in what_was_searched(context)]
    return [Points(points)] if points else []


def what_was_searched(context: PageContext) -> list[str]:
    evaluation, sentences = context.evaluation, []
    searches = evaluation.searches
    for model, kind in dict.fromkeys((each.model, each.kind) for each in searches):
        tried = sum(each.tried for each in searches if (each.model, each.kind) == (model, kind))
        found = sum((f.model, f.kind) == (model, kind) for f in evaluation.found_slices)
        if tried:
            count = f"{counted(tried, 'slice')} tried, {model} {SOUGHT[kind]}"
            sentences.append(f"Of {count} in {whole(found) if found else 'none'}.")
    if searches and not sentences:
        rows = f"{FEWEST_TO_SEARCH} {context.units}"
        return [f"No slice could be searched: it takes other columns, and {rows}."]
    if sampled := max((each.sampled or 0 for each in searches), default=0):
        sentences.append(
            f"The search used a sample of {counted(sampled, *evaluation.config.unit)}."
        )
    if columns := dict.fromkeys(column for each in searches for column in each.columns):
        sentences.append(f"Columns searched: {quote_all(columns, most=50)}.")
    return sentences
