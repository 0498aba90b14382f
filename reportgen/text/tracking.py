"""The sentences on a history, a sweep and a training log."""

from collections.abc import Mapping

import numpy as np

from reportgen.evaluation.tracking.history import Fall, History, Step
from reportgen.evaluation.tracking.sweep import Sweep
from reportgen.evaluation.tracking.training import Training
from reportgen.inference.estimate import Estimate
from reportgen.metrics.metric import Metric
from reportgen.text import phrases
from reportgen.text.phrases import spoken
from reportgen.words import agree, counted, join, printable

MOST_FALLS = 4
LONGEST_VALUE = 24
# With fewer runs, even a strong effect is mostly missed.
FEWEST_TO_TELL = 20
# An importance that is worth a word, even where it is not clear.
NOTABLE = 0.5


def _size(metric: Metric, gap: float) -> str:
    """With the digits of a figure that is known to a tenth of its size."""
    return phrases.size(metric, Estimate(gap, gap * 0.9, gap * 1.1))


def _brief(value: str | None) -> str:
    text = "not set" if value is None else printable(value)
    return text if len(text) <= LONGEST_VALUE else f"…{text[1 - LONGEST_VALUE :]}"


def params_changed(step: Step, most: int = 3) -> str:
    each = [
        f"{printable(name)} {_brief(before)} → {_brief(after)}"
        for name, (before, after) in step.params_changed.items()
    ]
    return "; ".join([*each[:most], *[f"and {len(each) - most} more"] * (len(each) > most)])


def where_it_fell(fall: Fall) -> str:
    return f"slowly from {fall.first} to {fall.last}" if fall.gradual else f"at {fall.version}"


def describe_fall(history: History, fall: Fall, metric: Metric) -> str:
    """To follow a sentence that says where."""
    step = next(step for step in history.steps if step.model == fall.version)
    changed = "" if fall.gradual else params_changed(step)
    sentences = [f"It lost about {_size(metric, fall.size)}{f', with {changed}' * bool(changed)}."]
    if fall.recovered_at:
        sentences.append(f"It recovered at {fall.recovered_at}.")
    elif fall.lasts and fall.version != history.until:
        sentences.append(f"{history.until} has not made that up.")
    return " ".join(sentences)


def describe_history(history: History, metric: Metric, confidence: float) -> list[str]:
    if not history.tested:
        why = "No two versions in a row have results on the same rows"
        return [f"{why}, so a change in {spoken(metric)} cannot be told from chance."]
    sentences, last = [], history.until
    if history.gain.width and history.steps[1:]:
        name, gain = spoken(metric), phrases.compared(metric, history.gain, confidence)
        sentences.append(f"Summed over the steps from {history.since} to {last}, {name} is {gain}.")
    falls = [
        where_it_fell(fall) + f" (and recovered at {fall.recovered_at})" * bool(fall.recovered_at)
        for fall in history.falls
    ]
    if falls:
        sentences.append(f"It got clearly worse {join(falls, most=MOST_FALLS)}.")
    else:
        sentences.append("No version is a clear regression.")
    sentences.append(describe_retraining(history, metric))
    unflagged = [step.model for step in history.steps if step.clear_gain < 0]
    if unflagged and not falls:
        dips = agree(unflagged, "The dip", "The dips")
        sentences.append(f"{dips} at {join(unflagged, most=3)} could be that, or chance.")
    return sentences


def describe_retraining(history: History, metric: Metric) -> str:
    size = _size(metric, history.retraining)
    if history.assumed:
        return f"That assumes that retraining alone moves it by no more than about {size}."
    if not history.retraining:
        return "The versions vary no more than their test rows explain."
    return f"That allows for retraining, which moves it by about {size} in this history."


def describe_parameters(sweep: Sweep) -> str:
    clear, runs = [printable(p.name) for p in sweep.parameters if p.clear], len(sweep.values)
    maybe = [printable(p.name) for p in sweep.parameters if not p.clear and p.importance > NOTABLE]
    others = f" {join(maybe)} may matter, but that could be chance." if maybe else ""
    if clear:
        others = others or " No other clearly does." * (len(clear) < len(sweep.parameters))
        matter = agree(clear, "matters", "matter")
        return f"In {runs:,} runs, {join(clear)} clearly {matter}.{others}"
    if runs < FEWEST_TO_TELL:
        return f"{counted(runs, 'run')} are too few to tell which parameters matter.{others}"
    return f"In {runs:,} runs, no parameter clearly matters.{others}"


def describe_settings(params: Mapping[str, str]) -> str:
    return join((f"{printable(name)} = {_brief(params[name])}" for name in params), most=4)


def describe_leader(sweep: Sweep, metric: Metric, confidence: float) -> str:
    value, expected = sweep.values[sweep.leader], sweep.expected
    if expected.value is None:
        scored = (
            f"{sweep.leader} has the best {spoken(metric)}, {phrases.measured(value, digits=4)}"
        )
        return f"{scored}. The best of many is partly luck, and these figures cannot say how much."
    shown = phrases.value(metric, Estimate(value, expected.low, expected.high))
    return (
        f"{sweep.leader} leads with {spoken(metric)} {shown} on the data that picked it. Of a run "
        f"picked this way, expect {phrases.with_interval(metric, expected, confidence)} on new "
        "data. No other figure here has that luck taken off."
    )


def describe_training(training: Training) -> str:
    """Where its curve was best, and where it ended."""
    best, last, unit = training.diagnosis.best, training.diagnosis.last, training.log.unit
    side = "validation" if training.quantity.validation else "training"
    label = training.quantity.label
    name = f"{side} {label if label[1:2].isupper() else label.lower()}"
    if best is None or last is None:
        return f"Its {name} has no finite value."
    judged = training.quantity.validation or training.quantity.training
    if judged and not np.isfinite(judged.values[-1]):
        return f"Its {name} is not a number after {unit} {last.step:,.10g}."
    value, final = phrases.measured_pair(best.value, last.value)
    if best.step == last.step:
        return f"Its {name} was best at the last {unit}, {best.step:,.10g}, with {value}."
    return (
        f"Its {name} was best at {unit} {best.step:,.10g}, with {value}, and was {final} at "
        f"{unit} {last.step:,.10g}."
    )
