"""Which parameters of a sweep matter, with error control over the parameters.

The metric's ranks are regressed on each parameter: on a polynomial in its own ranks if it is a
number, so that a hump on any scale counts, and on an indicator for each value that is a word.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from reportgen.arrays import Array

# A parameter's value in one run. None is for a run that does not have the parameter.
Value = float | str | None
# The share of alpha that is spent. The rest allows for ranks not being normal.
ALPHA_SPENT = 0.8
ROUNDING = 1e-9
FEWEST_IN_A_SWEEP = 8


@dataclass(frozen=True)
class Importance:
    """`importance` is the share that it explains of what the other parameters leave unexplained."""

    name: str
    importance: float
    clear: bool


class _Effect(NamedTuple):
    p_value: float
    # The adjusted partial R², and orthonormal columns for what the parameter adds.
    explained: float
    directions: Array


def importances(
    values: Array,
    parameters: Mapping[str, Sequence[Value]],
    alpha: float,
    errors: Array | None = None,
) -> list[Importance]:
    """Of the parameters that vary, the most important first. Every value must be finite.

    `errors` are the values' `errors_by_block`, where the runs have rows or folds. `alpha` is the
    chance that any is called clear where none matters.
    """
    ranks = _ranks(values)
    coded = {name: _coded(own) for name, own in parameters.items() if _is_setting(own)}
    threshold = ALPHA_SPENT * alpha / max(len(coded), 1)

    def effect(name: str, given: Sequence[str]) -> _Effect:
        return _effect(ranks, coded[name], [coded[other] for other in given if other != name])

    selected: list[str] = []
    while p_values := {n: effect(n, selected).p_value for n in coded if n not in selected}:
        if min(p_values.values()) >= threshold:
            break
        selected.append(min(p_values, key=p_values.__getitem__))

    def is_clear(name: str, own: _Effect) -> bool:
        if name not in selected or own.p_value >= threshold:
            return False
        # In an adaptive search, a parameter may only have moved along with one that matters.
        rivals = (other for other in coded if other not in selected)
        if any(effect(name, [*selected, rival]).p_value >= threshold for rival in rivals):
            return False
        return errors is None or _p_over_blocks(own.directions, values, errors) < threshold

    effects = {name: effect(name, selected) for name in coded}
    found = [Importance(name, own.explained, is_clear(name, own)) for name, own in effects.items()]
    return sorted(found, key=lambda each: -each.importance)


def _is_setting(values: Sequence[Value]) -> bool:
    """Words that hardly recur, such as paths, name runs rather than set anything."""
    words = {value for value in values if isinstance(value, str)}
    return len(set(values)) > 1 and len(words) <= len(values) / 2


def _ranks(values: Array) -> Array:
    """From −1 to 1. Ties share their mean rank."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((2 * counts.cumsum() - counts)[inverse] / len(values) - 1)


def _coded(values: Sequence[Value]) -> Array:
    """A parameter may mix numbers and words, as a `max_depth` of 3, 8 or None does."""
    numeric = np.array([isinstance(value, float | int) for value in values])
    words = dict.fromkeys(v for v, is_number in zip(values, numeric, strict=True) if not is_number)
    columns = [np.array([value == word for value in values], float) for word in words]
    if numeric.any():
        position = np.zeros(len(values))
        position[numeric] = _ranks(np.array(values, object)[numeric].astype(float))
        degree = 2 if numeric.sum() < 20 else 3 if numeric.sum() < 100 else 5
        columns += [position**power for power in range(1, degree + 1)]
    return np.column_stack(columns)


def _orthonormal(columns: Array) -> Array:
    directions, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(directions[:, sizes > ROUNDING])


def _effect(ranks: Array, own: Array, given: list[Array]) -> _Effect:
    """The F-test of adding these columns to a regression on the given ones."""
    known = _orthonormal(np.column_stack([np.ones(len(ranks)), *given]))
    added = _orthonormal(own - known @ (known.T @ own))
    residuals = ranks - known @ (known.T @ ranks)
    before, gained = residuals @ residuals, ((added.T @ residuals) ** 2).sum()
    spent = added.shape[1]
    freedom = len(ranks) - known.shape[1] - spent
    if not spent or freedom < 1 or before < ROUNDING:
        return _Effect(1, 0, added)
    after = max(before - gained, ROUNDING**2) / freedom
    explained = max(1 - after / (before / (freedom + spent)), 0)
    return _Effect(float(fdtrc(spent, freedom, gained / spent / after)), float(explained), added)


def _p_over_blocks(directions: Array, values: Array, errors: Array) -> float:
    """Whether other rows would show the effect too, as similar runs share their luck on these.

    This is the F-test of repeated measures, with Greenhouse and Geisser's degrees of freedom.
    Unlike Hotelling's test, it also serves for five folds.
    """
    effect, by_block = directions.T @ values, directions.T @ errors
    covariance = by_block @ by_block.T
    if not (noise := np.trace(covariance)) > 0:
        return 0
    freedom = 1 / ((covariance / noise) ** 2).sum()
    return float(fdtrc(freedom, freedom * (errors.shape[1] - 1), effect @ effect / noise))
