"""Columns that sort rows into slices or folds: numbers with NaN, or labels with "" for a blank."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, from_texts, to_mask, to_numpy, whole
from reportgen.reading.columns import labels
from reportgen.reading.columns.ids import comparable
from reportgen.reading.columns.labels import LabelColumn
from reportgen.reading.columns.numbers import MISSING
from reportgen.reading.table import Column
from reportgen.words import quote

MOST_VALUES = 1000
# A slice column with more numbers than this is cut into ranges.
MOST_UNCUT = 20


def slice_key(name: str) -> str:
    return f"slice {quote(name)}"


def too_many(what: str, values: int) -> ReportgenError:
    return ReportgenError(
        f"{what} has {values:,} different values, more than the limit of {MOST_VALUES:,}. "
        "Gather them into fewer, or name another column."
    )


def to_attribute(column: Column) -> pa.Array:
    values = column.values
    if pa.types.is_floating(values.type):
        # By way of text, a float32 0.1 stays 0.1.
        wide = values if values.type == pa.float64() else values.cast(pa.string())
        return from_numpy(to_numpy(wide.cast(pa.float64())))
    coded = labels.to_labels(column)
    if (numbers := _as_numbers(coded)) is not None:
        return from_numpy(numbers[coded.codes])
    if len(coded.distinct) > labels.MOST_LABELS:
        raise too_many(f"In {column.table.name}, {quote(column.name)}", len(coded.distinct))
    names = coded.labels
    words = {name.lower() for name in names if not labels.looks_numeric(name)}
    plain = words <= {*MISSING, *labels.BOOLEANS}
    blanks = MISSING if plain else MISSING - labels.COULD_BE_A_WORD
    return _labelled(coded.codes, ["" if name.lower() in blanks else name for name in names])


def _as_numbers(coded: LabelColumn) -> Array | None:
    """Each distinct value as a number, unless they are codes such as `007` or `1.10`."""
    texts = [labels.spelling(str(value)) for value in coded.distinct[:MOST_VALUES].to_pylist()]
    present = [label for label in texts if label.lower() not in MISSING]
    if not all(labels.looks_numeric(label) and not re.match(r"0\d", label) for label in present):
        return None
    try:
        numbers = coded.distinct_numbers()
    except ReportgenError:
        return None
    if len(set(present)) <= MOST_UNCUT and not set(present) <= set(map(number_name, numbers)):
        return None
    return numbers


def number_name(value: float) -> str:
    return "" if np.isnan(value) else labels.spelling(repr(float(value)))


def _labelled(codes: Array, names: list[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(from_numpy(codes.astype(np.int32)), from_texts(names))


def as_labels(attribute: pa.Array) -> pa.Array:
    if not pa.types.is_floating(attribute.type):
        return attribute
    encoded = pc.dictionary_encode(attribute)
    names = list(map(number_name, to_numpy(encoded.dictionary)))
    return _labelled(to_numpy(encoded.indices), names)


def of_one_type(attributes: list[pa.Array]) -> list[pa.Array]:
    """One file may have only numbers where another also has words. Groups are held as ids."""
    if any(pa.types.is_dictionary(attribute.type) for attribute in attributes):
        return list(map(as_labels, attributes))
    return comparable(attributes)


def stacked(attributes: list[pa.Array]) -> pa.Array:
    return whole(pa.chunked_array(of_one_type(attributes)))


def is_blank(attribute: pa.Array) -> Array:
    if pa.types.is_dictionary(attribute.type):
        blanks = np.array([not label for label in attribute.dictionary.to_pylist()])
        return np.asarray(blanks[to_numpy(attribute.indices)])
    return to_mask(pc.is_null(attribute, nan_is_null=True))
