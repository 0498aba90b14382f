"""A user's own metric, from confusion counts or as a per-row loss."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal, TypeVar, overload

import numpy as np

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.metrics.batch import Batch
from reportgen.metrics.catalogue import CATALOGUE, lookup
from reportgen.metrics.labels import Counts, Labels
from reportgen.metrics.metric import CLASSIFICATION, REGRESSION, Metric
from reportgen.metrics.ranking import Ranking
from reportgen.metrics.sums import Loss, mean_loss
from reportgen.words import quote

Function = TypeVar("Function", bound=Callable[..., Any])
Better = Literal["higher", "lower"]
COUNTS = {"tp", "fp", "fn", "tn"}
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
        declared = _declaration(function, name or function.__name__, better, meaning)
        _declared.add(declared.name)
        CATALOGUE[declared.name] = declared
        return function

    return declare


def _declaration(
    function: Callable[..., Any], name: str, better: Better | None, meaning: str | None
) -> Metric:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name == "all":
        raise ReportgenError(f"{quote(name)} cannot name a metric. Use a-z, digits and _.")
    if lookup(name) and name not in _declared:
        raise ReportgenError(f"{quote(name)} is already a metric. Choose another name.")
    if better not in (None, "higher", "lower"):
        raise ReportgenError(f"`better` is “higher” or “lower”, not {quote(better)}.")
    takes = set(inspect.signature(function).parameters)
    summary = " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split())
    declare = partial(
        Metric,
        name=name,
        label=name.replace("_", " ").capitalize(),
        meaning=meaning or summary or "A metric of the author’s own.",
        range="any",
        undefined="its function gave no finite value",
    )
    if takes and takes <= COUNTS:
        formula = partial(_of_counts, function, name, takes)
        return declare(
            tasks=CLASSIFICATION,
            recipe=Labels(),
            formula=formula,
            per_class=True,
            better=better or _direction(formula),
        )
    loss = partial(declare, formula=mean_loss, better=better or "lower")
    if takes == {"actual", "predicted"}:
        return loss(tasks=REGRESSION, recipe=Loss(partial(_of_amounts, function, name)))
    if takes == {"actual", "score"}:
        recipe = Loss(partial(_of_scores, function, name), Ranking().lacks)
        return loss(tasks=("binary",), recipe=recipe, uses_scores=True)
    raise ReportgenError(
        f"The metric {quote(name)} must take (tp, fp, fn, tn), (actual, predicted) or "
        "(actual, score), by those names."
    )


def _direction(formula: Callable[[Counts], Array]) -> Literal["higher", "lower"]:
    """Lower is better only for a figure that rises with errors, such as a cost."""
    right, wrong = np.array([90.0, 60.0]), np.array([10.0, 40.0])
    with suppress(ReportgenError):
        good, bad = formula(Counts(right, wrong, wrong, right))
        if bad > good:
            return "lower"
    return "higher"


def _call(function: Callable[..., Any], name: str, **arrays: Array) -> Array:
    shape = next(iter(arrays.values())).shape
    advice = "It is given NumPy arrays, and must return one value for each element."
    try:
        with np.errstate(all="ignore"):
            # Copies, so that a function that works in place cannot change other figures.
            result = function(**{key: np.array(own, float) for key, own in arrays.items()})
            values = np.asarray(result, float)
    except Exception as error:
        raise ReportgenError(f"The metric {quote(name)} failed: {error}. {advice}") from error
    if values.shape != shape:
        raise ReportgenError(f"The metric {quote(name)} returned the wrong shape. {advice}")
    return np.where(np.isfinite(values), values, np.nan)


def _of_counts(function: Callable[..., Any], name: str, takes: set[str], counts: Counts) -> Array:
    return _call(function, name, **{cell: np.asarray(getattr(counts, cell)) for cell in takes})


def _of_amounts(function: Callable[..., Any], name: str, batch: Batch) -> Array:
    assert batch.predicted is not None
    return _call(function, name, actual=batch.actual, predicted=batch.predicted)


def _of_scores(function: Callable[..., Any], name: str, batch: Batch) -> Array:
    assert batch.scores is not None
    return _call(function, name, actual=batch.actual == batch.setting.positive, score=batch.scores)
