"""The gate: whether the candidate meets each requirement, by its interval."""

import math
from dataclasses import dataclass, replace
from glob import has_magic
from pathlib import Path
from typing import Literal

from reportgen.config.schema import Config, ModelEntry, Requirement
from reportgen.evaluation import phrases
from reportgen.evaluation.comparisons import Comparison
from reportgen.evaluation.metric_choice import named
from reportgen.evaluation.slices import Slice
from reportgen.evaluation.standings import Standings
from reportgen.inference.estimate import Estimate
from reportgen.metrics.batch import Setting
from reportgen.metrics.metric import Metric
from reportgen.reading.predictions import Model
from reportgen.words import counted, quote

Status = Literal["fail", "inconclusive", "pass"]
WORST_FIRST: tuple[Status, ...] = ("fail", "inconclusive", "pass")
RANGES = {
    "0 to 1": (0, 1),
    "-1 to 1": (-1, 1),
    "0 and up": (0, math.inf),
    "up to 1": (-math.inf, 1),
}


@dataclass(frozen=True)
class Judgement:
    metric: str
    status: Status
    # Whether it makes `--check` exit with 1.
    blocks: bool
    demand: str
    evidence: str

    @property
    def text(self) -> str:
        return f"{self.demand}. {self.evidence}"


@dataclass(frozen=True)
class Reading:
    """The figure that a requirement bounds, on all rows or in one slice."""

    figure: Estimate
    evidence: str
    too_small: bool = False


def check_candidate(config: Config, candidate: Model, baseline: Model) -> None:
    """Two slips that would open the gate to any change."""
    if not config.require or candidate is baseline:
        return
    if candidate.entry.revision and not baseline.entry.revision and not config.candidate:
        raise config.mistake(
            ("require",),
            f"`require` judges the last model, and {candidate.name} is read from an earlier "
            f"revision. List it before {baseline.name}, or set `candidate` and `baseline`.",
        )
    ours, theirs = (_recipe(model) for model in (candidate, baseline))
    relative = any(own.max_drop is not None for own in config.require)
    if relative and ours and theirs and repr(ours) == repr(theirs):
        raise config.mistake(
            ("require",),
            f"{candidate.name} and {baseline.name} name the same file, so `max_drop` would always "
            f"pass. Give {baseline.name} a `revision`, or its own file.",
        )


def _recipe(model: Model) -> ModelEntry | None:
    """All that makes its figures, if they come from one path."""
    labels = dict.fromkeys(("name", "description", "params"))
    plain = isinstance(model.entry.file, Path) and not has_magic(str(model.entry.file))
    return model.entry.model_copy(update=labels) if plain else None


def required_metrics(config: Config, setting: Setting, is_baseline: bool) -> list[Metric]:
    metrics = []
    for index, requirement in enumerate(config.require):
        key = "require", index
        metric = named(config, key, requirement.metric, setting)
        if requirement.max_drop is not None and is_baseline:
            raise config.mistake(
                key,
                "`max_drop` compares the candidate with the baseline, and they are one model. "
                "Add a model, or set `baseline` and `candidate`.",
            )
        low, high = RANGES.get(metric.range, (-math.inf, math.inf))
        bounds = [own for own in (requirement.min, requirement.max) if own is not None]
        if (
            any(not low <= own <= high for own in bounds)
            or (requirement.max_drop or 0) >= high - low
        ):
            raise config.mistake(
                key,
                f"`{metric.name}` runs from {metric.range}, so this bound decides nothing. "
                "Write a share as a fraction: 0.9, not 90.",
            )
        metrics.append(metric)
    return metrics


def _limits(requirement: Requirement) -> tuple[float, float]:
    if requirement.max_drop is not None:
        return -requirement.max_drop, math.inf
    low, high = requirement.min, requirement.max
    return -math.inf if low is None else low, math.inf if high is None else high


def _status(figure: Estimate, requirement: Requirement) -> Status:
    low, high = _limits(requirement)
    if figure.low is None or figure.high is None:
        return "inconclusive"
    if low <= figure.low and figure.high <= high:
        return "pass"
    return "fail" if figure.high < low or figure.low > high else "inconclusive"


def _slack(figure: Estimate, requirement: Requirement) -> float:
    """How far inside its limits the estimate lies."""
    low, high = _limits(requirement)
    return math.inf if figure.value is None else min(figure.value - low, high - figure.value)


