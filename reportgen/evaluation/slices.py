"""The same evaluation on each part of the rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reportgen.arrays import Array
from reportgen.evaluation.comparisons import Comparison, Judge
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.curves import preview
from reportgen.evaluation.samples import Sample
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.reading.predictions import Coded
from reportgen.words import number

FEWEST_ROWS = 30
FEWEST_BEHIND_METRIC = 10
TARGET_RANGES = 5
MOST_ON_A_PAGE = 10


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


def row_count(sample: Sample) -> int:
    if sample.rows.count is not None and sample.weight is not None:
        return round(float(sample.weight.sum()))
    return len(sample.block)


def slices_of(
    column: str,
    splits: dict[Sample, Coded],
    models: list[Contender],
    baseline: Contender | None,
    metrics: tuple[Metric, ...],
) -> Iterator[Slice]:
    """The first metric decides whether a slice is too small."""
    parts = {sample: sample.split(coded) for sample, coded in splits.items()}
    for value in dict.fromkeys(name for own in parts.values() for name in own):
        inside = {
            model: model.within(parts[model.sample][value])
            for model in models
            if value in parts.get(model.sample, {})
        }
        judge, reference = Judge(models[0].sample.level), inside.get(baseline) if baseline else None
        rows = {model.name: row_count(model.sample) for model in inside.values()}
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
        splits = {s: s.rows.slices[column] for s in samples if column in s.rows.slices}
        each = list(slices_of(column, splits, models, baseline, metrics))
        found += each
        if len(each) > MOST_ON_A_PAGE:
            by_size = sorted(each, key=lambda part: -part.rows)
            rare = frozenset(part.value for part in by_size[MOST_ON_A_PAGE - 1 :])
            tails = {sample: _rare_or_not(coded, rare) for sample, coded in splits.items()}
            tail = next(p for p in slices_of(column, tails, models, baseline, metrics) if p.value)
            found.append(replace(tail, value=f"{len(rare):,} rarer values", gathers=rare))
    return found


def _rare_or_not(column: Coded, rare: frozenset[str]) -> Coded:
    is_common = np.array([name not in rare for name in column.names], np.int8)
    return Coded(is_common[column.codes], ("rare", ""))


def target_ranges(
    models: list[Contender], baseline: Contender | None, metric: Metric
) -> list[Slice]:
    """Where in a regression target's range each model does well."""
    samples = list(dict.fromkeys(model.sample for model in models))
    values = samples[0].rows.actual
    ranges = min(TARGET_RANGES, len(values) // FEWEST_ROWS)
    if ranges < 2 or not models[0].first.in_memory:
        return []
    cuts = np.quantile(preview(values), np.arange(1, ranges) / ranges, method="lower")
    edges, written = _rounded(np.unique(cuts[cuts > values.min()]))
    if not len(edges):
        return []
    inner = (f"{low} to under {high}" for low, high in pairwise(written))
    names = (f"under {written[0]}", *inner, f"{written[-1]} and over")
    splits = {
        s: Coded(edges.searchsorted(s.rows.actual, "right").astype(np.int8), names) for s in samples
    }
    return list(slices_of("actual value", splits, models, baseline, (metric,)))


def _rounded(cuts: Array) -> tuple[Array, list[str]]:
    """Cuts with few digits, so that the printed ranges are the real ones."""
    for digits in range(3, 18):
        edges = np.array([float(f"{cut:.{digits}g}") for cut in cuts])
        if len(np.unique(edges)) == len(cuts):
            break
    written = [f"{edge:,.15g}" if 1e-4 <= abs(edge) < 1e12 else number(edge) for edge in edges]
    return edges, [text.replace("-", "−") for text in written]
