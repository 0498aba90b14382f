"""Sentences that count real things: rows caught, missed and falsely flagged."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import ratio
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.phrases import figure
from reportgen.evaluation.standings import errors
from reportgen.metrics.batch import Setting
from reportgen.metrics.catalogue import resolve
from reportgen.metrics.labels import Counts, Labels
from reportgen.words import counted, join, number, percent, quote, whole

MOST_CLASSES = 4


def _more_or_fewer(gap: float, noun: str = "") -> str:
    if not round(gap):
        return f"as many {noun}s" if noun else "as many"
    counted_noun = f" {noun}{'' if abs(round(gap)) == 1 else 's'}" if noun else ""
    return f"{whole(abs(gap))} {'more' if gap > 0 else 'fewer'}{counted_noun}"


@dataclass(frozen=True)
class Counter:
    setting: Setting
    classes: tuple[str, ...]

    def _counts(self, model: Contender) -> Counts:
        assert self.setting.positive is not None
        return model.labels.of_class(self.setting.positive)

    def _positives(self, counts: Counts) -> str:
        assert self.setting.positive is not None
        label = quote(self.classes[self.setting.positive])
        return f"the {counted(float(counts.support), f'{label} row')}"

    def alone(self, model: Contender) -> str | None:
        if self.setting.task == "regression":
            mae = resolve("mae", self.setting)
            return f"{model.name} is off by {figure(mae, model.estimate(mae))} on average."
        if not model.can(Labels()):
            return None
        if self.setting.positive is None:
            rows = counted(float(model.labels.rows), "row")
            return f"{model.name} gets {whole(float(model.labels.right))} of {rows} right."
        counts = self._counts(model)
        alarms = f"raises {counted(float(counts.fp), 'false alarm')}"
        if not counts.support:
            return f"{model.name} has nothing to catch, and {alarms}."
        caught = f"{whole(float(counts.tp))} of {self._positives(counts)}"
        return f"{model.name} catches {caught} and {alarms}."

    def against(self, model: Contender, other: Contender) -> str | None:
        if self.setting.task == "regression":
            mae = resolve("mae", self.setting)
            ours, theirs = (figure(mae, own.estimate(mae)) for own in (model, other))
            return f"{model.name} is off by {ours} on average, and {other.name} by {theirs}."
        if not (model.can(Labels()) and other.can(Labels())):
            return None
        if model.sample is not other.sample:
            return f"{self.alone(model)} On its own rows, {self.alone(other)}"
        if self.setting.positive is None:
            return (
                f"{model.name} makes {_more_or_fewer(errors(model) - errors(other), 'error')} "
                f"{'than' if round(errors(model) - errors(other)) else 'as'} {other.name}: "
                f"{whole(errors(model))} against {whole(errors(other))} in "
                f"{counted(float(model.labels.rows), 'row')}."
            )
        ours_, theirs_ = self._counts(model), self._counts(other)
        caught, alarms = float(ours_.tp - theirs_.tp), float(ours_.fp - theirs_.fp)
        return (
            f"{model.name} catches {_more_or_fewer(caught)} of {self._positives(ours_)} "
            f"{'than' if round(caught) else 'as'} {other.name}, and raises "
            f"{_more_or_fewer(alarms, 'false alarm')}."
        )

    def break_even(self, model: Contender, other: Contender) -> str | None:
        """What one kind of error must cost for the model's extra errors to pay."""
        if self.setting.task != "binary":
            return self._by_class(model, other)
        ours, theirs = self._counts(model), self._counts(other)
        # The other's rates are applied to this model's rows, in case it was tested on others.
        misses = float(ours.fn - theirs.fn * ratio(ours.support, theirs.support))
        alarms = float(ours.fp - theirs.fp * ratio(ours.fp + ours.tn, theirs.fp + theirs.tn))
        if misses < 0 < alarms:
            price = f"a miss costs more than {number(alarms / -misses, 1)} false alarms"
        elif alarms < 0 < misses:
            price = f"a false alarm costs more than {number(misses / -alarms, 1)} misses"
        else:
            return None
        return f"That is worth it if {price}."

    def _by_class(self, model: Contender, other: Contender) -> str | None:
        if model.sample is not other.sample:
            rates = (percent(errors(own) / float(own.labels.rows)) for own in (model, other))
            return f"Its error rate is {' against '.join(rates)}."
        gaps = model.labels.correct - other.labels.correct
        changed = [i for i in np.argsort(-np.abs(gaps), kind="stable") if round(gaps[i])]
        parts = [
            f"{_more_or_fewer(gaps[index])} of {quote(self.classes[index])}"
            for index in sorted(changed[:MOST_CLASSES], key=lambda index: -gaps[index])
        ]
        opening = "In the classes that change most" if changed[MOST_CLASSES:] else "By class"
        return f"{opening}, it catches {join(parts)}." if parts else None
