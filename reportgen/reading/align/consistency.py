"""Aligned files must say the same about each row."""

from typing import NamedTuple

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
    for file in sorted(files, key=lambda file: file.source.transform is not None):
        for role in (*file.target, *file.amounts):
            if (holder := holders.setdefault(role, file)) is not file:
                _Pair(holder, file, by_id).check_values(role, parser)
        target, amounts = {**file.target, **target}, {**file.amounts, **amounts}
    return target, amounts


def agreed_attributes(files: list[ParsedFile], by_id: bool) -> dict[str, pa.Array]:
    holders: dict[str, ParsedFile] = {}
    for file in files:
        for key in file.attributes:
            if (holder := holders.setdefault(key, file)) is not file:
                _Pair(holder, file, by_id).check_attribute(key)
    return {key: holder.attributes[key] for key, holder in holders.items()}


def differ(one: Array, other: Array, tolerance: float) -> Array:
    different: Array = one != other
    if tolerance and one.dtype.kind == "f" and different.any():
        # The floor forgives noise around zero, such as that left by scaling and unscaling.
        floor = tolerance * float(np.median(np.abs(one))) * 0.1
        different = ~np.isclose(one, other, rtol=tolerance, atol=floor)
    return different


class _Pair(NamedTuple):
    """Two aligned files that have the same column."""

    first: ParsedFile
    second: ParsedFile
    by_id: bool

    def check_values(self, role: str, parser: Parser) -> None:
        files = self.first, self.second
        one, other = ({**file.target, **file.amounts}[role] for file in files)
        tolerance = AFTER_TRANSFORM if any(f.source.transform for f in files) else FLOAT32_ROUNDING
        rows = np.flatnonzero(differ(one, other, 0 if role == "count" else tolerance))
        if len(rows):
            is_target = role in self.first.target
            show = parser.show if is_target else "{:.8g}".format
            shown = [f"{show(one[row])} and {show(other[row])}" for row in rows[:EXAMPLES]]
            targets = [(file.name, file.target) for file in files]
            remedy = parser.explain_mismatch(targets) if is_target else None
            self._refuse(f"{role} value", rows, shown, remedy)

    def check_attribute(self, key: str) -> None:
        one, other = of_one_type([self.first.attributes[key], self.second.attributes[key]])
        if pa.types.is_floating(one.type):
            same = np.isclose(to_numpy(one), to_numpy(other), FLOAT32_ROUNDING, 0, equal_nan=True)
        else:
            same = to_mask(pc.equal(one, other))
        if not same.all():
            rows = np.flatnonzero(~same)
            shown = [f"{_label(one, row)} and {_label(other, row)}" for row in rows[:EXAMPLES]]
            self._refuse(key, rows, shown, None)

    def _refuse(self, what: str, rows: Array, shown: list[str], remedy: str | None) -> None:
        """`shown` has the two files' values in the first few of the rows."""
        first, second, by_id = self
        examples = []
        for row, values in zip(map(int, rows), shown, strict=False):
            where = f"id {quote(first.ids[row].as_py())}" if by_id and first.ids else None
            examples.append(f"{where or first.where(row)} has {values}")
        raise ReportgenError(
            f"{first.name} and {second.name} disagree on the {what} in "
            f"{counted(len(rows), 'row')} of {first.length:,}: {'; '.join(examples)}. "
            + (remedy or (REMEDY_BY_ID if by_id else REMEDY_BY_POSITION))
        )


def _label(attribute: pa.Array, row: int) -> str:
    return quote(as_labels(attribute.slice(int(row), 1))[0].as_py())
