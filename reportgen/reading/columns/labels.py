"""A column as labels, with one spelling for each."""

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.reading.arrow import from_numpy, to_numpy, whole
from reportgen.reading.columns.numbers import PLAIN_NUMBER, to_numbers
from reportgen.reading.table import Column

# The code of a missing label.
BLANK = -1
MOST_LABELS, MOST_LABELS_IN_PARTS = 50_000, 1000
# Among other words, these spellings of a missing value may be labels.
COULD_BE_A_WORD = {"na", "none", "null", "n/a"}
BOOLEANS = {"true": "True", "false": "False"}
SEVERAL_LABELS = (
    "is a list of labels, not one class. If rows can have several labels, set `task: multilabel` "
    "(or --task multilabel)."
)
# No-break spaces read as spaces, and characters without width as nothing.
_SPACES = str.maketrans("\xa0\u2007\u202f", "   ", "\u200b\u2060\ufeff")
_WHOLE_AS_FLOAT = re.compile(r"[+-]?(0|[1-9]\d*)([.,]0{1,2}|\.0*|(\.\d+)?[eE][+-]\d{1,2})?")
_NUMBER = re.compile(PLAIN_NUMBER)
_ENCODABLE = {pa.null(): pa.string(), pa.string_view(): pa.string(), pa.float16(): pa.float32()}


def spelling(text: str) -> str:
    """`1.0` is `1` and `TRUE` is `True`; but codes such as `007` and `250.10` stay as written."""
    label = unicodedata.normalize("NFC", text).translate(_SPACES).strip()
    if _WHOLE_AS_FLOAT.fullmatch(signed := label.replace("−", "-")):
        value = Decimal(signed.replace(",", "."))
        if value == value.to_integral_value():
            return f"{value:z.0f}"
    return BOOLEANS.get(label.lower(), label)


def is_number(label: str) -> bool:
    return _NUMBER.fullmatch(label) is not None


def looks_numeric(label: str) -> bool:
    """A number in some country's or spreadsheet's style."""
    return is_number(label.replace("−", "-").translate(str.maketrans("", "", ",. '’%\xa0\u202f")))


def natural_order(label: str) -> list[tuple[float, str]]:
    """Sorts `v2` before `v10`, and numbers by value."""
    if is_number(label):
        return [(float(label), label)]
    parts = filter(None, re.split(r"(\d+)", label))
    return [(float(part), part) if part.isdecimal() else (np.inf, part) for part in parts]


@dataclass(frozen=True, eq=False)
class LabelColumn:
    """Each row's index into the column's distinct values, which few rules need to go past."""

    column: Column
    codes: Array
    distinct: pa.Array

    @cached_property
    def labels(self) -> list[str]:
        values = self.distinct.to_pylist()
        return ["" if value is None or value != value else spelling(str(value)) for value in values]

    def distinct_numbers(self) -> Array:
        return to_numbers(replace(self.column, values=pa.chunked_array([self.distinct])))

    def first_row(self, label: str) -> int:
        return int(np.array([other == label for other in self.labels])[self.codes].argmax())


def to_labels(column: Column) -> LabelColumn:
    values = column.values
    if pa.types.is_nested(values.type):
        raise column.bad_value(0, SEVERAL_LABELS)
    if pa.types.is_dictionary(values.type) and not values.null_count:
        encoded = whole(values.unify_dictionaries())
    else:
        plain = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
        plain = _ENCODABLE.get(plain, plain)
        encoded = whole(pc.dictionary_encode(values.cast(plain), "encode"))
    codes, distinct = to_numpy(encoded.indices), encoded.dictionary
    used = np.zeros(len(distinct), bool)
    used[to_numpy(pc.unique(encoded.indices))] = True
    if not used.all():
        codes, distinct = (np.cumsum(used) - 1)[codes], distinct.filter(from_numpy(used))
    return LabelColumn(column, codes.astype(np.min_scalar_type(len(distinct))), distinct)
