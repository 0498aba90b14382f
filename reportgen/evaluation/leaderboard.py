"""Who leads, who cannot be told from the leader, and who beats the baseline."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reportgen.evaluation.comparisons import Comparator
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.scorer import Scorer, Skill
from reportgen.inference.multiplicity import holm
from reportgen.metrics.metric import Metric

Outcome = Literal["single-model", "no-skill", "winner", "trade-off", "tie", "inconclusive"]
Disqualification = Literal["undefined", "no skill", "misses target", "few rows", "skill unsure"]

FEWEST_ROWS_TO_LEAD = 10


@dataclass(frozen=True)
class MetricChoice:
    """The metric that decides, its guard, and all that are shown, which start with those two."""

    deciding: Metric
    guard: Metric | None
    shown: tuple[Metric, ...]


def merit(metric: Metric, value: float | None) -> float:
    """The value, turned so that more is better."""
    return -math.inf if value is None else metric.merit(value)


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """The models that have predictions, ranked on the deciding metric."""

    models: list[EvaluatedModel]
    baseline: EvaluatedModel | None
    choice: MetricChoice
    comparator: Comparator
    scorer: Scorer
    # Models that have only reported figures count towards there being something to compare.
    entered: int

    def named(self, name: str) -> EvaluatedModel | None:
        """None for a model that has only reported figures."""
        return next((model for model in self.models if model.name == name), None)

    @cached_property
    def skills(self) -> dict[EvaluatedModel, Skill]:
        deciding = self.choice.deciding
        return {model: self.scorer.skill(model, deciding, self.comparator) for model in self.models}

    @cached_property
    def disqualified(self) -> dict[EvaluatedModel, Disqualification]:
        """The models that cannot lead, and why."""
        return {model: why for model in self.models if (why := self._disqualification(model))}

    def _disqualification(self, model: EvaluatedModel) -> Disqualification | None:
        deciding = self.choice.deciding
        if self.skills[model] in ("no", "constant"):
            return "no skill"
        if model.estimate(deciding).value is None:
            return "undefined"
        if model.misses_target:
            return "misses target"
        if model.rows_behind(deciding) < FEWEST_ROWS_TO_LEAD:
            return "few rows"
        return None if self.skills[model] == "yes" else "skill unsure"

    def merit(self, model: EvaluatedModel) -> float:
        """Test sets that differ are levelled by each model's gap to the baseline."""
        deciding, baseline = self.choice.deciding, self.baseline
        # In a mean over test sets, misses on either side of a target would cancel.
        if (model.design.shared or deciding.has_target) and baseline and model is not baseline:
            gain = self.comparator.gain(model, baseline, deciding).value
            if gain is not None and math.isfinite(level := self.merit(baseline)):
                return level + gain
        return merit(deciding, model.estimate(deciding).value)

    @cached_property
    def ranked(self) -> list[EvaluatedModel]:
        """Those that may lead come first. Of equal models, the baseline stays ahead."""
        return sorted(
            self.models,
            key=lambda m: (m in self.disqualified, -self.merit(m), m is not self.baseline),
        )

    @cached_property
    def eligible(self) -> list[EvaluatedModel]:
        return [model for model in self.ranked if model not in self.disqualified]

    @property
    def leader(self) -> EvaluatedModel | None:
        return self.eligible[0] if self.eligible else None

    @cached_property
    def best(self) -> list[EvaluatedModel]:
        """The leader, and the models that it is not shown to beat."""
        if self.leader is None:
            return []
        (leader, *rivals), deciding = self.eligible, self.choice.deciding
        doubtful = self._doubtful(leader)
        if not doubtful and all(self.comparator.beats(leader, m, deciding) for m in rivals):
            return [leader]
        pairs = max(math.comb(len(self.eligible) + len(doubtful), 2), 1)
        close = [m for m in rivals if not self.comparator.beats(leader, m, deciding, pairs)]
        return [leader, *close, *doubtful]

    @cached_property
    def may_be_best(self) -> list[EvaluatedModel]:
        """A smaller set than `best`: it is to hold the best model, not all that equal it."""
        if self.leader is None:
            return []
        (leader, *rivals), doubtful = self.eligible, self._doubtful(self.leader)
        # Each test is one-sided, at alpha over the number of rivals.
        alpha = 2 * self.comparator.alpha / max(len(rivals) + len(doubtful), 2)
        gains = {m: self.comparator.gain(leader, m, self.choice.deciding) for m in rivals}
        return [leader, *(model for model in rivals if gains[model].sign(alpha) <= 0), *doubtful]

    def _doubtful(self, leader: EvaluatedModel) -> list[EvaluatedModel]:
        return [m for m in self.ranked if m in self.disqualified and not self.rules_out(leader, m)]

    def rules_out(self, model: EvaluatedModel, other: EvaluatedModel) -> bool:
        """Whether the other is disqualified, and not just untested or unlucky beside this model."""
        if other not in self.disqualified:
            return False
        return not (self.untested(other) or self._out_by_luck(model, other))

    def untested(self, model: EvaluatedModel) -> bool:
        """Whether it lacks the outputs that the deciding metric needs, and so has lost nothing."""
        lacks = not model.can(self.choice.deciding.accumulator)
        return lacks and self.disqualified[model] != "no skill"

    def _out_by_luck(self, leader: EvaluatedModel, model: EvaluatedModel) -> bool:
        """Of two equal weak models, one may just pass a test that the other just fails."""
        plainly = self.disqualified[model] == "undefined" or self.skills[model] == "constant"
        metric = self.scorer.second_chance(model, self.choice.deciding, plainly)
        if metric is None:
            return False
        compared = self.comparator.compare(leader, model, metric)
        return compared.gain.value is not None and compared.clear_gain <= 0

    @cached_property
    def beats_baseline(self) -> list[EvaluatedModel]:
        if self.baseline is None:
            return []
        challengers = [model for model in self.ranked if model is not self.baseline]
        p_values = [self._p_of_beating(model, self.baseline) for model in challengers]
        passed = holm(p_values, self.comparator.alpha)
        return [model for model, passes in zip(challengers, passed, strict=True) if passes]

    def _p_of_beating(self, model: EvaluatedModel, baseline: EvaluatedModel) -> float:
        gain = self.comparator.gain(model, baseline, self.choice.deciding)
        ahead = model not in self.disqualified and (gain.value or 0) > 0
        return gain.p_value if ahead and gain.p_value is not None else 1

    def guard_losses(self, model: EvaluatedModel) -> list[EvaluatedModel]:
        """The skilled models, and the baseline, to which it clearly loses on the guard."""
        guard = self.choice.guard
        others = [m for m in self.ranked if m is self.baseline or self.skills[m] == "yes"]
        return [
            other
            for other in others
            if guard
            and other is not model
            and self.comparator.compare(model, other, guard).clear_gain < 0
        ]

    @cached_property
    def traded_against(self) -> list[EvaluatedModel]:
        leader = self.leader
        if leader is None:
            return []
        losses = [other for other in self.guard_losses(leader) if other not in self.disqualified]
        return [other for other in losses if self.scorer.errs_more(leader, other)]

    @cached_property
    def outcome(self) -> Outcome:
        if len(self.models) < 2:
            return "single-model" if self.models or self.entered < 2 else "inconclusive"
        if all(self.disqualified.get(model) == "no skill" for model in self.models):
            return "no-skill"
        if len(self.best) == 1:
            return "trade-off" if self.traded_against else "winner"
        return "tie" if 0 < len(self.best) < len(self.models) else "inconclusive"
