"""A delimited file row by row: slow, but tolerant, and sure of each row's line."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.reading.formats.header import (
    SAMPLE_ROWS,
    Known,
    Record,
    commonest,
    filled_width,
    header_row,
    meanings,
)
from reportgen.reading.formats.streams import UNDECODED, open_text, wrong_encoding
from reportgen.reading.table import no_rows

DELIMITERS = "\t;,|"
LONGEST_CELL = 2**30
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str
    encoding: str

    def lines(self) -> Iterator[str]:
        with open_text(self.path, self.name, self.encoding) as text:
            yield from text

    def records(self, delimiter: str) -> Iterator[Record]:
        return self._split(self.lines(), delimiter, strict=True)

    def sample(self, delimiter: str) -> list[Record]:
        filled = (record for record in self.records(delimiter) if any(record.cells))
        return list(islice(filled, SAMPLE_ROWS))

    def find_delimiter(self, known: Known) -> str:
        """The one that a `sep=` line states, or else the one that shows the plainest header."""
        head = list(islice(filter(str.strip, self.lines()), SAMPLE_ROWS))
        if not head:
            raise no_rows(self.name)
        if "\0" in head[0]:
            raise wrong_encoding(f"{self.name}, line 1", head[0].strip(), self.encoding)
        if stated := _SEP_LINE.fullmatch(head[0]):
            return stated[1]

        def plainness(delimiter: str) -> tuple[int, ...]:
            sample = [r for r in self._split(head, delimiter, strict=False) if any(r.cells)]
            if not sample:
                return ()
            row = header_row(sample, known)
            width = commonest(len(record.cells) for record in sample[row:])
            splits = width > 1 and filled_width(sample[row].cells) > 1
            return meanings(sample[row], known), splits, -row, splits or width == 1

        return max(DELIMITERS, key=plainness)

    def _split(self, lines: Iterable[str], delimiter: str, strict: bool) -> Iterator[Record]:
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
        taken: list[str] = []

        def take() -> Iterator[str]:
            for number, text in enumerate(lines):
                taken.append("" if number == 0 and _SEP_LINE.fullmatch(text) else text)
                yield taken[-1]

        line = 1
        for cells in csv.reader(take(), delimiter=delimiter, skipinitialspace=True):
            if strict and len(taken) > 1:
                self._check_quotes(taken, delimiter, line)
            yield Record(line, line + len(taken) - 1, [cell.strip() for cell in cells])
            line += len(taken)
            taken.clear()

    def _check_quotes(self, lines: list[str], delimiter: str, line: int) -> None:
        """A stray quote would swallow the rows below it."""
        try:
            next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            raise ReportgenError(
                f"{self.name}, line {line}: a quote opens here and is not properly closed. "
                "Close it, or remove it."
            ) from None

    def check_decoded(self, record: Record, columns: dict[int, str]) -> None:
        if UNDECODED.search("".join(record.cells)):
            position = next(n for n, cell in enumerate(record.cells) if UNDECODED.search(cell))
            where = f"{self.name}, line {record.line}, column {columns.get(position, position + 1)}"
            raise wrong_encoding(where, record.cells[position], self.encoding)
