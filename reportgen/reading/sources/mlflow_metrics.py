"""A run's metrics, under names that tell its datasets and logged models apart.

MLflow's own summary keeps one value a name, which may be any dataset's, the training set's too.
"""

from collections import defaultdict
from typing import Any

from reportgen.reading.reported.names import Split, split_within

# Of a value, as the worker gives it: key, value, model, dataset, digest and context.
Logged = dict[str, Any]


def named_apart(values: list[Logged]) -> dict[str, float]:
    """Such as {"training/accuracy": 0.99, "test/accuracy": 0.7}."""
    alike: dict[tuple[str, Split], list[Logged]] = defaultdict(list)
    for logged in values:
        alike[logged["key"], _split(logged)].append(logged)
    named = {}
    for (key, split), group in alike.items():
        differ = len({repr(logged["value"]) for logged in group}) > 1
        for logged in group:
            parts = [_whose(logged, group) if differ else "", split if split != "unmarked" else ""]
            named["/".join([*filter(None, parts), key])] = logged["value"]
    return named


def _split(logged: Logged) -> Split:
    """The dataset's name comes first, as mlflow.evaluate calls any dataset's context `eval`."""
    splits = (split_within(logged[field] or "") for field in ("dataset", "context"))
    return next((split for split in splits if split != "unmarked"), "unmarked")


def _whose(logged: Logged, group: list[Logged]) -> str:
    for field, kind in (("model", "model"), ("dataset", "dataset"), ("digest", "dataset")):
        if len({other[field] for other in group}) == len(group) and logged[field]:
            return f"the {kind} {logged[field]}"
    return f"unnamed dataset {group.index(logged) + 1}"
