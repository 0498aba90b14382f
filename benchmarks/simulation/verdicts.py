"""How often a verdict names a winner among equals, and how often it finds a real one."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from benchmarks.simulation.populations import Drawn, Population, Regression
from benchmarks.simulation.product import among, evaluated
from benchmarks.simulation.scoring import FOR_THE_RECORD, RARE, Answers, Question
from reportgen.data import Chunk, Design, Outputs
from reportgen.evaluation.leaderboard import Leaderboard, MetricChoice

FIELDS = (2, 4, 10)
EQUALS = max(FIELDS)


def _judged(leaderboard: Leaderboard) -> Answers:
    """The last model is the better one. All before it are equal."""
    row = f"`{leaderboard.choice.deciding.name}`"
    for size in FIELDS:
        named = among(leaderboard, list(range(size))).outcome in ("winner", "trade-off")
        yield Question(row, f"false winner of {size}", RARE), named
    for size in FIELDS:
        found = among(leaderboard, [*range(size - 1), EQUALS]).best == leaderboard.models[-1:]
        yield Question(row, f"real winner of {size}", FOR_THE_RECORD), found


def _deciding_by(leaderboard: Leaderboard, population: Population, name: str) -> Leaderboard:
    metric = population.metric(name)
    guard = population.metric(metric.guard) if metric.guard else None
    return replace(leaderboard, choice=MetricChoice(metric, guard, (metric,)))


@dataclass(frozen=True)
class Winners:
    population: Population
    skills: tuple[float, float]
    deciding: tuple[str, ...]
    keys: dict[str, Any] = field(default_factory=dict)
    on_validation: bool = False
    seeds: int = 1
    first_has_one_seed: bool = False

    def __call__(self, generator: Generator) -> Answers:
        population, (usual, better) = self.population, self.skills
        skills = [usual] * EQUALS + [better]
        tested = population.draw_runs(generator, skills, self.seeds)
        if self.first_has_one_seed:
            del tested[0][1:]
        validation = population.draw(generator, skills) if self.on_validation else None
        needs = map(population.metric, self.deciding)
        leaderboard = evaluated(population, tested, validation, needs, **self.keys).leaderboard
        for name in self.deciding:
            yield from _judged(_deciding_by(leaderboard, population, name))


@dataclass(frozen=True)
class FoldWinners:
    """Least squares, really trained in each fold. Each recipe sees its own three predictors."""

    rows: int
    folds: int
    skills: tuple[float, float]

    def __call__(self, generator: Generator) -> Answers:
        actual, keys = generator.standard_normal(self.rows), np.arange(self.rows)
        design = Design(folds=tuple(map(str, range(self.folds))))
        rows = Chunk(keys, {"actual": actual}, attributes={"fold": keys % self.folds})
        usual, better = self.skills
        models = [
            Drawn(rows, self._out_of_fold(generator, rows, skill))
            for skill in [usual] * EQUALS + [better]
        ]
        yield from _judged(evaluated(Regression(rows=self.rows), models, design=design).leaderboard)

    def _out_of_fold(self, generator: Generator, rows: Chunk, skill: float) -> Outputs:
        predictors = skill * rows.actual[:, None] + generator.standard_normal((self.rows, 3))
        predicted = np.empty(self.rows)
        for fold in range(self.folds):
            held_out = rows.keys % self.folds == fold
            slopes = np.linalg.lstsq(predictors[~held_out], rows.actual[~held_out])[0]
            predicted[held_out] = predictors[held_out] @ slopes
        return Outputs({"predicted": predicted})
