"""One file's values as arrays, with blanks marked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array, take
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, to_mask
from reportgen.reading.classes import BLANK, Classes
from reportgen.reading.columns.attributes import is_blank, slice_key, to_attribute
from reportgen.reading.columns.ids import to_ids
from reportgen.reading.columns.numbers import to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.columns.roles import SCORE_ROLES
from reportgen.reading.outputs import Excerpt, classifier_outputs, no_predictions
from reportgen.reading.predictions import Outputs
from reportgen.words import counted

TO_ORIGINAL_UNITS: dict[str, Callable[[Array], Array]] = {
    "log": np.exp,
    "log1p": np.expm1,
    "log10": lambda values: 10.0**values,
    "sqrt": np.square,
}


@dataclass(frozen=True, eq=False)
class ParsedFile:
    name: str
    place: Callable[[int], str]
    # The file's row number for each row here, once rows have been dropped or reordered.
    source_rows: Array | None
    length: int
    ids: pa.Array | None
    only_row_numbers: bool
    # What describes the rows themselves, by role. Every file that has one must agree on it.
    facts: dict[str, Array]
    # The same, for the group, the fold and the slices.
    attributes: dict[str, pa.Array]
    outputs: Outputs
    blank: Array
    transformed: bool
    is_truth: bool
    starts_with_zero: bool

    @property
    def has_actual(self) -> Array:
        if "actual" not in self.facts:
            return np.zeros(self.length, bool)
        return ~_is_blank(self.facts["actual"])

    @property
    def has_prediction(self) -> Array:
        given = np.ones(self.length, bool)
        for values in (self.outputs.predicted, self.outputs.scores, self.outputs.confidence):
            if values is not None:
                given &= ~_is_blank(values).reshape(self.length, -1).any(1)
        return given

    def where(self, row: int) -> str:
        return self.place(int(row if self.source_rows is None else self.source_rows[row]))

    def take(self, rows: Array) -> Self:
        outputs = replace(
            self.outputs,
            predicted=take(self.outputs.predicted, rows),
            scores=take(self.outputs.scores, rows),
            confidence=take(self.outputs.confidence, rows),
        )
        return replace(
            self,
            source_rows=rows if self.source_rows is None else self.source_rows[rows],
            length=len(rows),
            ids=None if self.ids is None else self.ids.take(from_numpy(rows)),
            facts={role: values[rows] for role, values in self.facts.items()},
            attributes={
                key: values.take(from_numpy(rows)) for key, values in self.attributes.items()
            },
            outputs=outputs,
            blank=self.blank[rows],
        )


def parse(
    file: ResultFile, classes: Classes | None, refuse_blanks: bool, excerpt: Excerpt | None = None
) -> ParsedFile:
    facts: dict[str, Array] = {}
    if file.has("actual"):
        actual = classes.encode(file.labels("actual")) if classes else _amounts(file, "actual")
        facts["actual"] = actual
    if file.has("count"):
        facts["count"] = _counts(file)
    if file.has("weight"):
        facts["weight"] = _weights(file)
    attributes = _attributes(file)
    outputs = Outputs() if file.is_truth else _outputs(file, classes, excerpt)
    ids = to_ids(file.column("id")) if file.has("id") else None
    table = file.layout.table
    assert table.rows is not None
    blank = np.zeros(table.rows, bool)
    for name, blanks in _blanks(file, facts, attributes, outputs, ids):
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
        name=table.name,
        place=table.place,
        source_rows=None,
        length=table.rows,
        ids=ids,
        only_row_numbers=file.layout.only_row_numbers,
        facts=facts,
        attributes=attributes,
        outputs=outputs,
        blank=blank,
        transformed=file.transform is not None,
        is_truth=file.is_truth,
        starts_with_zero=table.starts_with_zero,
    )


def _outputs(file: ResultFile, classes: Classes | None, excerpt: Excerpt | None) -> Outputs:
    if classes:
        return classifier_outputs(file, classes, excerpt)
    if not file.has("predicted"):
        raise no_predictions(file)
    for role in ("score", "scores", "confidence"):
        if file.has(role) and role not in file.layout.guessed:
            raise ReportgenError(f"Regression has no use for `columns.{role}`. Remove it.")
        file.layout.roles.pop(role, None)
    return Outputs(_amounts(file, "predicted"))


def _amounts(file: ResultFile, role: str) -> Array:
    values = to_numbers(file.column(role))
    with np.errstate(over="ignore"):
        restored = TO_ORIGINAL_UNITS[file.transform](values) if file.transform else values
    if (huge := np.abs(restored) > 1e70).any():
        remedy = f"Is it on the {file.transform} scale?" if file.transform else "Correct the row."
        raise file.column(role).bad_value(int(huge.argmax()), f"is too large to use. {remedy}")
    return restored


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
    table, slices = file.layout.table, file.layout.slices
    attributes = {slice_key(name): to_attribute(table.column(own)) for name, own in slices.items()}
    if file.has("group"):
        attributes["group"] = to_ids(file.column("group"))
    if file.has("fold"):
        attributes["fold"] = to_attribute(file.column("fold"))
    return attributes


def _is_blank(values: Array) -> Array:
    return np.asarray(np.isnan(values) if values.dtype.kind == "f" else values == BLANK)


def _blanks(
    file: ResultFile,
    facts: dict[str, Array],
    attributes: dict[str, pa.Array],
    outputs: Outputs,
    ids: pa.Array | None,
) -> list[tuple[str, Array]]:
    roles = file.layout.roles
    found = [(roles[role], _is_blank(values)) for role, values in facts.items() if role in roles]
    found += [
        (roles[role], is_blank(values)) for role, values in attributes.items() if role in roles
    ]
    if ids is not None and ids.null_count:
        found.append((roles["id"], to_mask(ids.is_null())))
    if file.has("predicted") and outputs.predicted is not None:
        found.append((roles["predicted"], _is_blank(outputs.predicted)))
    scores = outputs.confidence if outputs.scores is None else outputs.scores
    if scores is not None and (blanks := np.isnan(scores).reshape(len(scores), -1).any(1)).any():
        table = file.layout.table
        for name in file.layout.class_columns.values():
            found.append((name, np.isnan(to_numbers(table.column(name)))))
        found += [(roles[role], np.asarray(blanks)) for role in SCORE_ROLES if role in roles]
    return found
