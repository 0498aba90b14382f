"""How often an interval holds the population's value."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from benchmarks.simulation.populations import Population
from benchmarks.simulation.product import evaluated
from benchmarks.simulation.scoring import COVERS, FOR_THE_RECORD, Answers, Question
from reportgen.evaluation.leaderboard import Leaderboard
from reportgen.evaluation.measuring import value_of
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import AVERAGES, Metric
from reportgen.tasks.registry import TASKS
from reportgen.tasks.regression.checks import outliers_dominate

# A trial's sample has 50 times this one's standard error, or more.
ROWS_PER_ROW = 2500
AVERAGED = ("precision", "recall", "f1", "roc_auc", "average_precision")


def covers(estimate: Estimate, truth: float) -> bool:
    """An interval that was withheld counts as a miss."""
    if estimate.low is None or estimate.high is None:
        return False
    return estimate.low - 1e-12 <= truth <= estimate.high + 1e-12


@dataclass(frozen=True)
class Coverage:
    """Every metric of the better of two models, and its difference from the other's."""

    population: Population
    skills: tuple[float, float]
    paired: bool = True
    exempt: tuple[str, ...] = ()

    @cached_property
    def metrics(self) -> list[Metric]:
        every = TASKS[self.population.task].metrics.by_name
        names = [name for name, metric in every.items() if metric.interval != "none"]
        names = [name for name in names if not every[name].uses_quantiles]
        if self.population.task == "multiclass":
            # Averaged over k classes, the share that is selected is always 1 / k.
            names = [n for n in names if n != "selection_rate" and not every[n].needs_key]
            names += [f"{name}_{how}" for name in AVERAGED for how in AVERAGES if how != "macro"]
        return list(map(self.population.metric, names))

    @cached_property
    def truth(self) -> dict[str, list[float]]:
        census = replace(self.population, rows=self.population.rows * ROWS_PER_ROW)
        drawn = census.draw(np.random.default_rng(0), list(self.skills))
        models = evaluated(census, drawn, needs=self.metrics).leaderboard.models
        return {k.name: [value_of(m.first, k).value for m in models] for k in self.metrics}

    def __call__(self, generator: Generator) -> Answers:
        population, skills = self.population, list(self.skills)
        if self.paired:
            drawn = population.draw(generator, skills)
        else:
            drawn = [population.draw(generator, [skill])[0] for skill in skills]
        regression = population.task == "regression"
        needs = [*self.metrics, *outliers_dominate.needs * regression]
        case = evaluated(population, drawn, needs=needs)
        for metric in self.metrics:
            yield from self._of_metric(case.leaderboard, metric)
        if regression:
            warned = any(
                found.model == case.leaderboard.models[1].name
                for found in outliers_dominate.find(case, None)
            )
            yield Question("`outliers-dominate` raised", "alone", FOR_THE_RECORD), warned
            rmse = case.leaderboard.models[1].estimate(population.metric("rmse"))
            safe = warned or covers(rmse, self.truth["rmse"][1])
            yield Question("`rmse` covered, or that raised", "alone", FOR_THE_RECORD), safe

    def _of_metric(self, leaderboard: Leaderboard, metric: Metric) -> Answers:
        (worse, better), (of_worse, of_better) = leaderboard.models, self.truth[metric.name]
        row, target = f"`{metric.name}`", FOR_THE_RECORD if metric.name in self.exempt else COVERS
        gap = leaderboard.comparator.compare(better, worse, metric).difference
        yield Question(row, "alone", target), covers(better.estimate(metric), of_better)
        yield Question(row, "difference", target), covers(gap, of_better - of_worse)
