"""Slices and folds, named and cut from the values of all parts before any row is joined."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import compact, from_numpy, from_texts, to_numpy
from reportgen.reading.columns.attributes import MOST_VALUES, stacked, to_attribute
from reportgen.reading.columns.slices import Coded, by_value, range_codes, range_edges, range_names
from reportgen.reading.parts.datasets import Dataset, as_stored
from reportgen.reading.table import Column, Table


@dataclass(frozen=True, eq=False)
class Slicer:
    """A column's values as codes that mean the same in every part of every model."""

    column: str
    names: tuple[str, ...]
    # Each stored value, and its code.
    values: pa.Array
    codes: Array
    # Given instead, where the values are too many to list.
    edges: list[float] | None

    def attribute(self, table: Table) -> pa.Array:
        codes = from_numpy(self._codes(table).astype(np.int16))
        return pa.DictionaryArray.from_arrays(codes, from_texts(self.names))

    def _codes(self, table: Table) -> Array:
        stored = as_stored(table, self.column)
        if self.edges is None:
            return np.asarray(self.codes[to_numpy(pc.index_in(stored, self.values))])
        if pa.types.is_floating(stored.type):
            stored = to_attribute(Column(table, self.column, pa.chunked_array([stored])))
        numbers = to_numpy(stored.cast(pa.float64(), safe=False))
        return range_codes(numbers, self.edges)


def slicers(what: str, columns: dict[Dataset, str], in_ranges: bool) -> dict[Dataset, Slicer]:
    """`columns` has the datasets that give it, and `what` names it in a message."""
    counted = [dataset.value_counts[column] for dataset, column in columns.items()]
    attributes = list(map(_attribute, columns, columns.values()))
    attribute, rows = stacked(attributes), np.concatenate([counts.rows for counts in counted])
    edges = range_edges(attribute, rows) if in_ranges else None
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
    split = np.split(coded.codes, np.cumsum([len(values) for values in attributes])[:-1])
    return {
        own: Slicer(
            columns[own], coded.names, counts.values, codes, None if counts.complete else edges
        )
        for own, counts, codes in zip(columns, counted, split, strict=True)
    }


def _attribute(dataset: Dataset, column: str) -> pa.Array:
    values = compact(pa.chunked_array([dataset.value_counts[column].values]))
    return to_attribute(Column(dataset.file.table, column, values))


def codes_of(attribute: pa.Array, names: tuple[str, ...]) -> Array:
    """Each row's place in `names`, for an attribute that a Slicer made."""
    places = to_numpy(pc.index_in(attribute.dictionary, from_texts(names)))
    return np.asarray(places.astype(np.int16)[to_numpy(attribute.indices)])
