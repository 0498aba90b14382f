"""A file's columns, whatever its format, and where each value stands in it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.words import quote


def row_number(row: int) -> str:
    return f"row {row + 1:,}"


@dataclass(eq=False)
class Table:
    """Columns are read on demand, so that wide files cost only what is used."""

    name: str
    names: list[str]
    read: Callable[[Sequence[str]], pa.Table]
    place: Callable[[int], str] = row_number
    sha256: Callable[[], str | None] = lambda: None
    # Whether the delimiter suggests that a comma in a number is a decimal mark.
    decimal_comma: bool = False
    rows: int | None = None
    _loaded: dict[str, pa.ChunkedArray] = field(default_factory=dict)

    @staticmethod
    def in_memory(
        name: str, columns: pa.Table, place: Callable[[int], str] = row_number
    ) -> "Table":
        return Table(name, columns.column_names, columns.select, place)

    def load(self, names: Iterable[str]) -> None:
        """Read these columns in one pass."""
        wanted = [name for name in dict.fromkeys(names) if name not in self._loaded]
        for name in wanted:
            if self.names.count(name) > 1:
                raise ReportgenError(
                    f"{self.name} has two columns named {quote(name)}. Rename one."
                )
        if wanted:
            columns = self.read(wanted)
            if not columns.num_rows:
                raise ReportgenError(f"{self.name} has no rows. Check that it was fully written.")
            self.rows = columns.num_rows
            self._loaded |= zip(wanted, columns.columns, strict=True)

    def column(self, name: str) -> "Column":
        self.load([name])
        return Column(self, name, self._loaded[name])

    def release(self) -> None:
        self._loaded.clear()


@dataclass(frozen=True, eq=False)
class Column:
    table: Table
    name: str
    values: pa.ChunkedArray

    def fault(self, row: int, problem: str) -> ReportgenError:
        place = self.table.place(int(row))
        return ReportgenError(f"{self.table.name}, {place}, column {quote(self.name)}: {problem}")

    def bad_value(self, row: int, problem: str) -> ReportgenError:
        return self.fault(row, f"{quote(self.values[int(row)].as_py())} {problem}")
