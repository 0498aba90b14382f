"""The first pass: which values the columns hold, so that their meaning is settled only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.engine.adding import added
from reportgen.reading.arrow import from_numpy, is_text, to_numpy, whole
from reportgen.reading.columns.ids import to_ids
from reportgen.reading.parts.folder import Piece
from reportgen.reading.table import Table

MOST_DISTINCT = 2000


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """A column's distinct values and their rows. Of many, each kept one stands for those below."""

    values: pa.Array
    rows: Array
    complete: bool = True

    def __add__(self, other: "ValueCounts") -> "ValueCounts":
        both = pc.dictionary_encode(pa.concat_arrays([self.values, other.values]), "encode")
        rows = np.bincount(to_numpy(both.indices), np.concatenate([self.rows, other.rows]))
        return ValueCounts(both.dictionary, rows, self.complete and other.complete).thinned()

    def exceeds(self, most: int) -> bool:
        return not self.complete or len(self.values) > most

    def thinned(self) -> "ValueCounts":
        if len(self.values) <= MOST_DISTINCT:
            return self
        order = to_numpy(pc.sort_indices(self.values))
        up_to, steps = np.cumsum(self.rows[order]), np.linspace(0, 1, MOST_DISTINCT // 2)
        by_rows = up_to.searchsorted(steps * up_to[-1])
        kept = np.union1d(by_rows, (steps * (len(order) - 1)).astype(int))
        values = self.values.take(from_numpy(order[kept]))
        return ValueCounts(values, np.diff(up_to[kept], prepend=0), complete=False)


def plain_type(kind: pa.DataType) -> pa.DataType:
    """One type for the ways in which writers store the same values."""
    if pa.types.is_dictionary(kind):
        return plain_type(kind.value_type)
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return pa.int64()
    if kind in (pa.large_string(), pa.string_view(), pa.null()):
        return pa.string()
    return pa.float32() if kind == pa.float16() else kind


def as_stored(table: Table, name: str) -> pa.Array:
    """Not `table.column`, whose type depends on the values that these rows happen to have."""
    values = table.read([name])[name]
    return whole(values.cast(plain_type(values.type)))


def _value_counts(values: pa.Array) -> ValueCounts:
    if pa.types.is_floating(values.type) and not values.null_count:
        # Sorting is several times faster than hashing where most values differ.
        distinct, rows = np.unique(to_numpy(values), return_counts=True)
        return ValueCounts(from_numpy(distinct), rows).thinned()
    counts = pc.value_counts(values)
    return ValueCounts(counts.field("values"), to_numpy(counts.field("counts"))).thinned()


def count_values(counted: Sequence[str], naming: Sequence[str], piece: Piece) -> Any:
    """The ValueCounts of each `counted` column, and which `naming` ones hold text ids."""
    return added(
        [
            {name: _value_counts(as_stored(table, name)) for name in counted},
            {name: int(is_text(to_ids(table.column(name)))) for name in naming},
        ]
        for table in piece.tables(list(dict.fromkeys([*counted, *naming])))
    )
