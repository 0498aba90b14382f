"""Sentences that count the items that were passed, won and lost."""

from reportgen.evaluation.comparisons import same_rows
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import Sentence
from reportgen.tasks.items.changes import won_lost_and_tied
from reportgen.tasks.items.metrics import passes_or_fails
from reportgen.text import phrases
from reportgen.text.sentences import say
from reportgen.text.wording import Wording
from reportgen.words import counted, whole


class ItemWording(Wording):
    one_subject = True

    def alone(self, model: EvaluatedModel) -> Sentence | None:
        metric, design = self.assessment.choice.deciding, model.design
        plain = model.seeds == 1 and not (design.weighted or design.folds)
        if not (plain and metric.better == "higher" and passes_or_fails(model.first, metric)):
            return None
        passed = whole((model.estimate(metric).value or 0) * model.rows)
        return say("{} passes {} of {}.", model, passed, counted(model.rows, *self.unit))

    def _counts(self, model: EvaluatedModel, other: EvaluatedModel) -> list[str]:
        """The items won, lost and tied. Empty unless the two have values for the same items."""
        metric = self.assessment.choice.deciding
        if not (same_rows(model, other) and (counts := won_lost_and_tied(model, other, metric))):
            return []
        won, lost, tied = counts
        return [counted(won, *self.unit), whole(lost), whole(tied)]

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        if not (counts := self._counts(model, other)):
            return None
        template = "{} does better than {} on {}, worse on {} and the same on {}{}."
        return say(template, model, other, *counts, ", by weight" * model.design.weighted)

    def in_counts(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        if not (counts := self._counts(model, other)):
            return None
        metric = self.assessment.choice.deciding
        gain = self.assessment.leaderboard.comparator.gain(model, other, metric)
        ours, theirs = phrases.pair(metric, model, other, gain)
        template = "{} averages {}, against {} for {}: it wins {}, loses {} and ties {}."
        return say(template, model, ours, theirs, other, *counts)

    def how_to_add_rows(self) -> str:
        return f"Test on more {self.unit[1]}."
