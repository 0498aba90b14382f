"""One file's values as arrays, with blanks marked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.data.chunk import Columns, Outputs, take_columns
from reportgen.reading.arrow import from_numpy, to_mask
from reportgen.reading.columns.attributes import is_blank, slice_key, to_attribute
from reportgen.reading.columns.ids import to_ids
from reportgen.reading.columns.labels import BLANK
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import SCORE_ROLES, ResultFile
from reportgen.reading.parser import Parser
from reportgen.words import counted


@dataclass(frozen=True, eq=False)
class ParsedFile:
    """A file's rows before they are aligned with other files', and where each stands in it.

    Every file that has a column of `target`, `amounts` or `attributes` must agree on it.
    """

    name: str
    place: Callable[[int], str]
    ids: pa.Array | None
    target: Columns
    # The count and the weight.
    amounts: Columns
    # The group, the fold and the slices, as they were written.
    attributes: dict[str, pa.Array]
    outputs: Outputs
    blank: Array
    only_row_numbers: bool
    transformed: bool
    is_truth: bool
    starts_with_zero: bool
    # The file's row number for each row here, once rows have been dropped or reordered.
    source_rows: Array | None = None

    @property
    def length(self) -> int:
        return len(self.blank)

    @property
    def has_actual(self) -> Array:
        return self._filled(self.target) & bool(self.target)

    @property
    def has_prediction(self) -> Array:
        return self._filled(self.outputs.columns)

    def _filled(self, columns: Columns) -> Array:
        blanks = [np.zeros(self.length, bool), *map(_blank_rows, columns.values())]
        return np.asarray(~np.logical_or.reduce(blanks))

    def where(self, row: int) -> str:
        return self.place(int(row if self.source_rows is None else self.source_rows[row]))

    def take(self, rows: Array) -> Self:
        places = from_numpy(rows)
        return replace(
            self,
            source_rows=rows if self.source_rows is None else self.source_rows[rows],
            ids=None if self.ids is None else self.ids.take(places),
            target=take_columns(self.target, rows),
            amounts=take_columns(self.amounts, rows),
            attributes={key: values.take(places) for key, values in self.attributes.items()},
            outputs=self.outputs.take(rows),
            blank=self.blank[rows],
        )


@dataclass(frozen=True)
class Excerpt:
    """Says that a file is only some of a model's rows, and what is known of the others."""

    # False where the scores of some other rows are not probabilities.
    probabilities: bool = True


def parse(
    file: ResultFile, parser: Parser, refuse_blanks: bool, excerpt: Excerpt | None = None
) -> ParsedFile:
    target = parser.target(file) if file.has("actual") else {}
    readers = {"count": _counts, "weight": _weights}
    amounts = {role: read(file) for role, read in readers.items() if file.has(role)}
    attributes, outputs = _attributes(file), Outputs()
    if not file.is_truth:
        outputs = parser.outputs(file, excerpt is None or excerpt.probabilities)
        if excerpt is None:
            parser.check_outputs(file, outputs)
    ids = to_ids(file.column("id")) if file.has("id") else None
    table = file.table
    assert table.rows is not None
    blank = np.zeros(table.rows, bool)
    for name, blanks in _blanks(file, target, amounts, attributes, ids, outputs):
        if refuse_blanks and blanks.any():
            problem = (
                f"{table.blank}. Fill in the blanks, or remove such rows for every model."
                if excerpt
                else f"{table.blank} ({counted(blanks.sum(), 'row')} in all). Fill in the "
                "blanks, or set `missing: drop` to leave such rows out for every model."
            )
            raise table.column(name).fault(int(blanks.argmax()), problem)
        blank |= blanks
    return ParsedFile(
        table.name,
        table.place,
        ids,
        target,
        amounts,
        attributes,
        outputs,
        blank,
        only_row_numbers=file.only_row_numbers,
        transformed=file.transform is not None,
        is_truth=file.is_truth,
        starts_with_zero=table.starts_with_zero,
    )


def _counts(file: ResultFile) -> Array:
    counts = to_numbers(file.column("count"))
    if (wrong := (counts < 0) | (counts % 1 > 0) | (counts > 1e13)).any():
        problem = "is not a count of rows. Give a whole number from 0 to 1e13."
        raise file.column("count").bad_value(int(wrong.argmax()), problem)
    return counts


def _weights(file: ResultFile) -> Array:
    weights = to_numbers(file.column("weight"))
    if (wrong := (weights < 0) | (weights > 1e70)).any():
        problem = "is not a weight. Give a number from 0 to 1e70."
        raise file.column("weight").bad_value(int(wrong.argmax()), problem)
    return weights


def _attributes(file: ResultFile) -> dict[str, pa.Array]:
    table, slices = file.table, file.slices
    attributes = {
        slice_key(name): to_attribute(table.column(column)) for name, column in slices.items()
    }
    if file.has("group"):
        attributes["group"] = to_ids(file.column("group"))
    if file.has("fold"):
        attributes["fold"] = to_attribute(file.column("fold"))
    return attributes


def _blank_rows(values: Array) -> Array:
    blanks = np.isnan(values) if values.dtype.kind == "f" else values == BLANK
    return np.asarray(blanks.any(axis=1) if blanks.ndim > 1 else blanks)


def _blanks(
    file: ResultFile,
    target: Columns,
    amounts: Columns,
    attributes: dict[str, pa.Array],
    ids: pa.Array | None,
    outputs: Outputs,
) -> Iterator[tuple[str, Array]]:
    """Each column that may have blanks, and the rows that do."""
    roles = file.roles
    yield from ((roles["actual"], _blank_rows(values)) for values in target.values())
    yield from ((roles[role], _blank_rows(values)) for role, values in amounts.items())
    yield from ((roles[r], is_blank(values)) for r, values in attributes.items() if r in roles)
    if ids is not None and ids.null_count:
        yield roles["id"], to_mask(ids.is_null())
    for name, values in outputs.columns.items():
        if (blanks := _blank_rows(values)).any():
            # An output that is not named for a role was made from other columns.
            for column in () if name in roles else file.class_columns.values():
                yield column, np.isnan(to_numbers(file.table.column(column)))
            sources = (roles[r] for r in (name, *SCORE_ROLES, "predicted") if r in roles)
            yield next(sources, file.table.names[0]), blanks
