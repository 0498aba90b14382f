"""Any number of labels a row, each of which a model gives or withholds, with a score for each."""

import numpy as np
from numpy.random import Generator

from reportgen.arrays import Array
from reportgen.findings.check import checks_in
from reportgen.tasks.classification.checks import scores_binned
from reportgen.tasks.multilabel import checks
from reportgen.tasks.multilabel.analyses import actual_labels, changes, label_changes, label_details
from reportgen.tasks.multilabel.metrics import CATALOGUE, user_metric
from reportgen.tasks.multilabel.page import MultilabelPresenter
from reportgen.tasks.multilabel.parsing import MultilabelParser
from reportgen.tasks.multilabel.scoring import MultilabelScorer
from reportgen.tasks.multilabel.wording import MultilabelWording
from reportgen.tasks.task import Task


def _example(rows: int, skill: float, noise: Generator) -> dict[str, Array]:
    actual = np.arange(rows)[:, None] % [2, 3, 5] == 0
    scores = 1 / (1 + np.exp(-skill * noise.normal(skill * (actual - 0.5))))
    matrices = {"y_true": actual.astype(int), "y_score": scores}
    return {name: np.fromiter(own, object, rows) for name, own in matrices.items()}


TASK = Task(
    name="multilabel",
    metrics=CATALOGUE,
    parser=MultilabelParser,
    scorer=MultilabelScorer,
    analyses=(actual_labels, label_details, label_changes, changes),
    checks=[*checks_in(checks), scores_binned],
    wording=MultilabelWording,
    presenter=MultilabelPresenter,
    example=_example,
    keys=frozenset({"context", "labels", "threshold"}),
    refusals={
        key: f"`{key}` is for rows of one class each, and this task is multilabel. Remove it, or "
        "judge one label at a time, from a column of 0 and 1."
        for key in ("costs", "positive", "prevalence", "threshold_for")
    },
    user_metric=user_metric,
)
