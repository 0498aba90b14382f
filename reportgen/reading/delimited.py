"""CSV files."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.csv as arrow_csv

from reportgen.errors import ReportgenError
from reportgen.reading.table import Table


def open_delimited(path: Path, name: str, encoding: str) -> Table:
    options = arrow_csv.ReadOptions(encoding=encoding)
    names = arrow_csv.open_csv(path, options).schema.names

    def read(columns: Sequence[str]) -> pa.Table:
        as_text = arrow_csv.ConvertOptions(
            include_columns=columns, column_types=dict.fromkeys(columns, pa.string())
        )
        try:
            return arrow_csv.read_csv(path, options, convert_options=as_text)
        except pa.ArrowInvalid as error:
            raise ReportgenError(f"Cannot read {name}: {error}") from None

    return Table(name, names, read, lambda row: f"line {row + 2}")
