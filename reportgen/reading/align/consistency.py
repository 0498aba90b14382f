"""Aligned files must say the same about each row."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import to_mask, to_numpy
from reportgen.reading.columns.attributes import as_labels, of_one_type
from reportgen.reading.parsing import TO_ORIGINAL_UNITS, ParsedFile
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


def check_consistency(
    files: list[ParsedFile], by_id: bool, class_names: list[str] | None
) -> dict[str, Array]:
    """Each fact about the rows, taken from a file in the original units where there is one."""
    holders: dict[str, ParsedFile] = {}
    for file in sorted(files, key=lambda file: file.transformed):
        for role in file.facts:
            holder = holders.setdefault(role, file)
            if holder is not file:
                _compare(role, holder, file, by_id, class_names if role == "actual" else None)
    return {role: holder.facts[role] for role, holder in holders.items()}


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


def _differ(one: Array, other: Array, tolerance: float) -> Array:
    different: Array = one != other
    if tolerance and one.dtype.kind == "f" and different.any():
        # The floor forgives noise around zero, such as that left by scaling and unscaling.
        floor = tolerance * float(np.median(np.abs(one))) * 0.1
        different = ~np.isclose(one, other, rtol=tolerance, atol=floor)
    return different


def _compare(
    role: str, first: ParsedFile, second: ParsedFile, by_id: bool, names: list[str] | None
) -> None:
    one, other = first.facts[role], second.facts[role]
    tolerance = AFTER_TRANSFORM if first.transformed or second.transformed else FLOAT32_ROUNDING
    rows = np.flatnonzero(_differ(one, other, 0 if role == "count" else tolerance))
    if not len(rows):
        return

    def values(row: int) -> Iterable[str]:
        return (quote(names[own[row]]) if names else f"{own[row]:.8g}" for own in (one, other))

    remedy = _transform_between(first, second) if role == "actual" and not names else None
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


def _transform_between(first: ParsedFile, second: ParsedFile) -> str | None:
    guesses = []
    for scaled, plain in ((first, second), (second, first)):
        for name, restore in TO_ORIGINAL_UNITS.items():
            with np.errstate(over="ignore", invalid="ignore"):
                restored, wanted = restore(scaled.facts["actual"]), plain.facts["actual"]
                if not _differ(wanted, restored, 0.01).any():
                    guesses.append((float(np.abs(restored - wanted).sum()), scaled.name, name))
    if not guesses:
        return None
    _, file, name = min(guesses)
    return (
        f"The values in {file} are the {name} of the other file's: give that model "
        f"`transform: {name}` to compare in the original units."
    )
