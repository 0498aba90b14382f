"""What is worked out about classifiers besides their metrics."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial, reduce
from operator import attrgetter
from typing import Self

import numpy as np

from reportgen.arrays import Array, count_codes
from reportgen.data import Additive, Chunk, Run
from reportgen.evaluation.assessment import Analysis, Assessment, analysis
from reportgen.evaluation.changes import RowLoss
from reportgen.evaluation.measuring import value_of
from reportgen.evaluation.model import EvaluatedModel
from reportgen.inference.estimate import Estimate
from reportgen.inference.proportions import wilson
from reportgen.metrics.distributions import extent_of
from reportgen.metrics.metric import Metric
from reportgen.plots.curves import Curve, Rates, ReliabilityCurve
from reportgen.tasks.classification import histograms, tallies
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics import AVERAGE_PRECISION, BRIER, METRIC, ROC_AUC
from reportgen.tasks.classification.scoring import trivial_class

PER_CLASS = ("precision", "recall", "f1", "specificity")
MOST_CONFUSIONS = 100
MOST_DENSE_CLASSES = 100


@dataclass(frozen=True, eq=False)
class PairTally:
    """Rows for each pair that occurs, coded as actual * classes + predicted."""

    pairs: Array
    rows: Array

    def __add__(self, other: Self) -> Self:
        pairs, where = np.unique(np.concatenate([self.pairs, other.pairs]), return_inverse=True)
        return type(self)(pairs, np.bincount(where, np.concatenate([self.rows, other.rows])))


def _tally_pairs(chunk: Chunk) -> PairTally:
    classes = chunk.setting.width
    codes = (
        chunk.actual * np.min_scalar_type(-(classes**2)).type(classes) + chunk.output["predicted"]
    )
    if classes <= MOST_DENSE_CLASSES:
        pairs = np.arange(classes**2)
    else:
        pairs, codes = np.unique(codes, return_inverse=True)
    return PairTally(pairs, count_codes(codes, chunk.weight, len(pairs)))


PAIRS = Additive(_tally_pairs, tallies.needs_labels)


@dataclass(frozen=True)
class Confusion:
    actual: int
    predicted: int
    rows: float


@dataclass(frozen=True, eq=False)
class ClassDetails:
    counts: tallies.Counts
    # As page one states them: the same, or of a round number of rows in production.
    stated: tallies.Counts
    # By the metric's name, then by class.
    estimates: dict[str, list[Estimate]]
    # Actual classes are rows. With many classes there is no matrix, only its largest errors.
    matrix: Array | None
    confusions: list[Confusion]


@dataclass(frozen=True, eq=False)
class ClassSizes:
    """The first model's rows of each class, and the class that a trivial model would answer."""

    support: Array
    trivial: int

    @property
    def trivial_counts(self) -> tallies.Counts:
        answered = np.arange(len(self.support)) == self.trivial
        own, others = self.support, self.support.sum() - self.support
        return tallies.Counts(
            own * answered, others * answered, own * ~answered, others * ~answered
        )


@analysis(tallies.SUPPORT)
def class_sizes(assessment: Assessment) -> ClassSizes | None:
    runs = (model.first for model in assessment.current)
    return next((ClassSizes(tallies.support_of(run), trivial_class(run)) for run in runs), None)


@analysis(tallies.LABELS, PAIRS)
def class_details(assessment: Assessment) -> dict[str, ClassDetails]:
    return assessment.per_model(_details, [m for m in assessment.models if m.can(tallies.LABELS)])


def pairs_of(model: EvaluatedModel) -> tuple[Array, Array, Array]:
    """Pairs of an actual and a predicted class, and the rows of each as a mean over the runs."""
    total = reduce(PairTally.__add__, (run.tally(PAIRS) for run in model.runs.values()))
    actual, predicted = np.divmod(total.pairs, model.first.setting.width)
    return actual, predicted, total.rows / model.seeds


