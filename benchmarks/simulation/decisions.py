"""`rows_needed`, the gate over slices and `may_be_best`, through the public API."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

import reportgen
from benchmarks.simulation.populations import Binary, Population, Regression, Skill
from benchmarks.simulation.scoring import FOR_THE_RECORD, RARE, Answers, Question, Target, Trial

ENOUGH, ALWAYS = Target(low=0.75), Target(low=1)


def compared(
    population: Population,
    skills: list[Skill],
    generator: Generator,
    metric: str,
    sites: int = 0,
    **keys: Any,
) -> dict[str, Any]:
    """The report on models of these skills, named m0, m1 and so on. Classifiers give labels."""
    site = {"site": np.arange(population.rows) % sites} if sites else {}
    models = {
        f"m{place}": pd.DataFrame(
            {"y_true": drawn.rows.actual, "y_pred": drawn.outputs["predicted"], **site}
        )
        for place, drawn in enumerate(population.draw(generator, skills))
    }
    return reportgen.compare(models, task=population.task, metrics=[metric], **keys).to_dict()


def true_value(population: Population, metric: str, skill: float) -> float:
    if not isinstance(population, Binary):
        return 10 / skill * math.hypot(1, 0.1)
    tp, fp, fn, tn = map(float, population.cells(skill, population.prevalence))
    return {"accuracy": tp + tn, "recall": tp / (tp + fn), "f1": 2 * tp / (2 * tp + fp + fn)}[
        metric
    ]


@dataclass(frozen=True)
class RowsToTell:
    """The candidate is better by exactly `matters`. An undecided test is made again, as told."""

    population: Population
    metric: str
    skills: tuple[float, float]

    def __call__(self, generator: Generator) -> Answers:
        old, new = (true_value(self.population, self.metric, skill) for skill in self.skills)

        def test(rows: int) -> dict[str, Any]:
            population, matters = replace(self.population, rows=rows), abs(new - old)
            return compared(population, list(self.skills), generator, self.metric, matters=matters)

        rows, name = test(self.population.rows)["decision"]["rows_needed"], f"`{self.metric}`"
        if rows:
            yield Question(name, "more than at hand", ALWAYS), rows > self.population.rows
            shown = "m1" in test(rows)["verdict"]["beats_baseline"]
            yield Question(name, "shows the gap", ENOUGH), shown


@dataclass(frozen=True)
class RowsToPass:
    """An equal candidate may drop a little. A gate that lacks rows is tried again, as told."""

    population: Population
    max_drop: float
    sites: int = 0

    def __call__(self, generator: Generator) -> Answers:
        where = {"slice": "site"} if self.sites else {}
        require = [{"metric": "recall", "max_drop": self.max_drop, **where}]

        def test(rows: int) -> dict[str, Any]:
            population = replace(self.population, rows=rows)
            return compared(population, [2, 2], generator, "recall", self.sites, require=require)

        name = f"{self.sites} slices" if self.sites else "all rows"
        if rows := test(self.population.rows)["requirements"][0]["rows_needed"]:
            yield Question(name, "more than at hand", ALWAYS), rows > self.population.rows
            yield Question(name, "passes", ENOUGH), not test(rows)["requirements"][0]["blocks"]


@dataclass(frozen=True)
class GateOverSlices:
    """An equal candidate, which may not drop in any of twenty slices."""

    population: Population
    metric: str

    def __call__(self, generator: Generator) -> Answers:
        require = [{"metric": self.metric, "max_drop": 0, "slice": "site"}]
        report = compared(self.population, [1.5, 1.5], generator, self.metric, 20, require=require)
        gaps = [c for part in report["slices"] for c in part["comparisons"]]
        sign = 1 if self.population.task == "regression" else -1
        lost = [c for c in gaps if c["metric"] == self.metric and sign * c["difference"] > 0]
        name = f"`{self.metric}`"
        yield Question(name, "`fail`", RARE), report["requirements"][0]["status"] == "fail"
        alone = any(c["p_value"] is not None and c["p_value"] < 0.05 for c in lost)
        yield Question(name, "uncorrected", FOR_THE_RECORD), alone


@dataclass(frozen=True)
class MayBeBest:
    """The last model is the best by a hair, which is the hardest case."""

    models: int

    def __call__(self, generator: Generator) -> Answers:
        skills: list[Skill] = [*[1.5] * (self.models - 1), 1.5001]
        population = Binary(rows=400, prevalence=0.5)
        decision = compared(population, skills, generator, "accuracy")["decision"]
        name, dropped = (
            f"{self.models} models",
            f"m{self.models - 1}" not in decision["may_be_best"],
        )
        yield Question(name, "the best is dropped", RARE), dropped
        yield Question(name, "`switch`", RARE), decision["action"] == "switch"


DECISION_CASES: dict[str, Trial] = {
    "rows-needed-accuracy": RowsToTell(Binary(rows=200, prevalence=0.5), "accuracy", (2, 2.25)),
    "rows-needed-recall": RowsToTell(Binary(rows=300, prevalence=0.2), "recall", (2, 2.4)),
    "rows-needed-f1": RowsToTell(Binary(rows=300, prevalence=0.2), "f1", (2, 2.2)),
    "rows-needed-rmse": RowsToTell(Regression(rows=100), "rmse", (1.5, 1.6)),
    "rows-needed-gate": RowsToPass(Binary(rows=400, prevalence=0.5), 0.03),
    "rows-needed-gate-slices": RowsToPass(Binary(rows=600, prevalence=0.5), 0.06, sites=3),
    "gate-slices-recall": GateOverSlices(Binary(rows=4000, prevalence=0.5), "recall"),
    "gate-slices-mae": GateOverSlices(Regression(rows=2000), "mae"),
    "may-be-best-3": MayBeBest(3),
    "may-be-best-12": MayBeBest(12),
    "may-be-best-40": MayBeBest(40),
}
