"""A column as float64, however its numbers were typed. Missing values become NaN."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.reading.table import Column

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "?"})
PLAIN_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}({group}\d{{3}})+({decimal}\d*)?$"
_COMMA_GROUPS = _GROUPED.format(group=",", decimal=r"\.")
_POINT_GROUPS = _GROUPED.format(group=r"\.", decimal=",")
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"


def is_text(values: pa.ChunkedArray) -> bool:
    kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
    return bool(kind in (pa.string(), pa.large_string(), pa.string_view()))


def to_numbers(column: Column) -> Array:
    if is_text(column.values):
        numbers = _parse(column)
    else:
        try:
            numbers = pc.cast(column.values, pa.float64(), safe=False).to_numpy()
        except pa.ArrowException:
            raise column.bad_value(0, "is not a number. Check that this is the column.") from None
    if (infinite := np.isinf(numbers)).any():
        raise column.bad_value(int(infinite.argmax()), "is not finite. Correct or remove the row.")
    return np.asarray(numbers)


def _matches(text: pa.ChunkedArray, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(text, pattern).fill_null(False))


def _parse(column: Column) -> Array:
    text = column.values.cast(pa.string())
    if not column.table.decimal_comma:
        try:
            return np.asarray(text.cast(pa.float64()).to_numpy())
        except pa.ArrowInvalid:
            pass
    text = pc.replace_substring(pc.utf8_trim_whitespace(text), "−", "-")
    text = pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(MISSING)), None, text)
    text = pc.replace_substring_regex(text, r"(\d)[ '’\x{a0}\x{202f}](\d{3})", r"\1\2")
    percentages = pc.ends_with(text, "%").fill_null(False)
    text = _with_decimal_points(column, pc.replace_substring_regex(text, r"[ \x{a0}]?%$", ""))
    # An exponent scales exactly, where dividing by 100 would move the last digit.
    text = pc.if_else(percentages, pc.binary_join_element_wise(text, "e-2", ""), text)
    unreadable = ~_matches(text, f"^{PLAIN_NUMBER}$") & np.asarray(text.is_valid())
    if unreadable.any():
        raise column.bad_value(
            int(unreadable.argmax()),
            "is not a number. Correct it, or remove the row if it is not a prediction.",
        )
    return np.asarray(text.cast(pa.float64()).to_numpy())


def _with_decimal_points(column: Column, text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Settle from the whole column whether the comma or the point is its decimal mark."""
    commas, points = _matches(text, ","), _matches(text, r"\.")
    unsure = _matches(text, _EITHER_WAY)
    comma_groups, point_groups = _matches(text, _COMMA_GROUPS), _matches(text, _POINT_GROUPS)
    for_comma = ~unsure & (point_groups | (commas & ~points & ~comma_groups))
    for_point = ~unsure & (comma_groups | (points & ~commas & ~point_groups))
    if for_comma.any() and for_point.any():
        row = int(max(for_comma.argmax(), for_point.argmax()))
        raise column.bad_value(row, "has another decimal mark than the rows above. Use one.")
    by_locale = column.table.decimal_comma
    if not (for_comma.any() or for_point.any()):
        doubtful = unsure & (points if by_locale else commas)
        if doubtful.any():
            raise column.bad_value(
                int(doubtful.argmax()),
                "could be a fraction or a number of thousands. Save the file with commas "
                "between columns, decimal points and no thousands separators.",
            )
    if for_comma.any() or (by_locale and not for_point.any()):
        text = pc.if_else(point_groups, pc.replace_substring(text, ".", ""), text)
        return pc.replace_substring(text, ",", ".")
    return pc.if_else(comma_groups, pc.replace_substring(text, ",", ""), text)