def _details(model: EvaluatedModel) -> ClassDetails:
    classes, (actual, predicted, rows) = model.first.setting.width, pairs_of(model)
    answered = predicted < model.first.setting.count
    wrong = np.flatnonzero((actual != predicted) & answered & (rows > 0))
    largest = wrong[np.argsort(-rows[wrong], kind="stable")[:MOST_CONFUSIONS]]
    counts = tallies.labels_of(model).each_class()
    return ClassDetails(
        counts,
        stated=tallies.stated_labels(model).each_class(),
        estimates={name: _each_class(model, counts, name) for name in PER_CLASS},
        matrix=rows.reshape(classes, classes) if classes <= MOST_DENSE_CLASSES else None,
        confusions=[Confusion(int(actual[i]), int(predicted[i]), float(rows[i])) for i in largest],
    )


def _each_class(model: EvaluatedModel, counts: tallies.Counts, name: str) -> list[Estimate]:
    metric = METRIC[name]
    restated = model.first.setting.production and not metric.ignores_prevalence
    counted = model.design.independent and model.seeds == 1 and not restated
    if not counted or model.needs_bootstrap(METRIC["f1"]):
        by_run = (run.tally(tallies.LABELS).total.in_production() for run in model.runs.values())
        values = np.mean([metric.formula(tally.each_class()) for tally in by_run], axis=0)
        undefined = Estimate(None, reason=metric.undefined)
        return [undefined if np.isnan(value) else Estimate(value) for value in values.tolist()]
    return wilson_by_class(metric, counts, model.level)


def wilson_by_class(metric: Metric, counts: tallies.Counts, level: float) -> list[Estimate]:
    """Of a share, or of F1. That is 2J / (1 + J), where J = TP / (TP + FP + FN) is a share."""
    overlap = counts.tp, counts.tp + counts.fp + counts.fn
    hits, trials = metric.share.successes(counts) if metric.share else overlap
    shares = [
        wilson(hit, trial, level) if trial else Estimate(None, reason=metric.undefined)
        for hit, trial in zip(hits.tolist(), trials.tolist(), strict=True)
    ]
    return shares if metric.share else [each.mapped(lambda j: 2 * j / (1 + j)) for each in shares]


def _is_wrong(chunk: Chunk) -> Array:
    return np.asarray(chunk.output["predicted"] != chunk.actual).view(np.int8)


ZERO_ONE_LOSS = RowLoss(
    _is_wrong,
    severity=lambda mistakes: classes_of(mistakes).sureness(mistakes),
    stratum=attrgetter("actual"),
    shown=lambda classes, label: classes.names[label],
    requires=tallies.needs_labels,
)
# The rows that each model fixed and broke, by actual class.
changes = Analysis("changes", ZERO_ONE_LOSS, needs=())


@analysis()
def reported_classes(assessment: Assessment) -> dict[str, Mapping[str, Mapping[str, float]]]:
    """What classification reports give: by model, then class, then metric or `support`."""
    models = assessment.predictions.models
    return {model.name: model.reported_classes for model in models if model.reported_classes}


CLASS_ANALYSES = (class_sizes, class_details, reported_classes, changes)


@dataclass(frozen=True)
class BrierSplit:
    """Brier score = miscalibration - discrimination + uncertainty."""

    miscalibration: float
    discrimination: float
    uncertainty: float

    @property
    def brier(self) -> float:
        return self.miscalibration - self.discrimination + self.uncertainty


@dataclass(frozen=True, eq=False)
class Calibration:
    """Of one model. Only a featured one has a curve."""

    split: BrierSplit | None
    curve: ReliabilityCurve | None


# By the model's name.
Calibrations = Analysis[dict[str, Calibration]]


def _stated(chunk: Chunk) -> Array:
    return classes_of(chunk).forecast(chunk)[1]


STATED_RANGE = extent_of(_stated, tallies.needs_forecast)


def calibration_of(
    classes: histograms.RankedScores, forecast: histograms.RankedScores
) -> Calibrations:
    """Whether probabilities can be believed (CORP: Dimitriadis, Gneiting and Jordan).

    It reads the scores of the classes that the Brier score adds up, and those of the forecast.
    """

    def of_model(assessment: Assessment, model: EvaluatedModel) -> Calibration:
        run, split, fit = assessment.median_run(model), None, cache(_fit)
        if model.can(BRIER.accumulator):
            splits = [_brier_split(seed, classes, fit) for seed in model.runs.values()]
            split = BrierSplit(*np.mean(splits, axis=0).tolist())
        drawn = model in assessment.featured and run.can(STATED_RANGE)
        return Calibration(split, _reliability_curve(run, forecast, fit) if drawn else None)

    return Analysis(
        "calibration",
        lambda assessment: assessment.per_model(partial(of_model, assessment)),
        needs=(BRIER, STATED_RANGE, classes, forecast),
    )


