"""A user's function, which each task that knows its parameters makes into a metric."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from reportgen.arrays import Array
from reportgen.errors import ReportgenError
from reportgen.words import quote


@dataclass(frozen=True, eq=False)
class UserFunction:
    function: Callable[..., Any]
    name: str
    better: Literal["higher", "lower"] | None
    meaning: str | None

    @property
    def parameters(self) -> set[str]:
        return set(inspect.signature(self.function).parameters)

    def described(self) -> dict[str, Any]:
        """The fields of its Metric that are the same in every task."""
        summary = " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())
        return {
            "name": self.name,
            "label": self.name.replace("_", " ").capitalize(),
            "meaning": self.meaning or summary or "A metric of the author’s own.",
            "range": "any",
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
