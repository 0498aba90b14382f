"""A column as ids: exact integers where that loses nothing, else text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.reading.table import Column

LARGEST_EXACT_FLOAT = {pa.float16(): 2**11, pa.float32(): 2**24, pa.float64(): 2**53}
_PLAIN_INTEGER = r"^(0|-?[1-9]\d*)$"
_PRIME = np.uint64(0x100000001B3)


def to_ids(column: Column) -> pa.Array:
    """Blank ids are null."""
    values = column.values
    if pa.types.is_nested(values.type):
        raise column.bad_value(0, "cannot be an id. Name another column under `columns.id`.")
    if pa.types.is_signed_integer(values.type):
        return values.cast(pa.int64()).combine_chunks()
    if pa.types.is_floating(values.type):
        numbers = values.to_numpy()
        if (rounded := np.abs(numbers) > LARGEST_EXACT_FLOAT[values.type]).any():
            raise column.bad_value(
                int(rounded.argmax()),
                "was stored as a float, which loses an id's last digits. Save ids as text.",
            )
        if (np.nan_to_num(numbers) % 1 == 0).all():
            return pa.array(numbers, from_pandas=True).cast(pa.int64())
    text = values.cast(pa.string())
    if (integers := _as_integers(text)) is not None:
        return integers
    text = pc.utf8_trim_whitespace(text)
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.utf8_normalize(text, "NFC")
    text = pc.if_else(pc.is_in(text, pa.array(["", "NaN", "nan"])), None, text)
    # A blank id makes pandas write the rest as 1.0, 2.0; R writes the blank as NA.
    whole = pc.replace_substring_regex(text[:100], r"\.0$", "")
    if pc.any(pc.match_substring_regex(whole, _PLAIN_INTEGER)).as_py():
        whole = pc.replace_substring_regex(
            pc.if_else(pc.equal(text, "NA"), None, text), r"\.0$", ""
        )
        if (integers := _as_integers(whole)) is not None:
            return integers
    return text.cast(pa.large_string()).combine_chunks()


def _as_integers(text: pa.ChunkedArray) -> pa.Array | None:
    """Only if every id is written the one plain way, so that `007` is never taken for `7`."""
    try:
        integers = text.cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    suspects = text.filter(pc.less(text, "1"))
    plain = pc.all(pc.match_substring_regex(suspects, _PLAIN_INTEGER), min_count=0).as_py()
    return integers.combine_chunks() if plain else None


def comparable(ids: list[pa.Array]) -> list[pa.Array]:
    if len({own.type for own in ids}) == 1:
        return ids
    return [own.cast(pa.large_string()) for own in ids]


def integer_keys(ids: pa.Array) -> Array:
    """One integer an id. Different texts almost always get different integers."""
    if pa.types.is_integer(ids.type):
        return np.asarray(ids.fill_null(0).to_numpy())
    ids = ids.fill_null("")
    _, offset_buffer, byte_buffer = ids.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[ids.offset : ids.offset + len(ids) + 1]
    content = np.frombuffer(byte_buffer or b"\0", np.uint8)
    starts, lengths = offsets[:-1], np.diff(offsets)
    keys = lengths.astype(np.uint64)
    # FNV-1a, a byte position at a time, on the ids that are long enough to have it.
    for position in range(int(lengths.max(initial=0))):
        rows = slice(None) if position < lengths.min() else np.flatnonzero(lengths > position)
        keys[rows] = (keys[rows] ^ content[starts[rows] + position]) * _PRIME
    return keys.view(np.int64)
