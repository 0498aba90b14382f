"""Differences between two models, and whether they have any."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Additive, Chunk, Run
from reportgen.data.blocks import mixed, scramble
from reportgen.data.quantiles import levels_in, quantile_role
from reportgen.evaluation.model import EvaluatedModel
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence
from reportgen.inference.intervals import difference, difference_in_size
from reportgen.metrics.metric import Metric

Pair = tuple[EvaluatedModel, EvaluatedModel]
NO_SHARED_ROWS = Estimate(None, reason="the two share no test rows")


@dataclass(frozen=True)
class Comparison:
    """One model less another, on one metric."""

    model: str
    against: str
    metric: str
    difference: Estimate
    # The same, signed so that above zero is better.
    gain: Estimate
    # Whether the difference is clear; and +1 or -1 for a clear gain or loss, else 0.
    differs: bool
    clear_gain: int


@dataclass(frozen=True, eq=False)
class Comparator:
    """The comparisons of models at one confidence level. Each is worked out once."""

    level: float
    _compared: dict[tuple[object, ...], Comparison] = field(default_factory=dict)
    # Only the last pair is kept, since it holds a copy of its rows.
    _shared: dict[Pair, Pair | None] = field(default_factory=dict)

    @property
    def alpha(self) -> float:
        return 1 - self.level

    def gain(self, model: EvaluatedModel, against: EvaluatedModel, metric: Metric) -> Estimate:
        return self.compare(model, against, metric).gain

    def beats(
        self, model: EvaluatedModel, against: EvaluatedModel, metric: Metric, tests: int = 1
    ) -> bool:
        """Whether it is clearly better, by Bonferroni's correction if there are several tests."""
        return self.gain(model, against, metric).sign(self.alpha / tests) > 0

    def compare(self, model: EvaluatedModel, against: EvaluatedModel, metric: Metric) -> Comparison:
        key = model, against, metric
        if key not in self._compared:
            gap, gain = self._gap_and_gain(*key)
            clear = bool(gap.sign(self.alpha)), gain.sign(self.alpha)
            names = model.name, against.name, metric.name
            self._compared[key] = Comparison(*names, gap, gain, *clear)
        return self._compared[key]

    def on_same_rows(
        self, model: EvaluatedModel, against: EvaluatedModel, metric: Metric
    ) -> Pair | None:
        """The two on the rows that they share, if they are known to share any."""
        if same_rows(model, against):
            return model, against
        if not model.design.shared:
            return None
        if (model, against) not in self._shared:
            self._shared.clear()
            parts = model.test_set.shared_with(against.test_set)
            self._shared[model, against] = parts and (
                model.on_shared_rows(parts[0]),
                against.on_shared_rows(parts[1]),
            )
        for each in (pair := self._shared[model, against]) or ():
            each.tally([metric])
        return pair

    @staticmethod
    def with_luck_of_one_seed(
        model: EvaluatedModel, against: EvaluatedModel, first: Evidence, second: Evidence
    ) -> tuple[Evidence, Evidence]:
        if against.seeds == 1 and against.trained:
            first = first.against_one_seed()
        if model.seeds == 1 and model.trained:
            second = second.against_one_seed()
        return first, second

    def _gap_and_gain(
        self, model: EvaluatedModel, against: EvaluatedModel, metric: Metric
    ) -> tuple[Estimate, Estimate]:
        if model.design.shared and against.trained:
            if (pair := self.on_same_rows(model, against, metric)) is None:
                return NO_SHARED_ROWS, NO_SHARED_ROWS
            model, against = pair
        resampled = model.needs_bootstrap(metric) or against.needs_bootstrap(metric)
        first, second = model.evidence(metric, resampled), against.evidence(metric, resampled)
        first, second = self.with_luck_of_one_seed(model, against, first, second)
        paired, discordant = same_rows(model, against) or not against.trained, None
        if paired and first.share and second.share and model.design.independent and not resampled:
            discordant = metric.discordant(model.first, against.first)
        gap = difference(first, second, metric.range, self.level, paired, discordant)
        if (
            paired
            and gap.method == "jackknife"
            and gap.p_value
            and model.seeds == against.seeds == 1
        ):
            least = metric.least_p_value(model.first, against.first) if model.runs else 0
            gap = replace(gap, p_value=max(gap.p_value, least))
        if metric.better == "neither":
            return gap, Estimate(None, reason="neither higher nor lower is better")
        if metric.has_target:
            first, second = metric.from_target(first), metric.from_target(second)
            return gap, -difference_in_size(first, second, self.level, paired)
        return gap, gap if metric.better == "higher" else -gap


def same_rows(model: EvaluatedModel, other: EvaluatedModel) -> bool:
    if not model.design.shared:
        return model.design.paired
    return _in_every_test_set(lambda a, b: not a.rows or a.test_set is b.test_set, model, other)


def _in_every_test_set(
    holds: Callable[[EvaluatedModel, EvaluatedModel], bool],
    model: EvaluatedModel,
    other: EvaluatedModel,
) -> bool:
    pairs = model.beside(other)
    return pairs is not None and all(holds(*pair) for pair in pairs)


def oriented(evidence: Evidence, metric: Metric) -> Evidence:
    """Turned so that more is better."""
    evidence = metric.from_target(evidence)
    turned = metric.better == "lower" or (metric.has_target and evidence.value > 0)
    return -evidence if turned else evidence


def _fingerprint(chunk: Chunk) -> Array:
    return _hash(chunk, sorted(chunk.output.columns))


def _fingerprint_of_answers(chunk: Chunk) -> Array:
    return _hash(chunk, ["predicted", *map(quantile_role, levels_in(chunk.output.columns))])


def _hash(chunk: Chunk, outputs: list[str]) -> Array:
    hashes = scramble(chunk.keys)
    for name in outputs:
        for column in np.atleast_2d(chunk.output[name].T):
            hashes = mixed(hashes, column)
    return np.asarray(hashes.sum(keepdims=True))


def _fingerprint_of_first_block(chunk: Chunk) -> Array:
    return _fingerprint(chunk.where(np.asarray(chunk.block == 0)))


ALL_ROWS, FIRST_BLOCK = Additive(_fingerprint), Additive(_fingerprint_of_first_block)
ANSWERS = Additive(_fingerprint_of_answers)


def _same_outputs(model: EvaluatedModel, other: EvaluatedModel) -> bool:
    """Their seeds may be in any order. It needs FIRST_BLOCK, which tells most models apart."""

    def alike(fingerprint: Callable[[Run], Array]) -> bool:
        ours, theirs = (
            sorted((sorted(run.schema.columns), int(fingerprint(run)[0])) for run in runs.values())
            for runs in (model.runs, other.runs)
        )
        return ours == theirs

    if not (model.runs and same_rows(model, other) and alike(lambda run: run.tally(FIRST_BLOCK))):
        return False
    return alike(lambda run: run.reduce(ALL_ROWS))


def _same_answers(model: EvaluatedModel, other: EvaluatedModel) -> bool:
    """Whether they predict the same for every row, quantiles too, whatever their scores."""
    both = model.runs.values(), other.runs.values()
    labelled = model.runs and all("predicted" in run.schema for runs in both for run in runs)
    if not (labelled and same_rows(model, other)):
        return _same_outputs(model, other)
    ours, theirs = (sorted(int(run.reduce(ANSWERS)[0]) for run in runs) for runs in both)
    return ours == theirs


same_outputs = partial(_in_every_test_set, _same_outputs)
same_answers = partial(_in_every_test_set, _same_answers)
