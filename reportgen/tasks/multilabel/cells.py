"""A column's cells as lists of items: stored, printed, joined by a separator, or spread out."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.processes import GLOBAL_SETTINGS
from reportgen.reading.arrow import is_text, matches, to_mask, to_numpy, whole
from reportgen.reading.columns.labels import COULD_BE_A_WORD, is_number, spelling, to_labels
from reportgen.reading.columns.numbers import MISSING
from reportgen.reading.shapes.views import with_column, without_columns
from reportgen.reading.table import Column, Table
from reportgen.tasks.multilabel.sets import Lists

YES, NO = frozenset({"1", "true", "yes"}), frozenset({"0", "false", "no"})
# The first that a column holds divides its labels, whose names may hold the later ones.
SEPARATORS = "|;, "
NOT_A_LABEL = MISSING - COULD_BE_A_WORD
FIRST_ROWS = 200
_PRINTED = re.compile(
    r"(?:(?:array|tensor|frozenset|list)\()?(?:\[(.*)\]|\{(.*)\})(?:,\s*dtype=.*)?\)?"
    r"|(?:set|frozenset)?\((.*)\)",
    re.DOTALL,
)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = re.compile(rf"\s*(?:np\.\w+\(({_QUOTED}|[^)]*)\)|({_QUOTED})|([^,\s][^,]*))")


@dataclass(frozen=True)
class Survey:
    """What a column's lists hold. Those of any parts add up to the whole's."""

    items: frozenset[str]
    lengths: frozenset[int]
    # Whether some list has an item twice.
    repeats: bool

    def __add__(self, other: "Survey") -> "Survey":
        repeats = self.repeats or other.repeats
        return Survey(self.items | other.items, self.lengths | other.lengths, repeats)

    @property
    def longest(self) -> int:
        return max(self.lengths, default=0)

    @property
    def numeric(self) -> bool:
        return all(map(is_number, self.items))

    @property
    def only_flags(self) -> bool:
        return {item.lower() for item in self.items} <= YES | NO

    @property
    def positional(self) -> bool:
        """Whether a list has a place for every label, as [0, 1, 0] has, and not their names."""
        even = len(self.lengths) == 1 and self.longest > 1
        if self.only_flags:
            return even or self.repeats
        # Ids that recur within rows, beside 0 and 1, are rather flags with a fault in them.
        return self.numeric and self.repeats and {"0", "1"} <= self.items and len(self.items) < 5


@dataclass(frozen=True, eq=False)
class Cells:
    """Each row's list, as places in `items`."""

    column: Column
    items: list[str]
    lists: Lists
    blank: Array

    @cached_property
    def survey(self) -> Survey:
        lengths = np.unique(self.lists.sizes[~self.blank]).tolist()
        repeats = len(self.lists.as_sets().values) < len(self.lists.values)
        return Survey(frozenset(self.items), frozenset(lengths), repeats)

    def flagged(self, names: list[str]) -> "Cells":
        """Of positional lists: the names of the places that hold 1."""
        sizes, column = self.lists.sizes, self.column
        if (uneven := ~self.blank & (sizes != len(names))).any():
            problem = f"does not have a 0 or 1 for each of the {len(names):,} labels. Correct it."
            raise column.bad_value(int(uneven.argmax()), problem)
        lowered = [item.lower() for item in self.items]
        yes, no = (np.array([i in side for i in lowered], bool) for side in (YES, NO))
        if (other := ~(yes | no)[self.lists.values]).any():
            problem = "holds more than 0 and 1. Write each label as one of them."
            raise column.bad_value(self.lists.rows[other.argmax()], problem)
        places = Lists(sizes, np.arange(sizes.sum()) % len(names))
        return Cells(column, names, places.where(yes[self.lists.values]), self.blank)

    def first_row(self, item: str) -> int:
        return int(self.lists.rows[np.argmax(self.lists.values == self.items.index(item))])


def first_rows(column: Column) -> Column:
    return replace(column, values=column.values[:FIRST_ROWS])


def is_spread(column: Column) -> bool:
    """Whether it stands for a column a label."""
    return bool(pa.types.is_struct(column.values.type))


def fields_of(column: Column) -> dict[str, Column]:
    """Of one that is spread: each label's own column."""
    fields = zip(column.values.type, column.values.flatten(), strict=True)
    return {
        field.name: Column(column.table, field.metadata[b"column"].decode(), values)
        for field, values in fields
    }


def with_spread(
    table: Table, name: str, by_label: Mapping[str, tuple[str, pa.Array]], hidden: set[str]
) -> Table:
    """With a spread column in place of the `hidden`. A label has its column's name, and values."""
    fields = [
        pa.field(label, values.type, metadata={"column": column})
        for label, (column, values) in by_label.items()
    ]
    spread = pa.StructArray.from_arrays([values for _, values in by_label.values()], fields=fields)
    table = with_column(without_columns(table, hidden), name, spread)
    return replace(table, first_column=[n for n in table.first_column if n in table.names])


def is_printed(column: Column) -> bool:
    """Whether its cells are lists as Python, NumPy, JSON or a database writes them."""
    if not is_text(column.values):
        return False
    first = (cell.strip() for cell in pc.unique(column.values)[:FIRST_ROWS].drop_null().to_pylist())
    printed = [bool(_PRINTED.fullmatch(cell)) for cell in first if cell.lower() not in MISSING]
    return any(printed) and 2 * sum(printed) >= len(printed)


