"""A file's columns, whatever its format, and where each value stands in it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.reading.arrow import compact, is_text
from reportgen.words import quote

# The name of the one column in a file that has only values.
NO_HEADER = "(no header)"

Values = dict[str, pa.ChunkedArray]
Reader = Callable[[Sequence[str]], Values]


def row_number(row: int) -> str:
    return f"row {row + 1:,}"


def unreadable(name: str, error: Exception) -> ReportgenError:
    cause = getattr(error, "strerror", None) or str(error)
    return ReportgenError(
        f"Cannot read {name}: {cause.rstrip('.')}. Check the file, or save it again."
    )


def no_rows(name: str) -> ReportgenError:
    return ReportgenError(f"{name} has no rows. Check that it was fully written.")


def columns_of(table: pa.Table) -> Values:
    return dict(zip(table.column_names, table.columns, strict=True))


@dataclass(eq=False)
class Table:
    """Columns are read on demand, so that wide files cost only what is used."""

    name: str
    names: list[str]
    # Left out where it only names a file in messages.
    read: Reader = field(default=lambda names: {})
    place: Callable[[int], str] = row_number
    # Whether the delimiter suggests that a comma in a number is a decimal mark.
    decimal_comma: bool = False
    # Text columns that the reader turns into floats as it goes, which saves time and memory.
    read_as_floats: set[str] = field(default_factory=set)
    # Its name, if any, in a file that people edit: a row of totals is labelled there.
    first_column: list[str] = field(default_factory=list)
    # The columns that may hold a few words over and over, if that shows without reading them.
    categories: list[str] | None = None
    # What is wrong with a cell that reads as blank.
    blank: str = "the value is missing"
    # A lone column whose first value is 0, which is also pandas' header for an unnamed Series.
    starts_with_zero: bool = False
    rows: int | None = None
    # What was inferred in opening it, in short sentences for the terminal and the appendix.
    notes: list[str] = field(default_factory=list)
    # Columns that have a use already, though no role: the parts of an id, and those that pick rows.
    reserved: frozenset[str] = frozenset()
    # The table that this is a view of, and whether it has just the same rows.
    base: "Table | None" = None
    has_all_rows: bool = True
    # Its columns were worked out from the file's, which its notes name.
    derived: bool = False
    # Several test sets are read from it, so it is not released after each.
    stays_loaded: bool = False
    # Where it has only some rows of a folder: whether a column's ids are text in all the rows.
    text_ids: dict[str, bool] = field(default_factory=dict)
    _loaded: Values = field(default_factory=dict)

    @property
    def origin(self) -> "Table":
        """The widest table that has the same rows."""
        return self.base.origin if self.base and self.has_all_rows else self

    @property
    def whole(self) -> "Table":
        """The file as it was opened."""
        return self.base.whole if self.base else self

    @property
    def loaded(self) -> Values:
        """The columns in memory, now and as others are loaded or released."""
        return self._loaded

    def keep_as_written(self, names: Collection[str]) -> None:
        """For labels and ids, where `1.10` is not `1.1`."""
        for name in self.read_as_floats.intersection(names):
            self.read_as_floats.remove(name)
            self._loaded.pop(name, None)
        if self.base:
            self.base.keep_as_written(names)

    def load(self, names: Iterable[str]) -> None:
        """Read these columns in one pass."""
        wanted = [name for name in dict.fromkeys(names) if name not in self._loaded]
        for name in wanted:
            if self.names.count(name) > 1:
                raise ReportgenError(
                    f"{self.name} has two columns named {quote(name)}. Rename one."
                )
        if not wanted:
            return
        try:
            columns = self.read(wanted)
            self.rows = len(columns[wanted[0]])
            if not self.rows:
                raise no_rows(self.name)
            # Text goes first, as it shrinks most.
            for name in sorted(wanted, key=lambda name: not is_text(columns[name])):
                pa.default_memory_pool().release_unused()
                self._loaded[name] = compact(columns.pop(name))
        except (OSError, pa.ArrowException) as error:
            raise unreadable(self.name, error) from None

    def column(self, name: str) -> "Column":
        self.load([name])
        return Column(self, name, self._loaded[name])

    def share_equal_columns(self, other: "Table") -> None:
        """Keep one copy of what both hold, as most files' ids and actual values are the same."""
        for name in self._loaded.keys() & other._loaded.keys():
            if self._loaded[name].equals(other._loaded[name]):
                self._loaded[name] = other._loaded[name]
        pa.default_memory_pool().release_unused()

    def release(self) -> None:
        if self.stays_loaded:
            return
        self._loaded.clear()
        if self.base:
            self.base.release()
        pa.default_memory_pool().release_unused()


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
