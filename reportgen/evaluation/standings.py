"""Who leads, who cannot be told from the leader, and who beats the baseline."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.arrays import ratio
from reportgen.evaluation.comparisons import Judge
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.metric_choice import Choice
from reportgen.evaluation.skill import Examiner, Skill
from reportgen.inference.multiplicity import holm
from reportgen.metrics.catalogue import resolve
from reportgen.metrics.metric import Metric

Outcome = Literal["single-model", "no-skill", "winner", "trade-off", "tie", "inconclusive"]
Barrier = Literal["undefined", "no skill", "misses target", "few rows", "skill unsure"]

FEWEST_ROWS_TO_LEAD = 10


def merit(metric: Metric, value: float | None) -> float:
    """The value, turned so that more is better."""
    if value is None:
        return -math.inf
    return {"higher": value, "lower": -value, "zero": -abs(value)}[metric.better]


def errors(model: Contender) -> float:
    return float(model.labels.rows - model.labels.right)


def _errs_more(model: Contender, other: Contender) -> bool:
    """The other's rates are applied to this model's rows, in case it was tested on others."""
    ours, theirs = model.labels, other.labels
    gaps = ratio(theirs.correct * ours.actual, theirs.actual) - ours.correct
    return bool(np.nansum(gaps) > 1e-9 * ours.rows)


@dataclass(frozen=True, eq=False)
class Standings:
    models: list[Contender]
    baseline: Contender | None
    choice: Choice
    judge: Judge
    examiner: Examiner
    # Models that have only figures count towards there being something to compare.
    entered: int

    @cached_property
    def skills(self) -> dict[Contender, Skill]:
        return {model: self.examiner.skill(model) for model in self.models}

    @cached_property
    def barriers(self) -> dict[Contender, Barrier]:
        """Why a model cannot lead."""
        found = {model: self._barrier(model) for model in self.models}
        return {model: barrier for model, barrier in found.items() if barrier}

    def _barrier(self, model: Contender) -> Barrier | None:
        deciding = self.choice.deciding
        if self.skills[model] in ("no", "constant"):
            return "no skill"
        if model.estimate(deciding).value is None:
            return "undefined"
        if any(point.shortfall for point in model.points.values()):
            return "misses target"
        if model.rows_behind(deciding) < FEWEST_ROWS_TO_LEAD:
            return "few rows"
        return None if self.skills[model] == "yes" else "skill unsure"

    @cached_property
    def ranked(self) -> list[Contender]:
        """Those that may lead come first. Of equal models, the baseline stays ahead."""
        deciding = self.choice.deciding
        return sorted(
            self.models,
            key=lambda model: (
                model in self.barriers,
                -merit(deciding, model.estimate(deciding).value),
                model is not self.baseline,
            ),
        )

    @cached_property
    def eligible(self) -> list[Contender]:
        return [model for model in self.ranked if model not in self.barriers]

    @property
    def leader(self) -> Contender | None:
        return self.eligible[0] if self.eligible else None

    @cached_property
    def best(self) -> list[Contender]:
        if self.leader is None:
            return []
        leader, *rivals = self.eligible
        deciding = self.choice.deciding
        doubtful = [m for m in self.ranked if self.untested(m) or self._barred_by_luck(leader, m)]
        if not doubtful and all(self.judge.beats(leader, rival, deciding) for rival in rivals):
            return [leader]
        pairs = max(math.comb(len(self.eligible) + len(doubtful), 2), 1)
        close = [rival for rival in rivals if not self.judge.beats(leader, rival, deciding, pairs)]
        return [leader, *close, *doubtful]

    def untested(self, model: Contender) -> bool:
        """Whether it lacks the outputs that the deciding metric needs, and so has lost nothing."""
        return not model.can(self.choice.deciding.recipe) and self.barriers[model] != "no skill"

    def _barred_by_luck(self, leader: Contender, model: Contender) -> bool:
        """Of two equal weak models, one may just pass a test that the other just fails."""
        barrier, metric = self.barriers.get(model), self.examiner.metric
        shortfalls = {point.shortfall for point in model.points.values()}
        if barrier is None or "not tuned" in shortfalls or self.examiner.trails_constant(model):
            return False
        if model.tunings or any(shortfalls):
            # Its labels may show only an unlucky threshold, so its scores are compared.
            metric = resolve("roc_auc", self.examiner.setting)
        elif barrier == "undefined" or self.skills[model] == "constant":
            return False
        gain = self.judge.gain(leader, model, metric)
        return gain.value is not None and gain.sign(self.judge.alpha) <= 0

    @cached_property
    def beats_baseline(self) -> list[Contender]:
        if self.baseline is None:
            return []
        challengers = [model for model in self.ranked if model is not self.baseline]
        p_values = [self._p_of_beating(model, self.baseline) for model in challengers]
        passed = holm(p_values, self.judge.alpha)
        return [model for model, passes in zip(challengers, passed, strict=True) if passes]

    def _p_of_beating(self, model: Contender, baseline: Contender) -> float:
        gain = self.judge.gain(model, baseline, self.choice.deciding)
        ahead = model not in self.barriers and (gain.value or 0) > 0
        return gain.p_value if ahead and gain.p_value is not None else 1

    def guard_losses(self, model: Contender) -> list[Contender]:
        """The skilled models, and the baseline, to which it clearly loses on the guard."""
        guard = self.choice.guard
        others = [m for m in self.ranked if m is self.baseline or self.skills[m] == "yes"]
        return [
            other
            for other in others
            if guard
            and other is not model
            and self.judge.gain(model, other, guard).sign(self.judge.alpha) < 0
        ]

    @cached_property
    def traded_against(self) -> list[Contender]:
        leader = self.leader
        if leader is None:
            return []
        losses = [other for other in self.guard_losses(leader) if other not in self.barriers]
        return [other for other in losses if _errs_more(leader, other)]

    @cached_property
    def outcome(self) -> Outcome:
        if len(self.models) < 2:
            return "single-model" if self.models or self.entered < 2 else "inconclusive"
        if all(barrier == "no skill" for barrier in map(self.barriers.get, self.models)):
            return "no-skill"
        if len(self.best) == 1:
            return "trade-off" if self.traded_against else "winner"
        return "tie" if 0 < len(self.best) < len(self.models) else "inconclusive"
