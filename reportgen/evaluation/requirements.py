"""The gate: whether the candidate meets each requirement, by its interval."""

import math
from dataclasses import dataclass
from typing import Literal

from reportgen.config.requirements import Requirement
from reportgen.data import Model
from reportgen.evaluation.comparisons import same_outputs
from reportgen.evaluation.leaderboard import Leaderboard
from reportgen.evaluation.slices import Slice
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric

Status = Literal["fail", "inconclusive", "pass"]
WORST_FIRST: tuple[Status, ...] = ("fail", "inconclusive", "pass")
NO_SUCH_ROWS = Estimate(None, reason="the model has no such rows")


@dataclass(frozen=True)
class Measurement:
    """What a requirement bounds, on all rows or in one slice: a value or, for a drop, a gain."""

    estimate: Estimate
    part: Slice | None = None
    # Where no rows were compared: the outputs are the baseline's, or this model has no rows.
    identical: bool = False
    only_reported: str | None = None


@dataclass(frozen=True)
class Judgement:
    requirement: Requirement
    metric: Metric
    status: Status
    # Whether it makes `--check` exit with 1.
    blocks: bool
    worst: Measurement
    # The status in each slice, or on all rows.
    statuses: list[Status]
    # The rows that the candidate lacks, where they keep the gate shut.
    unanswered: int


def judge(
    requirement: Requirement,
    metric: Metric,
    candidate: Model,
    baseline: str,
    leaderboard: Leaderboard,
    slices: list[Slice],
) -> Judgement:
    measured = _measure(requirement, metric, candidate.name, baseline, leaderboard, slices)
    statuses = [_status(each.estimate, requirement) for each in measured]
    status, worst = min(
        zip(statuses, measured, strict=True),
        key=lambda pair: (WORST_FIRST.index(pair[0]), _slack(pair[1].estimate, requirement)),
    )
    # A gate that could not be checked stays shut, whatever is allowed.
    unchecked = all(each.estimate.value is None for each in measured) or any(
        _unchecked(each, requirement) for each in measured
    )
    if unanswered := candidate.unanswered * (status != "fail"):
        status, unchecked = "inconclusive", True
    allowed = status == "inconclusive" and requirement.allow_inconclusive and not unchecked
    blocks = status != "pass" and not allowed
    return Judgement(requirement, metric, status, blocks, worst, statuses, unanswered)


def _measure(
    requirement: Requirement,
    metric: Metric,
    candidate: str,
    baseline_name: str,
    leaderboard: Leaderboard,
    slices: list[Slice],
) -> list[Measurement]:
    model = next((model for model in leaderboard.models if model.name == candidate), None)
    relative = requirement.max_drop is not None
    baseline = leaderboard.baseline if relative else None
    if model is None or (relative and baseline is None):
        return [Measurement(Estimate(None), only_reported=baseline_name if model else candidate)]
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

    parts = (part for part in slices if part.column == requirement.slice and not part.gathers)
    return [Measurement(within(part), part) for part in parts]


def _limits(requirement: Requirement) -> tuple[float, float]:
    if requirement.max_drop is not None:
        return -requirement.max_drop, math.inf
    low, high = requirement.min, requirement.max
    return -math.inf if low is None else low, math.inf if high is None else high


def _status(estimate: Estimate, requirement: Requirement) -> Status:
    low, high = _limits(requirement)
    if estimate.low is None or estimate.high is None:
        return "inconclusive"
    if low <= estimate.low and estimate.high <= high:
        return "pass"
    return "fail" if estimate.high < low or estimate.low > high else "inconclusive"


def _slack(estimate: Estimate, requirement: Requirement) -> float:
    """How far inside its limits the estimate lies."""
    low, high = _limits(requirement)
    return math.inf if estimate.value is None else min(estimate.value - low, high - estimate.value)


def _unchecked(measured: Measurement, requirement: Requirement) -> bool:
    if measured.estimate.value is None:
        return not (measured.part and measured.part.too_small)
    return measured.estimate.width is None and _slack(measured.estimate, requirement) < 0
