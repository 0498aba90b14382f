"""The decorator that adds a user's own metric to each task that can compute it."""

import re
from collections.abc import Callable
from typing import Any, Literal, TypeVar, overload

from reportgen.errors import ReportgenError
from reportgen.metrics.custom import UserFunction
from reportgen.reading.parser import all_metrics
from reportgen.tasks.registry import TASKS
from reportgen.words import quote

Function = TypeVar("Function", bound=Callable[..., Any])
Better = Literal["higher", "lower"]

_declared: set[str] = set()


@overload
def metric(name: Function, /) -> Function: ...
@overload
def metric(
    name: str | None = None, *, better: Better | None = None, meaning: str | None = None
) -> Callable[[Function], Function]: ...
def metric(name: Any = None, *, better: Better | None = None, meaning: str | None = None) -> Any:
    """Declare a metric, to be named in `metrics`, `decide_by` or `require`.

    The function's parameters say what it takes, and each is a NumPy array:

    - any of `tp, fp, fn, tn`: one class's counts. Higher is better, by default.
    - `actual, predicted`: a loss for each row of a regression. Its mean is the metric.
    - `actual, score`: the same for two classes, where `actual` is 1 for the positive class.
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
    if all_metrics(TASKS).lookup(name) and name not in _declared:
        raise ReportgenError(f"{quote(name)} is already a metric. Choose another name.")
    if better not in (None, "higher", "lower"):
        raise ReportgenError(f"`better` is “higher” or “lower”, not {quote(better)}.")
    made = {task.metrics: task.user_metric(function) for task in TASKS.values()}
    if not any(made.values()):
        raise ReportgenError(
            f"The metric {quote(name)} must take (tp, fp, fn, tn), (actual, predicted) or "
            "(actual, score), by those names."
        )
    _declared.add(name)
    for catalogue, declared in made.items():
        if declared:
            catalogue.by_name[name] = declared
        else:
            catalogue.by_name.pop(name, None)
