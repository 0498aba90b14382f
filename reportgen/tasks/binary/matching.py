"""Two models at equal numbers of flags, and the threshold that would do the better one justice.

To match the flags again in each resample is, to first order, to charge each flag the chance that
one more flag would be a catch. Catches net of that charge are a metric of labels like any other,
so their comparison honours groups, weights, seeds, folds and time, in memory and on a cluster.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.evaluation.comparisons import Comparator
from reportgen.evaluation.leaderboard import merit
from reportgen.evaluation.model import EvaluatedModel, tally_needs
from reportgen.evaluation.operating_point import EqualFlags, Matched, Retuning, Threshold
from reportgen.metrics.metric import Metric
from reportgen.tasks.binary.flagging import Gains, flagged_share
from reportgen.tasks.binary.model import BinaryModel, flagging_from, meets
from reportgen.tasks.binary.tuning import Goal
from reportgen.tasks.classification.metrics import BALANCED_ACCURACY, METRIC
from reportgen.tasks.classification.metrics.labels import class_rate
from reportgen.tasks.classification.scoring import has_scores
from reportgen.tasks.classification.tallies import Counts, LabelTally, labels_of, stated_labels

# Few enough that the best of them owes little to luck, and so many tests' worth of that luck.
SHARES_TRIED, LOOKS = 13, 4


def _net_catches(prevalence: float, charge: float, counts: Counts) -> Array:
    """For each row."""
    recall, rate = ratio(counts.tp, counts.support), ratio(counts.fp, counts.fp + counts.tn)
    return prevalence * recall - charge * flagged_share(recall, rate, prevalence)


def _metric(prevalence: float, charge: float) -> Metric:
    name, formula = (
        f"net catches {prevalence!r} {charge!r}",
        partial(_net_catches, prevalence, charge),
    )
    return class_rate(name=name, label="", meaning="", formula=formula, range="any")


def has_both_classes(model: EvaluatedModel) -> bool:
    return bool(labels_of(model).actual.all())


@dataclass(frozen=True, eq=False)
class Matcher:
    """It moves thresholds. Every count is on rows like those of the `reference` model."""

    reference: EvaluatedModel
    deciding: Metric
    comparator: Comparator
    matters: float | None = None
    # The target or budget, which any other threshold must meet too.
    goal: Goal | None = None
    _swept: dict[EvaluatedModel, dict[str, Gains]] = field(default_factory=dict)
    _moved: dict[tuple[object, ...], EvaluatedModel] = field(default_factory=dict)

    @cached_property
    def _rows(self) -> float:
        return float(stated_labels(self.reference).rows)

    @cached_property
    def _prevalence(self) -> float:
        return float(stated_labels(self.reference).of_positive().support) / self._rows

    def _rates(self, model: EvaluatedModel) -> tuple[float, float]:
        """The shares of all rows that it flags, and that it catches."""
        counts = labels_of(model).of_positive()
        recall, rate = counts.tp / counts.support, counts.fp / (counts.fp + counts.tn)
        flagged = flagged_share(recall, rate, self._prevalence)
        return float(flagged), self._prevalence * float(recall)

    def _gains(self, model: EvaluatedModel) -> dict[str, Gains]:
        if model not in self._swept:
            self._swept[model] = {n: Gains(run, self._prevalence) for n, run in model.runs.items()}
        return self._swept[model]

    def _at(self, model: EvaluatedModel, cuts: Mapping[str, Threshold]) -> EvaluatedModel:
        key = model, *cuts.values()
        if key not in self._moved:
            runs = {name: flagging_from(model.runs[name], cut.value) for name, cut in cuts.items()}
            self._moved[key] = EvaluatedModel(model.name, runs)
            tally_needs([self._moved[key]], [self.deciding, BALANCED_ACCURACY])
        return self._moved[key]

    def matched(self, model: BinaryModel, baseline: BinaryModel) -> Matched | None:
        at_baseline, at_model = self._moving(model, baseline), self._moving(baseline, model)
        if not (at_baseline or at_model):
            return None
        matched = Matched(model.name, baseline.name, at_baseline, at_model and _turned(at_model))
        (share, caught), (their_share, their_caught) = self._rates(model), self._rates(baseline)
        at_random = np.interp(share, [0, their_share, 1], [0, their_caught, self._prevalence])
        matched = replace(matched, behind_the_labels=bool(caught < at_random))
        if self.matters and matched.gains and not matched.loses:
            most = max(map(self._most_gain, matched.points))
            matched = replace(matched, negligible=most < self.matters)
        if matched.ranks_best is None:
            return matched
        better, other = (model, baseline) if matched.gains else (baseline, model)
        return replace(matched, retuning=self._retuning(better, other, matched.gains))

    def _most_gain(self, point: EqualFlags) -> float:
        """On the deciding metric, at the top of the interval."""
        if point.gap.high is None:
            return math.inf
        most = min(point.caught_by_baseline + point.gap.high, point.positives, point.flagged)
        tp = np.array([most, point.caught_by_baseline])
        fp, fn = point.flagged - tp, point.positives - tp
        ours, theirs = self._merits(self.deciding, [Counts(tp, fp, fn, point.rows - tp - fp - fn)])
        return ours - theirs

    def _merits(self, metric: Metric, runs: Iterable[Counts]) -> list[float]:
        """At each of several thresholds, as the mean of the runs."""
        classes = replace(self.reference.first.setting, production=None)
        values = np.mean([metric.compute(LabelTally.of_two(c, classes)) for c in runs], axis=0)
        return [merit(metric, value if math.isfinite(value) else None) for value in values.tolist()]

    def _moving(self, mover: EvaluatedModel, other: EvaluatedModel) -> EqualFlags | None:
        """The mover against the other, at the other's share of flags."""
        share, caught = self._rates(other)
        if not (has_scores(mover) and 0 < share < 1 - 1e-12):
            return None
        gains, counts = self._gains(mover), labels_of(other).of_positive()
        cuts = {name: each.threshold(share) for name, each in gains.items()}
        reach = 2 * share / math.sqrt(max(float(counts.tp + counts.fp), 4))
        charges = [_marginal_precision(gains[n], share, cuts[n][1], reach) for n in gains]
        metric = _metric(self._prevalence, float(np.mean(charges)))
        # Each is taken at its threshold, however it came by it.
        moved = self._at(mover, {name: cut for name, (cut, _) in cuts.items()})
        fixed = EvaluatedModel(other.name, other.runs)
        for each in (moved, fixed):
            tally_needs([each], [metric])
        rows = self._rows
        gap = self.comparator.gain(moved, fixed, metric).mapped(lambda end: end * rows)
        if gap.value is None:
            return None
        # There are two points to find a gap at.
        clear = gap.sign(self.comparator.alpha / 2)
        positives, theirs = self._prevalence * rows, caught * rows
        ours = float(np.clip(theirs + gap.value, 0, positives))
        return EqualFlags(rows, positives, share * rows, ours, theirs, gap, clear)

    def _retuning(self, model: BinaryModel, other: BinaryModel, gains: bool) -> Retuning | None:
        """Its best threshold between its own share of flags and the other's, if that helps."""
        (own, _), (theirs, _) = self._rates(model), self._rates(other)
        if model.tunings or not has_scores(model) or not 0 < theirs < 1 - 1e-12:
            return None
        threshold, level = self._flagging(model, theirs)
        moved = level
        # A metric with a guard is bought by moving the threshold, so it has no best one.
        if not self.deciding.guard:
            shares = np.geomspace(theirs, own or min(theirs, self._prevalence) / 2, SHARES_TRIED)
            threshold, moved = self._flagging(model, self._best_share(model, shares, self.deciding))
        if self.goal and not all(meets(run, self.goal) for run in moved.runs.values()):
            return None
        beats = partial(self.comparator.beats, metric=self.deciding)
        rivals = [model, other] if gains else [model]
        clear = any(beats(level, rival) or beats(moved, rival, tests=LOOKS) for rival in rivals)
        before, after = (each.estimate(self.deciding).value for each in (model, moved))
        improves = merit(self.deciding, after) > merit(self.deciding, before)
        return self.described(threshold, moved) if improves and (clear or before is None) else None

    def at_its_best(self, model: EvaluatedModel) -> tuple[Threshold, EvaluatedModel]:
        """With no other model to go by: among the shares of flags near that of the positives."""
        odds = self._prevalence / (1 - self._prevalence) * np.geomspace(1 / 4, 4, SHARES_TRIED)
        metric = METRIC["f1"] if self.deciding.guard else self.deciding
        return self._flagging(model, self._best_share(model, odds / (1 + odds), metric))

    def _best_share(self, model: EvaluatedModel, shares: Array, metric: Metric) -> float:
        counts = (gains.counts(shares) for gains in self._gains(model).values())
        merits = self._merits(metric, (c.map(lambda cell: cell * self._rows) for c in counts))
        return float(shares[np.argmax(merits)])

    def _flagging(self, model: EvaluatedModel, share: float) -> tuple[Threshold, EvaluatedModel]:
        """One threshold for all its seeds, since that is what can be run."""
        cuts = [gains.round_threshold(share) for gains in self._gains(model).values()]
        median = sorted(cuts, key=lambda cut: cut.value)[len(cuts) // 2]
        return median, self._at(model, dict.fromkeys(model.runs, median))

    def described(self, threshold: Threshold, moved: EvaluatedModel) -> Retuning:
        flagged, caught = (share * self._rows for share in self._rates(moved))
        return Retuning(moved.name, threshold, flagged, caught, moved.estimate(self.deciding))


def _marginal_precision(gains: Gains, share: float, reached: float, reach: float) -> float:
    """The share of positives among the rows near the cut, or among the ties that it cannot part."""
    ends = [share, reached] if abs(share - reached) > reach / 2 else [share - reach, share + reach]
    shares = np.clip(ends, 0, 1)
    return float(gains.prevalence * np.diff(gains.recall(shares))[0] / np.diff(shares)[0])


def _turned(point: EqualFlags) -> EqualFlags:
    return replace(
        point,
        caught=point.caught_by_baseline,
        caught_by_baseline=point.caught,
        gap=-point.gap,
        clear_gain=-point.clear_gain,
    )
