"""A ranked list of items for each query, judged as trec_eval judges it."""

import numpy as np
from numpy.random import Generator

from reportgen.arrays import Array
from reportgen.findings.check import checks_in
from reportgen.tasks.items import checks as item_checks
from reportgen.tasks.items.changes import changes
from reportgen.tasks.ranking import checks
from reportgen.tasks.ranking.analyses import by_depth
from reportgen.tasks.ranking.metrics import CATALOGUE
from reportgen.tasks.ranking.page import RankingPresenter
from reportgen.tasks.ranking.parsing import RankingParser
from reportgen.tasks.ranking.scoring import RankingScorer, RankingWording
from reportgen.tasks.task import Task


def _example(rows: int, skill: float, noise: Generator) -> dict[str, Array]:
    query, item = np.divmod(np.arange(12 * rows), 12)
    relevance = np.maximum((query + item) % 6 - 3, 0)
    return {
        "id": query,
        "item": item,
        "score": noise.normal(skill * relevance / 2),
        "relevance": relevance,
    }


TASK = Task(
    name="ranking",
    metrics=CATALOGUE,
    parser=RankingParser,
    scorer=RankingScorer,
    analyses=(changes, by_depth),
    checks=checks_in(item_checks, checks),
    wording=RankingWording,
    presenter=RankingPresenter,
    example=_example,
    unit=("query", "queries"),
    keys=frozenset({"context"}),
)
