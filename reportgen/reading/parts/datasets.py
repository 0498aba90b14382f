"""The first pass over a model's parts: which columns they have, and which values those hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.engine.cluster import Cluster, added
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, is_text, to_numpy, whole
from reportgen.reading.columns.ids import to_ids
from reportgen.reading.columns.labels import MOST_LABELS_IN_PARTS
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import setting_for
from reportgen.reading.loader import Loader
from reportgen.reading.parser import Parser
from reportgen.reading.parts.folder import Folder, Piece, list_parts, pieces_of
from reportgen.reading.quantiles.rows import refuse_in_parts
from reportgen.reading.shapes.rows.in_parts import check_unmixed, columns_to_count
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.table import Table, Values, no_rows
from reportgen.words import quote

FIRST_ROWS = 100
MOST_DISTINCT = 2000


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """A column's distinct values and their rows. Of many, each kept one stands for those below."""

    values: pa.Array
    rows: Array
    complete: bool = True

    def __add__(self, other: "ValueCounts") -> "ValueCounts":
        both = pc.dictionary_encode(pa.concat_arrays([self.values, other.values]), "encode")
        rows = np.bincount(to_numpy(both.indices), np.concatenate([self.rows, other.rows]))
        return ValueCounts(both.dictionary, rows, self.complete and other.complete).thinned()

    def exceeds(self, most: int) -> bool:
        return not self.complete or len(self.values) > most

    def thinned(self) -> "ValueCounts":
        if len(self.values) <= MOST_DISTINCT:
            return self
        order = to_numpy(pc.sort_indices(self.values))
        up_to, steps = np.cumsum(self.rows[order]), np.linspace(0, 1, MOST_DISTINCT // 2)
        by_rows = up_to.searchsorted(steps * up_to[-1])
        kept = np.union1d(by_rows, (steps * (len(order) - 1)).astype(int))
        values = self.values.take(from_numpy(order[kept]))
        return ValueCounts(values, np.diff(up_to[kept], prepend=0), complete=False)


def _plain_type(kind: pa.DataType) -> pa.DataType:
    """One type for the ways in which writers store the same values."""
    if pa.types.is_dictionary(kind):
        return _plain_type(kind.value_type)
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return pa.int64()
    if kind in (pa.large_string(), pa.string_view(), pa.null()):
        return pa.string()
    return pa.float32() if kind == pa.float16() else kind


def as_stored(table: Table, name: str) -> pa.Array:
    """Not `table.column`, whose type depends on the values that these rows happen to have."""
    values = table.read([name])[name]
    return whole(values.cast(_plain_type(values.type)))


def _value_counts(values: pa.Array) -> ValueCounts:
    if pa.types.is_floating(values.type) and not values.null_count:
        # Sorting is several times faster than hashing where most values differ.
        distinct, rows = np.unique(to_numpy(values), return_counts=True)
        return ValueCounts(from_numpy(distinct), rows).thinned()
    counts = pc.value_counts(values)
    return ValueCounts(counts.field("values"), to_numpy(counts.field("counts"))).thinned()


def _count_values(counted: Sequence[str], naming: Sequence[str], piece: Piece) -> Any:
    """The ValueCounts of each `counted` column, and which `naming` ones hold text ids."""
    return added(
        [
            {name: _value_counts(as_stored(table, name)) for name in counted},
            {name: int(is_text(to_ids(table.column(name)))) for name in naming},
        ]
        for table in piece.tables(list(dict.fromkeys([*counted, *naming])))
    )


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    pieces: list[Piece]
    first_rows: Table
    # Stands in for all rows: its label columns hold every label that any part has.
    file: ResultFile
    value_counts: dict[str, ValueCounts]
    # Which of `id` and `group` are text, and not whole numbers, in some part.
    text_roles: frozenset[str]

    @property
    def rows(self) -> int:
        return sum(piece.rows for piece in self.pieces)


def open_dataset(
    cluster: Cluster, loader: Loader, model: ModelSource, folder: Folder, slices: list[str]
) -> Dataset:
    status = f"Opening {folder.name}"
    parts = cluster.one(list_parts, folder, status)
    pieces = [piece for of_part in cluster.each(pieces_of, parts, status) for piece in of_part]
    if not pieces:
        raise no_rows(folder.name)
    first = pieces[0]
    first_rows = Table(
        folder.name,
        [name for name, _ in first.types],
        read=lambda names: cluster.one(partial(_read_first_rows, names), first, status),
        place=first.place,
    )
    refuse_in_parts(first_rows)
    file = loader.with_roles(model, first_rows, slices, set())
    _check_roles(loader.config, file, slices)
    roles, types = file.roles, dict(first.types)
    check_same_types(pieces, [*roles.values(), *file.slices.values()])
    labels = [roles[r] for r in ("actual", "predicted") if r in roles and loader.reads_labels]
    mixing = columns_to_count(file, types)
    check_same_types(pieces, mixing)
    counted = list(dict.fromkeys([*labels, *file.slices.values(), *mixing]))
    for name in counted:
        if pa.types.is_nested(types[name]):
            problem = "is a list, not one value. Name another column"
            problem += (
                " or, for lists of labels, set `task: multilabel`." if name in labels else "."
            )
            raise first_rows.column(name).bad_value(0, problem)
    naming = [roles[role] for role in ("id", "group") if role in roles]
    naming = [name for name in naming if _plain_type(types[name]) != pa.int64()]
    count = partial(_count_values, counted, naming)
    found: Any = cluster.total(count, pieces, status) if counted or naming else ({}, {})
    value_counts, has_text = found
    for name, counts in value_counts.items():
        if counts.complete:
            check_unmixed(loader.config, file, name, counts.values, counts.rows.tolist())
    table = _with_every_label(first_rows, {name: value_counts[name] for name in labels})
    text_roles = frozenset(role for role in ("id", "group") if has_text.get(roles.get(role, "")))
    overflowing = frozenset(n for n in labels if value_counts[n].exceeds(MOST_LABELS_IN_PARTS))
    file = replace(file, table=table, overflowing=overflowing)
    if loader.parser.reads_lists:
        # Until the task has settled them, predicted lists have the role of scores.
        lists = [name for name in roles.values() if _holds_labels(first_rows, name)]
        survey = partial(_survey, loader.parser, lists)
        surveys = cluster.total(survey, pieces, status) if lists else {}
        file = replace(file, table=first_rows, surveys=surveys)
    return Dataset(folder.name, pieces, first_rows, file, value_counts, text_roles)


def _holds_labels(first_rows: Table, name: str) -> bool:
    """Whether it is of lists, and not of fractions."""
    values = first_rows.column(name).values
    if not (pa.types.is_nested(values.type) and hasattr(values.type, "value_type")):
        return False
    flat = pc.list_flatten(values)
    return not (pa.types.is_floating(flat.type) and (to_numpy(flat) % 1 > 0).any())


def _survey(parser: type[Parser], names: Sequence[str], piece: Piece) -> Any:
    tables = piece.tables(names)
    return added({name: parser.survey(table.column(name)) for name in names} for table in tables)


def _read_first_rows(names: Sequence[str], piece: Piece) -> Values:
    table = next(piece.tables(names, FIRST_ROWS))
    return {name: pa.chunked_array([as_stored(table, name)]) for name in names}


def _check_roles(config: Config, file: ResultFile, slices: list[str]) -> None:
    if not file.has("id") or file.only_row_numbers:
        raise ReportgenError(
            f"{file.name} has no column that is plainly the ids, and with `scheduler` rows are "
            f"not matched by position. Name one with {setting_for('id')}."
        )
    for index, name in enumerate(slices):
        if name not in file.slices:
            raise config.mistake(
                ("slices", index),
                f"{file.name} has no column {quote(name)} to slice by. With `scheduler`, every "
                "model’s parts must have it.",
            )


def _with_every_label(first_rows: Table, labels: dict[str, ValueCounts]) -> Table:
    # Each label comes twice, since a column of labels that all differ is taken for ids.
    rows = np.arange(2 * max((len(counts.values) for counts in labels.values()), default=1))

    def read(names: Sequence[str]) -> Values:
        known = {n: (labels[n] if n in labels else first_rows.column(n)).values for n in names}
        cycled = {n: values.take(from_numpy(rows % len(values))) for n, values in known.items()}
        return {name: pa.chunked_array(getattr(v, "chunks", [v])) for name, v in cycled.items()}

    return Table(first_rows.name, first_rows.names, read, place=lambda row: "in some part")


def check_same_types(pieces: list[Piece], columns: Sequence[str]) -> None:
    first = pieces[0]
    wanted = dict(first.types)
    for piece in pieces:
        types, part = dict(piece.types), piece.part
        for name in columns:
            if name not in types:
                raise ReportgenError(
                    f"In {part.folder.name}, part {part.name} lacks the column {quote(name)}, "
                    f"which {first.part.name} has. Write all parts alike."
                )
            if _plain_type(types[name]) != _plain_type(wanted[name]):
                raise ReportgenError(
                    f"In {part.folder.name}, the column {quote(name)} is {wanted[name]} in part "
                    f"{first.part.name} and {types[name]} in {part.name}. Write all parts alike."
                )
