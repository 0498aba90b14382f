"""Coverage and false winners for top-k accuracy, ordered classes, prices and abstaining."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, softmax

from benchmarks.simulation.coverage import covers
from benchmarks.simulation.populations import Drawn, Multiclass, Skill
from benchmarks.simulation.product import evaluated
from benchmarks.simulation.scoring import FOR_THE_RECORD, Answers, Question, Target, Trial
from reportgen.arrays import Array
from reportgen.data import Outputs
from reportgen.evaluation.measuring import value_of
from reportgen.tasks.multiclass.classes import ManyClasses

# The rule of three may make these intervals too wide, but they must not be too narrow.
COVERS, RARE = Target(low=0.92), Target(high=0.06)
CENSUS_ROWS = 1_000_000
SKILLS = (1.5, 2.0)
ORDINAL = ("linear_kappa", "quadratic_kappa", "mae")
TOP_K = ("top1_accuracy", "top3_accuracy")
OF_ABSTAINING = ("expected_cost", "answered", "answered_error_rate")
TRIAGE = ((0, 1, 1, 1), (1, 0, 1, 1), (10, 4, 0, 1), (100, 50, 10, 0))


@dataclass(frozen=True, kw_only=True)
class Ranked(Multiclass):
    # Scores in steps of this size tie, as a few neighbours' votes do.
    step: float = 0

    def _outputs(self, actual: Array, noise: Array, skill: Skill) -> Outputs:
        outputs = super()._outputs(actual, noise, skill)
        if not self.step:
            return outputs
        return outputs.having(scores=(outputs["scores"] / self.step).round())


@dataclass(frozen=True, kw_only=True)
class Graded(Multiclass):
    """A model sees the actual grade through noise. On a share of rows it sees only noise."""

    blunders: float = 0
    prices: tuple[tuple[float, ...], ...] = ()
    abstain: float = 0
    cheapest: bool = True

    @cached_property
    def setting(self) -> ManyClasses:
        count, extra = len(self.shares), bool(self.abstain)
        prices = None
        if self.prices:
            prices = np.pad(np.array(self.prices, float), (0, +extra), constant_values=self.abstain)
        return ManyClasses(
            tuple(map(str, range(count + extra))),
            None,
            unknown=(count,) * extra,
            abstain=count if extra else None,
            scale=np.arange(count, dtype=float),
            prices=prices,
        )

    def _outputs(self, actual: Array, noise: Array, skill: Skill) -> Outputs:
        count = len(self.shares)
        blind = ndtr(noise[:, 1]) < self.blunders
        seen = np.where(blind, ndtr(noise[:, 2]) * count - 0.5, actual + noise[:, 0] / skill)
        gaps = (seen[:, None] - np.arange(count)) * skill
        scores = softmax(np.log(self.shares) - gaps**2 / 2, axis=1)
        if not (self.prices and self.cheapest):
            return Outputs({"predicted": scores.argmax(axis=1)})
        scores = np.pad(scores, ((0, 0), (0, self.setting.width - count)))
        return Outputs({"predicted": self.setting.cheapest(scores, list(range(count)))})


@dataclass(frozen=True)
class CoverageAndWinners:
    """Two equal models, and a better one."""

    population: Multiclass
    names: tuple[str, ...]

    @cached_property
    def truth(self) -> dict[str, list[float]]:
        census = replace(self.population, rows=CENSUS_ROWS)
        drawn = census.draw(np.random.default_rng(0), list(SKILLS))
        metrics = list(map(census.metric, self.names))
        models = evaluated(census, drawn, needs=metrics).models
        return {k.name: [value_of(model.first, k).value for model in models] for k in metrics}

    def __call__(self, generator: Generator) -> Answers:
        metrics = list(map(self.population.metric, self.names))
        drawn = self.population.draw(generator, [SKILLS[0], *SKILLS])
        case = evaluated(self.population, drawn, needs=metrics)
        (usual, equal, better), compare = case.models, case.new_comparator(0.95).compare
        for metric in metrics:
            row, (of_usual, of_better) = f"`{metric.name}`", self.truth[metric.name]
            gap = compare(better, usual, metric)
            yield Question(row, "alone", COVERS), covers(better.estimate(metric), of_better)
            yield Question(row, "difference", COVERS), covers(gap.difference, of_better - of_usual)
            yield Question(row, "false winner", RARE), compare(equal, usual, metric).differs
            yield Question(row, "real winner", FOR_THE_RECORD), gap.clear_gain > 0


@dataclass(frozen=True)
class BoldAndTimid:
    """Equal costs: one model makes the dearest error rarely, the other a cheap one often."""

    dear_errors: float

    def __call__(self, generator: Generator) -> Answers:
        population = replace(PRICED, rows=10_000)
        rows, metric = population.draw(generator, [1])[0].rows, population.metric("expected_cost")
        drawn = []
        for actual, predicted in ((3, 0), (0, 1)):
            errors = self.dear_errors * TRIAGE[3][0] / TRIAGE[actual][predicted]
            chance = errors / (rows.size * population.shares[actual])
            errs = (rows.actual == actual) & (generator.random(rows.size) < chance)
            labels = np.where(errs, predicted, rows.actual)
            drawn.append(Drawn(rows, Outputs({"predicted": labels})))
        case = evaluated(population, drawn, needs=[metric])
        gap = case.new_comparator(0.95).compare(case.models[0], case.models[1], metric)
        yield Question("`expected_cost`", "false winner", RARE), gap.differs


TEN = Ranked(rows=300, shares=(0.1,) * 10)
GRADES = Graded(rows=300, shares=(0.3, 0.3, 0.2, 0.15, 0.05))
PRICED = Graded(rows=500, shares=(0.4, 0.35, 0.17, 0.08), prices=TRIAGE)
MULTICLASS_CASES: dict[str, Trial] = {
    f"classes-{name}": CoverageAndWinners(population, names)
    for name, population, names in (
        ("top-k", TEN, TOP_K),
        ("top-k-ties", replace(TEN, step=0.2), TOP_K),
        ("top-k-weights", replace(TEN, weighted=True), TOP_K),
        ("ordered", GRADES, ORDINAL),
        ("ordered-blunders", replace(GRADES, shares=(0.1,) * 10, blunders=0.02), ORDINAL),
        ("ordered-groups", replace(GRADES, rows=500, group_size=10), ORDINAL),
        ("priced", PRICED, ("expected_cost",)),
        ("priced-large", replace(PRICED, rows=5000), ("expected_cost",)),
        ("priced-labels", replace(PRICED, cheapest=False, blunders=0.05), ("expected_cost",)),
        ("abstain", replace(PRICED, abstain=0.6), OF_ABSTAINING),
        ("abstain-groups", replace(PRICED, abstain=0.6, group_size=10), OF_ABSTAINING),
    )
}
MULTICLASS_CASES |= {f"classes-bold-{errors}": BoldAndTimid(errors) for errors in (4, 8, 16, 30)}
