"""The gate: whether the candidate meets each requirement, by its interval."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from reportgen.config.columns import listed
from reportgen.config.requirements import Requirement
from reportgen.data import Model
from reportgen.evaluation.comparisons import Comparator, same_outputs
from reportgen.evaluation.gaps import Gap, gap_in
from reportgen.evaluation.leaderboard import Leaderboard
from reportgen.evaluation.model import EvaluatedModel, split_models, tally_needs
from reportgen.evaluation.slices import Slice
from reportgen.inference.estimate import Estimate
from reportgen.inference.intervals import TOO_FEW, interval
from reportgen.inference.proportions import z_for
from reportgen.metrics.metric import Metric

Status = Literal["fail", "inconclusive", "pass"]
WORST_FIRST: tuple[Status, ...] = ("fail", "inconclusive", "pass")
NO_SUCH_ROWS = Estimate(None, reason="the model has no such rows")


class Scope(NamedTuple):
    """One test set, or the mean of several."""

    leaderboard: Leaderboard
    slices: list[Slice]


@dataclass(frozen=True)
class Measurement:
    """What a requirement bounds, on all rows or in one slice: a value, a gain, a gap or a ratio."""

    estimate: Estimate
    part: Slice | None = None
    # Where no rows were compared: the outputs are the baseline's, or this model has no rows.
    identical: bool = False
    only_reported: str | None = None
    status: Status = "inconclusive"
    # Its interval misses the limit, but among so many slices one may do that by chance.
    may_be_chance: bool = False
    gap: Gap | None = None
    test_set: str | None = None
    # A model that was not tested there at all.
    untested: str | None = None

    @property
    def too_small(self) -> bool:
        return bool(self.gap.too_small if self.gap else self.part and self.part.too_small)

    @property
    def lacks_rows(self) -> bool:
        """Whether more rows would settle it."""
        too_few = self.estimate.reason == TOO_FEW or self.too_small
        return self.status == "inconclusive" and (too_few or self.estimate.width is not None)


@dataclass(frozen=True)
class Judgement:
    """Whether the candidate meets one requirement, and the figures that show it."""

    requirement: Requirement
    # None for a requirement on a measure.
    metric: Metric | None
    status: Status
    # Whether it makes `--check` exit with 1.
    blocks: bool
    worst: Measurement
    # In each slice, or on all rows.
    measured: list[Measurement]
    # The rows that the candidate lacks, where they keep the gate shut.
    unanswered: int = 0
    # The test sets that it lacks, where they do.
    lacking: tuple[str, ...] = ()

    @property
    def lacks_only_rows(self) -> bool:
        unmet = [each for each in self.measured if each.status != "pass"]
        hidden = self.unanswered or self.lacking
        return bool(unmet) and not hidden and all(each.lacks_rows for each in unmet)


def blocking(judgements: list[Judgement]) -> list[Judgement]:
    """Those that more rows cannot mend come first."""
    blocks = (judged for judged in judgements if judged.blocks)
    return sorted(blocks, key=lambda j: (j.lacks_only_rows, WORST_FIRST.index(j.status)))


def judge(
    requirement: Requirement,
    metric: Metric | None,
    candidate: Model,
    baseline: str,
    scopes: Mapping[str | None, Scope],
) -> Judgement:
    if metric is None:
        return _judge_measure(requirement, candidate)
    by_scope = {
        name: [
            replace(each, status=_status_of(each, requirement), test_set=name)
            for each in _measure(requirement, metric, candidate.name, baseline, scope, len(scopes))
        ]
        for name, scope in scopes.items()
    }
    tests = sum(each.estimate.width is not None for own in by_scope.values() for each in own)
    measured = [
        each
        for name, own in by_scope.items()
        for each in _corrected(
            own, tests, requirement, metric, candidate.name, scopes[name].leaderboard
        )
    ]
    worst = min(
        measured,
        key=lambda each: (WORST_FIRST.index(each.status), slack(each.estimate, requirement)),
    )
    status = worst.status
    # A gate that could not be checked stays shut, whatever is allowed.
    unchecked = all(each.estimate.value is None for each in measured) or any(
        _unchecked(each, requirement) for each in measured
    )
    unanswered = candidate.unanswered * (status != "fail")
    lacking = candidate.lacking if None in scopes and status != "fail" else ()
    if unanswered or lacking:
        status, unchecked = "inconclusive", True
    allowed = status == "inconclusive" and requirement.allow_inconclusive and not unchecked
    blocks = status != "pass" and not allowed
    return Judgement(requirement, metric, status, blocks, worst, measured, unanswered, lacking)


def _judge_measure(requirement: Requirement, candidate: Model) -> Judgement:
    """A measure is taken as exact. One that is not given keeps the gate shut."""
    value = candidate.measures.get(requirement.name)
    status = _status(Estimate(value, value, value), requirement)
    measured = Measurement(Estimate(value), status=status)
    return Judgement(requirement, None, status, status != "pass", measured, [measured])


def _measure(
    requirement: Requirement,
    metric: Metric,
    candidate: str,
    baseline_name: str,
    scope: Scope,
    test_sets: int,
) -> list[Measurement]:
    leaderboard, slices = scope
    relative = requirement.max_drop is not None
    entered = [model.name for model in leaderboard.scorer.predictions.models]
    for name in (candidate, baseline_name) if relative else (candidate,):
        if name not in entered:
            return [Measurement(Estimate(None), untested=name)]
    model = leaderboard.named(candidate)
    baseline = leaderboard.baseline if relative else None
    if model is None or (relative and baseline is None) or (requirement.slice and not slices):
        reported = baseline_name if model and relative else candidate
        return [Measurement(Estimate(None), only_reported=reported)]
    if baseline and same_outputs(model, baseline):
        value = model.estimate(metric).value
        if value is not None and value == baseline.estimate(metric).value:
            return [Measurement(Estimate(0, 0, 0), identical=True)]
    if requirement.slice is None:
        gain = baseline and leaderboard.comparator.gain(model, baseline, metric)
        return [Measurement(gain or model.estimate(metric))]

    def within(part: Slice) -> Estimate:
        if not relative:
            return part.metrics.get(candidate, {}).get(metric.name, NO_SUCH_ROWS)
        comparison = part.comparison(candidate, metric.name)
        return comparison.gain if comparison else NO_SUCH_ROWS

    columns = tuple(listed(requirement.slice))
    parts = [part for part in slices if part.columns == columns and not part.gathers]
    if requirement.between_slices:
        gap = gap_in(parts, candidate, metric, model.level, test_sets)
        return [Measurement(gap.ratio if requirement.max_gap is None else gap.gap, gap=gap)]
    if model.design.shared:  # A value that only older versions were tested on is gone.
        parts = [part for part in parts if {candidate, baseline_name} & part.rows_by_model.keys()]
    return [Measurement(within(part), part) for part in parts]


def _corrected(
    measured: list[Measurement],
    tests: int,
    requirement: Requirement,
    metric: Metric,
    candidate: str,
    leaderboard: Leaderboard,
) -> list[Measurement]:
    """Any slice or test set can fail the whole, so each must do so at Bonferroni's level."""
    failed = [each for each in measured if each.status == "fail"]
    if tests < 2 or not failed or requirement.between_slices:
        return measured
    level, strict = leaderboard.comparator.level, 1 - leaderboard.comparator.alpha / tests
    baseline = leaderboard.baseline if requirement.max_drop is not None else None
    models = list(filter(None, [leaderboard.named(candidate), baseline]))
    values = [each.part.value for each in failed if each.part]
    inside = _within(models, listed(requirement.slice), values, metric) if values else {}

    def corrected(each: Measurement) -> Measurement:
        if each.status != "fail":
            return each
        model, *others = inside[each.part.value] if each.part else models
        if others:
            wider = Comparator(strict).gain(model, others[0], metric)
        else:
            wider = interval(model.evidence_alone(metric), metric.range, strict)
        if wider.width is None:
            # Resamples cannot see so far into the tail.
            wider = _stretched(each.estimate, z_for(strict) / z_for(level))
        fails = _status(wider, requirement) == "fail"
        return each if fails else replace(each, status="inconclusive", may_be_chance=True)

    return list(map(corrected, measured))


