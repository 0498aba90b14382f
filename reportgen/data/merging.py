"""Tallies and choices of rows that give the same result however the rows are cut into chunks."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.data.blocks import scramble
from reportgen.data.chunk import Chunk, Outputs

MOST_TIMES = 200_000


class Tallies(tuple[Any, ...]):
    """Several tallies, which add place by place."""

    __slots__ = ()

    def __add__(self, other: Any) -> "Tallies":
        return Tallies(map(operator.add, self, other))


@dataclass(frozen=True)
class Moments:
    """A weight, a mean, and the weighted sums of squares and cubes about that mean."""

    weight: float
    squared_weights: float
    mean: float
    squares: float
    cubes: float

    @staticmethod
    def of(values: Array, weights: Array | None = None) -> "Moments":
        weights = np.ones(len(values)) if weights is None else weights
        centred = values - (mean := float(np.average(values, weights=weights)))
        squares = weights * centred * centred
        sums = (float(own.sum()) for own in (weights, weights**2, squares, squares * centred))
        weight, squared_weights, *powers = sums
        return Moments(weight, squared_weights, mean, *powers)

    def __add__(self, other: "Moments") -> "Moments":
        weight = self.weight + other.weight
        mean = self.mean + (other.mean - self.mean) * other.weight / weight
        moved = [(own, own.mean - mean) for own in (self, other)]
        squares = sum(own.squares + own.weight * gap**2 for own, gap in moved)
        cubes = sum(own.cubes + 3 * gap * own.squares + own.weight * gap**3 for own, gap in moved)
        return Moments(weight, self.squared_weights + other.squared_weights, mean, squares, cubes)

    @property
    def deviation(self) -> float:
        """With Bessel's correction, as `numpy.cov` makes it for `aweights`."""
        freedom = self.weight - self.squared_weights / self.weight
        return math.sqrt(self.squares / freedom) if freedom > 0 else 0.0

    @property
    def skewness(self) -> float:
        scale = math.sqrt(self.squares / self.weight) ** 3
        return self.cubes / self.weight / scale if scale else 0.0


@dataclass(frozen=True, eq=False)
class Kept:
    """The rows that `keep` chose. Those of two chunks add up to what it would choose of both."""

    rows: Chunk
    keep: Callable[[Chunk], Chunk]

    def __add__(self, other: "Kept") -> "Kept":
        return Kept(self.keep(_stacked(self.rows, other.rows)), self.keep)


def _stacked(first: Chunk, second: Chunk) -> Chunk:
    def outputs(one: Outputs, other: Outputs) -> Outputs:
        columns, texts = _by_name(one.columns, other.columns), _by_name(one.texts, other.texts)
        return replace(one, columns=columns, texts=texts)

    plain = ("keys", "weight", "ids", "block")
    return replace(
        first,
        target=_by_name(first.target, second.target),
        outputs=tuple(map(outputs, first.outputs, second.outputs)),
        attributes=_by_name(first.attributes, second.attributes),
        **{name: _end_to_end([getattr(first, name), getattr(second, name)]) for name in plain},
    )


def _by_name(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _end_to_end([first[name], second[name]]) for name in first}


def _end_to_end(arrays: Sequence[Any]) -> Any:
    if not isinstance(arrays[0], pa.Array):
        return None if arrays[0] is None else np.concatenate(arrays)
    alike = len({array.type for array in arrays}) == 1
    return pa.concat_arrays([own if alike else own.cast(pa.large_string()) for own in arrays])


def largest(chunk: Chunk, sizes: Array, most: int) -> Chunk:
    """In falling order of size. Ties go by id, so that the order of rows changes nothing."""
    keys, rows = np.unique(chunk.keys, return_index=True)
    ties = keys if chunk.ids is None else np.asarray(pc.rank(chunk.ids.take(rows)))
    return chunk.take(rows[np.lexsort((ties, -sizes[rows].astype(float)))[:most]])


def time_hashes(times: Array) -> Array:
    return scramble((times + 0.0).view(np.uint64))


def one_row_a_time(chunk: Chunk) -> Chunk:
    """For each distinct time or, of very many, for a sample of them."""
    rows = np.unique(time_hashes(chunk.attributes["time"]), return_index=True)[1]
    return chunk.take(rows[:MOST_TIMES])
