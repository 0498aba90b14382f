"""One file with its columns' roles, before their values are interpreted."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.schema import Transform
from reportgen.reading.arrow import is_text
from reportgen.reading.columns import stray_rows
from reportgen.reading.columns.labels import LabelColumn, to_labels
from reportgen.reading.columns.roles import Layout, is_weka
from reportgen.reading.table import Column

_PRINTED_LIST = re.compile(r"\s*(\[|\(|array\(|tensor\()")


@dataclass(eq=False)
class ResultFile:
    layout: Layout
    transform: Transform | None = None
    is_truth: bool = False
    _labels: dict[str, LabelColumn] = field(default_factory=dict)

    def __post_init__(self) -> None:
        layout = self.layout
        naming = [layout.roles[role] for role in ("id", "group", "fold") if self.has(role)]
        naming += layout.slices.values()
        layout.table.keep_as_written(naming)
        layout.table.load(
            [*layout.roles.values(), *layout.class_columns.values(), *naming, *layout.table.margin]
        )
        for role in ("predicted", "score"):
            if self.has(role) and not self.has("scores") and _holds_lists(self.column(role)):
                layout.recast(role, "scores")

    def refuse_stray_rows(self, listed: Collection[str]) -> None:
        table, roles = self.layout.table, self.layout.roles
        values = [role for role in ("actual", "predicted", "score") if self.has(role)]
        columns = [self.column(role) for role in values]
        if columns:
            stray_rows.check_repeated_header(columns)
        naming = [roles[role] for role in ("id", "actual", "predicted") if self.has(role)]
        for name in dict.fromkeys([*table.margin, *naming]):
            stray_rows.check_named_totals(table.column(name), listed)
        for column in columns:
            stray_rows.check_second_header(column, listed)
        if columns:
            stray_rows.check_unnamed_totals(columns)

    @property
    def name(self) -> str:
        return self.layout.table.name

    @property
    def scored(self) -> bool:
        return bool(self.layout.class_columns) or any(
            map(self.has, ("score", "scores", "confidence"))
        )

    def has(self, role: str) -> bool:
        return role in self.layout.roles

    def column(self, role: str) -> Column:
        column = self.layout.table.column(self.layout.roles[role])
        if role in ("actual", "predicted") and is_weka(column.table):
            text = column.values.cast(pa.string())
            return replace(column, values=pc.replace_substring_regex(text, r"^\s*\d+:(\?$)?", ""))
        return column

    def release(self) -> None:
        self._labels.clear()
        self.layout.table.release()

    def labels(self, role: str) -> LabelColumn:
        if role not in self._labels:
            self.layout.table.keep_as_written([self.layout.roles[role]])
            self._labels[role] = to_labels(self.column(role))
        return self._labels[role]


def _holds_lists(column: Column) -> bool:
    if pa.types.is_nested(column.values.type):
        return True
    first = list(filter(None, column.values[:100].to_pylist())) if is_text(column.values) else []
    # "(0, 5]" is a class that names a range.
    return bool(
        first
        and _PRINTED_LIST.match(first[0])
        and first[0].count("[") == first[0].count("]")
        and re.search(r"\d\.|\de-", first[0])
    )
