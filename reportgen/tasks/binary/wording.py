"""Sentences about thresholds, and about the price of a miss against a false alarm."""

from collections.abc import Sequence

from reportgen.arrays import ratio
from reportgen.config.thresholds import ThresholdFor
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.operating_point import EqualFlags, Retuning
from reportgen.evaluation.results import Sentence
from reportgen.inference.estimate import Estimate
from reportgen.tasks.binary.model import BinaryModel, as_binary
from reportgen.tasks.binary.scoring import COUNTERPART
from reportgen.tasks.binary.tuning import ROUNDING
from reportgen.tasks.classification.metrics import AVERAGE_PRECISION, METRIC
from reportgen.tasks.classification.tallies import LABELS, stated_labels
from reportgen.tasks.classification.wording import ClassWording, more_or_fewer, whole_gap
from reportgen.text import phrases
from reportgen.text.sentences import say
from reportgen.words import counted, level, number, whole

CHOSEN_ON: dict[str | None, str] = {
    "validation": ", chosen on validation rows",
    "test": ", chosen on the test rows",
}


def falls_short(estimate: Estimate, aim: ThresholdFor) -> bool:
    return estimate.high is not None and estimate.high < aim.target


def _more_caught(point: EqualFlags) -> str:
    return more_or_fewer(whole_gap(point.caught, point.caught_by_baseline))


