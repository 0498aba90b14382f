"""Hashes that stand for rows, so that two sets of rows can be compared with no join."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.metrics.blocks import MOST_BLOCKS, scramble
from reportgen.reading.predictions import Outputs, Rows


@dataclass(frozen=True, eq=False)
class Lowest:
    """The lowest distinct hashes: all of them, unless there are `most`."""

    hashes: Array
    most: int

    @staticmethod
    def of(hashes: Array, most: int) -> "Lowest":
        ordered = np.sort(hashes)
        first = np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]
        return Lowest(ordered[first][:most], most)

    def __add__(self, other: "Lowest") -> "Lowest":
        return Lowest.of(np.concatenate([self.hashes, other.hashes]), self.most)

    @property
    def complete(self) -> bool:
        return len(self.hashes) < self.most


def _mixed(hashes: Array, values: Array) -> Array:
    if values.dtype.kind == "f":
        # Adding zero makes −0 and 0 the same bits.
        values = (values + 0).view(f"u{values.itemsize}")
    return scramble(hashes + values.astype(np.uint64))


def checksums(rows: Rows) -> dict[str, Array]:
    """For each thing that all models must agree on, a sum of hashes in each block of ids."""
    hashes = scramble(rows.keys)
    block = (hashes % np.uint64(MOST_BLOCKS)).astype(np.intp)
    facts = {"actual values": rows.actual, "weights": rows.weight, "groups": rows.group}
    facts |= {f"values of the slice {name}": own.codes for name, own in rows.slices.items()}
    mixed = {"ids": scramble(hashes + np.uint64(1))}
    for name, values in facts.items():
        if values is not None:
            # One file may hold in float32 what another holds in float64.
            with np.errstate(over="ignore"):
                narrow = values.astype(np.float32) if values.dtype.kind == "f" else values
            mixed[name] = _mixed(hashes, narrow)
    sums = {name: np.zeros(MOST_BLOCKS, np.uint64) for name in mixed}
    for name, values in mixed.items():
        np.add.at(sums[name], block, values)
    return sums


def fingerprint(keys: Array, outputs: Outputs) -> Array:
    """One sum over the rows, of everything that a model said about each."""
    hashes = scramble(keys)
    for values in (outputs.predicted, outputs.scores, outputs.confidence):
        for column in () if values is None else values.reshape(len(keys), -1).T:
            hashes = _mixed(hashes, column)
    return np.asarray(hashes.sum(keepdims=True))
