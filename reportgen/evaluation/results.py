"""The finished evaluation, which rendering reads. It holds no rows, and can reach none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from reportgen.config.schema import Config
from reportgen.data import Condition, Design, InputFile
from reportgen.evaluation.assessment import Analysis
from reportgen.evaluation.comparisons import Comparison
from reportgen.evaluation.decision.rules import Action
from reportgen.evaluation.gaps import Gap
from reportgen.evaluation.leaderboard import MetricChoice, Outcome
from reportgen.evaluation.operating_point import Matched, ThresholdInUse
from reportgen.evaluation.requirements import Status
from reportgen.evaluation.search import Kind, Search
from reportgen.evaluation.slices import Slice, SliceLoss
from reportgen.inference.estimate import Estimate

T = TypeVar("T")
# By the metric's name.
Estimates = dict[str, Estimate]


@dataclass(frozen=True, eq=False)
class ModelResult:
    name: str
    description: str | None
    params: Mapping[str, str]
    metrics: Estimates
    # None for a model that has only reported figures.
    rows: int | None = None
    # The values of each fold, or of each of several seeds, by name.
    folds: dict[str, Estimates] = field(default_factory=dict)
    runs: dict[str, Estimates] = field(default_factory=dict)
    # Such as latency and size, by name.
    measures: Mapping[str, float] = field(default_factory=dict)
    threshold: ThresholdInUse | None = None
    date: str | None = None
    # As in `Model`.
    index: str | None = None


class ModelName(str):
    """A model's name within a sentence, which a page may set in that model's colour."""

    __slots__ = ()


@dataclass(frozen=True)
class Sentence:
    """A sentence, or a phrase of one. Each part is plain text or a ModelName."""

    parts: tuple[str, ...]

    def __str__(self) -> str:
        return "".join(self.parts)


@dataclass(frozen=True)
class Decision:
    """What to do about the model `under_review`. `model` is the one to run, or to weigh."""

    action: Action
    model: str | None
    under_review: str | None
    threshold: float | None
    rows_needed: int | None
    may_be_best: list[str]
    headline: Sentence
    sentences: list[Sentence]
    # At equal flags with the baseline, and the clear losses that no requirement accepts.
    matched: Matched | None = None
    slice_losses: list[SliceLoss] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(map(str, [self.headline, *self.sentences]))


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


@dataclass(frozen=True)
class RequirementResult:
    # The name of its metric, or of its measure.
    metric: str
    status: Status
    # Whether it makes `--check` exit with 1.
    blocks: bool
    demand: str
    evidence: str
    # The value or, for `max_drop`, the gain; in the worst slice, whose column and value follow.
    estimate: Estimate
    slice: tuple[str, str] | None = None
    measure: str | None = None
    rows_needed: int | None = None
    test_set: str | None = None

    @property
    def text(self) -> str:
        return f"{self.demand}. {self.evidence}"


@dataclass(frozen=True)
class FoundSlice:
    """A slice that a search found."""

    kind: Kind
    model: str
    conditions: tuple[Condition, ...]
    rows: int
    headline: str
    detail: str
    # A metric there; and the baseline's there or, for a weak slice, its own elsewhere.
    metric: str
    estimate: Estimate
    reference: Estimate
    test_set: str | None = None


@dataclass(frozen=True)
class InUnits:
    """The plain means of the metrics that a mean over test sets gives as ratios."""

    # By the model's name, or None for the trivial one.
    figures: Mapping[str | None, Estimates]
    comparisons: list[Comparison]


@dataclass(frozen=True)
class Finding:
    """What a check found, about one model or about none. Its Check explains the other fields."""

    code: str
    model: str | None
    headline: str
    detail: str
    grave: bool
    about_any_model: bool
    # For the author, and so not for page one.
    advice: str = ""
    aside: bool = False

    @property
    def text(self) -> str:
        return " ".join(filter(None, [self.headline, self.detail, self.advice]))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """All that a report says about the models on one test set, or on the mean of several.

    What is particular to the task is in its `setting`, and in `evaluation[analysis]` for each of
    its analyses. `rows` and `groups` are those of the first model that has predictions.
    """

    config: Config
    task: str
    setting: Any
    design: Design
    rows: int | None
    groups: int | None
    # Whether the rows were all at hand at once, and not tallied in parts.
    joined: bool
    resamples: int
    choice: MetricChoice
    models: list[ModelResult]
    baseline: str
    candidate: str
    # Model names, best first, and the few of them that plots have room for.
    ranking: list[str]
    featured: list[str]
    trivial: Estimates
    comparisons: list[Comparison]
    slices: list[Slice]
    # By name, so that a pickled copy finds them.
    analyses: Mapping[str, Any]
    verdict: Verdict
    decision: Decision
    # For each measure, the models that no other beats on both it and the deciding metric.
    frontiers: dict[str, list[str]]
    requirements: list[RequirementResult]
    findings: list[Finding]
    inputs: tuple[InputFile, ...]
    notes: tuple[str, ...]
    # The models that were tested on just the baseline's rows.
    on_baseline_rows: frozenset[str]
    gaps: list[Gap]
    searches: list[Search]
    found_slices: list[FoundSlice]
    # Where it is of the mean over test sets: each one's own, and the weights of those in the mean.
    test_sets: Mapping[str, "Evaluation"] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    in_units: InUnits | None = None

    def model(self, name: str) -> ModelResult:
        return next(model for model in self.models if model.name == name)

    def __getitem__(self, analysis: Analysis[T]) -> T:
        result: T = self.analyses[analysis.name]
        return result
