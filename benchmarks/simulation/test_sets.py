"""Means over test sets, gaps between groups, and the search for slices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.random import Generator
from scipy.special import ndtri

from benchmarks.simulation.scoring import FOR_THE_RECORD, Answers, Question, Target, Trial
from benchmarks.simulation.tracking import SELDOM, assessed, right_or_wrong, table
from reportgen.arrays import Array
from reportgen.config.loading import make_config
from reportgen.evaluation.search import search
from reportgen.evaluation.test_sets.assessment import MeanAssessment
from reportgen.evaluation.test_sets.claims import claims
from reportgen.pipeline.test_sets import assess_mean
from reportgen.reading.test_sets.reader import read_test_sets
from reportgen.tasks.registry import TASKS, vocabulary

COVERS = Target(low=0.92)


def mean_of(files: list[Any], **keys: Any) -> MeanAssessment:
    models = [{"name": str(place), "file": file} for place, file in enumerate(files)]
    config = make_config({"models": models, **keys}, vocabulary())
    test_sets = read_test_sets(config, TASKS)
    return assess_mean(TASKS[next(iter(test_sets.values())).task], config, test_sets)


def _claims(mean: MeanAssessment, row: str, equal_everywhere: bool = True) -> Answers:
    found = mean[claims]
    assert found
    yield Question(row, "false claim on the mean", SELDOM), bool(found.on_average.clear_gain)
    if equal_everywhere:
        yield Question(row, "the sets disagree", SELDOM), found.disagree
        yield Question(row, "false claim on a new set", SELDOM), bool(found.new_set_sign)


@dataclass(frozen=True)
class Means:
    """Two models with the same mean accuracy. `apart` is their gap on each set."""

    rows: tuple[int, ...]
    apart: tuple[float, ...] = ()

    def __call__(self, generator: Generator) -> Answers:
        levels = np.linspace(0.7, 0.92, len(self.rows))
        files: list[list[pa.Table]] = [[], []]
        for place, (rows, level) in enumerate(zip(self.rows, levels, strict=True)):
            gap = self.apart[place] if self.apart else 0
            right = right_or_wrong(generator, np.array([level, level + gap]), np.zeros(rows))
            for own, answers in zip(files, right, strict=True):
                own.append(table(answers, np.arange(rows)).append_column("set", [[place] * rows]))
        keys = {"columns": {"test_set": "set"}, "metrics": ["accuracy"]}
        mean = mean_of(list(map(pa.concat_tables, files)), **keys)
        yield from _claims(mean, "accuracy", not self.apart)
        own = mean.models[0].estimate(mean.choice.deciding)
        covered = (own.low or 1) <= levels.mean() <= (own.high or 0)
        yield Question("accuracy", "a model's interval covers", COVERS), covered


def _targets(generator: Generator) -> Answers:
    """Three targets on different scales, whose errors are correlated 0.8."""
    actual, scales = generator.normal(size=(200, 3)) * 3, np.array([1000, 1, 0.01])

    def errors() -> Array:
        return 0.8**0.5 * generator.normal(size=(200, 1)) + 0.2**0.5 * generator.normal(
            size=(200, 3)
        )

    shared = errors()
    files = [(actual + shared + errors()) * scales for _ in range(2)]
    mean = mean_of(files, truth=actual * scales, metrics=["rmse"])
    yield from _claims(mean, "`rmse`", equal_everywhere=False)


@dataclass(frozen=True)
class Gaps:
    """Groups whose selection rates are just at both bounds."""

    rates: tuple[float, ...]
    rows: int

    def __call__(self, generator: Generator) -> Answers:
        group = np.repeat(np.arange(len(self.rates)), self.rows)
        flagged = generator.random(len(group)) < np.array(self.rates)[group]
        file = pa.table({"y_true": np.arange(len(group)) % 2, "y_pred": 1 * flagged, "g": group})
        low, high = min(self.rates), max(self.rates)
        bounds = {"max_gap": high - low, "min_ratio": low / high}
        rules = [{"metric": "selection_rate", "slice": "g", k: v} for k, v in bounds.items()]
        for key, judged in zip(
            bounds, assessed([{"file": file}], require=rules).judgements, strict=True
        ):
            for status in ("pass", "fail"):
                yield Question(f"`{key}`", f"false {status}", SELDOM), judged.status == status


@dataclass(frozen=True)
class Search:
    """Two models that are wrong on a tenth of the rows, with six numbers and two categories."""

    rows: int = 4000
    # The candidate's error in a 5% slice of two conditions.
    planted: float = 0
    # The share of positives follows a column, and the models err on different classes.
    prevalence: bool = False
    # Rows share their features and their luck within a `group`, or along `time`.
    linked_by: str | None = None

    def _noise(self, generator: Generator, columns: int) -> Array:
        if self.linked_by == "group":
            return np.repeat(generator.normal(size=(self.rows // 20, columns)), 20, axis=0)
        noise = generator.normal(size=(self.rows // 10 if self.linked_by else self.rows, columns))
        if self.linked_by == "time":
            for period in range(1, len(noise)):
                noise[period] = 0.85 * noise[period - 1] + (1 - 0.85**2) ** 0.5 * noise[period]
            return np.repeat(noise, 10, axis=0)
        return noise

    def __call__(self, generator: Generator) -> Answers:
        numbers = self._noise(generator, 8)
        columns: dict[str, Any] = {f"x{at}": numbers[:, at] for at in range(6)}
        for name, at in (("site", 6), ("kind", 7)):
            columns[name] = np.array(list("ABCDE"))[
                ndtri([0.2, 0.4, 0.6, 0.8]).searchsorted(numbers[:, at])
            ]
        inside = (numbers[:, 0] > ndtri(0.75)) & (columns["site"] == "B")
        actual = generator.random(self.rows) < (
            np.where(numbers[:, 0] > 0.5, 0.7, 0.15) if self.prevalence else 0.4
        )
        rates = [np.full(self.rows, 0.1), np.where(inside, self.planted or 0.1, 0.1)]
        if self.prevalence:
            rates = [np.where(actual, 0.2, 0.1), np.where(actual, 0.3, 0.05)]
        shared, keys = generator.normal(size=self.rows), {}
        if self.linked_by:
            columns["unit"] = np.arange(self.rows) // (20 if self.linked_by == "group" else 10)
            keys = {"columns": {self.linked_by: "unit"}}
        models = []
        for place, rate in enumerate(rates):
            own = self._noise(generator, 1)[:, 0] + generator.normal(size=self.rows)
            wrong = (shared + own / 2**0.5) / 2**0.5 < ndtri(rate)
            labels = {"y_true": 1 * actual, "y_pred": 1 * (actual ^ wrong)}
            models.append({"name": str(place), "file": pa.table(labels | columns)})
        worse, weak = assessed(models, find_slices=True, **keys)[search]
        if not self.planted:
            yield Question("", "false regression", SELDOM), bool(worse.found)
            yield Question("", "false weak slice", SELDOM), bool(weak.found)
            return
        first = {each.column for found in worse.found[:1] for each in found.conditions}
        target = Target(low=0.95) if self.planted >= 0.25 else FOR_THE_RECORD
        yield Question("", "found, by one of its columns", target), bool(first & {"x0", "site"})
        yield Question("", "by both", FOR_THE_RECORD), first == {"x0", "site"}
        yield Question("", "a second is reported", FOR_THE_RECORD), len(worse.found) > 1


TEST_SET_CASES: dict[str, Trial] = {
    "sets-uneven": Means((2000, 200, 200, 100)),
    "sets-cancel": Means((2000, 200, 200, 200), (0.03, -0.01, -0.01, -0.01)),
    "sets-small": Means((40,) * 8),
    "sets-targets": _targets,
    "gaps-2": Gaps((0.4, 0.5), 400),
    "gaps-6": Gaps((0.4, 0.4, 0.4, 0.5, 0.5, 0.5), 300),
    "gaps-rare": Gaps((0.04, 0.04, 0.1, 0.1), 150),
    "search-equal": Search(),
    "search-prevalence": Search(prevalence=True),
    "search-groups": Search(linked_by="group"),
    "search-time": Search(linked_by="time"),
    "search-planted": Search(10_000, planted=0.25),
}
