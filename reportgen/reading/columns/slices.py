"""A slice or fold column as codes, with its names in the order in which they are shown."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.reading.arrow import to_numpy
from reportgen.reading.columns import attributes
from reportgen.reading.columns.labels import natural_order
from reportgen.words import MINUS

BLANK_SLICE = "(blank)"
QUARTILES = (0.25, 0.5, 0.75)
# The share of rows that may change range for the sake of a rounder edge.
LEEWAY = 0.02


class Coded(NamedTuple):
    """Each row's code indexes `names`."""

    codes: Array
    names: tuple[str, ...]


def by_value(attribute: pa.Array, what: str) -> Coded:
    labelled = attributes.as_labels(attribute)
    labels = [label or BLANK_SLICE for label in labelled.dictionary.to_pylist()]
    names = sorted(set(labels), key=lambda name: (name == BLANK_SLICE, natural_order(name)))
    index = {name: code for code, name in enumerate(names)}
    coded = _in_use(np.array([index[label] for label in labels])[to_numpy(labelled.indices)], names)
    if len(coded.names) > attributes.MOST_VALUES:
        raise attributes.too_many(what, len(coded.names))
    return coded


def to_slices(attribute: pa.Array, what: str, count: Array) -> Coded:
    edges = range_edges(attribute, count)
    if edges is None:
        return by_value(attribute, what)
    return _in_use(range_codes(to_numpy(attribute), edges), range_names(edges))


def range_edges(attribute: pa.Array, count: Array) -> list[float] | None:
    """Where to cut a column of many numbers. None for any other."""
    if not pa.types.is_floating(attribute.type):
        return None
    values = to_numpy(attribute)
    present = np.isfinite(values) & (count > 0)
    distinct, inverse = np.unique(values[present], return_inverse=True)
    if len(distinct) <= attributes.MOST_UNCUT:
        return None
    return _edges(distinct, np.cumsum(np.bincount(inverse, count[present])) / count[present].sum())


def range_names(edges: list[float]) -> list[str]:
    shown = [attributes.number_name(edge).replace("-", MINUS) for edge in edges]
    between = [f"over {low} to {high}" for low, high in pairwise(shown)]
    return [f"up to {shown[0]}", *between, f"over {shown[-1]}", BLANK_SLICE]


def range_codes(values: Array, edges: list[float]) -> Array:
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


def _edges(distinct: Array, share_up_to: Array) -> list[float]:
    """The top of each range but the last. Rows are cut at the very numbers that the names give."""

    def rounded(place: int) -> float:
        for digits in range(2, 17):
            edge = float(f"{distinct[place]:.{digits}g}")
            last = np.searchsorted(distinct, edge, "right") - 1
            moved = abs(share_up_to[last] - share_up_to[place])
            if 0 <= last < len(distinct) - 1 and moved < LEEWAY:
                return edge
        return float(distinct[place])

    places = np.searchsorted(share_up_to, QUARTILES).clip(max=len(distinct) - 2)
    return sorted(set(map(rounded, places)))


def _in_use(codes: Array, names: list[str]) -> Coded:
    used = np.bincount(codes, minlength=len(names)) > 0
    renumbered = (np.cumsum(used) - 1).astype(np.int32)[codes]
    return Coded(renumbered, tuple(name for name, kept in zip(names, used, strict=True) if kept))
