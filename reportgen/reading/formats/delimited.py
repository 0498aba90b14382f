"""CSV, TSV and one value a line. Arrow reads a clean file; any other is read row by row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_texts, is_text
from reportgen.reading.columns.labels import is_number
from reportgen.reading.formats.header import (
    SAMPLE_ROWS,
    Header,
    Known,
    Record,
    commonest,
    find_header,
    header_row,
)
from reportgen.reading.formats.streams import open_bytes
from reportgen.reading.formats.text_rows import TextFile
from reportgen.reading.table import Table, Values, no_rows
from reportgen.words import counted, quote

BLANK_NUMBERS = ["", "NA", "NaN", "nan"]
BLOCK_BYTES = 1 << 20
BATCH_ROWS = 50_000


def open_delimited(file: TextFile, known: Known) -> Table:
    delimiter = file.find_delimiter(known)
    sample = file.sample(delimiter)
    if not sample:
        raise no_rows(file.name)
    file.check_decoded(sample[header_row(sample, known)], {})
    header = find_header(file.name, sample, known, file.records(delimiter))
    below = list(header.body(sample))
    if not below:
        raise no_rows(file.name)
    head = list(islice(file.lines(), below[-1].last_line))
    if _has_r_row_names(header, below, head):
        positions = [0, *(position + 1 for position in header.positions)]
        header = replace(
            header, names=["", *header.names], positions=positions, width=header.width + 1
        )
    # Arrow would take a quote that follows a space as part of the value.
    spaced = re.search(f'(^|{re.escape(delimiter)}) +"', "".join(head[:SAMPLE_ROWS]), re.MULTILINE)
    reader = _Reader(file, delimiter, header, below, set(), try_arrow=not spaced)
    # Where semicolons suggest decimal commas, 1.234 may be a number of thousands.
    if delimiter != ";":
        reader.floats.update(name for name in header.names if _fractional(reader.sampled(name)))
    return Table(
        file.name,
        header.names,
        reader.read,
        reader.place,
        decimal_comma=delimiter == ";",
        read_as_floats=reader.floats,
        margin=header.margin,
        starts_with_zero=header.starts_with_zero,
    )


def _has_r_row_names(header: Header, below: list[Record], head: list[str]) -> bool:
    """R's write.table quotes the row names, and leaves them out of the header."""
    return len({record.cells[0] for record in below}) == len(below) and all(
        len(record.cells) == header.width + 1
        and record.cells[-1]
        and head[record.line - 1].startswith('"')
        for record in below
    )


def _fractional(cells: list[str]) -> bool:
    numbers = [cell for cell in cells if cell not in BLANK_NUMBERS]
    return all(map(is_number, numbers)) and any(float(number) % 1 for number in numbers)


def _has_blanks(values: pa.ChunkedArray) -> bool:
    if not is_text(values):
        return bool(values.null_count)
    texts = [getattr(chunk, "dictionary", chunk) for chunk in values.chunks if len(chunk)]
    return any(not pc.min(pc.binary_length(pc.utf8_trim_whitespace(t))).as_py() for t in texts)


@dataclass(eq=False)
class _Reader:
    file: TextFile
    delimiter: str
    header: Header
    sample: list[Record]
    floats: set[str]
    try_arrow: bool
    # Whether an earlier pass showed that Arrow's rows are the file's rows.
    clean: bool = False

    def sampled(self, name: str) -> list[str]:
        position = self.header.position(name)
        return [record.cells[position] for record in self.sample if position < len(record.cells)]

    def place(self, row: int) -> str:
        rows = self.header.body(self.file.records(self.delimiter))
        return f"line {next(islice(rows, row, None)).line}"

    def read(self, names: Sequence[str]) -> Values:
        columns = self._with_arrow(names) if self.try_arrow else None
        if columns is None and self.try_arrow and self.floats.intersection(names):
            self.floats.difference_update(names)
            columns = self._with_arrow(names)
        if columns is not None and (self.clean or self._rows_are_plain(columns)):
            self.clean = True
            return columns
        del columns
        self.try_arrow = False
        return self._row_by_row(names)

    def _arrow_type(self, name: str) -> pa.DataType:
        if name in self.floats:
            return pa.float64()
        cells = self.sampled(name)
        repetitive = len(set(cells)) <= len(cells) / 2
        return pa.dictionary(pa.int32(), pa.string()) if repetitive else pa.string()

    def _with_arrow(self, names: Sequence[str]) -> Values | None:
        header = self.header
        types = {str(header.position(name)): self._arrow_type(name) for name in names}
        reading = arrow_csv.ReadOptions(
            skip_rows=header.last_line,
            column_names=list(map(str, range(header.width))),
            encoding=self.file.encoding,
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self.delimiter, ignore_empty_lines=header.width > 1
        )
        converting = arrow_csv.ConvertOptions(
            include_columns=list(types), column_types=types, null_values=BLANK_NUMBERS
        )
        with open_bytes(self.file.path, self.file.name) as stream:
            try:
                table = arrow_csv.read_csv(stream, reading, parsing, converting)
            except (pa.ArrowInvalid, UnicodeError):
                return None
        return dict(zip(names, table.columns, strict=True))

    def _rows_are_plain(self, columns: Values) -> bool:
        """No row is a spreadsheet's empty one, and no quote joins several lines into one row."""
        # Numbers come first, as they know their blanks without a search.
        if all(map(_has_blanks, sorted(columns.values(), key=is_text))):
            return False
        if not any(b'"' in block for block in self._blocks()):
            return True
        lines, last = 0, b""
        for last in self._blocks():
            lines += last.count(b"\n")
        lines += 1 - last[len(last.rstrip()) :].count(b"\n")
        return lines == self.header.last_line + len(next(iter(columns.values())))

    def _blocks(self) -> Iterator[bytes]:
        with open_bytes(self.file.path, self.file.name) as stream:
            while block := stream.read(BLOCK_BYTES):
                yield block

    def _row_by_row(self, names: Sequence[str]) -> Values:
        positions = [self.header.position(name) for name in names]
        chunks: list[list[pa.Array]] = [[] for _ in names]
        rows = self._checked_rows()
        while batch := [[cells[p] for p in positions] for cells in islice(rows, BATCH_ROWS)]:
            for own, cells in zip(chunks, zip(*batch, strict=True), strict=True):
                own.append(from_texts(cells))
        return {name: pa.chunked_array(own) for name, own in zip(names, chunks, strict=True)}

    def _checked_rows(self) -> Iterator[list[str]]:
        header = self.header
        needed = header.positions[-1] + 1
        # Empty cells at the end are a habit where most rows have them; in one row, it has shifted.
        widths = {needed, header.width, max(needed, commonest(len(r.cells) for r in self.sample))}
        columns = dict(zip(header.positions, map(quote, header.names), strict=True))
        for record in header.body(self.file.records(self.delimiter)):
            self.file.check_decoded(record, columns)
            if len(record.cells) not in widths or any(record.cells[header.width :]):
                raise ReportgenError(
                    f"{self.file.name}, line {record.line}: "
                    f"{quote(self.delimiter.join(record.cells))} has "
                    f"{counted(len(record.cells), 'value')} for {counted(header.width, 'column')}. "
                    "Correct the row, or remove it if it is not a prediction. A value that holds "
                    f"{quote(self.delimiter)} needs quotes around it."
                )
            yield record.cells
