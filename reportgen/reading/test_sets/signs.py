"""What a reader raises on finding that one file holds several test sets."""

from collections.abc import Mapping, Sequence
from typing import Any

from reportgen.errors import NeedsSettings


class SeveralTestSets(NeedsSettings):
    """The files are then read set by set. Where that cannot be done, it is the usual question.

    The sets are the values of a `column`, the columns of several `targets`, or so many `places`
    in the lists of actual values.
    """

    def __init__(
        self,
        cause: str,
        assumption: str,
        settings: Mapping[str, Any],
        *,
        column: str | None = None,
        targets: Sequence[str] = (),
        places: int = 0,
    ) -> None:
        super().__init__(cause, assumption, settings)
        self.column, self.targets, self.places = column, targets, places
