"""A Sample whose rows lie in parts. Its blocks are those that the rows would get in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from reportgen.arrays import Array
from reportgen.cluster.adding import added
from reportgen.cluster.engine import Engine
from reportgen.cluster.hashes import Lowest
from reportgen.cluster.parts import Piece
from reportgen.cluster.reader import Reader, in_one_block, some_of, weighing
from reportgen.cluster.scan import unit_hashes
from reportgen.cluster.source import Source
from reportgen.evaluation.samples import Cut, Sample
from reportgen.metrics.batch import Batch, Setting
from reportgen.reading.predictions import Coded, Results, Rows

# In place of each array that a Sample has in memory, so that none can be taken for all rows.
NO_ROWS: Array = np.zeros(0, np.int8)


@dataclass(frozen=True, eq=False)
class View:
    """How a worker makes a Batch of a chunk: which rows, in which blocks, at what weight."""

    # The hashes of the ids or groups, if they are few enough to get a block each.
    few: Array | None
    # The rows in each block, of which some may be empty.
    by_block: Array
    mean_weight: float
    only: tuple[Cut, int] | None = None

    def rows_of(self, chunk: Results) -> Results:
        if self.only is None:
            return chunk
        cut, code = self.only
        return some_of(chunk, cut(chunk.rows).codes == code)

    def places(self, rows: Rows) -> Array:
        hashes = unit_hashes(rows)
        if self.few is not None:
            return np.asarray(self.few.searchsorted(hashes))
        return (hashes % np.uint64(len(self.by_block))).astype(np.intp)

    def batch(self, setting: Setting, chunk: Results) -> Batch:
        numbers = (np.cumsum(self.by_block > 0) - 1).astype(np.int16)
        weight = chunk.rows.weight
        return replace(
            in_one_block(setting, chunk),
            block=numbers[self.places(chunk.rows)],
            blocks=int(numbers[-1]) + 1,
            weight=None if weight is None else weight / self.mean_weight,
        )


def chunks_of(reader: Reader, piece: Piece) -> Iterator[Results]:
    return (chunk for chunk in map(weighing, reader.chunks(piece)) if len(chunk.rows.keys))


@dataclass(frozen=True, eq=False)
class ClusterSample(Sample):
    """Of a slice, only `size` and the blocks are known."""

    engine: Engine
    # Any one of the models that were tested on these rows.
    holder: Source
    view: View
    counted: int

    @property
    def size(self) -> int:
        return self.counted

    @property
    def effective_size(self) -> float:
        assert self.view.only is None
        weights = self.holder.scan.weights
        return self.size if weights is None or not weights[1] else weights[0] ** 2 / weights[1]

    @property
    def groups(self) -> int | None:
        assert self.view.only is None
        return None if self.rows.group is None else self._groups

    @cached_property
    def _groups(self) -> int:
        """Counted a range of hashes at a time, since all of them may not fit in memory."""
        found = self.holder.scan.units
        assert found is not None
        groups = len(found.hashes)
        while not found.complete:
            more = partial(_groups_above, self.holder.reader, found.hashes[-1], found.most)
            found = self.engine.total(more, self.holder.pieces, "Counting groups")
            assert found is not None
            groups += len(found.hashes)
        return groups

    def unweighted_support(self, classes: int) -> Array:
        assert self.view.only is None
        assert self.holder.scan.by_class is not None
        return self.holder.scan.by_class

    def split(self, cut: Cut) -> dict[str, Sample]:
        assert self.view.only is None
        count = partial(_count_values, self.holder.reader, self.view, cut)
        by_block, weights = self.engine.total(count, self.holder.pieces, "Counting slices")
        parts: dict[str, Sample] = {}
        for code, name in enumerate(cut(self.rows).names):
            if rows := int(by_block[code].sum()):
                view = View(self.view.few, by_block[code], weights[code] / rows, (cut, code))
                blocks = int(np.count_nonzero(view.by_block))
                parts[name] = replace(self, view=view, blocks=blocks, counted=rows)
        return parts


def _groups_above(reader: Reader, last: Array, most: int, piece: Piece) -> Any:
    hashes = (unit_hashes(chunk.rows) for chunk in chunks_of(reader, piece))
    return added(Lowest.of(own[own > last], most) for own in hashes)


def _count_values(reader: Reader, view: View, cut: Cut, piece: Piece) -> Any:
    def count(rows: Rows) -> list[Array]:
        column, blocks = cut(rows), len(view.by_block)
        codes, values = column.codes.astype(np.intp), len(column.names)
        by_block = np.bincount(codes * blocks + view.places(rows), minlength=values * blocks)
        return [by_block.reshape(values, blocks), np.bincount(codes, rows.weight, values)]

    return added(count(chunk.rows) for chunk in chunks_of(reader, piece))


def sample_of(engine: Engine, source: Source, seed: tuple[int, ...], level: float) -> ClusterSample:
    found, roles = source.scan, source.reader.roles
    assert found.units is not None
    assert found.by_block is not None
    size, units = int(found.by_block.sum()), found.units.hashes
    mean_weight = 1 if found.weights is None else found.weights[0] / size
    if len(units) <= len(found.by_block):
        view = View(units, np.ones(len(units), int), mean_weight)
    else:
        view = View(None, found.by_block, mean_weight)
    rows = Rows(
        NO_ROWS,
        None,
        NO_ROWS,
        weight=NO_ROWS if "weight" in roles else None,
        group=NO_ROWS if "group" in roles else None,
        slices={name: Coded(NO_ROWS, own.names) for name, own in source.reader.slicers.items()},
    )
    return ClusterSample(
        rows,
        source=None,
        chosen=None,
        block=NO_ROWS,
        blocks=int(np.count_nonzero(view.by_block)),
        weight=None,
        seed=seed,
        level=level,
        by_fold=False,
        engine=engine,
        holder=source,
        view=view,
        counted=size,
    )
