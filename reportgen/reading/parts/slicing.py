"""A slice column's values as codes that mean the same in every part of every model."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import compact, to_numpy
from reportgen.reading.columns.attributes import MOST_VALUES, slice_key, stacked, to_attribute
from reportgen.reading.columns.slices import Coded, by_value, range_codes, range_edges, range_names
from reportgen.reading.parts.datasets import Dataset
from reportgen.reading.parts.value_counts import as_stored
from reportgen.reading.table import Column, Table


@dataclass(frozen=True, eq=False)
class Slicer:
    column: str
    names: tuple[str, ...]
    # Each stored value, and its code.
    values: pa.Array
    codes: Array
    # Given instead, where the values are too many to list.
    edges: list[float] | None

    def codes_in(self, table: Table) -> Array:
        stored = as_stored(table, self.column)
        if self.edges is None:
            return np.asarray(self.codes[to_numpy(pc.index_in(stored, self.values))])
        if pa.types.is_floating(stored.type):
            stored = to_attribute(Column(table, self.column, pa.chunked_array([stored])))
        numbers = to_numpy(stored.cast(pa.float64(), safe=False))
        return range_codes(numbers, self.edges)


def slicers(name: str, datasets: list[Dataset]) -> dict[Dataset, Slicer]:
    columns = [dataset.outline.slices[name] for dataset in datasets]
    counted = [own.value_counts[column] for own, column in zip(datasets, columns, strict=True)]
    attributes = [_attribute(own, column) for own, column in zip(datasets, columns, strict=True)]
    attribute, what = stacked(attributes), f"The {slice_key(name)}"
    edges = range_edges(attribute, np.concatenate([counts.rows for counts in counted]))
    for counts in counted:
        kind = counts.values.type
        numbers = pa.types.is_floating(kind) or pa.types.is_integer(kind)
        if not counts.complete and not (numbers and edges):
            raise ReportgenError(
                f"{what} has more than the limit of {MOST_VALUES:,} different values. Gather "
                "them into fewer or, to have it cut into ranges, store it as numbers."
            )
    if edges is None:
        coded = by_value(attribute, what)
    else:
        coded = Coded(range_codes(to_numpy(attribute), edges), tuple(range_names(edges)))
    codes = np.split(coded.codes, np.cumsum([len(own) for own in attributes])[:-1])
    return {
        dataset: Slicer(column, coded.names, counts.values, own, None if counts.complete else edges)
        for dataset, column, counts, own in zip(datasets, columns, counted, codes, strict=True)
    }


def _attribute(dataset: Dataset, column: str) -> pa.Array:
    values = compact(pa.chunked_array([dataset.value_counts[column].values]))
    return to_attribute(Column(dataset.outline.table, column, values))
