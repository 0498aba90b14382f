"""The model under review against the baseline: the facts for the rules, and what is behind them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.comparisons import same_answers, same_outputs
from reportgen.evaluation.decision import rules
from reportgen.evaluation.decision.break_even import break_even_weight
from reportgen.evaluation.decision.measures import costs, preferred_measure
from reportgen.evaluation.decision.rows_needed import (
    RowsNeeded,
    noise_of,
    rows_needed,
    scale_of,
)
from reportgen.evaluation.decision.under_review import loses_at_most, names_candidate
from reportgen.evaluation.dependence import Dependence, undeclared_dependence
from reportgen.evaluation.leaderboard import Leaderboard, merit
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.operating_point import Matched, Retuning
from reportgen.evaluation.requirements import Judgement, blocking
from reportgen.evaluation.slices import Slice, SliceLoss, slice_losses
from reportgen.inference.estimate import Estimate
from reportgen.inference.proportions import z_for
from reportgen.metrics.metric import Metric

# A gap that training again could reverse, on the metric's scale.
SMALL_GAP = 0.02


@dataclass(frozen=True, eq=False)
class Case:
    assessment: Assessment
    model: EvaluatedModel
    baseline: EvaluatedModel
    # The names of the models that are too good to be true.
    suspects: Collection[str | None] = ()

    @property
    def board(self) -> Leaderboard:
        return self.assessment.leaderboard

    @property
    def metric(self) -> Metric:
        return self.assessment.choice.deciding

    @property
    def matters(self) -> float | None:
        return self.assessment.config.matters

    @cached_property
    def facts(self) -> rules.Facts:
        board, model, baseline, gain = self.board, self.model, self.baseline, self.gain
        cost = costs(board, preferred_measure(self.assessment.config))
        priced = model.name in cost and baseline.name in cost
        saving = cost[baseline.name] - cost[model.name] if priced else 0
        retuning = self.retuning
        small = gain.high is not None and gain.high < (self.matters or 0)
        return rules.Facts(
            gate=self._gate,
            no_labels_have_skill=board.outcome == "no-skill",
            skill_is_wasted=board.outcome == "no-skill" and self.rescue is not None,
            unfit=board.disqualified.get(model) in ("no skill", "misses target"),
            qualifies=model not in board.disqualified,
            too_good=model.name in self.suspects,
            identical=self.identical,
            better=self.beats_baseline or self.replaces_unfit,
            worse=gain.sign(board.comparator.alpha) < 0 and not self.replaces_unfit,
            gains_less_than_matters=bool(self.matters) and small and not self.replaces_unfit,
            loses_no_more_than_matters=self.identical or self._within_matters,
            loses_more_than_matters=gain.high is not None and gain.high < -(self.matters or 0),
            preferred=saving > 0,
            baseline_preferred=saving < 0,
            matched=self._at_equal_flags,
            can_retune=bool(retuning and retuning.model == model.name and self._matters(retuning)),
            can_retune_baseline=bool(retuning and retuning.model == baseline.name),
            needs_independence=self.dependence is not None,
            loses_in_a_slice=bool(self.slice_losses),
            loses_on_guard=self._loses_on_guard,
        )

    @cached_property
    def identical(self) -> bool:
        """In all that the deciding metric reads."""
        same = same_outputs if self.metric.uses_scores else same_answers
        return self.gain.value == 0 and same(self.model, self.baseline)

    @property
    def _within_matters(self) -> bool:
        return loses_at_most(self.board, self.model, self.baseline, self.matters)

    @property
    def gain(self) -> Estimate:
        return self.board.comparator.gain(self.model, self.baseline, self.metric)

    @property
    def picked_from(self) -> int:
        """The luckiest of many rivals must clear a higher bar than one named beforehand."""
        return 1 if names_candidate(self.board) else len(self.board.models) - 1

    @property
    def beats_baseline(self) -> bool:
        if self.picked_from > 1:
            return self.model in self.board.beats_baseline
        return self.board.comparator.beats(self.model, self.baseline, self.metric)

    @cached_property
    def replaces_unfit(self) -> bool:
        """A baseline with no skill may have the better figure, as when it flags every row."""
        board = self.board
        return self.model not in board.disqualified and board.rules_out(self.model, self.baseline)

    @property
    def blocking(self) -> list[Judgement]:
        return blocking(self.assessment.judgements)

    @property
    def _gate(self) -> rules.Gate:
        if not self.blocking:
            return "open"
        return "lacks rows" if self.blocking[0].lacks_only_rows else "shut"

    @cached_property
    def matched(self) -> Matched | None:
        matched = self.assessment.scorer.matched(self.model, self.baseline, self.metric)
        # An unfit baseline that has no threshold to move is no option, however it ranks.
        if matched is None or (self.replaces_unfit and matched.at_model is None):
            return None
        return matched if matched.points else None

    @cached_property
    def retuning(self) -> Retuning | None:
        """A threshold that clearly helps the one that ranks best."""
        matched = self.matched
        if matched and not (matched.retuning or matched.gains) and self.replaces_unfit:
            return self.assessment.scorer.wasted_skill(self.baseline, self.metric)
        return matched.retuning if matched else None

    @property
    def _at_equal_flags(self) -> rules.Matched | None:
        if self.matched is None:
            return None
        if self.matched.gains:
            return "mixed" if self.matched.loses else "gain"
        return "loss" if self.matched.loses else "unclear"

    def _matters(self, retuning: Retuning) -> bool:
        """Whether the model, at that threshold, may gain enough over the baseline."""
        gain = merit(self.metric, retuning.estimate.value) - self.board.merit(self.baseline)
        return self.matters is None or gain + (self.gain.width or 0) / 2 >= self.matters

    @cached_property
    def rescue(self) -> Retuning | None:
        """The best model whose threshold wastes its skill: the baseline, among equals."""
        scorer, by = self.assessment.scorer, self.assessment.scorer.ranking_metric()
        if by is None:
            return None
        best, *rest = sorted(self.board.ranked, key=lambda m: -merit(by, m.estimate(by).value))
        if not self.board.comparator.beats(best, self.baseline, by, len(rest)):
            rest, best = [best, *rest], self.baseline
        return next(
            filter(None, (scorer.wasted_skill(m, self.metric) for m in [best, *rest])), None
        )

    @cached_property
    def dependence(self) -> Dependence | None:
        """Undeclared structure that undoes a clear gap, or the proof that no loss matters."""
        ours, theirs = self.model.name, self.baseline.name
        only_as_good = self._within_matters and not self.beats_baseline
        for found in self.assessment[undeclared_dependence]:
            low = found.gains.get((ours, theirs), self.gain).low
            may_lose = only_as_good and (low is None or low < -(self.matters or 0))
            if may_lose or found.overturns(ours, theirs) or found.overturns(theirs, ours):
                return found
        return None

    @cached_property
    def slice_losses(self) -> list[SliceLoss]:
        """The clear ones that no requirement accepts, the largest first."""
        accepted = [
            each.part
            for judged in self.assessment.judgements
            for each in judged.measured
            if judged.metric == self.metric and each.status == "pass"
        ]
        alpha, slices = self.board.comparator.alpha, self.assessment.slices
        losses = slice_losses(slices, self.model.name, self.metric, alpha)
        unaccepted = (loss for loss in losses if loss.part not in accepted)
        return sorted(unaccepted, key=lambda loss: loss.gain.value or 0)

    @property
    def losing_slices(self) -> list[Slice]:
        """Those in the column of the largest loss. They share no rows."""
        parts = [loss.part for loss in self.slice_losses]
        return [part for part in parts if part.column == parts[0].column]

    def slice_break_even(self) -> float | None:
        return break_even_weight(self.model, self.baseline, self.metric, self.losing_slices)

    @property
    def loses_guard(self) -> bool:
        return self.baseline in self.board.guard_losses(self.model)

    @property
    def _loses_on_guard(self) -> bool:
        accepted = any(
            judged.metric == self.board.choice.guard and judged.status == "pass"
            for judged in self.assessment.judgements
        )
        if accepted or self.replaces_unfit or not self.loses_guard:
            return False
        return self.assessment.scorer.errs_more(self.model, self.baseline)

    def clear_elsewhere(self, sign: int) -> list[Metric]:
        """The other metrics shown on which it clearly gains (+1) or loses (-1)."""
        compare = partial(self.board.comparator.compare, self.model, self.baseline)
        return [m for m in self.board.choice.shown[1:] if compare(m).clear_gain == sign]

    @property
    def retraining_may_reverse(self) -> bool:
        """Each was trained once, so the interval knows nothing of luck in training."""
        if self.assessment.design.folds or max(self.model.seeds, self.baseline.seeds) > 1:
            return False
        return abs(self.gain.value or 0) < SMALL_GAP * scale_of(self.baseline, self.metric)

    @cached_property
    def rows_to_tell(self) -> RowsNeeded | None:
        """None where the gap has no interval to plan by."""
        if not self.gain.width:
            return None
        noise = noise_of([self.baseline, self.model], self.metric, self.gain.width)
        z = z_for(1 - self.board.comparator.alpha / self.picked_from)
        return rows_needed(noise, self.matters, z)

    @cached_property
    def clearly_better(self) -> list[EvaluatedModel]:
        """The other rivals that clearly beat the model, best first."""
        others = [m for m in self.board.eligible if m not in (self.model, self.baseline)]
        beats = self.board.comparator.beats
        return [m for m in others if beats(m, self.model, self.metric, len(others))]

    @property
    def ahead(self) -> list[EvaluatedModel]:
        """The other rivals that have a better figure, clearly or not."""
        others = (m for m in self.board.eligible if m not in (self.model, self.baseline))
        return [m for m in others if self.board.merit(m) > self.board.merit(self.model)]
