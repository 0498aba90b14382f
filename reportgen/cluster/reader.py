"""On a worker: a piece's rows, read by the same code as a whole file, a chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array, take
from reportgen.cluster.parts import Piece
from reportgen.cluster.slicing import Slicer
from reportgen.metrics.batch import Batch, Setting
from reportgen.reading.classes import Classes
from reportgen.reading.columns.ids import integer_keys
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import Layout
from reportgen.reading.outputs import Excerpt
from reportgen.reading.parsing import parse
from reportgen.reading.predictions import Coded, Outputs, Results, Rows
from reportgen.reading.table import Table


@dataclass(frozen=True, eq=False)
class Reader:
    roles: dict[str, str]
    guessed: frozenset[str]
    class_columns: dict[str, str]
    classes: Classes | None
    slicers: dict[str, Slicer]
    text_roles: frozenset[str]
    excerpt: Excerpt = Excerpt()  # noqa: RUF009 (it is frozen)
    columns: tuple[str, ...] = ()

    @property
    def setting(self) -> Setting:
        return self.classes.setting if self.classes else Setting("regression")

    def file(self, table: Table) -> ResultFile:
        return ResultFile(
            Layout(table, dict(self.roles), set(self.guessed), dict(self.class_columns))
        )

    def chunks(self, piece: Piece) -> Iterator[Results]:
        for table in piece.tables(self.columns):
            parsed = parse(self.file(table), self.classes, True, self.excerpt)
            groups = parsed.attributes.get("group")
            rows = Rows(
                parsed.facts["actual"],
                parsed.ids,
                self._keys("id", parsed.ids),
                weight=parsed.facts.get("weight"),
                group=None if groups is None else self._keys("group", groups),
                slices={name: slicer.coded(table) for name, slicer in self.slicers.items()},
            )
            yield Results(rows, parsed.outputs)

    def _keys(self, role: str, ids: pa.Array) -> Array:
        """Text ids may all look like numbers in one chunk, and must be hashed as text even so."""
        return integer_keys(ids.cast(pa.large_string()) if role in self.text_roles else ids)


def some_of(chunk: Results, wanted: Array) -> Results:
    """The rows under a mask, without their ids."""
    if wanted.all():
        return chunk
    rows, outputs, kept = chunk.rows, chunk.outputs, np.flatnonzero(wanted)
    return Results(
        Rows(
            rows.actual[kept],
            None,
            rows.keys[kept],
            weight=take(rows.weight, kept),
            group=take(rows.group, kept),
            slices={name: Coded(own.codes[kept], own.names) for name, own in rows.slices.items()},
        ),
        replace(
            outputs,
            predicted=take(outputs.predicted, kept),
            scores=take(outputs.scores, kept),
            confidence=take(outputs.confidence, kept),
        ),
    )


def weighing(chunk: Results) -> Results:
    """A row of weight 0 counts as absent."""
    return chunk if chunk.rows.weight is None else some_of(chunk, chunk.rows.weight > 0)


def in_one_block(setting: Setting, chunk: Results) -> Batch:
    outputs: Outputs = chunk.outputs
    return Batch(
        setting,
        chunk.rows.actual,
        np.zeros(len(chunk.rows.actual), np.int8),
        1,
        predicted=outputs.predicted,
        scores=outputs.scores,
        probabilities=outputs.probabilities,
        confidence=outputs.confidence,
        weight=chunk.rows.weight,
    )
