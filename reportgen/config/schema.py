"""The config and its models. The descriptions of the keys are the JSON Schema's too."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from reportgen.config import fields
from reportgen.config.columns import Columns, listed
from reportgen.config.fields import Section
from reportgen.config.requirements import Preference, Requirement
from reportgen.config.rows import Unit, Values, Where
from reportgen.config.test_sets import Search, Slices, TestSets
from reportgen.config.thresholds import Costs, ThresholdFor
from reportgen.config.vocabulary import MetricName, SectionName, TaskName
from reportgen.config.yaml_text import Key
from reportgen.errors import ReportgenError

Context = Literal["precision-first", "recall-first", "balanced", "none"]
Paper = Annotated[
    Literal["A4", "letter"],
    BeforeValidator(lambda name: {"a4": "A4", "letter": "letter"}.get(str(name).lower(), name)),
]
Transform = Literal["log", "log1p", "log10", "sqrt"]


class MlflowRun(Section):
    run: fields.Name | None = None
    """The run's name, its id, or the first six or more characters of its id. Default: every run."""
    artifact: fields.Name | None = None
    """The logged file or table of predictions. Default: the only one that plainly is."""
    uri: fields.Name | None = Field(default=None, repr=False)
    """The tracking server or store. Default: MLFLOW_TRACKING_URI."""
    experiment: fields.Name | None = None
    """The name of the experiment: of every run, or of one that shares its name with others."""
    filter: fields.Name | None = None
    """Without `run`: only the runs that pass this MLflow filter, such as params.kind = 'gbm'."""
    metrics_only: bool = False
    """Says that the run's tables are not predictions, so that its logged metrics are shown."""

    @model_validator(mode="after")
    def _names_its_runs(self) -> Self:
        if self.run is None and self.experiment is None:
            raise ValueError("Give `run` for one run, or `experiment` for all of its runs.")
        if self.run and self.filter:
            raise ValueError("`filter` picks among all the runs. Remove it, or remove `run`.")
        return self

    @model_validator(mode="after")
    def _artifact_is_in_the_run(self) -> Self:
        if self.artifact is None:
            return self
        if self.metrics_only:
            raise ValueError("Give `artifact` or `metrics_only`, not both.")
        # Windows' rules know both kinds of slash.
        path = PureWindowsPath(self.artifact)
        if path.anchor or ".." in path.parts:
            raise ValueError("`artifact` is a path within the run, such as eval/predictions.csv.")
        return self


