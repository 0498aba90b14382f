"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_texts
from reportgen.reading.formats import headers
from reportgen.reading.formats.headers import Known, Record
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
    header = headers.find_header(name, headers.sample_of(records), known, records)
    rows = list(header.body(records))
    sheet = f"sheet {quote(title)}, " if len(sheets) > 1 else ""

    def read(names: Sequence[str]) -> Values:
        texts = (from_texts(row.cells[at] for row in rows) for at in map(header.position, names))
        return {name: pa.chunked_array([text]) for name, text in zip(names, texts, strict=True)}

    return Table(
        name,
        header.names,
        read,
        lambda row: f"{sheet}row {rows[row].line}",
        first_column=header.first_column,
        starts_with_zero=header.starts_with_zero,
        blank="the value is missing, or is an error such as #DIV/0!",
    )


def _text(cell: object) -> str:
    if isinstance(cell, int | float) and abs(cell) >= LARGEST_EXACT:
        return f"{cell:.16e}"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _records(rows: Sequence[Sequence[object]]) -> list[Record]:
    return [Record(line, line, list(map(_text, row))) for line, row in enumerate(rows, 1)]


def _results_sheet(name: str, sheets: dict[str, list[Record]], known: Known) -> str:
    filled = {title: rows for title in sheets if (rows := headers.sample_of(sheets[title]))}
    if not filled:
        raise no_rows(name)
    header_of = {title: rows[headers.header_row(rows, known)] for title, rows in filled.items()}
    plain = [title for title, header in header_of.items() if headers.meanings(header, known)]
    first, *others = plain or filled
    if others:
        raise ReportgenError(
            f"In {name}, the results could be on the sheet {quote_all([first, *others], 'or')}. "
            "Save each as a file of its own."
        )
    return first
