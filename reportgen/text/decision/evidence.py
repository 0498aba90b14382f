"""The sentences that decisions share: what changes, how sure that is, and what else to know."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.evaluation.decision.case import Case
from reportgen.evaluation.decision.measures import costs, preferred_measure
from reportgen.evaluation.decision.rows_needed import rows_to_pass
from reportgen.evaluation.decision.under_review import better_at_equal_flags
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.operating_point import ThresholdInUse
from reportgen.evaluation.requirements import Judgement, limits
from reportgen.evaluation.results import ModelName, Sentence
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.text import phrases, requirements
from reportgen.text.decision.draft import Line
from reportgen.text.phrases import spoken
from reportgen.text.sentences import Part, listed, say
from reportgen.text.wording import Wording
from reportgen.words import agree, counted, join, level, printable, quote, whole

MOST_NAMED = 3
NO_SKILL = "does not clearly beat a constant guess"
# A measure that is worse by less than this share is not worth a sentence.
NOTABLE_COST = 0.1


def explained(wording: Wording, metric: Metric) -> str:
    """Such as: recall (the share caught)."""
    gloss = wording.gloss(metric)
    if gloss is None:
        return spoken(metric)
    # The label may end in brackets of its own.
    name = spoken(metric)
    return f"{name[:-1]}: {gloss})" if name.endswith(")") else f"{name} ({gloss})"


def span(metric: Metric, gain: Estimate, confidence: float) -> str:
    """An interval, to follow a model's name: is better by 3.4 to 8.8 points (95% interval)."""
    assert gain.low is not None
    assert gain.high is not None
    low, high = (phrases.change(metric, abs(end), gain) for end in (gain.low, gain.high))
    unit, interval = phrases.unit(metric), f"({level(confidence)} interval)"
    if gain.low > 0:
        return f"is better by {low} to {high}{unit} {interval}"
    if gain.high < 0:
        return f"is worse by {high} to {low}{unit} {interval}"
    return f"could be anywhere from {low}{unit} worse to {high} better {interval}"


def several(models: Sequence[Part]) -> Sentence:
    """Their names or, of many, the first few and how many there are."""
    if len(models) <= MOST_NAMED + 1:
        return listed(models)
    return listed([*models[:MOST_NAMED], f"{len(models) - MOST_NAMED} others"])


def thresholds(wording: Wording, models: Sequence[EvaluatedModel]) -> Sentence | None:
    """Of one model or two. None where their files give only labels."""
    scorer = wording.assessment.scorer
    used = {model: found for model in models if (found := scorer.threshold_in_use(model))}
    if all(each.origin == "labels" and not each.threshold for each in used.values()):
        return None
    tuned = [each.origin == "test" for each in used.values()]
    note = f" (tuned on these {wording.unit[1]})"
    at = [_at(each) + note * (each.origin == "test" and not all(tuned)) for each in used.values()]
    (first, *others), ending = used, note * all(tuned)
    if others and at[0] == at[1]:
        return say("Both run at {}{}.", at[0], ending)
    second = say(", and {} at {}", others[0], at[1]) if others else ""
    return say("{} runs at {}{}{}.", first, at[0], second, ending)


def _at(used: ThresholdInUse) -> str:
    if used.threshold:
        return f"threshold {used.threshold.text}"
    return "an unstated threshold" if used.origin == "labels" else "a threshold for each seed"


def what_would_pass(wording: Wording, model: EvaluatedModel) -> tuple[list[Line], int | None]:
    """Where the gate lacks only rows: the requirement that needs the most, and how many."""
    judged, needed = rows_to_pass(wording.assessment)
    remedy = f"It takes more {wording.unit[1]} to tell."
    if needed:
        remedy = requirements.what_would_settle(judged, needed, wording.unit)
    return [requirement(wording, judged, model), say("{}", remedy)], needed.rows if needed else None


