"""Conversions to and from Arrow that do not import pandas, which would slow the start.

`pa.array`, `pa.scalar` and `to_numpy` all import it, as does a compute function that is given
anything but Arrow values.
"""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array

PLAIN_INTEGER = r"^(0|-?[1-9]\d*)$"


def from_numpy(values: Array) -> pa.Array:
    """Of numbers or booleans."""
    native = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    content = np.packbits(native, bitorder="little") if native.dtype == bool else native
    kind = pa.from_numpy_dtype(native.dtype)
    return pa.Array.from_buffers(kind, len(native), [None, pa.py_buffer(content)])


def from_texts(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers).cast(pa.string())


def text_scalar(text: str) -> pa.Scalar:
    return from_texts([text])[0]


def to_numpy(values: pa.Array) -> Array:
    """Of numbers. With nulls, they become floats and NaN."""
    if values.null_count:
        values = values.cast(pa.float64(), safe=False).fill_null(from_numpy(np.array([np.nan]))[0])
    return np.from_dlpack(whole(values) if isinstance(values, pa.ChunkedArray) else values)


def to_mask(flags: pa.Array) -> Array:
    """Null counts as false."""
    return to_numpy(flags.fill_null(from_numpy(np.zeros(1, bool))[0]).cast(pa.uint8())).astype(bool)


def looked_up(table: Array, codes: Array) -> Array:
    """As `table[codes]`, and a few times faster where the codes are single bytes."""
    return to_numpy(from_numpy(table).take(from_numpy(codes)))


def matches(text: pa.Array, pattern: str) -> Array:
    return to_mask(pc.match_substring_regex(text, pattern))


def normalized(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """In Unicode's form NFC, which Arrow's own function gets wrong before version 26."""
    distinct = pc.unique(text).drop_null()
    composed = from_texts(unicodedata.normalize("NFC", value) for value in distinct.to_pylist())
    return composed.cast(text.type).take(pc.index_in(text, distinct))


def null_where(flags: pa.Array, values: pa.Array) -> pa.Array:
    return pc.if_else(flags, pa.nulls(1, values.type)[0], values)


def with_one_zero(values: pa.Array) -> pa.Array:
    """Arrow matches and counts −0 apart from 0. Adding zero makes them one."""
    if not pa.types.is_floating(values.type):
        return values
    return pc.add(values, from_numpy(np.zeros(1)).cast(values.type)[0])


def is_text(values: pa.Array) -> bool:
    kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
    return bool(kind in (pa.string(), pa.large_string(), pa.string_view()))


def as_integers(text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Only if every one is written the one plain way, so that `007` is never taken for `7`."""
    try:
        text[:100].cast(pa.int64())  # A cast that fails is slow, so fail on a few.
        integers = text.cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    suspects = text.filter(pc.less(text, text_scalar("1")))
    return integers if not len(suspects) or matches(suspects, PLAIN_INTEGER).all() else None


def integers_if_plain(values: pa.ChunkedArray) -> pa.ChunkedArray:
    integers = as_integers(values) if values.type == pa.string() else None
    return values if integers is None else integers


def whole(values: pa.ChunkedArray) -> pa.Array:
    """As one array, with no copy if it is one already."""
    if not len(values):
        return pa.nulls(0, values.type)
    if values.num_chunks == 1:
        return values.chunk(0)
    if values.type in (pa.int64(), pa.float64()) and not values.null_count:
        # NumPy asks the system for large pages, and so fills new memory in half the time.
        return from_numpy(
            np.concatenate([np.from_dlpack(own) for own in values.chunks if len(own)])
        )
    return values.combine_chunks()


def _bytes_as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Bytes that are not text, such as a UUID's, are written in hexadecimal."""
    try:
        return values.cast(pa.string())
    except pa.ArrowInvalid:
        return pa.chunked_array([from_texts((value or b"").hex() for value in values.to_pylist())])


def compact(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """The same values in less memory, and in one piece that NumPy can use where it lies."""
    if not len(values):
        return values
    fixed_size = pa.types.is_fixed_size_binary(values.type)
    if fixed_size or values.type in (pa.binary(), pa.large_binary()):
        values = _bytes_as_text(values)
    values = integers_if_plain(values)
    if pa.types.is_dictionary(values.type) and is_text(values) and not values.null_count:
        values = values.unify_dictionaries()
        if len(values.chunk(0).dictionary) < 128:
            values = values.cast(pa.dictionary(pa.int8(), values.type.value_type))
    elif pa.types.is_integer(values.type) and not values.null_count:
        ends = pc.min_max(values).as_py()
        if ends["min"] >= -128 and ends["max"] < 128:
            values = values.cast(pa.int8())
    elif not pa.types.is_floating(values.type):
        return values
    return pa.chunked_array([whole(values)])
