"""How a worker reads a piece's rows: by the same code as a whole file, a chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.data import Chunk, slice_column
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import compact, to_numpy
from reportgen.reading.columns.attributes import MOST_VALUES, slice_key, stacked, to_attribute
from reportgen.reading.columns.ids import integer_keys
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.slices import Coded, by_value, range_codes, range_edges, range_names
from reportgen.reading.parser import Parser
from reportgen.reading.parsing import ParsedFile, parse
from reportgen.reading.parts.datasets import Dataset, as_stored
from reportgen.reading.parts.folder import Piece
from reportgen.reading.table import Column, Table


@dataclass(frozen=True, eq=False)
class Slicer:
    """A slice column's values as codes that mean the same in every part of every model."""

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


def slicers(name: str, datasets: list[Dataset]) -> list[Slicer]:
    """One for each dataset."""
    columns = [dataset.file.slices[name] for dataset in datasets]
    counted = [dataset.value_counts[dataset.file.slices[name]] for dataset in datasets]
    attributes = list(map(_attribute, datasets, columns))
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
    split = np.split(coded.codes, np.cumsum([len(values) for values in attributes])[:-1])
    return [
        Slicer(column, coded.names, counts.values, codes, None if counts.complete else edges)
        for column, counts, codes in zip(columns, counted, split, strict=True)
    ]


def _attribute(dataset: Dataset, column: str) -> pa.Array:
    values = compact(pa.chunked_array([dataset.value_counts[column].values]))
    return to_attribute(Column(dataset.file.table, column, values))


@dataclass(frozen=True, eq=False)
class Reader:
    """What was settled about one model's parts, in a form that can be sent to a worker."""

    roles: dict[str, str]
    guessed: frozenset[str]
    class_columns: dict[str, str]
    parser: Parser
    slicers: dict[str, Slicer]
    # Which of `id` and `group` are text in some part of some model.
    text_roles: frozenset[str]
    # False where the scores of some rows are not probabilities.
    probabilities: bool = True

    @property
    def columns(self) -> list[str]:
        sliced = (slicer.column for slicer in self.slicers.values())
        return list(dict.fromkeys([*self.roles.values(), *sliced, *self.class_columns.values()]))

    def file(self, table: Table) -> ResultFile:
        return ResultFile(table, self.roles, self.guessed, self.class_columns)

    def parse(self, table: Table) -> ParsedFile:
        file = self.file(table)
        return parse(file, self.parser, drop=False, whole=False, probabilities=self.probabilities)

    def every_row(self, piece: Piece) -> Iterator[Chunk]:
        for table in piece.tables(self.columns):
            parsed = self.parse(table)
            attributes = {slice_column(n): by.codes_in(table) for n, by in self.slicers.items()}
            if "group" in parsed.attributes:
                attributes["group"] = self._keys("group", parsed.attributes["group"])
            keys, weight = self._keys("id", parsed.ids), parsed.amounts.get("weight")
            chunk = Chunk(keys, parsed.target, (parsed.outputs,), attributes, weight, parsed.ids)
            yield replace(chunk, setting=self.parser.setting)

    def __call__(self, piece: Piece) -> Iterator[Chunk]:
        """The rows to tally."""
        return (chunk for chunk in map(counting_rows, self.every_row(piece)) if chunk.size)

    def _keys(self, role: str, ids: pa.Array) -> Array:
        """Text ids may all look like numbers in one chunk, and must be hashed as text even so."""
        return integer_keys(ids.cast(pa.large_string()) if role in self.text_roles else ids)


def counting_rows(chunk: Chunk) -> Chunk:
    """Without ids, and without the rows of weight 0, which count as absent."""
    chunk = replace(chunk, ids=None)
    return chunk if chunk.weight is None else chunk.where(chunk.weight > 0)
