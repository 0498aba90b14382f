"""Columns that are named for quantiles: `q0.1`, `p10`, `0.1`, `ARIMA-lo-80` and the like."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.data.quantiles import central_intervals, tidy
from reportgen.reading.columns import samples
from reportgen.reading.shapes.output_names import read_name, words_of
from reportgen.reading.table import Table

_STEM = r"(?P<stem>.*?)(?:^|[\W_]+)"
_NUMBER = r"(?P<number>\d*[.,_]?\d+)(?P<percent> ?%)?[)\]]?"
_LEVEL = re.compile(rf"(?i){_STEM}(?P<word>q|p|quantile|percentile)[\s_=:(\[-]?{_NUMBER}")
_END = re.compile(rf"(?i){_STEM}(?P<word>lo|hi|lower|upper)[\s_.(\[-]?{_NUMBER}")
_BARE = re.compile(
    r"(?P<stem>.*?)(?:^|[\s_])(?P<word>)(?P<number>0[.,]\d+|[\d.]+(?=%))(?P<percent>%)?"
)
_CENTRE = re.compile(rf"(?i){_STEM}(?P<word>mean|median)")
# Neighbouring quantiles may cross now and then, but they rise this many times as often.
RISES_TO_A_FALL = 3


class _Named(NamedTuple):
    column: str
    stem: str
    level: float
    # As `q0.1` is. `p10` may be a class's probability, and `q10` a question in a survey.
    plain: bool


@dataclass(frozen=True)
class Family:
    """One model's quantile columns by level. `stem` is what their names share, if anything."""

    stem: str
    columns: dict[float, str]
    # The column named for its mean, or by the stem alone.
    point: str | None

    @property
    def key(self) -> str:
        return key_of(self.stem)


def key_of(name: str) -> str:
    """Whose a column is. `RF` and `rf_pred` are one model's, and `y_pred` is nobody's."""
    return " ".join(word for word in words_of(read_name(name).stem) if word != "y")


def _read(column: str) -> _Named | None:
    name = column.strip()
    if not (found := _END.fullmatch(name) or _LEVEL.fullmatch(name) or _BARE.fullmatch(name)):
        return None
    written, word = re.sub("[,_]", ".", found["number"]), found["word"].lower()
    try:
        number = float(written)
    except ValueError:
        return None
    fraction = number < 1 and "." in written and not found["percent"]
    # q025 and q975 are in thousandths, but p100 is the maximum.
    thousandths = len(written) == 3 and written.isdigit() and number != 100
    share = number if fraction else number / (1000 if thousandths else 100)
    if not 0 < share < 1:
        return None
    if found.re is _END:
        share = 0.5 + share / (-2 if word.startswith("lo") else 2)
    return _Named(column, found["stem"], tidy(share), fraction and word in ("q", "quantile"))


def families_in(table: Table, names: Iterable[str]) -> list[Family]:
    """Those whose names, and if need be whose values, show them to be quantiles."""
    names = [name for name in names if table.names.count(name) == 1]
    by_key: dict[str, list[_Named]] = defaultdict(list)
    for named in filter(None, map(_read, names)):
        by_key[key_of(named.stem)].append(named)
    families = (_family(table, members, names) for members in by_key.values())
    return list(filter(None, families))


def _family(table: Table, members: list[_Named], names: list[str]) -> Family | None:
    plain, stem = all(member.plain for member in members), members[0].stem
    if not (plain or central_intervals(member.level for member in members)):
        return None
    table.load(member.column for member in members)
    if table.origin is not table.whole:
        # In a long file, a model leaves blank the levels that only others give.
        members = [m for m in members if not _is_blank(table, m.column)]
    columns = {m.level: m.column for m in sorted(members, key=lambda member: member.level)}
    if not columns or len(columns) < len(members) or not (plain or _rise(table, columns)):
        return None
    centres = {
        found["word"].lower(): name
        for name in names
        if (found := _CENTRE.fullmatch(name.strip())) and key_of(found["stem"]) == key_of(stem)
    }
    if "median" in centres:
        columns = dict(sorted(({0.5: centres["median"]} | columns).items()))
    return Family(stem, columns, stem if stem and stem in names else centres.get("mean"))


def _is_blank(table: Table, name: str) -> bool:
    return samples.numbers_in(table, name) is None and not samples.classes_in(table, name)


def _rise(table: Table, columns: dict[float, str]) -> bool:
    """A column that is not all numbers is taken on trust, so that parsing points at its fault."""
    read = [samples.numbers_in(table, name) for name in columns.values()]
    if not (numbers := [values for values in read if values is not None]):
        return False
    values = np.column_stack(numbers)
    steps = np.diff(values)
    rising = (steps > 0).sum() >= RISES_TO_A_FALL * (steps < 0).sum()
    return bool(rising) and not samples.sum_to_one(values)
