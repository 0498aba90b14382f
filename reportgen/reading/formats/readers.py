"""Each kind of file, and a DataFrame, as a Table."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import compact, from_numpy, from_texts
from reportgen.reading.formats.delimited import open_delimited
from reportgen.reading.formats.headers import Known
from reportgen.reading.formats.json_tables import open_json
from reportgen.reading.formats.streams import TextFile, uncompressed_name
from reportgen.reading.table import NO_HEADER, Table, Values, columns_of, unreadable

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth")


def open_table(path: Path, name: str, encoding: str, known: Known) -> Table:
    """`known` tells a header from a title above it."""
    suffix = uncompressed_name(path).suffix.lower()
    try:
        if path.is_dir():
            return _open_parquet_folder(path, name)
        if suffix in (".parquet", ".pq"):
            return _open_parquet(path, name)
        if suffix in (".feather", ".arrow", ".ipc"):
            return _open_feather(path, name)
        if suffix == ".npy":
            return _open_npy(path, name)
        if suffix in WORKBOOKS:
            from reportgen.reading.formats.workbooks import open_workbook

            return open_workbook(path, name, known)
    except (OSError, pa.ArrowException) as error:
        raise unreadable(name, error) from None
    if suffix in PICKLES:
        raise ReportgenError(
            f"{name} is a pickle, and opening one can run code. Save it as CSV or Parquet."
        )
    if suffix in (".yaml", ".yml"):
        raise ReportgenError(
            f"{name} is YAML, not predictions. For a config, use `reportgen build`."
        )
    if suffix == ".npz":
        raise ReportgenError(f"{name} holds several arrays. Save each as .npy, or all as CSV.")
    text = TextFile(path, name, encoding)
    return open_json(text, suffix != ".json") if suffix in JSON else open_delimited(text, known)


def sha256(path: Path) -> str:
    """Of a folder: the hash of its files' bytes, in the order of their paths."""
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()


def _open_parquet(path: Path, name: str) -> Table:
    from pyarrow.parquet import ParquetFile

    def read(columns: Sequence[str]) -> Values:
        with ParquetFile(path) as file:
            return {column: compact(file.read([column]).column(column)) for column in columns}

    with ParquetFile(path) as file:
        return Table(name, file.schema_arrow.names, read)


def _open_parquet_folder(path: Path, name: str) -> Table:
    import pyarrow.dataset

    try:
        dataset = pyarrow.dataset.dataset(path, format="parquet", partitioning="hive")
    except pa.ArrowInvalid:
        dataset = None
    if dataset is None or not dataset.files:
        raise ReportgenError(
            f"{name} is a folder, but not of Parquet parts. Name a file, or a glob such as *.csv."
        )
    return Table(
        name, dataset.schema.names, lambda names: columns_of(dataset.to_table(list(names)))
    )


def _open_feather(path: Path, name: str) -> Table:
    with pa.OSFile(str(path)) as file:
        names = pa.ipc.open_file(file).schema.names

    def read(columns: Sequence[str]) -> Values:
        options = pa.ipc.IpcReadOptions(included_fields=list(map(names.index, columns)))
        with pa.OSFile(str(path)) as file:
            return columns_of(pa.ipc.open_file(file, options=options).read_all())

    return Table(name, names, read)


def _open_npy(path: Path, name: str) -> Table:
    try:
        with path.open("rb") as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
    except (ValueError, EOFError):
        raise ReportgenError(
            f"{name} is not a plain NumPy array. An array of objects is a pickle, and opening one "
            "can run code: save `array.astype(str)` or `array.astype(float)`."
        ) from None
    fields = {field: array[field] for field in array.dtype.names or ()} or {NO_HEADER: array}
    return Table(name, list(fields), lambda names: {n: _npy_column(fields[n], name) for n in names})


def _npy_column(array: Array, name: str) -> pa.ChunkedArray:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufUS" or 0 in array.shape[1:]:
        raise ReportgenError(
            f"{name} holds {array.dtype} in the shape {array.shape}. Save one label or number "
            "a row, or one score a row and class."
        )
    flat = array.ravel()
    if array.dtype.kind == "S":
        flat = np.char.decode(flat, errors="backslashreplace")
    values = from_texts(flat.tolist()) if flat.dtype.kind == "U" else from_numpy(flat)
    if array.ndim == 2 and array.shape[1] > 1:
        values = pa.FixedSizeListArray.from_arrays(values, array.shape[1])
    return pa.chunked_array([values])


def frame_table(frame: Any, name: str) -> Table:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        table = pa.table(frame)
        return Table(name, table.column_names, lambda names: columns_of(table.select(names)))
    series = [(str(label), frame.iloc[:, place]) for place, label in enumerate(frame.columns)]
    if frame.index.nlevels > 1 or frame.index.name is not None:
        levels = frame.index.to_frame(index=False).items()
        series += [(str(label), values) for label, values in levels if label not in frame.columns]
    else:
        series.append(("__index_level_0__", frame.index.to_series()))
    by_name = dict(series)

    def read(columns: Sequence[str]) -> Values:
        return columns_of(
            pa.table({column: _series_to_array(by_name[column]) for column in columns})
        )

    return Table(name, [label for label, _ in series], read)


def _series_to_array(series: Any) -> pa.Array:
    """Cells of mixed types, such as 1 beside "1", become text, and so do intervals and periods."""
    try:
        values = pa.array(series, from_pandas=True)
        if not isinstance(getattr(values.type, "value_type", values.type), pa.BaseExtensionType):
            return values
    except (pa.ArrowException, OverflowError):
        pass
    return pa.array([str(cell) for cell in series], pa.string(), mask=series.isna().to_numpy())
