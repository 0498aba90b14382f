"""The model under review against the baseline: the facts for the rules, and what is behind them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.comparisons import FIRST_BLOCK, NO_SHARED_ROWS, same_answers, same_outputs
from reportgen.evaluation.decision import rules
from reportgen.evaluation.decision.break_even import break_even_weight
from reportgen.evaluation.decision.measures import costs, preferred_measure
from reportgen.evaluation.decision.rows_needed import (
    RowsNeeded,
    noise_of,
    rows_needed,
    scale_of,
)
from reportgen.evaluation.decision.under_review import loses_at_most, picked_from
from reportgen.evaluation.dependence import Dependence, undeclared_dependence
from reportgen.evaluation.leaderboard import Leaderboard, merit
from reportgen.evaluation.model import EvaluatedModel, tally_needs
from reportgen.evaluation.operating_point import Matched, Retuning
from reportgen.evaluation.requirements import Judgement, blocking, slack
from reportgen.evaluation.search import WORSE, Found, Search, search
from reportgen.evaluation.slices import Slice, SliceLoss, slice_losses
from reportgen.evaluation.test_sets.claims import Claims, claims, unaccepted_losses
from reportgen.inference.estimate import Estimate
from reportgen.inference.proportions import z_for
from reportgen.metrics.metric import Metric

# A gap that training again could reverse, on the metric's scale.
SMALL_GAP = 0.02


@dataclass(frozen=True, eq=False)
class Case:
    """The model under review and the baseline. Each fact is worked out when it is asked for."""

    assessment: Assessment
    model: EvaluatedModel
    baseline: EvaluatedModel
    # The names of the models that are too good to be true.
    suspects: Collection[str | None] = ()

    @property
    def board(self) -> Leaderboard:
        return self.assessment.leaderboard

    @property
    def whole_board(self) -> Leaderboard:
        """With every rival, including those on other test sets."""
        return (self.assessment.whole or self.assessment).leaderboard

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
        retuning, hidden = self.retuning, self.assessment.design.may_hide_repeats
        small = gain.high is not None and gain.high < (self.matters or 0)
        return rules.Facts(
            gate=self._gate,
            no_labels_have_skill=board.outcome == "no-skill",
            skill_is_wasted=board.outcome == "no-skill" and self.rescue is not None,
            unfit=board.disqualified.get(model) in ("no skill", "misses target"),
            qualifies=model not in board.disqualified,
            shares_no_rows=gain is NO_SHARED_ROWS,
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
            can_retune=self._can_retune,
            can_retune_baseline=bool(retuning and retuning.model == baseline.name),
            needs_independence=hidden or self.dependence is not None,
            matched_needs_independence=hidden or self._undoes_matched_gain is not None,
            test_sets_disagree=bool(self.claims and self.claims.disagree),
            loses_on_a_test_set=bool(self.losing_test_sets),
            loses_in_a_found_slice=bool(self.found_losses),
            loses_in_a_slice=bool(self.slice_losses),
            loses_on_guard=self._loses_on_guard,
        )

    @cached_property
    def identical(self) -> bool:
        """In all that the deciding metric reads."""
        more_than_answers = self.metric.uses_scores or self.metric.uses_quantiles
        same = same_outputs if more_than_answers else same_answers
        return self.gain.value == 0 and same(self.model, self.baseline)

    @property
    def _within_matters(self) -> bool:
        return loses_at_most(self.board, self.model, self.baseline, self.matters)

    @property
    def gain(self) -> Estimate:
        return self.board.comparator.gain(self.model, self.baseline, self.metric)

    @property
    def picked_from(self) -> int:
        return picked_from(self.whole_board)

    @property
    def beats_baseline(self) -> bool:
        if self.picked_from > 1:
            return self.model.name in [model.name for model in self.whole_board.beats_baseline]
        return self.board.comparator.beats(self.model, self.baseline, self.metric)

    @cached_property
    def replaces_unfit(self) -> bool:
        """A baseline with no skill may have the better figure, as when it flags every row."""
        board = self.board
        if self.metric.uses_scores and self.gain.sign(board.comparator.alpha) < 0:
            return False  # Only its threshold makes the baseline unfit.
        return self.model not in board.disqualified and board.rules_out(self.model, self.baseline)

    @property
    def blocking(self) -> list[Judgement]:
        return blocking(self.assessment.judgements)

    def baseline_misses(self, judged: Judgement) -> Estimate | None:
        """Its own figure, where that too lies outside a bound on all rows."""
        requirement = judged.requirement
        if not judged.metric or requirement.slice or requirement.max_drop is not None:
            return None
        if judged.worst.test_set:
            return None
        own = self.baseline.estimate(judged.metric)
        return own if slack(own, requirement) < 0 else None

    @property
    def _gate(self) -> rules.Gate:
        if not self.blocking:
            return "open"
        return "lacks rows" if self.blocking[0].lacks_only_rows else "shut"

    @cached_property
    def matched(self) -> Matched | None:
        matched = self.assessment.scorer.matched(self.model, self.baseline, self.metric)
        if matched is None or not matched.points:
            return None
        # An unfit baseline with no scores is an option only if its labels would do better anyway.
        is_option = matched.at_model or (matched.loses and matched.behind_the_labels)
        return matched if is_option or not self.replaces_unfit else None

    @cached_property
    def retuning(self) -> Retuning | None:
        """A threshold that clearly helps the one that ranks best."""
        matched = self.matched
        if matched and not (matched.retuning or matched.gains) and self.replaces_unfit:
            return self.assessment.scorer.wasted_skill(self.baseline, self.metric)
        return matched.retuning if matched else None

    @cached_property
    def once_retuned(self) -> "Case | None":
        """The case at the threshold on offer, where slices or requirements could oppose it."""
        assessment, retuning = self.assessment, self.retuning
        checked = assessment.config.require or assessment.design.slices
        if not (checked and retuning and retuning.model == self.model.name):
            return None
        moved = assessment.scorer.at_threshold(self.model, retuning.threshold)
        tally_needs([moved], [*assessment.metrics, *assessment.scorer.needs, FIRST_BLOCK])
        again = replace(assessment, models=[self.baseline, moved], whole=None)
        return Case(again, moved, self.baseline)

    @property
    def _can_retune(self) -> bool:
        retuning = self.retuning
        if not (retuning and retuning.model == self.model.name and self._matters(retuning)):
            return False
        after = self.once_retuned
        return not (after and any(judged.status == "fail" for judged in after.blocking))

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
        trusted = (model for model in (best, *rest) if model.name not in self.suspects)
        return next(filter(None, (scorer.wasted_skill(m, self.metric) for m in trusted)), None)

    @property
    def rows_seem_independent(self) -> bool:
        """As far as the config does not say otherwise."""
        assessment = self.assessment
        return not (assessment[undeclared_dependence] or assessment.design.may_hide_repeats)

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
        return self._undoes_matched_gain

    @cached_property
    def _undoes_matched_gain(self) -> Dependence | None:
        if not (self.matched and self.matched.gains):
            return None
        for found in self.assessment[undeclared_dependence]:
            pair = found.declared[self.model], found.declared[self.baseline]
            for model in pair:
                model.tally(self.assessment.scorer.needs)
            matched = self.assessment.scorer.matched(*pair, self.metric)
            if not (matched and matched.gains):
                return found
        return None

    @property
    def claims(self) -> Claims | None:
        return self.assessment[claims]

    @property
    def losing_test_sets(self) -> list[str]:
        return self.assessment[unaccepted_losses]

    @property
    def found_losses(self) -> list[tuple[Search, Found]]:
        searches = (self.assessment.whole or self.assessment)[search]
        own = (each for each in searches if (each.kind, each.model) == (WORSE, self.model.name))
        return [(each, found) for each in own for found in each.found]

    @cached_property
    def slice_losses(self) -> list[SliceLoss]:
        """The clear ones that no requirement accepts, the largest first."""
        accepted = [
            (each.test_set, each.part.column, each.part.value, judged.metric)
            for judged in self.assessment.judgements
            for each in judged.measured
            if each.part and each.status == "pass"
        ]
        name, guard = self.model.name, self.board.choice.guard
        lost = partial(
            slice_losses, self.assessment.slices, name, alpha=self.board.comparator.alpha
        )
        losses = lost(self.metric)
        # Flagging nothing in a slice, or everything, costs the deciding metric nothing there.
        if guard and not self._trades_off:
            parts = [loss.part for loss in losses]
            losses += [x for x in lost(guard) if name in x.part.unredeemed and x.part not in parts]
        unaccepted = (
            x
            for x in losses
            if (x.part.test_set, x.part.column, x.part.value, x.metric) not in accepted
        )
        return sorted(unaccepted, key=lambda loss: loss.gain.value or 0)

    @property
    def losing_slices(self) -> list[Slice]:
        """Those in the column of the largest loss. They share no rows."""
        parts = [loss.part for loss in self.slice_losses]
        return [part for part in parts if part.column == parts[0].column]

    def slice_break_even(self) -> float | None:
        if any(loss.metric != self.metric or loss.part.test_set for loss in self.slice_losses):
            return None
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
        return not (accepted or self.replaces_unfit) and self._trades_off

    @property
    def _trades_off(self) -> bool:
        return self.loses_guard and self.assessment.scorer.errs_more(self.model, self.baseline)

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
        if not (self.gain.width and self.model.rows):
            return None
        noise = noise_of([self.baseline, self.model], self.metric, self.gain.width)
        z = z_for(1 - self.board.comparator.alpha / self.picked_from)
        return rows_needed(noise, self.matters, z)

    @cached_property
    def clearly_better(self) -> list[EvaluatedModel]:
        """The other rivals that clearly beat the model, best first."""
        board = self.whole_board
        model, beats = board.named(self.model.name) or self.model, board.comparator.beats
        others = [m for m in board.eligible if m not in (model, board.baseline)]
        return [m for m in others if beats(m, model, self.metric, len(others))]

    @property
    def ahead(self) -> list[EvaluatedModel]:
        """The other rivals that have a better figure, clearly or not."""
        others = (m for m in self.board.eligible if m not in (self.model, self.baseline))
        return [m for m in others if self.board.merit(m) > self.board.merit(self.model)]
