"""Which metric decides a ranking, and its words."""

from collections.abc import Sequence

from reportgen.evaluation.model import EvaluatedModel
from reportgen.metrics.metric import Metric
from reportgen.tasks.items.scoring import ItemScorer
from reportgen.tasks.items.wording import ItemWording
from reportgen.tasks.ranking.metrics import CATALOGUE, family_and_depth

DECIDING = {"precision-first": "precision@10", "recall-first": "recall@100"}
GLOSSES = {
    "ndcg": "how good the order is",
    "precision": "the share that is relevant",
    "recall": "the share of relevant items found",
    "map": "how early all relevant items come",
    "mrr": "how early the first relevant item comes",
}


class RankingScorer(ItemScorer):
    def default_metrics(self) -> list[str]:
        first = DECIDING.get(self.config.context, "ndcg@10")
        return list(dict.fromkeys([first, *CATALOGUE.by_name]))

    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        return DECIDING.get(self.config.context) or super().deciding_metric(models, listed)


class RankingWording(ItemWording):
    def gloss(self, metric: Metric) -> str | None:
        return GLOSSES.get(family_and_depth(metric.name)[0])

    def alone(self, model: EvaluatedModel) -> None:
        return None
