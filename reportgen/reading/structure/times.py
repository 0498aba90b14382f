"""A column of dates, timestamps or period numbers, as values that sort in time order."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_numpy, matches, null_where, to_mask, to_numpy, whole
from reportgen.reading.columns.numbers import MISSING, to_numbers
from reportgen.reading.table import Column

TIMESTAMP = pa.timestamp("us")
EPOCH = datetime(1970, 1, 1)
_CLOCK = (
    r"(?i)^(?P<date>.*?)(?:[T\s,_]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r"\s*(?P<half>[ap]m)?\s*(?:Z|UTC|GMT)?(?:(?P<hours>[+-]\d\d):?(?P<minutes>\d\d)?)?)?$"
)
_NUMBER = r"^[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?$"
_MONTH_DOT_YEAR = r"^(0?[1-9]|1[0-2])\.(19|20)\d\d$"
_NUMBERED = r"^(?P<word>\pL+)[\s_-]*(?P<number>\d+)$"
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+", re.IGNORECASE)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
# Of a date as `_plain` writes it. The first that fits the whole column is taken.
DAY_FIRST, MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
FORMATS = (
    *("%Y %m %d", *DAY_FIRST, *MONTH_FIRST, "%Y %m", "%m %Y", "%G w %V %u"),
    *("%Y m %m %d", "%d m %m %Y", "%d m %m %y", "m %m %d %Y", "m %m %d %y"),
    *("%Y m %m", "m %m %Y", "m %m %y"),
)
NOT_A_TIME = (
    "is not a date, a timestamp or a period number, or is not written like the rest. Write "
    "dates as 2024-01-31, or number the periods."
)
NO_PLAIN_YEAR = "does not show which number is the year. Write dates as 2024-01-31."
DECADES = timedelta(days=20 * 365).total_seconds()
_YEAR_LAST = r"^([0-3]?\d)([0-3]\d)((?:19|20)\d\d)$"
AMBIGUOUS = (
    "could have the day or the month first, and no other date in the column tells. Write "
    "dates as 2024-01-31."
)


def to_times(column: Column) -> pa.Array:
    """Timestamps in UTC, or floats for period numbers. A blank is null or NaN."""
    values, kind = column.values, column.values.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return whole(values.cast(TIMESTAMP, safe=False))
    if pa.types.is_nested(kind):
        raise column.bad_value(0, NOT_A_TIME)
    if pa.types.is_duration(kind) or pa.types.is_time(kind):
        values = values.cast(pa.int32() if kind.bit_width == 32 else pa.int64())
        return from_numpy(to_numpy(values).astype(float))
    if pa.types.is_integer(kind) and _have_year_last(values[:100].cast(pa.string())):
        values, kind = values.cast(pa.string()), pa.string()
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return _from_numbers(to_numbers(column))
    encoded = whole(values if pa.types.is_dictionary(kind) else pc.dictionary_encode(values))
    texts = pc.utf8_trim_whitespace(encoded.dictionary.cast(pa.string()))
    blanks = "|".join(map(re.escape, [*MISSING, "nat"]))
    texts = null_where(pc.match_substring_regex(texts, f"(?i)^({blanks})$"), texts)
    present = texts.drop_null()
    months = len(present) and matches(present, _MONTH_DOT_YEAR).all()
    if _have_year_last(present):
        texts = pc.replace_substring_regex(texts, _YEAR_LAST, r"\1/\2/\3")
    elif matches(present, _NUMBER).all() and not months:
        return _from_numbers(to_numbers(column))
    try:
        return _from_texts(texts).take(encoded.indices)
    except _Unreadable as error:
        row = int((to_numpy(encoded.indices) == error.place).argmax())
        raise column.bad_value(row, error.problem) from None


def _have_year_last(texts: pa.Array | pa.ChunkedArray) -> bool:
    """31012024 is a date, and no period number."""
    return len(texts) > 0 and bool(matches(texts, _YEAR_LAST).all())


def as_numbers(times: pa.Array) -> Array:
    """Dates become seconds since 1970."""
    dated = pa.types.is_timestamp(times.type)
    return to_numpy(times.cast(pa.int64())) / 1e6 if dated else to_numpy(times)


class _Unreadable(ReportgenError):
    """It has the place, among the distinct texts, of one that shows the problem."""

    def __init__(self, place: int, problem: str) -> None:
        super().__init__(problem)
        self.place, self.problem = place, problem


def _timestamps(seconds: Array) -> pa.Array:
    microseconds = from_numpy(np.round(np.nan_to_num(seconds) * 1e6).astype(np.int64))
    return null_where(from_numpy(np.isnan(seconds)), microseconds).cast(TIMESTAMP)


def _from_numbers(numbers: Array) -> pa.Array:
    """20240131 is a date."""
    if ((numbers >= 19000101) & (numbers <= 21001231) & (numbers % 1 == 0)).all():
        distinct, places = np.unique(numbers, return_inverse=True)
        seconds = np.array([_seconds(f"{number:.0f}", "%Y%m%d") for number in distinct])
        if not np.isnan(seconds).any():
            return _timestamps(seconds[places])
    return from_numpy(numbers)


def _from_texts(texts: pa.Array) -> pa.Array:
    with suppress(pa.ArrowInvalid):
        texts[:100].cast(TIMESTAMP)  # A cast that fails is slow, so fail on a few.
        return texts.cast(TIMESTAMP)
    numbered = pc.extract_regex(texts.drop_null(), _NUMBERED)
    if not numbered.null_count and len(pc.unique(pc.utf8_lower(numbered.field("word")))) == 1:
        return pc.replace_substring_regex(texts, r"^\D+", "").cast(pa.float64())
    parts = pc.extract_regex(texts, _CLOCK)
    dates = pc.dictionary_encode(pc.struct_field(parts, "date"))
    known, places = ~to_mask(dates.is_null()), np.nan_to_num(to_numpy(dates.indices)).astype(int)
    try:
        days = _days(dates.dictionary.to_pylist())
    except _Unreadable as error:
        raise _Unreadable(int((known & (places == error.place)).argmax()), error.problem) from None
    return _timestamps(np.where(known, days[places] + _time_of_day(parts), np.nan))


def _time_of_day(parts: pa.Array) -> Array:
    """In seconds from midnight in UTC."""

    def number(name: str) -> Array:
        text = pc.replace_substring_regex(pc.struct_field(parts, name), r"^\+|^$", "0")
        return to_numpy(text.cast(pa.float64()))

    hour, half = number("hour"), pc.struct_field(parts, "half")
    hour = np.where(matches(half, "."), hour % 12 + 12 * matches(half, "[pP]"), hour)
    zone = number("hours") * 60 + np.copysign(number("minutes"), number("hours"))
    return np.asarray((hour * 60 + number("minute") - zone) * 60 + number("second"))


def _days(dates: list[str]) -> Array:
    """The start of each date, by the one format that fits them all."""
    plain = list(map(_plain, dates))
    fitting = [form for form in FORMATS if not np.isnan(_seconds(plain[0], form))]
    read = {form: np.array([_seconds(date, form) for date in plain]) for form in fitting}
    complete = [form for form in fitting if not np.isnan(read[form]).any()]
    if not complete:
        failures = [int(np.isnan(seconds).argmax()) for seconds in read.values()]
        raise _Unreadable(max(failures, default=0), NOT_A_TIME)
    chosen, *rivals = (read[form] for form in complete)
    # Nobody writes the month first with dots.
    if rivals and complete[0] in DAY_FIRST and "." not in dates[0] and (chosen != rivals[0]).any():
        raise _Unreadable(int((chosen != rivals[0]).argmax()), AMBIGUOUS)
    _check_year_is_plain(complete[0], dates[0], plain, chosen)
    return chosen


def _check_year_is_plain(form: str, written: str, plain: list[str], chosen: Array) -> None:
    """Where the days are taken for years, the dates spread over decades."""
    if form == "m %m %y" and np.ptp(chosen) > DECADES and max(int(p[-2:]) for p in plain) <= 31:
        raise _Unreadable(0, NO_PLAIN_YEAR)
    if form in ("%d %m %y", "%m %d %y") and "." not in written:
        year_first = np.array([_seconds(date, "%y %m %d") for date in plain])
        if np.ptp(year_first) < max(DECADES, np.ptp(chosen)):
            raise _Unreadable(0, NO_PLAIN_YEAR)


def _plain(date: str) -> str:
    """Words and numbers with a space between. March and Q1 become `m 3` and `m 1`."""
    date = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", _WEEKDAY.sub("", date).lower())
    # pandas writes a week as its first and last day.
    date = re.sub(r"^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$", r"\1", date)
    words = re.findall(r"\d+|[^\W\d_]+", date)
    date = " ".join(f"m {_MONTHS.index(w[:3]) + 1}" if w[:3] in _MONTHS else w for w in words)
    date = re.sub(r"\bq ([1-4])\b", lambda quarter: f"m {3 * int(quarter[1]) - 2}", date)
    return re.sub(r"^(\d{4}) w(?:eek)? (\d+)$", r"\1 w \2 1", date)


def _seconds(date: str, form: str) -> float:
    try:
        return (datetime.strptime(date, form) - EPOCH) / timedelta(seconds=1)
    except ValueError:
        return np.nan
