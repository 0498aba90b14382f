"""Where each class lies, if the classes have an order."""

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.reading.columns.labels import is_number
from reportgen.tasks.classification.class_list import ClassList
from reportgen.words import quote, quote_all


def scale_of(config: Config, written: ClassList, needed_by: set[str]) -> Array | None:
    """Places in `labels` where those are ordered, or else the classes' own numbers.

    It refuses classes that have neither, if `ordered` or any of these metrics needs them to.
    """
    labels = written.values[: len(written.values) - written.abstains]
    if config.ordered and written.display:
        if strays := labels[len(written.known) :]:
            raise config.mistake(
                ("labels",),
                f"A model predicts {quote_all(strays)}, which has no place in the order of "
                "`labels`. Add it there, or correct the predictions.",
            )
        return np.arange(len(labels), dtype=float)
    numbers = np.array([float(label) if is_number(label) else np.nan for label in labels])
    # 7 and 007 are two classes, and would lie on one spot.
    distinct = np.isfinite(numbers).all() and len(np.unique(numbers)) == len(numbers)
    if distinct and (config.ordered or not (numbers % 1).any()):
        return np.asarray(numbers - numbers.min())
    if config.ordered:
        word = next((label for label in labels if not is_number(label)), labels[-1])
        raise config.mistake(
            ("ordered",),
            f"`ordered` needs the order of classes such as {quote(word)}. List them in `labels`, "
            "from the lowest to the highest.",
        )
    if needed_by:
        raise config.mistake(
            ("ordered",),
            f"`{min(needed_by)}` needs classes that have an order, and these are "
            f"{quote_all(labels)}. Set `ordered: true`, and list them in order in `labels`.",
        )
    return None
