"""CSV, TSV and one value a line. Arrow reads a clean file; any other is read row by row."""

import csv
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from reportgen.config.limits import MOST_COLUMNS, check_column_count
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_texts, integers_if_plain, is_text, whole
from reportgen.reading.columns.labels import is_number
from reportgen.reading.formats import headers
from reportgen.reading.formats.headers import Header, Known, Record
from reportgen.reading.formats.streams import UNDECODED, TextFile, wrong_encoding
from reportgen.reading.growing_column import ONE_CHARACTER, GrowingColumn
from reportgen.reading.table import Table, Values, no_rows
from reportgen.threads import in_threads
from reportgen.words import counted, quote

BLANK_NUMBERS = ["", "NA", "NaN", "nan"]
BATCH_ROWS = 50_000
DELIMITERS = "\t;,|"
LONGEST_CELL = 2**30
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*+\s*', re.IGNORECASE)


def open_delimited(file: TextFile, known: Known, earlier: Values) -> Table:
    delimiter = _find_delimiter(file, known)
    sample = headers.sample_of(_records(file, delimiter))
    if not sample:
        raise no_rows(file.name)
    _check_decoded(file, sample[headers.header_row(sample, known)], {})
    header = headers.find_header(file.name, sample, known, _records(file, delimiter))
    below = list(header.body(sample))
    if not below:
        raise no_rows(file.name)
    lines = list(islice(file.lines(), below[-1].last_line))
    if _has_r_row_names(header, below, lines):
        positions = [0, *(position + 1 for position in header.positions)]
        names = ["", *header.names]
        header = replace(header, names=names, positions=positions, width=header.width + 1)
    # Arrow would take a quote that follows a space as part of the value.
    spaced = re.search(f'(?m)(^|{re.escape(delimiter)}) +"', "".join(lines[: headers.SAMPLE_ROWS]))
    reader = _Reader(file, delimiter, header, below, earlier, try_arrow=not spaced)
    reader.characters.update(name for name in header.names if _one_character(reader.sampled(name)))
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
        first_column=header.first_column,
        starts_with_zero=header.starts_with_zero,
        categories=[name for name in header.names if _repeats_words(reader.sampled(name))],
    )


def _records(file: TextFile, delimiter: str) -> Iterator[Record]:
    """Row by row: slow, but tolerant, and sure of each row's line."""
    return _split(file.name, file.lines(), delimiter, strict=True)


def _find_delimiter(file: TextFile, known: Known) -> str:
    """The one that a `sep=` line states, or else the one that shows the plainest header."""
    lines = list(islice(filter(str.strip, file.lines()), headers.SAMPLE_ROWS))
    if not lines:
        raise no_rows(file.name)
    if "\0" in lines[0]:
        raise wrong_encoding(f"{file.name}, line 1", lines[0].strip(), file.encoding)
    for line in (line for line in lines if len(line) > MOST_COLUMNS):
        unquoted = "".join(line.split('"')[::2])
        check_column_count(max(map(unquoted.count, DELIMITERS)) + 1, file.name)
    if stated := _SEP_LINE.fullmatch(lines[0]):
        return stated[1]

    def plainness(delimiter: str) -> tuple[int, ...]:
        sample = headers.sample_of(_split(file.name, lines, delimiter, strict=False))
        if not sample:
            return ()
        row = headers.header_row(sample, known)
        width = headers.commonest(len(record.cells) for record in sample[row:])
        splits = width > 1 and headers.filled_width(sample[row].cells) > 1
        closed = _quotes_close(lines[sample[row].line - 1 : sample[row].last_line], delimiter)
        meanings = headers.meanings(sample[row], known)
        return meanings, splits and closed, splits, -row, splits or width == 1

    return max(DELIMITERS, key=plainness)


def _split(name: str, lines: Iterable[str], delimiter: str, strict: bool) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    taken: list[str] = []

    def take() -> Iterator[str]:
        for number, text in enumerate(lines):
            taken.append("" if number == 0 and _SEP_LINE.fullmatch(text) else text)
            yield taken[-1]

    line = 1
    for cells in csv.reader(take(), delimiter=delimiter, skipinitialspace=True):
        if strict and len(taken) > 1:
            _check_quotes(f"{name}, line {line}", taken, delimiter)
        yield Record(line, line + len(taken) - 1, [cell.strip() for cell in cells])
        line += len(taken)
        taken.clear()


def _quotes_close(lines: list[str], delimiter: str) -> bool:
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), None)
    except csv.Error:
        return False
    return True


def _last_line(segment: bytes) -> str:
    text = segment.rstrip(b"\r\n")
    return text[max(text.rfind(b"\n"), text.rfind(b"\r")) + 1 :].decode(errors="replace")


def _check_quotes(where: str, lines: list[str], delimiter: str) -> None:
    """A stray quote would swallow the rows below it."""
    if not _quotes_close(lines, delimiter):
        raise ReportgenError(
            f"{where}: a quote opens here and is not properly closed. Close it, or remove it."
        )


def _check_decoded(file: TextFile, record: Record, columns: dict[int, str]) -> None:
    if UNDECODED.search("".join(record.cells)):
        position = next(n for n, cell in enumerate(record.cells) if UNDECODED.search(cell))
        where = f"{file.name}, line {record.line}, column {columns.get(position, position + 1)}"
        raise wrong_encoding(where, record.cells[position], file.encoding)


def _has_r_row_names(header: Header, below: list[Record], lines: list[str]) -> bool:
    """R's write.table quotes the row names, and leaves them out of the header."""
    return len({record.cells[0] for record in below}) == len(below) and all(
        len(record.cells) == header.width + 1
        and record.cells[-1]
        and lines[record.line - 1].startswith('"')
        for record in below
    )


