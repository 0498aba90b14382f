"""How many rows have each of a column's values, in a form that adds up over parts."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.reading.arrow import from_numpy, to_numpy
from reportgen.reading.parts.folder import as_table
from reportgen.reading.shapes.values import Coded, coded

MOST_DISTINCT = 2000


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """A column's distinct values and their rows. Of many, each kept one stands for those below."""

    values: pa.Array
    rows: Array
    complete: bool = True

    @staticmethod
    def of(values: pa.Array) -> "ValueCounts":
        if pa.types.is_floating(values.type) and not values.null_count:
            # Sorting is several times faster than hashing where most values differ.
            distinct, rows = np.unique(to_numpy(values), return_counts=True)
            return ValueCounts(from_numpy(distinct), rows).thinned()
        counts = pc.value_counts(values)
        return ValueCounts(counts.field("values"), to_numpy(counts.field("counts"))).thinned()

    def __add__(self, other: "ValueCounts") -> "ValueCounts":
        both = pc.dictionary_encode(pa.concat_arrays([self.values, other.values]), "encode")
        rows = np.bincount(to_numpy(both.indices), np.concatenate([self.rows, other.rows]))
        return ValueCounts(both.dictionary, rows, self.complete and other.complete).thinned()

    def exceeds(self, most: int) -> bool:
        return not self.complete or len(self.values) > most

    def labels(self) -> Coded:
        """The label of each value."""
        return coded(as_table("", pa.table({"value": self.values}), str), "value")

    def by_label(self) -> dict[str, int]:
        labels = self.labels()
        rows = np.bincount(labels.codes, self.rows).astype(int).tolist()
        return dict(zip(labels.labels, rows, strict=True))

    def thinned(self) -> "ValueCounts":
        if len(self.values) <= MOST_DISTINCT:
            return self
        order = to_numpy(pc.sort_indices(self.values))
        up_to, steps = np.cumsum(self.rows[order]), np.linspace(0, 1, MOST_DISTINCT // 2)
        by_rows = up_to.searchsorted(steps * up_to[-1])
        kept = np.union1d(by_rows, (steps * (len(order) - 1)).astype(int))
        values = self.values.take(from_numpy(order[kept]))
        return ValueCounts(values, np.diff(up_to[kept], prepend=0), complete=False)
