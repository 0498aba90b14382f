"""Parquet, Arrow and NumPy files."""

from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import compact, from_numpy, from_texts
from reportgen.reading.formats.arrow_types import typed_table
from reportgen.reading.formats.streams import arrow_file
from reportgen.reading.table import NO_HEADER, Table, Values, columns_of

ARROW_FILE = b"ARROW1"


def open_parquet(path: Path, name: str) -> Table:
    from pyarrow.parquet import ParquetFile

    def read(columns: Sequence[str]) -> Values:
        with arrow_file(path) as stream, ParquetFile(stream) as file:
            return {column: _smaller(file.read([column]).column(column)) for column in columns}

    with arrow_file(path) as stream, ParquetFile(stream) as file:
        return typed_table(name, file.schema_arrow, read)


def _smaller(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """As each column is read, so that they are never all in memory at full size."""
    plain = pa.types.is_primitive(values.type) or values.type == pa.string()
    return compact(values) if plain else values


def open_arrow(path: Path, name: str) -> Table:
    """Its file format, which is also Feather's, or its stream format."""
    with path.open("rb") as stream:
        opener = pa.ipc.open_file if stream.read(6) == ARROW_FILE else pa.ipc.open_stream
    with arrow_file(path) as file:
        schema = opener(file).schema

    def read(columns: Sequence[str]) -> Values:
        options = pa.ipc.IpcReadOptions(included_fields=list(map(schema.names.index, columns)))
        with arrow_file(path) as file:
            return columns_of(opener(file, options=options).read_all())

    return typed_table(name, schema, read)


def open_npy(path: Path, name: str) -> Table:
    try:
        with path.open("rb") as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
    except (ValueError, EOFError, TypeError, SyntaxError, TokenError) as error:
        # The header is Python source, so damage there raises a parser's errors.
        if "allow_pickle=False" in str(error):
            raise ReportgenError(
                f"{name} is not a plain NumPy array. An array of objects is a pickle, and opening "
                "one can run code: save `array.astype(str)` or `array.astype(float)`."
            ) from None
        raise ReportgenError(
            f"{name} is cut short, or is not a NumPy array. Check that it was fully written, or "
            "save it again with `numpy.save`."
        ) from None
    return array_table(array, name)


def array_table(array: Array, name: str) -> Table:
    fields = {field: array[field] for field in array.dtype.names or ()} or {NO_HEADER: array}
    return Table(name, list(fields), lambda names: {n: _column(fields[n], name) for n in names})


def _column(array: Array, name: str) -> pa.ChunkedArray:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufUS" or 0 in array.shape[1:]:
        raise ReportgenError(
            f"{name} holds {array.dtype} in the shape {array.shape}. Give one label or number "
            "a row, or one score a row and class."
        )
    flat = array.ravel()
    if array.dtype.kind == "S":
        flat = np.char.decode(flat, errors="backslashreplace")
    values = from_texts(flat.tolist()) if flat.dtype.kind == "U" else from_numpy(flat)
    if array.ndim == 2 and array.shape[1] > 1:
        values = pa.FixedSizeListArray.from_arrays(values, array.shape[1])
    return pa.chunked_array([values])
