"""A column as ids: exact integers where that loses nothing, else text."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array, pieces
from reportgen.reading import arrow
from reportgen.reading.table import Column

FEW_IDS = 64
LARGEST_EXACT_FLOAT = {pa.float16(): 2**11, pa.float32(): 2**24, pa.float64(): 2**53}
# R writes 100000 as 1e+05, and NumPy as 1.000000e+05. Without the sign it may be a hash.
_WITH_EXPONENT = r"^-?\d(\.\d+)?e\+\d\d$"
_WHOLE_NUMBER = rf"^-?\d+(\.0+)?$|{_WITH_EXPONENT}"
_PLAIN_INTEGER = r"^(0|-?[1-9]\d{0,18})$"
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:|$)")
_DECIMAL = r"^-?\d+(\.\d+)?$"
_ZERO = arrow.from_numpy(np.zeros(1, np.int64))[0]
_BASIS = np.uint64(0xCBF29CE484222325)
_PRIME = np.uint64(0x100000001B3)


def to_ids(column: Column) -> pa.Array:
    """Blank ids are null."""
    values = column.values
    if pa.types.is_nested(values.type):
        raise column.bad_value(0, "cannot be an id. Name another column under `columns.id`.")
    if pa.types.is_floating(values.type):
        numbers = arrow.to_numpy(values)
        if (rounded := np.abs(numbers) > LARGEST_EXACT_FLOAT[values.type]).any():
            raise column.bad_value(
                int(rounded.argmax()),
                "was stored as a float, which loses an id's last digits. Save ids as text.",
            )
    known_as_text = column.table.text_ids.get(column.name)
    if not known_as_text and (integers := _as_integers(values)) is not None:
        return arrow.whole(integers)
    text = pc.utf8_trim_whitespace(values.cast(pa.string()))
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pc.replace_substring(arrow.normalized(text), "\xa0", " ")
    text = arrow.null_where(pc.is_in(text, arrow.from_texts(["", "NaN", "nan"])), text)
    # A cast that fails is slow, so a few of them must look like numbers.
    may_be_numbers = known_as_text is None and arrow.matches(text[:100], _WHOLE_NUMBER).any()
    integers = _written_as_floats(text) if may_be_numbers or known_as_text is False else None
    return arrow.whole(text.cast(pa.large_string()) if integers is None else integers)


def rules_out_numbers(ids: pa.Array) -> bool:
    """Whether a column that holds these ids is text, whatever its other rows hold."""
    if not arrow.is_text(ids):
        return False
    only_blanks = pc.all(pc.equal(ids, arrow.text_scalar("NA")), min_count=0).as_py()
    return not only_blanks


def _as_integers(values: pa.ChunkedArray) -> pa.ChunkedArray | None:
    if pa.types.is_signed_integer(values.type):
        return values.cast(pa.int64())
    if pa.types.is_decimal(values.type):
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.int64())
    if pa.types.is_floating(values.type) and not (np.nan_to_num(arrow.to_numpy(values)) % 1).any():
        return arrow.null_where(pc.is_nan(values), values).cast(pa.int64())
    return arrow.as_integers(values.cast(pa.string()))


def _written_as_floats(text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """A blank id makes pandas write the rest as 1.0, 2.0; R writes the blank as NA."""
    present = arrow.null_where(pc.equal(text, arrow.text_scalar("NA")), text)
    plain = pc.replace_substring_regex(present, r"\.0+$", "")
    if (exponents := arrow.matches(plain, _WITH_EXPONENT)).any():
        flags = arrow.from_numpy(exponents)
        numbers = arrow.to_numpy(plain.filter(flags).cast(pa.float64()))
        if (numbers % 1).any() or np.abs(numbers).max() > LARGEST_EXACT_FLOAT[pa.float64()]:
            return None
        written = arrow.from_numpy(numbers.astype(np.int64)).cast(plain.type)
        plain = pa.chunked_array([pc.replace_with_mask(arrow.whole(plain), flags, written)])
    return arrow.as_integers(plain)


def counts_rows(ids: pa.Array) -> bool:
    """Whether they go up by one from 0 or 1."""
    if not pa.types.is_integer(ids.type) or ids.null_count or ids[0].as_py() not in (0, 1):
        return False
    return bool((np.diff(arrow.to_numpy(ids)) == 1).all())


def comparable(ids: list[pa.Array]) -> list[pa.Array]:
    """Of one type, and with each moment and decimal number written in one way."""
    if len({column.type for column in ids}) > 1:
        ids = [column.cast(pa.large_string()) for column in ids]
    firsts = [column[0].as_py() or "" for column in ids if len(column) and arrow.is_text(column)]
    if len(firsts) < 2:
        return ids
    with suppress(pa.ArrowInvalid):
        if all(map(_DATE.match, firsts)) and len(set(map(_layout, firsts))) > 1:
            return list(map(_in_utc, ids))
    if all(re.match(_DECIMAL, first) for first in firsts) and not all(map(ids[0].equals, ids)):
        shortest = list(map(_without_last_zeros, ids))
        # Where a file has both 1.1 and 1.10, they are codes.
        if list(map(pc.count_distinct, shortest)) == list(map(pc.count_distinct, ids)):
            return shortest
    return ids


def _layout(moment: str) -> str:
    offset = re.search(r"(?<=.{16})[+-].*|$", moment)
    return re.sub(r"\d", "0", moment) + (offset[0] if offset else "")


def _in_utc(moments: pa.Array) -> pa.Array:
    """A moment with no zone is taken to be in UTC."""
    try:
        parsed = moments.cast(pa.timestamp("ns"))
    except pa.ArrowInvalid:
        parsed = moments.cast(pa.timestamp("ns", "UTC")).cast(pa.timestamp("ns"))
    written = _without_last_zeros(parsed.cast(pa.large_string()))
    return pc.replace_substring_regex(written, " 00:00:00$", "")


def _without_last_zeros(ids: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(ids, r"\.0+$|(\.\d*[1-9])0+$", r"\1")


def integer_keys(ids: pa.Array) -> Array:
    """One integer an id. Different texts almost always get different integers."""
    if pa.types.is_integer(ids.type):
        return arrow.to_numpy(ids.fill_null(_ZERO) if ids.null_count else ids)
    if not len(ids):
        return np.arange(0)
    return np.concatenate([_hashed(ids[rows]) for rows in pieces(len(ids))])


def loose_keys(ids: pa.Array) -> Array:
    """As `integer_keys`, but one for all the ways of writing a number that `comparable` matches."""
    if pa.types.is_integer(ids.type):
        return integer_keys(ids)
    if arrow.to_mask(pc.and_(pc.ends_with(ids, "0"), pc.match_substring(ids, "."))).any():
        ids = _without_last_zeros(ids)
    keys, whole = integer_keys(ids), arrow.matches(ids, _PLAIN_INTEGER)
    if whole.any():
        numbers = ids.filter(arrow.from_numpy(whole))
        sizes = arrow.to_numpy(pc.utf8_ltrim(numbers, "-").cast(pa.uint64())).view(np.int64)
        keys[whole] = np.where(arrow.to_mask(pc.starts_with(numbers, "-")), -sizes, sizes)
    return keys


def _hashed(ids: pa.Array) -> Array:
    ids = ids.fill_null(arrow.text_scalar("").cast(ids.type))
    _, offset_buffer, byte_buffer = ids.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[ids.offset : ids.offset + len(ids) + 1]
    content = np.frombuffer(byte_buffer or b"\0", np.uint8)
    starts, lengths = offsets[:-1], np.diff(offsets)
    keys = (lengths.astype(np.uint64) ^ _BASIS) * _PRIME
    shortest = lengths.min() if len(lengths) else 0
    # FNV-1a, a byte position at a time, on the ids that are long enough to have it.
    common = int(np.partition(lengths, -FEW_IDS)[-FEW_IDS]) if len(lengths) >= FEW_IDS else 0
    for position in range(common):
        rows = slice(None) if position < shortest else np.flatnonzero(lengths > position)
        keys[rows] = (keys[rows] ^ content[starts[rows] + position]) * _PRIME
    # The ends of the few longest are quicker one by one.
    for row in np.flatnonzero(lengths > common):
        key, prime = int(keys[row]), int(_PRIME)
        for byte in content[starts[row] + common : offsets[row + 1]].tobytes():
            key = (key ^ byte) * prime % 2**64
        keys[row] = key
    return keys.view(np.int64)


@dataclass(frozen=True, eq=False)
class IdMatcher:
    """Matches ids by sorting their keys, which is several times faster than a hash join."""

    wanted: pa.Array

    @cached_property
    def _by_key(self) -> Array:
        return np.argsort(integer_keys(self.wanted))

    def order(self, ids: pa.Array) -> Array | None:
        """Where each wanted id lies, if these are just the wanted ones in another order."""
        if len(ids) != len(self.wanted) or ids.null_count:
            return None
        order = np.empty(len(ids), np.intp)
        order[self._by_key] = np.argsort(integer_keys(ids))
        return order if ids.take(arrow.from_numpy(order)).equals(self.wanted) else None
