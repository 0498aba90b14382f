"""Cells that hold several labels, which must not be read as a class each."""

import re
from collections.abc import Collection
from itertools import pairwise

from reportgen.reading.columns.guessing.encoded_classes import targets_or_labels
from reportgen.reading.columns.labels import (
    SEVERAL_LABELS,
    LabelColumn,
    is_number,
    looks_numeric,
)
from reportgen.reading.columns.numbers import MISSING

_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|\((.*)\)", re.DOTALL)
_ITEM = re.compile(r"""'[^']*'|"[^"]*"|[^\s,]+""")
# Each separator, and how many labels must be made of other labels. A name may well have spaces.
_SEPARATORS = {"[,;|]": 2}
_SPACES = {r"\s+": 3}
RANKED_GUESSES = (
    "is a list of labels, and each row has one actual class. If these are a model's top k guesses, "
    "save a column of scores for each class in their place and name a metric such as "
    "`top3_accuracy`, or keep only the first guess. If rows can have several labels, set "
    "`task: multilabel` (or --task multilabel)."
)


def refuse_label_lists(
    actuals: list[LabelColumn], predictions: list[LabelColumn], listed: Collection[str]
) -> None:
    """`listed` are the config's labels, which are classes whatever they look like."""
    columns = [*actuals, *predictions]
    seen = {label for column in columns for label in column.labels if label.lower() not in MISSING}
    anywhere = _printed_lists(seen) or joined_labels(seen)
    for column in columns:
        several = (anywhere or _printed_lists(seen & set(column.labels))) - set(listed)
        for label in filter(several.__contains__, column.labels):
            if _could_be_targets(several):
                raise targets_or_labels(column.column, column.first_row(label))
            lists = SEVERAL_LABELS if column in actuals else RANKED_GUESSES
            problem = f"{lists} If it is one class, list the classes in `labels`."
            raise column.column.bad_value(column.first_row(label), problem)


def _could_be_targets(lists: set[str]) -> bool:
    """Whether all hold as many numbers, which are not just 0 and 1."""
    rows = [_ITEM.findall(own[1:-1]) if _BRACKETED.fullmatch(own) else [own] for own in lists]
    items = {item for row in rows for item in row}
    even = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return even and all(map(is_number, items)) and not set(map(float, items)) <= {0, 1}


def _printed_lists(labels: set[str]) -> set[str]:
    items = {}
    for label in labels:
        if not (found := _BRACKETED.fullmatch(label)):
            return set()
        items[label] = _ITEM.findall(found[found.lastindex or 0])
    every = [item for listed in items.values() for item in listed]
    plainly = all(is_number(item) or item[0] in "'\"" for item in every)
    if not (plainly or any("," in label for label in labels)) or _are_ranges(list(items.values())):
        return set()
    return {label for label, listed in items.items() if len(listed) != 1}


def _are_ranges(lists: list[list[str]]) -> bool:
    """Such as [0, 5] and [6, 10]."""
    if not all(len(ends) == 2 and all(map(is_number, ends)) for ends in lists):
        return False
    ranges = sorted((float(low), float(high)) for low, high in lists)
    rising = all(low < high for low, high in ranges)
    return rising and all(one[1] <= other[0] for one, other in pairwise(ranges))


def joined_labels(labels: set[str], by_spaces: bool = True) -> set[str]:
    """Those that are made of other labels."""
    if all(map(looks_numeric, labels)) and not all(re.fullmatch(r"[\d ]+", x) for x in labels):
        return set()  # The commas are decimal marks.
    for separator, fewest in (_SEPARATORS | (_SPACES if by_spaces else {})).items():
        parts = {label: set(map(str.strip, re.split(separator, label))) for label in labels}
        joined = {label for label, some in parts.items() if len(some) > 1 and some <= labels}
        if len(joined) >= fewest:
            return joined
    return set()
