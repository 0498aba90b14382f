"""Array types and the few array helpers that every layer uses."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
ROWS_IN_A_PIECE = 250_000
FEW_CODES = 9


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    """Divide, giving NaN (undefined) wherever the denominator is not positive."""
    below = np.asarray(denominator, dtype=float)
    return np.asarray(numerator / np.where(below > 0, below, np.nan))


def take(values: Array | None, rows: Array | slice) -> Array | None:
    return None if values is None else values[rows]


def pieces(rows: int) -> list[slice]:
    """At least one, even of no rows."""
    return [slice(at, at + ROWS_IN_A_PIECE) for at in range(0, rows or 1, ROWS_IN_A_PIECE)]


def count_codes(codes: Array, weight: Array | None, size: int) -> Array:
    """As np.bincount, which is slow where row after row has the same code."""
    if weight is None and size <= FEW_CODES:
        return np.array([np.count_nonzero(codes == code) for code in range(size)], float)
    return np.bincount(codes, weight, size).astype(float)


def rows_by_code(codes: Array, size: int) -> list[Array]:
    """The row numbers that hold each code from 0 to size - 1."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=size))[:-1])
