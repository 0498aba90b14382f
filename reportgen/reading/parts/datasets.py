"""The first pass over a folder's parts: which columns they have, and which values those hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, starmap
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.limits import check_column_count, check_names
from reportgen.data.blocks import checksum
from reportgen.data.quantiles import levels_in
from reportgen.engine.cluster import Cluster, added
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, to_numpy, whole, with_one_zero
from reportgen.reading.columns.ids import rules_out_numbers, to_ids
from reportgen.reading.columns.labels import MOST_LABELS_IN_PARTS
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import setting_for
from reportgen.reading.loader import Loader
from reportgen.reading.parser import Parser
from reportgen.reading.parts.folder import (
    ROWS_AT_ONCE,
    Folder,
    Piece,
    list_parts,
    pieces_of,
    place_in,
    with_all_columns,
)
from reportgen.reading.parts.value_counts import MOST_DISTINCT, ValueCounts
from reportgen.reading.shapes.rows.in_parts import check_unmixed, columns_to_count
from reportgen.reading.shapes.values import MOST_CATEGORIES
from reportgen.reading.table import Table, Values, no_rows
from reportgen.words import quote

# Enough to show that a column has too many values to be of categories.
FIRST_ROWS = MOST_CATEGORIES + 1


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
    return with_one_zero(whole(values.cast(_plain_type(values.type))))


def _count_values(counted: Sequence[str], naming: Sequence[str], piece: Piece) -> Any:
    """The ValueCounts of each `counted` column, and which `naming` ones hold text ids."""
    batches = piece.batches(list(dict.fromkeys([*counted, *naming])))
    return added(
        [
            {name: ValueCounts.of(as_stored(table, name)) for name in counted},
            {name: int(rules_out_numbers(to_ids(table.column(name)))) for name in naming},
        ]
        for table in starmap(piece.table, batches)
    )


def _count_where_worded(
    worded: Sequence[str], counted: Sequence[str], naming: Sequence[str], piece: Piece
) -> Any:
    """The same, without those `worded` columns that this piece does not hold as text."""
    own = [n for n in counted if n not in worded or _plain_type(piece.types[n]) == pa.string()]
    return _count_values(own, naming, piece) if own or naming else None


def _read_first_rows(names: Sequence[str], piece: Piece) -> Values:
    at_once = ROWS_AT_ONCE if piece.only else FIRST_ROWS
    places, rows = next(piece.batches(names, at_once))
    table = piece.table(places, rows.take(from_numpy(np.arange(min(len(rows), FIRST_ROWS)))))
    return {name: pa.chunked_array([as_stored(table, name)]) for name in names}


@dataclass(frozen=True, eq=False)
class Folders:
    """The folders that a config names. Each is opened once, however many test sets it holds."""

    cluster: Cluster
    opened: dict[Folder, list[Piece]] = field(default_factory=dict)
    _counts: dict[tuple[Folder, str], list[ValueCounts]] = field(default_factory=dict)

    def pieces(self, folder: Folder) -> list[Piece]:
        if folder not in self.opened:
            status = f"Opening {folder.name}"
            by_part = self.cluster.each(
                pieces_of, self.cluster.one(list_parts, folder, status), status
            )
            self.opened[folder] = with_all_columns(list(chain.from_iterable(by_part)))
        if not self.opened[folder]:
            raise no_rows(folder.name)
        return self.opened[folder]

    def first_rows(self, pieces: list[Piece]) -> Table:
        first, name = pieces[0], pieces[0].part.folder.name
        check_column_count(len(first.types), name)
        check_names(first.types, "column", name)
        return Table(
            name,
            list(first.types),
            lambda names: self.cluster.one(
                partial(_read_first_rows, names), first, f"Opening {name}"
            ),
            lambda row: "in some part" if first.only else place_in(first.part.name, row),
        )

    def divided(self, folder: Folder, column: str) -> dict[str, list[Piece]]:
        """For each label in a column, the pieces that have it, with only those rows."""
        pieces = self.pieces(folder)
        if (folder, column) not in self._counts:
            check_same_types(pieces, [column])
            count = partial(_count_values, [column], [])
            found = self.cluster.each(count, pieces, f"Opening {folder.name}")
            self._counts[folder, column] = [counts[column] for counts, _ in found]
        by_label = defaultdict(list)
        for piece, counts in zip(pieces, self._counts[folder, column], strict=True):
            if not counts.complete:
                raise ReportgenError(
                    f"In {folder.name}, {quote(column)} has over {MOST_DISTINCT:,} different "
                    "values. Name another column."
                )
            labels = counts.labels()
            for label in labels.counts():
                own = labels.rows_of([label])
                only = column, counts.values.filter(from_numpy(own))
                share = float(counts.rows[own].sum()) / piece.rows
                by_label[label].append(replace(piece, only=only, share=share))
        return by_label


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows of a model, of one of its seeds or folds, or of the truth."""

    pieces: list[Piece]
    first_rows: Table
    # On the first rows, followed by every other label that any part has.
    file: ResultFile
    value_counts: dict[str, ValueCounts]
    # Whether the ids and the groups are text, and not whole numbers, by column.
    text_ids: dict[str, bool]

    @property
    def name(self) -> str:
        return self.first_rows.name


