"""Rows sent from the pieces that they were read in to partitions, which stay on workers' disks."""

import math
import pickle
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from tempfile import TemporaryFile
from typing import Any

import dask
import numpy as np
import pyarrow as pa

from reportgen.engine.cluster import Cluster, Sealed, attempt, no_scratch_space, unless_fault

# A piece's place in the list, and the rows that it sent to one partition.
Shard = tuple[int, pa.Table]
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


class Stored:
    """Named values in a temporary file, which is gone when this is, or its process.

    Dask's own spilling would write a partition out again each time that a pass had read it.
    """

    def __init__(self, values: Mapping[Any, Any]) -> None:
        self._starts: dict[Any, int] = {}
        self._lock = threading.Lock()
        try:
            self._file = TemporaryFile(dir=dask.config.get("temporary-directory"))  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            for name, value in values.items():
                self._starts[name] = self._file.tell()
                pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise no_scratch_space(str(error.strerror).lower()) from None

    def get(self, name: Any) -> Any:
        if name not in self._starts:
            return None
        with self._lock:
            self._file.seek(self._starts[name])
            return pickle.load(self._file)

    def __reduce__(self) -> tuple[Any, ...]:
        return Stored, ({name: self.get(name) for name in self._starts},)


def shuffle(
    cluster: Cluster,
    pieces: Sequence[Any],
    deal: Callable[[Any], Sequence[pa.Table]],
    combine: Callable[[list[Shard]], Stored],
    partitions: int,
    status: str,
) -> list[Any]:
    """A Future for each partition. `deal` gives a piece's rows for each of them.

    Dask sends the rows from worker to worker, and does it again for a worker that dies.
    """
    import dask.dataframe as dd

    numbered = [Sealed(each) for each in enumerate(pieces)]
    dealing = partial(_run, Sealed(partial(_dealt, deal)))
    frames = dd.from_map(dealing, numbered, meta=_frame(0, {}), enforce_metadata=False)
    # Each shard is one cell, so that Dask neither converts nor sorts the rows themselves.
    divisions = list(range(partitions + 1))
    frames = frames.set_index("partition", divisions=divisions, shuffle_method="p2p")
    combining = partial(_run, Sealed(partial(_combined, combine)))
    stored = frames.map_partitions(combining, meta=(None, object), enforce_metadata=False)
    futures = cluster.client.compute(stored.to_delayed(), optimize_graph=False)
    # Dask gives each worker a run of neighbours. In this order, a pass keeps all of them busy.
    futures = [futures[at] for at in sorted(range(partitions), key=lambda n: n * GOLDEN_RATIO % 1)]
    cluster.wait(futures, status)
    return futures


def _run(work: Sealed, item: Any) -> Any:
    return unless_fault(attempt(work, item))


def _frame(piece: int, shards: Mapping[int, pa.Table]) -> Any:
    import pandas as pd

    cells = pa.chunked_array(list(map(_as_cell, shards.values())), pa.large_binary())
    partitions, rows = np.array(list(shards), np.int64), pd.arrays.ArrowExtensionArray(cells)
    return pd.DataFrame({"partition": partitions, "piece": piece, "rows": rows}, copy=False)


def _as_cell(table: pa.Table) -> pa.Array:
    """An array of one value, which is the table's bytes."""
    with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as writer:
        writer.write_table(table)
    content = sink.getvalue()
    offsets = pa.py_buffer(np.array([0, content.size], np.int64))
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, content])


def _dealt(deal: Callable[[Any], Sequence[pa.Table]], numbered: tuple[int, Any]) -> Any:
    number, piece = numbered
    return _frame(number, {to: rows for to, rows in enumerate(deal(piece)) if len(rows)})


def _combined(combine: Callable[[list[Shard]], Stored], frame: Any) -> Stored:
    """In the order of the pieces, whichever arrived first."""
    tables = (pa.ipc.open_stream(cell.as_buffer()).read_all() for cell in pa.array(frame["rows"]))
    return combine(sorted(zip(frame["piece"], tables, strict=True), key=lambda shard: shard[0]))
