"""On a cluster every row counts, so parts that mix splits or models must not pass in silence."""

from collections import Counter
from collections.abc import Mapping

import pyarrow as pa

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.reading.columns.labels import spelling
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.shapes.long import could_name_models, names_seeds
from reportgen.reading.shapes.rows.splits import (
    MOST_SPLITS,
    could_mark_splits,
    pooling_note,
    split_named,
    splits_of,
)
from reportgen.reading.shapes.rows.unlabelled import PADDING
from reportgen.reading.shapes.values import categories, coded, with_counts
from reportgen.words import quote

MOST_LIKELY_MODELS = 100
REMEDY = "With `scheduler` every row is used, so save only"
TO_POOL = "or, to pool them, name the column in `slices`."


def columns_to_count(file: ResultFile, types: Mapping[str, pa.DataType]) -> list[str]:
    """The columns that may mark splits, models or seeds, by their names or first rows."""
    names = [name for name in file.spare if not pa.types.is_nested(types[name])]
    named = [n for n in names if could_mark_splits(n) or could_name_models(n) or names_seeds(n)]
    worded = categories(file.table, names)
    by_values = [n for n in worded if all(map(split_named, coded(file.table, n).labels))]
    return [
        name
        for name in dict.fromkeys([*named, *by_values])
        if not pa.types.is_floating(types[name])
    ]


def check_unmixed(
    config: Config, file: ResultFile, name: str, values: pa.Array, rows: list[int]
) -> None:
    """`values` are a column's distinct ones in all the parts, and `rows` how many have each."""
    counts: Counter[str] = Counter()
    for value, count in zip(values.to_pylist(), rows, strict=True):
        counts["" if value is None else spelling(str(value))] += int(count)
    found = f"In {file.name}, {quote(name)} has {with_counts(counts)}."
    if name == file.roles.get("actual"):
        others = any(label.startswith("-") and label not in (PADDING, "-1") for label in counts)
        is_class = PADDING in map(spelling, config.labels or ())
        if PADDING in counts and not (others or is_class or len(counts) > MOST_SPLITS):
            raise ReportgenError(
                f"{found} {PADDING} usually marks a row with no label. {REMEDY} the labelled "
                "rows or, if it is a class, list it in `labels`."
            )
    if name not in file.spare:
        return
    splits = splits_of(name, counts) if len(counts) <= MOST_SPLITS else {}
    if len(set(splits.values())) > 1:
        raise ReportgenError(f"{found} {REMEDY} the test rows in this folder {TO_POOL}")
    note = pooling_note(name, counts, splits) if splits else None
    if len(counts) > 1 and (could_name_models(name) or names_seeds(name)):
        # Models that were tested on the same rows have as many each.
        if len(set(counts.values())) == 1 and len(counts) <= MOST_LIKELY_MODELS < counts.total():
            raise ReportgenError(f"{found} {REMEDY} one model’s rows in each folder {TO_POOL}")
        note = f"The values of {quote(name)} are pooled: with `scheduler`, a folder is one model."
    file.table.notes += [note] if note else []
