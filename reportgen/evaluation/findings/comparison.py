"""Findings about how models differ."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from reportgen.evaluation import phrases
from reportgen.evaluation.changes import Change
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.findings.finding import Case, Finding
from reportgen.evaluation.phrases import spoken
from reportgen.evaluation.standings import merit
from reportgen.inference.multiplicity import benjamini_hochberg
from reportgen.inference.proportions import normal_p
from reportgen.words import counted, join, percent, quote, whole

FEWEST_NEW_ERRORS = 10
NOTABLE_SHARE = 0.02


def identical_models(case: Case) -> Iterator[Finding]:
    alike: list[list[Contender]] = []
    for model in case.standings.models:
        if twins := next((own for own in alike if own[0].same_outputs(model)), None):
            twins.append(model)
        else:
            alike.append([model])
    for twins in alike:
        if len(twins) > 1:
            yield Finding(
                "identical-models",
                None,
                f"{join(model.name for model in twins)} give the same results on every row.",
                "Check that one file, or one column, was not named twice.",
            )


def metrics_disagree(case: Case) -> Iterator[Finding]:
    standings = case.standings
    leader, choice = standings.leader, standings.choice
    rivals = standings.eligible[1:]
    if leader is None or not rivals:
        return
    # The verdict speaks of the guard, and `biased` of bias.
    others = [
        m for m in choice.shown if m not in (choice.deciding, choice.guard) and m.better != "zero"
    ]
    preferred: dict[str, list[str]] = defaultdict(list)
    for metric in others:
        top = max(rivals, key=lambda model: merit(metric, model.estimate(metric).value))
        if standings.judge.beats(top, leader, metric, tests=len(others) * len(rivals)):
            preferred[top.name].append(spoken(metric))
    if preferred:
        wins = [f"{name} on {join(metrics, most=4)}" for name, metrics in preferred.items()]
        yield Finding(
            "metrics-disagree",
            leader.name,
            f"{leader.name} leads on {spoken(choice.deciding)}, but not on everything.",
            f"It clearly loses to {join(wins, 'and to', most=3)}. Check that "
            f"{spoken(choice.deciding)} is what matters.",
        )


def new_errors(case: Case) -> Iterator[Finding]:
    standings = case.standings
    if case.setting.task == "regression" or standings.baseline is None:
        return
    chosen = [model.name for model in standings.best]
    had_right = standings.baseline.labels.correct if case.changes else np.zeros(0)
    for change in sorted(
        (c for c in case.changes if c.model in chosen), key=lambda c: chosen.index(c.model)
    ):
        label = _class_at_risk(case, change)
        if label is None or change.broken[label] < max(
            FEWEST_NEW_ERRORS, NOTABLE_SHARE * had_right[label]
        ):
            continue
        yield Finding(
            "new-errors",
            change.model,
            f"{change.model} gets {whole(change.broken[label])} {case.label(label)} rows wrong "
            f"that {change.against} got right.",
            f"That is {percent(change.broken[label] / had_right[label])} of them, and it fixes "
            f"{counted(change.fixed[label], 'other')}. "
            + (
                "The report lists examples under “What changed”."
                if case.config.examples
                else "Set `examples` to list them."
            ),
        )


def _class_at_risk(case: Case, change: Change) -> int | None:
    """The class whose errors the context calls costly; else one that clearly got worse."""
    if case.setting.task == "binary" and case.config.context == "recall-first":
        return case.setting.positive
    if case.setting.task == "binary" and case.config.context == "precision-first":
        return case.setting.negative
    if case.standings.choice.guard and case.setting.task == "binary":
        return None
    z = (change.broken - change.fixed) / np.sqrt(np.maximum(change.broken + change.fixed, 1))
    return int(z.argmax()) if z.max() > 0 and normal_p(z.max()) < 0.01 / len(z) else None


def _winners_and_losers(case: Case) -> list[tuple[Contender, Contender]]:
    standings = case.standings
    baseline = standings.baseline
    if baseline is None:
        return []
    if standings.best == [baseline]:
        return [(baseline, other) for other in standings.eligible[1:]]
    winners = dict.fromkeys([*standings.best, *standings.beats_baseline])
    return [(model, baseline) for model in winners if model is not baseline]


def slice_regressions(case: Case) -> Iterator[Finding]:
    metric, baseline = case.standings.choice.deciding, case.standings.baseline
    tests = []
    for winner, loser in _winners_and_losers(case):
        for part in case.slices:
            found = part.comparison((loser if winner is baseline else winner).name, metric.name)
            if found and not (part.too_small or part.gathers) and found.gain.p_value is not None:
                gain = -found.gain if winner is baseline else found.gain
                tests.append((winner, loser, part, gain))
    p_values = [gain.p_value or 0 if (gain.value or 0) < 0 else 1 for *_, gain in tests]
    passed = benjamini_hochberg(p_values, case.standings.judge.alpha)
    for index in np.argsort(p_values, kind="stable"):
        winner, loser, part, gain = tests[index]
        if passed[index]:
            yield Finding(
                "slice-regression",
                winner.name,
                f"{winner.name} is clearly worse than {loser.name} "
                f"where {part.column} is {quote(part.value)}.",
                f"On those {counted(part.rows, 'row')} its {spoken(metric)} is "
                f"{phrases.compared(metric, gain, case.config.confidence_level)}. Decide "
                "whether those rows can bear it.",
            )


CHECKS = [identical_models, metrics_disagree, new_errors, slice_regressions]
