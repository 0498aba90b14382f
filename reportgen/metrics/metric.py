"""The declaration of a metric. Validation, intervals, the glossary and the docs read it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.metrics.batch import Setting, Task
from reportgen.metrics.tally import Recipe

Average = Literal["macro", "weighted", "micro"]
Better = Literal["higher", "lower", "zero"]
Range = Literal["0 to 1", "-1 to 1", "0 and up", "up to 1", "any"]

CLASSIFICATION: tuple[Task, ...] = ("binary", "multiclass")
REGRESSION: tuple[Task, ...] = ("regression",)


@dataclass(frozen=True)
class Share:
    """A metric that is a share of rows, `events / trials`, or one minus that.

    An event needs one particular prediction, so two models that disagree on a row cannot both
    have it. `same_trials` says that the trials are the same rows for every model.
    """

    count: Callable[[Any], tuple[Array, Array]]
    complement: bool = False
    same_trials: bool = True

    def __call__(self, counts: Any) -> Array:
        events, trials = self.count(counts)
        return ratio(trials - events if self.complement else events, trials)


@dataclass(frozen=True)
class Metric:
    """A function of a tally or, if `per_class`, of the tally's view of each class."""

    name: str
    label: str
    meaning: str
    tasks: tuple[Task, ...]
    recipe: Recipe
    formula: Callable[[Any], Array]
    better: Better = "higher"
    range: Range = "0 to 1"
    undefined: str = "there are no rows"
    synonyms: tuple[str, ...] = ()
    also_called: str = ""
    per_class: bool = False
    average: Average | None = None
    undefined_counts_as_zero: bool = False
    interval: Literal["smooth", "delong", "bootstrap", "none"] = "smooth"
    guard: str | None = None
    in_target_units: bool = False
    uses_scores: bool = False

    @property
    def share(self) -> Share | None:
        """The share that this metric is. Averages over classes are not shares of rows."""
        plain = isinstance(self.formula, Share) and self.average is None
        return self.formula if plain and isinstance(self.formula, Share) else None

    def view(self, tally: Any, setting: Setting) -> Any:
        """What the formula takes: the tally, or its positive class against the rest."""
        return tally.of_class(setting.positive) if self.per_class else tally

    def compute(self, tally: Any, setting: Setting) -> Array:
        with np.errstate(invalid="ignore", over="ignore"):
            if self.average is None:
                return np.asarray(self.formula(self.view(tally, setting)))
            if self.average == "micro":
                return np.asarray(self.formula(tally.pooled()))
            classes = tally.each_class()
            values = self.formula(classes)
        if self.undefined_counts_as_zero:
            values = np.nan_to_num(values)
        weights = classes.support if self.average == "weighted" else classes.support > 0
        return ratio(np.where(weights > 0, values * weights, 0).sum(-1), weights.sum(-1))
