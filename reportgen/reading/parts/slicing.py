"""Slices and folds, named and cut from the values of all parts."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.engine.partitioned import Coder
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import compact, from_numpy, from_texts, to_numpy
from reportgen.reading.columns.attributes import MOST_VALUES, stacked, to_attribute
from reportgen.reading.columns.slices import by_value, range_codes, range_edges, range_names
from reportgen.reading.parts.datasets import Dataset, as_stored
from reportgen.reading.parts.value_counts import ValueCounts
from reportgen.reading.table import Column, Table


@dataclass(frozen=True, eq=False)
class Slicer:
    """A column's values as labels or numbers that mean the same in every part of every model."""

    column: str
    # Empty for numbers that are cut into ranges once it is known which rows count.
    names: tuple[str, ...]
    # Each stored value, unless they are too many to list, and its code or else its number.
    values: pa.Array | None
    meanings: Array

    def attribute(self, table: Table) -> pa.Array:
        stored = as_stored(table, self.column)
        if self.values is None:
            if pa.types.is_floating(stored.type):
                return to_attribute(Column(table, self.column, pa.chunked_array([stored])))
            return from_numpy(to_numpy(stored.cast(pa.float64(), safe=False)))
        meanings = from_numpy(self.meanings[to_numpy(pc.index_in(stored, self.values))])
        if not self.names:
            return meanings
        return pa.DictionaryArray.from_arrays(meanings, from_texts(self.names))


def slicers(what: str, columns: dict[Dataset, str], in_ranges: bool) -> dict[Dataset, Slicer]:
    """`columns` has the datasets that give it, and `what` names it in a message."""
    counted = [dataset.value_counts[column] for dataset, column in columns.items()]
    attributes = list(map(_attribute, columns, columns.values()))
    attribute, rows = stacked(attributes), np.concatenate([counts.rows for counts in counted])
    is_cut = in_ranges and range_edges(attribute, rows) is not None
    for counts in counted:
        kind = counts.values.type
        numbers = pa.types.is_floating(kind) or pa.types.is_integer(kind)
        if not counts.complete and not (numbers and is_cut):
            raise ReportgenError(
                f"{what} has more than the limit of {MOST_VALUES:,} different values. Gather "
                "them into fewer or, to have it cut into ranges, store it as numbers."
            )
    if is_cut:
        meanings, names = to_numpy(attribute), tuple[str, ...]()
    else:
        codes, names = by_value(attribute, what)
        meanings = codes.astype(np.int16)
    split = np.split(meanings, np.cumsum([len(values) for values in attributes])[:-1])
    return {
        dataset: Slicer(columns[dataset], names, counts.values if counts.complete else None, own)
        for dataset, counts, own in zip(columns, counted, split, strict=True)
    }


def cut(what: str, counts: ValueCounts) -> tuple[tuple[str, ...], Coder]:
    """The names and the coder of a slice of numbers, from those of the rows that count."""
    if (edges := range_edges(counts.values, counts.rows)) is not None:
        return tuple(range_names(edges)), partial(range_codes, edges=edges)
    distinct = np.sort(to_numpy(counts.values))
    codes, names = by_value(from_numpy(distinct), what)
    return names, partial(_looked_up, distinct, codes)


def _looked_up(distinct: Array, codes: Array, numbers: Array) -> Array:
    return np.asarray(codes[distinct.searchsorted(numbers)])


def _attribute(dataset: Dataset, column: str) -> pa.Array:
    values = compact(pa.chunked_array([dataset.value_counts[column].values]))
    return to_attribute(Column(dataset.file.table, column, values))


def codes_of(attribute: pa.Array, names: tuple[str, ...]) -> Array:
    """Each row's place in `names`, or else its number, for an attribute that a Slicer made."""
    if not names:
        return to_numpy(attribute)
    places = to_numpy(pc.index_in(attribute.dictionary, from_texts(names)))
    return np.asarray(places.astype(np.int16)[to_numpy(attribute.indices)])
