"""The keys that say which column is which."""

from reportgen.config import fields
from reportgen.config.fields import Section


class Columns(Section):
    id: fields.Name | None = None
    """Identifies a row, so that files are joined on it and not by position."""
    actual: fields.Name | None = None
    """The true label or value."""
    predicted: fields.Name | None = None
    """The predicted label or value."""
    score: fields.Name | None = None
    """Higher means the positive class: a probability or any real number."""
    scores: fields.ClassColumns | None = None
    """A map from each class to its score column, or one column that holds a list."""
    confidence: fields.Name | None = None
    """The probability of whichever class was predicted."""
    count: fields.Name | None = None
    """The row stands for this many identical rows. Never guessed."""
    weight: fields.Name | None = None
    """The row's sampling weight. Never guessed."""
    group: fields.Name | None = None
    """Rows that share a value, such as a patient's, are not independent. Never guessed."""
    fold: fields.Name | None = None
    """The row's cross-validation fold. Never guessed."""
    repeat: fields.Name | None = None
    """The repeat of a repeated cross-validation. Default: told from rows that recur."""
    time: fields.Name | None = None
    """The row's date, time or period number. Rows close in time are not independent."""
    model: fields.Name | None = None
    """In a long file, the column that names the model: one model for each of its values."""

    def names(self) -> list[str]:
        names: list[str] = []
        for given in self.model_dump(exclude_none=True).values():
            names += given.values() if isinstance(given, dict) else [given]
        return names

    def over(self, shared: "Columns") -> "Columns":
        """These columns, with the shared ones for what they leave open."""
        given = self.model_dump(exclude_none=True)
        if given.keys() & {"score", "scores", "confidence"}:
            given = {"score": None, "scores": None, "confidence": None} | given
        return shared.model_copy(update=given)
