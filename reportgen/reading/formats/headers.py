"""Where the table starts among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from reportgen.errors import ReportgenError
from reportgen.reading.columns.column_names import folded
from reportgen.reading.columns.labels import is_number
from reportgen.reading.columns.numbers import MISSING
from reportgen.reading.table import NO_HEADER
from reportgen.words import quote

SAMPLE_ROWS = 200
MOST_TITLE_ROWS = 30
# Among labels that average this many rows each, one that occurs only once stands out.
ROWS_A_LABEL = 10
# Each column name that means something, folded, and what it means.
Known = dict[str, str]


class Record(NamedTuple):
    line: int
    last_line: int
    cells: list[str]


@dataclass(frozen=True)
class Header:
    # The rows start after this line.
    last_line: int
    names: list[str]
    positions: list[int]
    width: int
    starts_with_zero: bool = False

    @property
    def first_column(self) -> list[str]:
        return self.names[:1] if self.names.count(self.names[0]) == 1 else []

    @cached_property
    def _first_positions(self) -> dict[str, int]:
        return dict(zip(reversed(self.names), reversed(self.positions), strict=True))

    def position(self, name: str) -> int:
        return self._first_positions[name]

    def body(self, records: Iterable[Record]) -> Iterator[Record]:
        """Empty rows are left out, but in a lone column they are blanks that keep rows in step."""
        gap: list[Record] = []
        started = False
        for record in records:
            if record.line <= self.last_line:
                continue
            if any(record.cells):
                yield from gap
                yield record
                gap, started = [], True
            elif self.width == 1 and started:
                gap.append(record._replace(cells=[""]))


def sample_of(records: Iterable[Record]) -> list[Record]:
    """The first records that are not empty."""
    return list(islice((record for record in records if any(record.cells)), SAMPLE_ROWS))


def filled_width(cells: list[str]) -> int:
    return max((place + 1 for place, cell in enumerate(cells) if cell), default=0)


def commonest(widths: Iterable[int]) -> int:
    return max(Counter(widths).items(), key=lambda tally: tally[::-1], default=(0, 0))[0]


def meanings(record: Record, known: Known) -> int:
    return len({known[name] for name in map(folded, record.cells) if name in known})


def header_row(sample: list[Record], known: Known) -> int:
    """The first row that names two known columns or, failing that, is as wide as the table."""
    top = list(enumerate(sample[:MOST_TITLE_ROWS]))
    width = commonest(filled_width(record.cells) for record in sample)
    wide = next((row for row, record in top if filled_width(record.cells) >= width), 0)

    def is_data(row: int) -> bool:
        """Its cells may be the names of columns, as in a table of a benchmark's settings."""
        numbers = [sum(map(is_number, sample[each].cells)) for each in (wide, row)]
        return row > wide and numbers[0] == 0 and numbers[1] > 2

    plain = (row for row, record in top if meanings(record, known) > 1 and not is_data(row))
    return next(plain, wide)


def find_header(name: str, sample: list[Record], known: Known, every: Iterable[Record]) -> Header:
    """`sample` is the sample of `every` record."""
    row = header_row(sample, known)
    first, below = sample[row], sample[row + 1 :]
    if len(first.cells) == 1:
        return _lone_column(name, sample, known, every)
    names: list[str] = []
    positions = []
    for position, cell in enumerate(first.cells):
        if cell or any(any(record.cells[position : position + 1]) for record in below):
            # Only in front of the others can a column without a name hold the row names.
            names.append(cell or (f"column {position + 1}" if names else ""))
            positions.append(position)
    return Header(first.last_line, names, positions, len(first.cells))


def _zero_stands_out(below: list[str]) -> bool:
    whole_numbers = all(cell.removeprefix("-").isdigit() for cell in below)
    return not whole_numbers or len(below) >= ROWS_A_LABEL * max(len(set(below)), 2)


def _lone_column(name: str, sample: list[Record], known: Known, every: Iterable[Record]) -> Header:
    first, *below = (record.cells[0] for record in sample)
    no_header = Header(sample[0].line - 1, [NO_HEADER], [0], 1, first == "0")
    # A class may be called `target`, but a header is seldom repeated twice.
    if folded(first) in known and folded(first) != "true" and below.count(first) < 2:
        return Header(sample[0].last_line, [first], [0], 1)

    def recurs() -> bool:
        return any(record.cells == [first] and record.line > sample[0].line for record in every)

    if first == "0" and _zero_stands_out(below) and not recurs():
        raise ReportgenError(
            f"{name}, line {sample[0].line}: “0” could be a value, or the header that pandas gives "
            "an unnamed Series. If it is a header, change it to a name such as y_true or y_pred; "
            "if not, add such a line above it."
        )
    is_value = is_number(first) or first.lower() in MISSING | {"true", "false"}
    if first in below or is_value or recurs():
        return no_header
    if all(map(is_number, below)):
        return Header(sample[0].last_line, [first], [0], 1)
    raise ReportgenError(
        f"{name}, line {sample[0].line}: {quote(first)} could be a header or a label. If it is a "
        "header, name it with `columns.actual` or `columns.predicted`; if not, add a first line "
        "such as y_true or y_pred."
    )
