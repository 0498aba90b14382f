"""What reading hands to evaluation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from reportgen.config.schema import ModelEntry
from reportgen.config.yaml_text import Key
from reportgen.data.design import Design
from reportgen.data.test_set import Run
from reportgen.data.training_log import TrainingLog


@dataclass(frozen=True, eq=False)
class Model:
    """A model as it was read. It has either runs, one a seed, or only the figures it reported."""

    name: str
    entry: ModelEntry
    params: Mapping[str, str] = field(default_factory=dict)
    reported: Mapping[str, float] = field(default_factory=dict)
    runs: Mapping[str, Run] = field(default_factory=dict)
    validation: Run | None = None
    # Rows that `missing: drop` left out because this model gave no prediction for them.
    unanswered: int = 0
    # Such as latency and size, by name.
    measures: Mapping[str, float] = field(default_factory=dict)
    # Reported figures by class, then by metric.
    reported_classes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    # The place of its entry in the config.
    key: Key = ("models",)
    # Reported figures by fold, then by metric.
    reported_folds: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    # As it was written.
    date: str | None = None
    log: TrainingLog | None = None
    # In a mean over test sets, those that it was not tested on.
    lacking: tuple[str, ...] = ()
    # Where it is named by its place in a table: what that table's own index calls it.
    index: str | None = None
    # Whether its reported `score` is from a tool that always maximises it.
    maximised: bool = False


@dataclass(frozen=True)
class InputFile:
    file: str
    sha256: str | None
    rows: int | None


@dataclass(frozen=True, eq=False)
class Predictions:
    """Every model's results on one test set. `setting` is the task's own kind of Setting."""

    task: str
    setting: Any
    design: Design
    models: tuple[Model, ...]
    inputs: tuple[InputFile, ...] = ()
    # What was inferred, in sentences, so that a reader can check it.
    notes: tuple[str, ...] = ()
    dropped_rows: int = 0
    # The shared config keys that would say what was inferred. Each model's are in its `entry`.
    implied: Mapping[str, Any] = field(default_factory=dict)
    # Those that the files hold, and the config's `test_sets` leaves out.
    unlisted_test_sets: tuple[str, ...] = ()

    def model(self, name: str) -> Model:
        return next(model for model in self.models if model.name == name)
