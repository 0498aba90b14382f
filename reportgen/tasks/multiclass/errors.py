"""Each model's errors by how far off they are and by what they cost, and its abstentions."""

from dataclasses import dataclass

import numpy as np

from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.model import EvaluatedModel
from reportgen.tasks.classification.analyses import PAIRS, pairs_of
from reportgen.tasks.classification.tallies import LABELS, labels_of
from reportgen.tasks.multiclass.metrics import costs
from reportgen.tasks.multiclass.metrics.ordinal import OrdinalMetric

DEAREST_KEPT = 4


@dataclass(frozen=True)
class Distances:
    """Answered rows by where the prediction lies. Near is one step of the scale off."""

    far_below: float
    near_below: float
    right: float
    near_above: float
    far_above: float

    @property
    def near(self) -> int:
        return round(self.near_below) + round(self.near_above)

    @property
    def far(self) -> int:
        return round(self.far_below) + round(self.far_above)


@analysis(PAIRS)
def distances(assessment: Assessment) -> dict[str, Distances]:
    """Empty unless the classes are `ordered`, or a metric takes them to be."""
    by_metric = any(isinstance(metric, OrdinalMetric) for metric in assessment.metrics)
    return assessment.per_model(distances_of) if assessment.config.ordered or by_metric else {}


def distances_of(model: EvaluatedModel) -> Distances:
    scale, (actual, predicted, rows) = model.first.setting.scale, pairs_of(model)
    kept = np.maximum(actual, predicted) < len(scale)
    steps = (scale[predicted[kept]] - scale[actual[kept]]) / np.diff(np.sort(scale)).min()
    side = np.sign(steps) * (1 + (np.abs(steps) > 1 + 1e-9))
    return Distances(*np.bincount(side.astype(int) + 2, rows[kept], 5).tolist())


@dataclass(frozen=True)
class Charge:
    """One decision on one actual class: its rows, its price, and its share of the whole cost."""

    actual: int
    decision: int
    rows: float
    price: float
    share: float


@dataclass(frozen=True)
class Bill:
    per_row: float
    # Where each row took its cheapest decision: what the model's own labels would cost.
    as_written: float | None
    dearest: list[Charge]
    # Its rows with an error of the highest price.
    dearest_errors: float


@analysis(PAIRS, costs.COST_AS_WRITTEN)
def bills(assessment: Assessment) -> dict[str, Bill]:
    """Empty unless every decision has a price."""
    return {} if assessment.setting.prices is None else assessment.per_model(_bill)


def _bill(model: EvaluatedModel) -> Bill:
    actual, decision, rows = pairs_of(model)
    prices = model.first.setting.prices[actual, decision]
    spent = rows * prices
    dearest = [
        Charge(int(actual[i]), int(decision[i]), rows[i], prices[i], spent[i] / spent.sum())
        for i in np.argsort(-spent, kind="stable")[:DEAREST_KEPT]
        if spent[i]
    ]
    as_written = None
    if model.can(costs.COST_AS_WRITTEN):
        by_run = [run.tally(costs.COST_AS_WRITTEN).total.mean() for run in model.runs.values()]
        as_written = float(np.mean(by_run))
    gravest = rows[model.first.setting.dearest_errors[actual, decision]].sum()
    return Bill(float(spent.sum() / rows.sum()), as_written, dearest, float(gravest))


@dataclass(frozen=True)
class Abstentions:
    handed_over: float
    answered: float
    wrong: float


@analysis(LABELS)
def abstentions(assessment: Assessment) -> dict[str, Abstentions]:
    """Empty unless abstaining has a price."""
    return assessment.per_model(abstentions_of) if assessment.config.may_abstain else {}


def abstentions_of(model: EvaluatedModel) -> Abstentions:
    labels = labels_of(model)
    right, answered = map(float, costs.right_of_answered(labels))
    return Abstentions(float(costs.handed_over(labels)), answered, max(answered - right, 0))