class ModelEntry(Section):
    name: fields.Name | None = None
    """Default: the shortest part of the file's path that tells it from the others."""
    file: fields.Source | None = None
    """The model's predictions. A glob gives one model a file. With `scheduler`, it may be a URL."""
    runs: fields.Sources | None = None
    """In place of `file`: a glob or a list with one file a seed, all on the same test rows."""
    folds: fields.Sources | None = None
    """In place of `file`: a glob or a list with one file a cross-validation fold."""
    description: fields.Text | None = None
    """Shown in the appendix."""
    params: fields.Params | None = None
    """The model's parameters, or the path of a YAML or JSON file of them."""
    measures: fields.Params | None = None
    """Numbers such as latency or size, or the path of a YAML or JSON file of them."""
    columns: Columns = Columns()
    """Overrides the shared `columns`."""
    where: Where | None = None
    """Overrides the shared `where`, column by column."""
    threshold: float | None = None
    """Predict the positive class where score >= threshold."""
    validation: fields.Source | None = None
    """Predictions on other rows, where `threshold_for` and `costs` choose the threshold."""
    features: Annotated[int, Field(ge=0)] | None = None
    """The number of predictors, for `adjusted_r2`."""
    transform: Transform | None = None
    """The scale of this file's values. They are compared in the original units."""
    metrics_file: Path | None = None
    """Figures alone, in place of `file`: no intervals, and no part in the verdict."""
    mlflow: MlflowRun | None = None
    """In place of `file`: an MLflow run, with its predictions and parameters."""
    revision: fields.RevisionName | None = None
    """Read this model's files as of a git branch, tag or commit."""
    revisions: fields.RevisionName | None = None
    """A git range such as v1.0..HEAD: a model for its start, and each commit that changed it."""
    table: Path | None = None
    """In place of `file`: a table with a row a run, such as cv_results_ or a tracker's export."""
    log: Path | None = None
    """Values by step or epoch, for training curves. It may stand in place of `file`."""
    date: fields.Text | None = None
    """When this version was made. A `history` is in order of date."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.revisions and (self.revision or self.name or self.date):
            raise ValueError(
                "`revisions` gives each commit its own `revision`, `name` and `date`. Remove those."
            )
        if (sum(getattr(self, key) is not None for key in SOURCE_KEYS) or bool(self.log)) != 1:
            keys = ", ".join(f"`{key}`" for key in SOURCE_KEYS)
            raise ValueError(f"Give the model exactly one of {keys}.")
        return self

    @property
    def source_key(self) -> str:
        return next((key for key in SOURCE_KEYS if getattr(self, key) is not None), "log")


SOURCE_KEYS = ("file", "runs", "folds", "metrics_file", "table", "mlflow")


def _entry(model: Any) -> Any:
    return {"file": model} if isinstance(model, str | PathLike) else model


Entry = Annotated[ModelEntry, BeforeValidator(_entry, json_schema_input_type=ModelEntry | str)]
MetricNames = Annotated[list[MetricName], fields.ONE_OR_MORE]
SectionNames = Annotated[list[SectionName], Field(min_length=1), BeforeValidator(fields.in_a_list)]


@dataclass(frozen=True)
class Origin:
    """Where a config came from, for relative paths and for messages."""

    folder: Path = Path()
    name: str | None = None
    lines: dict[Key, int] = field(default_factory=dict)

    def locate(self, key: Key) -> str:
        while key and key not in self.lines:
            key = key[:-1]
        return f"{self.name}, line {self.lines[key]}: " if key in self.lines else ""


class Config(Section):
    """A reportgen config. Paths are relative to the config file."""

    models: Annotated[list[Entry], Field(min_length=1), BeforeValidator(fields.in_a_list)]
    """The models to compare. An entry may be just a path or a glob."""
    title: fields.Text = "Model comparison"
    """The report's heading."""
    description: fields.Text | None = None
    """Why the experiment was run."""
    dataset: fields.Text | None = None
    """What the models were tested on."""
    author: fields.Text | None = None
    """Who ran the test."""
    date: fields.Text | None = None
    """When the test was run."""
    unit: Unit = ("row", "rows")
    """What a row is, for the sentences: a word, or its singular and plural."""
    task: TaskName | None = None
    """Inferred where the data make it plain."""
    context: Context = "none"
    """Which mistake costs more. It picks the deciding metric and the default metrics."""
    positive: fields.Name | None = None
    """The class to detect; in multiclass, the class that matters most."""
    labels: fields.Labels | None = None
    """The classes in order, or a map from each to its display name."""
    ordered: bool = False
    """The classes lie on a scale, in the order of `labels`, or else of their numbers."""
    metrics: Annotated[MetricNames, Field(min_length=1)] | None = None
    """The metrics to show, or `all`. Default: the context's set."""
    decide_by: MetricName | None = None
    """The metric that the verdict rests on."""
    lower_is_better: fields.Names = Field(default=[])
    """The values of items, such as a cost, of which less is better."""
    matters: Annotated[float, Field(gt=0)] | None = None
    """The smallest gap in the deciding metric that is worth acting on."""
    prefer: Preference | None = None
    """The measure that decides between models that cannot be told apart. Lower is better."""
    prevalence: fields.Prevalence | None = None
    """The positive class's share in production, where the test set's differs."""
    threshold_for: ThresholdFor | None = None
    """Give each model the threshold that reaches a recall or a precision."""
    costs: Costs | None = None
    """Give each model its cheapest threshold or decisions, and decide by `expected_cost`."""
    baseline: fields.Name | None = None
    """The model that the others are measured against. Default: the first, unless in a `history`."""
    candidate: fields.Name | None = None
    """The model that `require` judges. Default: the last."""
    require: list[Requirement] = Field(default=[])
    """What the candidate must show. `--check` exits with 1 unless all pass."""
    columns: Columns = Columns()
    """Which column is which. Each is recognised by its usual names when left out."""
    truth: fields.Source | None = None
    """A file with the actual values, where the models' files lack them."""
    where: Where | None = None
    """Use only the rows that hold these values, such as `{split: test}`."""
    ignore: Values | None = None
    """Actual values that mean "not labelled". Their rows are left out."""
    test_sets: TestSets | None = None
    """The names of several test sets, or a map from each to its own keys. Default: all found."""
    slices: Slices = Field(default=[])
    """Columns to compare the models in, value by value. A list within it crosses columns."""
    find_slices: Search = False
    """Search the other columns, or these, for where the candidate got worse or is weak."""
    missing: Literal["refuse", "drop"] = "refuse"
    """`drop` leaves out, for every model, the rows that are blank or absent in any."""
    paired: bool | Literal["shared"] = True
    """`false`: tested on different rows. `shared`: compare each pair on the ids that it shares."""
    history: bool = False
    """The models are versions, in order. `paired` is then `shared`, unless it is given."""
    encoding: fields.Encoding = "utf-8"
    """The encoding of text files."""
    confidence_level: Annotated[float, Field(ge=0.5, le=0.999)] = 0.95
    """The level of every interval."""
    seed: Annotated[int, Field(ge=0)] = 0
    """Seeds the bootstrap."""
    output: Path | None = None
    """The folder for the report. Default: reports/<config name> under the current folder."""
    examples: Annotated[int, Field(ge=0, le=1000)] = 0
    """How many changed or worst rows to list by id."""
    sections: SectionNames | None = None
    """The sections to show, in order. Default: all that apply."""
    paper: Paper = "A4"
    """The PDF's page size."""
    templates: Path | None = None
    """A folder whose files override the built-in templates."""
    scheduler: fields.Scheduler | None = None
    """Tally Parquet parts with Dask: `local`, or the address of a cluster's scheduler."""

    _origin: Origin = PrivateAttr(default=Origin())

    @property
    def pairing(self) -> bool | Literal["shared"]:
        shared = self.history and "paired" not in self.model_fields_set
        return "shared" if shared else self.paired

    @property
    def may_abstain(self) -> bool:
        return bool(self.costs and self.costs.abstain)

    @property
    def metrics_named(self) -> list[str]:
        """Under `decide_by`, `metrics` and `require`."""
        required = (requirement.metric for requirement in self.require)
        return list(filter(None, [self.decide_by, *(self.metrics or ()), *required]))

    @property
    def slice_columns(self) -> list[str]:
        return list(dict.fromkeys(name for crossed in self.slices for name in listed(crossed)))

    @property
    def folder(self) -> Path:
        return self._origin.folder

    @property
    def file(self) -> Path | None:
        return Path(self._origin.name) if self._origin.name else None

    @property
    def templates_folder(self) -> Path | None:
        """With every link followed."""
        return self.templates and (self.folder / fields.expand_home(self.templates)).resolve()

    def implying(self, keys: Mapping[str, Any]) -> Self:
        """With keys that the files imply. They do not count as set."""
        copy = self.model_copy(update=dict(keys))
        copy.__pydantic_fields_set__ = set(self.model_fields_set)
        return copy

    def mistake(self, key: Key, message: str) -> ReportgenError:
        """An error that points at a key's line."""
        return ReportgenError(self._origin.locate(key) + message)
