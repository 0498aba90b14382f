"""What evaluation hands to plots and rendering. It holds no rows."""

from dataclasses import dataclass, field

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.evaluation.calibration import BrierSplit, ReliabilityCurve
from reportgen.evaluation.changes import Change, Example
from reportgen.evaluation.class_details import ClassDetails
from reportgen.evaluation.comparisons import Comparison
from reportgen.evaluation.curves import Curve, ScoreSpread
from reportgen.evaluation.findings.finding import Finding
from reportgen.evaluation.metric_choice import Choice
from reportgen.evaluation.requirements import Judgement
from reportgen.evaluation.residuals import Fit
from reportgen.evaluation.slices import Slice
from reportgen.evaluation.thresholds import OperatingPoint
from reportgen.evaluation.verdict import Verdict
from reportgen.inference.estimate import Estimate
from reportgen.metrics.batch import Setting
from reportgen.reading.predictions import InputFile


@dataclass(frozen=True)
class Part:
    """One fold, or one seed."""

    name: str
    metrics: dict[str, Estimate]
    threshold: float | None


@dataclass(frozen=True, eq=False)
class Pictures:
    """With several seeds, these are of the median run."""

    curves: dict[int, Curve] = field(default_factory=dict)
    # For each class with a curve: recall, precision and false positive rate, as it operates now.
    operating: dict[int, tuple[float | None, ...]] = field(default_factory=dict)
    threshold: float | None = None
    scores: ScoreSpread | None = None
    reliability: ReliabilityCurve | None = None
    fit: Fit | None = None


@dataclass(frozen=True, eq=False)
class ModelResult:
    name: str
    description: str | None
    params: dict[str, str]
    metrics: dict[str, Estimate]
    # None for a model that has only reported figures.
    rows: int | None = None
    point: OperatingPoint = field(default_factory=OperatingPoint)
    details: ClassDetails | None = None
    calibration: BrierSplit | None = None
    folds: list[Part] = field(default_factory=list)
    runs: list[Part] = field(default_factory=list)
    pictures: Pictures = field(default_factory=Pictures)
    worst_rows: list[Example] = field(default_factory=list)


@dataclass(frozen=True)
class Design:
    """How the test was laid out. Sizes are those of the first model's rows."""

    rows: int | None = None
    paired: bool = True
    groups: int | None = None
    weighted: bool = False
    folds: int = 0
    in_memory: bool = True


@dataclass(frozen=True, eq=False)
class Evaluation:
    config: Config
    setting: Setting
    classes: tuple[str, ...]
    support: Array | None
    design: Design
    choice: Choice
    models: list[ModelResult]
    baseline: str
    # Model names, best first, and the few of them that figures have room for.
    ranking: list[str]
    featured: list[str]
    trivial: dict[str, Estimate]
    trivial_class: int | None
    verdict: Verdict
    comparisons: list[Comparison]
    changes: list[Change]
    ranges: list[Slice]
    slices: list[Slice]
    candidate: str
    requirements: list[Judgement]
    findings: list[Finding]
    inputs: tuple[InputFile, ...]
    inferred: tuple[str, ...]

    def model(self, name: str) -> ModelResult:
        return next(model for model in self.models if model.name == name)
