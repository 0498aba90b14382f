"""Each label's figures, the labels that a model gained and lost, and the rows that it changed."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Run
from reportgen.evaluation.assessment import Analysis, Assessment, analysis
from reportgen.evaluation.changes import RowLoss
from reportgen.evaluation.comparisons import Comparator, same_rows
from reportgen.evaluation.measuring import layout_of
from reportgen.evaluation.model import EvaluatedModel
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence, mean_of_runs
from reportgen.inference.intervals import difference, interval
from reportgen.inference.multiplicity import benjamini_hochberg
from reportgen.metrics.metric import Metric
from reportgen.tasks.classification.analyses import wilson_by_class
from reportgen.tasks.classification.metrics.base import ROWS_CHANGED, ranking_moves
from reportgen.tasks.classification.tallies import Counts, needs_labels
from reportgen.tasks.multilabel import tallies
from reportgen.tasks.multilabel.metrics import (
    CATALOGUE,
    HAMMING_LOSS,
    ROC_AUC,
    is_extreme,
    unit_sizes,
    with_rows_changed,
)
from reportgen.tasks.multilabel.sets import Labels
from reportgen.tasks.multilabel.tallies import NO_LABELS, SETS, SetTally

OF_LABELS = ("precision", "recall", "f1", "specificity")
OF_SCORES = ("roc_auc", "average_precision")


@dataclass(frozen=True, eq=False)
class LabelDetails:
    # None where the model gives only scores.
    counts: Counts | None
    # By the metric's name, then by label.
    estimates: dict[str, list[Estimate]]


@dataclass(frozen=True, eq=False)
class LabelChanges:
    """A model less the baseline on each label that occurs, by the label's place."""

    metric: Metric
    differences: dict[int, Estimate]
    # The clear ones, corrected for the number of labels, with the surest first.
    gained: list[int]
    lost: list[int]


@analysis(NO_LABELS)
def actual_labels(assessment: Assessment) -> SetTally | None:
    return next((model.first.tally(NO_LABELS).total for model in assessment.current), None)


def _of_run(run: Run, metric: Metric) -> list[Evidence]:
    """For each label. Blocks of whole rows are left out, as for the averages."""
    tallied, sizes = run.tally(metric.accumulator), unit_sizes(run)
    total, centre, left_out = (
        own.each_class() for own in (tallied.total, tallied.all_blocks, tallied.left_out)
    )
    values, layout = metric.formula(total), layout_of(run, metric)
    moves = metric.formula(left_out) - metric.formula(centre)
    if metric.uses_scores:
        units = total.support / sizes[: len(values)]
        least = np.where(is_extreme(values), ranking_moves(values, units), 0)[None]
    else:
        least = np.nan_to_num(
            metric.formula(with_rows_changed(total, ROWS_CHANGED * sizes)) - values
        )
    return [
        Evidence(value, None, moves[:, label], layout=layout, rule_of_three=least[None, :, label])
        if np.isfinite(value)
        else Evidence(value, metric.undefined)
        for label, value in enumerate(values.tolist())
    ]


def _evidence(model: EvaluatedModel, metric: Metric) -> list[Evidence]:
    by_run = (_of_run(run, metric) for run in model.runs.values())
    return [mean_of_runs(runs) for runs in zip(*by_run, strict=True)]


def _estimates(model: EvaluatedModel, metric: Metric) -> list[Estimate]:
    if metric.uses_scores or not model.design.independent or model.seeds > 1:
        return [interval(own, metric.range, model.level) for own in _evidence(model, metric)]
    return wilson_by_class(metric, tallies.sets_of(model).each_class(), model.level)


def _details(model: EvaluatedModel) -> LabelDetails:
    metrics = (CATALOGUE.by_name[name] for name in (*OF_LABELS, *OF_SCORES))
    estimates = {m.name: _estimates(model, m) for m in metrics if model.can(m.accumulator)}
    return LabelDetails(tallies.sets_of(model).each_class() if model.can(SETS) else None, estimates)


@analysis(HAMMING_LOSS, ROC_AUC)
def label_details(assessment: Assessment) -> dict[str, LabelDetails]:
    return assessment.per_model(_details)


def _changes(model: EvaluatedModel, baseline: EvaluatedModel, metric: Metric) -> LabelChanges:
    level, paired = model.level, same_rows(model, baseline)
    pairs = list(zip(_evidence(model, metric), _evidence(baseline, metric), strict=True))
    differences = {}
    for label in np.flatnonzero(tallies.support_of(model.first)).tolist():
        both = Comparator.with_luck_of_one_seed(model, baseline, *pairs[label])
        differences[label] = difference(*both, metric.range, level, paired)
    p_values = [1 if own.p_value is None else own.p_value for own in differences.values()]
    # At half the error rate, since the smallest p-values of scarce labels are too small.
    passed = zip(differences.items(), benjamini_hochberg(p_values, (1 - level) / 2), strict=True)
    clear = {label: own.value or 0 for (label, own), is_clear in passed if is_clear}
    ordered = sorted(clear, key=lambda label: (differences[label].p_value, -abs(clear[label])))
    gained, lost = ([label for label in ordered if clear[label] * sign > 0] for sign in (1, -1))
    return LabelChanges(metric, differences, gained, lost)


@analysis(HAMMING_LOSS, ROC_AUC)
def label_changes(assessment: Assessment) -> dict[str, LabelChanges]:
    """Of the featured models. It is in the deciding metric where each label has that, else F1."""
    deciding, baseline = assessment.choice.deciding, assessment.leaderboard.baseline
    name = deciding.name.removesuffix(f"_{deciding.average}")
    metric = CATALOGUE.by_name[name if name in (*OF_LABELS, *OF_SCORES) else "f1"]
    if baseline is None or not baseline.can(metric.accumulator):
        return {}
    rivals = [m for m in assessment.featured if m is not baseline and m.can(metric.accumulator)]
    return assessment.per_model(lambda model: _changes(model, baseline, metric), rivals)


def _one_stratum(chunk: Chunk) -> Array:
    return np.zeros(chunk.size, np.int8)


# A row is fixed where it has fewer wrong labels than before, and broken where it has more.
changes = Analysis(
    "changes",
    RowLoss(tallies.errors_by_row, tallies.errors_by_row, _one_stratum, Labels.shown, needs_labels),
    needs=(),
)
