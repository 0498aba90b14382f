"""A model's parts as one file, as far as `reading` needs them to settle what they mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from reportgen.config.schema import Config
from reportgen.engine.cluster import Cluster
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy
from reportgen.reading.columns.labels import MOST_LABELS_IN_PARTS
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import setting_for
from reportgen.reading.loader import Loader
from reportgen.reading.parts.folder import Folder, Piece, list_parts, pieces_of
from reportgen.reading.parts.value_counts import ValueCounts, as_stored, count_values, plain_type
from reportgen.reading.sources.models import ModelSource
from reportgen.reading.table import Table, Values, no_rows
from reportgen.words import quote

HEAD_ROWS = 100


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    pieces: list[Piece]
    # Its first rows.
    head: Table
    # Stands in for all rows: its label columns hold every label that any part has.
    outline: ResultFile
    value_counts: dict[str, ValueCounts]
    # Which of `id` and `group` are text, and not whole numbers, in some part.
    text_roles: frozenset[str]

    @property
    def rows(self) -> int:
        return sum(piece.rows for piece in self.pieces)


def open_dataset(
    cluster: Cluster,
    loader: Loader,
    model: ModelSource,
    folder: Folder,
    slices: list[str],
    reads_labels: bool,
) -> Dataset:
    status = f"Opening {folder.name}"
    parts = cluster.one(list_parts, folder, status)
    pieces = [piece for own in cluster.each(pieces_of, parts, status) for piece in own]
    if not pieces:
        raise no_rows(folder.name)
    first = pieces[0]
    head = Table(
        folder.name,
        [name for name, _ in first.types],
        read=lambda names: cluster.one(partial(_first_rows, names), first, status),
        place=first.place,
    )
    file = loader.with_roles(model, head, slices, set())
    _check_roles(loader.config, file, slices)
    roles, types = file.roles, dict(first.types)
    check_same_types(pieces, [*roles.values(), *file.slices.values()])
    labels = [roles[role] for role in ("actual", "predicted") if role in roles and reads_labels]
    for name in [*labels, *file.slices.values()]:
        if pa.types.is_nested(types[name]):
            raise head.column(name).bad_value(0, "is a list, not one value. Name another column.")
    naming = [roles[role] for role in ("id", "group") if role in roles]
    naming = [name for name in naming if plain_type(types[name]) != pa.int64()]
    value_counts: dict[str, ValueCounts] = {}
    is_text: dict[str, int] = {}
    if (counted := [*labels, *file.slices.values()]) or naming:
        value_counts, is_text = cluster.total(
            partial(count_values, counted, naming), pieces, status
        )
    outline = _outline(head, {name: value_counts[name] for name in labels})
    text_roles = frozenset(role for role in ("id", "group") if is_text.get(roles.get(role, "")))
    overflowing = frozenset(
        name for name in labels if value_counts[name].exceeds(MOST_LABELS_IN_PARTS)
    )
    file = replace(file, table=outline, overflowing=overflowing)
    return Dataset(folder.name, pieces, head, file, value_counts, text_roles)


def _first_rows(names: Sequence[str], piece: Piece) -> Values:
    table = next(piece.tables(names, HEAD_ROWS))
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


def _outline(head: Table, labels: dict[str, ValueCounts]) -> Table:
    # Each label comes twice, since a column of labels that all differ is taken for ids.
    rows = np.arange(2 * max((len(own.values) for own in labels.values()), default=1))

    def read(names: Sequence[str]) -> Values:
        known = {n: labels[n].values if n in labels else head.column(n).values for n in names}
        cycled = {name: own.take(from_numpy(rows % len(own))) for name, own in known.items()}
        return {name: pa.chunked_array(getattr(v, "chunks", [v])) for name, v in cycled.items()}

    return Table(head.name, head.names, read, place=lambda row: "in some part")


def check_same_types(pieces: list[Piece], columns: Sequence[str]) -> None:
    first = pieces[0]
    wanted = dict(first.types)
    for piece in pieces:
        own, part = dict(piece.types), piece.part
        for name in columns:
            if name not in own:
                raise ReportgenError(
                    f"In {part.folder.name}, part {part.name} lacks the column {quote(name)}, "
                    f"which {first.part.name} has. Write all parts alike."
                )
            if plain_type(own[name]) != plain_type(wanted[name]):
                raise ReportgenError(
                    f"In {part.folder.name}, the column {quote(name)} is {wanted[name]} in part "
                    f"{first.part.name} and {own[name]} in {part.name}. Write all parts alike."
                )
