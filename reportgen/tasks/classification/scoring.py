"""How classifiers are judged: their default metrics, their skill, and the trivial model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import ClassVar

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Chunk, Outputs, Run
from reportgen.evaluation.comparisons import Comparator
from reportgen.evaluation.measuring import mean_value, value_from
from reportgen.evaluation.model import EvaluatedModel, Need
from reportgen.evaluation.scorer import Scorer, Skill, skill_from
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence
from reportgen.inference.intervals import interval
from reportgen.metrics.metric import Metric
from reportgen.tasks.classification import histograms, tallies
from reportgen.tasks.classification.classes import Classes
from reportgen.tasks.classification.metrics import BALANCED_ACCURACY, METRIC, ROC_AUC
from reportgen.tasks.classification.row_loss import row_loss

BY_CONTEXT = {
    "recall-first": ("recall", "precision", "f2"),
    "precision-first": ("precision", "recall", "f0.5"),
    "balanced": ("f1", "precision", "recall"),
    "none": ("f1", "precision", "recall"),
}
EXTRAS = ("average_precision", "roc_auc", "accuracy", "log_loss")
FEWEST_TO_TRUST_WITHOUT_INTERVAL = 5


class ClassScorer(Scorer):
    needs: ClassVar[tuple[Need, ...]] = (
        tallies.SUPPORT,
        histograms.SCORE_RANGE,
        ROC_AUC,
        BALANCED_ACCURACY,
    )

    @property
    def classes(self) -> Classes:
        classes: Classes = self.predictions.setting
        return classes

    @property
    def skill_metric(self) -> Metric:
        """The one on which labels must beat chance."""
        return BALANCED_ACCURACY

    def default_metrics(self) -> list[str]:
        return [*BY_CONTEXT[self.config.context], *EXTRAS]

    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        config, labelled = self.config, [model.can(tallies.LABELS) for model in models]
        if config.costs:
            return "expected_cost"
        if config.context != "none" and (any(labelled) or not models):
            return BY_CONTEXT[config.context][0]
        return listed or ("roc_auc" if not all(labelled) and all(map(has_scores, models)) else "f1")

    def skill(self, model: EvaluatedModel, deciding: Metric, comparator: Comparator) -> Skill:
        # With only a confidence, its labels are all that can be judged.
        if deciding.uses_scores and has_scores(model):
            return skill_of_scores(model)
        if not model.can(tallies.LABELS):
            return "not measured"
        answers = (run.tally(tallies.LABELS).total.predicted for run in model.runs.values())
        if all(np.count_nonzero(given) < 2 for given in answers):
            return "constant"
        present = int(np.count_nonzero(tallies.labels_of(model).actual))
        skill = self.skill_of_labels(model, present) if present > 1 else "too few rows"
        # A threshold tuned on the test rows can find a pattern in noise.
        return skill_of_scores(model) if skill == "yes" and model.tuned_on_test_rows else skill

    def skill_of_labels(self, model: EvaluatedModel, classes_present: int) -> Skill:
        return above_chance(model, BALANCED_ACCURACY, 1 / classes_present)

    def cheaper_constant(self, model: EvaluatedModel, deciding: Metric) -> Estimate | None:
        """Where cost decides: that of one decision for all rows, if it is below the model's."""
        if not (deciding.name == "expected_cost" and model.can(deciding.accumulator)):
            return None
        constant, own = self.trivial([model], [deciding])[deciding.name], model.estimate(deciding)
        return constant if (own.value or 0) > (constant.value or 0) * (1 + 1e-9) else None

    def row_loss(self, metric: Metric, chunk: Chunk) -> Array:
        return row_loss(metric, chunk)

    def metric_of_row_loss(self, metric: Metric) -> Metric:
        return metric if metric.uses_scores else METRIC["error_rate"]

    def strata(self, chunk: Chunk) -> Array:
        return chunk.actual

    def actual_and_predicted(self, chunk: Chunk) -> tuple[Array, Array] | None:
        positive = self.classes.positive
        if positive is None or "predicted" not in chunk.output:
            return None
        return chunk.actual == positive, chunk.output["predicted"] == positive

    def second_chance(
        self, model: EvaluatedModel, deciding: Metric, plainly_out: bool
    ) -> Metric | None:
        metric = ROC_AUC if deciding.uses_scores else self.skill_metric
        return None if plainly_out else metric.resolved(self.classes)

    def errs_more(self, model: EvaluatedModel, other: EvaluatedModel) -> bool:
        """The other's rates are applied to this model's rows, in case it was tested on others."""
        ours, theirs = (tallies.labels_of(each).in_production() for each in (model, other))
        gaps = ratio(theirs.correct * ours.actual, theirs.actual) - ours.correct
        return bool(np.nansum(gaps) > 1e-9 * ours.rows)

    def trivial(
        self, models: Sequence[EvaluatedModel], metrics: Sequence[Metric]
    ) -> dict[str, Estimate]:
        like, scored = models[0], any(map(has_scores, models))
        parts = like.folds.values() or [like.first]
        values = [_always_one_class(like.first, part, scored, metrics) for part in parts]
        return {m.name: mean_value(folds) for m, *folds in zip(metrics, *values, strict=True)}


def trivial_class(run: Run) -> int:
    classes: Classes = run.setting
    return classes.constant_answer(tallies.support_in_production(run))


def _always_one_class(
    whole: Run, part: Run, scored: bool, metrics: Sequence[Metric]
) -> list[Evidence]:
    """One weighted row a class stands for all rows. The scores are the classes' shares."""
    overall = tallies.support_in_production(whole)
    support = part.reduce(tallies.SUPPORT).sum(axis=0)
    present = np.flatnonzero(support)
    answers = np.full_like(present, trivial_class(whole))
    outputs = Outputs({"predicted": answers}, probabilities=True)
    if scored:
        scores = whole.setting.constant_scores(overall / overall.sum(), len(present))
        outputs = outputs.having(scores=scores)
    weight = support[present]
    chunk = Chunk(present, {"actual": present}, (outputs,), weight=weight, setting=whole.setting)
    tally = cache(lambda accumulator: accumulator.over(chunk))
    return [value_from(outputs, tally, metric) for metric in metrics]


def above_chance(model: EvaluatedModel, metric: Metric, chance: float) -> Skill:
    metric = metric.resolved(model.first.setting)
    evidence = model.evidence_alone(metric)
    if model.seeds > 1:
        # Whether these runs beat chance is a matter of the rows, however few the seeds.
        evidence = replace(evidence, seeds=None)
    estimate = interval(evidence, metric.range, model.test_set.confidence_level)
    if estimate.value is None:
        return "too few rows"
    if estimate.low is None or estimate.high is None:
        # Every block agrees, as when the model is perfect.
        blocks_with_class = np.count_nonzero(model.first.tally(tallies.SUPPORT), axis=0)
        if np.sort(blocks_with_class)[-2] < FEWEST_TO_TRUST_WITHOUT_INTERVAL:
            return "too few rows"
        return "yes" if estimate.value > chance + 1e-9 else "no"
    return skill_from(estimate.mapped(lambda end: (end - chance) / (1 - chance)))


def has_scores(model: EvaluatedModel) -> bool:
    return model.can(histograms.SCORE_RANGE)


def skill_of_scores(model: EvaluatedModel) -> Skill:
    if not has_scores(model):
        return "not measured"
    if all(run.tally(histograms.SCORE_RANGE).constant for run in model.runs.values()):
        return "constant"
    return above_chance(model, ROC_AUC, 0.5)
