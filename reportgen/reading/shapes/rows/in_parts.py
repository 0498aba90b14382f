"""On a cluster every row counts, so parts that mix splits or models must not pass in silence."""

from collections import Counter
from collections.abc import Mapping

import pyarrow as pa

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.reading.columns.labels import spelling
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.shapes.long import could_name_models
from reportgen.reading.shapes.rows.splits import MOST_SPLITS, could_mark_splits, splits_of
from reportgen.reading.shapes.rows.unlabelled import PADDING
from reportgen.reading.shapes.values import with_counts
from reportgen.words import quote

REMEDY = "With `scheduler` every row is used, so save only"


def columns_to_count(file: ResultFile, types: Mapping[str, pa.DataType]) -> list[str]:
    names = (name for name in file.spare if could_mark_splits(name) or could_name_models(name))
    return [name for name in names if not pa.types.is_nested(types[name])]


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
    if name not in file.spare or len(counts) < 2:
        return
    by_slice = "or, to pool them, name the column in `slices`."
    splits = set(splits_of(name, counts).values()) if could_mark_splits(name) else set()
    if len(splits) > 1 and len(counts) <= MOST_SPLITS:
        raise ReportgenError(f"{found} {REMEDY} the test rows in this folder {by_slice}")
    if could_name_models(name):
        file.table.notes.append(
            f"{quote(name)} is not taken to name models: with `scheduler`, a folder is one model."
        )
