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
_BARE_END = re.compile(rf"(?i){_STEM}(?P<word>lo|hi|lwr|upr|lower|upper)(?:[\W_]?(?:bound|ci|pi))?")
_CENTRE = re.compile(rf"(?i){_STEM}(?P<word>mean|median)")
# Neighbouring quantiles may cross now and then, but they rise this many times as often.
RISES_TO_A_FALL = 3
# Nobody states only intervals as narrow as this: `lower_0.05` names the share that is left out.
LARGEST_ALPHA = 0.2


class _Named(NamedTuple):
    column: str
    stem: str
    # In lower case: `q`, `lower` and the like.
    word: str
    # The number, with any decimal mark as a point, and any per cent sign.
    written: str

    @property
    def number(self) -> float:
        return float(self.written.rstrip("%"))

    @property
    def is_fraction(self) -> bool:
        return self.number < 1 and "." in self.written and "%" not in self.written

    @property
    def has_three_digits(self) -> bool:
        return len(self.written) == 3 and self.written.isdigit()

    @property
    def side(self) -> int:
        """-1 for an interval's lower end, 1 for its upper, and 0 for a quantile."""
        return {"lo": -1, "lower": -1, "hi": 1, "upper": 1}.get(self.word, 0)


@dataclass(frozen=True)
class Family:
    """One model's quantile columns by level. `stem` is what their names share, if anything."""

    stem: str
    columns: dict[float, str]
    # The column named for its mean, or by the stem alone.
    point: str | None
    # As `q0.1` is. `p10` may be a class's probability, and `q10` a question in a survey.
    plain: bool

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
    written = re.sub("[,_]", ".", found["number"])
    if not re.fullmatch(r"\d*\.?\d+", written):
        return None
    written += "%" * bool(found["percent"])
    return _Named(column, found["stem"], found["word"].lower(), written)


def _shares(members: list[_Named]) -> dict[_Named, float]:
    """q025 and q975 are in thousandths. q100 is too among the likes of q900, or else the top."""
    padded = [member.number for member in members if member.has_three_digits]
    in_thousandths = max(padded, default=0) > 100

    def share(member: _Named) -> float:
        if member.has_three_digits and member.number == 100:
            return 0.1 if in_thousandths and len(padded) == len(members) else 1
        if member.has_three_digits and (in_thousandths or len(padded) < len(members)):
            return member.number / 1000
        return member.number if member.is_fraction else member.number / 100

    return {member: tidy(share(member)) for member in members if 0 < share(member) < 1}


def _levels(members: list[_Named]) -> dict[_Named, float]:
    """An end's number is the share inside (`lo-80`), the share outside, or its own level."""
    shares = _shares(members)
    lows, highs = ({x for member, x in shares.items() if member.side == side} for side in (-1, 1))
    if lows and max(lows) < 0.5 and highs == {tidy(1 - low) for low in lows}:
        return shares
    outside = bool(lows) and min(lows) <= LARGEST_ALPHA and max(lows) <= 0.5
    return {
        member: tidy(0.5 + member.side * (1 - x if outside else x) / 2) if member.side else x
        for member, x in shares.items()
    }


def is_named_for_alpha(column: str, level: float) -> bool:
    """As `lower_0.05` is, where it is the lower end of a 95% interval."""
    if (named := _read(column)) is None or named.side >= 0:
        return False
    return level < 0.25 and _shares([named]).get(named) == tidy(2 * level)


def likely_levels(table: Table, names: list[str]) -> dict[float, str] | None:
    """For a message: the levels, if these could be one forecast's. q01 and q09 suggest tenths."""
    members = list(filter(None, map(_read, names)))
    if len(members) < max(len(names), 2) or len({key_of(own.stem) for own in members}) > 1:
        return None
    tenths = all(re.fullmatch("0[1-9]", member.written) for member in members)
    levels = {tidy(x * (10 if tenths else 1)): own.column for own, x in _levels(members).items()}
    levels = dict(sorted(levels.items()))
    is_named = len(levels) == len(names) and all(member.word for member in members)
    return levels if is_named and _rise(table, levels) else None


def ends_without_a_level(names: list[str], key: str) -> tuple[str, str] | None:
    """Such as Prophet's `yhat_lower` and `yhat_upper`, if they are that model's or nobody's."""
    ends = {
        found["word"].lower()[0] == "l": name
        for name in names
        if (found := _BARE_END.fullmatch(name.strip())) and key_of(found["stem"]) in ("", key)
    }
    return (ends[True], ends[False]) if len(ends) == 2 else None


def families_in(table: Table, names: Iterable[str]) -> list[Family]:
    """Those whose names, and if need be whose values, show them to be quantiles."""
    names = [name for name in names if table.names.count(name) == 1]
    by_key: dict[str, list[_Named]] = defaultdict(list)
    for named in filter(None, map(_read, names)):
        by_key[key_of(named.stem)].append(named)
    families = (_family(table, members, names) for members in by_key.values())
    return list(filter(None, families))


def _family(table: Table, members: list[_Named], names: list[str]) -> Family | None:
    levels = _levels(members)
    if not (members := sorted(levels, key=levels.__getitem__)):
        return None
    plain = all(member.is_fraction and member.word in ("q", "quantile") for member in members)
    stem = next(iter(levels)).stem
    if not (plain or central_intervals(levels.values())):
        return None
    table.load(member.column for member in members)
    if table.origin is not table.whole:
        # In a long file, a model leaves blank the levels that only others give.
        members = [m for m in members if not samples.is_blank(table, m.column)]
    columns = {levels[member]: member.column for member in members}
    if not columns or len(columns) < len(members) or not (plain or _rise(table, columns)):
        return None
    centres = {
        found["word"].lower(): name
        for name in names
        if (found := _CENTRE.fullmatch(name.strip())) and key_of(found["stem"]) == key_of(stem)
    }
    if "median" in centres:
        columns = dict(sorted(({0.5: centres["median"]} | columns).items()))
    return Family(stem, columns, stem if stem and stem in names else centres.get("mean"), plain)


def _rise(table: Table, columns: dict[float, str]) -> bool:
    """A column that is not all numbers is taken on trust, so that parsing points at its fault."""
    read = [samples.numbers_in(table, name) for name in columns.values()]
    if not (numbers := [values for values in read if values is not None]):
        return False
    values = np.column_stack(numbers)
    steps = np.diff(values)
    rising = (steps > 0).sum() >= RISES_TO_A_FALL * (steps < 0).sum()
    return bool(rising) and not samples.sum_to_one(values)