def count_values(
    cluster: Cluster, loader: Loader, pieces: list[Piece], first_rows: Table, file: ResultFile
) -> Dataset:
    """`file` has the roles that the first rows suggest."""
    if not file.has("id") or file.only_row_numbers:
        raise ReportgenError(
            f"{file.name} has no column that is plainly the ids, and with `scheduler` rows are "
            f"not matched by position. Name one with {setting_for('id')}."
        )
    check_as_stored(file, first_rows)
    roles, types = file.roles, pieces[0].types
    labels = [roles[r] for r in ("actual", "predicted") if r in roles and loader.reads_labels]
    sorting = [*file.slices.values(), *filter(None, [roles.get("fold")])]
    spare = columns_to_count(file, types)
    counted = list(dict.fromkeys([*labels, *sorting, *spare]))
    # Pandas saves a part's words as floats if they are all blank.
    worded = [name for name in spare if _plain_type(types[name]) == pa.string()]
    check_same_types(pieces, [*roles.values(), *sorting, *(n for n in spare if n not in worded)])
    for name in counted:
        if pa.types.is_nested(types[name]):
            problem = "is a list, not one value. Name another column"
            problem += (
                " or, for lists of labels, set `task: multilabel`." if name in labels else "."
            )
            raise first_rows.column(name).bad_value(0, problem)
    naming = [roles[role] for role in ("id", "group") if role in roles]
    naming = [name for name in naming if _plain_type(types[name]) != pa.int64()]
    count, status = partial(_count_where_worded, worded, counted, naming), f"Opening {file.name}"
    found: Any = cluster.total(count, pieces, status) if counted or naming else ({}, {})
    value_counts, has_text = found
    by_label = {name: own.by_label() for name, own in value_counts.items() if own.complete}
    for name, counts in by_label.items():
        check_unmixed(loader.config, file, name, counts)
    table = _with_every_label(first_rows, {name: value_counts[name] for name in labels})
    table.notes += file.table.notes
    text_ids = {name: bool(batches) for name, batches in has_text.items()}
    overflowing = frozenset(n for n in labels if value_counts[n].exceeds(MOST_LABELS_IN_PARTS))
    file = replace(file.on(table), overflowing=overflowing, label_counts=by_label)
    if levels_in(roles) and file.has("predicted"):
        sums = cluster.total(partial(_checksum, roles["predicted"]), pieces, status)
        file = replace(file, checksums={roles["predicted"]: sums})
    if loader.parser.reads_lists:
        # Until the task has settled them, predicted lists have the role of scores.
        lists = [name for name in roles.values() if _holds_labels(first_rows, name)]
        survey = partial(_survey, loader.parser, lists)
        surveys = cluster.total(survey, pieces, status) if lists else {}
        file = replace(file, table=first_rows, surveys=surveys)
    return Dataset(pieces, first_rows, file, value_counts, text_ids)


def _checksum(name: str, piece: Piece) -> Any:
    tables = starmap(piece.table, piece.batches([name]))
    return added(checksum(to_numbers(table.column(name))) for table in tables)


def _holds_labels(first_rows: Table, name: str) -> bool:
    """Whether it is of lists, and not of fractions."""
    values = first_rows.column(name).values
    if not (pa.types.is_nested(values.type) and hasattr(values.type, "value_type")):
        return False
    flat = pc.list_flatten(values)
    return not (pa.types.is_floating(flat.type) and (to_numpy(flat) % 1 > 0).any())


def _survey(parser: type[Parser], names: Sequence[str], piece: Piece) -> Any:
    tables = starmap(piece.table, piece.batches(names))
    return added({name: parser.survey(table.column(name)) for name in names} for table in tables)


def check_as_stored(file: ResultFile, stored: Table) -> None:
    """Workers read the columns as they are stored, so none may have been decoded here."""

    def shown(table: Table, name: str) -> str | None:
        """As text, so that NaN equals NaN."""
        return str(table.column(name).values.to_pylist()) if name in table.names else None

    for name in file.roles.values() if file.table is not stored else ():
        if shown(file.table, name) != shown(stored, name):
            raise ReportgenError(
                f"In {file.name}, {quote(name)} has to be decoded, which `scheduler` does not do. "
                "Save one plain value a row."
            )


def _with_every_label(first_rows: Table, labels: dict[str, ValueCounts]) -> Table:
    """The first rows, then a row for each label that they lack.

    Such a row is blank in every other column, so that it is no evidence of how two go together.
    """
    stored, lacking = first_rows.read(list(labels)) if labels else {}, {}
    for name, counts in labels.items():
        lacking[name] = counts.values.filter(pc.invert(pc.is_in(counts.values, stored[name])))

    def column(name: str) -> pa.ChunkedArray:
        first = stored[name] if name in stored else first_rows.column(name).values
        added = [v if n == name else pa.nulls(len(v), first.type) for n, v in lacking.items()]
        # Each row comes twice, since a column of labels that all differ is taken for ids.
        return pa.chunked_array([whole(pa.chunked_array([*first.chunks, *added] * 2))])

    return Table(
        first_rows.name,
        first_rows.names,
        lambda names: {name: column(name) for name in names},
        place=lambda row: "in some part",
        reserved=first_rows.reserved,
    )


def check_same_types(pieces: list[Piece], columns: Sequence[str]) -> None:
    first = pieces[0]
    wanted = first.types
    for piece in pieces:
        types, part = piece.types, piece.part
        for name in columns:
            if _plain_type(types[name]) != _plain_type(wanted[name]):
                raise ReportgenError(
                    f"In {part.folder.name}, the column {quote(name)} is {wanted[name]} in part "
                    f"{first.part.name} and {types[name]} in {part.name}. Write all parts alike."
                )
