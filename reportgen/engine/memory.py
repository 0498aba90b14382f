"""A test set whose rows are one chunk in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Literal

import numpy as np

from reportgen.arrays import Array, rows_by_code, take
from reportgen.config.schema import Config
from reportgen.data import (
    Chunk,
    Design,
    Grouping,
    Outputs,
    Request,
    Run,
    Sample,
    Setting,
    TestSet,
    other_column,
)
from reportgen.data.blocks import (
    assign_blocks,
    block_limit,
    blocks_in_time,
    hashed_blocks,
    places_of_blocks,
    without_empty,
)
from reportgen.errors import ReportgenError
from reportgen.inference.layout import Layout
from reportgen.threads import ROWS_WORTH_THREADS, in_threads

MOST_PIECES = 50_000_000
# Of the actual values that would differ between unrelated rows.
MOST_CORRECTED = 0.3


@dataclass(frozen=True, eq=False, kw_only=True)
class MemoryTestSet(TestSet):
    """It is made of pieces: rows or, where rows carry counts, the part of one in each block."""

    joined = True
    # The rows as the files list them, and each piece's place among them unless they are the same.
    _listed: Chunk
    places: Array | None
    block: Array | None
    weight: Array | None
    block_limit: int

    @cached_property
    def _pieces(self) -> Chunk:
        chunk = replace(self._listed, weight=None)
        chunk = chunk if self.places is None else chunk.take(self.places)
        return replace(chunk, weight=self.weight, block=self.block, blocks=self.blocks)

    def reduce(self, requests: Sequence[Request]) -> list[Any]:
        tallies: list[Any] = []
        for runs, together in groupby(requests, key=lambda request: request.runs):
            part = runs[0].test_set
            assert isinstance(part, MemoryTestSet)
            given = ((run.rule, _outputs_of(run)) for run in runs)
            outputs = tuple(rule(each) if rule else each for rule, each in given)
            chunk = replace(part._pieces, outputs=outputs, setting=runs[0].setting)
            sample = Sample(chunk, complete=True, listed=part._listed)
            each = in_threads if chunk.size >= ROWS_WORTH_THREADS else map
            tallies += each(partial(_tally, sample), together)
        return tallies

    def split(self, by: Grouping) -> dict[str, TestSet]:
        parts = rows_by_code(by.codes(self._pieces), len(by.names))
        named = zip(by.names, parts, strict=False)
        return {name: self._part(pieces, by.in_blocks) for name, pieces in named if len(pieces)}

    def _part(self, pieces: Array, in_blocks: bool) -> "MemoryTestSet":
        block, blocks, layout = None, 1, Layout()
        if in_blocks and self.block is not None:
            block, blocks = without_empty(self.block[pieces])
            if not self.layout.plain:
                layout = self.layout.of_blocks(np.flatnonzero(np.bincount(self.block[pieces])))
        places = pieces if self.places is None else self.places[pieces]
        row = take(self._listed.attributes.get("row"), places)
        weight, rows = _weights(take(self.weight, pieces), len(pieces), self.design, row)
        return replace(
            self, places=places, block=block, blocks=blocks, layout=layout, weight=weight, rows=rows
        )

    def count_groups(self) -> int:
        return len(np.unique(self._pieces.units))

    def declaring(self, column: str, role: Literal["time", "group"]) -> TestSet:
        design = replace(self.design, folds=())
        design = (
            replace(design, time="numbers") if role == "time" else replace(design, grouped=True)
        )
        codes = self._listed.attributes[other_column(column)]
        if role == "group":
            # Rows with a blank have nothing in common.
            codes = np.where(codes < 0, self._listed.units + codes.max() + 1, codes)
        listed = replace(self._listed, attributes={**self._listed.attributes, role: codes})
        kept = slice(None) if self.places is None else self.places
        block, blocks, layout = _blocks(listed, kept, self.block_limit)
        return replace(
            self, design=design, _listed=listed, block=block, blocks=blocks, layout=layout
        )

    def shared_with(self, other: TestSet) -> tuple[TestSet, TestSet] | None:
        assert isinstance(other, MemoryTestSet)
        ours, theirs = (
            each._listed if each.places is None else each._listed.take(each.places)
            for each in (self, other)
        )
        own, others = _same_rows(ours, theirs)
        if not len(own):
            return None
        design, rows = replace(self.design, paired=True, shared=False), ours.take(own)
        first = _test_set(rows, design, self.block_limit, self.seed, self.confidence_level)
        if other is self:
            return first, first
        return first, replace(first, _listed=replace(rows, outputs=theirs.take(others).outputs))

    def block_hashes(self) -> Array:
        first = np.unique(np.asarray(self.block), return_index=True)[1]
        return hashed_blocks(self._pieces.units[first], self.block_limit).astype(int)


def _tally(every_row: Sample, request: Request) -> Any:
    return request.accumulator.plan(every_row)(every_row.rows)


def _outputs_of(run: Run) -> Outputs:
    assert isinstance(run.test_set, MemoryTestSet)
    return run.test_set._pieces.outputs[run.place]


def _same_rows(ours: Chunk, theirs: Chunk) -> tuple[Array, Array]:
    """Their places in each. A row whose actual value was corrected is another row."""
    _, own, others = np.intersect1d(ours.keys, theirs.keys, True, return_indices=True)

    def differ(places: Array) -> Array:
        pairs = ((ours.target[name][own], theirs.target[name][places]) for name in ours.target)
        unlike = [~np.isclose(one, other, 1e-6, 0) for one, other in pairs]
        return np.asarray(np.any([np.zeros(len(own), bool), *unlike], axis=0))

    # A new test set may number its rows from 1 again, and then agrees only by chance.
    changed, by_chance = differ(others), differ(np.random.default_rng(0).permutation(others))
    kept = ~changed & (changed.sum() <= MOST_CORRECTED * by_chance.sum())
    return own[kept], others[kept]


def _blocks(listed: Chunk, kept: Array | slice, limit: int) -> tuple[Array, int, Layout]:
    if "time" not in listed.attributes:
        units = listed.units[kept]
        block, blocks = assign_blocks(units, limit)
        return block, blocks, Layout(places=places_of_blocks(units, block, blocks, limit))
    groups = take(listed.attributes.get("group"), kept)
    block, layout = blocks_in_time(listed.attributes["time"][kept], groups, limit)
    return block, int(block.max()) + 1, layout


def in_memory(
    listed: Chunk, design: Design, setting: Setting, config: Config, stream: int = 0
) -> list[Run]:
    """A run for each of the chunk's outputs. `stream` parts its resamples from other sets'."""
    limit, seed = block_limit(setting.width), (config.seed, stream)
    test_set = _test_set(listed, design, limit, seed, config.confidence_level)
    return [Run.on(test_set, *placed, setting) for placed in enumerate(listed.outputs)]


def _test_set(
    listed: Chunk, design: Design, limit: int, seed: tuple[int, ...], level: float
) -> MemoryTestSet:
    count = listed.attributes.get("count")
    if count is not None and not design.grouped:
        places, block, amount = _spread(listed.keys, count, limit, seed)
        (block, blocks), layout = without_empty(block), Layout()
    else:
        amount = count if listed.weight is None else listed.weight
        places = None if amount is None or amount.all() else np.flatnonzero(amount)
        kept = slice(None) if places is None else places
        amount, (block, blocks, layout) = take(amount, kept), _blocks(listed, kept, limit)
    row = take(listed.attributes.get("row"), slice(None) if places is None else places)
    weight, rows = _weights(amount, len(block), design, row)
    return MemoryTestSet(
        design=design,
        rows=rows,
        blocks=blocks,
        seed=seed,
        confidence_level=level,
        layout=layout,
        block_limit=limit,
        _listed=listed,
        places=places,
        block=block,
        weight=weight,
    )


def _weights(
    amount: Array | None, pieces: int, design: Design, row: Array | None
) -> tuple[Array | None, int]:
    """From weights or counts: what each piece weighs, and how many rows they stand for."""
    if row is not None:
        # A row counts once, however often it was tested, so counts are means over the repeats.
        rows = int(np.count_nonzero(np.bincount(row)))
        relative = np.ones(pieces) if amount is None else amount / amount.max()
        return relative * (rows / relative.sum()), rows
    if amount is None:
        return None, pieces
    if not design.weighted:
        return amount, round(float(amount.sum()))
    # So that scaling all weights changes nothing, and weighted counts add up to the rows.
    relative = amount / amount.max()
    return relative / relative.mean(), pieces


def _spread(
    keys: Array, count: Array, limit: int, seed: tuple[int, ...]
) -> tuple[Array | None, Array, Array | None]:
    """A counted row's copies fall into blocks one by one, as separate rows would."""
    order = np.argsort(keys, kind="stable")
    counts = count[order].astype(np.int64)
    if np.minimum(counts, limit).sum() > MOST_PIECES:
        raise ReportgenError(
            f"{len(counts):,} counted rows that stand for {counts.sum():,} are past the limit. "
            "Round the scores and add up the counts of equal rows."
        )
    generator, few = np.random.default_rng((*seed, 1)), counts <= limit
    copies = np.repeat(order[few], counts[few])
    if counts.sum() <= limit:
        return copies, np.arange(len(copies), dtype=np.int16), None
    block = generator.integers(limit, size=len(copies), dtype=np.int16)
    if few.all():
        return copies, block, None
    shares = generator.multinomial(counts[~few], np.full(limit, 1 / limit))
    row, its_block = np.nonzero(shares)
    return (
        np.concatenate([copies, order[~few][row]]),
        np.concatenate([block, its_block.astype(np.int16)]),
        np.concatenate([np.ones(len(copies)), shares[row, its_block]]),
    )
