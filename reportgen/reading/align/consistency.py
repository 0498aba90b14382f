"""Aligned files must say the same about each row."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import to_mask, to_numpy
from reportgen.reading.columns.attributes import as_labels, of_one_type
from reportgen.reading.parser import Parser
from reportgen.reading.parsing import ParsedFile
from reportgen.words import counted, quote

EXAMPLES = 3
FLOAT32_ROUNDING = 2.5e-7
# Undoing a logarithm magnifies the rounding of the value that was saved.
AFTER_TRANSFORM = 2e-4
REMEDY_BY_ID = "Correct the files, so that all describe the same test rows."
REMEDY_BY_POSITION = (
    "Without ids, rows are matched by position: give each file an id column or, if the "
    "models were tested on different rows, set `paired: false`."
)


def agreed_values(
    files: list[ParsedFile], by_id: bool, parser: Parser
) -> tuple[dict[str, Array], dict[str, Array]]:
    """The target and the amounts, each from a file in the original units where there is one."""
    holders: dict[str, ParsedFile] = {}
    target: dict[str, Array] = {}
    amounts: dict[str, Array] = {}
    for file in sorted(files, key=lambda file: file.transformed):
        for role in (*file.target, *file.amounts):
            if (holder := holders.setdefault(role, file)) is not file:
                _compare(role, holder, file, by_id, parser)
        target, amounts = {**file.target, **target}, {**file.amounts, **amounts}
    return target, amounts


def agreed_attributes(files: list[ParsedFile], by_id: bool) -> dict[str, pa.Array]:
    holders: dict[str, ParsedFile] = {}
    for file in files:
        for key in file.attributes:
            holder = holders.setdefault(key, file)
            if holder is not file:
                _compare_attributes(key, holder, file, by_id)
    return {key: holder.attributes[key] for key, holder in holders.items()}


def _compare_attributes(key: str, first: ParsedFile, second: ParsedFile, by_id: bool) -> None:
    one, other = of_one_type([first.attributes[key], second.attributes[key]])
    if pa.types.is_floating(one.type):
        same = np.isclose(to_numpy(one), to_numpy(other), FLOAT32_ROUNDING, 0, equal_nan=True)
    else:
        same = to_mask(pc.equal(one, other))
    if same.all():
        return

    def values(row: int) -> Iterable[str]:
        return (quote(as_labels(own[row : row + 1])[0].as_py()) for own in (one, other))

    raise _disagreement(key, first, second, np.flatnonzero(~same), values, by_id)


def differ(one: Array, other: Array, tolerance: float) -> Array:
    different: Array = one != other
    if tolerance and one.dtype.kind == "f" and different.any():
        # The floor forgives noise around zero, such as that left by scaling and unscaling.
        floor = tolerance * float(np.median(np.abs(one))) * 0.1
        different = ~np.isclose(one, other, rtol=tolerance, atol=floor)
    return different


def _compare(role: str, first: ParsedFile, second: ParsedFile, by_id: bool, parser: Parser) -> None:
    one, other = ({**file.target, **file.amounts}[role] for file in (first, second))
    tolerance = AFTER_TRANSFORM if first.transformed or second.transformed else FLOAT32_ROUNDING
    rows = np.flatnonzero(differ(one, other, 0 if role == "count" else tolerance))
    if not len(rows):
        return
    show: Callable[[Any], str] = "{:.8g}".format
    remedy = None
    if role in first.target:
        show, remedy = (
            parser.show,
            parser.explain_mismatch([(f.name, f.target) for f in (first, second)]),
        )

    def values(row: int) -> Iterable[str]:
        return show(one[row]), show(other[row])

    raise _disagreement(f"{role} value", first, second, rows, values, by_id, remedy)


def _disagreement(
    what: str,
    first: ParsedFile,
    second: ParsedFile,
    rows: Array,
    values: Callable[[int], Iterable[str]],
    by_id: bool,
    remedy: str | None = None,
) -> ReportgenError:
    def example(row: int) -> str:
        which = f"id {quote(first.ids[row].as_py())}" if by_id and first.ids else first.where(row)
        return f"{which} has {' and '.join(values(row))}"

    return ReportgenError(
        f"{first.name} and {second.name} disagree on the {what} in "
        f"{counted(len(rows), 'row')} of {first.length:,}: "
        f"{'; '.join(example(int(row)) for row in rows[:EXAMPLES])}. "
        + (remedy or (REMEDY_BY_ID if by_id else REMEDY_BY_POSITION))
    )
