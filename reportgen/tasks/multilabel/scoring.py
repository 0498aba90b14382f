"""How multilabel models are judged: their threshold, metrics and skill, and the trivial model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk, Model, Outputs, Run
from reportgen.evaluation.comparisons import Comparator
from reportgen.evaluation.measuring import mean_value, value_from
from reportgen.evaluation.model import EvaluatedModel, Need
from reportgen.evaluation.operating_point import Threshold, ThresholdInUse
from reportgen.evaluation.scorer import Scorer, Skill, skill_from
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence
from reportgen.inference.intervals import interval
from reportgen.metrics.metric import Metric
from reportgen.metrics.tally import Tallied
from reportgen.tasks.classification.histograms import ScoreHistogram
from reportgen.tasks.classification.scoring import BY_CONTEXT
from reportgen.tasks.multilabel import tallies
from reportgen.tasks.multilabel.metrics import BALANCED_ACCURACY, HAMMING_LOSS, ROC_AUC
from reportgen.tasks.multilabel.sets import labels_of, to_bits
from reportgen.tasks.multilabel.tallies import EACH_LABEL, NO_LABELS, SETS

DEFAULT_THRESHOLD = 0.5
EXTRAS = ("subset_accuracy", "hamming_loss", "average_precision_macro", "roc_auc_macro")


@dataclass(frozen=True)
class AtThreshold:
    """The Rule that gives a row every label whose score reaches the threshold."""

    threshold: float

    def __call__(self, outputs: Outputs) -> Outputs:
        # A float32 0.7 is below 0.7 once it is widened.
        least = float(np.float32(self.threshold)) if outputs.single_precision else self.threshold
        return outputs.having(predicted=to_bits(outputs["scores"] >= least))


class MultilabelScorer(Scorer):
    needs: ClassVar[tuple[Need, ...]] = (NO_LABELS, BALANCED_ACCURACY, ROC_AUC)

    def prepare(self, model: Model) -> EvaluatedModel:
        stated = model.entry.threshold
        if stated is not None and not all(run.can(EACH_LABEL) for run in model.runs.values()):
            problem = f"{model.name} has no scores, so it takes no `threshold`. Remove it."
            raise self.config.mistake((*model.key, "threshold"), problem)

        def at_threshold(run: Run) -> Run:
            if stated is None and ("predicted" in run.schema or not run.schema.probabilities):
                return run
            return run.predicting(AtThreshold(DEFAULT_THRESHOLD if stated is None else stated))

        runs = {name: at_threshold(run) for name, run in model.runs.items()}
        return EvaluatedModel(model.name, runs)

    def threshold_in_use(self, model: EvaluatedModel) -> ThresholdInUse | None:
        if not (model.runs and model.can(SETS)):
            return None
        if not isinstance(rule := model.first.rule, AtThreshold):
            return ThresholdInUse("labels")
        stated = self.predictions.model(model.name).entry.threshold is not None
        threshold = Threshold.exactly(rule.threshold)
        return ThresholdInUse("config" if stated else "default", threshold)

    def default_metrics(self) -> list[str]:
        first, *others = BY_CONTEXT[self.config.context]
        macro = [f"{name}_macro" for name in (first, *others)]
        return [*macro, f"{first}_micro", f"{first}_weighted", *EXTRAS]

    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        labelled = [model.can(SETS) for model in models]
        if self.config.context != "none" and (any(labelled) or not models):
            return self.default_metrics()[0]
        by_scores = not all(labelled) and all(model.can(EACH_LABEL) for model in models)
        return listed or (ROC_AUC.name if by_scores else "f1_macro")

    def skill(self, model: EvaluatedModel, deciding: Metric, comparator: Comparator) -> Skill:
        if deciding.uses_scores and model.can(EACH_LABEL):
            constant = all(map(_has_one_score_a_label, model.runs.values()))
            return "constant" if constant else above_chance(model, ROC_AUC)
        if not model.can(SETS):
            return "not measured"
        totals = [run.tally(SETS).total for run in model.runs.values()]
        if all((np.isclose(t.predicted, t.rows) | (t.predicted == 0)).all() for t in totals):
            return "constant"
        return above_chance(model, BALANCED_ACCURACY)

    def second_chance(
        self, model: EvaluatedModel, deciding: Metric, plainly_out: bool
    ) -> Metric | None:
        return None if plainly_out else ROC_AUC if deciding.uses_scores else BALANCED_ACCURACY

    def row_loss(self, metric: Metric, chunk: Chunk) -> Array | None:
        if not metric.uses_scores:
            return tallies.errors_by_row(chunk) if "predicted" in chunk.output else None
        if not chunk.output.probabilities:
            return None
        labels = labels_of(chunk)
        gaps = chunk.output["scores"] - labels.decode(chunk.actual).to_matrix(labels.known)
        return np.asarray(np.vecdot(gaps, gaps))

    def metric_of_row_loss(self, metric: Metric) -> Metric:
        return metric if metric.uses_scores else HAMMING_LOSS

    def strata(self, chunk: Chunk) -> Array:
        """Rows with more labels have more to miss."""
        return np.minimum(labels_of(chunk).decode(chunk.actual).sizes, 5)

    def errs_more(self, model: EvaluatedModel, other: EvaluatedModel) -> bool:
        ours, theirs = (HAMMING_LOSS.compute(tallies.sets_of(each)) for each in (model, other))
        return bool(ours > theirs * (1 + 1e-9))

    def trivial(
        self, models: Sequence[EvaluatedModel], metrics: Sequence[Metric]
    ) -> dict[str, Estimate]:
        like, scored = models[0], any(model.can(EACH_LABEL) for model in models)
        values = [_no_labels(part, scored, metrics) for part in like.folds.values() or [like.first]]
        return {m.name: mean_value(folds) for m, *folds in zip(metrics, *values, strict=True)}


def _has_one_score_a_label(run: Run) -> bool:
    scores = run.tally(EACH_LABEL).total
    return bool((np.count_nonzero(scores.positives + scores.negatives, axis=-1) == 1).all())


def _no_labels(run: Run, scored: bool, metrics: Sequence[Metric]) -> list[Evidence]:
    """The values of a model that gives no label, and one score to all."""
    none = run.reduce(NO_LABELS)
    counts = none.total.each_class().map(lambda cell: cell[: run.setting.known, None])
    each = ScoreHistogram(counts.fn, counts.tn, np.zeros((len(counts.fn), 0)))
    pooled = each.map(lambda sums: sums.sum(axis=0, keepdims=True))
    tallied: dict[Any, Any] = {SETS: none, EACH_LABEL: Tallied(each, each)}
    tallied[tallies.POOLED] = Tallied(pooled, pooled)
    outputs = Outputs(dict.fromkeys(["predicted", *["scores"] * scored], np.zeros(0)))
    return [value_from(outputs, tallied.__getitem__, metric) for metric in metrics]


def above_chance(model: EvaluatedModel, metric: Metric) -> Skill:
    """On a metric that is one half by chance."""
    # Whether these runs beat chance is a matter of the rows, however few the seeds.
    evidence = replace(model.evidence_alone(metric), seeds=None)
    estimate = interval(evidence, metric.range, model.level)
    return skill_from(estimate.mapped(lambda value: 2 * value - 1))
