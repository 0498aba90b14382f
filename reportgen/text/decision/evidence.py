"""The sentences that decisions share: what changes, how sure that is, and what else to know."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.evaluation.decision.case import Case
from reportgen.evaluation.decision.measures import costs, preferred_measure
from reportgen.evaluation.decision.under_review import better_at_equal_flags
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.operating_point import ThresholdInUse
from reportgen.evaluation.requirements import Judgement, limits
from reportgen.evaluation.results import ModelName, Sentence
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.text import phrases, requirements
from reportgen.text.phrases import spoken
from reportgen.text.sentences import listed, say
from reportgen.text.wording import Wording
from reportgen.words import agree, counted, level, printable, quote, whole

MOST_NAMED = 3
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


def gap(metric: Metric, gain: Estimate, confidence: float) -> str:
    """Such as: 6.1 points (95% interval 3.4 to 8.8), whichever model is ahead."""
    size = -gain if (gain.value or 0) < 0 else gain
    value, low, high = (
        phrases.change(metric, x or 0, gain) for x in (size.value, size.low, size.high)
    )
    interval = "" if gain.width is None else f" ({level(confidence)} interval {low} to {high})"
    return f"{value}{phrases.unit(metric)}{interval}"


def several(models: Sequence[EvaluatedModel]) -> Sentence:
    """Their names or, of many, the first few and how many there are."""
    if len(models) <= MOST_NAMED + 1:
        return listed(models)
    return listed([*models[:MOST_NAMED], f"{len(models) - MOST_NAMED} others"])


def thresholds(wording: Wording, models: Sequence[EvaluatedModel]) -> Sentence | None:
    """Of one model or two."""
    scorer = wording.assessment.scorer
    used = {model: found for model in models if (found := scorer.threshold_in_use(model))}
    if not used:
        return None
    (first, ours), *others = used.items()
    alike = all(_at(theirs) == _at(ours) for _, theirs in others)
    tuned = any(each.origin == "test" for each in used.values())
    ending = f", tuned on these {wording.unit[1]}." if tuned else "."
    if others and alike and ours.threshold:
        return say("Both run at {}{}", _at(ours), ending)
    if others and alike and ours.origin == "labels":
        return say("Their files give labels, but no threshold.")
    rest = [say(", and {} at {}", model, _at(theirs)) for model, theirs in others]
    return say("{} runs at {}{}{}", first, _at(ours), rest[0] if rest else "", ending)


def _at(used: ThresholdInUse) -> str:
    if used.threshold:
        return f"threshold {used.threshold.text}"
    return "an unstated threshold" if used.origin == "labels" else "a threshold for each seed"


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

    def counts(self) -> Sentence | None:
        return self.wording.in_counts(self.case.model, self.case.baseline)

    def thresholds(self) -> Sentence | None:
        return thresholds(self.wording, [self.case.model, self.case.baseline])

    def sureness(self) -> Sentence:
        case, gain = self.case, self.case.gain
        name = explained(self.wording, case.metric)
        if gain.value is None:
            return say("They cannot be compared on {}: {}.", name, str(gain.reason))
        way, size = "better" if gain.value > 0 else "worse", gap(case.metric, gain, self.confidence)
        if gain.sign(case.board.comparator.alpha) == 0 and gain.width is None:
            standing = f"{size} {way}" if gain.value else "level"
            standing += f", but {_why_no_interval(gain)}"
        elif phrases.is_nil(gain):
            standing = f"level, with a gap of {size}"
        elif gain.sign(case.board.comparator.alpha) == 0:
            standing = f"{way} by {size}, which could be chance"
        elif gain.value > 0 and not case.beats_baseline:
            standing = f"{way} by {size}, which among {case.picked_from} rivals could be chance"
        else:
            standing = f"clearly {way}, by {size}"
        if self.counts() and not self.wording.counts_show(case.metric):
            return say("What decides is not that, but {}: {} is {}.", name, case.model, standing)
        return say("On {}, {} is {}.", name, case.model, standing)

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
        return say("{}’s {} is {}, against {}.", case.model, printable(name), *figures)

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

    def slice_loss(self) -> Sentence | None:
        """The largest."""
        case = self.case
        if not case.slice_losses:
            return None
        (part, gain), *others = case.slice_losses
        size = phrases.change(case.metric, -(gain.value or 0), gain) + phrases.unit(case.metric)
        where = f"{printable(part.column)} is {quote(part.value)}"
        rows = counted(part.rows_by_model[case.model.name], *self.wording.unit)
        also = f", and it loses in {counted(len(others), 'other slice')}" if others else ""
        return say("On the {} where {}, it is clearly worse, by {}{}.", rows, where, size, also)

    def better_models(self) -> Sentence | None:
        case = self.case
        if better := case.clearly_better:
            claim = f"{agree(better, 'is', 'are')} clearly better than"
        elif ranker := better_at_equal_flags(case.board, case.model):
            return say("{} would clearly beat {} at another threshold.", ranker, case.model)
        elif better := case.ahead:
            claim = f"{agree(better, 'is', 'are')} ahead, though not clearly, of"
        else:
            return None
        return say("{} {} {}{}.", several(better), claim, case.model, self._over_limit(better))

    def _over_limit(self, models: Sequence[EvaluatedModel]) -> str:
        """Why they could not take its place, if one limit on a measure rules them all out."""
        assessment = self.case.assessment
        for each in assessment.config.require:
            low, high = limits(each)
            given = (assessment.predictions.model(m.name).measures.get(each.name) for m in models)
            if each.measure and all(x is not None and not low <= x <= high for x in given):
                return (
                    f", but {agree(models, 'misses', 'miss')} the limit on {printable(each.name)}"
                )
        return ""

    def close_rivals(self) -> Sentence | None:
        case = self.case
        others = [m for m in case.board.may_be_best if m not in (case.model, case.baseline)]
        if not others or case.ahead:
            return None
        return say("{} may be as good.", several(others))


def _why_no_interval(gain: Estimate) -> str:
    return f"there is no telling how sure that is: {gain.reason}"
