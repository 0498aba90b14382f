"""Sentences that count the labels that were found, missed and wrongly given."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from reportgen.evaluation.comparisons import same_rows
from reportgen.evaluation.model import EvaluatedModel, Need
from reportgen.evaluation.results import Sentence
from reportgen.metrics.metric import Metric
from reportgen.tasks.classification.wording import GLOSSES, more_or_fewer, whole_gap
from reportgen.tasks.multilabel.metrics import SUBSET_ACCURACY
from reportgen.tasks.multilabel.tallies import NO_LABELS, SETS, sets_of, support_of
from reportgen.text.sentences import say
from reportgen.text.wording import Wording
from reportgen.words import counted, join, number, percent, quote, whole

AVERAGED = {
    "macro": "every label counting equally",
    "weighted": "common labels counting for more",
    "micro": "all labels pooled",
}


class MultilabelWording(Wording):
    needs: ClassVar[tuple[Need, ...]] = (SETS, NO_LABELS)
    one_subject = True
    glosses: ClassVar[Mapping[str, str]] = GLOSSES | {
        "subset_accuracy": "the share with every label right",
        "hamming_loss": "the share of yes-or-no decisions that are wrong",
    }

    def labels(self, places: list[int], last: str = "and") -> str:
        return join((quote(self.assessment.setting.names[place]) for place in places), last, 4)

    def gloss(self, metric: Metric) -> str | None:
        known = self.assessment.setting.known
        supports = (support_of(model.first) for model in self.assessment.models)
        occurring = min(map(np.count_nonzero, supports), default=known)
        if metric.average == "macro" and occurring < known:
            return f"the mean over the {occurring:,} of {known:,} labels that occur"
        return AVERAGED.get(metric.average or "") or super().gloss(metric)

    def _basis(self, *models: EvaluatedModel) -> str:
        seeds = ", averaged over seeds" * any(model.seeds > 1 for model in models)
        return seeds + ", by weight" * models[0].design.weighted

    def alone(self, model: EvaluatedModel) -> Sentence | None:
        if not model.can(SETS):
            return None
        tally = sets_of(model)
        counts = tally.pooled()
        return say(
            "{} finds {} of the {}, gives {}, and gets {} of {} wholly right{}.",
            model,
            whole(float(counts.tp)),
            counted(float(counts.support), "actual label"),
            counted(float(counts.fp), "wrong one"),
            whole(float(tally.exact)),
            counted(float(tally.rows), *self.unit),
            self._basis(model),
        )

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        if not (model.can(SETS) and other.can(SETS)):
            return None
        new, old, basis = sets_of(model), sets_of(other), self._basis(model, other)
        ours, theirs = new.pooled(), old.pooled()
        if not (ours.support and theirs.support):
            return None
        if not same_rows(model, other):
            found = (percent(float(own.tp / own.support)) for own in (ours, theirs))
            wrong = (number(float(own.pooled().fp / own.rows), 2) for own in (new, old))
            template = "{} finds {} of the actual labels, against {} for {}, and gives {} wrong "
            template += "ones per {}, against {}."
            return say(template, model, *found, other, next(wrong), self.unit[0], next(wrong))
        if self.assessment.choice.deciding == SUBSET_ACCURACY:
            exact = whole(float(new.exact)), counted(float(new.rows), *self.unit)
            template = "{} gets {} of {} wholly right, against {} for {}{}."
            return say(template, model, *exact, whole(float(old.exact)), other, basis)
        return say(
            "{} finds {} of the {} {} {}, and gives {}{}.",
            model,
            more_or_fewer(caught := whole_gap(ours.tp, theirs.tp)),
            counted(float(ours.support), "actual label"),
            "than" if caught else "as",
            other,
            more_or_fewer(whole_gap(ours.fp, theirs.fp), "wrong one"),
            basis,
        )

    def counts_show(self, metric: Metric) -> bool:
        return not metric.uses_scores and metric.average in (None, "micro")

    def break_even(self, model: EvaluatedModel, other: EvaluatedModel) -> str | None:
        if not same_rows(model, other):
            return None
        ours, theirs = sets_of(model).pooled(), sets_of(other).pooled()
        found, wrong = whole_gap(ours.tp, theirs.tp), whole_gap(ours.fp, theirs.fp)
        if found * wrong <= 0:
            return None
        side, price = "more" if found > 0 else "less", number(wrong / found, 1)
        return f"That pays if a missed label costs {side} than {price} wrong ones."
