"""Models that have no rows, but a reported figure for each fold, as cv_results_ gives."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from reportgen.data import Accumulator, Design, Run
from reportgen.evaluation.assessment import Assessment, analysis
from reportgen.evaluation.comparisons import Comparator
from reportgen.evaluation.model import EvaluatedModel, Need
from reportgen.evaluation.scorer import Scorer, Skill
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence, mean_of_folds
from reportgen.metrics.metric import Metric

NO_FOLDS = "it was not reported fold by fold"
ONLY_REPORTED, NOT_REPORTED = "the model has only reported figures", "it was not reported"


@dataclass(frozen=True, eq=False)
class FoldModel(EvaluatedModel):
    """A model whose evidence is its reported figures, by fold if it has them. It has no runs."""

    # By fold, then by metric.
    figures: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    overall: Mapping[str, float] = field(default_factory=dict)
    fold_design: Design = field(default_factory=Design)
    confidence_level: float = 0.95

    @property
    def design(self) -> Design:
        return self.fold_design

    @property
    def rows(self) -> int:
        return 0

    @property
    def level(self) -> float:
        return self.confidence_level

    @property
    def seeds(self) -> int:
        return 1

    @property
    def folds(self) -> dict[str, Run]:
        return {}

    def can(self, accumulator: Accumulator[Any]) -> bool:
        return True

    def rows_behind(self, metric: Metric) -> float:
        return math.inf

    def tally(self, needs: Iterable[Need]) -> None:
        return

    def evidence(self, metric: Metric, resampled: bool) -> Evidence:
        folds = {name: Evidence(metric.among(own)) for name, own in self.figures.items()}
        if not (folds and all(fold.defined for fold in folds.values())):
            value = metric.among(self.overall)
            why = NO_FOLDS if folds else ONLY_REPORTED
            return Evidence(value, why if math.isfinite(value) else NOT_REPORTED)
        return mean_of_folds(folds, Evidence(0), True, self.design.repeats)


@dataclass(frozen=True, eq=False)
class FoldScorer(Scorer):
    """The Scorer of FoldModels. They have no trivial model, and their metrics are chosen."""

    def default_metrics(self) -> list[str]:
        return []

    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        raise NotImplementedError

    def skill(self, model: EvaluatedModel, deciding: Metric, comparator: Comparator) -> Skill:
        estimate, chance = model.estimate(deciding), deciding.chance
        if chance is None or estimate.value is None or (estimate.low or estimate.value) > chance:
            return "yes"
        return "too few rows" if estimate.value > chance else "no"

    def trivial(
        self, models: Sequence[EvaluatedModel], metrics: Sequence[Metric]
    ) -> dict[str, Estimate]:
        return {}


@analysis()
def with_evidence(assessment: Assessment) -> Assessment:
    """The same assessment, with its models' folds for evidence where it has no rows."""
    design, level = assessment.design, assessment.config.confidence_level
    # A figure alone is evidence where there is one for each of several test sets.
    if assessment.models or not (design.folds or assessment.among_test_sets > 1):
        return assessment
    models: list[EvaluatedModel] = [
        FoldModel(
            model.name,
            {},
            figures=model.reported_folds,
            overall=model.reported,
            fold_design=design,
            confidence_level=level,
        )
        for model in assessment.predictions.models
    ]
    scorer = FoldScorer(assessment.config, assessment.predictions)
    return replace(assessment, scorer=scorer, models=models)
