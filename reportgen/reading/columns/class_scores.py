"""Scores with a column a class, or a list in one cell, bound to classes by name."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import is_text, matches, to_mask, to_numpy
from reportgen.reading.columns import column_names
from reportgen.reading.columns.column_names import folded
from reportgen.reading.columns.labels import spelling
from reportgen.reading.columns.numbers import PLAIN_NUMBER, missing_as_null
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.table import Column
from reportgen.words import quote_all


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
        raise ReportgenError(
            f"In {file.name}, the class scores could be {quote_all(ranked[0].values())} "
            f"or {quote_all(ranked[1].values())}. Choose with `columns.scores`."
        )
    return ranked[0] if ranked else {}


def named_by_position(file: ResultFile, values: list[str]) -> dict[int, str]:
    """mljar's layout, where the classes 0, 1, 2 are places among named probability columns."""
    columns = [name for name in file.unused if name.startswith(column_names.POSITIONAL_PREFIX)]
    places = [str(place) for place in range(len(columns))]
    if file.roles.get("actual") != "target" or sorted(places) != sorted(values):
        return {}
    return {values.index(place): name for place, name in zip(places, columns, strict=True)}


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
