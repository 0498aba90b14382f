"""How many classes are judged where they are ranked, ordered or priced."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.data import Chunk
from reportgen.evaluation.comparisons import Comparator
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.scorer import Skill
from reportgen.metrics.metric import Metric
from reportgen.tasks.classification.metrics import METRIC
from reportgen.tasks.classification.scoring import ClassScorer, above_chance
from reportgen.tasks.classification.tallies import labels_of
from reportgen.tasks.multiclass.metrics import CATALOGUE, costs, ordinal
from reportgen.tasks.multiclass.metrics.top_k import Credit, TopK

KAPPA = METRIC["kappa"]
OF_ORDERED = ("quadratic_kappa", "linear_kappa", "mae")


class MulticlassScorer(ClassScorer):
    needs = (*ClassScorer.needs, KAPPA)

    @property
    def skill_metric(self) -> Metric:
        """Abstaining lowers balanced accuracy, even below a guess's. Chance's kappa stays 0."""
        return KAPPA if self.config.may_abstain else super().skill_metric

    def own_metric(self, name: str) -> Metric | None:
        """The cost is per patient, or whatever a row is."""
        if CATALOGUE.lookup(name) is not costs.EXPECTED_COST:
            return None
        cost, unit = costs.EXPECTED_COST.resolved(self.classes), f"per {self.config.unit[0]}"
        label, meaning = (text.replace("per row", unit) for text in (cost.label, cost.meaning))
        relabelled: Metric = replace(cost, label=label, meaning=meaning)
        return relabelled

    def _is_priced_out(self, model: EvaluatedModel, deciding: Metric) -> bool:
        priced = isinstance(deciding, costs.PricedDecisions)
        return priced and self.cheaper_constant(model, deciding) is not None

    def skill(self, model: EvaluatedModel, deciding: Metric, comparator: Comparator) -> Skill:
        usual = super().skill(model, deciding, comparator)
        return "no" if usual == "yes" and self._is_priced_out(model, deciding) else usual

    def second_chance(
        self, model: EvaluatedModel, deciding: Metric, plainly_out: bool
    ) -> Metric | None:
        usual = super().second_chance(model, deciding, plainly_out)
        return deciding if usual and self._is_priced_out(model, deciding) else usual

    def errs_more(self, model: EvaluatedModel, other: EvaluatedModel) -> bool:
        """No gain on the rows that it answers makes up for answering fewer."""
        ours, theirs = (costs.ANSWERED.compute(labels_of(each)) for each in (model, other))
        return bool(ours < theirs - 1e-9) or super().errs_more(model, other)

    def skill_of_labels(self, model: EvaluatedModel, classes_present: int) -> Skill:
        if self.config.may_abstain:
            return above_chance(model, KAPPA, 0)
        return super().skill_of_labels(model, classes_present)

    def default_metrics(self) -> list[str]:
        ordered, usual = OF_ORDERED * self.config.ordered, super().default_metrics()
        if self.config.may_abstain:
            # The other metrics of labels take a row that was handed over for a miss.
            of_scores = [name for name in usual if METRIC[name].uses_scores]
            return [*(metric.name for metric in costs.OF_ABSTAINING), *ordered, *of_scores]
        return [*ordered, *usual]

    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        by_order = OF_ORDERED[0] if self.config.ordered else None
        return super().deciding_metric(models, listed or by_order)

    def row_loss(self, metric: Metric, chunk: Chunk) -> Array:
        if isinstance(metric, TopK) and "scores" in chunk.output:
            return 1 - Credit(metric.k)(chunk)
        if isinstance(metric, ordinal.OrdinalMetric):
            return np.asarray(np.nan_to_num(ordinal.distance(chunk)) ** metric.power)
        if isinstance(metric, costs.PricedDecisions):
            return costs.price("predicted", chunk)
        if metric == costs.ANSWERED:
            return np.asarray(chunk.output["predicted"] == self.classes.abstain, float)
        return super().row_loss(metric, chunk)

    def metric_of_row_loss(self, metric: Metric) -> Metric:
        if isinstance(metric, ordinal.OrdinalMetric | costs.PricedDecisions):
            return metric
        return metric if metric == costs.ANSWERED else super().metric_of_row_loss(metric)
