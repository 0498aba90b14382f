"""The decorator that adds a user's own metric to each task that can compute it."""

import re
from collections.abc import Callable
from typing import Any, TypeVar, get_args, overload

from reportgen.errors import ReportgenError
from reportgen.metrics.custom import Direction, UserFunction
from reportgen.metrics.reserved import is_reserved
from reportgen.reading.parser import all_metrics
from reportgen.tasks.registry import TASKS
from reportgen.words import quote

Function = TypeVar("Function", bound=Callable[..., Any])

_declared: set[str] = set()


@overload
def metric(name: Function, /) -> Function: ...
@overload
def metric(
    name: str | None = None, *, better: Direction | None = None, meaning: str | None = None
) -> Callable[[Function], Function]: ...
def metric(name: Any = None, *, better: Direction | None = None, meaning: str | None = None) -> Any:
    """Declare a metric, to be named in `metrics`, `decide_by` or `require`.

    The function's parameters say what it takes, and each is a NumPy array:

    - any of `tp, fp, fn, tn`: one class's counts. Higher is better, by default.
    - `actual, predicted`: a loss for each row of a regression. Its mean is the metric.
    - `actual, score`: the same for two classes, where `actual` is 1 for the positive class.

    With `better="neither"` it is shown, and never decides.
    """
    if callable(name):
        return metric()(name)

    def declare(function: Function) -> Function:
        _add(UserFunction(function, name or function.__name__, better, meaning))
        return function

    return declare


def _add(function: UserFunction) -> None:
    name, better = function.name, function.better
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name == "all":
        raise ReportgenError(f"{quote(name)} cannot name a metric. Use a-z, digits and _.")
    if all_metrics(TASKS).lookup(name) and is_reserved(name):
        raise ReportgenError(f"{quote(name)} is already a metric. Choose another name.")
    if better not in (None, *get_args(Direction)):
        raise ReportgenError(f"`better` is “higher”, “lower” or “neither”, not {quote(better)}.")
    made = {task.metrics: task.user_metric(function) for task in TASKS.values()}
    if not any(made.values()):
        raise ReportgenError(
            f"The metric {quote(name)} must take (tp, fp, fn, tn), (actual, predicted) or "
            "(actual, score), by those names."
        )
    for catalogue, declared in made.items():
        if declared:
            catalogue.by_name[name] = declared
        elif name in _declared:
            catalogue.by_name.pop(name, None)
    _declared.add(name)
