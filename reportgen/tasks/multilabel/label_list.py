"""One list of labels for all the files, and what the places in a list of 0 and 1 stand for."""

from collections import defaultdict
from dataclasses import dataclass

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.reading.columns.labels import natural_order, spelling
from reportgen.reading.table import Column
from reportgen.tasks.multilabel.cells import Survey, fields_of, is_spread
from reportgen.words import quote, quote_all

MOST_LABELS = 100_000
PADDING = frozenset({"-1", "-100"})


@dataclass(frozen=True, eq=False)
class Surveyed:
    """A column of actual or predicted labels, and what it holds in all its rows."""

    column: Column
    survey: Survey
    is_actual: bool

    @property
    def positional(self) -> bool:
        return not is_spread(self.column) and self.survey.positional

    @property
    def names(self) -> list[str]:
        """The labels that it names itself."""
        if is_spread(self.column):
            return list(fields_of(self.column))
        return [] if self.positional else sorted(self.survey.items, key=natural_order)

    @property
    def title(self) -> str:
        return f"{quote(self.column.name)} in {self.column.table.name}"


@dataclass(frozen=True)
class LabelList:
    """The labels as the files write them. Those that only predictions hold come last."""

    known: list[str]
    unknown: list[str]
    # What each place stands for in a list of flags or scores, if that is plain.
    by_place: list[str]
    # By table, where its own columns of actual labels say that instead.
    own_orders: dict[str, list[str]]

    @property
    def every(self) -> list[str]:
        return [*self.known, *self.unknown]

    def places_in(self, column: Column) -> list[str]:
        """The label of each place in this column's lists."""
        if column.table.name in self.own_orders:
            return self.own_orders[column.table.name]
        if any(order != self.by_place for order in self.own_orders.values()):
            title = f"{quote(column.name)} in {column.table.name}"
            raise unbound(title, len(self.by_place), self.known)
        return self.by_place


def list_labels(
    config: Config, columns: list[Surveyed], scored: list[str], width: int
) -> LabelList:
    """`scored` have a column of scores, and `width` is that of any list of scores."""
    listed = list(map(spelling, config.labels or ()))
    actuals = [own for own in columns if own.is_actual]
    width = next((own.survey.longest for own in columns if own.positional), width)
    named = list(dict.fromkeys(name for own in actuals for name in own.names))
    spread = any(is_spread(own.column) for own in actuals)
    by_place = _by_place(listed, named, width, spread)
    for own in columns:
        if own.positional and len(by_place) != own.survey.longest:
            raise unbound(own.title, own.survey.longest, listed or by_place or named)
    named = list(dict.fromkeys([*(by_place if width else ()), *named]))
    if listed and (unlisted := sorted(set(named) - set(listed), key=natural_order)):
        problem = f"`labels` lacks {quote_all(unlisted)}, which the actual values have. Add them."
        raise config.mistake(("labels",), problem)
    closed = spread or any(own.positional for own in actuals)
    known = listed or (named if closed else sorted({*named, *scored}, key=natural_order))
    if not named:
        raise ReportgenError(f"No row of {actuals[0].title} has a label. Check the column.")
    for own in columns:
        _check_suits(own, known, named if closed else None)
    predicted = {name for own in columns for name in own.names}
    strays = sorted(predicted - set(known), key=natural_order)
    in_columns = [own for own in actuals if is_spread(own.column) and not listed]
    labels = LabelList(known, strays, by_place, {o.column.table.name: o.names for o in in_columns})
    _check_spellings(labels.every, listed)
    return labels


def _by_place(listed: list[str], named: list[str], width: int, spread: bool) -> list[str]:
    numbers = list(map(str, range(width)))
    if listed:
        return numbers if set(listed) == set(numbers) else listed
    if spread:
        return named
    return numbers if set(named) <= set(numbers) else []


def unbound(title: str, width: int, labels: list[str]) -> ReportgenError:
    return ReportgenError(
        f"{title} has {width:,} values a row, and it is not plain which of the {len(labels):,} "
        f"labels ({quote_all(labels, most=4)}) each is for. List the labels in that order in "
        "`labels`, one for each value."
    )


def _check_suits(own: Surveyed, known: list[str], flagged: list[str] | None) -> None:
    """`flagged` are the labels that the actual values say yes or no to, if they are not lists."""
    names = set(own.names)
    if names and names.isdisjoint(known):
        raise ReportgenError(
            f"{own.title} has the labels {quote_all(own.names, most=4)}, and the actual values "
            f"have {quote_all(known, most=4)}. Write them alike or, to name the places in a list "
            "of 0 and 1, give `labels`."
        )
    if not is_spread(own.column):
        return
    if lacking := [name for name in known if name not in names]:
        raise ReportgenError(
            f"{own.column.table.name} has a column for some labels, but not for "
            f"{quote_all(lacking)}. Give one for every label."
        )
    if flagged and (extra := [name for name in own.names if name not in flagged]):
        raise ReportgenError(
            f"{own.column.table.name} predicts {quote_all(extra)}, for which there are no actual "
            "values. Add them, or remove those columns."
        )


def _check_spellings(labels: list[str], listed: list[str]) -> None:
    if len(labels) > MOST_LABELS:
        raise ReportgenError(
            f"{len(labels):,} labels are more than the limit of {MOST_LABELS:,}. Check that the "
            "right columns are named."
        )
    if padding := sorted(PADDING.intersection(labels) - set(listed)):
        raise ReportgenError(
            f"{quote(padding[0])} is among the labels, and usually means that there is none. "
            "Remove it from lists of ids, write it as 0 in lists of flags or, if it is a label, "
            "list all the labels in `labels`."
        )
    alike = defaultdict(list)
    for label in labels:
        alike[label.casefold()].append(label)
    for twins in alike.values():
        if len(twins) > 1 and not set(twins) <= set(listed):
            raise ReportgenError(
                f"The labels {quote_all(twins)} differ only in letter case. Write them alike or, "
                "if they are different labels, list all the labels in `labels`."
            )
