"""`costs.matrix` and `costs.abstain`, as a price for each decision on each class."""

import numpy as np

from reportgen.arrays import Array
from reportgen.config.schema import Config
from reportgen.config.thresholds import Costs
from reportgen.config.yaml_text import Key
from reportgen.tasks.classification.class_list import ClassList
from reportgen.words import did_you_mean, quote

MOST_CLASSES = 1000


def price_matrix(config: Config, written: ClassList) -> Array:
    """A row for each actual class and a column for each decision, abstaining last."""
    assert config.costs is not None
    if len(written.known) > MOST_CLASSES:
        raise config.mistake(
            ("costs",),
            f"Each confusion can have a price for up to {MOST_CLASSES:,} classes, and there are "
            f"{len(written.known):,}. Price one class, with `false_negative` and `false_positive`.",
        )
    prices, priced = 1 - np.eye(len(written.values)), set()
    if config.costs.abstain:
        prices[:, -1] = config.costs.abstain
    for actual, row in (config.costs.matrix or {}).items():
        for predicted, price in row.items():
            key = "costs", "matrix", actual, predicted
            cell = _place(config, written, key[:-1]), _place(config, written, key)
            if config.costs.abstain and cell[0] == len(prices) - 1:
                problem = "`costs.matrix` goes by actual class first, and abstaining is never that."
                raise config.mistake(key[:-1], problem)
            if cell in priced:
                problem = f"{quote(actual)} taken for {quote(predicted)} has two prices. Keep one."
                raise config.mistake(key, problem)
            prices[cell] = price
            priced.add(cell)
    return prices


def _place(config: Config, written: ClassList, key: Key) -> int:
    name = str(key[-1])
    if (label := written.named(name, written.values)) is None:
        hint = did_you_mean(name, dict.fromkeys([*written.values, *written.names]))
        raise config.mistake(
            key,
            f"`costs.matrix` names {quote(name)}, which is not among the classes. {hint} "
            "If it is a class that these rows lack, list every class in `labels`.",
        )
    return written.values.index(label)


def as_miss_and_alarm(prices: Array, written: ClassList, positive: int) -> Costs | None:
    """For two classes, if the prices are those of the two errors and of nothing else."""
    miss, alarm = prices[positive, 1 - positive], prices[1 - positive, positive]
    if written.abstains or prices.diagonal().any() or not (miss and alarm):
        return None
    return Costs(false_negative=float(miss), false_positive=float(alarm))
