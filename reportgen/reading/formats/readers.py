"""Each kind of file as a Table."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from reportgen.config.limits import check_column_count, check_names
from reportgen.errors import ReportgenError
from reportgen.reading.formats.columnar import open_arrow, open_npy, open_parquet
from reportgen.reading.formats.delimited import open_delimited
from reportgen.reading.formats.folders import open_folder
from reportgen.reading.formats.frames import open_frame
from reportgen.reading.formats.headers import Known
from reportgen.reading.formats.json_tables import open_json
from reportgen.reading.formats.streams import TextFile, uncompressed_name
from reportgen.reading.formats.trec import open_trec
from reportgen.reading.table import Table, unreadable

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth")


def open_table(
    path: Path, name: str, encoding: str, known: Known, earlier: Table | None = None
) -> Table:
    """`known` tells a header from a title above it. An `earlier` table may have the same ids."""
    return _within_limits(_open_table(path, name, encoding, known, earlier))


def frame_table(given: Any, name: str) -> Table:
    return _within_limits(open_frame(given, name))


def _within_limits(table: Table) -> Table:
    check_column_count(len(table.names), table.name)
    check_names(table.names, "column", table.name)
    return table


def _open_table(path: Path, name: str, encoding: str, known: Known, earlier: Table | None) -> Table:
    suffix = uncompressed_name(path).suffix.lower()
    try:
        if path.is_dir():
            return open_folder(path, name, partial(open_table, encoding=encoding, known=known))
        if suffix in (".parquet", ".pq"):
            return open_parquet(path, name)
        if suffix in (".feather", ".arrow", ".arrows", ".ipc"):
            return open_arrow(path, name)
        if suffix == ".npy":
            return open_npy(path, name)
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
    if suffix in JSON:
        return open_json(text, suffix != ".json")
    return open_trec(text) or open_delimited(text, known, earlier.loaded if earlier else {})


def sha256(path: Path) -> str:
    """Of a folder: the hash of its files' bytes, in the order of their paths."""
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()
