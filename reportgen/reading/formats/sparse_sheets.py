"""Sheets of an .xlsx whose few cells lie far apart, as with a note in the last row.

Calamine, which is far quicker otherwise, holds every cell between the first and the last.
"""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from typing import IO
from xml.etree.ElementTree import ParseError

from reportgen.processes import GLOBAL_SETTINGS
from reportgen.reading.formats.streams import BLOCK_BYTES
from reportgen.reading.table import unreadable

# Each row's number and its values.
Rows = Iterable[tuple[int, Sequence[object]]]
_COLUMN, _ROW = re.compile(rb' r="([A-Z]{1,3})\d'), re.compile(rb' r="(\d{1,9})"')
FEW_CELLS = 1_000_000
FEWEST_BYTES_A_CELL = 8


def is_sparse(archive: zipfile.ZipFile) -> bool:
    sheets = (own for own in archive.infolist() if re.search(r"sheets/[^/]+\.xml$", own.filename))
    return any(
        _cells_spanned(archive, sheet) > FEW_CELLS + sheet.file_size / FEWEST_BYTES_A_CELL
        for sheet in sheets
    )


def _cells_spanned(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> int:
    """From the cells' addresses, since not every writer states a sheet's size."""
    columns, height, text = set[bytes](), 0, b""
    with archive.open(sheet) as stream:
        while block := stream.read(BLOCK_BYTES):
            text = text[-20:] + block
            columns.update(_COLUMN.findall(text))
            height = max([height, *map(int, _ROW.findall(text)[-1:])])
    return height * max(map(_column_number, columns), default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def sparse_sheets(stream: IO[bytes], titles: list[str], name: str) -> Iterator[tuple[str, Rows]]:
    """With the values that Calamine would give."""
    import openpyxl
    from openpyxl.cell.cell import ERROR_CODES

    def value(cell: object) -> object:
        if isinstance(cell, datetime) and cell.time() == time():
            return cell.date()
        return "" if cell is None or cell in ERROR_CODES else cell

    with _in_openpyxl(name):
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    for title in titles:
        with _in_openpyxl(name):
            book[title].reset_dimensions()
            numbered = enumerate(book[title].values, 1)
            rows = [(line, list(map(value, row))) for line, row in numbered if row]
        yield title, rows


@contextmanager
def _in_openpyxl(name: str) -> Iterator[None]:
    with GLOBAL_SETTINGS, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # Of styles that it would not save.
        try:
            yield
        except (ParseError, LookupError, ValueError, TypeError) as error:  # It has none of its own.
            raise unreadable(name, error) from None
