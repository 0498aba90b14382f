"""A column of a long text file, put together from the pieces that Arrow parses."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array, pieces
from reportgen.reading.arrow import from_numpy, is_text, looked_up, to_numpy

# For labels such as 0 and 1, which Arrow parses several times faster as bytes than as words.
ONE_CHARACTER = pa.binary(1)


class GrowingColumn:
    """Values of a fixed size go into one array as they arrive, so that none is held twice.

    `kind` is the type that was parsed. A piece of text may come as the integers that it spells.
    `earlier` is another file's column: while the integers are the same, they are not stored again.
    """

    def __init__(
        self, kind: pa.DataType, pieces_expected: int, earlier: pa.ChunkedArray | None = None
    ) -> None:
        self._kind, self._pieces_expected = kind, pieces_expected
        self._shared = kind == pa.string() and earlier is not None and _is_integer_array(earlier)
        self._fixed: Array = to_numpy(earlier) if self._shared else np.empty(0)
        self._rows = 0
        # From the first piece that has text or a blank.
        self._rest: list[pa.Array] = []

    def add(self, piece: pa.Array) -> None:
        if piece.type == ONE_CHARACTER and piece.null_count:
            raise pa.ArrowInvalid("a label such as NA was taken for a blank")
        if self._rest or is_text(piece) or piece.null_count:
            self._rest.append(piece.cast(self._kind))
        else:
            self._append(to_numpy(piece.view(pa.uint8()) if piece.type == ONE_CHARACTER else piece))

    def _append(self, values: Array) -> None:
        end = self._rows + len(values)
        if self._shared and np.array_equal(self._fixed[self._rows : end], values):
            self._rows = end
            return
        if self._shared or end > len(self._fixed):
            # Room that is never written to takes no memory.
            larger = np.empty(2 * max(end, len(values) * self._pieces_expected), values.dtype)
            larger[: self._rows] = self._fixed[: self._rows]
            self._fixed, self._shared = larger, False
        self._fixed[self._rows : end], self._rows = values, end

    def values(self) -> pa.ChunkedArray:
        fixed = self._fixed[: self._rows]
        if not self._rows:
            return pa.chunked_array(self._rest, self._kind)
        if self._rest:
            first = [from_numpy(fixed[rows]).cast(self._kind) for rows in pieces(self._rows)]
            return pa.chunked_array(first + self._rest)
        as_arrow = _as_labels if self._kind == ONE_CHARACTER else from_numpy
        return pa.chunked_array([as_arrow(fixed)])


def _is_integer_array(values: pa.ChunkedArray) -> bool:
    return bool(values.type == pa.int64() and values.num_chunks == 1 and not values.null_count)


def _as_labels(characters: Array) -> pa.Array:
    """The labels' codes are written over the characters."""
    distinct = pc.unique(from_numpy(characters))
    labels = distinct.view(ONE_CHARACTER).cast(pa.binary()).cast(pa.string())
    codes = np.zeros(256, np.uint8)
    codes[to_numpy(distinct)] = np.arange(len(distinct))
    for rows in pieces(len(characters)):
        characters[rows] = looked_up(codes, characters[rows])
    return pa.DictionaryArray.from_arrays(from_numpy(characters.view(np.int8)), labels, safe=False)
