"""Whether columns that are named like quantiles forecast the target, or are features."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.reading.columns import samples
from reportgen.reading.columns.labels import looks_numeric
from reportgen.reading.quantiles.names import Family
from reportgen.reading.table import Table

# Even a poor forecast is typically off by no more than this many of the target's deviations.
FURTHEST = 3
MOST_RIVALS_TRIED = 200
DECILES = np.linspace(0.1, 0.9, 9)


@dataclass(frozen=True, eq=False)
class Target:
    """The actual values, or a point forecast of them. What cannot be read is taken on trust."""

    table: Table
    name: str
    # False for a truth file, whose rows may be in another order than the forecasts.
    same_rows: bool = True

    @cached_property
    def values(self) -> Array | None:
        return samples.numbers_in(self.table, self.name)

    @property
    def is_no_amount(self) -> bool:
        """It is mostly words, or has two values."""
        if self.values is not None:
            return len(np.unique(self.values[np.isfinite(self.values)])) == 2
        classes = samples.classes_in(self.table, self.name)
        return sum(map(looks_numeric, classes)) < len(classes) / 2

    @property
    def deviation(self) -> float:
        known = np.zeros(0) if self.values is None else self.values[np.isfinite(self.values)]
        return float(np.abs(known - np.median(known)).mean()) if len(known) else 0

    def _beside(self, column: Array) -> tuple[Array, Array]:
        """The two in the rows where both are known; or, of different rows, their deciles."""
        assert self.values is not None
        if self.same_rows:
            known = np.isfinite(column) & np.isfinite(self.values)
            return column[known], self.values[known]
        ours, theirs = (own[np.isfinite(own)] for own in (column, self.values))
        if not (len(ours) and len(theirs)):
            return ours[:0], theirs[:0]
        return np.quantile(ours, DECILES), np.quantile(theirs, DECILES)

    def _distance(self, columns: list[Array]) -> float:
        """The median distance from the target of the nearest of these columns."""
        pairs = [] if self.values is None else map(self._beside, columns)
        return min((float(np.median(np.abs(a - b))) for a, b in pairs if len(a)), default=0)

    def is_near(self, table: Table, family: Family, deviation: float = 0) -> bool:
        reach = FURTHEST * max(deviation, self.deviation)
        return not reach or self._distance(_columns(table, family)) <= reach

    def is_in_step(self, table: Table, family: Family) -> bool:
        """Whether they rise together. A constant forecast passes."""
        if not (self.same_rows and self.values is not None and (own := _columns(table, family))):
            return True
        pair = self._beside(own[-1])
        if not all(len(np.unique(side)) > 1 for side in pair):
            return True
        ranks = [np.sort(side).searchsorted(side) for side in pair]
        return bool(np.asarray(np.corrcoef(ranks))[0, 1] > min(0.5, 3 / np.sqrt(len(pair[0]))))

    def has_nearer(self, table: Table, family: Family, others: Iterable[str]) -> bool:
        """Whether one of the other columns looks more like the forecast, without being a copy."""
        names = [name for name in others if table.names.count(name) == 1][:MOST_RIVALS_TRIED]
        table.load(names)
        ours = self._distance(_columns(table, family))
        read = (samples.numbers_in(table, name) for name in names)
        return any(0 < self._distance([column]) < ours for column in read if column is not None)


def _columns(table: Table, family: Family) -> list[Array]:
    """Its quantiles, and last their mean."""
    read = (samples.numbers_in(table, name) for name in family.columns.values())
    columns = [column for column in read if column is not None]
    with np.errstate(all="ignore"):
        return [*columns, np.mean(columns, axis=0)] if columns else []
