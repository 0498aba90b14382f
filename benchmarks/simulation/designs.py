"""Verdicts, intervals and warnings where rows depend on each other, through `reportgen.compare`."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from numpy.random import Generator

import reportgen
from benchmarks.simulation import dependent_rows as rows
from benchmarks.simulation.scoring import FOR_THE_RECORD, RARE, Answers, Question, Target, Trial

FALSE_WINNERS, POWER, COVERS = Target(high=0.08), Target(low=0.8), Target(low=0.92)
NARROW_INTERVALS = {"few-examples", "heavy-tails", "outliers-dominate", "rows-dependent"}


def _covers(estimate: dict[str, Any], truth: float) -> bool:
    return estimate["low"] is not None and estimate["low"] <= truth <= estimate["high"]


@dataclass(frozen=True)
class Outcome:
    """What one report said."""

    winner: str | None
    findings: set[str]
    covered: dict[str, bool]

    @staticmethod
    def of(experiment: rows.Experiment, generator: Generator, **keys: Any) -> "Outcome":
        tables = [list(map(pa.table, seeds)) for seeds in experiment.draw(generator)]
        entries = [{"runs": seeds} if seeds[1:] else seeds[0] for seeds in tables]
        metric, (of_a, of_b) = experiment.metric, experiment.truth
        models = dict(zip("ab", entries, strict=True))
        result = reportgen.compare(models, metrics=[metric], **keys).to_dict()
        verdict, (gap, *_) = result["verdict"], result["comparisons"]
        return Outcome(
            verdict["leader"] if verdict["outcome"] in ("winner", "trade-off") else None,
            {finding["code"] for finding in result["findings"]},
            {
                "alone": _covers(result["models"][1]["metrics"][metric], of_b),
                "difference": _covers(gap, of_b - of_a),
            },
        )


@dataclass(frozen=True)
class Declared:
    """The config names the design. Where the models differ, the second is the better."""

    experiment: rows.Experiment
    columns: dict[str, str] = field(default_factory=dict)

    def __call__(self, generator: Generator) -> Answers:
        outcome = Outcome.of(self.experiment, generator, columns=self.columns)
        row, warned = f"`{self.experiment.metric}`", bool(outcome.findings & NARROW_INTERVALS)
        if len(set(self.experiment.truth)) == 1:
            yield Question(row, "false winner", FALSE_WINNERS), outcome.winner is not None
        else:
            yield Question(row, "power", POWER), outcome.winner == "b"
        for name, covered in outcome.covered.items():
            yield Question(row, name, FOR_THE_RECORD), covered
            yield Question(row, f"{name}, or a warning", COVERS), covered or warned
        yield Question(row, "warning", FOR_THE_RECORD), warned


@dataclass(frozen=True)
class Undeclared:
    """The models are equal, and the config says nothing of the design."""

    experiment: rows.Experiment
    unwarned: Target = FALSE_WINNERS
    raised: Target = FOR_THE_RECORD

    def __call__(self, generator: Generator) -> Answers:
        outcome, row = Outcome.of(self.experiment, generator), f"`{self.experiment.metric}`"
        named, warned = outcome.winner is not None, "rows-dependent" in outcome.findings
        yield Question(row, "false winner", FOR_THE_RECORD), named
        yield Question(row, "with no warning", self.unwarned), named and not warned
        yield Question(row, "`rows-dependent`", self.raised), warned


FOLDS, TIME, GROUP = {"fold": "fold"}, {"time": "date"}, {"group": "patient"}
REPEATS, TIME_AND_GROUP = FOLDS | {"repeat": "repeat"}, TIME | {"group": "store"}
SHOCKS, SHOCKS_AND_BIASES = rows.Stores((3, 0, 4)), rows.Stores((3, 3, 4))
UNDECLARED_GROUPS = Target(high=0.12)

DESIGN_CASES: dict[str, Trial] = {
    "design-folds": Declared(rows.CrossValidation(1, ("id", "fold")), FOLDS),
    "design-repeats-6": Declared(rows.CrossValidatedClasses(6), REPEATS),
    "design-repeats-10": Declared(rows.CrossValidatedClasses(10), REPEATS),
    "design-time-0.5": Declared(rows.Forecasts(0.5), TIME),
    "design-time-0.85": Declared(rows.Forecasts(0.85), TIME),
    "design-time-power": Declared(rows.Forecasts(0.85, 500, (5, 3)), TIME),
    "design-stores": Declared(SHOCKS, TIME),
    "design-stores-grouped": Declared(SHOCKS_AND_BIASES, TIME_AND_GROUP),
    "design-groups": Declared(rows.Patients((12, 15)), GROUP),
    "design-groups-power": Declared(rows.Patients((12, 15), (0.8, 0.95)), GROUP),
    "design-seeds-2": Declared(rows.Seeds(2)),
    "design-heavy-tails": Declared(rows.IndependentAmounts(200, freedom=4)),
    "undeclared-repeats-6": Undeclared(rows.CrossValidation(6, ("fold",))),
    "undeclared-repeats-10": Undeclared(rows.CrossValidatedClasses(10, ("id",))),
    "undeclared-repeats-no-ids": Undeclared(rows.CrossValidatedClasses(6, ("fold",))),
    "undeclared-time-0.5": Undeclared(rows.Forecasts(0.5)),
    "undeclared-time-0.85": Undeclared(rows.Forecasts(0.85)),
    "undeclared-stores": Undeclared(SHOCKS),
    "undeclared-groups-20": Undeclared(
        rows.Patients((20, 25), median_size=20, within=0.05), UNDECLARED_GROUPS
    ),
    "undeclared-groups-100": Undeclared(
        rows.Patients((100, 100), median_size=5), UNDECLARED_GROUPS
    ),
    "undeclared-nothing-scores": Undeclared(rows.IndependentScores(), raised=RARE),
    "undeclared-nothing-amounts": Undeclared(rows.IndependentAmounts(), raised=RARE),
}
