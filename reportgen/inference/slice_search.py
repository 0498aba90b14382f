"""The slice, of one condition or two, in which a per-row value is most clearly above zero.

Each slice has z = Σd / √Σd², over the sums d of independent units. Flipping the units' signs gives
the largest z that chance would find among all slices, so the error is that of the whole search.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array, rows_by_code

FEWEST_ROWS, LARGEST_SHARE = 100, 0.5
FEWEST_FLIPS, FLIPS_AT_ONCE = 1000, 100
# One condition is preferred to a pair that holds it, unless the pair's z is higher by this much.
WORTH_A_CONDITION = 1.0


@dataclass(frozen=True, eq=False)
class Candidates:
    """Slices, each as two conditions. Where the two are the same, it has only that one."""

    # A row a test row and a column a condition: 1 where it holds.
    holds: Array
    first: Array
    second: Array

    @staticmethod
    def among(holds: Array, counts: Array | None) -> "Candidates":
        """A pair counts only if each of its conditions leaves rows out."""
        counted = holds if counts is None else holds * np.sqrt(counts, dtype=np.float32)[:, None]
        rows = (counted.T @ counted).round()
        total, alone = len(holds) if counts is None else counts.sum(), rows.diagonal()
        narrows = (rows < np.minimum(alone[:, None], alone)) | np.eye(len(alone), dtype=bool)
        sized = (rows >= FEWEST_ROWS) & (rows <= LARGEST_SHARE * total)
        return Candidates(holds, *np.nonzero(np.triu(narrows & sized)))

    def __len__(self) -> int:
        return len(self.first)

    def rows_of(self, place: int) -> Array:
        return np.asarray(self.holds[:, self.first[place]] * self.holds[:, self.second[place]] > 0)

    def sums(self, values: Array, rows: Array) -> Array:
        """Of the values of these rows, in every slice."""
        rows = rows[values[rows] != 0]
        some = self.holds[rows]
        return np.asarray(
            ((some.T * values[rows].astype(np.float32)) @ some)[self.first, self.second]
        )


def clearest(
    slices: Candidates,
    values: Array,
    variances: Array,
    units: Sequence[Array],
    alpha: float,
    generator: np.random.Generator,
) -> int | None:
    """The place of a slice that is clear under each way to gather the rows into `units`.

    `variances` are the values' where nothing is amiss. They are a floor, since a slice of rows
    that all went wrong shows little spread.
    """
    if not (len(slices) and values.any()):
        return None
    size = np.abs(values).max()
    values, variances = values / size, variances / size**2
    floor, lowest = slices.sums(variances, np.arange(len(values))), None
    for unit in units:
        by_unit = np.array([slices.sums(values, rows) for rows in rows_by_code(unit, 1)])
        squares = np.einsum("us,us->s", by_unit, by_unit) + np.float32(1e-12)
        z = by_unit.sum(axis=0) / np.sqrt(np.maximum(squares, floor))
        cut_off = _cut_off(by_unit / np.sqrt(squares), float(z.max()), alpha, generator)
        z = np.where(z > cut_off, z, -np.inf)
        lowest = z if lowest is None else np.minimum(lowest, z)
    assert lowest is not None
    best = int(lowest.argmax())
    if not math.isfinite(lowest[best]):
        return None
    pair = slices.first[best], slices.second[best]
    single = (slices.first == slices.second) & np.isin(slices.first, pair)
    simpler = np.where(single, lowest, -np.inf)
    return int(simpler.argmax()) if simpler.max() > lowest[best] - WORTH_A_CONDITION else best


def _cut_off(shares: Array, best: float, alpha: float, generator: np.random.Generator) -> float:
    """The z that chance passes somewhere at most `alpha` of the time; infinite if `best` fails."""
    flips = max(FEWEST_FLIPS, math.ceil(5 / alpha))
    allowed, largest = math.floor(alpha * (flips + 1) + 1e-9) - 1, np.zeros(0)
    while len(largest) < flips:
        shape = min(FLIPS_AT_ONCE, flips - len(largest)), len(shares)
        signs = generator.choice(np.array([-1, 1], np.float32), shape)
        largest = np.append(largest, (signs @ shares).max(axis=1) + 1e-4)
        if (largest >= best).sum() > allowed:
            return math.inf
    return float(np.sort(largest)[-allowed - 1])
