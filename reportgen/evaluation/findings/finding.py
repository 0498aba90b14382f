from dataclasses import dataclass

from reportgen.config.schema import Config
from reportgen.evaluation.changes import Change
from reportgen.evaluation.contenders import Contender
from reportgen.evaluation.slices import Slice
from reportgen.evaluation.standings import Standings
from reportgen.metrics.batch import Setting
from reportgen.reading.predictions import Predictions
from reportgen.words import quote


@dataclass(frozen=True)
class Finding:
    code: str
    model: str | None
    headline: str
    detail: str

    @property
    def text(self) -> str:
        return f"{self.headline} {self.detail}"


@dataclass(frozen=True, eq=False)
class Case:
    """What the checks look at."""

    config: Config
    predictions: Predictions
    standings: Standings
    changes: list[Change]
    slices: list[Slice]

    @property
    def models(self) -> list[Contender]:
        """Best first, so that the findings about the leader come first."""
        return self.standings.ranked

    @property
    def setting(self) -> Setting:
        return self.predictions.setting

    def label(self, index: int | None) -> str:
        assert index is not None
        return quote(self.predictions.classes[index])