Steps = tuple[Array, Array, Array]
Fit = Callable[[Run, histograms.RankedScores, int], Steps]


def _fit(run: Run, scores: histograms.RankedScores, column: int) -> Steps:
    return _isotonic(run.tally(scores).total.column(column))


def _isotonic(tally: histograms.ScoreHistogram) -> Steps:
    """The first bin, the rows and the event rate of each step of the isotonic fit."""
    rows = tally.positives + tally.negatives
    first = np.flatnonzero(rows)
    rows, events = rows[first], tally.positives[first]
    # Every run of steps that do not rise is pooled at once. SciPy's takes 0.2 s just to import.
    while not (rises := np.diff(events / rows, prepend=-1) > 0).all():
        starts = np.flatnonzero(rises)
        first = first[starts]
        rows, events = np.add.reduceat(rows, starts), np.add.reduceat(events, starts)
    return first, rows, events / rows


def _reliability_curve(run: Run, forecast: histograms.RankedScores, fit: Fit) -> ReliabilityCurve:
    tally, extent = run.tally(forecast).total.column(0), run.tally(STATED_RANGE)
    first, _, rates = fit(run, forecast, 0)
    stated = np.hstack([extent.low, tally.edges[first[1:] - 1], extent.high])
    return ReliabilityCurve(stated, np.append(rates, rates[-1]))


def _brier_split(
    run: Run, classes: histograms.RankedScores, fit: Fit
) -> tuple[float, float, float]:
    """The sum, over the classes, of each one's split against the rest."""
    tally = run.tally(classes).total
    recalibrated = uncertainty = 0.0
    for column in range(len(tally.edges)):
        _, rows, rates = fit(run, classes, column)
        share = float(np.average(rates, weights=rows))
        recalibrated += float(np.average(rates * (1 - rates), weights=rows))
        uncertainty += share * (1 - share)
    brier = value_of(run, BRIER).value
    return max(brier - recalibrated, 0), max(uncertainty - recalibrated, 0), uncertainty


def curve_of(run: Run, label: int, tally: histograms.ScoreHistogram, most: int) -> Curve | None:
    """The run at every threshold, from its tally of that class, thinned to about `most` points."""
    areas = float(ROC_AUC.formula(tally)), float(AVERAGE_PRECISION.formula(tally))
    used = np.flatnonzero(np.logical_or(tally.positives, tally.negatives))
    caught, alarms = tally.map(lambda sums: sums[used]).flagged()
    if not (len(used) and caught[0] and alarms[0]):
        return None

    def rates(at: Array | slice) -> Iterator[Array]:
        """In the order of `Rates`, and one at a time, since each may have millions of points."""
        yield caught[at] / caught[0]
        yield caught[at] / (caught[at] + alarms[at])
        yield alarms[at] / alarms[0]

    kept = _evenly_along(rates(slice(None)), len(used), most)
    operating = np.full(len(Rates._fields), np.nan)
    if run.can(tallies.LABELS):
        counts = run.tally(tallies.LABELS).total.in_production().of_class(label)
        operating = np.array([METRIC[name].formula(counts) for name in Rates._fields])
    return Curve(
        np.where(used[kept], tally.edges[used[kept] - 1], -np.inf),
        Rates(*rates(kept)),
        caught[kept] + alarms[kept],
        Rates(*operating),
        prevalence=float(caught[0] / (caught[0] + alarms[0])),
        roc_auc=areas[0],
        average_precision=areas[1],
    )


def _evenly_along(coordinates: Iterable[Array], points: int, most: int) -> Array:
    """Points at equal steps of the path's length, with both ends of each long stride."""
    if points <= most:
        return np.arange(points)
    travelled = np.zeros(points)
    for steps in map(np.diff, coordinates):
        travelled[1:] += np.abs(steps, out=steps)
    np.cumsum(travelled, out=travelled)
    after = travelled.searchsorted(np.linspace(0, travelled[-1], most // 2))
    return np.unique(np.clip([*after, *(after - 1), len(travelled) - 1], 0, len(travelled) - 1))
