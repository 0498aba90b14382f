"""Any number of classes, of which each row has one, with a score for each."""

import numpy as np
from numpy.random import Generator

from reportgen.arrays import Array
from reportgen.findings.check import checks_in
from reportgen.tasks.classification import checks as of_classes
from reportgen.tasks.classification.analyses import CLASS_ANALYSES
from reportgen.tasks.classification.classes import CLASS_KEYS
from reportgen.tasks.classification.metrics import metric_of_counts
from reportgen.tasks.multiclass import checks, shifted_labels
from reportgen.tasks.multiclass.analyses import calibration, curves, top_k_curves
from reportgen.tasks.multiclass.errors import abstentions, bills, distances
from reportgen.tasks.multiclass.metrics import CATALOGUE
from reportgen.tasks.multiclass.page import MulticlassPresenter
from reportgen.tasks.multiclass.parsing import MulticlassParser
from reportgen.tasks.multiclass.scoring import MulticlassScorer
from reportgen.tasks.multiclass.wording import MulticlassWording
from reportgen.tasks.task import Task


def _example(rows: int, skill: float, noise: Generator) -> dict[str, Array]:
    actual = np.arange(rows) % 3
    odds = np.exp(skill * noise.normal(skill * np.eye(3)[actual]))
    return {"y_true": actual} | {f"p_{k}": odds[:, k] / odds.sum(axis=1) for k in range(3)}


TASK = Task(
    name="multiclass",
    metrics=CATALOGUE,
    parser=MulticlassParser,
    scorer=MulticlassScorer,
    analyses=(*CLASS_ANALYSES, calibration, curves, top_k_curves, distances, bills, abstentions),
    checks=checks_in(of_classes, checks, shifted_labels),
    wording=MulticlassWording,
    presenter=MulticlassPresenter,
    example=_example,
    keys=CLASS_KEYS | {"ordered"},
    refusals={
        key: f"`{key}` is for two classes, and this task is multiclass. Remove it, or write the "
        "labels as the class that matters against the rest."
        for key in ("threshold_for", "prevalence")
    },
    user_metric=metric_of_counts,
)
