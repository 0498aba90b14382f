"""On a worker: a piece's rows, read by the same code as a whole file, a chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pyarrow as pa

from reportgen.arrays import Array
from reportgen.data.chunk import Chunk, slice_column
from reportgen.reading.columns.ids import integer_keys
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.parser import Parser
from reportgen.reading.parsing import Excerpt, parse
from reportgen.reading.parts.folder import Piece
from reportgen.reading.parts.slicing import Slicer
from reportgen.reading.table import Table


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
    excerpt: Excerpt = field(default_factory=Excerpt)

    @property
    def columns(self) -> list[str]:
        sliced = (slicer.column for slicer in self.slicers.values())
        return list(dict.fromkeys([*self.roles.values(), *sliced, *self.class_columns.values()]))

    def file(self, table: Table) -> ResultFile:
        return ResultFile(table, self.roles, self.guessed, self.class_columns)

    def every_row(self, piece: Piece) -> Iterator[Chunk]:
        for table in piece.tables(self.columns):
            parsed = parse(self.file(table), self.parser, True, self.excerpt)
            attributes = {slice_column(n): each.codes_in(table) for n, each in self.slicers.items()}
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
