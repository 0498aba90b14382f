"""The task, inferred only where the data make it plain."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import find
from reportgen.reading.columns.class_scores import named_for_classes
from reportgen.reading.columns.labels import looks_numeric
from reportgen.reading.columns.numbers import MISSING, to_numbers
from reportgen.reading.columns.result_file import ResultFile
from reportgen.reading.table import Column
from reportgen.words import quote

MOST_PLAIN_CLASSES = 20
MANY = 1000


@dataclass(frozen=True)
class Values:
    """What a column holds, if that is numbers. `distinct` stops short in a column of many."""

    distinct: Array
    low: float
    high: float

    @property
    def fractional(self) -> bool:
        return bool((self.distinct % 1 != 0).any())


def _numbers_in(file: ResultFile, role: str) -> Values | None:
    column = file.column(role)
    if pa.types.is_floating(column.values.type):
        numbers = to_numbers(column)
        numbers = numbers[~np.isnan(numbers)]
        distinct = np.unique(numbers[: 10 * MANY])
        if not (distinct % 1).any():
            distinct = np.unique(numbers)
        return Values(distinct, numbers.min(initial=np.inf), numbers.max(initial=-np.inf))
    coded = file.labels(role)
    sample = coded.distinct[:MANY].to_pylist()
    present = [str(v).strip() for v in sample if str(v).strip().lower() not in MISSING]
    numeric = list(filter(looks_numeric, present))
    # A few words among fractions or many numbers are faults, which parsing will point at.
    fractions = sum(bool(re.search(r"[.,]\d*[1-9]", number)) for number in numeric)
    many = len(numeric) > MOST_PLAIN_CLASSES and len(numeric) >= 0.9 * len(present)
    if len(present) - len(numeric) > fractions and not many:
        return None
    try:
        numbers = to_numbers(Column(column.table, column.name, pa.chunked_array([coded.distinct])))
    except ReportgenError:
        numbers = to_numbers(column)
    distinct = np.unique(numbers[~np.isnan(numbers)])
    return Values(distinct, distinct.min(initial=np.inf), distinct.max(initial=-np.inf))


def _numbers_if_all_are(file: ResultFile, role: str) -> Values | None:
    """Classes may be codes such as 1.2.3, or numbers with an `other` among them."""
    try:
        return _numbers_in(file, role)
    except ReportgenError:
        return None


def _ask(file: ResultFile, why: str) -> ReportgenError:
    return ReportgenError(
        f"The task of {file.name} is not plain: {why}. Set `task` (or --task) to binary, "
        "multiclass or regression."
    )


def is_regression(config: Config, files: list[ResultFile]) -> bool:
    """Also recasts a `prediction` column that holds a binary model's scores."""
    if config.task == "regression":
        return True
    with_actual = next(file for file in files if file.has("actual"))
    classifies = bool(config.task or config.labels or config.positive)
    numbers_in = _numbers_if_all_are if classifies else _numbers_in
    actual = numbers_in(with_actual, "actual")
    models = [file for file in files if not file.is_truth]
    predicted = {file: numbers_in(file, "predicted") for file in models if file.has("predicted")}
    fractions = {file: v for file, v in predicted.items() if v is not None and v.fractional}
    if classifies or actual is None:
        if actual is None or not actual.fractional:
            _recast_scores(fractions, config)
        return False
    if actual.fractional or any(file.transform for file in files):
        return True
    if len(actual.distinct) <= 2 and set(actual.distinct) <= {-1, 0, 1} and fractions:
        for file, values in fractions.items():
            if actual.low < 0 or values.low < 0 or values.high > 1:
                raise _ask(file, "the actual values look like two classes, the predictions do not")
        _recast_scores(fractions, config)
        return False
    if fractions:
        return True
    classes = [str(int(value)) for value in actual.distinct[:MANY]]
    if any(f.scored or named_for_classes(f.layout, dict(enumerate(classes))) for f in models):
        return False
    named = [name for name in (*(config.metrics or []), config.decide_by) if name and name != "all"]
    if named:
        return "regression" in find(named[0]).tasks
    for file, own in predicted.items():
        if own is not None:
            few = min(len(own.distinct), len(actual.distinct)) <= MOST_PLAIN_CLASSES
            strangers = len(np.setdiff1d(own.distinct, actual.distinct))
            many = max(len(own.distinct), len(actual.distinct)) > MOST_PLAIN_CLASSES
            if not few or (many and strangers):
                raise _ask(file, "so many different whole numbers could be classes or amounts")
    return False


def _recast_scores(fractions: dict[ResultFile, Values], config: Config) -> None:
    for file in fractions:
        if file.scored or config.task == "multiclass":
            raise ReportgenError(
                f"In {file.name}, {quote(file.layout.roles['predicted'])} holds fractions, not "
                "labels. Name the right column with `columns.predicted` (or --predicted), or set "
                "`task: regression`."
            )
        file.layout.recast("predicted", "score")
