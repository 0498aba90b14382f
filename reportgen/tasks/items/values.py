"""A column of numbers, or of pass and fail."""

import numpy as np

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import is_text
from reportgen.reading.columns.labels import looks_numeric, to_labels
from reportgen.reading.columns.numbers import MISSING, to_numbers
from reportgen.reading.table import Column

_PASS = "true t yes y pass passed correct c right success succeeded ok solved resolved win ✓ ✔ ✅"
_FAIL = "false f no n fail failed incorrect i wrong failure unsolved unresolved loss ✗ ✘ ❌"
WORDS = dict.fromkeys(_PASS.split(), 1.0) | dict.fromkeys(_FAIL.split(), 0.0) | {"1": 1, "0": 0}
LARGEST = 1e70


def to_values(column: Column) -> Array:
    """A blank is NaN."""
    try:
        values = to_numbers(column)
    except ReportgenError:
        if not is_text(column.values):
            raise
        coded = to_labels(column)
        words = [label.lower() for label in coded.labels]
        if not any(word in WORDS and not looks_numeric(word) for word in words):
            raise
        unknown = np.array([word not in WORDS and word not in MISSING for word in words])
        if unknown[coded.codes].any():
            problem = (
                "is neither a pass nor a fail. Write it as one, or leave it blank if it errored."
            )
            raise column.bad_value(int(unknown[coded.codes].argmax()), problem) from None
        values = np.array([WORDS.get(word, np.nan) for word in words], float)[coded.codes]
    if (huge := np.abs(values) > LARGEST).any():
        raise column.bad_value(int(huge.argmax()), "is too large to use. Correct the row.")
    return values
