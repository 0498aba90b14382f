"""The same estimates and comparisons on each part of the rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Array
from reportgen.data import CROSS, Chunk, Grouping, TestSet
from reportgen.evaluation.comparisons import Comparator, Comparison, Pair
from reportgen.evaluation.measuring import value_of
from reportgen.evaluation.model import EvaluatedModel, tally_needs
from reportgen.inference.estimate import Estimate
from reportgen.inference.multiplicity import benjamini_hochberg
from reportgen.metrics.metric import Metric

FEWEST_ROWS = 30
FEWEST_BEHIND_METRIC = 10
# A small slice's interval is rough, so a loss there must be this much less likely by chance.
CAUTION_WHEN_SMALL = 0.02
MOST_ON_A_PAGE = 10
# A value is rare with this share of the largest one's rows.
RARE = 0.25
# Slices times models times the tallies' width: how much one round may tally.
MOST_AT_ONCE = 60
ErrsMore = Callable[[EvaluatedModel, EvaluatedModel], bool]


@dataclass(frozen=True, eq=False)
class Slice:
    """The rows that have one value of a column."""

    column: str
    value: str
    rows: int
    # By model, then by metric. Models tested on other rows may lack a slice.
    metrics: dict[str, dict[str, Estimate]]
    rows_by_model: dict[str, int]
    comparisons: list[Comparison]
    too_small: bool
    # The rare values that this slice stands for on the page, if it is not one value.
    gathers: frozenset[str] = frozenset()
    # The models whose deciding metric here would not make up for a loss on its guard.
    unredeemed: frozenset[str] = frozenset()
    # For the decision, where a fold with no figure leaves a comparison undefined: in the others.
    in_other_folds: tuple[Comparison, ...] = ()
    # The (model, metric) pairs that rest on too few rows here.
    thin: frozenset[tuple[str, str]] = frozenset()
    # The columns that `column` crosses, or that one alone.
    columns: tuple[str, ...] = ()
    test_set: str | None = None

    def comparison(self, model: str, metric: str) -> Comparison | None:
        return next((c for c in self.comparisons if (c.model, c.metric) == (model, metric)), None)


class SliceLoss(NamedTuple):
    part: Slice
    metric: Metric
    comparison: Comparison

    @property
    def gain(self) -> Estimate:
        return self.comparison.gain


def slice_losses(
    slices: Sequence[Slice], model: str, metric: Metric, alpha: float
) -> list[SliceLoss]:
    """Where the model is clearly worse than the baseline, allowing for the number of slices."""
    large: list[SliceLoss] = []
    small: list[SliceLoss] = []
    for part in (part for part in slices if not part.gathers):
        for found in (*part.comparisons, *part.in_other_folds):
            if (found.model, found.metric) == (model, metric.name):
                (small if part.too_small else large).append(SliceLoss(part, metric.in_units, found))
    return [*_clear(large, alpha), *_clear(small, alpha * CAUTION_WHEN_SMALL)]


def _clear(losses: list[SliceLoss], alpha: float) -> Iterator[SliceLoss]:
    tested = [loss for loss in losses if loss.gain.p_value is not None]
    return compress(tested, are_clear_losses([loss.gain for loss in tested], alpha))


def are_clear_losses(gains: Sequence[Estimate], alpha: float) -> list[bool]:
    """By Benjamini and Hochberg's correction. Each gain must have a p-value."""
    p_values = [(gain.p_value or 0) if (gain.value or 0) < 0 else 1 for gain in gains]
    return benjamini_hochberg(p_values, alpha)


