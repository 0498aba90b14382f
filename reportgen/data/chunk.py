"""Rows as named columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array, pieces, take

Columns = Mapping[str, Array]


def take_columns(columns: Columns, rows: Array | slice) -> dict[str, Array]:
    return {name: values[rows] for name, values in columns.items()}


def _taken(values: pa.Array, rows: Array | slice) -> pa.Array:
    return values[rows] if isinstance(rows, slice) else values.take(rows)


def slice_column(name: str) -> str:
    """The attribute that holds a slice's codes."""
    return f"slice {name}"


def feature_column(name: str) -> str:
    """The attribute that holds the codes of a column that is searched for slices."""
    return f"feature {name}"


def other_column(name: str) -> str:
    """The attribute that holds the codes of a column with no role."""
    return f"column {name}"


@dataclass(frozen=True, eq=False)
class Outputs:
    """What one run said about each row, in columns that its task names, such as `predicted`."""

    columns: Columns = field(default_factory=dict)
    # Whether its scores are probabilities, and whether they were stored as float32.
    probabilities: bool = False
    single_precision: bool = False
    # Words to show beside a row, such as a question and its answer.
    texts: Mapping[str, pa.Array] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def having(self, **columns: Array) -> Self:
        return replace(self, columns={**self.columns, **columns})

    def take(self, rows: Array | slice) -> Self:
        texts = {name: _taken(own, rows) for name, own in self.texts.items()}
        return replace(self, columns=take_columns(self.columns, rows), texts=texts)


@dataclass(frozen=True, eq=False)
class Chunk:
    """Aligned rows: some or all of a test set's, with the outputs of some of its runs.

    Every array has one entry a row on its first axis. `keys` are integers made from the ids, or
    else from positions. `target` is the truth, such as `actual`, and is empty where a task has
    none. `attributes` are `count`, `group`, `fold`, `time`, each slice and each other column, as
    far as the design has them. Where rows are tested repeatedly, `row` tells which are the same.

    An engine fills in the rest before an accumulator sees it. Each row is then in one of `blocks`
    blocks, every weight is above zero, and `setting` is the first run's Setting.
    """

    keys: Array
    target: Columns = field(default_factory=dict)
    outputs: tuple[Outputs, ...] = ()
    attributes: Columns = field(default_factory=dict)
    weight: Array | None = None
    ids: pa.Array | None = None
    block: Array | None = None
    blocks: int = 1
    setting: Any = None

    @property
    def size(self) -> int:
        return len(self.keys)

    @property
    def actual(self) -> Array:
        return self.target["actual"]

    @property
    def output(self) -> Outputs:
        """The outputs of its only run."""
        (only,) = self.outputs
        return only

    @property
    def units(self) -> Array:
        """The key of each row's independent unit: its group if it has one, or else itself."""
        return self.attributes.get("group", self.attributes.get("row", self.keys))

    def take(self, rows: Array | slice) -> Self:
        return replace(
            self,
            keys=self.keys[rows],
            target=take_columns(self.target, rows),
            outputs=tuple(outputs.take(rows) for outputs in self.outputs),
            attributes=take_columns(self.attributes, rows),
            weight=take(self.weight, rows),
            ids=None if self.ids is None else _taken(self.ids, rows),
            block=take(self.block, rows),
        )

    @cached_property
    def pieces(self) -> list[Self]:
        """Views of some rows at a time, on which temporary arrays stay small."""
        return [self.take(rows) for rows in pieces(self.size)]

    def where(self, wanted: Array) -> Self:
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def followed_by(self, other: "Chunk") -> "Chunk":
        """The rows of both, in one block and without ids or attributes."""

        def both(ours: Columns, theirs: Columns) -> Columns:
            return {name: np.concatenate([ours[name], theirs[name]]) for name in ours}

        output = replace(self.output, columns=both(self.output.columns, other.output.columns))
        weights = [chunk.weight for chunk in (self, other) if chunk.weight is not None]
        keys, target = np.concatenate([self.keys, other.keys]), both(self.target, other.target)
        weight = np.concatenate(weights) if weights else None
        return Chunk(keys, target, (output,), weight=weight, setting=self.setting)

    def in_one_block(self) -> Self:
        return replace(self, block=None, blocks=1)

    def total(self, values: Array | None = None) -> Array:
        """The weighted sum of per-row values, or the weight alone, in each block."""
        return self._block_weights if values is None else self.count(None, 1, values)[:, 0]

    @cached_property
    def _block_weights(self) -> Array:
        return self.count(None, 1)[:, 0]

    def count(self, key: Array | None, keys: int, values: Array | None = None) -> Array:
        """As `total`, split by a per-row key: the result has a row a block and a column a key."""
        narrow = np.min_scalar_type(-self.blocks * keys - 1).type
        cell = np.zeros(self.size, narrow) if self.block is None else self.block * narrow(keys)
        if key is not None:
            cell += key
        if self.weight is not None:
            values = self.weight if values is None else values * self.weight
        sums = np.bincount(cell, weights=values, minlength=self.blocks * keys)
        return sums.astype(float, copy=False).reshape(self.blocks, keys)