def _fractional(cells: list[str]) -> bool:
    numbers = [cell for cell in cells if cell not in BLANK_NUMBERS]
    return all(map(is_number, numbers)) and any(float(number) % 1 for number in numbers)


def _repeats_words(cells: list[str]) -> bool:
    has_words = any(cell and not is_number(cell) for cell in cells)
    return has_words and len(set(cells)) <= max(len(cells) / 2, 3)


def _repetitive(cells: list[str]) -> bool:
    return len(set(cells)) <= len(cells) / 2


def _one_character(cells: list[str]) -> bool:
    return all(len(cell) == 1 and cell.isascii() for cell in cells)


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
    earlier: Values
    try_arrow: bool
    # The columns in which the sample shows only fractions, or only single characters.
    floats: set[str] = field(default_factory=set)
    characters: set[str] = field(default_factory=set)
    # Whether an earlier pass showed that Arrow's rows are the file's rows.
    clean: bool = False
    # Whether any segment that was parsed has a quote.
    quoted: bool = False

    def sampled(self, name: str) -> list[str]:
        position = self.header.position(name)
        return [record.cells[position] for record in self.sample if position < len(record.cells)]

    def place(self, row: int) -> str:
        rows = self.header.body(_records(self.file, self.delimiter))
        return f"line {next(islice(rows, row, None)).line}"

    def read(self, names: Sequence[str]) -> Values:
        columns = self._with_arrow(names) if self.try_arrow else None
        # The sample may have misled about the rows below it.
        for guessed in (self.characters, self.floats):
            if columns is None and self.try_arrow and guessed.intersection(names):
                guessed.difference_update(names)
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
        if not _repetitive(self.sampled(name)):
            return pa.string()
        return ONE_CHARACTER if name in self.characters else pa.dictionary(pa.int32(), pa.string())

    def _with_arrow(self, names: Sequence[str]) -> Values | None:
        """A segment at a time, since parsed text takes several times the memory of its values."""
        types = {str(self.header.position(name)): self._arrow_type(name) for name in names}
        columns = [
            GrowingColumn(kind, self.file.fewest_segments, self.earlier.get(name))
            for name, kind in zip(names, types.values(), strict=True)
        ]
        segments = enumerate(self.file.segments())
        try:
            for parsed in in_threads(partial(self._parsed, types), segments, ahead=2):
                for column, piece in zip(columns, parsed, strict=True):
                    column.add(piece)
            return {name: column.values() for name, column in zip(names, columns, strict=True)}
        except pa.ArrowInvalid:
            return None

    def _parsed(self, types: dict[str, pa.DataType], numbered: tuple[int, bytes]) -> list[pa.Array]:
        (number, segment), header = numbered, self.header
        reading = arrow_csv.ReadOptions(
            use_threads=False,
            block_size=len(segment),
            skip_rows=0 if number else header.last_line,
            column_names=list(map(str, range(header.width))),
        )
        if quoted := b'"' in segment:
            self.quoted = True
        # Arrow takes each segment for a file: it closes an open quote, and skips a byte-order mark.
        if quoted and not _quotes_close([_last_line(segment)], self.delimiter):
            raise pa.ArrowInvalid("the segment ends within quotes")
        if number and segment.startswith(BOM_UTF8):
            raise pa.ArrowInvalid("a row starts with a byte-order mark")
        parsing = arrow_csv.ParseOptions(
            delimiter=self.delimiter,
            quote_char='"' if quoted else False,
            ignore_empty_lines=header.width > 1,
        )
        converting = arrow_csv.ConvertOptions(
            include_columns=list(types), column_types=types, null_values=BLANK_NUMBERS
        )
        table = arrow_csv.read_csv(pa.BufferReader(segment), reading, parsing, converting)
        return [whole(integers_if_plain(column)) for column in table.columns]

    def _rows_are_plain(self, columns: Values) -> bool:
        """No row is a spreadsheet's empty one, and no quote joins several lines into one row."""
        # Numbers come first, as they know their blanks without a search.
        if all(map(_has_blanks, sorted(columns.values(), key=is_text))):
            return False
        rows = len(next(iter(columns.values())))
        return not self.quoted or self.file.line_count == self.header.last_line + rows

    def _row_by_row(self, names: Sequence[str]) -> Values:
        positions = [self.header.position(name) for name in names]
        chunks: list[list[pa.Array]] = [[] for _ in names]
        rows = self._checked_rows()
        while batch := [[cells[p] for p in positions] for cells in islice(rows, BATCH_ROWS)]:
            for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
                column.append(from_texts(cells))
        return {name: pa.chunked_array(column) for name, column in zip(names, chunks, strict=True)}

    def _checked_rows(self) -> Iterator[list[str]]:
        header = self.header
        needed = header.positions[-1] + 1
        # Empty cells at the end are a habit where most rows have them; in one row, it has shifted.
        usual = headers.commonest(len(record.cells) for record in self.sample)
        widths = {needed, header.width, max(needed, usual)}
        columns = dict(zip(header.positions, map(quote, header.names), strict=True))
        for record in header.body(_records(self.file, self.delimiter)):
            _check_decoded(self.file, record, columns)
            if len(record.cells) not in widths or any(record.cells[header.width :]):
                raise ReportgenError(
                    f"{self.file.name}, line {record.line}: "
                    f"{quote(self.delimiter.join(record.cells))} has "
                    f"{counted(len(record.cells), 'value')} for {counted(header.width, 'column')}. "
                    "Correct the row, or remove it if it is not a prediction. A value that holds "
                    f"{quote(self.delimiter)} needs quotes around it."
                )
            yield record.cells
