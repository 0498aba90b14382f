"""Columns that were given no role, but look as if they should have one."""

import re
from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import ReportgenError
from reportgen.reading.arrow import whole
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import setting_for
from reportgen.reading.table import Table
from reportgen.words import quote, quote_all

LIKE_AN_ID = re.compile(
    r"(?i:(^|[\W_])(u?u?id|key|idx|index|no|number|name|file|filename|path|url))$|[a-z]I[dD]$"
)
LIKE_A_SCORE = re.compile(r"prob|score|logit|^p[\W_]?\d+$", re.IGNORECASE)


def check_unused_ids(files: list[ResultFile]) -> None:
    """Files sorted by actual value agree row by row, though their rows are different ones."""
    if all(file.has("id") and not file.only_row_numbers for file in files):
        return
    holders: dict[str, dict[Table, None]] = defaultdict(dict)
    for file in files:
        for name in filter(LIKE_AN_ID.search, file.unused):
            holders[name][file.table] = None
    for name, (first, *others) in holders.items():
        for other in others:
            if _reordered(_texts(first, name), _texts(other, name)):
                raise ReportgenError(
                    f"{first.name} and {other.name} list the same values of {quote(name)} in "
                    f"different orders. Match their rows by it with {setting_for('id')}."
                )


def _texts(table: Table, name: str) -> pa.Array:
    values = table.column(name).values
    return pa.nulls(0) if pa.types.is_nested(values.type) else whole(values.cast(pa.string()))


def _reordered(ours: pa.Array, theirs: pa.Array) -> bool:
    if len(ours) != len(theirs) or ours.equals(theirs):
        return False
    return bool(pc.count_distinct(ours).as_py() == len(ours) and ours.sort().equals(theirs.sort()))


def describe_unused_scores(files: list[ResultFile]) -> list[str]:
    unscored = (file for file in files if not file.scored)
    names = dict.fromkeys(n for file in unscored for n in file.spare if LIKE_A_SCORE.search(n))
    if not names:
        return []
    return [
        f"Not used: {quote_all(names, most=4)}. If one holds the positive class’s scores, name it "
        f"with {setting_for('score')}; for a column a class, use `columns.scores`."
    ]
