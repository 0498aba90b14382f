"""Keys that a cluster cannot honour. Each is refused by name, never computed wrongly."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reportgen.config.address import Address
from reportgen.config.design import GUARANTEE, features_used
from reportgen.config.schema import Config, ModelEntry
from reportgen.config.yaml_text import Key

EVERY_ROW = "workers tally every row, so write parts that hold only the test rows"
ONE_MODEL = "an entry is one model, so give each its own folder, or its own `columns`"
EACH_PAIR = "each pair of models would need a join of its own"
IN_PLACE = "workers read parts where they lie"
REASONS = {
    "columns.count": "counted rows are spread over blocks in memory",
    "where": EVERY_ROW,
    "ignore": EVERY_ROW,
    "columns.model": ONE_MODEL,
    "columns.predicted: [a, b]": ONE_MODEL,
    "columns.score: [a, b]": ONE_MODEL,
    "columns.id: [a, b]": "workers hash one column of ids, so join the columns into one",
    "find_slices": "the search goes over all the rows again and again",
    "revision": IN_PLACE,
    "revisions": IN_PLACE,
    "mlflow": IN_PLACE,
    "history": EACH_PAIR,
    "paired: shared": EACH_PAIR,
    GUARANTEE: "the guarantee needs every score",
}


def check_cluster(config: Config) -> None:
    for key, source in _sources(config):
        if config.scheduler is None and isinstance(source, Address):
            raise config.mistake(
                key,
                f"{source} is a URL, and only Parquet on a cluster is read from one. Download "
                "the file, or set `scheduler: local`.",
            )
        if config.scheduler and not isinstance(source, Path | Address):
            raise config.mistake(
                key, "A DataFrame cannot be combined with `scheduler`. Save it as Parquet."
            )
    if config.scheduler is None:
        return
    used = features_used(config) | _shapes_used(config)
    for feature in filter(used.__contains__, REASONS):
        raise config.mistake(
            used[feature],
            f"`{feature}` cannot be combined with `scheduler`: {REASONS[feature]}. Remove one.",
        )


def _shapes_used(config: Config) -> dict[str, Key]:
    """The keys that choose rows, or name several columns at once."""
    used: dict[str, Key] = {"ignore": ("ignore",)} if config.ignore else {}
    sections: dict[Key, Config | ModelEntry] = {
        ("models", n): m for n, m in enumerate(config.models)
    }
    for key, section in (sections | {(): config}).items():
        if section.where:
            used["where"] = (*key, "where")
        for role, given in section.columns.model_dump().items():
            if isinstance(given, list) and role != "value":
                used[f"columns.{role}: [a, b]"] = (*key, "columns", role)
    return used


def _sources(config: Config) -> Iterator[tuple[Key, Any]]:
    if config.truth is not None:
        yield ("truth",), config.truth
    for name, test_set in (config.test_sets or {}).items():
        if test_set.truth is not None:
            yield ("test_sets", name, "truth"), test_set.truth
    for index, model in enumerate(config.models):
        for key in ("file", "validation", "runs", "folds"):
            given = getattr(model, key)
            for source in given if isinstance(given, list) else [given]:
                if source is not None:
                    yield ("models", index, key), source
