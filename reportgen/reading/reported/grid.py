"""A confusion grid, as counted rows of actual and predicted classes."""

import re
from collections.abc import Sequence
from itertools import product

import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_texts
from reportgen.reading.columns.labels import is_number, looks_numeric, spelling
from reportgen.reading.reported.figures import Reported
from reportgen.reading.table import Table
from reportgen.words import quote_all

_ACTUAL = r"(?:y_?)?(?:actual|true|truth|observed|obs|reference|gold|test)s?"
_PREDICTED = r"(?:y_?)?(?:predicted|prediction|pred|hat)s?"
_SIDE = re.compile(rf"(?<![a-z])(?:(?P<actual>{_ACTUAL})|{_PREDICTED})(?![a-z])", re.IGNORECASE)
_PREFIX = re.compile(rf"(?:{_ACTUAL}|{_PREDICTED})[\s_:.=]+(?=\S)", re.IGNORECASE)
_GROUPING = re.compile(r"[,\s'’]")
_GROUPED = re.compile(rf"[1-9]\d{{0,2}}({_GROUPING.pattern}\d{{3}})+")
MARGINS = ("all", "total", "sum")


def bare_grid(file: str, text: str) -> Reported | None:
    """A square of numbers with no names, as NumPy saves or prints it."""
    lines = (re.sub(r"[\[\],;]", " ", line).split() for line in _lines_of_numbers(text))
    rows = [row for row in lines if row]
    labels = [str(place) for place in range(len(rows[0]))] if rows else []
    if len(rows) == len(labels) + 1 and rows[0] == labels:
        rows = rows[1:]
    square = len(rows) > 1 and all(len(row) == len(rows) for row in rows)
    return _counted(file, labels, labels, rows, None) if square else None


def _lines_of_numbers(text: str) -> list[str]:
    if not re.fullmatch(r"[\d\s.,;e+\[\]-]+", text):
        return []
    return text.split("]") if "]" in text else text.splitlines()


def labelled_grid(file: str, header: Sequence[str], rows: list[list[str]]) -> Reported | None:
    """The same classes down its first column, or a column of words, and along its header."""
    cells = [[_GROUPING.sub("", c) if _GROUPED.fullmatch(c) else c for c in row] for row in rows]
    worded = (n for n, cell in enumerate(cells[0]) if cell and not looks_numeric(cell))
    for side in dict.fromkeys([0, *worded]):
        names, *lines = ([line[side], *line[:side], *line[side + 1 :]] for line in (header, *cells))
        if grid := _first_column_as_classes(file, names, lines):
            return grid
    return None


def _first_column_as_classes(
    file: str, header: list[str], rows: list[list[str]]
) -> Reported | None:
    corner, *across = header
    down, cells = [row[0] for row in rows], [row[1:] for row in rows]
    if across and across[-1].lower() in MARGINS and _sums_of_the_rest(cells):
        across, cells = across[:-1], [row[:-1] for row in cells]
    if down[-1].lower() in MARGINS and _sums_of_the_rest(list(zip(*cells, strict=True))):
        down, cells = down[:-1], cells[:-1]
    if len(across) < 2 or len(down) < 2:
        return None
    rows_are_actual = _says_actual(corner)
    if all(map(_PREFIX.match, across)):
        rows_are_actual = not _says_actual(across[0])
        across = [_PREFIX.sub("", label, 1) for label in across]
    if all(map(_PREFIX.match, down)):
        rows_are_actual = _says_actual(down[0])
        down = [_PREFIX.sub("", label, 1) for label in down]
    down, across = list(map(spelling, down)), list(map(spelling, across))
    by_lower_case = {label.lower(): label for label in down}
    across = [own if own in down else by_lower_case.get(own.lower(), own) for own in across]
    shared = [place for place, label in enumerate(across) if label in down]
    if len(shared) < 2 or len(set(down)) < len(down) or len(set(across)) < len(across):
        return None
    # A cross-table has no column for a class that was never predicted.
    odd = set(across) - set(down) if rows_are_actual else set(across) ^ set(down)
    if not odd:
        return _counted(file, down, across, cells, rows_are_actual)
    # Else its counts could pass for class scores, with one row a class.
    if len(odd) <= len(shared) and all(row[place].isdigit() for row in cells for place in shared):
        raise ReportgenError(
            f"{file} looks like a confusion grid, but has {quote_all(sorted(odd))} on one side "
            "only. Give each class a row and a column, and remove the rest."
        )
    return None


def _sums_of_the_rest(lines: Sequence[Sequence[str]]) -> bool:
    return all(
        all(map(is_number, line)) and sum(map(float, line[:-1])) == float(line[-1])
        for line in lines
    )


def _says_actual(name: str) -> bool | None:
    """Of a corner such as `actual\\predicted`, the first word is for the rows."""
    found = _SIDE.search(name)
    return None if found is None else bool(found["actual"])


def _counted(
    file: str, down: list[str], across: list[str], cells: list[list[str]], stated: bool | None
) -> Reported | None:
    counts = [cell or "0" for row in cells for cell in row]
    if not all(map(is_number, counts)) or min(map(float, counts)) < 0:
        return None
    if any(float(count) % 1 for count in counts):
        if len(down) != len(across):
            return None
        raise ReportgenError(
            f"{file} looks like a confusion grid of shares, which do not say how many rows each "
            "class has. Save it as counts."
        )
    rows, columns = zip(*product(down, across), strict=True)
    sides = ("predicted", "actual") if stated is False else ("actual", "predicted")
    texts = {sides[0]: rows, sides[1]: columns, "count": [str(int(float(n))) for n in counts]}
    table = Table(
        file,
        ["actual", "predicted", "count"],
        lambda names: {name: pa.chunked_array([from_texts(texts[name])]) for name in names},
        lambda cell: f"row {cell // len(across) + 1} of the grid",
    )
    note = (
        f"{file} is read as a confusion grid, with the {sides[0]} classes in its rows and the "
        f"{sides[1]} classes in its columns"
    )
    why = (
        ", as scikit-learn writes it. If not, write “predicted” in its corner."
        if stated is None
        else ", as its headings say."
    )
    return Reported(None, notes=(note + why,), counts=table)
