"""How models are judged where no trivial model exists."""

from collections.abc import Sequence

from reportgen.arrays import Array
from reportgen.data import Chunk
from reportgen.evaluation.comparisons import Comparator
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.scorer import Scorer, Skill
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.tasks.items.metrics import values_of


class ItemScorer(Scorer):
    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        return listed or self.default_metrics()[0]

    def skill(self, model: EvaluatedModel, deciding: Metric, comparator: Comparator) -> Skill:
        return "yes"

    def trivial(
        self, models: Sequence[EvaluatedModel], metrics: Sequence[Metric]
    ) -> dict[str, Estimate]:
        return {}

    def row_loss(self, metric: Metric, chunk: Chunk) -> Array:
        return values_of(metric.name, chunk) * (1 if metric.better == "lower" else -1)
