"""The levels of a forecast's quantiles, and the names of their columns."""

from collections.abc import Iterable

PREFIX = "quantile "


def tidy(level: float) -> float:
    """So that 1 − 0.9, and 0.1 stored as a float32, are both 0.1."""
    return round(float(level), 6)


def quantile_role(level: float) -> str:
    """The role of a quantile's column, and the name of that output."""
    return f"{PREFIX}{tidy(level):g}"


def levels_in(roles: Iterable[str]) -> tuple[float, ...]:
    """Those among a file's roles, or a run's outputs, from the lowest up."""
    return tuple(sorted(float(r.removeprefix(PREFIX)) for r in roles if r.startswith(PREFIX)))


def ends_of(interval: float) -> tuple[float, float]:
    """The levels that bound a central interval: 0.1 and 0.9, for 0.8."""
    return tidy((1 - interval) / 2), tidy((1 + interval) / 2)


def central_intervals(levels: Iterable[float]) -> list[float]:
    """Those that these levels bound, from the narrowest up."""
    given = set(levels)
    return sorted(tidy(1 - 2 * low) for low in given if low < 0.5 and tidy(1 - low) in given)
