"""Sentences that count the items that were passed, won and lost."""

from reportgen.evaluation.comparisons import same_rows
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import Sentence
from reportgen.tasks.items.changes import item_changes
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

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        metric = self.assessment.choice.deciding
        if not (same_rows(model, other) and (own := item_changes(model, other, metric))):
            return None
        counts = counted(own.won, *self.unit), whole(own.lost), whole(own.tied)
        template = "{} does better than {} on {}, worse on {} and the same on {}{}."
        return say(template, model, other, *counts, ", by weight" * model.design.weighted)

    def in_counts(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        metric = self.assessment.choice.deciding
        if not (same_rows(model, other) and (own := item_changes(model, other, metric))):
            return None
        gain = self.assessment.leaderboard.comparator.gain(model, other, metric)
        ours, theirs = phrases.pair(metric, model, other, gain)
        counts = counted(own.won, *self.unit), whole(own.lost), whole(own.tied)
        template = "{} averages {}, against {} for {}: it wins {}, loses {} and ties {}."
        return say(template, model, ours, theirs, other, *counts)

    def how_to_add_rows(self) -> str:
        return f"Test on more {self.unit[1]}."
