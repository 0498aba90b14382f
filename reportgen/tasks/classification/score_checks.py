"""Findings about a classifier's scores."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import chdtrc

from reportgen.arrays import Array
from reportgen.data.accumulator import Accumulator, FromSample
from reportgen.data.chunk import Chunk
from reportgen.data.sample import Sample
from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import EvaluatedModel
from reportgen.findings.check import Found, check, check_binning, check_perfection
from reportgen.findings.data import LEAK
from reportgen.metrics.sums import Mean
from reportgen.tasks.classification.classes import classes_of
from reportgen.tasks.classification.metrics.base import needs_probabilities
from reportgen.tasks.classification.metrics.catalogue import METRIC
from reportgen.tasks.classification.metrics.counts import LABELS, errors_of, labels_of
from reportgen.tasks.classification.metrics.probabilities import EPSILON, RELIABILITY
from reportgen.tasks.classification.skill import ROC_AUC, has_scores
from reportgen.tasks.classification.wording import ClassWording
from reportgen.text import phrases
from reportgen.words import counted, number, percent

ECE = METRIC["ece"]
ROWS_TO_SUSPECT_PERFECTION = 100
LARGE_CALIBRATION_ERROR = 0.05
UNLIKELY = 0.01
# With edges at k of a class's scores, average precision is off by up to about this over k.
ERROR_BY_EDGES = 2
LEAST_ERROR = 1e-4


def _is_inverted(model: EvaluatedModel) -> bool:
    auc = model.estimate(ROC_AUC.resolved(model.first.setting))
    return (
        auc.high < 0.5 if auc.high is not None else auc.value == 0 and model.test_set.blocks >= 10
    )


def _upright(assessment: Assessment, needed: Accumulator[Any]) -> list[EvaluatedModel]:
    """Advice on upside-down probabilities would only distract from turning them over."""
    return [model for model in assessment.ranked if model.can(needed) and not _is_inverted(model)]


@check("scores-inverted", ROC_AUC, priority=10, grave=True)
def scores_inverted(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    auc = ROC_AUC.resolved(wording.classes)
    for model in filter(_is_inverted, assessment.ranked):
        yield Found(
            model.name,
            f"The scores of {model.name} point the wrong way.",
            f"Its ROC AUC is {phrases.value(auc, model.estimate(auc))}, below the 0.5 of a coin "
            f"toss. {wording.if_inverted()}.",
        )


@check_perfection(LABELS, ROC_AUC)
def suspiciously_perfect(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    auc = ROC_AUC.resolved(wording.classes)
    for model in assessment.ranked:
        if model.test_set.rows < ROWS_TO_SUSPECT_PERFECTION:
            continue
        rows = counted(model.test_set.rows, "row")
        varied = model.can(LABELS) and np.count_nonzero(labels_of(model).actual) > 1
        if varied and errors_of(model) < 1e-9:
            yield Found(model.name, f"{model.name} gets all {rows} right.", LEAK)
        elif model.estimate(auc).value == 1 and model.rows_behind(auc) >= 10:
            headline = f"The scores of {model.name} separate all {rows} perfectly."
            yield Found(model.name, headline, LEAK)


@check("miscalibrated", ECE, ROC_AUC, priority=180)
def miscalibrated(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    for model in _upright(assessment, RELIABILITY):
        gap = model.estimate(ECE).value
        if gap is None or gap <= LARGE_CALIBRATION_ERROR:
            continue
        tallied = model.runs[model.median_run(ECE)].tally(RELIABILITY)
        used = tallied.total.rows > 0
        tally, blocks = (
            each.map(lambda sums, used=used: sums[..., used])
            for each in (tallied.total, tallied.blocks)
        )
        stated = tally.promised / tally.rows
        variance = np.maximum(tally.rows * stated * (1 - stated), 0.25)
        if not assessment.design.independent:
            by_blocks = (blocks.seen - blocks.promised).var(0) * model.test_set.blocks
            variance = np.maximum(variance, by_blocks)
        if chdtrc(used.sum(), ((tally.seen - tally.promised) ** 2 / variance).sum()) < UNLIKELY:
            worst = int(np.abs(tally.seen - tally.promised).argmax())
            yield Found(
                model.name,
                f"The probabilities of {model.name} are off by {number(gap * 100, 1)} points "
                "on average.",
                f"Of the rows where it says about {percent(stated[worst])}, "
                f"{percent(tally.seen[worst] / tally.rows[worst])} {wording.forecast_event()}. "
                "Recalibrate it before reading its scores as chances.",
            )


def _is_ruled_out(chunk: Chunk) -> Array:
    return classes_of(chunk).probability_of_actual(chunk) < EPSILON


RULED_OUT = Mean(_is_ruled_out, needs_probabilities)


@check("probabilities-clipped", RULED_OUT, ROC_AUC, priority=190)
def probabilities_clipped(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    if METRIC["log_loss"] not in assessment.choice.shown:
        return
    for model in _upright(assessment, RULED_OUT):
        if rows := max(float(run.tally(RULED_OUT).total.sums[0]) for run in model.runs.values()):
            yield Found(
                model.name,
                f"{model.name} gives the actual class no chance on {counted(max(rows, 1), 'row')}.",
                "Log loss would be infinite, so it takes that chance as 2e−16. Save probabilities "
                "with more digits, or judge by the Brier score.",
            )


def _error_of_bins(sample: Sample) -> float:
    """About how far bins that were planned from this sample may move a ranking metric."""
    used = sample.narrow or sample
    thinned = not sample.complete and np.bincount(used.rows.actual).max() >= used.most
    return max(ERROR_BY_EDGES / used.most * bool(thinned), LEAST_ERROR)


BINNING_ERROR = FromSample(_error_of_bins)


@check_binning(BINNING_ERROR)
def scores_binned(assessment: Assessment, wording: ClassWording) -> Iterator[Found]:
    every = (model.first.tally(BINNING_ERROR) for model in filter(has_scores, assessment.models))
    if errors := [error.value for error in every if not error.exact]:
        yield Found(
            None,
            "Scores were binned to be tallied on the cluster.",
            f"ROC AUC and average precision are within about {max(errors):.1g} of their exact "
            "values, and curves and the split of the Brier score come from the same bins. Counts "
            "at a threshold are exact.",
        )
