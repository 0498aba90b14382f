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
    """

    def __init__(self, kind: pa.DataType, pieces_expected: int) -> None:
        self._kind, self._pieces_expected = kind, pieces_expected
        self._fixed: Array = np.empty(0)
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
        if end > len(self._fixed):
            # Room that is never written to takes no memory.
            larger = np.empty(2 * max(end, len(values) * self._pieces_expected), values.dtype)
            larger[: self._rows] = self._fixed[: self._rows]
            self._fixed = larger
        self._fixed[self._rows : end], self._rows = values, end

    def values(self) -> pa.ChunkedArray:
        fixed = from_numpy(self._fixed[: self._rows])
        if not self._rows:
            return pa.chunked_array(self._rest, self._kind)
        if self._rest:
            first = [fixed[rows].cast(self._kind) for rows in pieces(self._rows)]
            return pa.chunked_array(first + self._rest)
        return pa.chunked_array([_as_labels(fixed) if self._kind == ONE_CHARACTER else fixed])


def _as_labels(characters: pa.Array) -> pa.Array:
    distinct = pc.unique(characters)
    labels = distinct.view(ONE_CHARACTER).cast(pa.binary()).cast(pa.string())
    codes = np.zeros(256, np.int8)
    codes[to_numpy(distinct)] = np.arange(len(distinct))
    indices = looked_up(codes, to_numpy(characters))
    return pa.DictionaryArray.from_arrays(from_numpy(indices), labels, safe=False)
