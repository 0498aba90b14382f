"""A tuned threshold, chosen again in each resample so that intervals carry its noise."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from reportgen.arrays import Array
from reportgen.data.accumulator import Additive
from reportgen.data.chunk import Chunk
from reportgen.data.test_set import Run, gather
from reportgen.evaluation.measuring import moves
from reportgen.inference.evidence import Evidence
from reportgen.inference.resampling import resampled_sums
from reportgen.metrics.distributions import around
from reportgen.metrics.metric import Metric
from reportgen.metrics.tally import Tallied
from reportgen.tasks.binary.candidates import Candidates, Goal
from reportgen.tasks.binary.classes import TwoClasses
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics.catalogue import METRIC
from reportgen.tasks.classification.metrics.counts import LabelTally
from reportgen.tasks.classification.metrics.histogram import ScoreHistogram, tally_scores

MOST_CANDIDATES_RESAMPLED = 192
# No resample can go past the most extreme row, so a threshold near it varies too little. These
# factors, by the rows beyond it, are from simulation: without them up to 11% of equals "win".
WIDENING = {0: 1.5, 1: 1.5, 2: 1.2}
ScoresAt = Additive[Tallied[ScoreHistogram]]


def _tally_at_edges(edges: Array, chunk: Chunk) -> Tallied[ScoreHistogram]:
    return Tallied.from_blocks(tally_scores(chunk, *classes_of(chunk).forecast(chunk), edges))


@dataclass(frozen=True, eq=False)
class Retuned:
    """The test rows' labels at each resample's own threshold: in that resample, and in them all."""

    run: Run
    resampled: LabelTally
    original: LabelTally
    widening: float

    def applied(self, evidence: Evidence, metric: Metric, on_test_rows: bool) -> Evidence:
        """With the noise of choosing the threshold, and what that choice flatters (Efron 1983)."""
        resampled, optimism = moves(self.run, metric, self.resampled), 0.0
        if on_test_rows:
            optimism = _finite_mean(resampled - moves(self.run, metric, self.original))
        # Resamples drift towards nearby thresholds, and on test rows add the optimism again.
        centred = resampled - _finite_mean(resampled)
        return replace(evidence, bootstrap=centred * self.widening, optimism=optimism)


@dataclass(frozen=True, eq=False)
class Tuning:
    """How a threshold was chosen: for what, on which run's rows, and which candidate won."""

    goal: Goal
    chooser: Run
    candidates: Candidates
    place: int

    def targets(self, metric: Metric) -> bool:
        target = METRIC[self.goal.metric].share
        return bool(metric.share and target and metric.share.count is target.count)

    @cached_property
    def _chosen_again(self) -> tuple[ScoresAt, Array, float]:
        """Scores cut near the chosen threshold, each resample's first bin, and the widening."""
        thresholds = self.candidates.thresholds
        edges = around(thresholds, self.place, MOST_CANDIDATES_RESAMPLED)
        near, at = (
            Additive(partial(_tally_at_edges, e)) for e in (edges, thresholds[[self.place]])
        )
        gather([self.chooser], [near, at])
        caught, alarms = _resampled_flags(self.chooser, near)
        first_bin = Candidates(edges, caught[:, 1:], alarms[:, 1:]).pick(self.goal) + 1
        # The scarcest of catches, misses and false alarms. A block counts once.
        blocks = self.chooser.tally(at).blocks
        scarcest = min(map(np.count_nonzero, (*blocks.positives.T, blocks.negatives[:, 1])))
        return near, first_bin, WIDENING.get(int(scarcest), 1)

    def on(self, run: Run) -> Retuned:
        near, first_bin, widening = self._chosen_again
        caught, alarms = _resampled_flags(run, near)
        whole = (np.broadcast_to(each, caught.shape) for each in run.tally(near).total.flagged())
        labels = partial(_labels, run.setting, first_bin)
        return Retuned(run, labels(caught, alarms), labels(*whole), widening)


def _resampled_flags(run: Run, scores: ScoresAt) -> tuple[Array, Array]:
    blocks = run.reduce(scores).blocks
    return blocks.map(partial(resampled_sums, run.test_set.times_drawn)).flagged()


def _labels(classes: TwoClasses, first_bin: Array, caught: Array, alarms: Array) -> LabelTally:
    each = np.arange(len(first_bin))
    tp, fp = caught[each, first_bin], alarms[each, first_bin]
    fn, tn = caught[:, 0] - tp, alarms[:, 0] - fp
    sums = np.zeros((3, len(first_bin), classes.width))
    sums[..., classes.positive] = tp, tp + fn, tp + fp
    sums[..., classes.negative] = tn, tn + fp, tn + fn
    return LabelTally(sums[0], sums[1], sums[2], classes)


def _finite_mean(values: Array) -> float:
    finite = values[np.isfinite(values)]
    return float(finite.mean()) if len(finite) else 0.0