def _within(
    models: list[EvaluatedModel], columns: list[str], values: list[str], metric: Metric
) -> dict[str, list[EvaluatedModel]]:
    """The models in each of these slices, tallied for the metric."""
    inside = split_models(models, models[0].design.slicing(columns), values)
    for sliced in zip(*inside.values(), strict=True):
        tally_needs(sliced, [metric])
    return inside


def _stretched(estimate: Estimate, factor: float) -> Estimate:
    value = estimate.value or 0
    low, high = (value + factor * ((end or 0) - value) for end in (estimate.low, estimate.high))
    return Estimate(value, low, high)


def limits(requirement: Requirement) -> tuple[float, float]:
    """On the value, the gain, the gap or the ratio."""
    if requirement.max_drop is not None:
        return -requirement.max_drop, math.inf
    low, high = requirement.min_ratio or requirement.min, requirement.max_gap or requirement.max
    return -math.inf if low is None else low, math.inf if high is None else high


def _status_of(measured: Measurement, requirement: Requirement) -> Status:
    """A group that is too small to judge could lie anywhere."""
    status = _status(measured.estimate, requirement)
    return "inconclusive" if status == "pass" and measured.gap and measured.too_small else status


def _status(estimate: Estimate, requirement: Requirement) -> Status:
    low, high = limits(requirement)
    if estimate.low is None or estimate.high is None:
        return "inconclusive"
    if low <= estimate.low and estimate.high <= high:
        return "pass"
    return "fail" if estimate.high < low or estimate.low > high else "inconclusive"


def slack(estimate: Estimate, requirement: Requirement) -> float:
    """How far inside its limits the estimate lies."""
    low, high = limits(requirement)
    return math.inf if estimate.value is None else min(estimate.value - low, high - estimate.value)


def _unchecked(measured: Measurement, requirement: Requirement) -> bool:
    if measured.estimate.value is None:
        return not measured.too_small
    return measured.estimate.width is None and slack(measured.estimate, requirement) < 0
