"""Result tables of two models, with the true value of the metric for each."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.special import ndtr, ndtri

from reportgen.arrays import Array

Table = dict[str, Array]
FIRST_DAY = np.datetime64("2023-01-02")
PREDICTORS = 3


class Experiment(Protocol):
    """`draw` gives each of two models a table for each of its seeds."""

    metric: ClassVar[str]

    @property
    def truth(self) -> tuple[float, float]: ...

    def draw(self, generator: Generator) -> list[list[Table]]: ...


def autoregressive(generator: Generator, correlation: float, periods: int) -> Array:
    """A stationary AR(1) series of variance 1."""
    shocks = generator.standard_normal(periods)
    shocks[1:] *= math.sqrt(1 - correlation**2)
    return np.asarray(lfilter([1], [1, -correlation], shocks))


@dataclass(frozen=True)
class CrossValidation:
    """Least squares, really trained in five folds. Each recipe sees its own three predictors."""

    metric: ClassVar = "mse"
    # That of a predictor about the actual value.
    noise: ClassVar = 1
    repeats: int
    # Which of `id`, `repeat` and `fold` the files have.
    columns: tuple[str, ...] = ("id", "repeat", "fold")
    rows: int = 100

    @property
    def truth(self) -> tuple[float, float]:
        """The expected error of least squares with normal predictors, fitted on four folds."""
        error = (1 + PREDICTORS / (0.8 * self.rows - PREDICTORS - 1)) / (1 + PREDICTORS)
        return error, error

    def draw(self, generator: Generator) -> list[list[Table]]:
        actual = self._actual(generator)
        orders = [generator.permutation(self.rows) for _ in range(self.repeats)]
        held_out = np.reshape(orders, (5 * self.repeats, -1))
        repeat, fold = np.divmod(np.arange(held_out.size) // held_out.shape[1], 5)
        known = {"id": held_out.ravel(), "repeat": repeat, "fold": fold}
        shared = {name: known[name] for name in self.columns} | {"y_true": actual[known["id"]]}
        return [[shared | {"y_pred": self._fit(generator, actual, held_out)}] for _ in range(2)]

    def _actual(self, generator: Generator) -> Array:
        return generator.standard_normal(self.rows)

    def _fit(self, generator: Generator, actual: Array, held_out: Array) -> Array:
        every = actual[:, None] + generator.normal(0, self.noise, (self.rows, PREDICTORS))
        tested = every[held_out]
        squares = every.T @ every - tested.transpose(0, 2, 1) @ tested
        products = every.T @ actual - np.einsum("frp,fr->fp", tested, actual[held_out])
        return np.ravel(tested @ np.linalg.solve(squares, products[..., None]))


@dataclass(frozen=True)
class CrossValidatedClasses(CrossValidation):
    """The classes are −1 and 1, and the fit's sign is the label."""

    metric: ClassVar = "accuracy"
    noise: ClassVar = 2

    @cached_property
    def truth(self) -> tuple[float, float]:
        """The mean, over many training sets, of the exact accuracy of the slopes fitted to each."""
        generator, shape = np.random.default_rng(0), (20_000, self.rows * 4 // 5, 1)
        actual = generator.choice([-1, 1], shape)
        seen = (actual + generator.normal(0, self.noise, (*shape[:2], PREDICTORS))).swapaxes(1, 2)
        slopes = np.linalg.solve(seen @ seen.swapaxes(1, 2), seen @ actual)
        accuracy = float(ndtr(slopes.sum(1) / np.linalg.norm(slopes, axis=1) / self.noise).mean())
        return accuracy, accuracy

    def _actual(self, generator: Generator) -> Array:
        return generator.choice([-1, 1], self.rows)

    def _fit(self, generator: Generator, actual: Array, held_out: Array) -> Array:
        return np.where(super()._fit(generator, actual, held_out) > 0, 1, -1)


@dataclass(frozen=True)
class Forecasts:
    """One daily series. Each model's errors are AR(1), of the given size."""

    metric: ClassVar = "rmse"
    correlation: float
    days: int = 365
    truth: tuple[float, float] = (4, 4)

    def draw(self, generator: Generator) -> list[list[Table]]:
        day = np.arange(self.days)
        actual = 100 + 30 * np.sin(day * 2 * np.pi / 7) + generator.normal(0, 5, self.days)
        errors = [s * autoregressive(generator, self.correlation, self.days) for s in self.truth]
        shared = {"date": FIRST_DAY + day, "y_true": actual}
        return [[shared | {"y_pred": actual + error}] for error in errors]


@dataclass(frozen=True)
class Stores:
    """Weekly sales. An error is the sum of a week's shock, AR(1) 0.5, a store's bias, and noise."""

    metric: ClassVar = "rmse"
    # The standard deviations of those three.
    parts: tuple[float, float, float]
    stores: int = 20
    weeks: int = 52

    @property
    def truth(self) -> tuple[float, float]:
        return math.hypot(*self.parts), math.hypot(*self.parts)

    def draw(self, generator: Generator) -> list[list[Table]]:
        store, week = np.divmod(np.arange(self.stores * self.weeks), self.weeks)
        actual = generator.normal(100, 30, len(week))
        shared = {"store": store, "date": FIRST_DAY + 7 * week, "y_true": actual}
        return [[shared | {"y_pred": actual + self._errors(generator, store, week)}] for _ in "ab"]

    def _errors(self, generator: Generator, store: Array, week: Array) -> Array:
        shock = autoregressive(generator, 0.5, self.weeks)[week]
        bias = generator.standard_normal(self.stores)[store]
        return np.dot(self.parts, [shock, bias, generator.standard_normal(len(week))])


def _labelled(actual: Array, right: Array) -> Table:
    return {"y_true": actual, "y_pred": np.where(right, actual, 1 - actual)}


@dataclass(frozen=True)
class Patients:
    """Groups of lognormal size. Each model is lucky with some, and unlucky with others."""

    metric: ClassVar = "accuracy"
    # The fewest and the most.
    groups: tuple[int, int]
    truth: tuple[float, float] = (0.8, 0.8)
    median_size: int = 40
    # The share of the variance of a model's latent error that a group's rows have in common.
    within: float = 0.1

    def draw(self, generator: Generator) -> list[list[Table]]:
        groups = generator.integers(*self.groups, endpoint=True)
        sizes = np.ceil(self.median_size * generator.lognormal(0, 0.8, groups)).astype(int)
        patient = np.arange(groups).repeat(sizes)
        actual, tables = generator.integers(2, size=len(patient)), []
        for accuracy in self.truth:
            luck = generator.normal(0, math.sqrt(self.within), groups)[patient]
            latent = generator.normal(luck, math.sqrt(1 - self.within))
            tables.append([{"patient": patient} | _labelled(actual, latent < ndtri(accuracy))])
        return tables


@dataclass(frozen=True)
class Seeds:
    """A recipe's accuracy varies from one seed to the next by more than these rows' noise."""

    metric: ClassVar = "accuracy"
    seeds: int
    rows: int = 1000
    truth: tuple[float, float] = (0.8, 0.8)

    def draw(self, generator: Generator) -> list[list[Table]]:
        actual, hardness = generator.integers(2, size=self.rows), generator.random(self.rows)
        accuracies = generator.normal(self.truth, 0.02, (self.seeds, 2)).T
        return [[_labelled(actual, hardness < each) for each in model] for model in accuracies]


@dataclass(frozen=True)
class IndependentRows:
    """The columns beside the results have no bearing on the errors, however the file is sorted."""

    rows: int = 400

    def idle_columns(self, generator: Generator) -> Table:
        day, user, city, age = (generator.integers(n, size=self.rows) for n in (150, 60, 25, 50))
        return {
            "date": FIRST_DAY + day,
            "user_id": user,
            "city": np.char.add("city ", city.astype(str)),
            "age": 20 + age,
        }

    def arranged(self, generator: Generator, tables: list[Table]) -> list[list[Table]]:
        """Sorted by the actual value or by the first model's output, and numbered in that order."""
        order = np.argsort(list(tables[0].values())[generator.integers(2)], kind="stable")
        idle = self.idle_columns(generator) | {"id": np.arange(self.rows)}
        return [[idle | {name: own[order] for name, own in table.items()}] for table in tables]


@dataclass(frozen=True)
class IndependentScores(IndependentRows):
    metric: ClassVar = "roc_auc"
    truth: ClassVar = ((1 + math.erf(0.75)) / 2,) * 2

    def draw(self, generator: Generator) -> list[list[Table]]:
        actual = (generator.random(self.rows) < 0.3).astype(int)
        scores = 1 / (1 + np.exp(1 - generator.normal(1.5 * actual, size=(2, self.rows))))
        return self.arranged(generator, [{"y_true": actual, "y_score": own} for own in scores])


@dataclass(frozen=True)
class IndependentAmounts(IndependentRows):
    """Errors are normal or, given degrees of `freedom`, Student's t. Their variance is 1."""

    metric: ClassVar = "rmse"
    truth: ClassVar = (1, 1)
    freedom: float = 1e9

    def draw(self, generator: Generator) -> list[list[Table]]:
        actual = generator.normal(50, 10, self.rows)
        errors = generator.standard_t(self.freedom, (2, self.rows)) * (1 - 2 / self.freedom) ** 0.5
        return self.arranged(generator, [{"y_true": actual, "y_pred": actual + e} for e in errors])
