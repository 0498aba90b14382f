"""Curves, and where each model operates on them."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from reportgen.arrays import Array
from reportgen.config.thresholds import Costs
from reportgen.data import Accumulator, Chunk, Fill, Outputs, Sample, piecewise
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.operating_point import Matched
from reportgen.metrics.axis import FARTHEST, NARROWEST, Axis
from reportgen.metrics.distributions import Grid
from reportgen.plots.curves import Curve, Rates
from reportgen.plots.thresholds import ScoreSpread, Sweep
from reportgen.tasks.binary.flagging import CLEARED, FLAGGED, cut_behind_labels
from reportgen.tasks.binary.model import BinaryModel, OperatingPoint
from reportgen.tasks.binary.tuning import FEWEST_FLAGS
from reportgen.tasks.classification import histograms, tallies
from reportgen.tasks.classification.analyses import calibration_of, curve_of

MOST_POINTS = 400
SCORE_BINS = 40

calibration = calibration_of(
    classes=histograms.POSITIVE_SCORES, forecast=histograms.POSITIVE_SCORES
)


@analysis(histograms.POSITIVE_SCORES, tallies.LABELS)
def curves(assessment: Assessment) -> dict[str, Curve]:
    def of_model(model: BinaryModel) -> Curve | None:
        run = assessment.median_run(model)
        if not run.can(histograms.POSITIVE_SCORES):
            return None
        tally = run.tally(histograms.POSITIVE_SCORES).total.of_positive()
        return curve_of(run, run.setting.positive, tally, MOST_POINTS)

    drawn = assessment.per_model(of_model, assessment.featured)
    return {name: curve for name, curve in drawn.items() if curve}


@analysis(histograms.POSITIVE_SCORES, tallies.LABELS)
def matched(assessment: Assessment) -> list[Matched]:
    """The baseline at equal flags with the model under review, and with its best rival."""
    if (baseline := assessment.leaderboard.baseline) is None:
        return []
    rivals = [model for model in assessment.ranked if model is not baseline]
    shown = dict.fromkeys(
        m for m in (assessment.under_review, *rivals[:1]) if m and m is not baseline
    )
    compared = (assessment.scorer.matched(m, baseline, assessment.choice.deciding) for m in shown)
    return list(filter(None, compared))


@dataclass(frozen=True)
class ScoresByClass(Accumulator[ScoreSpread]):
    def lacks(self, outputs: Outputs) -> str | None:
        return tallies.needs_scores(outputs)

    def plan(self, sample: Sample) -> Fill[ScoreSpread]:
        low, high, output = 0.0, 1.0, sample.rows.output
        if not output.probabilities:
            ends = output["scores"].min(), output["scores"].max()
            low, high = (min(max(float(end), -FARTHEST), FARTHEST) for end in ends)
        margin = max((abs(low) or 1) / 2, NARROWEST) if high - low < NARROWEST else 0
        return piecewise(partial(_spread, Axis(low - margin, high + margin, SCORE_BINS)))


def _is_positive(chunk: Chunk) -> Array:
    return np.asarray(chunk.actual == chunk.setting.positive, float)


def _spread(axis: Axis, chunk: Chunk) -> ScoreSpread:
    grid = Grid(histograms.scores_of, axis, _is_positive, Axis(0, 1, 2))
    return ScoreSpread(axis.edges(), *grid(chunk))


@dataclass(frozen=True, eq=False)
class Operation:
    """Where a model operates. One that has a curve also has what moving its threshold would do."""

    point: OperatingPoint
    # By the run's name.
    thresholds: dict[str, float | None]
    # That of the run that is drawn, or the one that its own labels amount to.
    drawn_threshold: float | None = None
    spread: ScoreSpread | None = None
    # By the metric's name.
    sweeps: dict[str, Sweep] = field(default_factory=dict)


@analysis(ScoresByClass(), FLAGGED, CLEARED)
def operation(assessment: Assessment) -> dict[str, Operation]:
    def of_model(model: BinaryModel) -> Operation:
        median = model.median_run(assessment.choice.deciding)
        run, point = model.runs[median], model.points[median]
        values = {n: p.threshold.value if p.threshold else None for n, p in model.points.items()}
        # Seeds that were each tuned have no threshold in common.
        plain = Operation(OperatingPoint() if model.seeds > 1 and model.tunings else point, values)
        if model.name not in drawn:
            return plain
        threshold = point.threshold.value if point.threshold else cut_behind_labels(run)
        sweeps = _sweeps(drawn[model.name], threshold, costs)
        spread = run.tally(ScoresByClass())
        return replace(plain, drawn_threshold=threshold, spread=spread, sweeps=sweeps)

    drawn, costs = assessment[curves], assessment.config.costs and assessment.setting.costs
    return assessment.per_model(of_model)


def _sweeps(curve: Curve, threshold: float | None, costs: Costs | None) -> dict[str, Sweep]:
    def values(rates: Rates) -> dict[str, Array]:
        found = {"recall": rates.recall, "precision": rates.precision}
        if costs:
            missed = curve.prevalence * (1 - rates.recall)
            alarmed = (1 - curve.prevalence) * rates.false_positive_rate
            found["expected_cost"] = costs.miss * missed + costs.alarm * alarmed
        return found

    across = values(curve.rates)
    if curve.flagged[0] >= 5 * FEWEST_FLAGS:
        # On the last few rows precision only jumps about.
        across["precision"] = np.where(curve.flagged >= FEWEST_FLAGS, across["precision"], np.nan)
    sweeps = {}
    for name, now in values(curve.operating).items():
        operating = None if threshold is None or np.isnan(now) else (threshold, float(now))
        sweeps[name] = Sweep(curve.thresholds, across[name], operating, stepped=name == "recall")
    return sweeps
