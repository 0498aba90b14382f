"""The keys under a model's `mlflow`."""

from pathlib import PureWindowsPath
from typing import Self

from pydantic import Field, model_validator

from reportgen.config.fields import Name
from reportgen.config.section import Section


class MlflowRun(Section):
    run: Name
    """The run's name, its id, or the first six or more characters of its id."""
    artifact: Name | None = None
    """The logged file or table of predictions. Default: the only one that plainly is."""
    uri: Name | None = Field(default=None, repr=False)
    """The tracking server or store. Default: MLFLOW_TRACKING_URI."""
    experiment: Name | None = None
    """The name of the run's experiment, where runs share a name."""
    metrics_only: bool = False
    """Says that the run's tables are not predictions, so that its logged metrics are shown."""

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
