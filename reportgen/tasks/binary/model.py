"""A binary model at its threshold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from reportgen.data.test_set import TestSet
from reportgen.evaluation.model import EvaluatedModel, tally_needs
from reportgen.inference.estimate import Estimate
from reportgen.inference.evidence import Evidence
from reportgen.metrics.metric import Metric
from reportgen.tasks.binary.thresholds import OperatingPoint, flagging_from
from reportgen.tasks.binary.tuning import Retuned, Tuning
from reportgen.tasks.classification.metrics.catalogue import METRIC
from reportgen.tasks.classification.metrics.counts import LABELS


@dataclass(frozen=True, eq=False)
class BinaryModel(EvaluatedModel):
    """Each run's point, and how its threshold was tuned if it was, go by the run's name."""

    points: Mapping[str, OperatingPoint] = field(default_factory=dict)
    tunings: Mapping[str, Tuning] = field(default_factory=dict)

    @property
    def point(self) -> OperatingPoint:
        """That of its first run."""
        return next(iter(self.points.values()))

    def within(self, part: TestSet) -> Self:
        """At the threshold that all rows gave, whose optimism is not estimated for a part."""
        return replace(super().within(part), tuned_on_test_rows=False)

    def _is_target(self, metric: Metric) -> bool:
        return any(tuning.targets(metric) for tuning in self.tunings.values())

    def needs_bootstrap(self, metric: Metric) -> bool:
        if metric.accumulator != LABELS or not self.tunings:
            return super().needs_bootstrap(metric)
        # Tuning on the same rows pins the targeted metric, so resampling shows none of its noise.
        return not (self.tuned_on_test_rows and self._is_target(metric))

    def evidence_alone(self, metric: Metric) -> Evidence:
        evidence = super().evidence_alone(metric)
        return (
            evidence.at_fixed_threshold()
            if evidence.share and self._is_target(metric)
            else evidence
        )

    @cached_property
    def _retuned(self) -> dict[str, Retuned]:
        return {name: tuning.on(self.runs[name]) for name, tuning in self.tunings.items()}

    def bootstrapped(self, name: str, metric: Metric, evidence: Evidence) -> Evidence:
        if name not in self.tunings or metric.accumulator != LABELS:
            return super().bootstrapped(name, metric, evidence)
        # Where every row agrees, only Wilson's interval shows that the next one may not.
        unanimous = evidence.share and evidence.share[0] in (0, evidence.share[1])
        evidence = (
            evidence if unanimous or self._is_target(metric) else replace(evidence, share=None)
        )
        return self._retuned[name].applied(evidence, metric, self.tuned_on_test_rows)

    @cached_property
    def at_safe_threshold(self) -> dict[str, Estimate] | None:
        """Its recall and precision on the test rows."""
        if self.point.safe is None or self.seeds > 1:
            return None
        there = EvaluatedModel(self.name, {"": flagging_from(self.first, self.point.safe.value)})
        metrics = [METRIC["recall"], METRIC["precision"]]
        tally_needs([there], metrics)
        return {metric.name: there.estimate(metric) for metric in metrics}


def as_binary(model: EvaluatedModel) -> BinaryModel:
    assert isinstance(model, BinaryModel)
    return model
