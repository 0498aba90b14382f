"""Each kind of file, and a DataFrame, as a Table."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.reading.delimited import open_delimited
from reportgen.reading.table import Table


def open_table(path: Path, name: str, encoding: str) -> Table:
    try:
        if path.is_dir() or path.suffix.lower() in (".parquet", ".pq"):
            table = _open_parquet(path, name)
        else:
            table = open_delimited(path, name, encoding)
    except (OSError, pa.ArrowException) as error:
        raise unreadable(name, error) from None
    table.sha256 = partial(sha256, path)
    return table


def unreadable(name: str, error: Exception) -> ReportgenError:
    cause = getattr(error, "strerror", None) or str(error)
    return ReportgenError(
        f"Cannot read {name}: {cause.rstrip('.')}. Check the file, or save it again."
    )


def sha256(path: Path) -> str:
    """Of a folder: the hash of its files' bytes, in the order of their paths."""
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()


def _open_parquet(path: Path, name: str) -> Table:
    import pyarrow.dataset

    dataset = pyarrow.dataset.dataset(path, format="parquet", partitioning="hive")
    if not dataset.files:
        raise ReportgenError(f"The folder {name} holds no Parquet parts. Name a file.")

    def read(columns: Sequence[str]) -> pa.Table:
        try:
            return dataset.to_table(columns=list(columns))
        except (OSError, pa.ArrowException) as error:
            raise unreadable(name, error) from None

    return Table(name, dataset.schema.names, read)


def frame_table(frame: Any, name: str) -> Table:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        return Table.in_memory(name, pa.table(frame))
    series = [(str(label), frame.iloc[:, place]) for place, label in enumerate(frame.columns)]
    if frame.index.nlevels > 1 or frame.index.name is not None:
        levels = frame.index.to_frame(index=False).items()
        series += [(str(label), values) for label, values in levels if label not in frame.columns]
    else:
        series.append(("__index_level_0__", frame.index.to_series()))
    by_name = dict(series)

    def read(columns: Sequence[str]) -> pa.Table:
        return pa.table({column: cells_to_array(by_name[column]) for column in columns})

    return Table(name, [label for label, _ in series], read)


def cells_to_array(cells: Any) -> pa.Array:
    """Cells of mixed types, such as 1 beside "1", become text."""
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())
