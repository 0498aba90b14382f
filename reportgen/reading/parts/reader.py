"""How a worker reads a dataset: it deals the rows out by id, and parses those of a partition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.columns import Columns
from reportgen.data.blocks import scramble
from reportgen.reading.arrow import from_numpy, to_numpy
from reportgen.reading.columns.ids import loose_keys, to_ids
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.parser import Parser
from reportgen.reading.parsing import ParsedFile, parse
from reportgen.reading.parts.folder import Piece, as_table, place_in
from reportgen.reading.parts.slicing import Slicer
from reportgen.reading.shapes.views import view
from reportgen.reading.table import Table, Values

# The column that goes along with the rows, so that a message can say where one came from.
PLACE = "\0place"


def columns_read(table: Table, work: Callable[[Table], object]) -> list[str]:
    """Those that the work reads of the table."""
    read: list[str] = []

    def recording(names: Sequence[str]) -> Values:
        read.extend(names)
        return {name: table.column(name).values for name in names}

    work(view(table, read=recording))
    return read


def columns_parsed(file: ResultFile, parser: Parser) -> list[str]:
    """Those that the task's parser reads of some rows, whether or not they have a role."""

    def parsing(table: Table) -> None:
        # A few dates may not show whether the day or the month comes first.
        parse(with_table(file.without("time"), table), parser, drop=True, whole=False)

    return [*file.roles.values(), *file.class_columns.values(), *columns_read(file.table, parsing)]


def with_table(file: ResultFile, table: Table) -> ResultFile:
    """The same roles on other rows. Slices are left to the Slicers."""
    return replace(file.on(table), slices={})


@dataclass(frozen=True, eq=False)
class Reader:
    """What was settled about one dataset, in a form that can be sent to a worker."""

    # It has no rows.
    file: ResultFile
    # Its first row, in the columns to read. A partition with no row of it takes its types from it.
    example: pa.Table
    # The config's keys for the columns, as the task completed them.
    keys: Columns
    # Whether the task makes one item of all the rows of an id.
    makes_items: bool
    # By the attribute that each gives.
    slicers: dict[str, Slicer]
    # Whether the ids and the groups are text, and not whole numbers, by column.
    text_ids: dict[str, bool]
    # False where the scores of some rows are not probabilities.
    probabilities: bool = True

    @property
    def columns(self) -> list[str]:
        return list(self.example.column_names)

    def deal(self, piece: Piece, partitions: int) -> list[pa.Table]:
        """The piece's rows for each partition, by a hash of their ids."""
        batches = list(piece.batches(self.columns))
        if not batches:
            return []
        places = np.concatenate([own for own, _ in batches])
        rows = pa.concat_tables(_without_dictionaries(own) for _, own in batches).combine_chunks()
        del batches
        table = replace(piece.table(places, rows), text_ids=self.text_ids)
        to = _partition_of(loose_keys(to_ids(table.column(self.file.roles["id"]))), partitions)
        order, ends = np.argsort(to, kind="stable"), np.cumsum(np.bincount(to, None, partitions))
        rows = rows.append_column(PLACE, from_numpy(places)).take(from_numpy(order))
        return [rows[start:end] for start, end in pairwise([0, *ends.tolist()])]

    def table(self, shards: Sequence[tuple[str, int, pa.Table]]) -> Table:
        """Each shard comes with the name of its part, and the first row of its piece."""
        if not shards:
            return self._table(self.example, lambda row: "in some part")
        rows = pa.concat_tables([own for _, _, own in shards], promote_options="permissive")
        ends = np.cumsum([len(own) for _, _, own in shards])

        def place(row: int) -> str:
            part, first_row, _ = shards[int(ends.searchsorted(row, "right"))]
            return place_in(part, first_row + int(to_numpy(rows[PLACE])[row]))

        return self._table(rows.drop_columns(PLACE).combine_chunks(), place)

    def _table(self, rows: pa.Table, place: Callable[[int], str]) -> Table:
        return replace(as_table(self.file.name, rows, place), text_ids=self.text_ids)

    def parse(self, table: Table, parser: Parser, drop: bool) -> ParsedFile:
        parsed = parse(with_table(self.file, table), parser, drop, False, self.probabilities)
        sliced = {key: slicer.attribute(table) for key, slicer in self.slicers.items()}
        return replace(parsed, attributes=parsed.attributes | sliced)


def _partition_of(keys: Array, partitions: int) -> Array:
    """By the hash's high bits, since blocks go by its remainder."""
    half = np.uint64(32)
    to = (scramble(keys) >> half) * np.uint64(partitions) >> half
    return to.astype(np.min_scalar_type(partitions))


def _without_dictionaries(rows: pa.Table) -> pa.Table:
    """Dictionaries are decoded, since every shard would carry a copy of each."""
    kinds = (own.value_type if pa.types.is_dictionary(own) else own for own in rows.schema.types)
    return rows.cast(pa.schema(zip(rows.column_names, kinds, strict=True)))
