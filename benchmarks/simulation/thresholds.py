"""Figures at a tuned threshold, and safe thresholds, against exact values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from benchmarks.simulation.coverage import covers
from benchmarks.simulation.populations import Binary
from benchmarks.simulation.product import evaluated
from benchmarks.simulation.scoring import COVERS, FOR_THE_RECORD, RARE, Answers, Question, Target
from reportgen.arrays import Array
from reportgen.tasks.binary.model import BinaryModel

COSTS = {"false_negative": 5, "false_positive": 1}
THRESHOLDS = expit(np.linspace(-8, 8, 160_001))
# An interval that carries the noise of tuning may be wider than one fixed threshold needs.
COVERS_AT_LEAST = Target(low=COVERS.low)


def exact(population: Binary, skill: float, threshold: float | Array) -> dict[str, Array]:
    tp, fp, fn, tn = population.cells(skill, threshold)
    with np.errstate(invalid="ignore"):
        precision = tp / (tp + fp)
    return {
        "recall": tp / (tp + fn),
        "precision": precision,
        "specificity": tn / (tn + fp),
        "accuracy": tp + tn,
        "f1": 2 * tp / (2 * tp + fp + fn),
        "mcc": (tp * tn - fp * fn)
        / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn) + 1e-300),
        "expected_cost": COSTS["false_negative"] * fn + COSTS["false_positive"] * fp,
    }


def _threshold(model: BinaryModel) -> float:
    (point,) = model.points.values()
    assert point.threshold
    return point.threshold.value


@dataclass(frozen=True)
class TunedCoverage:
    """There are two truths: at the population's ideal threshold, and at the one chosen."""

    population: Binary
    skills: tuple[float, float]
    keys: dict[str, Any]
    on_validation: bool

    @cached_property
    def at_ideal(self) -> list[dict[str, Array]]:
        return [exact(self.population, skill, self._ideal(skill)) for skill in self.skills]

    def _ideal(self, skill: float) -> float:
        figures = exact(self.population, skill, THRESHOLDS)
        if "costs" in self.keys:
            return THRESHOLDS[figures["expected_cost"].argmin()]
        ((name, target),) = self.keys["threshold_for"].items()
        return THRESHOLDS[np.nanargmin(np.abs(figures[name] - target))]

    def __call__(self, generator: Generator) -> Answers:
        population, skills = self.population, list(self.skills)
        tested = population.draw(generator, skills)
        validation = population.draw(generator, skills) if self.on_validation else None
        leaderboard = evaluated(population, tested, validation, **self.keys).leaderboard
        worse, better = leaderboard.models
        at_chosen = [
            exact(population, skill, _threshold(model))
            for skill, model in zip(skills, leaderboard.models, strict=True)
        ]
        for name in at_chosen[0]:
            if name == "expected_cost" and "costs" not in self.keys:
                continue
            metric, row = population.metric(name), f"`{name}`"
            alone = better.estimate(metric)
            gap = leaderboard.comparator.compare(better, worse, metric).difference
            truths = [("chosen", at_chosen, COVERS_AT_LEAST)]
            # At the ideal threshold the targeted metric is the target: there is nothing to learn.
            if name not in self.keys.get("threshold_for", ()):
                truths.insert(0, ("ideal", self.at_ideal, COVERS))
            for where, (of_worse, of_better), target in truths:
                true_gap = of_better[name] - of_worse[name]
                yield Question(row, f"alone, {where}", target), covers(alone, of_better[name])
                yield Question(row, f"difference, {where}", target), covers(gap, true_gap)


@dataclass(frozen=True)
class SafeThresholds:
    """Each design is a population, a model's skill, a metric and its target."""

    designs: tuple[tuple[Binary, float, str, float], ...]

    def __call__(self, generator: Generator) -> Answers:
        for population, skill, name, target in self.designs:
            drawn = population.draw(generator, [skill])
            case = evaluated(population, drawn, threshold_for={name: target})
            (point,) = case.leaderboard.models[0].points.values()
            safe_is_short, plain_is_short = (
                bool(threshold and exact(population, skill, threshold.value)[name] < target)
                for threshold in (point.safe, point.threshold)
            )
            row = f"{name} {target}, {population.rows * population.prevalence:.0f} positives"
            yield Question(row, "safe falls short", RARE), safe_is_short
            yield Question(row, "safe is given", FOR_THE_RECORD), point.safe is not None
            yield Question(row, "plain falls short", FOR_THE_RECORD), plain_is_short
