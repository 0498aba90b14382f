"""The declaration of a metric. Validation, intervals, the glossary and the docs read it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

import numpy as np

from reportgen.arrays import Array, ratio
from reportgen.data import Accumulator, Design, Run
from reportgen.inference.estimate import Range
from reportgen.inference.evidence import Evidence
from reportgen.metrics.tally import Tallied

Average = Literal["macro", "weighted", "micro"]
AVERAGES: tuple[Average, ...] = get_args(Average)
Better = Literal["higher", "lower", "zero", "target", "neither"]


@dataclass(frozen=True)
class Share:
    """A formula that is a share of rows, `events / trials`, or one minus that.

    An event needs one particular prediction, so two models that disagree on a row cannot both
    have it. `same_trials` says that the trials are the same rows for every model.
    """

    count: Callable[[Any], tuple[Array, Array]]
    complement: bool = False
    same_trials: bool = True

    def successes(self, counts: Any) -> tuple[Array, Array]:
        """The share's numerator and denominator."""
        events, trials = self.count(counts)
        return trials - events if self.complement else events, trials

    def __call__(self, counts: Any) -> Array:
        return ratio(*self.successes(counts))


@dataclass(frozen=True, eq=False)
class Metric:
    """A named formula of one accumulator's tally. Its identity is its name and its average.

    The formula must allow the tally a leading axis. That is enough for intervals and comparisons;
    a task overrides the methods below where it knows a better way.
    """

    name: str
    label: str
    meaning: str
    accumulator: Accumulator[Tallied[Any]]
    formula: Callable[[Any], Array]
    # One that is best at "neither" end describes a model, and never judges it.
    better: Better = "higher"
    # The best value, where that is "zero" or a "target".
    target: float = 0
    range: Range = "0 to 1"
    undefined: str = "there are no rows"
    synonyms: tuple[str, ...] = ()
    also_called: str = ""
    # Where its label would not read as a name in the middle of a sentence.
    spoken: str = ""
    interval: Literal["smooth", "bootstrap", "none"] = "smooth"
    # The metric that would show how a gain in this one was bought.
    guard: str | None = None
    # A config key without which it has no meaning.
    needs_key: str | None = None
    uses_scores: bool = False
    uses_quantiles: bool = False
    # What a model with no skill scores, where that does not depend on the rows.
    chance: float | None = None
    # Whether it is the same at any mix of the classes, so that `prevalence` leaves it alone.
    ignores_prevalence: bool = False
    # Whether it is defined for each class, and so takes an average.
    per_class: bool = False
    average: Average | None = None
    # Whether it is an error in the target's units, which test sets need not share.
    has_units: bool = False
    # Where its figures are then ratios to the baseline's: the metric that they are ratios of.
    ratio_of: "Metric | None" = None

    def applies(self, config: object) -> bool:
        return not self.needs_key or bool(getattr(config, self.needs_key))

    def among(self, reported: Mapping[str, float]) -> float:
        """Its reported figure, or NaN. With no positive class, `f1` is a file's f1_macro."""
        return reported.get(f"{self.name}_{self.average}", reported.get(self.name, math.nan))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Metric) or self.name != other.name:
            return False
        return self.average == other.average and self.relative == other.relative

    def __hash__(self) -> int:
        return hash((self.name, self.average))

    @property
    def share(self) -> Share | None:
        """The share that this metric is. Averages over classes are not shares of rows."""
        return self.formula if isinstance(self.formula, Share) and not self.average else None

    def averaged(self, average: Average) -> Self:
        label, ignores = f"{self.label} ({average})", self.ignores_prevalence and average == "macro"
        return replace(self, label=label, average=average, ignores_prevalence=ignores)

    @property
    def has_target(self) -> bool:
        """Whether only the distance from `target` counts, on either side."""
        return self.better in ("zero", "target")

    def from_target(self, evidence: Evidence) -> Evidence:
        return evidence.scaled(1, evidence.value - self.target) if self.target else evidence

    def merit(self, value: float) -> float:
        """The value, turned so that more is better."""
        if self.has_target:
            return -abs(value - self.target)
        return {"higher": value, "lower": -value, "neither": 0}[self.better]

    @property
    def has_ratios(self) -> bool:
        return self.range in ("0 to 1", "0 and up")

    def as_ratio(self) -> Self:
        if not self.has_units:
            return self
        name = self.label if self.label[1:2].isupper() else self.label.lower()
        meaning = f"Its {name} as a ratio to the baseline’s, averaged over the test sets."
        return replace(
            self, label=f"Relative {name}", meaning=meaning, also_called="", ratio_of=self
        )

    @property
    def relative(self) -> bool:
        return self.ratio_of is not None

    @property
    def in_units(self) -> "Metric":
        return self.ratio_of or self

    def resolved(self, setting: Any) -> Self:
        """The metric as a report with this Setting computes it."""
        return self

    def view(self, tally: Any) -> Any:
        """The part of the tally that the formula takes."""
        return tally

    def compute(self, tally: Any) -> Array:
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(self.formula(self.view(tally)))

    def needs(self, design: Design) -> list[Accumulator[Any]]:
        """The tallies behind its value and its interval."""
        return [self.accumulator]

    def refined(self, run: Run, evidence: Evidence) -> Evidence:
        """The jackknife's evidence, with whatever else is known of how the value varies."""
        return evidence

    def trials(self, run: Run) -> Array | None:
        """The rows that it rests on in each block, if those are only some of the rows."""
        return None

    def least_p_value(self, run: Run, other: Run) -> float:
        """What no paired test of these two runs may go below."""
        return 0

    def discordant(self, run: Run, other: Run) -> tuple[float, float] | None:
        """For a share: the rows on which only the one run succeeds, and only the other."""
        return None
