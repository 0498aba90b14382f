"""Sentences about a mean over test sets."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.operating_point import EqualFlags
from reportgen.evaluation.results import ModelName, Sentence
from reportgen.evaluation.test_sets.assessment import MeanAssessment
from reportgen.evaluation.test_sets.claims import Claims
from reportgen.metrics.metric import Metric
from reportgen.text import phrases
from reportgen.text.sentences import say
from reportgen.text.wording import Wording
from reportgen.words import counted, quote, quote_all, whole

WAY = {1: "better", -1: "worse"}


@dataclass(frozen=True, eq=False)
class MeanWording(Wording):
    """The Wording of a mean. Rows of different test sets are never counted together."""

    evidence = "these test sets"
    assessment: MeanAssessment
    # That of one of the test sets.
    task: Wording

    @property
    def _sets(self) -> str:
        return counted(len(self.assessment.weights), "test set")

    @property
    def unit(self) -> tuple[str, str]:
        return self.task.unit

    def gloss(self, metric: Metric) -> str | None:
        return None if metric.relative else self.task.gloss(metric)

    def misses(self) -> str:
        return f"{self.task.misses()} on a test set"

    def missed_target(self) -> tuple[str, str]:
        return self.task.missed_target()

    def alone(self, model: EvaluatedModel) -> Sentence:
        return say("The figures of {} are means over {}.", model, self._sets)

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        metric = self.assessment.choice.deciding
        gain = self.assessment.leaderboard.comparator.gain(model, other, metric)
        if gain.value is None:
            return None
        name = phrases.spoken(metric.in_units)
        subject = say("On average over {}, {}’s {}", self._sets, model, name)
        if metric.relative or model.design.shared:
            gap = phrases.compared(metric, gain.alone, 0)
            link = "as" if gap == "the same" else "than"
            return say("{} is {} {} {}’s.", subject, gap, link, other)
        ours, theirs = phrases.pair(metric, model, other, gain)
        return say("{} is {}, against {} for {}.", subject, ours, theirs, other)

    def at_equal_flags(
        self, model: EvaluatedModel, other: EvaluatedModel, points: Sequence[EqualFlags]
    ) -> Sentence:
        def gap(point: EqualFlags) -> str:
            more = (point.caught - point.caught_by_baseline) / point.positives * 1000
            return f"{whole(abs(more))} {'more' if more > 0 else 'fewer'}"

        first, *others = points
        ending = "".join(f"; with more flags, {gap(point)}" for point in others)
        if not any(point.clear_gain for point in points):
            ending += ": no clear difference"
        opening = "If both flag equally many in each test set"
        template = "{}, {} catches {} than {} per 1,000 positives{}."
        return say(template, opening, model, gap(first), other, ending)


def named(test_sets: Sequence[str]) -> str:
    return quote_all(test_sets, most=3)


def describe_claims(claims: Claims, metric: Metric, losses_told: bool) -> list[Sentence]:
    """Beyond the mean: whether it holds on every test set, and on a new one."""
    model, lines = ModelName(claims.model), []
    if claims.lacking:
        counts = ", which counts as no change" * bool(claims.by_test_set)
        lines.append(say("{} was not tested on {}{}.", model, named(claims.lacking), counts))
    if not claims.by_test_set or losses_told:
        return lines
    if not claims.has_rows:
        return [*lines, *_of_figures(claims, metric)]
    sign = claims.on_average.clear_gain
    if claims.disagree or (not sign and (claims.gains or claims.losses)):
        return [
            *lines,
            say("{} is {}.", model, describe_disagreement(claims, metric, claims.losses)),
        ]
    return [*lines, *(_of_a_clear_mean(claims, metric, sign) if sign else ())]


def _furthest(claims: Claims, sign: int) -> str:
    """The set with the largest gain, or loss."""
    each = claims.by_test_set
    return max(each, key=lambda name: sign * (each[name].gain.value or 0))


def _of_figures(claims: Claims, metric: Metric) -> list[Sentence]:
    gains = [own.gain.value or 0 for own in claims.by_test_set.values()]
    count = f"{sum(gain > 0 for gain in gains):,} of {len(gains):,} sets"
    worst = f"; at worst, {gain_on(claims, _furthest(claims, -1), metric)}" * (min(gains) < 0)
    sign = claims.new_set_sign
    new = f": it is likely {WAY[sign]} on a new set of this kind" if sign else ""
    return [
        say("{} is ahead on {}{}.", ModelName(claims.model), count, worst),
        say("Only figures were given, so the interval rests on the spread between sets{}.", new),
    ]


def _of_a_clear_mean(claims: Claims, metric: Metric, sign: int) -> list[Sentence]:
    each, model, way = claims.by_test_set, ModelName(claims.model), WAY[sign]
    clear = [name for name, own in each.items() if own.clear_gain == sign]
    where = f"{len(clear):,} of the {len(each):,} sets" if clear[1:] else f"{named(clear)} only"
    if claims.every_set_sign == sign or not clear:
        where = "every set" if clear else "no single set"
    lines = [say("{} is clearly {} on {}.", model, way, where)]
    if any(own.clear_gain == -sign for own in each.values()):
        sure = claims.losses if sign > 0 else claims.gains
        chance = ", which among so many could be chance" * (not sure)
        lines.append(say("It is {}{}.", gain_on(claims, _furthest(claims, -sign), metric), chance))
    new = "is likely" if claims.new_set_sign == sign else "is not shown to be"
    return [*lines, say("On a new set of this kind, it {} {}.", new, way)]


def gain_on(claims: Claims, test_set: str, metric: Metric) -> str:
    """Such as: 4.1 points worse on “shifted”."""
    gain = claims.by_test_set[test_set].gain
    way = WAY[1 if (gain.value or 0) > 0 else -1]
    return f"{phrases.size(metric, gain)} {way} on {quote(test_set)}"


def describe_disagreement(claims: Claims, metric: Metric, losses: Sequence[str]) -> str:
    """To follow “It is”: the largest clear gain and loss."""

    def side(test_sets: Sequence[str]) -> str:
        others = f" (and less so on {counted(len(test_sets) - 1, 'other set')})"
        return gain_on(claims, test_sets[0], metric) + others * bool(test_sets[1:])

    return ", but ".join(side(own) for own in (claims.gains, losses) if own)
