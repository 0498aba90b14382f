"""Where models operate, and how they compare when they flag equally many rows.

These are results: they hold no rows. A task whose models have thresholds fills them in.
"""

from dataclasses import dataclass
from typing import Literal

from reportgen.inference.estimate import Estimate

# Set in the config, tuned on validation or test rows, 0.5, or hidden behind the file's labels.
Origin = Literal["config", "validation", "test", "default", "labels"]


@dataclass(frozen=True)
class Threshold:
    value: float
    # The shortest number that flags the same rows.
    text: str

    @staticmethod
    def exactly(value: float) -> "Threshold":
        return Threshold(value, repr(value).removesuffix(".0"))


@dataclass(frozen=True)
class ThresholdInUse:
    origin: Origin
    # None where the file's labels are used, or where each seed was tuned to its own.
    threshold: Threshold | None = None


@dataclass(frozen=True)
class Retuning:
    """A better threshold for a model, with the rows that it would flag and catch."""

    model: str
    threshold: Threshold
    flagged: float
    caught: float
    # The deciding metric there.
    estimate: Estimate


@dataclass(frozen=True)
class EqualFlags:
    """A model and the baseline, each flagging equally many of `rows` rows.

    Counts are means over seeds, and are weighted where the rows are. With `prevalence`, they are
    of a round number of rows in production.
    """

    rows: float
    positives: float
    flagged: float
    caught: float
    caught_by_baseline: float
    # The model's catches less the baseline's; and +1 or -1 for a clear gain or loss, else 0.
    gap: Estimate
    clear_gain: int


@dataclass(frozen=True)
class Matched:
    """A model against the baseline, with the threshold taken out of the comparison."""

    model: str
    baseline: str
    # At the baseline's number of flags, and at the model's. One is None where the model that
    # would have to move has no scores, or the other flags no row or every row.
    at_baseline: EqualFlags | None
    at_model: EqualFlags | None
    # A threshold for the one that ranks best, if there is one that clearly helps.
    retuning: Retuning | None = None
    # Whether, at each number of flags, its gain is surely less than `matters`.
    negligible: bool = False
    # Whether the baseline's labels catch more, once flags are dropped or added at random to match.
    behind_the_labels: bool = False

    @property
    def points(self) -> list[EqualFlags]:
        return [point for point in (self.at_baseline, self.at_model) if point]

    @property
    def gains(self) -> bool:
        """Whether the model clearly catches more at either number of flags, and that may matter."""
        return not self.negligible and any(point.clear_gain > 0 for point in self.points)

    @property
    def loses(self) -> bool:
        return any(point.clear_gain < 0 for point in self.points)

    @property
    def ranks_best(self) -> str | None:
        """The baseline, among equals. None where each is clearly better at one point."""
        if self.gains and self.loses:
            return None
        return self.model if self.gains else self.baseline
