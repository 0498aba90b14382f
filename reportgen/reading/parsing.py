"""One file's values as arrays, with blanks marked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.data import Columns, Outputs, take_columns
from reportgen.data.blocks import mixed, scramble
from reportgen.errors import NeedsSettings
from reportgen.reading.arrow import from_numpy, to_mask
from reportgen.reading.columns.attributes import is_blank, slice_key, to_attribute
from reportgen.reading.columns.ids import integer_keys, to_ids
from reportgen.reading.columns.labels import BLANK
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import SCORE_ROLES, ResultFile
from reportgen.reading.parser import Parser
from reportgen.reading.structure.times import to_times
from reportgen.words import counted


@dataclass(frozen=True, eq=False)
class ParsedFile:
    """A file's rows before they are aligned with other files', and where each stands in it.

    Every file that has a column of `target`, `amounts` or `attributes` must agree on it.
    """

    source: ResultFile
    ids: pa.Array | None
    target: Columns
    # The count and the weight.
    amounts: Columns
    # The group, the fold, the repeat, the time and the slices, as they were written.
    attributes: dict[str, pa.Array]
    outputs: Outputs
    blank: Array
    # The file's row number for each row here, once rows have been dropped or reordered.
    source_rows: Array | None = None

    @property
    def name(self) -> str:
        return self.source.name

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

    def fingerprint(self) -> int:
        """The same for files with the same ids, or places, and the same actual values."""
        hashes = scramble(np.arange(self.length) if self.ids is None else integer_keys(self.ids))
        for values in self.target.values():
            hashes = mixed(hashes, values)
        return int(hashes.sum())

    def where(self, row: int) -> str:
        return self.source.table.place(
            int(row if self.source_rows is None else self.source_rows[row])
        )

    def in_step(self, values: pa.Array) -> pa.Array:
        """A column of the file, in the order that its rows now have."""
        return values if self.source_rows is None else values.take(from_numpy(self.source_rows))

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


def parse(
    file: ResultFile, parser: Parser, drop: bool, whole: bool = True, probabilities: bool = True
) -> ParsedFile:
    """Blanks are refused unless their rows are to be dropped.

    A file that is not `whole` has only some of a model's rows. `probabilities` is then false if
    the scores of some other rows are not probabilities.
    """
    target = parser.target(file) if parser.has_target(file) else {}
    readers = {"count": _counts, "weight": _weights}
    amounts = {role: read(file) for role, read in readers.items() if file.has(role)}
    attributes, outputs = _attributes(file), Outputs()
    if not file.is_truth:
        outputs = parser.outputs(file, probabilities)
        if whole:
            parser.check_outputs(file, outputs)
    ids = to_ids(file.column("id")) if file.has("id") else None
    table = file.table
    assert table.rows is not None
    blank = np.zeros(table.rows, bool)
    parsed = ParsedFile(file, ids, target, amounts, attributes, outputs, blank)
    for name, blanks in _blanks(parsed):
        if not drop and blanks.any():
            fault = partial(table.column(name).fault, int(blanks.argmax()))
            count = f" ({counted(blanks.sum(), 'row')} in all)" if whole else ""
            cause = str(fault(f"{table.blank}{count}. Fill in the blanks."))
            assumption = "such rows can be left out for every model"
            raise NeedsSettings(cause, assumption, {"missing": "drop"})
        blank |= blanks
    return parsed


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
    columns = {slice_key(name): file.table.column(column) for name, column in file.slices.items()}
    attributes = {key: to_attribute(column) for key, column in columns.items()}
    if file.has("group"):
        attributes["group"] = to_ids(file.column("group"))
    for role in filter(file.has, ("fold", "repeat")):
        attributes[role] = to_attribute(file.column(role))
    if file.has("time"):
        attributes["time"] = to_times(file.column("time"))
    return attributes


def _blank_rows(values: Array) -> Array:
    blanks = np.isnan(values) if values.dtype.kind == "f" else values == BLANK
    return np.asarray(blanks.any(axis=1) if blanks.ndim > 1 else blanks)


def _blanks(parsed: ParsedFile) -> Iterator[tuple[str, Array]]:
    """Each column that may have blanks, and the rows that do."""
    file, roles = parsed.source, parsed.source.roles
    for values in parsed.target.values() if file.has("actual") else ():
        yield roles["actual"], _blank_rows(values)
    yield from ((roles[role], _blank_rows(values)) for role, values in parsed.amounts.items())
    for role in filter(file.has, parsed.attributes):
        yield roles[role], is_blank(parsed.attributes[role])
    if parsed.ids is not None and parsed.ids.null_count:
        yield roles["id"], to_mask(parsed.ids.is_null())
    for name, values in parsed.outputs.columns.items():
        if (blanks := _blank_rows(values)).any():
            # An output that is not named for a role was made from other columns.
            for column in () if name in roles else file.class_columns.values():
                yield column, np.isnan(to_numbers(file.table.column(column)))
            sources = (roles[r] for r in (name, *SCORE_ROLES, "predicted") if r in roles)
            yield next(sources, file.table.names[0]), blanks
