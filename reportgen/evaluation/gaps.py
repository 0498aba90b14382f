"""How far apart the values of a slice column lie, for one model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from reportgen.evaluation.slices import Slice
from reportgen.inference.estimate import Estimate
from reportgen.inference.gaps import largest_gap, smallest_ratio
from reportgen.metrics.metric import Metric

TOO_FEW_GROUPS = Estimate(None, reason="fewer than two of its values can be judged")


@dataclass(frozen=True)
class Gap:
    """The largest gap, and the smallest ratio, in one metric between the values of a column."""

    column: str
    metric: Metric
    model: str
    # The values with the highest and the lowest figure, and those figures.
    between: dict[str, Estimate]
    gap: Estimate
    ratio: Estimate
    # The values that are left out, as too small to judge on this metric.
    left_out: dict[str, Estimate]
    test_set: str | None = None

    @property
    def too_small(self) -> list[str]:
        return list(self.left_out)


def gap_in(parts: Sequence[Slice], model: str, metric: Metric, level: float, tests: int = 1) -> Gap:
    """The parts are the values of one column."""
    own = [part for part in parts if model in part.metrics and not part.gathers]
    judged = {
        part.value: estimate
        for part in own
        if (estimate := part.metrics[model][metric.name]).width is not None
        and (model, metric.name) not in part.thin
    }
    small = {p.value: p.metrics[model][metric.name] for p in own if p.value not in judged}
    about = parts[0].column, metric, model
    if len(judged) < 2:
        return Gap(*about, {}, TOO_FEW_GROUPS, TOO_FEW_GROUPS, small, parts[0].test_set)
    lowest, *_, highest = sorted(judged, key=lambda value: judged[value].value or 0)
    between, each = {value: judged[value] for value in (highest, lowest)}, list(judged.values())
    ratio = smallest_ratio(each, level, tests)
    if not metric.has_ratios:
        ratio = Estimate(None, reason="the metric can be below zero")
    return Gap(*about, between, largest_gap(each, level, tests), ratio, small, parts[0].test_set)


def all_gaps(slices: Sequence[Slice], metrics: Sequence[Metric], level: float) -> Iterator[Gap]:
    for _, of_column in groupby(slices, key=lambda part: (part.test_set, part.column)):
        parts = list(of_column)
        models = dict.fromkeys(model for part in parts for model in part.metrics)
        for metric in (m.in_units for m in metrics if m.interval != "none"):
            yield from (gap_in(parts, model, metric, level) for model in models)