def is_joined(column: Column) -> bool:
    return not (pa.types.is_nested(column.values.type) or is_printed(column))


def separator_of(column: Column, known: Collection[str] = ()) -> str | None:
    """The first that some cell holds, and no `known` label does."""
    text = pc.utf8_trim_whitespace(pc.unique(column.values).cast(pa.string()))
    free = (each for each in SEPARATORS if not any(each in name for name in known))
    return next((each for each in free if matches(text, f"[{each}]").any()), None)


def read_cells(column: Column, known: Collection[str] = ()) -> Cells:
    if is_spread(column):
        return _spread(column)
    if pa.types.is_nested(column.values.type):
        return _stored(column)
    if is_printed(column):
        return _of_text(column, _printed_items)
    separator = separator_of(column, known)
    return _of_text(column, lambda cell: _joined_items(cell, separator))


def _spread(column: Column) -> Cells:
    fields = fields_of(column)
    matrix = np.zeros((len(column.values), len(fields)), bool)
    blank = np.zeros(len(matrix), bool)
    for place, field in enumerate(fields.values()):
        coded = to_labels(field)
        written = np.array([label.lower() for label in coded.labels], object)
        yes, no, missing = (np.isin(written, list(side)) for side in (YES, NO, MISSING))
        if (other := ~(yes | no | missing)[coded.codes]).any():
            raise field.bad_value(int(other.argmax()), "is neither 0 nor 1. Write one of them.")
        matrix[:, place] = yes[coded.codes]
        blank |= missing[coded.codes]
    return Cells(column, list(fields), Lists.of_matrix(matrix), blank)


def _stored(column: Column) -> Cells:
    values = column.values
    if not hasattr(values.type, "value_type") or pa.types.is_nested(values.type.value_type):
        raise column.bad_value(0, "is not a flat list of labels. Save one list a row.")
    sizes = np.nan_to_num(to_numpy(pc.list_value_length(values))).astype(np.int64)
    flat = pa.chunked_array([whole(pc.list_flatten(values))])
    if not len(flat):
        return Cells(column, [], Lists(sizes, np.zeros(0, int)), to_mask(values.is_null()))
    coded = to_labels(replace(column, values=flat))
    return _cells(column, coded.labels, Lists(sizes, coded.codes), to_mask(values.is_null()))


def _of_text(column: Column, split: Callable[[str], list[str] | None]) -> Cells:
    """Each different cell is split once, into its items or None for a missing value."""
    coded = to_labels(column)
    places: dict[str, int] = {}
    sizes, values = np.zeros(len(coded.distinct), np.int64), []
    blank = np.zeros(len(sizes), bool)
    for index, cell in enumerate(coded.distinct.to_pylist()):
        try:
            items = split("" if cell is None or cell != cell else str(cell).strip())
        except ValueError as error:
            raise column.bad_value(int(np.argmax(coded.codes == index)), str(error)) from None
        blank[index], sizes[index] = items is None, len(items or ())
        values += [places.setdefault(item, len(places)) for item in items or ()]
    lists = Lists(sizes, np.array(values, np.int32)).take(coded.codes)
    return _cells(column, list(map(spelling, places)), lists, blank[coded.codes])


def _cells(column: Column, written: list[str], lists: Lists, blank: Array) -> Cells:
    """With each spelling once. A missing value within a list makes its row blank."""
    items = [item for item in dict.fromkeys(written) if item.lower() not in NOT_A_LABEL]
    places = {item: place for place, item in enumerate(items)}
    values = np.array([places.get(item, -1) for item in written], np.int32)[lists.values]
    lists = Lists(lists.sizes, values)
    if (values < 0).any():
        blank = blank | (lists.where(values < 0).sizes > 0)
        lists = lists.where(~blank[lists.rows])
    return Cells(column, items, lists, blank)


def _joined_items(cell: str, separator: str | None) -> list[str] | None:
    """An empty cell has no label."""
    if cell and cell.lower() in MISSING - {"none"}:
        return None
    if _PRINTED.fullmatch(cell) and cell[0] == "[":
        raise ValueError("is in brackets, and other cells are not. Write all alike.")
    return [item for item in (cell.split(separator) if separator else [cell]) if item.strip()]


def _printed_items(cell: str) -> list[str] | None:
    if cell.lower() in MISSING:
        return None
    if not (found := _PRINTED.fullmatch(cell)):
        raise ValueError("is not a whole list, as other cells are. Write no label as [].")
    inside = found[found.lastindex or 0]
    words = inside.replace(",", " ").split()
    if all(is_number(word) or word in ("True", "False", "nan") for word in words):
        return words
    items = ["".join(groups).strip() for groups in _ITEM.findall(inside)]
    if any(item.startswith("...") or " ... " in item for item in items if item[:1] not in "'\""):
        raise ValueError("is cut short, as NumPy prints long arrays. Save `.tolist()`.")
    if any(item[:1] in "[{:" for item in items if item):
        raise ValueError("is not a flat list of labels. Save one list a row.")
    # Python prints a missing value as None, and a name in quotes.
    quoted = "'" in inside
    return ["" if quoted and item == "None" else _unquoted(item) for item in items]


def _unquoted(item: str) -> str:
    if len(item) < 2 or item[0] not in "'\"" or item[-1] != item[0]:
        return item
    if "\\" in item:
        with GLOBAL_SETTINGS, warnings.catch_warnings(action="ignore"):
            for read in (json.loads, ast.literal_eval):
                with suppress(ValueError, SyntaxError):
                    return str(read(item))
    return item[1:-1]