def requirement(wording: Wording, judged: Judgement, model: EvaluatedModel) -> Sentence:
    """What it demands, and what was found."""
    assessment, worst = wording.assessment, judged.worst
    name = (
        explained(wording, judged.metric) if judged.metric else printable(judged.requirement.name)
    )
    relative = judged.requirement.max_drop is not None
    against = say(" than {}’s", ModelName(assessment.baseline)) if relative else ""
    where = f" in every {printable(judged.requirement.slice)}" if judged.requirement.slice else ""
    limit = requirements.limit(judged)
    demand = say("{}’s {} must be {}{}{}", model, name, limit, against, where)
    if judged.unanswered:
        lacking = counted(judged.unanswered, *wording.unit)
        return say("{}, but it gives no answer for {}.", demand, lacking)
    if worst.only_reported:
        return say("{}, but {} has only reported figures.", demand, ModelName(worst.only_reported))
    part = f"for {quote(worst.part.value)} " if worst.part else ""
    found = requirements.found(judged, assessment.config.confidence_level)
    return say("{}, and {}it is {}.", demand, part, found)


def requirements_met(judgements: Sequence[Judgement]) -> Sentence | None:
    if not judgements or any(judged.blocks for judged in judgements):
        return None
    if any(judged.status != "pass" for judged in judgements):
        return say("No requirement clearly fails.")
    return say("Every requirement is met." if judgements[1:] else "The requirement is met.")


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
        if counts is None:
            ours, theirs = phrases.pair(case.metric, case.model, case.baseline, case.gain)
            template = "{}’s {} is {}, against {} for {}. It {}."
            return [say(template, case.model, name, ours, theirs, case.baseline, self._standing())]
        if not self.wording.counts_show(case.metric):
            template = "The call rests not on that but on {}, where {} {}."
            return [counts, say(template, name, case.model, self._standing())]
        is_subject = self.wording.one_subject and case.assessment.design.paired
        return [counts, self.sureness("it" if is_subject else None)]

    def sureness(self, subject: str | None = None) -> Sentence:
        case, name = self.case, explained(self.wording, self.case.metric)
        if case.gain.value is None:
            return say("They cannot be compared on {}: {}.", name, str(case.gain.reason))
        return say("On {}, {} {}.", name, subject or case.model, self._standing())

    def _standing(self) -> str:
        case, gain = self.case, self.case.gain
        clear = gain.sign(case.board.comparator.alpha)
        lucky = clear > 0 and not case.beats_baseline and case.facts.qualifies
        luck = f", but among {case.picked_from} rivals that could be luck" if lucky else ""
        if gain.width is not None:
            text = span(case.metric, gain, self.confidence)
            return text.replace("is ", "is clearly ", 1) if clear and not lucky else text + luck
        size = phrases.change(case.metric, abs(gain.value or 0), gain) + phrases.unit(case.metric)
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

    def sameness(self) -> Sentence:
        return say("They give the same answer for every {}.", self.wording.unit[0])

    def differ(self) -> Sentence | None:
        rows = self.wording.disagreement(self.case.model)
        if rows is None:
            return None
        total = counted(self.case.model.test_set.rows, *self.wording.unit)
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
        if not case.assessment.design.paired:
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
        size = phrases.change(guard, -(gain.value or 0), gain) + phrases.unit(guard)
        return say("Its {} is clearly worse, by {}.", explained(self.wording, guard), size)

    def other_metrics(self, sign: int) -> Sentence | None:
        """The other metrics that are shown, on which it is clearly better (+1) or worse (-1)."""
        names = [spoken(metric) for metric in self.case.clear_elsewhere(sign)]
        if not names:
            return None
        way = "better" if sign > 0 else "worse"
        return say("{} is clearly {} on {}.", self.case.model, way, join(names, most=2))

    def slice_loss(self) -> Sentence | None:
        """The largest."""
        case = self.case
        if not case.slice_losses:
            return None
        (part, gain), *others = case.slice_losses
        size = phrases.change(case.metric, -(gain.value or 0), gain) + phrases.unit(case.metric)
        where = f"{printable(part.column)} is {quote(part.value)}"
        rows = counted(part.rows_by_model[case.model.name], *self.wording.unit)
        also = f", and it also loses in {counted(len(others), 'other slice')}" if others else ""
        return say("On the {} where {}, it is {} worse{}.", rows, where, size, also)

    def better_models(self) -> Sentence | None:
        case = self.case
        if better := case.clearly_better:
            are, limit = agree(better, "is", "are"), self._over_limit(better, "but")
            best = better[0]
            if limit or case.beats_baseline or best not in case.board.beats_baseline:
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
                template = "Of the {} rivals that may be the best, led by {}, {} is best on {}."
                return say(template, str(len(rivals) + 1), ahead[0], case.model, self.preferred)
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
