"""Whether a classifier's labels, or its scores, are clearly better than chance."""

import numpy as np

from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.scorer import Skill, skill_from
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.tasks.classification.metrics.catalogue import METRIC
from reportgen.tasks.classification.metrics.counts import SUPPORT
from reportgen.tasks.classification.metrics.histogram import SCORE_RANGE

FEWEST_TO_TRUST_WITHOUT_INTERVAL = 5
ROC_AUC, BALANCED_ACCURACY = METRIC["roc_auc"], METRIC["balanced_accuracy"]


def above_chance(model: EvaluatedModel, metric: Metric, chance: float) -> Skill:
    estimate = model.estimate(metric.resolved(model.first.setting))
    if estimate.value is None:
        return "too few rows"
    if estimate.low is None or estimate.high is None:
        # Every block agrees, as when the model is perfect.
        blocks_with_class = np.count_nonzero(model.first.tally(SUPPORT), axis=0)
        if np.sort(blocks_with_class)[-2] < FEWEST_TO_TRUST_WITHOUT_INTERVAL:
            return "too few rows"
        return "yes" if estimate.value > chance + 1e-9 else "no"
    ends = (estimate.value, estimate.low, estimate.high)
    value, low, high = ((end - chance) / (1 - chance) for end in ends)
    return skill_from(Estimate(value, low, high))


def has_scores(model: EvaluatedModel) -> bool:
    return model.can(SCORE_RANGE)


def skill_of_scores(model: EvaluatedModel) -> Skill:
    if not has_scores(model):
        return "not measured"
    if all(run.tally(SCORE_RANGE).constant for run in model.runs.values()):
        return "constant"
    return above_chance(model, ROC_AUC, 0.5)
