"""Rows that are not predictions: a header that comes again, a row of units, a row of totals."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import is_text, matches, text_scalar, to_mask
from reportgen.reading.columns.column_names import value_role
from reportgen.reading.columns.labels import BOOLEANS, is_number, looks_numeric, spelling
from reportgen.reading.columns.numbers import MISSING, PLAIN_NUMBER, to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.table import Column

# Such rows come from spreadsheets, which hold no more than this. It keeps long files quick.
SPREADSHEET_ROWS = 2**20
FOOTER_ROWS = 3
FEWEST_SUMMED = 5
_TOTAL = r"(?i)^\s*((grand|sub)[ -]?)?totals?\b|\stotal\s*$"
_SUMMARY = (
    r"(?i)^\s*(((grand|sub)[ -]?)?totals?( \(.*\))?|sum|mean|average|avg|overall|"
    r"summe|gesamt|somme|suma|totale|totaal|合計|合计|итого)\s*:?\s*$"
)
_REMOVE_TOTALS = "Remove the row: totals are not predictions."


def refuse_stray_rows(config: Config, file: ResultFile) -> None:
    """The config's `labels` are never taken for anything else."""
    listed = {spelling(label) for label in config.labels or ()}
    columns = [file.column(role) for role in ("actual", "predicted", "score") if file.has(role)]
    if columns:
        _check_repeated_header(columns)
    values = [file.column(role) for role in file.roles if role.startswith(value_role(""))]
    if values and not file.table.derived:
        _check_repeated_header(values)
        _check_unnamed_totals(values)
    naming = [file.roles[role] for role in ("id", "actual", "predicted") if file.has(role)]
    for name in dict.fromkeys([*file.table.first_column, *naming]):
        _check_named_totals(file.table.column(name), listed)
    for column in columns:
        _check_second_header(column, listed)
    if columns:
        _check_unnamed_totals(columns)


def _check_repeated_header(columns: list[Column]) -> None:
    if not all(is_text(column.values) for column in columns):
        return
    repeated = np.ones(len(columns[0].values), bool)
    for column in columns:
        repeated &= to_mask(pc.equal(column.values, text_scalar(column.name)))
        if not repeated.any():
            return
    # In a lone column, a class may share the column's name.
    if len(columns) > 1 or repeated.sum() == 1:
        raise columns[0].bad_value(int(repeated.argmax()), "is the header again. Remove the row.")


def _check_named_totals(column: Column, listed: Collection[str]) -> None:
    """A word such as Total is taken for a label or an id unless it stands out in its column."""
    if not is_text(column.values):
        return
    if pa.types.is_dictionary(column.values.type):
        words = pa.chunked_array([chunk.dictionary for chunk in column.values.chunks])
        if not matches(words.cast(pa.string()), f"{_SUMMARY}|{_TOTAL}").any():
            return
    start = max(0, len(column.values) - SPREADSHEET_ROWS)
    text = column.values[start:].cast(pa.string())
    suspects = matches(text, f"{_SUMMARY}|{_TOTAL}")
    rows = np.flatnonzero(suspects)
    if not len(rows) or spelling(text[int(rows[0])].as_py()) in listed:
        return
    numbers = matches(text, rf"^\s*({PLAIN_NUMBER})?\s*$")
    among_numbers = numbers.any() and (numbers | suspects).all()
    footer = len(rows) < len(text) / 2 and rows[0] >= len(text) - FOOTER_ROWS
    found = [text[int(row)].as_py().strip().lower() for row in rows[:FOOTER_ROWS]]
    lone_footer = footer and len(set(found)) == len(found) and matches(text, _SUMMARY)[rows[0]]
    if among_numbers or lone_footer or "subtotal" in found:
        raise column.bad_value(
            start + rows[0],
            f"marks a row of totals. {_REMOVE_TOTALS} If it is a class, list it in `labels`.",
        )


def _check_unnamed_totals(columns: list[Column]) -> None:
    """The last row holds the sum of the rows above in every column, or their mean."""
    if not FEWEST_SUMMED < len(columns[0].values) <= SPREADSHEET_ROWS:
        return
    telling = []
    for column in columns:
        if not is_number(str(column.values[-1].as_py()).strip().replace(",", "")):
            return
        try:
            numbers = to_numbers(column)
        except ReportgenError:
            return
        above, last = numbers[:-1][~np.isnan(numbers[:-1])], numbers[-1]
        if len(above) < FEWEST_SUMMED:
            return
        with np.errstate(over="ignore", invalid="ignore"):
            is_sum = np.isclose(last, above.sum(), rtol=1e-4, atol=0)
            is_mean = np.isclose(last, above.mean(), rtol=1e-7, atol=0)
        if not (is_sum or is_mean):
            return
        # Among small whole numbers, a label can be the sum or the mean by chance.
        by_chance = last % 1 == 0 and (not is_sum or np.count_nonzero(above) < FEWEST_SUMMED)
        if not by_chance and not np.isclose(above, last, rtol=1e-7, atol=0).any():
            telling.append((column, "sum" if is_sum else "mean"))
    if telling:
        column, kind = telling[0]
        problem = f"is the {kind} of the rows above. {_REMOVE_TOTALS}"
        raise column.bad_value(len(column.values) - 1, problem)


def _check_second_header(column: Column, listed: Collection[str]) -> None:
    """The first row holds the only word above numbers or booleans."""
    if not is_text(column.values) or len(column.values) <= FEWEST_SUMMED:
        return
    first = spelling(column.values[0].as_py() or "")
    if first in listed or _is_plain(first):
        return
    below = pc.unique(column.values[1:SPREADSHEET_ROWS].cast(pa.string()))[:1000].drop_null()
    labels = [spelling(label) for label in below.to_pylist()]
    if any(labels) and all(map(_is_plain, labels)) and not any(map(str.isdigit, first)):
        raise column.bad_value(
            0,
            "is the only word in its column, like a second header row. Remove the row or, if it "
            "is a class, list the classes in `labels`.",
        )


def _is_plain(label: str) -> bool:
    infinite = label.lower().lstrip("+-") in ("inf", "infinity")
    return looks_numeric(label) or infinite or label.lower() in {*BOOLEANS, *MISSING}
