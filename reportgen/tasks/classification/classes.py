"""The classes of a task, and what its scores mean."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.arrays import Array, rows_by_code
from reportgen.config.schema import Context
from reportgen.config.thresholds import Costs
from reportgen.data import Chunk, Sample, Setting, bottom_k, extremes
from reportgen.words import of_class, quote

ROWS_A_CLASS = 50_000
FEWEST_IN_A_ROUND_NUMBER = 100
CLASS_KEYS = frozenset({"context", "costs", "labels", "positive"})


@dataclass(frozen=True)
class Production:
    """The mix of two classes where a model will run, for which figures are restated."""

    # How many negatives there each negative row stands for, if each positive stands for one.
    negative_weight: float
    # The positives' share there. A slice has none, since its own follows from the weight.
    prevalence: float | None = None


def round_number_of_rows(prevalence: float) -> int:
    """The power of ten that counts in production are out of. It holds enough of each class."""
    rows = FEWEST_IN_A_ROUND_NUMBER / min(prevalence, 1 - prevalence)
    return int(10 ** math.ceil(math.log10(rows) - 1e-9))


@dataclass(frozen=True, eq=False)
class Classes(Setting, ABC):
    """A classifier's Setting. Rows hold a class as its place in `names`.

    A run has some of the outputs `predicted`, `scores` and `confidence`. The shape of `scores`
    is the task's own, so code that the tasks share reads them through the methods here.
    """

    names: tuple[str, ...]
    positive: int | None
    # Those that a model predicts, but that neither the actual values nor `labels` hold.
    unknown: tuple[int, ...] = ()
    # The prices of the errors on the positive class.
    costs: Costs | None = None
    production: Production | None = None
    # The decision to hand a row to a person, which is then the last of the `unknown`.
    abstain: int | None = field(default=None, kw_only=True)

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def count(self) -> int:
        """How many classes there are. Abstaining is not one."""
        return self.width - (self.abstain is not None)

    @property
    def known(self) -> int:
        """How many of them the actual values or `labels` hold. Those come first."""
        return self.width - len(self.unknown)

    def rows_of(self, label: int, noun: str) -> str:
        """Rows of a class, as they can be said: “fraud” claims, or positive claims."""
        return of_class(
            self.names[label], noun, label == self.positive if self.width == 2 else None
        )

    def label(self, index: int | None) -> str:
        assert index is not None
        return quote(self.names[index])

    @property
    def class_weights(self) -> Array:
        """What a row of each class stands for in production."""
        negative = self.production.negative_weight if self.production else 1.0
        return np.where(np.arange(self.width) == self.positive, 1.0, negative)

    def constant_answer(self, support: Array) -> int:
        """The commonest class or, where errors have prices, the cheapest answer."""
        costs, positive = self.costs, self.positive
        if costs is None or positive is None:
            return int(support.argmax())
        alarms = costs.alarm * (support.sum() - support[positive])
        misses = costs.miss * support[positive]
        others = np.where(np.arange(len(support)) == positive, -1, support)
        return int(positive if alarms < misses else others.argmax())

    @property
    def order(self) -> list[int]:
        """The classes as a confusion matrix lists them."""
        return list(range(self.width))

    def config_keys(self) -> dict[str, str]:
        return {} if self.positive is None else {"positive": self.names[self.positive]}

    @abstractmethod
    def class_scores(self, chunk: Chunk, label: int) -> Array:
        """Scores that rise with this class."""

    def pooled_scores(self, chunk: Chunk, label: int) -> Array:
        """The same, on one scale for all classes."""
        return self.class_scores(chunk, label)

    @abstractmethod
    def probability_of_actual(self, chunk: Chunk) -> Array: ...

    @abstractmethod
    def brier(self, chunk: Chunk) -> Array: ...

    @abstractmethod
    def forecast(self, chunk: Chunk) -> tuple[Array, Array]:
        """The event that calibration is judged on: whether it happened, and its stated chance."""

    @abstractmethod
    def sureness(self, mistakes: Chunk) -> Array:
        """How sure the model was of each of these wrong answers."""

    @abstractmethod
    def constant_scores(self, shares: Array, rows: int) -> Array:
        """The scores of a model that gives every row the classes' shares."""

    @abstractmethod
    def fewest_rows(self, label: int) -> int:
        """How many test rows of the class are enough to need no warning."""

    def class_at_risk(self, context: Context, guarded: bool, worse: int | None) -> int | None:
        """The class whose new errors to point out, given any that clearly got `worse`."""
        return worse

    def sample(self, chunk: Chunk) -> Sample:
        most = ROWS_A_CLASS if "scores" in chunk.output else max(ROWS_A_CLASS // self.width, 1)
        return Sample(chunk, most=most, thin=self.thin).thinned()

    def thin(self, chunk: Chunk, most: int) -> Chunk:
        """For one score a row. It keeps the extremes within each actual and predicted class."""
        output = chunk.output
        always = extremes(output[name] for name in ("predicted", "confidence") if name in output)
        if "scores" in output:
            labels = [chunk.actual, *([output["predicted"]] if "predicted" in output else [])]
            for codes in labels:
                for rows in filter(len, rows_by_code(codes, self.width)):
                    always += rows[extremes([output["scores"][rows]])].tolist()
        return self.by_class(chunk, most, always)

    def by_class(self, chunk: Chunk, most: int, always: list[int]) -> Chunk:
        # Edges must be close together where the weight is, which may not be where the rows are.
        return bottom_k(chunk, most, rows_by_code(chunk.actual, self.width), always, by_weight=True)


def as_in_production(chunk: Chunk) -> Chunk:
    """The rows, weighted to the classes' mix in production if the config states one."""
    classes = classes_of(chunk)
    if classes.production is None:
        return chunk
    weight = classes.class_weights[chunk.actual]
    return replace(chunk, weight=weight if chunk.weight is None else weight * chunk.weight)


def classes_of(chunk: Chunk) -> Classes:
    classes: Classes = chunk.setting
    return classes
