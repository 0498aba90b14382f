"""Populations from which test rows, and models' outputs on them, are drawn."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from scipy.special import expit, logit, ndtr, ndtri, softmax

from reportgen.arrays import Array
from reportgen.config.thresholds import Costs
from reportgen.data import Chunk, Design, Outputs, Setting
from reportgen.metrics.metric import Metric
from reportgen.tasks.binary.classes import TwoClasses
from reportgen.tasks.multiclass.classes import ManyClasses
from reportgen.tasks.registry import TASKS
from reportgen.tasks.regression.metrics import Amounts

# The share of a model's noise variance that all models have in common.
SHARED = 0.6
# The share of every source of variance that is common to the rows of a group.
WITHIN_GROUP = 0.5
WEIGHT_SPREAD = 0.7
SEED_SPREAD = 0.15

# One number a model, or one a row where a model is better on some rows than on others.
Skill = float | Array


@dataclass(frozen=True, eq=False)
class Drawn:
    """One run's outputs, and the rows that they are for."""

    rows: Chunk
    outputs: Outputs


@dataclass(frozen=True, kw_only=True)
class Population(ABC):
    task: ClassVar[str]
    rows: int
    group_size: int = 1
    weighted: bool = False

    @property
    @abstractmethod
    def setting(self) -> Setting: ...

    @abstractmethod
    def _actual(self, latent: Array) -> Array: ...

    @abstractmethod
    def _outputs(self, actual: Array, noise: Array, skill: Skill) -> Outputs: ...

    @property
    def design(self) -> Design:
        return Design(grouped=self.group_size > 1, weighted=self.weighted)

    def metric(self, name: str) -> Metric:
        return TASKS[self.task].metrics.find(name).resolved(self.setting)

    def draw(self, generator: Generator, skills: list[Skill]) -> list[Drawn]:
        """One model for each skill, all on the same rows."""
        return [runs[0] for runs in self.draw_runs(generator, skills, seeds=1)]

    def draw_runs(self, generator: Generator, skills: list[Skill], seeds: int) -> list[list[Drawn]]:
        actual = self._actual(self._normal(generator, columns=1))
        shared, keys = self._noise(generator), np.arange(self.rows)
        rows = Chunk(
            keys,
            {"actual": actual},
            weight=self._weight(generator, shared) if self.weighted else None,
            attributes={"group": keys // self.group_size} if self.group_size > 1 else {},
        )
        return [
            [
                Drawn(rows, self._outputs(actual, _mix(shared, own, SHARED), skill * luck))
                for own, luck in self._seeds(generator, seeds)
            ]
            for skill in skills
        ]

    def _seeds(self, generator: Generator, seeds: int) -> list[tuple[Array, float]]:
        """Each seed's own noise, half of which is its recipe's, and its luck in training."""
        recipe = self._noise(generator)
        if seeds == 1:
            return [(recipe, 1)]
        lucks = generator.lognormal(0, SEED_SPREAD, seeds)
        return [(_mix(recipe, self._noise(generator), 0.5), luck) for luck in lucks]

    def _weight(self, generator: Generator, shared: Array) -> Array:
        """Weights go with the noise, so that ignoring them gives the wrong value."""
        lean = shared.reshape(self.rows, -1)[:, 0]
        return np.exp(WEIGHT_SPREAD * _mix(lean, generator.standard_normal(self.rows), 0.1))

    def _noise(self, generator: Generator) -> Array:
        return self._normal(generator, columns=1)

    def _normal(self, generator: Generator, columns: int) -> Array:
        values = generator.standard_normal((self.rows, columns))
        if self.group_size > 1:
            of_group = generator.standard_normal((self.rows // self.group_size, columns))
            values = _mix(of_group.repeat(self.group_size, axis=0), values, WITHIN_GROUP)
        return values.squeeze()


def _mix(first: Array, second: Array, share: float) -> Array:
    return math.sqrt(share) * first + math.sqrt(1 - share) * second


@dataclass(frozen=True, kw_only=True)
class Binary(Population):
    """A model sees `skill * actual + noise`, and flags what lies nearer to the positives."""

    task = "binary"
    prevalence: float

    @property
    def setting(self) -> Setting:
        # With prices here and none in the config, cost is measured and no threshold is tuned.
        return TwoClasses(("0", "1"), 1, costs=Costs(false_negative=5, false_positive=1))

    def _actual(self, latent: Array) -> Array:
        return (latent < ndtri(self.prevalence)).astype(np.int8)

    def _outputs(self, actual: Array, noise: Array, skill: Skill) -> Outputs:
        evidence = skill * (skill * (actual - 0.5) + noise)
        scores = expit(evidence + logit(self.prevalence))
        return Outputs(
            {"predicted": (evidence > 0).astype(np.int8), "scores": scores}, probabilities=True
        )

    def cells(self, skill: float, threshold: float | Array) -> tuple[Array, Array, Array, Array]:
        """The exact shares of true positives, false positives, misses and true negatives."""
        cut = (logit(threshold) - logit(self.prevalence)) / skill
        caught = self.prevalence * ndtr(skill / 2 - cut)
        alarms = (1 - self.prevalence) * ndtr(-skill / 2 - cut)
        return caught, alarms, self.prevalence - caught, 1 - self.prevalence - alarms


@dataclass(frozen=True, kw_only=True)
class Multiclass(Population):
    """A model sees noise for each class, plus its skill for the actual one."""

    task = "multiclass"
    shares: tuple[float, ...]

    @property
    def setting(self) -> Setting:
        return ManyClasses(tuple(map(str, range(len(self.shares)))), None)

    def _actual(self, latent: Array) -> Array:
        return np.cumsum(self.shares)[:-1].searchsorted(ndtr(latent)).astype(np.int8)

    def _noise(self, generator: Generator) -> Array:
        return self._normal(generator, columns=len(self.shares))

    def _outputs(self, actual: Array, noise: Array, skill: Skill) -> Outputs:
        seen = noise + skill * np.eye(len(self.shares))[actual]
        scores = softmax(skill * seen + np.log(self.shares), axis=1)
        return Outputs(
            {"predicted": scores.argmax(axis=1).astype(np.int8), "scores": scores},
            probabilities=True,
        )


@dataclass(frozen=True, kw_only=True)
class Regression(Population):
    """The target is lognormal around 50. An error's size is 10 / skill, with a slight bias."""

    task = "regression"
    heavy_tails: bool = False

    @property
    def setting(self) -> Setting:
        return Amounts()

    def _actual(self, latent: Array) -> Array:
        return 50 * np.exp(0.25 * latent)

    def _outputs(self, actual: Array, noise: Array, skill: Skill) -> Outputs:
        if self.heavy_tails:
            # Tukey's h distribution: like Student's t on four degrees, it has no fourth moment.
            noise = noise * np.exp(0.25 * noise**2 / 2)
        return Outputs({"predicted": np.maximum(actual + 10 / skill * (noise + 0.1), 0)})
