"""Which claims hold of the model under review: on average, on every test set, or on a new one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.comparisons import Comparison
from reportgen.evaluation.test_sets.assessment import MeanAssessment, own_parts
from reportgen.evaluation.test_sets.mean import bounded_ratio, change_from_log
from reportgen.inference import variance
from reportgen.inference.estimate import Estimate


@dataclass(frozen=True)
class Claims:
    """On the deciding metric, against the baseline. A sign is +1 for better and -1 for worse."""

    model: str
    on_average: Comparison
    # On each test set that both have. For a relative metric, as the ratio less 1.
    by_test_set: Mapping[str, Comparison]
    # The sets with a clear gain, and with a clear loss, allowing for their number. Largest first.
    gains: list[str]
    losses: list[str]
    # The gain that the spread between the sets supports for another of their kind.
    on_a_new_set: Estimate
    new_set_sign: int
    # The sets in the mean that it was not tested on.
    lacking: list[str]
    # How many times as much the losing sets would have to count to undo the mean's gain.
    break_even: float | None

    @property
    def every_set_sign(self) -> int:
        """No correction is needed, since each set must show it."""
        signs = {own.clear_gain for own in self.by_test_set.values()}
        return signs.pop() if len(signs) == 1 and not self.lacking else 0

    @property
    def disagree(self) -> bool:
        return bool(self.gains and self.losses)

    @property
    def has_rows(self) -> bool:
        return any(own.gain.width is not None for own in self.by_test_set.values())


@analysis()
def claims(assessment: Assessment) -> Claims | None:
    model, board = assessment.under_review, assessment.leaderboard
    baseline, metric = board.baseline, assessment.choice.deciding
    if not (
        isinstance(assessment, MeanAssessment) and model and baseline and model is not baseline
    ):
        return None
    ours, theirs, alpha = own_parts(model), own_parts(baseline), board.comparator.alpha
    each = {}
    for name in filter(ours.__contains__, theirs):
        comparator = assessment.test_sets[name].leaderboard.comparator
        each[name] = comparator.compare(ours[name], theirs[name], metric.in_units)
        if metric.relative:
            each[name] = _as_ratio(each[name], theirs[name].estimate(metric.in_units).value)
    known = {name: own.gain.value for name, own in each.items() if own.gain.value is not None}
    signs = {
        name: each[name].gain.sign(alpha / len(known))
        for name in sorted(known, key=known.__getitem__)
    }
    gains = np.array([-math.log1p(-gain) if metric.relative else gain for gain in known.values()])
    weights = np.array([assessment.weights[name] for name in known])
    on_a_new_set = _between_sets(gains, weights, board.comparator.level)
    if lacking := [name for name in theirs if name not in ours]:
        on_a_new_set = Estimate(None, reason="it was not tested on every set")
    losing = np.array([signs[name] < 0 for name in known], bool)
    won, lost = (float(gains[side] @ weights[side]) for side in (~losing, losing))
    return Claims(
        model.name,
        board.comparator.compare(model, baseline, metric),
        each,
        [name for name, sign in reversed(signs.items()) if sign > 0],
        [name for name, sign in signs.items() if sign < 0],
        -(-on_a_new_set).mapped(change_from_log) if metric.relative else on_a_new_set,
        on_a_new_set.sign(alpha),
        lacking,
        won / -lost if won > -lost > 0 else None,
    )


@analysis()
def unaccepted_losses(assessment: Assessment) -> list[str]:
    """The sets with a clear loss that no `max_drop` allows there, the largest first."""
    accepted = [
        each.test_set
        for judged in assessment.judgements
        for each in judged.measured
        if judged.metric == assessment.choice.deciding.in_units and not judged.requirement.slice
        if judged.requirement.max_drop is not None and each.status == "pass"
    ]
    found = assessment[claims]
    return [name for name in (found.losses if found else ()) if name not in accepted]


def _as_ratio(compared: Comparison, of_baseline: float | None) -> Comparison:
    def change(gap: float) -> float:
        ratio = 1 + gap / of_baseline if of_baseline else math.inf if gap > 0 else 1
        return bounded_ratio(ratio) - 1

    difference = compared.difference.mapped(change)
    return replace(compared, difference=difference, gain=-difference)


def _between_sets(gains: Array, weights: Array, level: float) -> Estimate:
    if not len(gains):
        return Estimate(None, reason="they share no test set")
    weights = weights / weights.sum()
    mean, spread = float(gains @ weights), variance.of_weighted_mean(gains, weights)
    if not spread.standard_error > 1e-11 * abs(mean):
        return Estimate(mean, reason="the test sets are too few, or too alike")
    return spread.around(mean, level, "between-test-sets")
