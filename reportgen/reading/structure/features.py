"""The columns that `find_slices` searches, and the conditions that each gives."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.data import Condition, preview
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, to_numpy
from reportgen.reading.columns.attributes import as_labels, to_attribute
from reportgen.reading.columns.column_names import ROW_NUMBERS, folded
from reportgen.reading.columns.roles import find_column
from reportgen.reading.parsing import ParsedFile
from reportgen.reading.structure.other_columns import OUTPUT, names_resampling, spaced, used_in_any

MOST_COLUMNS, MOST_CATEGORIES, LONGEST_CATEGORY = 50, 12, 60
CUTS = (0.1, 0.25, 0.5, 0.75, 0.9)
BLANK, OTHER = -1, -2
_ID = re.compile(r"(.* )?(id|uuid|guid)")
# Such as `userid` and `row index`, but also `covid` and `uv index`.
_MAYBE_ID = re.compile(r".*(id|key|index|idx)")
_COMPUTED = re.compile(r"\b(conf(idence)?|entropy|margin|output|label|target|true|truth)\b")


def read_features(files: list[ParsedFile], wanted: bool | list[str]) -> dict[str, pa.Array]:
    """Each as numbers or labels, in the order of these aligned files' rows."""
    holders = _holders(files, wanted) if wanted else {}
    if len(holders) > MOST_COLUMNS:
        raise ReportgenError(
            f"`find_slices` has {len(holders):,} columns to search, more than the limit of "
            f"{MOST_COLUMNS}. Give it a list of them."
        )
    features: dict[str, pa.Array] = {}
    for file in dict.fromkeys(file for own in holders.values() for file in own):
        names = [name for name, own in holders.items() if file in own]
        with suppress(ReportgenError):
            file.source.table.load(names)
        for name in names:
            values = _feature(file, name)
            if file is holders[name][0] and values is not None:
                if wanted is not True or not _counts_rows(name, values):
                    features[name] = values
            elif name in features and not _same(features[name], values):
                del features[name]  # What differs between two models is an output.
        file.source.table.release()
    return features


def _holders(files: list[ParsedFile], wanted: Any) -> dict[str, list[ParsedFile]]:
    """For each column, the file to read it from, and any other model's to check it against."""
    if isinstance(wanted, list):
        found = ((find_column(f.source.table, name), f) for f in files[::-1] for name in wanted)
        return {name: [file] for name, file in found if name is not None}
    sources = [file.source for file in files]
    used = used_in_any(files) | {name for own in sources for name in own.table.reserved}
    holders: dict[str, list[ParsedFile]] = {}
    for name in dict.fromkeys(name for own in sources for name in own.unused if name not in used):
        words = spaced(name)
        if _ID.fullmatch(words) or folded(name) in ROW_NUMBERS or names_resampling(name):
            continue
        first, *others = (file for file in files if name in file.source.table.names)
        # Models in columns of one table share its other columns, whatever those are.
        apart = [f for f in others if f.source.table.origin is not first.source.table.origin]
        if first.source.is_truth:
            holders[name] = [first]
        elif apart or not (OUTPUT.search(words) or _COMPUTED.search(words)):
            holders[name] = [first, *apart[-1:]]
    return holders


def _feature(file: ParsedFile, name: str) -> pa.Array | None:
    """None for lists, and for text with too many values to be categories."""
    try:
        column = file.source.table.column(name)
        if pa.types.is_float64(column.values.type):
            values = from_numpy(to_numpy(column.values))
        else:
            values = to_attribute(column)
    except (ReportgenError, pa.ArrowException):
        return None
    return file.in_step(values)


def _counts_rows(name: str, values: pa.Array) -> bool:
    if not (_MAYBE_ID.fullmatch(spaced(name)) and pa.types.is_floating(values.type)):
        return False
    numbers = preview(to_numpy(values))
    return not (numbers % 1 > 0).any() and len(np.unique(numbers)) > len(numbers) / 10


def _same(one: pa.Array, other: pa.Array | None) -> bool:
    if other is None or one.type != other.type:
        return False
    if pa.types.is_dictionary(one.type):
        return bool(one.dictionary_decode().equals(other.dictionary_decode()))
    ours, theirs = to_numpy(one), to_numpy(other)
    known = preview(ours[np.isfinite(ours)])
    rounding = known.std() / 100 if len(known) else 0
    return bool(np.allclose(ours, theirs, 1e-5, rounding, equal_nan=True))


def conditions_on(name: str, values: pa.Array) -> tuple[list[Condition], Array]:
    """With a code for each row, of which each condition is a range."""
    numbers = to_numpy(values) if pa.types.is_floating(values.type) else None
    if numbers is None or len(np.unique(preview(numbers[~np.isnan(numbers)]))) <= 2:
        conditions, codes = _by_category(name, as_labels(values), numbers is not None)
    else:
        conditions, codes = _by_size(name, numbers)
    if conditions and (codes == BLANK).any():
        conditions.append(Condition(name, "missing", None, BLANK, BLANK))
    return conditions, codes.astype(np.int8)


def _by_category(name: str, values: pa.Array, numeric: bool) -> tuple[list[Condition], Array]:
    labels, inverse = np.unique(values.dictionary.to_pylist(), return_inverse=True)
    places = inverse[to_numpy(values.indices)]
    rows = np.bincount(places, minlength=len(labels))
    free_text = rows @ np.char.str_len(labels) > LONGEST_CATEGORY * rows[labels != ""].sum()
    commonest = [at for at in np.argsort(-rows, kind="stable") if labels[at] and rows[at] > 1]
    recoded, conditions = np.where(labels == "", BLANK, OTHER), []
    for code, place in enumerate([] if free_text else commonest[:MOST_CATEGORIES]):
        recoded[place], label = code, str(labels[place])
        conditions.append(
            Condition(name, "=", _plain(float(label)) if numeric else label, code, code)
        )
    return conditions, recoded[places]


def _by_size(name: str, numbers: Array) -> tuple[list[Condition], Array]:
    known = np.sort(preview(numbers[~np.isnan(numbers)]))
    edges = sorted(set(_round_edges(known)))
    codes = sum((numbers > edge for edge in edges), np.zeros(len(numbers), np.int8))
    conditions = [
        Condition(name, op, _plain(edge), *codes_held)
        for at, edge in enumerate(edges)
        for op, codes_held in (("<=", (0, at)), (">", (at + 1, len(edges))))
    ]
    return conditions, np.where(np.isnan(numbers), BLANK, codes)


def _round_edges(known: Array) -> Iterator[float]:
    """The rows are cut at the very numbers that the sentences give."""
    for cut in CUTS:
        exact = known[min(int(cut * len(known)), known.searchsorted(known[-1]) - 1)]
        tries = np.array([float(f"{exact:.{digits}g}") for digits in range(2, 18)])
        moved = np.abs(known.searchsorted(tries, "right") - known.searchsorted(exact, "right"))
        if np.isfinite(exact):
            yield float(tries[np.argmax(moved <= len(known) / 100)])


def _plain(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
