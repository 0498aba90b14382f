"""The same evaluation on each part of the rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from reportgen.arrays import Array
from reportgen.evaluation.comparisons import Comparison, Judge
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.curves import preview
from reportgen.evaluation.samples import Cut
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.reading.predictions import Coded, Rows
from reportgen.words import number

FEWEST_ROWS = 30
FEWEST_BEHIND_METRIC = 10
TARGET_RANGES = 5
MOST_ON_A_PAGE = 10
# Slices times models times classes: how much one pass over a cluster's parts may tally.
MOST_AT_ONCE = 60


@dataclass(frozen=True, eq=False)
class Slice:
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

    def comparison(self, model: str, metric: str) -> Comparison | None:
        return next((c for c in self.comparisons if (c.model, c.metric) == (model, metric)), None)


def slices_of(
    column: str,
    cut: Cut,
    models: list[Contender],
    baseline: Contender | None,
    metrics: tuple[Metric, ...],
) -> Iterator[Slice]:
    """The first metric decides whether a slice is too small."""
    parts = {sample: sample.split(cut) for sample in dict.fromkeys(m.sample for m in models)}
    values = list(dict.fromkeys(name for own in parts.values() for name in own))
    at_once = max(MOST_AT_ONCE // len(models) // max(models[0].first.setting.classes, 2), 1)
    for place, value in enumerate(values):
        if place % at_once == 0:
            for model in models:
                own = parts[model.sample]
                coming = [own[name] for name in values[place : place + at_once] if name in own]
                model.first.expect_within(coming, [metric.recipe for metric in metrics])
        inside = {
            model: model.within(parts[model.sample][value])
            for model in models
            if value in parts[model.sample]
        }
        judge, reference = Judge(models[0].sample.level), inside.get(baseline) if baseline else None
        rows = {model.name: model.sample.size for model in inside.values()}
        behind = max(model.rows_behind(metrics[0]) for model in inside.values())
        yield Slice(
            column,
            value,
            rows=next(iter(rows.values())),
            metrics={m.name: {k.name: m.estimate(k) for k in metrics} for m in inside.values()},
            rows_by_model=rows,
            comparisons=[
                judge.compare(model, reference, metric)
                for model in inside.values()
                if reference and model is not reference
                for metric in metrics
            ],
            too_small=max(rows.values()) < FEWEST_ROWS or behind < FEWEST_BEHIND_METRIC,
        )


def named_slices(
    models: list[Contender], baseline: Contender | None, metrics: tuple[Metric, ...]
) -> list[Slice]:
    samples = list(dict.fromkeys(model.sample for model in models))
    found: list[Slice] = []
    for column in dict.fromkeys(name for sample in samples for name in sample.rows.slices):
        each = list(slices_of(column, partial(_by_value, column), models, baseline, metrics))
        found += each
        if len(each) > MOST_ON_A_PAGE:
            by_size = sorted(each, key=lambda part: -part.rows)
            rare = frozenset(part.value for part in by_size[MOST_ON_A_PAGE - 1 :])
            cut = partial(_rare_or_not, column, rare)
            tail = next(p for p in slices_of(column, cut, models, baseline, metrics) if p.value)
            found.append(replace(tail, value=f"{len(rare):,} rarer values", gathers=rare))
    return found


def _by_value(name: str, rows: Rows) -> Coded:
    return rows.slices[name]


def _by_range(edges: Array, names: tuple[str, ...], rows: Rows) -> Coded:
    return Coded(edges.searchsorted(rows.actual, "right").astype(np.int8), names)


def _rare_or_not(key: str, rare: frozenset[str], rows: Rows) -> Coded:
    column = rows.slices[key]
    is_common = np.array([name not in rare for name in column.names], np.int8)
    return Coded(is_common[column.codes], ("rare", ""))


def target_ranges(
    models: list[Contender], baseline: Contender | None, metric: Metric
) -> list[Slice]:
    """Where in a regression target's range each model does well."""
    run = models[0].first
    values = run.sample.rows.actual if run.in_memory else run.batch.actual
    ranges = min(TARGET_RANGES, len(values) // FEWEST_ROWS)
    if ranges < 2:
        return []
    cuts = np.quantile(preview(values), np.arange(1, ranges) / ranges, method="lower")
    edges, written = _rounded(np.unique(cuts[cuts > values.min()]))
    if not len(edges):
        return []
    inner = (f"{low} to under {high}" for low, high in pairwise(written))
    names = (f"under {written[0]}", *inner, f"{written[-1]} and over")
    cut = partial(_by_range, edges, names)
    return list(slices_of("actual value", cut, models, baseline, (metric,)))


def _rounded(cuts: Array) -> tuple[Array, list[str]]:
    """Cuts with few digits, so that the printed ranges are the real ones."""
    for digits in range(3, 18):
        edges = np.array([float(f"{cut:.{digits}g}") for cut in cuts])
        if len(np.unique(edges)) == len(cuts):
            break
    written = [f"{edge:,.15g}" if 1e-4 <= abs(edge) < 1e12 else number(edge) for edge in edges]
    return edges, [text.replace("-", "−") for text in written]
