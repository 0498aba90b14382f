"""Rows put in blocks. Models that share a Sample share its resamples, so they are paired."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Array, rows_by_code, take
from reportgen.errors import ReportgenError
from reportgen.inference.resampling import resamples_for, times_drawn
from reportgen.metrics.batch import Batch, Setting
from reportgen.metrics.blocks import assign_blocks, block_limit, without_empty
from reportgen.reading.predictions import Coded, Outputs, Rows

MOST_PIECES = 50_000_000
# A way to split rows. It gives the same names whichever rows it is given.
Cut = Callable[[Rows], Coded]


@dataclass(frozen=True, eq=False)
class Sample:
    """A piece is a row or, where rows carry counts, the part of one that fell in a block."""

    rows: Rows
    # Each piece's place among the rows, and in the Sample that this one was cut from.
    source: Array | None
    chosen: Array | None
    block: Array
    blocks: int
    weight: Array | None
    seed: tuple[int, ...]
    level: float
    by_fold: bool

    @property
    def independent(self) -> bool:
        """Whether methods for plain counts apply."""
        return self.rows.weight is None and self.rows.group is None and not self.by_fold

    @property
    def size(self) -> int:
        """How many rows it stands for."""
        if self.rows.count is not None and self.weight is not None:
            return round(float(self.weight.sum()))
        return len(self.block)

    @property
    def effective_size(self) -> float:
        """How many unweighted rows it is worth (Kish)."""
        if self.rows.weight is None or self.weight is None:
            return self.size
        return float(self.weight.sum() ** 2 / (self.weight**2).sum())

    @property
    def groups(self) -> int | None:
        group = self.rows.group
        return None if group is None else len(np.unique(self.pieces_of(group)))

    def unweighted_support(self, classes: int) -> Array:
        return np.bincount(self.pieces_of(self.rows.actual), minlength=classes)

    @cached_property
    def times_drawn(self) -> Array:
        return times_drawn(self.blocks, resamples_for(self.level), self.seed)

    def pieces_of(self, values: Array) -> Array:
        return values if self.source is None else values[self.source]

    def batch(self, setting: Setting, outputs: Outputs) -> Batch:
        chosen = slice(None) if self.source is None else self.source
        return Batch(
            setting,
            self.rows.actual[chosen],
            self.block,
            self.blocks,
            predicted=take(outputs.predicted, chosen),
            scores=take(outputs.scores, chosen),
            probabilities=outputs.probabilities,
            confidence=take(outputs.confidence, chosen),
            weight=self.weight,
        )

    def split(self, cut: Cut) -> dict[str, "Sample"]:
        """A Sample for each value that some row has."""
        column = cut(self.rows)
        parts = rows_by_code(self.pieces_of(column.codes), len(column.names))
        return {
            name: self.within(pieces)
            for name, pieces in zip(column.names, parts, strict=True)
            if len(pieces)
        }

    def within(self, pieces: Array) -> "Sample":
        block, blocks = without_empty(self.block[pieces])
        weight = take(self.weight, pieces)
        if self.rows.weight is not None:
            weight = _averaging_one(weight)
        source = pieces if self.source is None else self.source[pieces]
        return replace(
            self, source=source, chosen=pieces, block=block, blocks=blocks, weight=weight
        )

    @cached_property
    def folds(self) -> dict[str, "Sample"]:
        column = self.rows.fold
        if not self.by_fold or column is None:
            return {}
        # A fold gives only its value, which needs no blocks.
        return {
            name: replace(fold, by_fold=False, block=np.zeros_like(fold.block), blocks=1)
            for name, fold in self.split(lambda rows: column).items()
        }


def make_sample(rows: Rows, classes: int, seed: tuple[int, ...], level: float) -> Sample:
    limit = block_limit(classes)
    amount = rows.count if rows.weight is None else rows.weight
    source = None if amount is None or amount.all() else np.flatnonzero(amount)
    kept = slice(None) if source is None else source
    weight = take(amount, kept)
    if rows.count is not None and rows.group is None:
        source, block, weight = _spread(rows, limit, seed)
        block, blocks = without_empty(block)
    else:
        block, blocks = assign_blocks(
            (rows.keys if rows.group is None else rows.group)[kept], limit
        )
    if rows.weight is not None:
        weight = _averaging_one(weight)
    return Sample(rows, source, None, block, blocks, weight, seed, level, rows.fold is not None)


def _averaging_one(weight: Array | None) -> Array:
    """So that scaling all weights changes nothing, and weighted counts add up to the rows."""
    assert weight is not None
    relative = weight / weight.max()
    return np.asarray(relative / relative.mean())


def _spread(rows: Rows, limit: int, seed: tuple[int, ...]) -> tuple[Array, Array, Array | None]:
    """A counted row's copies fall into blocks one by one, as separate rows would."""
    assert rows.count is not None
    order = np.argsort(rows.keys, kind="stable")
    counts = rows.count[order].astype(np.int64)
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
    row, own_block = np.nonzero(shares)
    return (
        np.concatenate([copies, order[~few][row]]),
        np.concatenate([block, own_block.astype(np.int16)]),
        np.concatenate([np.ones(len(copies)), shares[row, own_block]]),
    )