class BinaryWording(ClassWording):
    needs = (LABELS, AVERAGE_PRECISION)
    source_of_decisions = "threshold"
    if_never_predicted = "Precision there is undefined. Check its threshold and its training data."

    def how_to_use_skill(self, model: EvaluatedModel) -> str:
        config = self.assessment.config
        if any(point.origin == "config" for point in as_binary(model).points.values()):
            return "Change its `threshold`, or have one chosen with `threshold_for` instead"
        if config.costs:
            return "At these `costs`, the cheapest threshold is close to a constant answer"
        return "Try another target" if config.threshold_for else "Try `threshold_for`"

    def how_to_add_rows(self) -> str:
        if self.assessment.choice.deciding.name == "precision":
            return "Lower its threshold, or add test rows."
        return super().how_to_add_rows()

    def missed_target(self) -> tuple[str, str]:
        if (aim := self.assessment.config.threshold_for) is None:
            return super().missed_target()
        if aim.flagged:
            return "the budget is not met", "No useful model keeps to the budget."
        met, meets = ("guaranteed", "is sure to meet") if aim.guarantee else ("met", "meets")
        return f"the {aim.metric} target is not {met}", f"No useful model {meets} the target."

    def if_inverted(self) -> str:
        positive = self.classes.label(self.classes.positive)
        return f"A higher score must mean {positive}: check `positive` and the column"

    def if_imbalanced(self, rarest: str) -> str:
        # Where the positive class is the common one, its own values flatter as accuracy does.
        return f"Judge by the precision and recall of {rarest}."

    def forecast_event(self) -> str:
        return f"are {self.classes.label(self.classes.positive)}"

    def at_equal_flags(
        self, model: EvaluatedModel, other: EvaluatedModel, points: Sequence[EqualFlags]
    ) -> Sentence:
        first, *others = points
        opening = f"{self.basis(other)}if" if self.basis(other) else "If"
        flags = counted(first.flagged, *self.unit)
        caught = whole(first.caught), whole(first.caught_by_baseline)
        ending = "".join(f"; at {whole(p.flagged)}, it catches {_more_caught(p)}" for p in others)
        if not any(point.clear_gain for point in points):
            ending += ": no clear difference"
        template = "{} each flags {}, {} catches {} and {} catches {}{}."
        return say(template, opening, flags, model, caught[0], other, caught[1], ending)

    def retuned(self, retuning: Retuning) -> Sentence:
        model = self.assessment.leaderboard.named(retuning.model)
        assert model
        now = stated_labels(model).of_positive()
        alarms = counted(whole_gap(retuning.flagged, retuning.caught), "false alarm")
        return say(
            "{} {}, {} would catch {} (now {}), with {} (now {}).",
            f"{self.basis(model)}at" if self.basis(model) else "At",
            *(retuning.threshold.text, model, whole(retuning.caught), whole(float(now.tp))),
            *(alarms, whole(float(now.fp))),
        )

    def misses(self) -> str:
        aim = self.assessment.config.threshold_for
        return "is over the budget" if aim and aim.flagged else super().misses()

    def shortfall(self, model: EvaluatedModel) -> Sentence | None:
        aim = self.assessment.config.threshold_for
        if aim is None or not model.misses_target:
            return None
        if aim.flagged:
            return say("{} cannot keep to {} as it is.", model, aim.described)
        surely = "is sure to give" if aim.guarantee else "gives"
        return say("No threshold {} {} {}.", surely, model, aim.described)

    def break_even(self, model: EvaluatedModel, other: EvaluatedModel) -> str | None:
        ours, theirs = stated_labels(model).of_positive(), stated_labels(other).of_positive()
        # The other's rates are applied to this model's rows, in case it was tested on others.
        misses = float(ours.fn - theirs.fn * ratio(ours.support, theirs.support))
        alarms = float(ours.fp - theirs.fp * ratio(ours.fp + ours.tn, theirs.fp + theirs.tn))
        if misses < 0 < alarms:
            price = f"a miss costs more than {number(alarms / -misses, 1)} false alarms"
        elif alarms < 0 < misses:
            price = f"a false alarm costs more than {number(misses / -alarms, 1)} misses"
        else:
            return None
        return f"That is worth it if {price}."

    def flaw(self, leader: EvaluatedModel) -> str | None:
        aim = self.assessment.config.threshold_for
        if aim and not aim.flagged and falls_short(leader.estimate(METRIC[aim.metric]), aim):
            return f"falls clearly short of the {aim.metric} target"
        return super().flaw(leader)

    def caveats(self) -> list[str | None]:
        if (leader := self.assessment.leaderboard.leader) is None:
            return super().caveats()
        about_threshold = self._only_the_threshold(leader), self._operating_point(as_binary(leader))
        return [*super().caveats(), *about_threshold]

    def _only_the_threshold(self, leader: EvaluatedModel) -> str | None:
        """A lead in recall or precision, paid for by the other, may be no better model."""
        board = self.assessment.leaderboard
        if len(board.best) > 1 or self.assessment.config.threshold_for:
            return None
        alike = []
        for other in board.guard_losses(leader):
            gap = board.comparator.compare(leader, other, AVERAGE_PRECISION)
            if gap.gain.width and gap.clear_gain <= 0:
                alike.append(other)
        if not alike:
            return None
        return (
            f"The scores of {leader.name} do not rank rows clearly better than those of "
            f"{phrases.names(alike, 'or')}, so its lead may come from the threshold alone. Set "
            f"`threshold_for` to compare them at one {board.choice.deciding.name.split('_')[0]}."
        )

    def _operating_point(self, leader: BinaryModel) -> str | None:
        point, aim = leader.point, self.assessment.config.threshold_for
        if point.threshold is None or not point.chosen:
            return None
        if leader.seeds > 1 and point.origin != "config":
            return f"Each run of {leader.name} has its own threshold, chosen on the test rows."
        alone = len(self.assessment.leaderboard.best) == 1
        opening = f"Run {leader.name}" if alone else f"{leader.name} operates"
        source = CHOSEN_ON.get(point.origin, "")
        sentence = f"{opening} at threshold {point.threshold.text}{source}."
        if aim is None or aim.flagged:
            return sentence
        estimate = leader.estimate(METRIC[aim.metric])
        short = estimate.value is not None and estimate.value < aim.target * ROUNDING
        reached = phrases.beside_target(METRIC[aim.metric], estimate, aim.target * ROUNDING)
        return (
            f"{sentence} Its {aim.metric} on the test rows is {reached}, "
            f"{'short of the' if short else 'for a'} target of {aim.target:g}."
            + self._safe_threshold(leader, aim)
        )

    def _safe_threshold(self, leader: BinaryModel, aim: ThresholdFor) -> str:
        point, at_safe = leader.point, leader.at_safe_threshold
        if point.safe is None or at_safe is None:
            return ""
        if falls_short(at_safe[aim.metric], aim):
            return " The validation and test rows disagree, so no threshold is sure to meet it."
        confidence = f"{level(self.assessment.config.confidence_level)} confidence"
        if aim.guarantee and point.origin != "config":
            return f" On new rows, that threshold meets the target with {confidence}."
        other = METRIC[COUNTERPART[aim.metric]]
        return (
            f" To meet it on new rows with {confidence}, use {point.safe.text}, where its "
            f"{other.name} is {phrases.value(other, at_safe[other.name])}."
        )
