"""The model under review against the baseline: what changes, how sure that is, and what else."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.evaluation.decision.case import Case
from reportgen.evaluation.decision.measures import costs, preferred_measure
from reportgen.evaluation.decision.under_review import better_at_equal_flags
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.requirements import limits
from reportgen.evaluation.results import Sentence
from reportgen.text import phrases
from reportgen.text.decision.draft import Line
from reportgen.text.decision.evidence import (
    MOST_NAMED,
    NO_SKILL,
    explained,
    several,
    span,
    thresholds,
)
from reportgen.text.phrases import spoken
from reportgen.text.sentences import listed, say
from reportgen.text.wording import Wording
from reportgen.words import agree, counted, join, printable, whole

# A measure that is worse by less than this share is not worth a sentence.
NOTABLE_COST = 0.1


@dataclass(frozen=True, eq=False)
class Statements:
    """Each sentence is about the model under review, against the baseline. None says nothing."""

    case: Case
    wording: Wording

    @property
    def confidence(self) -> float:
        return self.case.board.comparator.level

    @property
    def preferred(self) -> str:
        return printable(preferred_measure(self.case.assessment.config) or "")

    def thresholds(self) -> Sentence | None:
        return thresholds(self.wording, [self.case.model, self.case.baseline])

    def counts(self) -> Sentence | None:
        return self.wording.in_counts(self.case.model, self.case.baseline)

    def comparison(self, by_disagreement: bool = False) -> list[Line]:
        """What changes, and how sure that is."""
        case, name = self.case, explained(self.wording, self.case.metric)
        if by_disagreement and (differ := self.differ()):
            return [differ, self.sureness()]
        counts = self.counts()
        if case.gain.value is None:
            return [counts, self.sureness()]
        if counts is None or not self.wording.counts_lead(case.metric):
            ours, theirs = phrases.pair(case.metric, case.model, case.baseline, case.gain)
            template = "{}’s {} is {}, against {} for {}. It {}."
            figures = say(template, case.model, name, ours, theirs, case.baseline, self._standing())
            return [figures, counts]
        if not self.wording.counts_show(case.metric):
            template = "The call rests not on that but on {}, where {} {}."
            return [counts, say(template, name, case.model, self._standing())]
        is_subject = self.wording.one_subject and case.assessment.design.paired
        return [counts, self.sureness("it" if is_subject else None)]

    def sureness(self, subject: str | None = None) -> Sentence:
        case, name = self.case, explained(self.wording, self.case.metric)
        if case.gain.value is None:
            lacking = (
                case.model if case.model.estimate(case.metric).value is None else case.baseline
            )
            return say("{} has no {}: {}.", lacking, name, str(case.gain.reason))
        return say("On {}, {} {}.", name, subject or case.model, self._standing())

    def _standing(self) -> str:
        case, gain = self.case, self.case.gain
        clear = gain.sign(case.board.comparator.alpha)
        lucky = clear > 0 and not case.beats_baseline and case.facts.qualifies
        luck = f", but among {case.picked_from} rivals that could be luck" if lucky else ""
        if gain.width is not None:
            text = span(case.metric, gain, self.confidence)
            return text.replace("is ", "is clearly ", 1) if clear and not lucky else text + luck
        size = phrases.size(case.metric, gain)
        way = f"{'better' if (gain.value or 0) > 0 else 'worse'} by {size}"
        if clear:
            return f"is consistently {way}{luck}"
        return f"is {way if gain.value else 'level'}, which may be chance: {gain.reason}"

    def at_equal_flags(self) -> Sentence | None:
        """At the point where the gap is clear, if there is one."""
        case = self.case
        assert case.matched
        point = max(case.matched.points, key=lambda point: abs(point.clear_gain))
        return self.wording.at_equal_flags(case.model, case.baseline, [point])

    def flaw(self, model: EvaluatedModel) -> str:
        """Why it cannot lead, to follow its name."""
        metric = spoken(self.case.metric)
        return {
            "no skill": NO_SKILL,
            "misses target": self.wording.misses(),
            "undefined": f"lacks a figure for {metric}",
            "few rows": f"rests its {metric} on very few {self.wording.unit[1]}",
            "skill unsure": "lacks clear signs of skill",
        }[self.case.board.disqualified[model]]

    def unfit_baseline(self) -> Sentence | None:
        case = self.case
        if not case.replaces_unfit:
            return None
        return say("Unlike {}, {} {}.", case.model, case.baseline, self.flaw(case.baseline))

    def sameness(self) -> Sentence:
        return say("They give the same answer for every {}.", self.wording.unit[0])

    def differ(self) -> Sentence | None:
        rows = self.wording.disagreement(self.case.model)
        if rows is None:
            return None
        total = counted(self.case.model.rows, *self.wording.unit)
        return say("They disagree on {} of {}.", whole(rows) if round(rows) else "none", total)

    def matters(self) -> str:
        return phrases.amount(self.case.metric, self.case.matters or 0)

    def measure(self, name: str | None) -> Sentence | None:
        case, predictions = self.case, self.case.assessment.predictions
        if name is None:
            return None
        pair = [case.model, case.baseline]
        given = [predictions.model(model.name).measures.get(name) for model in pair]
        ours, theirs = given
        if ours is None or theirs is None:
            lacking = [model for model, value in zip(pair, given, strict=True) if value is None]
            return say("No {} is given for {}.", printable(name), listed(lacking, "or"))
        if ours == theirs:
            return None
        figures = phrases.measured_pair(ours, theirs)
        template = "{}’s {} is {}, against {} for {}."
        return say(template, case.model, printable(name), *figures, case.baseline)

    def preference(self) -> Sentence | None:
        return self.measure(preferred_measure(self.case.assessment.config))

    def price(self) -> Sentence | None:
        """The preferred measure, or else the one on which it falls furthest behind."""
        case, rises = self.case, {}
        for name in case.assessment.predictions.model(case.model.name).measures:
            cost = costs(case.board, name)
            if theirs := cost.get(case.baseline.name):
                rises[name] = (cost[case.model.name] - theirs) / abs(theirs)
        worst = max(rises, key=rises.__getitem__, default=None)
        notable = worst if worst and rises[worst] > NOTABLE_COST else None
        return self.preference() or self.measure(notable)

    def doubts(self) -> list[Sentence]:
        """What could change a call that rests on a clear gap, the weightiest first."""
        case, doubts = self.case, []
        if not (case.assessment.design.paired or (case.claims and case.model.design.shared)):
            unit = self.wording.unit[1]
            doubts.append(say("They were tested on different {}, which must be alike.", unit))
        if case.retraining_may_reverse:
            doubts.append(
                say("Each was trained once, and retraining could reverse so small a gap.")
            )
        if case.beats_baseline and (case.gain.low or 0) < (case.matters or 0):
            doubts.append(say("The gain may be under the {} that would matter.", self.matters()))
        return doubts

    def guard_loss(self) -> Sentence | None:
        case, guard = self.case, self.case.board.choice.guard
        if guard is None or not case.loses_guard:
            return None
        gain = case.board.comparator.gain(case.model, case.baseline, guard)
        size = phrases.size(guard, gain)
        return say("Its {} is clearly worse, by {}.", explained(self.wording, guard), size)

    def other_metrics(self, sign: int) -> Sentence | None:
        """The other metrics that are shown, on which it is clearly better (+1) or worse (-1)."""
        names = [spoken(metric) for metric in self.case.clear_elsewhere(sign)]
        if not names:
            return None
        way = "better" if sign > 0 else "worse"
        return say("{} is clearly {} on {}.", self.case.model, way, join(names, most=2))

    def slice_loss(self) -> Sentence | None:
        """The largest loss in a slice, and how many others there are."""
        case = self.case
        if not case.slice_losses:
            return None
        largest, *others = case.slice_losses
        part, metric = largest.part, largest.metric
        size = phrases.size(metric, largest.gain)
        rows = counted(part.rows_by_model[case.model.name], *self.wording.unit)
        also = f", and it also loses in {counted(len(others), 'other slice')}" if others else ""
        template = "On the {} {}, its {} is {} worse{}."
        return say(template, rows, phrases.where(part), spoken(metric), size, also)

    def beats_both(self) -> EvaluatedModel | None:
        """The rival to look at, where the model under review does not beat the baseline."""
        case, better = self.case, self.case.clearly_better
        if not better or case.beats_baseline or self._over_limit(better, "but"):
            return None
        return better[0] if better[0] in case.whole_board.beats_baseline else None

    def better_models(self) -> Sentence | None:
        case = self.case
        if better := case.clearly_better:
            are, limit = agree(better, "is", "are"), self._over_limit(better, "but")
            if (best := self.beats_both()) is None:
                return say(
                    "{} {} clearly better than {}{}.", several(better), are, case.model, limit
                )
            if not better[1:]:
                return say("{} is clearly better than both.", best)
            template = "{} are clearly better than {}; {} also beats {}."
            return say(template, several(better), case.model, best, case.baseline)
        if ranker := better_at_equal_flags(case.board, case.model):
            return say("{} would clearly beat {} at another threshold.", ranker, case.model)
        if ahead := case.ahead:
            rivals, in_set = self._rivals_for_best(), case.model in case.board.may_be_best
            if ahead[MOST_NAMED:] and in_set and self._less_preferred(rivals):
                template = "{} rivals are too close to rank, and of them {} is best on {}."
                return say(template, str(len(rivals) + 1), case.model, self.preferred)
            why = self._over_limit(ahead, "and") or self._less_preferred(ahead)
            look = agree(ahead, "looks", "look")
            return say("{} {} better, but not clearly{}.", several(ahead), look, why)
        return None

    def _less_preferred(self, models: Sequence[EvaluatedModel]) -> str:
        cost = costs(self.case.board, preferred_measure(self.case.assessment.config))
        own = cost.get(self.case.model.name, math.inf)
        if models and all(cost.get(model.name, -math.inf) > own for model in models):
            return f", and {agree(models, 'is', 'are')} worse on {self.preferred}"
        return ""

    def _over_limit(self, models: Sequence[EvaluatedModel], link: str) -> str:
        """Why they could not take its place, if one limit on a measure rules them all out."""
        assessment = self.case.assessment
        for each in assessment.config.require:
            low, high = limits(each)
            given = (assessment.predictions.model(m.name).measures.get(each.name) for m in models)
            if each.measure and all(x is not None and not low <= x <= high for x in given):
                miss = agree(models, "misses", "miss")
                return f", {link} {miss} the limit on {printable(each.name)}"
        return ""

    def _rivals_for_best(self) -> list[EvaluatedModel]:
        case = self.case
        return [m for m in case.board.may_be_best if m not in (case.model, case.baseline)]

    def close_rivals(self) -> Sentence | None:
        board, rivals = self.case.board, self._rivals_for_best()
        if untested := [m for m in rivals if m in board.disqualified and board.untested(m)]:
            metric = spoken(self.case.metric)
            return say("{} could not be compared on {}.", several(untested), metric)
        if not rivals or self.case.ahead:
            return None
        return say("{} may be as good.", several(rivals))
