"""Whether a column holds numbers, and which: the evidence from which a task is inferred."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.columns.labels import LabelColumn, looks_numeric
from reportgen.reading.columns.numbers import MISSING, to_numbers
from reportgen.reading.table import Column

FEW = 20
MANY = 1000


@dataclass(frozen=True)
class NumberSummary:
    """A column's range and its distinct values, which stop short in a column of many fractions."""

    distinct: Array
    low: float
    high: float

    @property
    def fractional(self) -> bool:
        return bool((self.distinct % 1 != 0).any())


def summarise_numbers(column: Column, labels: Callable[[], LabelColumn]) -> NumberSummary | None:
    if pa.types.is_floating(column.values.type):
        numbers = to_numbers(column)
        numbers = numbers[~np.isnan(numbers)]
        distinct = np.unique(numbers[: 10 * MANY])
        if not (distinct % 1).any():
            distinct = np.unique(numbers)
        return NumberSummary(distinct, numbers.min(initial=np.inf), numbers.max(initial=-np.inf))
    coded = labels()
    sample = coded.distinct[:MANY].to_pylist()
    present = [str(v).strip() for v in sample if str(v).strip().lower() not in MISSING]
    numeric = list(filter(looks_numeric, present))
    # A few words among fractions or many numbers are faults, which parsing will point at.
    fractions = sum(bool(re.search(r"[.,]\d*[1-9]", number)) for number in numeric)
    many = len(numeric) > FEW and len(numeric) >= 0.9 * len(present)
    if len(present) - len(numeric) > fractions and not many:
        return None
    try:
        numbers = coded.distinct_numbers()
    except ReportgenError:
        numbers = to_numbers(column)
    distinct = np.unique(numbers[~np.isnan(numbers)])
    return NumberSummary(distinct, distinct.min(initial=np.inf), distinct.max(initial=-np.inf))
