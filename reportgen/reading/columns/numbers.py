"""A column as float64, however its numbers were typed. Missing values become NaN."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.reading import arrow
from reportgen.reading.table import Column

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "?"})
PLAIN_NUMBER = r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}({group}\d{{3}})+({decimal}\d*)?$"
_COMMA_GROUPS = _GROUPED.format(group=",", decimal=r"\.")
_POINT_GROUPS = _GROUPED.format(group=r"\.", decimal=",")
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"


def to_numbers(column: Column) -> Array:
    if arrow.is_text(column.values):
        numbers = _parse(column)
    elif pa.types.is_decimal(column.values.type):
        # Arrow's direct cast can miss the nearest float, and so a threshold.
        numbers = arrow.to_numpy(column.values.cast(pa.string()).cast(pa.float64()))
    else:
        try:
            numbers = arrow.to_numpy(pc.cast(column.values, pa.float64(), safe=False))
        except pa.ArrowException:
            raise column.bad_value(0, "is not a number. Check that this is the column.") from None
    if (infinite := np.isinf(numbers)).any():
        raise column.bad_value(int(infinite.argmax()), "is not finite. Correct or remove the row.")
    return numbers


def missing_as_null(text: pa.ChunkedArray) -> pa.ChunkedArray:
    return arrow.null_where(pc.is_in(pc.utf8_lower(text), arrow.from_texts(MISSING)), text)


def _plain_numbers(text: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(text.type) and len(text.dictionary) < len(text):
        return _plain_numbers(text.dictionary).take(text.indices)
    text = text.cast(pa.string())
    text[:100].cast(pa.float64())  # A cast that fails is slow, so fail on a few.
    return text.cast(pa.float64())


def _parse(column: Column) -> Array:
    if not column.table.decimal_comma:
        with suppress(pa.ArrowInvalid):
            plain = map(_plain_numbers, column.values.chunks)
            return arrow.to_numpy(pa.chunked_array(list(plain), pa.float64()))
    text = column.values.cast(pa.string())
    text = missing_as_null(pc.replace_substring(pc.utf8_trim_whitespace(text), "−", "-"))
    text = pc.replace_substring_regex(text, r"(\d)[ '’\x{a0}\x{202f}](\d{3})", r"\1\2")
    percentages = pc.ends_with(text, "%")
    text = _with_decimal_points(column, pc.replace_substring_regex(text, r"[ \x{a0}]?%$", ""))
    # An exponent scales exactly, where dividing by 100 would move the last digit.
    hundredths = pc.binary_join_element_wise(text, arrow.text_scalar("e-2"), arrow.text_scalar(""))
    text = pc.if_else(percentages, hundredths, text)
    unreadable = ~arrow.matches(text, f"^{PLAIN_NUMBER}$") & arrow.to_mask(text.is_valid())
    if unreadable.any():
        raise column.bad_value(
            int(unreadable.argmax()),
            "is not a number. Correct it, or remove the row if it is not a prediction.",
        )
    return arrow.to_numpy(text.cast(pa.float64()))


def _with_decimal_points(column: Column, text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Settle from the whole column whether the comma or the point is its decimal mark."""
    commas, points = arrow.matches(text, ","), arrow.matches(text, r"\.")
    unsure = arrow.matches(text, _EITHER_WAY)
    comma_groups = arrow.matches(text, _COMMA_GROUPS)
    point_groups = arrow.matches(text, _POINT_GROUPS)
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
        text = pc.if_else(arrow.from_numpy(point_groups), pc.replace_substring(text, ".", ""), text)
        return pc.replace_substring(text, ",", ".")
    return pc.if_else(arrow.from_numpy(comma_groups), pc.replace_substring(text, ",", ""), text)
