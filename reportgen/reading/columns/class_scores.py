"""Scores with a column a class, or a list in one cell, bound to classes by name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.errors import NeedsSettings
from reportgen.reading.arrow import is_text, matches, to_mask, to_numpy
from reportgen.reading.columns import column_names, samples
from reportgen.reading.columns.column_names import folded
from reportgen.reading.columns.labels import spelling
from reportgen.reading.columns.numbers import PLAIN_NUMBER, missing_as_null
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.table import Column, Table
from reportgen.words import quote_all

_PRINTED_LIST = re.compile(r"\s*(\[|\(|array\(|tensor\()")
# Where a class's name may start or end within a column's. R writes the class 1 as X1.
_WORD_EDGE = re.compile(r"\b|_|(?<=_)|(?<=^X)")
MOST_EDGES = 24


def add_up(table: Table, names: Sequence[str]) -> bool:
    """Whether these columns are the probabilities of one model's classes."""
    matrix = samples.matrix_of(table, names) if len(names) > 1 else None
    return matrix is not None and samples.sum_to_one(matrix)


def named_for_classes(file: ResultFile, *spellings: dict[int, str]) -> dict[int, str]:
    """The family of columns, such as p_cat and p_dog, that names the most classes."""
    exact = {label: index for names in spellings for index, label in names.items()}
    alike: dict[str, set[int]] = defaultdict(set)
    for label, index in exact.items():
        alike[folded(label)].add(index)
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for name in file.unused:
        prefix = column_names.CLASS_PREFIX.match(name)
        suffix = column_names.CLASS_SUFFIX.search(name)
        readings = [("", name)]
        readings += [(prefix[0], name[prefix.end() :])] if prefix else []
        readings += [(suffix[0], name[: suffix.start()])] if suffix else []
        for family, label in readings:
            found, similar = exact.get(spelling(label)), alike[folded(label)]
            is_integer = spelling(label).lstrip("-").isdecimal()
            if found is None and folded(label) and len(similar) == 1 and not is_integer:
                # R turns "very fast" into very.fast, and some frameworks lower the case.
                (found,) = similar
            if found is not None:
                families[family.casefold()][found] = name
    # One bare column that shares a class's name is more likely a feature than a score.
    if len(families[""]) < 2:
        del families[""]
    ranked = sorted(families.values(), key=len, reverse=True)
    if len(ranked) > 1 and len(ranked[0]) == len(ranked[1]):
        likelier = max(ranked[:2], key=lambda family: add_up(file.table, list(family.values())))
        raise NeedsSettings(
            f"In {file.name}, the class scores could be {quote_all(ranked[0].values())} "
            f"or {quote_all(ranked[1].values())}.",
            f"they are {quote_all(likelier.values(), most=3)}",
            {"columns.scores": {spellings[0][index]: name for index, name in likelier.items()}},
        )
    return ranked[0] if ranked else {}


def adding_up_for_classes(file: ResultFile, *spellings: dict[int, str]) -> dict[int, str]:
    """Columns such as X0 and X1, or P(cat) and P(dog), which only their sum shows to be scores."""
    exact = {label.casefold(): index for names in spellings for index, label in names.items()}
    families: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for name in file.unused:
        edges = sorted({0, len(name), *(edge.start() for edge in _WORD_EDGE.finditer(name))})
        for start, end in combinations(edges[-MOST_EDGES:], 2):
            if (found := exact.get(name[start:end].casefold())) is not None:
                families[name[:start], name[end:]][found] = name
    complete = [family for family in families.values() if len(family) == len(spellings[0])]
    complete = [family for family in complete if add_up(file.table, list(family.values()))]
    # One-hot features add up to 1 too.
    scores = [f for f in complete if any(samples.has_fractions(file.table, n) for n in f.values())]
    return scores[0] if len(scores) == 1 else {}


def named_by_position(file: ResultFile, values: list[str]) -> dict[int, str]:
    """mljar's layout with ids added, where the classes 0, 1, 2 are places among the columns."""
    columns = [name for name in file.unused if name.startswith(column_names.POSITIONAL_PREFIX)]
    places = [str(place) for place in range(len(columns))]
    if file.roles.get("actual") != "target" or sorted(places) != sorted(values):
        return {}
    return {values.index(place): name for place, name in zip(places, columns, strict=True)}


def holds_lists(column: Column, whole: bool = False) -> bool:
    """Whether its cells are lists. Printed ones must hold fractions or, with `whole`, numbers."""
    if pa.types.is_nested(column.values.type):
        return True
    first = list(filter(None, column.values[:100].to_pylist())) if is_text(column.values) else []
    # "(0, 5]" is a class that names a range.
    return bool(
        first
        and _PRINTED_LIST.match(first[0])
        and first[0].count("[") == first[0].count("]")
        and re.search(r"\d" if whole else r"\d\.|\de-", first[0])
    )


def to_matrix(column: Column) -> Array:
    """A row of numbers for each cell, which holds a list or a printed array. Blanks are NaN."""
    lists = _split_printed(column) if is_text(column.values) else column.values
    if not hasattr(lists.type, "value_type"):
        raise column.bad_value(0, "is not a list of scores. For one score, use `columns.score`.")
    lengths = np.nan_to_num(to_numpy(pc.list_value_length(lists)))
    present = lengths > 0
    width = int(lengths[present.argmax()])
    if (uneven := present & (lengths != width)).any():
        raise column.bad_value(int(uneven.argmax()), f"does not hold {width} scores as others do.")
    matrix = np.full((len(lengths), max(width, 1)), np.nan)
    try:
        flat = to_numpy(pc.list_flatten(lists).cast(pa.float64()))
    except pa.ArrowException:
        raise column.bad_value(0, "is not a flat list of numbers.") from None
    matrix[present] = flat.reshape(-1, max(width, 1))
    if (infinite := np.isinf(matrix).any(axis=1)).any():
        raise column.bad_value(int(infinite.argmax()), "is not finite. Correct or remove the row.")
    return matrix


def _split_printed(column: Column) -> pa.ChunkedArray:
    text = missing_as_null(pc.utf8_trim_whitespace(column.values.cast(pa.string())))
    wrapping = r"np\.float\d+|array|tensor|dtype=[\w.]+|[\[\](),;]"
    text = pc.utf8_trim_whitespace(pc.replace_substring_regex(text, wrapping, " "))
    readable = matches(text, rf"^(({PLAIN_NUMBER}|nan)(\s+|$))+$") | to_mask(text.is_null())
    if not readable.all():
        raise column.bad_value(
            int(readable.argmin()),
            "is not a whole list of numbers. NumPy cuts long arrays short: save `.tolist()`.",
        )
    return pc.utf8_split_whitespace(text)
