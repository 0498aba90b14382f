"""Differences between two models."""

from dataclasses import dataclass, field

import numpy as np

from reportgen.evaluation.contenders import Contender
from reportgen.inference.estimate import Estimate
from reportgen.inference.intervals import difference, difference_in_size
from reportgen.metrics.labels import LabelTally, tally_labels
from reportgen.metrics.metric import Metric

Pair = tuple[Contender, Contender]


@dataclass(frozen=True)
class Comparison:
    model: str
    against: str
    metric: str
    difference: Estimate
    # The same, signed so that above zero is better.
    gain: Estimate


@dataclass(frozen=True, eq=False)
class Judge:
    level: float
    _compared: dict[tuple[Pair, str], Comparison] = field(default_factory=dict)
    _disagreements: dict[Pair, list[LabelTally]] = field(default_factory=dict)

    @property
    def alpha(self) -> float:
        return 1 - self.level

    def gain(self, model: Contender, against: Contender, metric: Metric) -> Estimate:
        return self.compare(model, against, metric).gain

    def beats(self, model: Contender, against: Contender, metric: Metric, tests: int = 1) -> bool:
        """Whether it is clearly better, by Bonferroni's correction if there are several tests."""
        return self.gain(model, against, metric).sign(self.alpha / tests) > 0

    def compare(self, model: Contender, against: Contender, metric: Metric) -> Comparison:
        key = (model, against), metric.name
        if key not in self._compared:
            self._compared[key] = self._compare(model, against, metric)
        return self._compared[key]

    def _compare(self, model: Contender, against: Contender, metric: Metric) -> Comparison:
        resampled = model.needs_bootstrap(metric) or against.needs_bootstrap(metric)
        first, second = (own.evidence(metric, resampled) for own in (model, against))
        if len(against.runs) == 1 and against.trained:
            first = first.against_one_seed()
        if len(model.runs) == 1 and model.trained:
            second = second.against_one_seed()
        paired = model.sample is against.sample
        discordant = None
        if paired and first.share and second.share and not resampled:
            discordant = self._discordant((model, against), metric)
        gap = difference(first, second, metric.range, self.level, paired, discordant)
        if metric.better == "zero":
            gain = -difference_in_size(first, second, self.level, paired)
        else:
            gain = gap if metric.better == "higher" else -gap
        return Comparison(model.name, against.name, metric.name, gap, gain)

    def _discordant(self, pair: Pair, metric: Metric) -> tuple[float, float] | None:
        share, run = metric.share, pair[0].first
        if not (share and share.same_trials and run.sample.independent and run.in_memory):
            return None
        if pair not in self._disagreements:
            batches = [own.first.batch for own in pair]
            rows = np.flatnonzero(batches[0].predicted != batches[1].predicted)
            self._disagreements[pair] = [
                tally_labels(batch.without_scores().take(rows).in_one_block()).total
                for batch in batches
            ]
        first, second = (
            float(share.count(metric.view(tally, run.setting))[0])
            for tally in self._disagreements[pair]
        )
        return (second, first) if share.complement else (first, second)
