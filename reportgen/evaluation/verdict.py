"""The verdict, in plain sentences."""

from dataclasses import dataclass

from reportgen.config.schema import Config
from reportgen.evaluation import caveats, phrases
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.counting import Counter
from reportgen.evaluation.phrases import names, spoken
from reportgen.evaluation.standings import Outcome, Standings
from reportgen.inference.proportions import z_for
from reportgen.metrics.metric import Metric
from reportgen.words import agree

# The normal deviate for an 80% chance of detection.
POWER = 0.8416


@dataclass(frozen=True)
class Verdict:
    """Which model to choose. `best` holds the leader and those not shown to be worse."""

    outcome: Outcome
    leader: str | None
    best: list[str]
    beats_baseline: list[str]
    headline: str
    paragraphs: list[str]

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.paragraphs])


def _paragraph(*sentences: str | None) -> str:
    return " ".join(filter(None, sentences))


@dataclass(frozen=True)
class Writer:
    config: Config
    standings: Standings
    counter: Counter

    @property
    def deciding(self) -> Metric:
        return self.standings.choice.deciding

    def verdict(self) -> Verdict:
        standings, leader = self.standings, self.standings.leader
        body: list[str | None]
        if leader and len(standings.models) > 1:
            body = [self._lead(leader), self._other_losses(leader), self._rivals(leader)]
        else:
            body = [self._alone(model) for model in standings.ranked[:1]]
        body += [
            caveats.operating_point(self.config, standings),
            caveats.barred(self.config, standings),
            caveats.scope(standings),
        ]
        return Verdict(
            standings.outcome,
            leader.name if leader else None,
            [model.name for model in standings.best],
            [model.name for model in standings.beats_baseline],
            self._headline(),
            [paragraph for paragraph in body if paragraph],
        )

    def _headline(self) -> str:
        standings, metric = self.standings, spoken(self.deciding)
        leader, best, baseline = standings.leader, standings.best, standings.baseline
        if not standings.models:
            return "These are reported figures with no intervals, so there is no verdict."
        if standings.outcome == "single-model":
            only = standings.models[0]
            if standings.barriers.get(only) == "no skill":
                return f"{only.name} does no better than a trivial model."
            value = phrases.figure(self.deciding, only.estimate(self.deciding))
            return f"The {metric} of {only.name} is {value}."
        if standings.outcome == "no-skill":
            return "No model does better than a trivial one."
        if leader is None:
            if set(standings.barriers.values()) <= {"misses target", "no skill"}:
                return "No useful model meets the target."
            return "This test set cannot say which model is best."
        if standings.outcome == "winner":
            verb = "Keep" if leader is baseline else "Choose"
            if len(standings.eligible) == 1:
                return f"{verb} {leader.name}: no other model qualifies."
            return f"{verb} {leader.name}: its {metric} is clearly the best."
        if standings.outcome == "trade-off" and (guard := standings.choice.guard):
            return f"{leader.name} has the best {metric}, at a price in {spoken(guard)}."
        if standings.outcome == "inconclusive":
            return f"This test set cannot tell the models apart on {metric}."
        lead = "lead"
        if baseline and set(best) <= set(standings.beats_baseline):
            lead = f"{'both' if len(best) == 2 else 'all'} beat {baseline.name}"
        return f"{names(best)} {lead}. This test set cannot separate them."

    def _alone(self, model: Contender) -> str:
        choice, level = self.standings.choice, self.config.confidence_level
        figures = []
        for metric in filter(None, (choice.deciding, choice.guard)):
            estimate = model.estimate(metric)
            why = f" ({estimate.reason})" if estimate.value is None else ""
            value = phrases.with_interval(metric, estimate, level)
            figures.append(f"{spoken(metric)} is {value}{why}")
        counts = self.counter.alone(model)
        return _paragraph(
            counts,
            f"{'Its' if counts else f'For {model.name},'} {', and its '.join(figures)}.",
            None if self.standings.models[1:] else "There are no other predictions to compare.",
        )

    def _reference(self, leader: Contender) -> Contender:
        """Whom the leader is described against: the baseline, or else the runner-up."""
        baseline = self.standings.baseline
        return baseline if baseline and baseline is not leader else self.standings.ranked[1]

    def _gap(self, model: Contender, other: Contender, metric: Metric) -> str:
        gap = self.standings.judge.compare(model, other, metric).difference
        how = phrases.higher_or_lower(metric, gap, self.config.confidence_level)
        return f"{spoken(metric)} is {how}"

    def _lead(self, leader: Contender) -> str:
        standings, other = self.standings, self._reference(leader)
        counts, guard = self.counter.against(leader, other), standings.choice.guard
        if standings.judge.gain(leader, other, self.deciding).value is None:
            return _paragraph(counts, self._alone(leader) if counts is None else None)
        plain = counts and self.counter.classes and leader.sample is other.sample
        sentence = "Its" if plain else f"Against {other.name}, {leader.name}’s"
        sentence += f" {self._gap(leader, other, self.deciding)}"
        if guard and other in standings.guard_losses(leader):
            sentence += f", but its {self._gap(leader, other, guard)}"
        elif guard and standings.judge.gain(leader, other, guard).width:
            sentence += f", with no clear loss of {spoken(guard)}"
        return _paragraph(counts, f"{sentence}.", self._price(leader, other))

    def _price(self, leader: Contender, other: Contender) -> str | None:
        traded = other in self.standings.traded_against
        return self.counter.break_even(leader, other) if traded else None

    def _other_losses(self, leader: Contender) -> str | None:
        """Every further clear loss on the guard."""
        standings, guard = self.standings, self.standings.choice.guard
        if guard is None:
            return None
        losses = [m for m in standings.guard_losses(leader) if m is not self._reference(leader)]
        losses.sort(key=lambda model: model not in standings.traded_against)
        sentences: list[str | None] = []
        for other in losses[:1]:
            sentences += [
                self.counter.against(leader, other),
                f"{leader.name}’s {self._gap(leader, other, guard)}.",
                self._price(leader, other),
            ]
        if losses[1:]:
            sentences.append(f"It also clearly loses {spoken(guard)} to {names(losses[1:])}.")
        baseline = standings.baseline
        worse = [m for m in standings.best[1:] if baseline in standings.guard_losses(m)]
        if worse and baseline:
            loses = f"clearly {agree(worse, 'loses', 'lose')} {spoken(guard)}"
            sentences.append(f"{names(worse)} {loses} to {baseline.name}.")
        return _paragraph(*sentences)

    def _rivals(self, leader: Contender) -> str | None:
        standings, metric = self.standings, self.deciding
        rival = next(iter(standings.best[1:] or standings.eligible[1:]), None)
        if rival is None:
            return None
        told = rival is self._reference(leader)
        if len(standings.best) == 1:
            gap_text = self._gap(leader, rival, metric)
            return None if told else f"Against the runner-up, {rival.name}, its {gap_text}."
        if rival in standings.barriers:
            return f"{rival.name} does not qualify, but {leader.name} is not clearly better."
        gap = standings.judge.compare(leader, rival, metric).difference
        pair = f"between {leader.name} and {rival.name}"
        if gap.width is None:
            return f"The gap {pair} cannot be judged: {gap.reason}."
        z = z_for(self.config.confidence_level)
        detectable = phrases.change(metric, gap.width / 2 * (z + POWER) / z, gap)
        return _paragraph(
            None
            if told
            else f"The gap in {spoken(metric)} {pair} is {phrases.bounds(metric, gap)}.",
            "They may still differ: this test set could reliably show only a gap of about "
            f"{detectable}{phrases.unit(metric)} or more.",
        )
