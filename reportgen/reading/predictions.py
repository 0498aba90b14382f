"""What reading hands to evaluation."""

from dataclasses import dataclass, field

import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.schema import ModelEntry
from reportgen.metrics.batch import Setting


@dataclass(frozen=True, eq=False)
class Coded:
    """A column that splits the rows. Each row's code indexes `names`, and every name is used."""

    codes: Array
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Rows:
    """Test or validation rows. Models that share one Rows object are compared row by row."""

    actual: Array
    ids: pa.Array | None
    # One integer a row, from its id or else its position, that decides its block.
    keys: Array
    count: Array | None = None
    weight: Array | None = None
    # One integer a row, shared by the rows of a group.
    group: Array | None = None
    fold: Coded | None = None
    slices: dict[str, Coded] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Outputs:
    """What a model said about each row. In a binary task `scores` has one dimension."""

    predicted: Array | None = None
    scores: Array | None = None
    probabilities: bool = False
    confidence: Array | None = None
    single_precision: bool = False


@dataclass(frozen=True, eq=False)
class Results:
    rows: Rows
    outputs: Outputs


@dataclass(frozen=True, eq=False)
class Model:
    """A model has either results, one for each run, or only the figures that it reported."""

    name: str
    entry: ModelEntry
    params: dict[str, str]
    runs: dict[str, Results] = field(default_factory=dict)
    validation: Results | None = None
    reported: dict[str, float] = field(default_factory=dict)
    # Rows that `missing: drop` left out because this model gave no prediction for them.
    unanswered: int = 0


@dataclass(frozen=True)
class InputFile:
    file: str
    sha256: str | None
    rows: int | None


@dataclass(frozen=True, eq=False)
class Predictions:
    setting: Setting
    classes: tuple[str, ...]
    models: tuple[Model, ...]
    inputs: tuple[InputFile, ...]
    # What was inferred, in sentences, so that a reader can check it.
    inferred: tuple[str, ...]
    # Classes that a model predicts but that neither the actual values nor `labels` hold.
    unknown_classes: tuple[int, ...] = ()
    dropped_rows: int = 0
