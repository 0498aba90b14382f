"""What the columns that tell a hub's forecasts apart stand for, and how they meet the truth's."""

import re
from collections.abc import Iterable

from reportgen.config.columns import Columns
from reportgen.errors import ReportgenError
from reportgen.reading.columns.column_names import first_named, folded
from reportgen.reading.columns.ids import to_ids
from reportgen.reading.columns.roles import find_column
from reportgen.reading.quantiles.rows import Forecasts, joint_codes
from reportgen.reading.shapes.values import coded
from reportgen.reading.structure.times import to_times
from reportgen.reading.table import Table
from reportgen.words import quote, quote_all

# Folded, and the likeliest first.
PLACES = (
    *("location", "locationid", "locationname", "geovalue", "fips", "county", "state", "region"),
    *("country", "city", "site", "station", "store", "series", "seriesid", "uniqueid"),
)
TARGET_DATES = ("targetenddate", "targetdate")
_ORIGIN = re.compile(r"origin|cutoff|asof|issue|^(reference|forecast|creation|run)(date|time|week)")
_HORIZON = re.compile(r"horizon|ahead|^(h|steps?|lead(time|days|weeks)?)$")
# These too tell apart several forecasts of one actual value.
_VARIANT = re.compile(r"^(target$|scenario|round)")


def _like(pattern: re.Pattern[str], keys: Iterable[str]) -> list[str]:
    return [key for key in keys if pattern.search(folded(key))]


def shared_keys(own: Forecasts, truth: Table, actual: str) -> dict[str, str]:
    """The truth's column for each of the forecasts' that it has."""
    found = {key: first_named(truth.names, [folded(key)]) for key in own.keys}
    pairs = {key: name for key, name in found.items() if name and name != actual}
    # Hubs call a forecast's date `target_end_date`, and an observation's just `date`.
    end, date = (
        first_named(own.table.names, TARGET_DATES),
        first_named(truth.names, [*TARGET_DATES, "date"]),
    )
    if end and date:
        pairs = {key: name for key, name in pairs.items() if name != date} | {end: date}
    if not pairs:
        raise ReportgenError(
            f"{truth.name} has none of the columns that tell the forecasts of {own.table.name} "
            f"apart: {quote_all(own.keys)}. Give the dates, and any places, the same names in both."
        )
    ours, theirs = first_named(own.table.names, PLACES), first_named(truth.names, PLACES)
    if ours and theirs and not any(folded(key) in PLACES for key in pairs):
        pairs[ours] = theirs
    return pairs


def check_unmatched(
    table: Table, keys: list[str], matched: list[str], truth: Table, columns: Columns
) -> None:
    """A key that the truth lacks must not bear on which actual value is meant."""
    left = [key for key in keys if key not in matched]
    _check_date_is_the_targets(table, left, matched, truth)
    resampling = [find_column(table, name) for name in (columns.fold, columns.repeat) if name]
    harmless = [key for kind in (_ORIGIN, _HORIZON, _VARIANT) for key in _like(kind, left)]
    harmless += filter(None, resampling)
    has_place = any(folded(key) in PLACES for key in matched)

    def distinct(*names: str) -> int:
        ids = [to_ids(table.column(name)) for name in names]
        return int(joint_codes(ids, len(ids[0])).max()) + 1

    for key in (key for key in left if key not in harmless):
        if folded(key) in PLACES and not has_place:
            divides = distinct(key) > 1
        else:
            divides = distinct(*matched, *harmless, key) > distinct(*matched, *harmless)
        if divides:
            raise ReportgenError(
                f"{table.name} has forecasts for several values of {quote(key)}, and {truth.name} "
                f"does not say which it is for. Give it a column {quote(key)}, or pick one value "
                "with `where`."
            )


def _check_date_is_the_targets(
    table: Table, left: list[str], matched: list[str], truth: Table
) -> None:
    """Refuse a match that may score every horizon against the value at the forecast's origin."""
    if any(folded(key) in TARGET_DATES for key in matched) or _like(_HORIZON, matched):
        return
    if _like(_ORIGIN, left) and not _like(_ORIGIN, matched):
        return
    if key := next((key for key in left if _looks_ahead(table, key)), None):
        raise ReportgenError(
            f"{table.name} looks ahead by {quote(key)}, and meets {truth.name} only by "
            f"{quote_all(matched)}, which may say when a forecast was made. Put the date that it "
            "is for in a column “target_end_date”."
        )


def _looks_ahead(table: Table, key: str) -> bool:
    if folded(key) == "target":
        return any(" ahead" in label for label in coded(table, key).counts())
    return bool(_HORIZON.search(folded(key))) and set(coded(table, key).counts()) != {"0"}


def implied_design(tables: list[Table], keys: list[str], columns: Columns) -> dict[str, str]:
    """The keys that are the `time` and the `group`, where every table has several values."""
    varied = [key for key in keys if all(len(coded(own, key).counts()) > 1 for own in tables)]
    by_folded = {folded(key): key for key in varied}
    dates = [*TARGET_DATES, "date", "ds", "time", "timestamp", "week", "month"]
    dates += [name for name in by_folded if name.endswith("date")]
    times = (by_folded[name] for name in dates if name in by_folded)
    time = next((key for key in times if all(_holds_times(own, key) for own in tables)), None)
    place = next((by_folded[name] for name in PLACES if name in by_folded), None)
    # Without a time, no group may span folds.
    roles = {"time": time, "group": place if time or not columns.fold else None}
    return {role: key for role, key in roles.items() if key}


def _holds_times(table: Table, name: str) -> bool:
    try:
        to_times(table.column(name))
    except ReportgenError:
        return False
    return True
