"""Sentences about many classes."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from reportgen.evaluation.comparisons import same_rows
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import Sentence
from reportgen.metrics.metric import Metric
from reportgen.tasks.classification.analyses import PAIRS
from reportgen.tasks.classification.tallies import errors_of, labels_of
from reportgen.tasks.classification.wording import GLOSSES, ClassWording, more_or_fewer
from reportgen.tasks.multiclass import errors
from reportgen.tasks.multiclass.metrics.costs import ANSWERED, OF_ABSTAINING, PricedDecisions
from reportgen.tasks.multiclass.metrics.ordinal import OrdinalMetric
from reportgen.tasks.multiclass.metrics.top_k import TopK
from reportgen.text import phrases
from reportgen.text.sentences import say
from reportgen.words import counted, join, percent, whole

MOST_CLASSES = 4


def _within_top(metric: TopK, model: EvaluatedModel) -> float:
    by_run = [run.tally(metric.accumulator).total.sums[0] for run in model.runs.values()]
    return float(np.mean(by_run))


class MulticlassWording(ClassWording):
    """Counts come from the model that is handed in, which may be on a slice of the rows."""

    needs = (*ClassWording.needs, PAIRS)
    glosses: ClassVar[Mapping[str, str]] = GLOSSES | {
        "linear_kappa": "agreement, by distance",
        "quadratic_kappa": "errors count more the further off they are",
        "mae": "the average distance from the right class",
    }
    source_of_decisions = "probabilities"
    if_never_predicted = (
        "Precision there is undefined, and counts as 0 in averages over classes. Check its class "
        "weights and its training data."
    )

    def how_to_use_skill(self, model: EvaluatedModel) -> str:
        if self.assessment[errors.bills]:
            return "Check the `costs`, and whether its scores are calibrated probabilities"
        return "Try class weights"

    def advice_if_never_predicted(self, model: EvaluatedModel) -> str:
        bill = self.assessment[errors.bills].get(model.name)
        if bill and bill.as_written is not None:
            return "At these `costs`, another decision is always cheaper by its probabilities."
        return super().advice_if_never_predicted(model)

    def if_inverted(self) -> str:
        return "Check which class each score column is for"

    def if_imbalanced(self, rarest: str) -> str:
        return "Check the figures class by class."

    def forecast_event(self) -> str:
        return "are right"

    def gloss(self, metric: Metric) -> str | None:
        if isinstance(metric, PricedDecisions):
            bills = self.assessment[errors.bills].values()
            cheapest = all(bill.as_written is not None for bill in bills)
            return f"with each {self.unit[0]}’s cheapest decision" if bills and cheapest else None
        return super().gloss(metric)

    def alone(self, model: EvaluatedModel) -> Sentence | None:
        does = self._in_own_terms(model)
        return say("{}{} {}.", self.basis(model), model, does) if does else super().alone(model)

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        return self._pair_in_own_terms(model, other) or super().against(model, other)

    def in_counts(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        return self._pair_in_own_terms(model, other) or super().in_counts(model, other)

    def counts_show(self, metric: Metric) -> bool:
        if isinstance(metric, TopK | PricedDecisions) or metric in OF_ABSTAINING:
            return True
        if self.assessment.config.may_abstain:
            return False
        return isinstance(metric, OrdinalMetric) or super().counts_show(metric)

    @property
    def _deciding(self) -> Metric:
        return self.assessment.choice.deciding.in_units

    @property
    def _by_distance(self) -> bool:
        """Whether errors are told as near and far, and not as one class's catches and alarms."""
        of_all = self.classes.positive is None or isinstance(self._deciding, OrdinalMetric)
        return of_all and bool(self.assessment[errors.distances])

    def _rows(self, model: EvaluatedModel) -> str:
        return counted(float(labels_of(model).rows), *self.unit)

    def _answers(self, model: EvaluatedModel) -> str | None:
        if not self.assessment.config.may_abstain:
            return None
        own = errors.abstentions_of(model)
        if not own.answered:
            return f"hands every {self.unit[0]} to a person"
        share = percent(own.answered / (own.answered + own.handed_over))
        wrong = percent(own.wrong / own.answered)
        return f"answers {share} of the {self.unit[1]}, {wrong} of them wrongly"

    def _in_own_terms(self, model: EvaluatedModel) -> str | None:
        """What it does, where classes are ranked, priced or ordered; to follow its name."""
        metric, answers = self._deciding, self._answers(model)
        if isinstance(metric, TopK) and model.can(metric.accumulator):
            rows = f"{whole(_within_top(metric, model))} of {self._rows(model)}"
            return f"has the right class in its top {metric.k} for {rows}"
        if isinstance(metric, PricedDecisions):
            cost = f"costs {phrases.value(metric, model.estimate(metric))} per {self.unit[0]}"
            return f"{cost}, and {answers}" if answers else cost
        if answers or not self._by_distance:
            return answers
        own = errors.distances_of(model)
        right = f"{whole(own.right)} of {self._rows(model)} right"
        return f"gets {right}, with {whole(own.near)} one step off and {whole(own.far)} further off"

    def _pair_in_own_terms(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        metric, basis = self._deciding, self.basis(model)
        ours, theirs = self._in_own_terms(model), self._in_own_terms(other)
        comparable = model.can(metric.accumulator) and other.can(metric.accumulator)
        if not (ours and theirs and comparable):
            return None
        if not same_rows(model, other):
            template = "{}{} {}. On its own {}, {} {}."
            return say(template, basis, model, ours, self.unit[1], other, theirs)
        return say("{}{} {}.", basis, model, self._beside_in_own_terms(model, other))

    def _beside_in_own_terms(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence:
        metric, answers = self._deciding, self._answers(model)
        if isinstance(metric, TopK):
            ours, theirs = _within_top(metric, model), _within_top(metric, other)
            template = "has the right class in its top {} for {} of {}, against {} for {}"
            figures = whole(ours), self._rows(model), whole(theirs)
            return say(template, str(metric.k), *figures, other)
        if isinstance(metric, PricedDecisions):
            gain = self.assessment.leaderboard.comparator.gain(model, other, metric)
            cost, others = phrases.pair(metric, model, other, gain)
            template, ending = "costs {} per {}, against {} for {}{}", f", and {answers}"
            return say(template, cost, self.unit[0], others, other, ending * bool(answers))
        if answers:
            return say("{}, where {} {}", answers, other, str(self._answers(other)))
        new, old = errors.distances_of(model), errors.distances_of(other)
        near, far = new.near - old.near, new.far - old.far
        template = "is one step off for {} {} {} {}, and further off for {}"
        rows, link = self.unit[abs(near) != 1], "than" if near else "as"
        return say(template, more_or_fewer(near), rows, link, other, more_or_fewer(far))

    def break_even(self, model: EvaluatedModel, other: EvaluatedModel) -> str | None:
        if self.assessment.choice.guard == ANSWERED:
            spoken = phrases.spoken(self._deciding)
            return f"Its {spoken} leaves out the {self.unit[1]} that it hands over."
        if not same_rows(model, other):
            rates = (percent(errors_of(m) / float(labels_of(m).rows)) for m in (model, other))
            return f"Its error rate is {' against '.join(rates)}."
        gaps = labels_of(model).correct.round() - labels_of(other).correct.round()
        changed = [i for i in np.argsort(-np.abs(gaps), kind="stable").tolist() if round(gaps[i])]
        parts = [
            f"{more_or_fewer(gaps[label])} of {self.classes.label(label)}"
            for label in sorted(changed[:MOST_CLASSES], key=lambda label: -gaps[label])
        ]
        opening = "In the classes that change most" if changed[MOST_CLASSES:] else "By class"
        return f"{opening}, it catches {join(parts)}." if parts else None
