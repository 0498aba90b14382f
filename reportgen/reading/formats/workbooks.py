"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_texts
from reportgen.reading.formats.header import (
    SAMPLE_ROWS,
    Known,
    Record,
    find_header,
    header_row,
    meanings,
)
from reportgen.reading.table import Table, Values, no_rows, unreadable
from reportgen.words import quote, quote_all

# A spreadsheet keeps 15 digits. Longer numbers keep their exponent, so as not to look exact.
LARGEST_EXACT = 1e15


def open_workbook(path: Path, name: str, known: Known) -> Table:
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                sheet.name: _records(book.get_sheet_by_name(sheet.name).to_python(False))
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
                and sheet.visible == SheetVisibleEnum.Visible
            }
    except CalamineError as error:
        raise unreadable(name, error) from None
    title = _results_sheet(name, sheets, known)
    records = sheets[title]
    header = find_header(name, _sample(records), known, records)
    rows = list(header.body(records))
    sheet = f"sheet {quote(title)}, " if len(sheets) > 1 else ""

    def read(names: Sequence[str]) -> Values:
        positions = {own: header.position(own) for own in names}
        return {
            own: pa.chunked_array([from_texts(row.cells[position] for row in rows)])
            for own, position in positions.items()
        }

    return Table(
        name,
        header.names,
        read,
        lambda row: f"{sheet}row {rows[row].line}",
        margin=header.margin,
        starts_with_zero=header.starts_with_zero,
        blank="the value is missing, or is an error such as #DIV/0!",
    )


def _text(cell: object) -> str:
    if isinstance(cell, int | float) and abs(cell) >= LARGEST_EXACT:
        return f"{cell:.16e}"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _records(rows: Sequence[Sequence[object]]) -> list[Record]:
    return [Record(line, line, list(map(_text, row))) for line, row in enumerate(rows, 1)]


def _sample(records: list[Record]) -> list[Record]:
    return list(islice((record for record in records if any(record.cells)), SAMPLE_ROWS))


def _results_sheet(name: str, sheets: dict[str, list[Record]], known: Known) -> str:
    samples = {title: sample for title, records in sheets.items() if (sample := _sample(records))}
    if not samples:
        raise no_rows(name)
    plain = [title for title, s in samples.items() if meanings(s[header_row(s, known)], known)]
    first, *others = plain or samples
    if others:
        raise ReportgenError(
            f"In {name}, the results could be on the sheet {quote_all([first, *others], 'or')}. "
            "Save each as a file of its own."
        )
    return first
