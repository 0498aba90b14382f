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
    """Rows of different test sets are never counted together, so it gives means."""

    assessment: MeanAssessment
    # That of one of the test sets.
    task: Wording

    @property
    def _over(self) -> str:
        return f"On average over {counted(len(self.assessment.weights), 'test set')}"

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
        return say(
            "The figures of {} are means over {}.",
            model,
            counted(len(self.assessment.weights), "test set"),
        )

    def against(self, model: EvaluatedModel, other: EvaluatedModel) -> Sentence | None:
        metric = self.assessment.choice.deciding
        gain = self.assessment.leaderboard.comparator.gain(model, other, metric)
        name = phrases.spoken(metric.in_units)
        if gain.value is None:
            return None
        if metric.relative or model.design.shared:
            gap = phrases.compared(metric, gain.alone, 0)
            link = "as" if gap == "the same" else "than"
            return say("{}, {}’s {} is {} {} {}’s.", self._over, model, name, gap, link, other)
        ours, theirs = phrases.pair(metric, model, other, gain)
        return say(
            "{}, {}’s {} is {}, against {} for {}.", self._over, model, name, ours, theirs, other
        )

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


def describe_claims(claims: Claims) -> list[Sentence]:
    """Beyond the mean: whether it holds on every test set, and on a new one."""
    sign, each = claims.on_average.clear_gain, claims.by_test_set.values()
    model, lines = ModelName(claims.model), []
    if claims.lacking:
        lines.append(
            say("{} was not tested on {}, which counts as no change.", model, named(claims.lacking))
        )
    if not claims.has_rows:
        ahead = sum((own.gain.value or 0) > 0 for own in each)
        spread = "so the interval rests on the spread between sets"
        new = f": it is likely {WAY[sign]} on a new set of this kind" if sign else ""
        count = f"{ahead:,} of {len(each):,}"
        return [
            *lines,
            say("It is ahead on {} sets. Only figures were given, {}{}.", count, spread, new),
        ]
    if claims.disagree:
        return lines
    if not sign:
        alone = [
            f"{WAY[way]} on {named(own)}"
            for way, own in ((1, claims.gains), (-1, claims.losses))
            if own
        ]
        return [*lines, *(say("It is clearly {}.", text) for text in alone)]
    clear = sum(own.clear_gain == sign for own in each)
    where = (
        "every set"
        if claims.every_set_sign == sign
        else f"{clear:,} of the {len(each):,} sets alone"
    )
    new = "and likely" if claims.new_set_sign == sign else "but is not shown to be"
    if not clear:
        where, new = (
            "no one set alone",
            "but likely" if claims.new_set_sign == sign else "nor shown to be",
        )
    return [
        *lines,
        say("It is clearly {} on {}, {} so on a new set of this kind.", WAY[sign], where, new),
    ]


def gain_on(claims: Claims, test_set: str, metric: Metric) -> str:
    """Such as: 4.1 points worse on “shifted”."""
    gain = claims.by_test_set[test_set].gain
    size = phrases.change(metric, abs(gain.value or 0), gain) + phrases.unit(metric)
    return f"{size} {WAY[1 if (gain.value or 0) > 0 else -1]} on {quote(test_set)}"


def describe_disagreement(claims: Claims, metric: Metric, losses: Sequence[str]) -> str:
    """To follow “It is”: the largest clear gain and loss."""

    def side(test_sets: Sequence[str]) -> str:
        others = f" (and on {counted(len(test_sets) - 1, 'other set')})" * bool(test_sets[1:])
        return gain_on(claims, test_sets[0], metric) + others

    return ", but ".join(side(own) for own in (claims.gains, losses) if own)
