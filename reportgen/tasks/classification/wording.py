"""Sentences that count the rows that were caught, missed and falsely flagged."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar, SupportsFloat

from reportgen.evaluation.comparisons import same_rows
from reportgen.evaluation.model import EvaluatedModel, Need
from reportgen.evaluation.results import Sentence
from reportgen.metrics.metric import Metric
from reportgen.tasks.classification.analyses import changes
from reportgen.tasks.classification.classes import Classes
from reportgen.tasks.classification.scoring import ClassScorer, skill_of_scores, trivial_class
from reportgen.tasks.classification.tallies import LABELS, LabelTally, stated_labels, support_of
from reportgen.text import phrases
from reportgen.text.sentences import say
from reportgen.text.wording import Wording
from reportgen.words import counted, whole

GLOSSES = {
    "accuracy": "the share right",
    "error_rate": "the share wrong",
    "balanced_accuracy": "every class counting equally",
    "precision": "how often a flag is right",
    "recall": "the share caught",
    "specificity": "the share rightly left alone",
    "false_positive_rate": "the share falsely flagged",
    "false_negative_rate": "the share missed",
    "npv": "how often an all-clear is right",
    "lift": "catches against random picks",
    "f1": "catches balanced against false alarms",
    "f2": "catches first, false alarms second",
    "f0.5": "false alarms first, catches second",
    "mcc": "agreement beyond chance",
    "kappa": "agreement beyond chance",
    "roc_auc": "how well the scores rank",
    "average_precision": "how well the scores rank",
    "log_loss": "the error of the probabilities",
    "brier": "the error of the probabilities",
    "ece": "how far the probabilities mislead",
}
AVERAGED = {"macro": "every class counting equally", "weighted": "averaged over the classes"}


def more_or_fewer(gap: float, noun: str = "") -> str:
    if not round(gap):
        return f"as many {noun}s" if noun else "as many"
    counted_noun = f" {noun}{'' if abs(round(gap)) == 1 else 's'}" if noun else ""
    return f"{whole(abs(gap))} {'more' if gap > 0 else 'fewer'}{counted_noun}"


def whole_gap(ours: SupportsFloat, theirs: SupportsFloat) -> int:
    """Weighted counts and means are rounded first, so that the figures add up as printed."""
    return round(float(ours)) - round(float(theirs))


def errors_in(labels: LabelTally) -> int:
    return whole_gap(labels.rows, labels.right)


def _counts_errors(metric: Metric) -> bool:
    of_labels = metric.accumulator == LABELS
    return metric.name in ("accuracy", "error_rate") or (of_labels and metric.average == "micro")


class ClassWording(Wording):
    needs: ClassVar[tuple[Need, ...]] = (LABELS,)
    one_subject = True
    glosses: ClassVar[Mapping[str, str]] = GLOSSES
    # What follows from a class that is never predicted, and what to check.
    if_never_predicted: ClassVar[str]
    # What to check of a model that costs too much.
    source_of_decisions: ClassVar[str]

    @property
    def classes(self) -> Classes:
        classes: Classes = self.assessment.setting
        return classes

    @abstractmethod
    def how_to_use_skill(self, model: EvaluatedModel) -> str:
        """Advice where its scores have skill and its labels have none."""

    def _cheaper_constant(self, model: EvaluatedModel) -> str | None:
        """What one decision for all rows would cost, if that is less than the model does."""
        scorer, metric = self.assessment.scorer, self.assessment.choice.deciding
        assert isinstance(scorer, ClassScorer)
        constant = scorer.cheaper_constant(model, metric)
        return None if constant is None else phrases.value(metric, constant)

    def _without_a_model(self, like: EvaluatedModel) -> str:
        if (decision := trivial_class(like.first)) == self.classes.abstain:
            return f"Handing every {self.unit[0]} to a person"
        return f"Always answering {self.classes.label(decision)}"

    def why_too_dear(self, model: EvaluatedModel) -> str | None:
        if (least := self._cheaper_constant(model)) is None:
            return None
        metric, instead = self.assessment.choice.deciding, self._without_a_model(model)
        own = phrases.value(metric, model.estimate(metric))
        return f"It costs {own} per {self.unit[0]}. {instead} would cost {least}."

    def advice_if_never_predicted(self, model: EvaluatedModel) -> str:
        return self.if_never_predicted

    @abstractmethod
    def if_inverted(self) -> str: ...

    @abstractmethod
    def if_imbalanced(self, rarest: str) -> str: ...

    @abstractmethod
    def forecast_event(self) -> str:
        """The event that calibration is judged on, to follow “Of these rows, half”."""

    def gloss(self, metric: Metric) -> str | None:
        supports = (support_of(model.first) for model in self.assessment.models)
        occurring = min((int((rows > 0).sum()) for rows in supports), default=self.classes.width)
        known = self.classes.known
        if metric.average == "macro" and occurring < known:
            return f"the mean over the {occurring} of {known} classes that occur"
        return AVERAGED.get(metric.average or "") or super().gloss(metric)

    def positives(self, count: SupportsFloat) -> str:
        """Such as: the 120 “fraud” claims."""
        classes, noun = self.classes, self.unit[round(float(count)) != 1]
        assert classes.positive is not None
        return f"the {whole(float(count))} {classes.rows_of(classes.positive, noun)}"

    def basis(self, model: EvaluatedModel) -> str:
        """How a sentence opens whose counts are not plain counts of the test rows."""
        if self.assessment.config.prevalence:
            rows = counted(float(stated_labels(model).rows), *self.unit)
            return f"Per {rows} in production, "
        design = self.assessment.design
        if design.repeats > 1:
            return f"Over all {whole(design.repeats)} repeats, "
        return "Averaged over seeds, " if design.seeds > 1 else "By weight, " * design.weighted

    def alone(self, model: EvaluatedModel) -> Sentence | None:
        if not model.can(LABELS):
            return None
        return say("{}{} {}.", self.basis(model), model, self._does(model))

    def _does(self, model: EvaluatedModel) -> str:
        labels = stated_labels(model)
        if self.classes.positive is None:
            rows = counted(float(labels.rows), *self.unit)
            return f"gets {whole(float(labels.right))} of {rows} right"
        counts = labels.of_positive()
        alarms = f"raises {counted(float(counts.fp), 'false alarm')}"
        if not counts.support:
            return f"has nothing to catch, and {alarms}"
        return f"catches {whole(float(counts.tp))} of {self.positives(counts.support)} and {alarms}"

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        return self._beside(model, other, in_errors=self.classes.positive is None)

    def in_counts(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        return self._beside(model, other, not self._is_of_positive(self.assessment.choice.deciding))

    def _is_of_positive(self, metric: Metric) -> bool:
        """Whether it goes by one class's catches and false alarms, and not by all errors."""
        if self.classes.positive is None or _counts_errors(metric):
            return False
        return self.classes.width == 2 or not metric.average

    def counts_show(self, metric: Metric) -> bool:
        of_labels = metric.accumulator == LABELS and self._is_of_positive(metric)
        by_class = self.classes.width == 2 or metric.per_class or metric.name == "expected_cost"
        return _counts_errors(metric) or (of_labels and by_class)

    def _beside(
        self, model: EvaluatedModel, other: EvaluatedModel, in_errors: bool
    ) -> Sentence | None:
        if not (model.can(LABELS) and other.can(LABELS)):
            return None
        basis = self.basis(model)
        if not same_rows(model, other):
            template = "{}{} {}. On its own {}, {} {}."
            does = self._does(model), self._does(other)
            return say(template, basis, model, does[0], self.unit[1], other, does[1])
        labels, other_labels = stated_labels(model), stated_labels(other)
        if in_errors:
            errors, others = errors_in(labels), errors_in(other_labels)
            gap = f"{more_or_fewer(errors - others, 'error')} {'than' if errors - others else 'as'}"
            rows = counted(float(labels.rows), *self.unit)
            figures = f"{whole(errors)} against {whole(others)} in {rows}"
            return say("{}{} makes {} {}: {}.", basis, model, gap, other, figures)
        ours, theirs = labels.of_positive(), other_labels.of_positive()
        caught, alarms = whole_gap(ours.tp, theirs.tp), whole_gap(ours.fp, theirs.fp)
        link = "than" if caught else "as"
        gap = f"{more_or_fewer(caught)} of {self.positives(ours.support)} {link}"
        raised = more_or_fewer(alarms, "false alarm")
        return say("{}{} catches {} {}, and raises {}.", basis, model, gap, other, raised)

    def disagreement(self, model: EvaluatedModel) -> float | None:
        changed = self.assessment[changes].against_baseline
        return next((change.differ for change in changed if change.model == model.name), None)

    def caveats(self) -> list[str | None]:
        board = self.assessment.leaderboard
        if board.leader:
            return [self._dearer_than_a_constant(board.leader)]
        names = phrases.names(m for m in board.ranked if self.wastes_its_scores(m))
        return [f"The scores of {names} do have skill: the threshold wastes it." if names else None]

    def flaw(self, leader: EvaluatedModel) -> str | None:
        return "costs more than using no model" if self._cheaper_constant(leader) else None

    def wastes_its_scores(self, model: EvaluatedModel) -> bool:
        unskilled = self.assessment.leaderboard.disqualified.get(model) == "no skill"
        return unskilled and skill_of_scores(model) == "yes" and not self._cheaper_constant(model)

    def _dearer_than_a_constant(self, leader: EvaluatedModel) -> str | None:
        if (least := self._cheaper_constant(leader)) is None:
            return None
        instead = self._without_a_model(leader)
        return f"{instead} would cost less than {leader.name}: {least} per {self.unit[0]}."

    def doubt_of_reported(self) -> str:
        """Files say `recall` for the positive class's, the macro and the weighted value alike."""
        if self.classes.positive is None:
            return ", or average over the classes in another way"
        return ", or be averages over both classes"
