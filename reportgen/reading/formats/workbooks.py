"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_texts
from reportgen.reading.formats import headers
from reportgen.reading.formats.headers import Known, Record
from reportgen.reading.formats.sparse_sheets import Rows, is_sparse, sparse_sheets
from reportgen.reading.formats.streams import DAMAGE, check_zip
from reportgen.reading.table import Table, Values, no_rows, unreadable
from reportgen.words import quote, quote_all

# A spreadsheet keeps 15 digits. Longer numbers keep their exponent, so as not to look exact.
LARGEST_EXACT = 1e15


def open_workbook(path: Path, name: str, known: Known) -> Table:
    try:
        sheets = {title: _records(rows) for title, rows in _sheets(path, name)}
    except (CalamineError, *DAMAGE) as error:
        raise unreadable(name, error) from None
    title = _results_sheet(name, sheets, known)
    records = _table_among(sheets[title], known)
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


def _sheets(path: Path, name: str) -> Iterator[tuple[str, Rows]]:
    """The title and the rows of each visible sheet."""
    sparse = False
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_zip(archive, path, name)
            sparse = is_sparse(archive)
    # Given a path, Calamine opens only names that are in UTF-8.
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        titles = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        if sparse:
            yield from sparse_sheets(stream, titles, name)
        else:
            for title in titles:
                cells = book.get_sheet_by_name(title, load_merged_cells=False)
                yield title, enumerate(cells.to_python(False), 1)


def _text(cell: object) -> str:
    if isinstance(cell, int | float) and abs(cell) >= LARGEST_EXACT:
        return f"{cell:.16e}"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _records(rows: Rows) -> list[Record]:
    """The rows that are not empty, as text."""
    filled = ((line, row) for line, row in rows if row.count("") < len(row))
    records = (Record(line, line, list(map(_text, row))) for line, row in filled)
    return [record for record in records if any(record.cells)]


def _table_among(records: list[Record], known: Known) -> list[Record]:
    """All of one width, and without any notes that lie both below the table and to its right."""
    sample = headers.sample_of(records)
    named = headers.filled_width(sample[headers.header_row(sample, known)].cells)
    end = len(records)
    while not any(records[end - 1].cells[:named]):
        end -= 1
    records = records[:end]
    width = named
    for record in records:
        if any(record.cells[width:]):
            width = headers.filled_width(record.cells)
    for record in records:
        record.cells[width:] = [""] * (width - len(record.cells))
    if width > 1:
        return records
    # In a lone column, an empty row is a blank value.
    gaps = (range(above.line + 1, below.line) for above, below in pairwise(records))
    return sorted([*records, *(Record(line, line, [""]) for gap in gaps for line in gap)])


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
