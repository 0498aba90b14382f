"""How many rows in all would settle a comparison or a requirement.

The size follows from a gap that is stated beforehand. The observed gap is too noisy to plan by.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.requirements import Judgement
from reportgen.inference.proportions import POWER, z_for
from reportgen.inference.variance import Variance
from reportgen.metrics.metric import Metric

# A round gap is at most this much of the metric's scale, since a larger one is no test to plan for.
LARGEST_ROUND_GAP = 0.25
# In standard errors. No test set could show a smaller gap.
SMALLEST_GAP = 1e-9


@dataclass(frozen=True)
class RowsNeeded:
    """So many rows show a true gap of this size, four times in five."""

    # None where seeds vary so much that no number of rows would.
    rows: int | None
    gap: float


@dataclass(frozen=True)
class Noise:
    """A figure's standard error on so many rows: the part that more rows shrink, and the rest."""

    rows: int
    of_rows: float
    of_seeds: float = 0
    scale: float = math.inf

    def rows_for(self, error: float) -> float:
        """The rows at which its standard error falls to this."""
        if error <= self.of_seeds:
            return math.inf
        return self.rows * (self.of_rows / error) ** 2 / (1 - (self.of_seeds / error) ** 2)


def rows_needed(noise: Noise, gap: float | None, z: float, power: float = POWER) -> RowsNeeded:
    """Always more than the rows at hand. `z` is the deviate at which a gap is clear."""
    usual = z + NormalDist().inv_cdf(power)
    reach = z * math.hypot(noise.of_rows, noise.of_seeds)
    smallest, largest = SMALLEST_GAP * noise.of_rows, LARGEST_ROUND_GAP * noise.scale
    round_gap = round_below(min(reach, largest) if largest > smallest else reach)
    # If today's rows should have been enough, ask for an interval no wider than the gap.
    plans = [(gap, usual), (gap, 2 * z)] if gap and gap > smallest else []
    for aim, errors in plans:
        if (rows := noise.rows_for(aim / errors)) > noise.rows:
            return RowsNeeded(_rounded_up(rows), aim)
    return RowsNeeded(_rounded_up(noise.rows_for(round_gap / usual)), round_gap)


def round_below(size: float) -> float:
    """The largest of 1, 2, 5, 10, 20 and so on, or their tenths, that is at most this size."""
    exponent = math.floor(math.log10(size))
    steps = (float(f"{digit}e{power}") for power in (exponent, exponent - 1) for digit in (5, 2, 1))
    return next(step for step in steps if step <= size)


def _rounded_up(rows: float) -> int | None:
    """To two digits."""
    if not math.isfinite(rows):
        return None
    step = int(10 ** max(math.floor(math.log10(rows)) - 1, 0))
    return math.ceil(rows / step) * step


def scale_of(model: EvaluatedModel, metric: Metric) -> float:
    """What a gap is large or small against: the size of an error, or else 1. A bias has none."""
    if metric.better == "zero":
        return 0
    unbounded = metric.range in ("0 and up", "any")
    return abs(model.estimate(metric).value or 0) if unbounded else 1


def noise_of(models: Sequence[EvaluatedModel], metric: Metric, width: float) -> Noise:
    """From the interval of one model's value, or of the gap between two."""
    first = models[0]
    level = first.level
    error = width / 2 / z_for(level)
    spreads = [seeds for model in models if (seeds := model.evidence_alone(metric).seeds)]
    if len(spreads) < len(models):
        spreads = [spread.with_one_more_run() for spread in spreads]
    seeds = sum(spreads, Variance(0))
    # One more row on which they disagree: a few such rows understate how many there may be.
    shares = first.design.independent and metric.range == "0 to 1"
    one_row = 1 / max(first.rows_behind(metric), 1) if shares else 0
    of_rows = error * math.sqrt(max(1 - (seeds.standard_error / error) ** 2, 0.01))
    rows = max(model.rows for model in models)
    of_seeds = seeds.reach(level) / z_for(level)
    return Noise(rows, math.hypot(of_rows, one_row), of_seeds, scale_of(first, metric))


def rows_for_requirement(judged: Judgement, assessment: Assessment) -> RowsNeeded | None:
    """The gap is the margin by which the candidate would truly have to clear the limit."""
    board, requirement, metric = assessment.leaderboard, judged.requirement, judged.metric
    widths = [each.estimate.width for each in judged.measured if each.estimate.width]
    if metric is None or not (judged.lacks_only_rows and widths and assessment.models[0].rows):
        return None
    if requirement.between_slices or any(each.test_set for each in judged.measured):
        return None  # It is the smallest groups or test sets that need more rows.
    baseline = board.baseline if requirement.max_drop is not None else None
    models = list(filter(None, [board.named(assessment.candidate), baseline]))
    matters = assessment.config.matters if metric == assessment.choice.deciding else None
    # Every slice must pass, so each needs more than the usual power.
    power = POWER ** (1 / len(widths))
    noise = noise_of(models, metric, max(widths))
    return rows_needed(noise, requirement.max_drop or matters, z_for(board.comparator.level), power)


def rows_to_pass(assessment: Assessment) -> tuple[Judgement, RowsNeeded | None]:
    """The blocking requirement that needs the most rows. One that gives no number is that one."""
    needs = [(j, rows_for_requirement(j, assessment)) for j in assessment.judgements if j.blocks]
    return max(needs, key=lambda need: (need[1] and need[1].rows) or math.inf)
