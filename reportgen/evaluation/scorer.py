"""What evaluation asks of a task."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.data import Chunk, Model, Predictions
from reportgen.evaluation.comparisons import Comparator
from reportgen.evaluation.model import EvaluatedModel, Need
from reportgen.evaluation.operating_point import Matched, Retuning, Threshold, ThresholdInUse
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric

Skill = Literal["yes", "no", "constant", "too few rows", "not measured"]
# On a scale where chance is 0 and perfect is 1, an interval this wide that reaches this high
# leaves room for a useful model.
WIDE, USEFUL = 0.45, 0.25


def skill_from(lift: Estimate) -> Skill:
    """From an interval on that scale."""
    if lift.low is None or lift.high is None:
        return "too few rows"
    if lift.low > 0:
        return "yes"
    return "too few rows" if lift.high > USEFUL and lift.high - lift.low > WIDE else "no"


@dataclass(frozen=True, eq=False)
class Scorer(ABC):
    """A task's rules for judging models. One is made for each evaluation."""

    # What its methods read of every run, besides the metrics that are shown.
    needs: ClassVar[tuple[Need, ...]] = ()
    config: Config
    predictions: Predictions

    def prepare(self, model: Model) -> EvaluatedModel:
        """The model as it is to be judged, such as at its threshold."""
        return EvaluatedModel(model.name, model.runs)

    def own_metric(self, name: str) -> Metric | None:
        """One that only these files have, such as a column. It comes before the task's."""
        return None

    @abstractmethod
    def default_metrics(self) -> list[str]:
        """The names to show where the config lists none. Those that no model has are dropped."""

    @abstractmethod
    def deciding_metric(self, models: Sequence[EvaluatedModel], listed: str | None) -> str:
        """The name that decides without `decide_by`. `listed` is the first of the config's."""

    @abstractmethod
    def skill(self, model: EvaluatedModel, deciding: Metric, comparator: Comparator) -> Skill:
        """Whether it clearly beats a trivial model. Where there is no such model, "yes"."""

    @abstractmethod
    def trivial(
        self, models: Sequence[EvaluatedModel], metrics: Sequence[Metric]
    ) -> dict[str, Estimate]:
        """What a model that ignores its input scores on the first one's rows, by metric name."""

    def between_groups(self, models: Sequence[EvaluatedModel]) -> list[Metric]:
        """What slices always give, since a review of fairness looks for it."""
        return []

    def row_loss(self, metric: Metric, chunk: Chunk) -> Array | None:
        """How badly the chunk's one run did on each row, in the spirit of a metric that it has.

        It shows where models differ, and is never reported. None where a task has no such loss.
        """
        return None

    def row_losses(self, metric: Metric, chunk: Chunk) -> list[Array] | None:
        """The `row_loss` of each of the chunk's runs. None unless every one is finite."""
        each = [self.row_loss(metric, replace(chunk, outputs=(one,))) for one in chunk.outputs]
        finite = [loss for loss in each if loss is not None and np.isfinite(loss).all()]
        return finite if len(finite) == len(each) else None

    def metric_of_row_loss(self, metric: Metric) -> Metric:
        """The metric that shows a difference in that loss most plainly."""
        return metric

    def strata(self, chunk: Chunk) -> Array:
        """A code for each row, such as its class. Losses are compared within each."""
        return np.zeros(chunk.size, np.int8)

    def actual_and_predicted(self, chunk: Chunk) -> tuple[Array, Array] | None:
        """Per-row values whose means can be drawn together: amounts, or flags for one class."""
        return None

    def second_chance(
        self, model: EvaluatedModel, deciding: Metric, plainly_out: bool
    ) -> Metric | None:
        """The metric on which the leader must clearly beat this disqualified model to rule it out.

        None rules it out at once. It is `plainly_out` if it is constant or has no deciding value.
        """
        return None if plainly_out else deciding

    def errs_more(self, model: EvaluatedModel, other: EvaluatedModel) -> bool:
        """Whether its clear loss on the guard costs more than its lead gains."""
        return True

    def ranking_metric(self) -> Metric | None:
        """One of its `needs`, which says how good a model is whatever its threshold."""
        return None

    def threshold_in_use(self, model: EvaluatedModel) -> ThresholdInUse | None:
        """None where the task has no thresholds, or the model gives no labels."""
        return None

    def at_threshold(self, model: EvaluatedModel, threshold: Threshold) -> EvaluatedModel:
        """The model as a retuning would have it run."""
        return model

    def matched(
        self, model: EvaluatedModel, baseline: EvaluatedModel, deciding: Metric
    ) -> Matched | None:
        """The two at equal numbers of flags.

        None where no threshold can flatter either: neither has scores, the deciding metric takes
        no threshold, or both were tuned to one goal.
        """
        return None

    def wasted_skill(self, model: EvaluatedModel, deciding: Metric) -> Retuning | None:
        """Where its scores have skill and its labels have none, a threshold that would use it."""
        return None
