"""The rows of a log that count: those that `where` picks, and no totals."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.reading.columns.column_names import first_named, folded
from reportgen.reading.columns.labels import is_number, spelling
from reportgen.reading.reported.names import split_named
from reportgen.reading.reported.tables import TOTALS
from reportgen.reading.shapes.model_table import Where
from reportgen.words import did_you_mean, quote, quote_all

Row = Mapping[str, Any]
# These are folded.
SPLITS = ("split", "phase", "stage", "mode")
SUMMARIES = (*TOTALS, "average", "avg", "mean", "overall")


def header_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def labels_in(rows: Sequence[Row], column: str) -> set[str]:
    return {str(row[column]) for row in rows if row.get(column) not in (None, "")}


def _names_splits(rows: Sequence[Row], column: str) -> bool:
    labels = labels_in(rows, column)
    return len(labels) > 1 and all(map(split_named, labels))


def rows_where(file: str, rows: list[Row], where: Where) -> tuple[list[Row], list[str]]:
    """With notes. A shared `where` may be meant for other files, as `split: test` is."""
    header, notes = header_of(rows), []
    for name, values in where.items():
        column = first_named(header, [folded(name)])
        if column is None or folded(column) in SPLITS or _names_splits(rows, column):
            why = "whose curves need every split" if column else "which has no such column"
            notes.append(f"`where` on {quote(name)} is not applied to the log {file}, {why}.")
            continue
        labels = [spelling(str(row.get(column, ""))) for row in rows]
        wanted = {spelling(value).casefold() for value in values}
        rows = [row for row, label in zip(rows, labels, strict=True) if label.casefold() in wanted]
        if not rows:
            raise ReportgenError(
                f"No row of {file} has {quote_all(values, 'or')} in {quote(column)}, as `where` "
                f"asks. {did_you_mean(values[0], labels)}"
            )
    return rows, notes


def without_totals(
    file: str, rows: list[Row], naming: Collection[str]
) -> tuple[list[Row], list[str]]:
    """With notes. Such a row says so in the first column, or one of the folded names `naming`.

    A run may be called `mean` or `sum`, but it then has a row for each step.
    """
    header, notes = header_of(rows), []
    for column in (name for name in header if name == header[0] or folded(name) in naming):
        times = Counter(row[column] for row in rows if isinstance(row.get(column), str))
        totals = [label for label, n in times.items() if n == 1 and folded(label) in SUMMARIES]
        if totals and any(n > 1 or is_number(label) for label, n in times.items()):
            rows = [row for row in rows if row.get(column) not in totals]
            notes.append(f"Left out of {file}: the row of {quote_all(totals)}.")
    return rows, notes
