"""A model's `measures`, such as its latency or size, as numbers."""

import math
from collections.abc import Mapping

from reportgen.config.schema import Config
from reportgen.reading.sources.models import ModelSource
from reportgen.words import quote


def to_measures(config: Config, model: ModelSource, given: Mapping[str, str]) -> dict[str, float]:
    """A blank one is left out, as not measured."""
    measures = {}
    for name, text in given.items():
        if text in ("", "null"):
            continue
        try:
            measures[name] = float(text)
        except ValueError:
            measures[name] = math.nan
        if not math.isfinite(measures[name]):
            raise config.mistake(
                (*model.key, "measures", name),
                f"The measure {quote(name)} of {model.name} is {quote(text)}, not a number. Put "
                "the unit in the name, as in `latency_ms: 58`, and any text under `params`.",
            )
    return measures
