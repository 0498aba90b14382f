"""The items won and lost: a table, a plot of the differences, and the largest of them."""

from functools import partial

from reportgen.plots.ranked_gaps import sorted_differences
from reportgen.rendering import cells
from reportgen.rendering.context import PageContext
from reportgen.rendering.formats.json_report import Json, count
from reportgen.rendering.page import WIDTHS, Cell, Figure, Item, Row, Size, Table
from reportgen.rendering.presenter import Presenter
from reportgen.rendering.sections.changes import MOST_EXAMPLES
from reportgen.rendering.short_names import Verbatim
from reportgen.tasks.items.changes import ChangedItem, ItemChanges, changes
from reportgen.text import phrases
from reportgen.words import number, whole

LONGEST_SHOWN = 220


class ItemPresenter(Presenter):
    def trivial_name(self) -> str:
        return ""

    def key_figures(self, model: str) -> list[Cell]:
        if (own := self.evaluation[changes].get(model)) is None:
            return []
        units = self.evaluation.config.unit[1]
        return [Cell(whole(own.won), f"{units} won"), Cell(whole(own.lost), f"{units} lost")]

    def changes(self, context: PageContext) -> list[Item]:
        changed = context.featured_in(self.evaluation[changes])
        if not changed:
            return []
        name = next(name for name in context.by_interest if name in changed)
        parts: list[Item] = [_table(context, changed), *_figure(context, changed)]
        for way, items in (
            ("made worse", changed[name].most_lost),
            ("improved", changed[name].most_won),
        ):
            parts += [_examples(context, name, way, items)] if items else []
        return parts

    def add_to_json(self, report: Json) -> None:
        for name, own in self.evaluation[changes].items():
            won, lost = count(own.won), count(own.lost)
            report["changes"].append(
                {
                    "model": name,
                    "against": self.evaluation.baseline,
                    "differ": count(own.won + own.lost),
                }
                | {"fixed": won, "broken": lost, "won": won, "lost": lost, "tied": count(own.tied)}
                | {"spread": own.spread, "by_class": {}}
                | {"fixed_examples": list(map(_record, own.most_won))}
                | {"broken_examples": list(map(_record, own.most_lost))}
            )


def _record(item: ChangedItem) -> Json:
    return {"id": item.id, "baseline": item.before, "predicted": item.after, **item.texts}


def _table(context: PageContext, changed: dict[str, ItemChanges]) -> Table:
    rows = []
    for name, own in changed.items():
        counts = map(cells.count_cell, (own.won, own.lost, own.tied))
        low, median, high = (number(own.spread[key], sign=True) for key in ("p10", "median", "p90"))
        spread = cells.words(median, f"{low} to {high}", number(own.spread["sd"]))
        rows.append(Row([Cell(name, model=name), *counts, *spread]))
    head = cells.words(
        "Model", "Won", "Lost", "Tied", "Median change", "Middle 80%", "Standard deviation"
    )
    evaluation = context.evaluation
    caption = (
        f"{context.units.capitalize()} on which each model’s "
        f"{phrases.spoken(evaluation.choice.deciding)} "
        f"is better or worse than {evaluation.baseline}’s, and the spread of the changes."
    )
    return Table(head, rows, caption + context.only())


def _figure(context: PageContext, changed: dict[str, ItemChanges]) -> list[Item]:
    metric, panels = context.evaluation.choice.deciding, []
    drawn = {name: own.drawn for name, own in changed.items() if own.won or own.lost}
    size: Size = "full" if len(drawn) == 1 else "half"
    ends = [end for own in drawn.values() for end in (own[0], own[-1])]
    for name, own in drawn.items():
        titles = (
            f"Share of {context.units}, in order of the change",
            f"Change in {phrases.spoken(metric)}",
        )
        draw = partial(sorted_differences, own, ends, context.looks[name], titles, WIDTHS[size])
        alt = f"The change from {context.evaluation.baseline} to {name} on each {context.unit}"
        panels.append(context.panel(context.name(name), alt, draw, f"differences/{name}"))
    good = "below" if metric.better == "lower" else "above"
    caption = (
        f"Each bar is one {context.unit}, or stands for its neighbours. Bars {good} zero are wins."
    )
    return [Figure(panels, size, caption)] if panels else []


def _examples(context: PageContext, model: str, way: str, items: list[ChangedItem]) -> Table:
    def shown(text: str) -> str:
        line = " ".join(text.split())
        return line if len(line) <= LONGEST_SHOWN else f"{line[:LONGEST_SHOWN]}…"

    has_text, rows = any(item.texts.get("text") for item in items), []
    for item in items[:MOST_EXAMPLES]:
        answers = (item.texts.get(key, "") for key in ("baseline_answer", "answer"))
        values = (phrases.measured(value) for value in (item.before, item.after))
        both = [
            Cell(value, Verbatim(shown(said))) for value, said in zip(values, answers, strict=True)
        ]
        text = [Cell(Verbatim(shown(item.texts.get("text", ""))))] * has_text
        rows.append(Row([Cell(Verbatim(item.id)), *text, *both]))
    models = (Cell(name, model=name) for name in (context.evaluation.baseline, model))
    head = [*cells.words("Id", *["Text"] * has_text), *models]
    more = "report.json lists more." * (len(items) > MOST_EXAMPLES)
    return Table(head, rows, more, len(head), f"{context.units.capitalize()} that {model} {way}")