def slices_of(
    column: str,
    by: Grouping,
    models: Sequence[EvaluatedModel],
    baseline: EvaluatedModel | None,
    metrics: Sequence[Metric],
    errs_more: ErrsMore | None = None,
) -> Iterator[Slice]:
    """The first metric decides whether a slice is too small."""
    parts = {whole: whole.split(by) for whole in dict.fromkeys(model.test_set for model in models)}
    values = list(dict.fromkeys(value for named in parts.values() for value in named))
    fitting = max(MOST_AT_ONCE // len(models) // max(models[0].first.setting.width, 2), 1)
    # Several slices in a round save a cluster passes. In memory they would only take room.
    at_once = 1 if models[0].test_set.joined else fitting
    for start in range(0, len(values), at_once):
        inside = {value: _within(models, parts, value) for value in values[start : start + at_once]}
        for name in (model.name for model in models):
            if sliced := [m for in_slice in inside.values() for m in in_slice if m.name == name]:
                tally_needs(sliced, metrics)
        for value, within in inside.items():
            yield _slice(column, value, within, baseline, metrics, errs_more)


def _within(
    models: Sequence[EvaluatedModel], parts: dict[TestSet, dict[str, TestSet]], value: str
) -> list[EvaluatedModel]:
    """The parts are taken out as they are used, since in memory each holds a copy of its rows."""
    taken = {whole: named.pop(value) for whole, named in parts.items() if value in named}
    return [model.within(taken[model.test_set]) for model in models if model.test_set in taken]


def _slice(
    column: str,
    value: str,
    models: list[EvaluatedModel],
    baseline: EvaluatedModel | None,
    metrics: Sequence[Metric],
    errs_more: ErrsMore | None,
) -> Slice:
    comparator = Comparator(models[0].test_set.confidence_level)
    reference = next((m for m in models if baseline and m.name == baseline.name), None)
    rows = {model.name: model.test_set.rows for model in models}
    behind = max(model.rows_behind(metrics[0]) for model in models)
    return Slice(
        column,
        value,
        # Where test sets differ, the latest says most about today.
        rows=models[-1 if models[0].design.shared else 0].test_set.rows,
        metrics={model.name: {m.name: model.estimate(m) for m in metrics} for model in models},
        rows_by_model=rows,
        comparisons=[
            comparator.compare(model, reference, metric)
            for model in models
            if reference and model is not reference
            for metric in metrics
        ],
        too_small=max(rows.values()) < FEWEST_ROWS or behind < FEWEST_BEHIND_METRIC,
        thin=frozenset(
            (model.name, metric.name)
            for model in models
            for metric in metrics
            if model.rows < FEWEST_ROWS or model.rows_behind(metric) < FEWEST_BEHIND_METRIC
        ),
        unredeemed=frozenset(
            model.name
            for model in models
            if errs_more and reference and model is not reference
            if model.rows_behind(metrics[0]) < FEWEST_BEHIND_METRIC or errs_more(model, reference)
        ),
        in_other_folds=tuple(
            comparator.compare(*pair, metric)
            for model in models
            if reference and model is not reference
            for metric in metrics[:2]
            if (pair := _in_folds_with_figures((model, reference), metric))
        ),
    )


def _in_folds_with_figures(pair: Pair, metric: Metric) -> Pair | None:
    """None unless some folds have a figure for both, and others do not."""
    if not all(model.can(metric.accumulator) for model in pair):
        return None
    folds = [(name, fold) for model in pair for name, fold in model.folds.items()]
    lacking = frozenset(name for name, fold in folds if not value_of(fold, metric).defined)
    if not lacking or len(lacking) > len(pair[0].folds) - 2:
        return None
    model, other = (replace(each, folds_left_out=lacking) for each in pair)
    tally_needs([model, other], [metric])
    return model, other


def named_slices(
    crossed: Iterable[list[str]],
    models: Sequence[EvaluatedModel],
    baseline: EvaluatedModel | None,
    metrics: Sequence[Metric],
    errs_more: ErrsMore,
) -> Iterator[Slice]:
    """Each value of each of the config's `slices`, and one slice more for a long tail of them."""
    for columns in crossed if models and models[0].rows else ():
        column, by_value = CROSS.join(columns), models[0].design.slicing(columns)
        each = list(slices_of(column, by_value, models, baseline, metrics, errs_more))
        yield from (replace(part, columns=tuple(columns)) for part in each)
        if rare := _rare_values(each):
            common = np.array([value not in rare for value in by_value.names], np.int8)
            only_rare = Grouping(("",), partial(_recoded, by_value, common))
            (tail,) = slices_of(column, only_rare, models, baseline, metrics)
            yield replace(tail, gathers=rare)


def _rare_values(slices: list[Slice]) -> frozenset[str]:
    """Those that a page has no room for, if they are truly small."""
    sizes = sorted(((part.rows, part.value) for part in slices), key=lambda own: -own[0])
    tail = sizes[MOST_ON_A_PAGE - 1 :]
    is_rare = len(tail) > 1 and np.mean([rows for rows, _ in tail]) < RARE * sizes[0][0]
    return frozenset(value for _, value in tail if is_rare)


def _recoded(by: Grouping, codes: Array, chunk: Chunk) -> Array:
    return np.asarray(codes[by.codes(chunk)])
