"""Whether the parts of a table are the same rows over again, and which row is which."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.reading.arrow import is_text, to_numpy, whole
from reportgen.reading.columns.column_names import ROW_NUMBERS, counts_attempts, folded
from reportgen.reading.columns.labels import to_labels
from reportgen.reading.columns.samples import has_fractions
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.output_names import read_name
from reportgen.reading.shapes.values import coded, is_plain
from reportgen.reading.table import Table

MOST_COLUMNS_TRIED = 20
FEW_LABELS = 1000
ROWS_COMPARED = 2000
LONGEST_TURN = 10
MANY_VALUES = 30
# So many rows that agree, with values that all differ, are no coincidence.
FEWEST_TELLING = 8
# The share of the rows that must have a key of their own, for rows to be matched by it.
MOSTLY = 0.75
NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Recurrence:
    """`alike` parts have the same actual values, but nothing says which row is which."""

    by: Literal["id", "position", "values", "alike", "nothing"]
    # Each part's rows. By position or by values, they are in step.
    parts: list[Array]
    columns: tuple[str, ...] = ()
    # An id or index that only numbers the file's lines.
    useless_id: str | None = None
    # False where balanced classes could have made different rows look the same.
    certain: bool = True


def recurrence(given: ModelTable, parts: list[Array], by: str) -> Recurrence:
    """`parts` are the rows for each value of the column `by`."""
    table, actual = given.table, given.actual
    index = next((name for name in given.free if folded(name) in ROW_NUMBERS), None)
    named_id = given.usual("id")
    id_name = index if named_id is None else named_id
    table.keep_as_written([by] if named_id is None else [by, named_id])
    table.load(name for name in (id_name, actual) if name is not None)
    target = _codes(table, actual) if actual is not None and is_plain(table, actual) else None
    if id_name is not None and is_plain(table, id_name):
        ids = _codes(table, id_name)
        shared = _shared(ids, parts)
        agreeing = shared if target is None else _shared(_joint(ids, target), parts)
        if shared >= 0.5 and agreeing >= 0.9 * shared:
            return Recurrence("id", parts)
        if given.columns.id is not None:
            return Recurrence("nothing", parts)
    kind, ordered, columns = _without_ids(given, parts, actual, target, {by, id_name})
    if kind == "nothing" and target is None and {*map(len, parts)} == {given.truth_rows}:
        return Recurrence("position", parts, (), id_name)
    if target is None or kind == "values":
        certain = True
    elif kind == "alike":
        counts = np.unique(target[parts[0]], return_counts=True)[1]
        certain = named_id is None and _same_values(target, parts) and counts.min() < counts.max()
    else:
        certain = not _by_design(target[parts[0]])
    if kind == "nothing" or (named_id is not None and not certain):
        return Recurrence("nothing", parts)
    return Recurrence(kind, ordered, columns, id_name, certain)


def has_recurring_rows(given: ModelTable) -> bool:
    """A quick look: whether the first rows' ids, or else their amounts, come again."""
    name = given.usual("id") or given.actual
    if name is None or not is_plain(given.table, name):
        return False
    if name == given.actual and not has_fractions(given.table, name):
        return False
    values = given.table.column(name).values
    values = values.cast(pa.large_string()) if is_text(values) else values
    values = values.cast(pa.float64()) if pa.types.is_floating(values.type) else values
    again = pc.is_in(values, pc.unique(values[:ROWS_COMPARED])[:FEWEST_TELLING])
    return bool(pc.sum(again).as_py() >= 2 * FEWEST_TELLING)


def crossing_repeats(given: ModelTable, names: Iterable[str]) -> Iterator[str]:
    """The columns that have several values by design within one attempt at an item.

    Seeds and settings do. Outputs do not, nor does a column that marks a few retries.
    """
    table, keys = given.table, [given.usual("id"), given.usual("repeat")]
    parts = [_codes(table, name) for name in keys if name is not None and is_plain(table, name)]
    if len(parts) < len(keys):
        return
    rows = given.counting(len(parts[0]))
    item, repeat = (np.unique(codes[rows], return_inverse=True)[1] for codes in parts)
    if not item.any() or _joint(item, repeat).max() + 1 == len(rows):
        return
    counters = [name for name in given.free if counts_attempts(name) and is_plain(table, name)]
    counts = (_codes(table, name)[rows] for name in counters)
    # With more values than an item has rows, it is a text or an id, whatever its name.
    most = np.bincount(item).max()
    attempt = reduce(_joint, (own for own in counts if len(np.unique(own)) <= most), repeat)
    for name in names:
        codes = _codes(table, name)[rows]
        planned = _as_often_for_each(item, _joint(repeat, codes))
        distinct = [len(np.unique(key[planned])) for key in (attempt, _joint(attempt, codes))]
        if planned.mean() >= 0.5 and distinct[1] > distinct[0]:
            yield name


def _as_often_for_each(item: Array, values: Array) -> Array:
    """Which rows have a value that nearly every item has the same number of times."""
    cell = _joint(values, item)
    times = np.bincount(cell)[cell]
    alike = _joint(values, times)
    items = np.bincount(alike)[alike] / times
    return np.isin(values, values[items >= NEARLY_ALL * (item.max() + 1)])


