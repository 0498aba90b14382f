"""How a worker reads a dataset: it deals the rows out by id, and parses those of a partition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.columns import Columns
from reportgen.data.blocks import scramble
from reportgen.reading.arrow import from_numpy, to_numpy
from reportgen.reading.columns.ids import integer_keys, to_ids
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.parser import Parser
from reportgen.reading.parsing import ParsedFile, parse
from reportgen.reading.parts.folder import Piece, as_table, place_in
from reportgen.reading.parts.slicing import Slicer
from reportgen.reading.shapes.views import view
from reportgen.reading.table import Table, Values

# The column that goes along with the rows, so that a message can say where one came from.
PLACE = "\0place"


def columns_parsed(file: ResultFile, parser: Parser) -> list[str]:
    """Those that the task's parser reads of some rows, whether or not they have a role."""
    read: list[str] = [*file.roles.values(), *file.class_columns.values()]

    def recording(names: Sequence[str]) -> Values:
        read.extend(names)
        return {name: file.table.column(name).values for name in names}

    # A few dates may not show whether the day or the month comes first.
    recorded = with_table(file.without("time"), view(file.table, read=recording))
    parse(recorded, parser, drop=True, whole=False)
    return read


def with_table(file: ResultFile, table: Table) -> ResultFile:
    """The same roles on other rows. Slices are left to the Slicers."""
    return replace(file.on(table), slices={})


@dataclass(frozen=True, eq=False)
class Reader:
    """What was settled about one dataset, in a form that can be sent to a worker."""

    # It has no rows.
    file: ResultFile
    # The columns to read, and the config's keys for them as the task completed those.
    columns: list[str]
    keys: Columns
    # By the attribute that each gives.
    slicers: dict[str, Slicer]
    # Which of `id` and `group` are text in some part of some dataset.
    text_roles: frozenset[str]
    # False where the scores of some rows are not probabilities.
    probabilities: bool = True

    def deal(self, piece: Piece, partitions: int) -> list[pa.Table]:
        """The piece's rows for each partition, by a hash of their ids."""
        batches = list(piece.batches(self.columns))
        if not batches:
            return []
        places = np.concatenate([own for own, _ in batches])
        rows = pa.concat_tables(_without_dictionaries(own) for _, own in batches).combine_chunks()
        del batches
        ids = to_ids(piece.table(places, rows).column(self.file.roles["id"]))
        to = _partition_of(integer_keys(self._alike("id", ids)), partitions)
        order, ends = np.argsort(to, kind="stable"), np.cumsum(np.bincount(to, None, partitions))
        rows = rows.append_column(PLACE, from_numpy(places)).take(from_numpy(order))
        return [rows[start:end] for start, end in pairwise([0, *ends.tolist()])]

    def table(self, shards: Sequence[tuple[str, int, pa.Table]]) -> Table:
        """Each shard comes with the name of its part, and the first row of its piece."""
        rows = pa.concat_tables([own for _, _, own in shards], promote_options="permissive")
        ends = np.cumsum([len(own) for _, _, own in shards])

        def place(row: int) -> str:
            part, first_row, _ = shards[int(ends.searchsorted(row, "right"))]
            return place_in(part, first_row + int(to_numpy(rows[PLACE])[row]))

        return as_table(self.file.name, rows.drop_columns(PLACE).combine_chunks(), place)

    def parse(self, table: Table, parser: Parser, drop: bool) -> ParsedFile:
        parsed = parse(with_table(self.file, table), parser, drop, False, self.probabilities)
        attributes = parsed.attributes | {k: by.attribute(table) for k, by in self.slicers.items()}
        if "group" in attributes:
            attributes["group"] = self._alike("group", attributes["group"])
        return replace(parsed, ids=self._alike("id", parsed.ids), attributes=attributes)

    def _alike(self, role: str, ids: pa.Array) -> pa.Array:
        """Text ids may all look like numbers in some rows, and must be hashed as text even so."""
        return ids.cast(pa.large_string()) if role in self.text_roles else ids


def _partition_of(keys: Array, partitions: int) -> Array:
    """By the hash's high bits, since blocks go by its remainder."""
    half = np.uint64(32)
    to = (scramble(keys) >> half) * np.uint64(partitions) >> half
    return to.astype(np.min_scalar_type(partitions))


def _without_dictionaries(rows: pa.Table) -> pa.Table:
    """Dictionaries are decoded, since every shard would carry a copy of each."""
    kinds = (own.value_type if pa.types.is_dictionary(own) else own for own in rows.schema.types)
    return rows.cast(pa.schema(zip(rows.column_names, kinds, strict=True)))
