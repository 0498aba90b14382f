"""The versions of a history, oldest first."""

from itertools import pairwise

import numpy as np

from reportgen.config.schema import Config
from reportgen.data import Model
from reportgen.errors import ReportgenError
from reportgen.reading.arrow import from_texts
from reportgen.reading.structure.other_columns import as_column
from reportgen.reading.structure.times import as_numbers, to_times
from reportgen.words import quote_all


def in_order_of_date(config: Config, models: tuple[Model, ...]) -> tuple[list[Model], list[str]]:
    """With a note where the dates changed the order, or could not be used."""
    undated = [model.name for model in models if not model.date]
    if undated:
        # The working copy, listed after a range of commits, is the usual case.
        expected = len(undated) == len(models) or undated == [models[-1].name]
        note = f"The versions are in the order listed, since {quote_all(undated)} lack a date."
        return list(models), [] if expected else [note]
    try:
        column = as_column("date", from_texts([model.date or "" for model in models]))
        times = as_numbers(to_times(column)).copy()
    except ReportgenError as error:
        problem = str(error).partition("”: ")[2] or str(error)
        raise config.mistake(("history",), f"A version’s date {problem}") from None
    for place, (before, model) in enumerate(pairwise(models), 1):
        # A rebase can give a commit an earlier date than its parent's.
        if model.key == before.key and config.models[int(model.key[1])].revisions:
            times[place] = max(times[place - 1 : place + 1])
    ordered = [models[place] for place in np.argsort(times, kind="stable")]
    return ordered, ["The versions are in order of their dates."] * (ordered != list(models))