def _without_ids(
    given: ModelTable,
    parts: list[Array],
    actual: str | None,
    target: Array | None,
    skipped: set[str | None],
) -> tuple[Literal["position", "values", "alike", "nothing"], list[Array], tuple[str, ...]]:
    table = given.table
    if target is not None and not _same_values(target, parts):
        # A model may lack a few rows. Aligning them then says so.
        distinct = min(len(np.unique(target[rows])) / len(rows) for rows in parts)
        telling = distinct >= MOSTLY and min(map(len, parts)) >= FEWEST_TELLING
        if (telling and _shared(target, parts) >= 0.9) or _some_repeat(target, parts):
            return "position", parts, ()
        return "alike" if _lack_a_few(target, parts) else "nothing", parts, ()
    if len(set(map(len, parts))) > 1:
        return "nothing", parts, ()
    if target is not None and _in_step(target, parts) and not _by_design(target[parts[0]]):
        return "position", parts, ()
    key, columns = target, [] if actual is None or target is None else [actual]
    others = [n for n in table.names if n not in {actual, *skipped} and table.names.count(n) == 1]
    others = [n for n in others if read_name(n).role in (None, "actual")][:MOST_COLUMNS_TRIED]
    table.load(others)
    for name in filter(lambda name: is_plain(table, name), others):
        joint = _codes(table, name) if key is None else _joint(key, _codes(table, name))
        if _same_values(joint, parts) and _distinct(joint, parts) > _distinct(key, parts):
            key, columns = joint, [*columns, name]
    if key is None:
        return "nothing", parts, ()
    if _distinct(key, parts) >= max(MOSTLY * len(parts[0]), FEWEST_TELLING):
        # Each part follows the order of the first, which may be that of time or of a truth file.
        ranks = np.argsort(np.argsort(key[parts[0]], kind="stable"))
        ordered = [rows[np.argsort(key[rows], kind="stable")][ranks] for rows in parts]
        return "values", ordered, tuple(columns)
    if target is None:
        return "nothing", parts, ()
    if _in_step(key, parts):
        return "position", parts, ()
    # Classes that take turns fall evenly among the values of any column that does so too.
    in_turns = any(np.array_equal(target[n:], target[:-n]) for n in range(1, LONGEST_TURN + 1))
    return "nothing" if in_turns else "alike", parts, ()


def _codes(table: Table, name: str) -> Array:
    """Equal values get equal numbers."""
    column = table.column(name)
    if pa.types.is_floating(column.values.type):
        encoded = whole(pc.dictionary_encode(column.values.cast(pa.float64()), "encode"))
        return to_numpy(encoded.indices).astype(np.int64)
    labels = to_labels(column)
    codes = coded(table, name).codes if len(labels.distinct) <= FEW_LABELS else labels.codes
    return codes.astype(np.int64)


def _joint(first: Array, second: Array) -> Array:
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def _distinct(key: Array | None, parts: list[Array]) -> int:
    return 1 if key is None else len(np.unique(key[parts[0]]))


def _shared(key: Array, parts: list[Array]) -> float:
    """The share of the other parts' rows whose key the largest part has too."""
    largest, *others = sorted(parts, key=len, reverse=True)
    present = np.zeros(key.max() + 1, bool)
    present[key[largest]] = True
    return float(present[key[np.concatenate(others)]].mean())


def _lack_a_few(target: Array, parts: list[Array]) -> bool:
    """Whether each part's classes are the longest part's, in its order, but for a few gaps."""
    longest, *others = (target[rows] for rows in sorted(parts, key=len, reverse=True))
    if min(map(len, others)) < 0.9 * len(longest):
        return False
    for own in (other[:ROWS_COMPARED] for other in others):
        ahead = iter(longest[: round(len(own) / 0.9)].tolist())
        varied = np.count_nonzero(np.diff(own)) >= 2 * FEWEST_TELLING and not _by_design(own)
        if not (varied and all(value in ahead for value in own.tolist())):
            return False
    return True


def _some_repeat(target: Array, parts: list[Array]) -> bool:
    """Whether they have the same many values, some parts several times over, as with seeds."""
    once, *others = sorted(parts, key=len)
    counts = np.bincount(target[once])
    return int(np.count_nonzero(counts)) >= MANY_VALUES and all(
        np.array_equal(np.bincount(target[rows]) * len(once), counts * len(rows)) for rows in others
    )


def _in_step(key: Array, parts: list[Array]) -> bool:
    return all(np.array_equal(key[rows], key[parts[0]]) for rows in parts)


def _same_values(key: Array, parts: list[Array]) -> bool:
    counts = np.bincount(key[parts[0]])
    return all(np.array_equal(np.bincount(key[rows]), counts) for rows in parts)


def _by_design(values: Array) -> bool:
    """Classes that are sorted or that alternate fall alike in any balanced sets of rows."""
    classes = len(np.unique(values))
    if classes >= max(MOSTLY * len(values), FEWEST_TELLING):
        return False
    in_runs = np.count_nonzero(np.diff(values)) < max(classes, FEWEST_TELLING)
    return bool(in_runs or np.array_equal(values[classes:], values[:-classes]))
