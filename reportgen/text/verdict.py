"""The verdict, in plain sentences."""

from reportgen.evaluation.assessment import Assessment
from reportgen.evaluation.model import EvaluatedModel
from reportgen.evaluation.results import Sentence, Verdict
from reportgen.inference.proportions import detectable_gap
from reportgen.metrics.metric import Metric
from reportgen.text import caveats, phrases
from reportgen.text.phrases import names, spoken
from reportgen.text.wording import Wording
from reportgen.words import agree


def _paragraph(*sentences: str | Sentence | None) -> str:
    return " ".join(map(str, filter(None, sentences)))


class VerdictWriter:
    def __init__(self, assessment: Assessment, wording: Wording) -> None:
        self.assessment, self.wording = assessment, wording
        self.config, self.board = assessment.config, assessment.leaderboard
        self.deciding = self.board.choice.deciding

    def verdict(self) -> Verdict:
        board, leader = self.board, self.board.leader
        body: list[str | None]
        if leader and len(board.models) > 1:
            rivals = _paragraph(self._rivals(leader), self._kept_by_correction(leader))
            body = [self._lead(leader), self._other_losses(leader), rivals]
        else:
            body = [self._alone(model) for model in board.ranked[:1]]
        body += self.wording.caveats()
        body += [caveats.cannot_lead(self.wording), caveats.scope(self.wording)]
        headline = self._headline()
        # A hurried reader stops at the headline, so it must not say to choose a flawed model.
        blocked = any(judged.blocks for judged in self.assessment.judgements)
        not_cleared, flaw = self.assessment.candidate if blocked else None, None
        if leader and board.outcome == "winner":
            unmet = "is not shown to meet every requirement"
            flaw = unmet if leader.name == not_cleared else self.wording.flaw(leader)
        if leader and flaw:
            headline = f"{leader.name} leads, but {flaw}."
        elif not_cleared in [model.name for model in board.best]:
            body.append(f"However, {not_cleared} is not shown to meet every requirement.")
        return Verdict(
            board.outcome,
            leader.name if leader else None,
            [model.name for model in board.best],
            [model.name for model in board.beats_baseline],
            headline,
            [paragraph for paragraph in body if paragraph],
        )

    def _headline(self) -> str:
        board, metric = self.board, spoken(self.deciding)
        leader, best, baseline = board.leader, board.best, board.baseline
        evidence = self.wording.evidence
        # A model that cannot lead may have the best value, as when it flags everything.
        top = max(board.ranked, key=board.merit, default=None)
        among = " of those that qualify" if top in board.disqualified else ""
        if not board.models:
            return "These are reported figures with no intervals, so there is no verdict."
        if board.outcome == "single-model":
            only = board.models[0]
            if board.disqualified.get(only) == "no skill":
                return f"{only.name} does no better than a trivial model."
            value = phrases.value(self.deciding, only.estimate(self.deciding))
            return f"The {metric} of {only.name} is {value}."
        if board.outcome == "no-skill":
            return "No model does better than a trivial one."
        if leader is None:
            if set(board.disqualified.values()) <= {"misses target", "no skill"}:
                return self.wording.missed_target()[1]
            return f"{evidence.capitalize()} cannot say which model is best."
        if board.outcome == "winner":
            verb = "Keep" if leader is baseline else "Choose"
            if len(board.eligible) == 1:
                return f"{verb} {leader.name}: no other model qualifies."
            return f"{verb} {leader.name}: its {metric} is clearly the best{among}."
        if board.outcome == "trade-off" and (guard := board.choice.guard):
            return f"{leader.name} has the best {metric}{among}, at a price in {spoken(guard)}."
        if untested := [model for model in best if board.untested(model)]:
            return f"{leader.name} leads, but {names(untested)} could not be compared on {metric}."
        if any(model in board.disqualified for model in best):
            return f"{leader.name} leads, but {evidence} cannot rule out {names(best[1:])}."
        if board.outcome == "inconclusive":
            return f"{evidence.capitalize()} cannot tell the models apart on {metric}."
        lead = "lead"
        if baseline and set(best) <= set(board.beats_baseline):
            lead = f"{'both' if len(best) == 2 else 'all'} beat {baseline.name}"
        return f"{names(best)} {lead}. {evidence.capitalize()} cannot separate them."

    def _values(self, model: EvaluatedModel) -> str:
        choice, level = self.board.choice, self.config.confidence_level
        values = []
        for metric in filter(None, (choice.deciding, choice.guard)):
            estimate = model.estimate(metric)
            why = f" ({estimate.reason})" if estimate.value is None else ""
            value = phrases.with_interval(metric, estimate, level)
            values.append(f"{spoken(metric)} is {value}{why}")
        return ", and its ".join(values)

    def _alone(self, model: EvaluatedModel) -> str:
        counts = self.wording.alone(model)
        return _paragraph(
            counts,
            f"{'Its' if counts else f'{model.name}’s'} {self._values(model)}.",
            None if self.board.models[1:] else "There are no other predictions to compare.",
        )

    def _reference(self, leader: EvaluatedModel) -> EvaluatedModel:
        """Whom the leader is described against: the baseline, or else the runner-up."""
        baseline = self.board.baseline
        return baseline if baseline and baseline is not leader else self.board.ranked[1]

    def _gap(self, model: EvaluatedModel, other: EvaluatedModel, metric: Metric) -> str:
        gain = self.board.comparator.gain(model, other, metric)
        return f"{spoken(metric)} is {phrases.compared(metric, gain, self.config.confidence_level)}"

    def _whose(self, leader: EvaluatedModel, other: EvaluatedModel) -> str:
        """A plain “Its” will do after counts that have the leader as their only subject."""
        counted = self.wording.one_subject and self.wording.against(leader, other)
        plain = counted and self.assessment.design.paired
        return "Its" if plain else f"Against {other.name}, {leader.name}’s"

    def _lead(self, leader: EvaluatedModel) -> str:
        board, other = self.board, self._reference(leader)
        counts, guard = self.wording.against(leader, other), board.choice.guard
        if board.comparator.gain(leader, other, self.deciding).value is None:
            return self._alone(leader)
        sentence = f"{self._whose(leader, other)} {self._gap(leader, other, self.deciding)}"
        if guard and other in board.guard_losses(leader):
            link = "but" if board.merit(leader) > board.merit(other) else "and"
            sentence += f", {link} its {self._gap(leader, other, guard)}"
        elif guard and board.comparator.gain(leader, other, guard).width:
            sentence += f", with no clear loss of {spoken(guard)}"
        return _paragraph(counts, f"{sentence}.", self._price(leader, other))

    def _price(self, leader: EvaluatedModel, other: EvaluatedModel) -> str | None:
        traded = other in self.board.traded_against
        return self.wording.break_even(leader, other) if traded else None

    def _other_losses(self, leader: EvaluatedModel) -> str | None:
        """Every further clear loss on the guard."""
        board, guard = self.board, self.board.choice.guard
        if guard is None:
            return None
        losses = [m for m in board.guard_losses(leader) if m is not self._reference(leader)]
        losses.sort(key=lambda model: model not in board.traded_against)
        sentences: list[str | Sentence | None] = []
        for other in losses[:1]:
            loss = f"{self._whose(leader, other)} {self._gap(leader, other, guard)}."
            sentences += [self.wording.against(leader, other), loss, self._price(leader, other)]
        if losses[1:]:
            sentences.append(f"It also clearly loses {spoken(guard)} to {names(losses[1:])}.")
        baseline = board.baseline
        worse = [m for m in board.best[1:] if baseline in board.guard_losses(m)]
        if worse and baseline:
            loses = f"clearly {agree(worse, 'loses', 'lose')} {spoken(guard)}"
            sentences.append(f"{names(worse)} {loses} to {baseline.name}.")
        return _paragraph(*sentences)

    def _rivals(self, leader: EvaluatedModel) -> str | None:
        board, metric = self.board, self.deciding
        rival = next(iter(board.best[1:] or board.eligible[1:]), None)
        if rival is None or board.untested(rival):
            return None
        if rival in board.disqualified:
            doubt = f"{leader.name} shows no clearly greater skill"
            return f"{rival.name} does not qualify, but {doubt}."
        told = rival is self._reference(leader)
        gap = f"{leader.name}’s {self._gap(leader, rival, metric)}"
        if len(board.best) == 1:
            return None if told else f"Against the runner-up, {rival.name}, {gap}."
        gain = board.comparator.gain(leader, rival, metric)
        if gain.width is None:
            pair = f"{leader.name} and {rival.name}"
            return f"The gap between {pair} cannot be judged: {gain.reason}."
        smallest = detectable_gap(gain.width, self.config.confidence_level)
        return _paragraph(
            None if told else f"Against {rival.name}, {gap}.",
            f"The two may still differ: {self.wording.evidence} could reliably show only a gap of "
            f"about {phrases.change(metric, smallest, gain)}{phrases.unit(metric)} or more.",
        )

    def _kept_by_correction(self, leader: EvaluatedModel) -> str | None:
        """Why a model stays in `best` although its interval against the leader excludes zero."""
        board = self.board
        rivals = [model for model in board.best[1:] if model not in board.disqualified]
        kept = [model for model in rivals if board.comparator.beats(leader, model, self.deciding)]
        if not kept:
            return None
        return (
            f"With {len(board.models)} models to compare, {leader.name}’s lead over "
            f"{names(kept)} is too small to rule {agree(kept, 'it', 'them')} out."
        )
