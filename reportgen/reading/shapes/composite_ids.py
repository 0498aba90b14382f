"""An id of several columns, as one column."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.reading.arrow import text_scalar
from reportgen.reading.columns.ids import to_ids
from reportgen.reading.columns.roles import MissingColumn, find_column
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.views import view, with_column
from reportgen.reading.table import Column


def with_one_id(given: ModelTable) -> ModelTable:
    table, written = given.table, given.columns.id
    if not isinstance(written, list):
        return given
    parts = []
    for name in written:
        if (part := find_column(table, name)) is None:
            raise MissingColumn(table, "id", name)
        parts.append(part)
    table.keep_as_written(parts)
    table.load(parts)
    ids = pc.binary_join_element_wise(*(_text(table.column(p)) for p in parts), text_scalar(" | "))
    name = " | ".join(parts)
    table = view(with_column(table, name, ids), reserved=table.reserved | set(parts))
    return replace(given, table=table, columns=given.columns.model_copy(update={"id": name}))


def _text(column: Column) -> pa.Array:
    """The separator is doubled within a part, so that no two ids become one."""
    return pc.replace_substring(to_ids(column).cast(pa.string()), "|", "||")
