"""A user's function, which each task that knows its parameters makes into a metric."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.inference.estimate import Range
from reportgen.processes import GLOBAL_SETTINGS
from reportgen.words import quote

Direction = Literal["higher", "lower", "neither"]
COUNTS = frozenset({"tp", "fp", "fn", "tn"})
PROBES = 4000


@dataclass(frozen=True, eq=False)
class UserFunction:
    function: Callable[..., Any]
    name: str
    better: Direction | None
    meaning: str | None

    @property
    def parameters(self) -> set[str]:
        return set(inspect.signature(self.function).parameters)

    @cached_property
    def range(self) -> Range:
        """Where its values stay on made-up inputs of every size, so that intervals stay there."""
        try:
            with GLOBAL_SETTINGS, warnings.catch_warnings(action="ignore"):
                values = self(**_probes(self.parameters))
        except ReportgenError:
            return "any"
        values = np.unique(values[np.isfinite(values)])
        if len(values) < 2 or values[0] < -1:
            return "any"
        # A row's loss may be large only where no probe fell, unless it is a yes or a no.
        bounded = values[-1] <= 1 if self.parameters <= COUNTS else set(values) == {0, 1}
        if values[0] < 0:
            return "-1 to 1" if bounded else "any"
        return "0 to 1" if bounded else "0 and up"

    def described(self) -> dict[str, Any]:
        """The fields of its Metric that are the same in every task."""
        summary = " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())
        return {
            "name": self.name,
            "label": self.name.replace("_", " ").capitalize(),
            "meaning": self.meaning or summary or "A metric of the author’s own.",
            "range": self.range,
            "undefined": "its function gave no finite value",
        }

    def __call__(self, **arrays: Array) -> Array:
        shape, subject = next(iter(arrays.values())).shape, f"The metric {quote(self.name)}"
        advice = "It is given NumPy arrays, and must return one value for each element."
        try:
            with np.errstate(all="ignore"):
                # Copies, so that a function that works in place cannot change other metrics.
                copies = {key: np.array(values, float) for key, values in arrays.items()}
                result = np.asarray(self.function(**copies), float)
        except Exception as error:
            raise ReportgenError(f"{subject} failed: {error}. {advice}") from error
        if result.shape != shape:
            raise ReportgenError(f"{subject} returned the wrong shape. {advice}")
        return np.where(np.isfinite(result), result, np.nan)


def _probes(parameters: set[str]) -> dict[str, Array]:
    noise = np.random.default_rng(0)

    def sizes(lowest_power: int) -> Array:
        return np.asarray(10 ** noise.uniform(lowest_power, 9, PROBES))

    def signed() -> Array:
        return np.asarray(sizes(-6) * noise.choice([-1, 1], PROBES))

    if parameters <= COUNTS:
        return {name: np.floor(sizes(-2)) for name in sorted(parameters)}
    if "score" in parameters:
        score = np.where(noise.random(PROBES) < 0.5, noise.random(PROBES), signed())
        return {"actual": noise.integers(2, size=PROBES), "score": score}
    actual = signed()
    near = actual * (1 + noise.normal(size=PROBES) / sizes(0))
    return {"actual": actual, "predicted": np.where(noise.random(PROBES) < 0.5, near, signed())}
