"""Values from Python: DataFrames of any library, Series and arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.reading.columns.column_names import PANDAS_INDEX, usual_role
from reportgen.reading.formats.arrow_types import plain, typed_table
from reportgen.reading.formats.columnar import array_table
from reportgen.reading.table import NO_HEADER, Table, Values, columns_of


def open_frame(given: Any, name: str) -> Table:
    if isinstance(given, Table):
        return given
    import pandas as pd

    if isinstance(given, pd.DataFrame):
        return _pandas_table(name, _columns_and_index(given))
    if isinstance(given, pd.Series):
        # Its name is often the target's, and so says nothing of what it holds.
        index = given.index if given.index.nlevels == 1 else given.index.map(str)
        label = str(index.name) if _role(index.name) == "id" else PANDAS_INDEX
        return _pandas_table(name, [(NO_HEADER, given), (label, index.to_series())])
    if hasattr(type(given), "collect"):
        raise ReportgenError(f"{name} is a lazy frame. Give what `.collect()` returns.")
    given = given.to_arrow() if hasattr(given, "to_arrow") else given
    if isinstance(given, pa.Array | pa.ChunkedArray):
        return _arrow_table(name, pa.table({NO_HEADER: given}))
    if hasattr(given, "columns"):
        return _arrow_table(name, pa.table(given))
    array = np.asanyarray(given)
    if array.dtype != object and not np.ma.is_masked(array):
        return array_table(np.asarray(array), name)
    cells = array.ravel() if array.shape[1:] == (1,) else array
    return _pandas_table(name, [(NO_HEADER, pd.Series(cells.tolist(), dtype=object))])


def _role(column: Any) -> str | None:
    return usual_role(str(column))


def _arrow_table(name: str, table: pa.Table) -> Table:
    return typed_table(name, table.schema, lambda names: columns_of(table.select(names)))


def _columns_and_index(frame: Any) -> list[tuple[str, Any]]:
    series = [(str(label), frame.iloc[:, place]) for place, label in enumerate(frame.columns)]
    if frame.index.nlevels == 1 and frame.index.name is None:
        return [*series, (PANDAS_INDEX, frame.index.to_series())]
    levels = frame.index.to_frame(index=False).items()
    return series + [(str(label), values) for label, values in levels if label not in frame.columns]


def _pandas_table(name: str, series: list[tuple[str, Any]]) -> Table:
    by_name = dict(series)

    def read(columns: Sequence[str]) -> Values:
        table = pa.table({column: _to_arrow(by_name[column]) for column in columns})
        return {field.name: plain(table[field.name], field) for field in table.schema}

    return Table(name, [label for label, _ in series], read)


def _to_arrow(series: Any) -> pa.Array:
    """Cells of mixed types, such as 1 beside "1", become text, and so do intervals and periods."""
    try:
        values = pa.array(series, from_pandas=True)
        if not isinstance(getattr(values.type, "value_type", values.type), pa.BaseExtensionType):
            return values
    except (pa.ArrowException, OverflowError):
        pass
    return pa.array([str(cell) for cell in series], pa.string(), mask=series.isna().to_numpy())


def from_list(given: Any) -> Any:
    """A list as an array, which a config cannot take for a list of paths. Else as it is."""
    if not isinstance(given, list | tuple | range):
        return given
    cells: Array = np.empty(len(given), object)
    # One by one, so that rows of scores stay whole, and tensors become plain values.
    for place, cell in enumerate(given):
        cells[place] = cell.tolist() if hasattr(cell, "tolist") else cell
    return cells


def check_indexes(config: Config) -> None:
    """Refuse a Series whose rows could be matched by index or by position, with different results.

    `pd.Series(model.predict(X))` counts from 0 however X was shuffled, so its index says nothing.
    """
    given: Any = config.truth
    truth = _bare_index(given)
    for model in config.models:
        sources: list[Any] = [model.file, *(model.runs or ())]
        for source in sources:
            index = _bare_index(source)
            if truth is None or index is None or given.ndim == source.ndim == 2:
                continue
            counts = index.name is None and np.array_equal(index, np.arange(len(index)))
            reordered = not index.equals(truth) and _same_keys(index, truth)
            if reordered and (counts or not index.is_unique):
                problem = "only counts from 0" if counts else "has repeats"
                remedy = "give `truth=y.sort_index()`" if counts else "make it unique"
                raise ReportgenError(
                    f"The index of {model.name or 'a model'} {problem}, and that of `truth` has "
                    "the same values in another order, so it is not plain which rows belong "
                    "together. To match them by position, give `truth=y.to_numpy()`; to match "
                    f"them by index, {remedy}."
                )


def _bare_index(given: Any) -> Any:
    """That of a pandas object, if no column can show how its rows are matched."""
    if not hasattr(given, "iloc") or "id" in map(_role, getattr(given, "columns", ())):
        return None
    return given.index


def _same_keys(one: Any, other: Any) -> bool:
    return len(one) == len(other) and set(one) == set(other)
