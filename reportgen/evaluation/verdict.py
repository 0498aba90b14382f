"""The verdict, in plain sentences."""

from dataclasses import dataclass

from reportgen.config.schema import Config
from reportgen.evaluation import caveats, phrases
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.counting import Counter
from reportgen.evaluation.phrases import names, spoken
from reportgen.evaluation.standings import Outcome, Standings, merit
from reportgen.inference.proportions import z_for
from reportgen.metrics.catalogue import find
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

    def verdict(self, not_cleared: str | None) -> Verdict:
        """`not_cleared` names the candidate, if it falls short of a requirement."""
        standings, leader = self.standings, self.standings.leader
        body: list[str | None]
        if leader and len(standings.models) > 1:
            rivals = _paragraph(self._rivals(leader), self._kept_by_correction(leader))
            body = [self._lead(leader), self._other_losses(leader), rivals]
        else:
            body = [self._alone(model) for model in standings.ranked[:1]]
        body += [
            caveats.dearer_than_a_constant(standings, self.counter.classes),
            caveats.only_the_threshold(self.config, standings),
            caveats.operating_point(self.config, standings),
            caveats.wasted_scores(standings),
            caveats.barred(self.config, standings),
            caveats.scope(standings),
        ]
        headline = self._headline()
        # A hurried reader stops at the headline, so it must not say to choose a flawed model.
        flaw = self._flaw(leader, not_cleared) if leader and standings.outcome == "winner" else None
        if leader and flaw:
            headline = f"{leader.name} leads, but {flaw}."
        elif not_cleared in [model.name for model in standings.best]:
            body.append(f"However, {not_cleared} is not shown to meet every requirement.")
        return Verdict(
            standings.outcome,
            leader.name if leader else None,
            [model.name for model in standings.best],
            [model.name for model in standings.beats_baseline],
            headline,
            [paragraph for paragraph in body if paragraph],
        )

    def _flaw(self, leader: Contender, not_cleared: str | None) -> str | None:
        aim = self.config.threshold_for
        if leader.name == not_cleared:
            return "is not shown to meet every requirement"
        if aim and caveats.falls_short(leader.estimate(find(aim.metric)), aim):
            return f"falls clearly short of the {aim.metric} target"
        if caveats.dearer_than_a_constant(self.standings, self.counter.classes):
            return "costs more than using no model"
        return None

    def _headline(self) -> str:
        standings, metric = self.standings, spoken(self.deciding)
        leader, best, baseline = standings.leader, standings.best, standings.baseline
        # A model that cannot lead may have the best figure, as when it flags everything.
        top = max(standings.ranked, key=self._merit, default=None)
        among = " of those that qualify" if top in standings.barriers else ""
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
                aim = self.config.threshold_for
                meets = "is sure to meet" if aim and aim.guarantee else "meets"
                return f"No useful model {meets} the target."
            return "This test set cannot say which model is best."
        if standings.outcome == "winner":
            verb = "Keep" if leader is baseline else "Choose"
            if len(standings.eligible) == 1:
                return f"{verb} {leader.name}: no other model qualifies."
            return f"{verb} {leader.name}: its {metric} is clearly the best{among}."
        if standings.outcome == "trade-off" and (guard := standings.choice.guard):
            return f"{leader.name} has the best {metric}{among}, at a price in {spoken(guard)}."
        if untested := [model for model in best if standings.untested(model)]:
            return f"{leader.name} leads, but {names(untested)} could not be compared on {metric}."
        if any(model in standings.barriers for model in best):
            return f"{leader.name} leads, but this test set cannot rule out {names(best[1:])}."
        if standings.outcome == "inconclusive":
            return f"This test set cannot tell the models apart on {metric}."
        lead = "lead"
        if baseline and set(best) <= set(standings.beats_baseline):
            lead = f"{'both' if len(best) == 2 else 'all'} beat {baseline.name}"
        return f"{names(best)} {lead}. This test set cannot separate them."

    def _merit(self, model: Contender) -> float:
        return merit(self.deciding, model.estimate(self.deciding).value)

    def _figures(self, model: Contender) -> str:
        choice, level = self.standings.choice, self.config.confidence_level
        figures = []
        for metric in filter(None, (choice.deciding, choice.guard)):
            estimate = model.estimate(metric)
            why = f" ({estimate.reason})" if estimate.value is None else ""
            value = phrases.with_interval(metric, estimate, level)
            figures.append(f"{spoken(metric)} is {value}{why}")
        return ", and its ".join(figures)

    def _alone(self, model: Contender) -> str:
        counts = self.counter.alone(model)
        return _paragraph(
            counts,
            f"{'Its' if counts else f'{model.name}’s'} {self._figures(model)}.",
            None if self.standings.models[1:] else "There are no other predictions to compare.",
        )

    def _reference(self, leader: Contender) -> Contender:
        """Whom the leader is described against: the baseline, or else the runner-up."""
        baseline = self.standings.baseline
        return baseline if baseline and baseline is not leader else self.standings.ranked[1]

    def _gap(self, model: Contender, other: Contender, metric: Metric) -> str:
        gain = self.standings.judge.gain(model, other, metric)
        return f"{spoken(metric)} is {phrases.compared(metric, gain, self.config.confidence_level)}"

    def _whose(self, leader: Contender, other: Contender) -> str:
        """A plain “Its” will do after counts that have the leader as their only subject."""
        counted = self.counter.classes and self.counter.against(leader, other)
        plain = counted and leader.sample is other.sample
        return "Its" if plain else f"Against {other.name}, {leader.name}’s"

    def _lead(self, leader: Contender) -> str:
        standings, other = self.standings, self._reference(leader)
        counts, guard = self.counter.against(leader, other), standings.choice.guard
        if standings.judge.gain(leader, other, self.deciding).value is None:
            return self._alone(leader)
        sentence = f"{self._whose(leader, other)} {self._gap(leader, other, self.deciding)}"
        if guard and other in standings.guard_losses(leader):
            link = "but" if self._merit(leader) > self._merit(other) else "and"
            sentence += f", {link} its {self._gap(leader, other, guard)}"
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
                f"{self._whose(leader, other)} {self._gap(leader, other, guard)}.",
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
        if rival is None or standings.untested(rival):
            return None
        told = rival is self._reference(leader)
        if len(standings.best) == 1:
            gap_text = self._gap(leader, rival, metric)
            sentence = f"Against the runner-up, {rival.name}, {leader.name}’s {gap_text}."
            return None if told else sentence
        if rival in standings.barriers:
            return (
                f"{rival.name} does not qualify, but {leader.name} shows no clearly greater skill."
            )
        gain = standings.judge.gain(leader, rival, metric)
        if gain.width is None:
            return (
                f"The gap between {leader.name} and {rival.name} cannot be judged: {gain.reason}."
            )
        z = z_for(self.config.confidence_level)
        detectable = phrases.change(metric, gain.width / 2 * (z + POWER) / z, gain)
        return _paragraph(
            None
            if told
            else f"Against {rival.name}, {leader.name}’s {self._gap(leader, rival, metric)}.",
            "The two may still differ: this test set could reliably show only a gap of about "
            f"{detectable}{phrases.unit(metric)} or more.",
        )

    def _kept_by_correction(self, leader: Contender) -> str | None:
        """Why a model stays in `best` although its interval against the leader excludes zero."""
        standings = self.standings
        rivals = [model for model in standings.best[1:] if model not in standings.barriers]
        kept = [model for model in rivals if standings.judge.beats(leader, model, self.deciding)]
        if not kept:
            return None
        return (
            f"With {len(standings.models)} models to compare, {leader.name}’s lead over "
            f"{names(kept)} is too small to rule {agree(kept, 'it', 'them')} out."
        )
