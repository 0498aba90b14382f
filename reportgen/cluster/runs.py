"""A Run whose tallies are filled piece by piece on the workers, and added here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from reportgen.arrays import Array
from reportgen.cluster.adding import added
from reportgen.cluster.hashes import fingerprint
from reportgen.cluster.parts import Piece
from reportgen.cluster.reader import Reader
from reportgen.cluster.samples import ClusterSample, View, chunks_of
from reportgen.cluster.sketch import Picked, Sketch
from reportgen.cluster.source import Source
from reportgen.evaluation.runs import Rule, Run
from reportgen.evaluation.samples import Sample
from reportgen.metrics.batch import Batch, Setting
from reportgen.metrics.blocks import scramble
from reportgen.metrics.distributions import Support
from reportgen.metrics.labels import Labels
from reportgen.metrics.sums import Loss
from reportgen.metrics.tally import Filler, Recipe, Tallied
from reportgen.reading.predictions import Outputs, Results

MOST_SCORES_NEAR_A_THRESHOLD = 500_000
# What is done with each chunk's Batch and the keys of its ids. The results add.
Work = Callable[[Batch, Array], Any]


@dataclass(frozen=True, eq=False, kw_only=True)
class ClusterRun(Run):
    """Its `batch` is only the sketch."""

    sample: ClusterSample
    source: Source
    sketch: Sketch
    rules: tuple[Rule, ...] = ()
    _within: dict[Sample, Run] = field(default_factory=dict, init=False)

    @property
    def in_memory(self) -> bool:
        return False

    @property
    def ranking_error(self) -> float:
        return self.sketch.ranking_error

    def _passing(self, jobs: Sequence[tuple[ClusterSample, Work]]) -> list[Any]:
        """Read every piece once, and do each job on the rows of its sample."""
        viewed = [(sample.view, work) for sample, work in jobs]
        task = partial(_do, self.source.reader, self.setting, self.rules, viewed)
        status = f"Tallying {self.source.name}"
        return list(self.sample.engine.total(task, self.source.pieces, status))

    def _total(self, work: Work) -> Any:
        return self._passing([(self.sample, work)])[0]

    def _filling(self, recipes: Sequence[Recipe]) -> Work:
        return partial(_tallies, [self.sketch.plan(recipe, self.batch) for recipe in recipes])

    def _fill(self, recipes: Sequence[Recipe]) -> list[Tallied[Any]]:
        return list(self._total(self._filling(recipes)))

    def predicting(self, rule: Rule) -> Self:
        return replace(super().predicting(rule), rules=(*self.rules, rule))

    def exact_between(self, low: float, high: float) -> Self:
        rows, positive = self.sketch.rows, self.setting.positive
        if np.count_nonzero(rows.batch.actual == positive) < rows.most:
            return self
        near = self._total(partial(_positives_between, low, high))
        if near is None:
            return self
        batch = replace(rows, batch=self.batch).joined(near).batch
        return replace(self, batch=batch, _tallies={}, _left_out={})

    def highest_score_below(self, value: float) -> float:
        return float(max(self._total(partial(_highest_below, value))))

    def same_outputs(self, other: Run) -> bool:
        assert isinstance(other, ClusterRun)
        # The sketches tell most models apart, which saves a pass over each.
        hashes = self.sketch.rows.hashes, other.sketch.rows.hashes
        _, ours, theirs = np.intersect1d(*hashes, assume_unique=True, return_indices=True)
        few = Run(self.sample, self.batch.take(ours)), Run(self.sample, other.batch.take(theirs))
        return few[0].same_outputs(few[1]) and self._fingerprint == other._fingerprint

    @cached_property
    def _fingerprint(self) -> int:
        return int(self._total(_fingerprint_of)[0])

    def expect_within(self, parts: Sequence[Sample], recipes: Sequence[Recipe]) -> None:
        samples = [part for part in parts if isinstance(part, ClusterSample)]
        wanted = [recipe for recipe in dict.fromkeys(recipes) if self.can(recipe)]
        runs = [replace(self, sample=own, _tallies={}, _left_out={}) for own in samples]
        # A slice's edges must lie at its own positives' scores. Plain sums need no plan.
        if runs and not (wanted and all(isinstance(r, Labels | Loss | Support) for r in wanted)):
            sketches = self._passing([(sample, Sketch.of) for sample in samples])
            runs = [
                replace(run, sketch=own, batch=own.rows.batch)
                for run, own in zip(runs, sketches, strict=True)
            ]
        if runs and wanted:
            filled = self._passing([(run.sample, run._filling(wanted)) for run in runs])
            for run, tallies in zip(runs, filled, strict=True):
                run._tallies.update(zip(wanted, tallies, strict=True))
        self._within.update(zip(samples, runs, strict=True))

    def within(self, part: Sample) -> Run:
        if part not in self._within:
            self.expect_within([part], [])
        return self._within.pop(part)


def _do(
    reader: Reader,
    setting: Setting,
    rules: Sequence[Rule],
    jobs: Sequence[tuple[View, Work]],
    piece: Piece,
) -> Any:
    def result(view: View, work: Work, chunk: Results) -> Any:
        chunk = view.rows_of(chunk)
        if not len(chunk.rows.keys):
            return None
        batch = view.batch(setting, chunk)
        for rule in rules:
            batch = rule(batch)
        return work(batch, chunk.rows.keys)

    return added([result(*job, chunk) for job in jobs] for chunk in chunks_of(reader, piece))


def _tallies(fillers: Sequence[Filler], batch: Batch, keys: Array) -> list[Tallied[Any]]:
    return [filler(batch) for filler in fillers]


def _positives_between(low: float, high: float, batch: Batch, keys: Array) -> Picked | None:
    assert batch.scores is not None
    near = (batch.actual == batch.setting.positive) & (low <= batch.scores) & (batch.scores <= high)
    if not near.any():
        return None
    return Picked(batch.take(near), scramble(keys[near]), MOST_SCORES_NEAR_A_THRESHOLD)


def _highest_below(value: float, batch: Batch, keys: Array) -> tuple[float]:
    assert batch.scores is not None
    return (float(batch.scores.max(where=batch.scores < value, initial=-np.inf)),)


def _fingerprint_of(batch: Batch, keys: Array) -> Array:
    return fingerprint(keys, Outputs(batch.predicted, batch.scores, confidence=batch.confidence))
