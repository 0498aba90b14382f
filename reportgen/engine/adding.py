"""Adding up what was found in each piece."""

from collections.abc import Iterable
from functools import reduce
from typing import Any


def added(results: Iterable[Any]) -> Any:
    """Lists add place by place and maps key by key. None stands for no rows."""
    return reduce(plus, results, None)


def plus(one: Any, other: Any) -> Any:
    if one is None or other is None:
        return other if one is None else one
    if isinstance(one, list):
        return [plus(*pair) for pair in zip(one, other, strict=True)]
    if isinstance(one, dict):
        return {key: plus(one.get(key), other.get(key)) for key in one | other}
    return one + other