def _unchecked(reading: Reading, requirement: Requirement) -> bool:
    if reading.figure.value is None:
        return not reading.too_small
    return reading.figure.width is None and _slack(reading.figure, requirement) < 0


@dataclass(frozen=True, eq=False)
class Gate:
    config: Config
    standings: Standings
    candidate: Model
    baseline: str
    slices: list[Slice]

    def judge(self, requirement: Requirement, metric: Metric) -> Judgement:
        readings = self._readings(requirement, metric)
        statuses = [_status(reading.figure, requirement) for reading in readings]
        status, worst = min(
            zip(statuses, readings, strict=True),
            key=lambda pair: (WORST_FIRST.index(pair[0]), _slack(pair[1].figure, requirement)),
        )
        evidence = worst.evidence
        if len(readings) > 1:
            evidence = f"It passes in {statuses.count('pass')} of {len(readings)}. {evidence}"
        # A gate that could not be checked stays shut, whatever is allowed.
        unchecked = all(reading.figure.value is None for reading in readings) or any(
            _unchecked(reading, requirement) for reading in readings
        )
        if (skipped := self.candidate.unanswered) and status != "fail":
            status, unchecked = "inconclusive", True
            evidence = (
                f"{self.candidate.name} lacks {counted(skipped, 'row')} (absent, or with a blank), "
                f"which could hide its errors. On the rest: {evidence}"
            )
        allowed = status == "inconclusive" and requirement.allow_inconclusive and not unchecked
        blocks = status != "pass" and not allowed
        return Judgement(metric.name, status, blocks, self._demand(requirement, metric), evidence)

    def _demand(self, requirement: Requirement, metric: Metric) -> str:
        bounds = {"at least": requirement.min, "at most": requirement.max}
        limit = " and ".join(
            f"{word} {own:.12g}" for word, own in bounds.items() if own is not None
        )
        if drop := requirement.max_drop:
            points = f"{drop * 100:.12g} point{'' if drop == 0.01 else 's'}"
            amount = points if phrases.in_points(metric) else f"{drop:.12g}"
            limit = f"at most {amount} worse than {self.baseline}"
        elif drop == 0:
            limit = f"no worse than {self.baseline}"
        where = f" in every {requirement.slice}" if requirement.slice else ""
        return f"{metric.label} {limit}{where}"

    def _readings(self, requirement: Requirement, metric: Metric) -> list[Reading]:
        name, standings = self.candidate.name, self.standings
        model = next((model for model in standings.models if model.name == name), None)
        relative, baseline = requirement.max_drop is not None, standings.baseline
        if model is None or (relative and baseline is None):
            whose = self.baseline if model else name
            return [
                Reading(Estimate(None), f"{whose} has only reported figures, with no interval.")
            ]
        if relative and baseline and model.same_outputs(baseline):
            ours, theirs = (own.estimate(metric).value for own in (model, baseline))
            if ours is not None and ours == theirs:
                return [Reading(Estimate(0, 0, 0), f"Its outputs are those of {self.baseline}.")]
        if requirement.slice is None:
            if relative and baseline:
                return [
                    self._change("It", metric, standings.judge.compare(model, baseline, metric))
                ]
            return [self._value("It", metric, model.estimate(metric))]
        readings = []
        for part in self.slices:
            if part.column == requirement.slice and not part.gathers:
                where = f"For {quote(part.value)} it"
                reading = (
                    self._change(where, metric, part.comparison(name, metric.name))
                    if relative
                    else self._value(where, metric, part.metrics.get(name, {}).get(metric.name))
                )
                readings.append(replace(reading, too_small=part.too_small))
        return readings

    def _value(self, subject: str, metric: Metric, estimate: Estimate | None) -> Reading:
        estimate = estimate or Estimate(None, reason="the model has no such rows")
        text = phrases.with_interval(metric, estimate, self.config.confidence_level)
        return Reading(estimate, _sentence(subject, text, estimate))

    def _change(self, subject: str, metric: Metric, comparison: Comparison | None) -> Reading:
        if comparison is None or comparison.gain.value is None:
            return self._value(subject, metric, comparison.gain if comparison else None)
        text = phrases.compared(metric, comparison.gain, self.config.confidence_level)
        return Reading(comparison.gain, _sentence(subject, text, comparison.gain))


def _sentence(subject: str, text: str, estimate: Estimate) -> str:
    return f"{subject} is {text}{f': {estimate.reason}' if estimate.reason else ''}."
