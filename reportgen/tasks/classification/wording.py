"""Sentences that count the rows that were caught, missed and falsely flagged."""

from abc import abstractmethod
from typing import ClassVar, SupportsFloat

from reportgen.evaluation.model import EvaluatedModel, Need
from reportgen.tasks.classification.classes import Classes
from reportgen.tasks.classification.scoring import skill_of_scores, trivial_class
from reportgen.tasks.classification.tallies import LABELS, Counts, errors_of, labels_of
from reportgen.text import phrases
from reportgen.text.wording import Wording
from reportgen.words import counted, whole


def more_or_fewer(gap: float, noun: str = "") -> str:
    if not round(gap):
        return f"as many {noun}s" if noun else "as many"
    counted_noun = f" {noun}{'' if abs(round(gap)) == 1 else 's'}" if noun else ""
    return f"{whole(abs(gap))} {'more' if gap > 0 else 'fewer'}{counted_noun}"


def whole_gap(ours: SupportsFloat, theirs: SupportsFloat) -> int:
    """Weighted counts and means are rounded first, so that the figures add up as printed."""
    return round(float(ours)) - round(float(theirs))


class ClassWording(Wording):
    needs: ClassVar[tuple[Need, ...]] = (LABELS,)
    one_subject = True
    # What follows from a class that is never predicted, and what to check.
    if_never_predicted: ClassVar[str]

    @property
    def classes(self) -> Classes:
        classes: Classes = self.assessment.setting
        return classes

    @abstractmethod
    def how_to_use_skill(self, model: EvaluatedModel) -> str:
        """Advice where its scores have skill and its labels have none."""

    @abstractmethod
    def if_inverted(self) -> str: ...

    @abstractmethod
    def if_imbalanced(self, rarest: str) -> str: ...

    @abstractmethod
    def forecast_event(self) -> str:
        """The event that calibration is judged on, to follow “Of these rows, half”."""

    def _positives(self, counts: Counts) -> str:
        label = self.classes.label(self.classes.positive)
        return f"the {counted(float(counts.support), f'{label} row')}"

    def alone(self, model: EvaluatedModel) -> str | None:
        if not model.can(LABELS):
            return None
        labels = labels_of(model)
        if self.classes.positive is None:
            rows = counted(float(labels.rows), "row")
            return f"{model.name} gets {whole(float(labels.right))} of {rows} right."
        counts = labels.of_positive()
        alarms = f"raises {counted(float(counts.fp), 'false alarm')}"
        if not counts.support:
            return f"{model.name} has nothing to catch, and {alarms}."
        caught = f"{whole(float(counts.tp))} of {self._positives(counts)}"
        return f"{model.name} catches {caught} and {alarms}."

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> str | None:
        if not (model.can(LABELS) and other.can(LABELS)):
            return None
        if not self.assessment.design.paired:
            return f"{self.alone(model)} On its own rows, {self.alone(other)}"
        if self.classes.positive is None:
            errors, others = round(errors_of(model)), round(errors_of(other))
            return (
                f"{model.name} makes {more_or_fewer(errors - others, 'error')} "
                f"{'than' if round(errors - others) else 'as'} {other.name}: {whole(errors)} "
                f"against {whole(others)} in {counted(float(labels_of(model).rows), 'row')}."
            )
        ours, theirs = labels_of(model).of_positive(), labels_of(other).of_positive()
        caught, alarms = whole_gap(ours.tp, theirs.tp), whole_gap(ours.fp, theirs.fp)
        return (
            f"{model.name} catches {more_or_fewer(caught)} of {self._positives(ours)} "
            f"{'than' if round(caught) else 'as'} {other.name}, and raises "
            f"{more_or_fewer(alarms, 'false alarm')}."
        )

    def caveats(self) -> list[str | None]:
        board = self.assessment.leaderboard
        if board.leader:
            return [self._dearer_than_a_constant(board.leader)]
        names = phrases.names(m for m in board.ranked if self.wastes_its_scores(m))
        return [f"The scores of {names} do have skill: the threshold wastes it." if names else None]

    def flaw(self, leader: EvaluatedModel) -> str | None:
        return "costs more than using no model" if self._dearer_than_a_constant(leader) else None

    def wastes_its_scores(self, model: EvaluatedModel) -> bool:
        unskilled = self.assessment.leaderboard.disqualified.get(model) == "no skill"
        return unskilled and skill_of_scores(model) == "yes"

    def _dearer_than_a_constant(self, leader: EvaluatedModel) -> str | None:
        metric = self.assessment.choice.deciding
        if metric.name != "expected_cost":
            return None
        constant = self.assessment.scorer.trivial([leader], [metric])[metric.name]
        if (constant.value or 0) >= (leader.estimate(metric).value or 0):
            return None
        return (
            f"Always answering {self.classes.label(trivial_class(leader.first))} would cost less "
            f"than {leader.name}: {phrases.value(metric, constant)} a row."
        )

    def doubt_of_reported(self) -> str:
        """Files say `recall` for the positive class's, the macro and the weighted value alike."""
        if self.classes.positive is None:
            return ", or average over the classes in another way"
        return ", or be averages over both classes"
