"""Checksums, so that two sets of rows can be compared with no join."""

import numpy as np

from reportgen.arrays import Array
from reportgen.data.blocks import MOST_BLOCKS, mixed, scramble
from reportgen.data.chunk import Chunk


def checksums(chunk: Chunk) -> dict[str, Array]:
    """For each thing that all models must agree on, a sum of hashes in each block of ids."""
    hashes = scramble(chunk.keys)
    block = (hashes % np.uint64(MOST_BLOCKS)).astype(np.intp)
    columns: dict[str, Array | None] = {f"{n} values": v for n, v in chunk.target.items()}
    columns |= {"weights": chunk.weight, "groups": chunk.attributes.get("group")}
    columns |= {f"values of the {n}": v for n, v in chunk.attributes.items() if n != "group"}
    by_row = {"ids": scramble(hashes + np.uint64(1))}
    for name, values in columns.items():
        if values is not None:
            # One file may hold in float32 what another holds in float64.
            with np.errstate(over="ignore"):
                narrow = values.astype(np.float32) if values.dtype.kind == "f" else values
            by_row[name] = mixed(hashes, narrow)
    sums = {name: np.zeros(MOST_BLOCKS, np.uint64) for name in by_row}
    for name, values in by_row.items():
        np.add.at(sums[name], block, values)
    return sums
