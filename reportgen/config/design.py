"""Test designs that cannot be combined. Each is refused by name, never computed wrongly."""

from itertools import product
from pathlib import Path

from reportgen.config.schema import Config, ModelEntry
from reportgen.config.yaml_text import Key

FOLDS = ("folds", "columns.fold")
GUARANTEE = "threshold_for.guarantee"
# Nothing on the left goes with anything in the middle.
UNSUPPORTED = (
    (("folds",), ("columns.fold",), "each of them says which fold a row is in"),
    (FOLDS, ("runs",), "seeds within folds are not supported"),
    (("validation",), (*FOLDS, "runs"), "each fold or seed would need its own validation rows"),
    (FOLDS, ("paired: false",), "models are compared fold by fold, on the same rows"),
    (FOLDS, ("columns.count",), "folds of counted rows are not supported"),
    (
        (GUARANTEE,),
        ("columns.group", "columns.weight", "columns.time", "columns.repeat", *FOLDS, "runs"),
        "the guarantee holds for one fitted model on independent, unweighted rows",
    ),
    (("columns.weight",), ("columns.count",), "weights on counted rows are not supported"),
    (
        ("columns.time", "columns.repeat"),
        ("columns.count",),
        "counted rows are taken to be independent",
    ),
)


def check_design(config: Config) -> None:
    used = features_used(config)
    for these, those, reason in UNSUPPORTED:
        for one, other in product(these, those):
            if one in used and other in used:
                raise config.mistake(
                    used[one], f"`{one}` cannot be combined with `{other}`: {reason}. Remove one."
                )
    for index, model in enumerate(config.models):
        _check_revision(config, model, ("models", index, "revision" + "s" * bool(model.revisions)))
        tested_once = model.file is not None or (model.mlflow and not model.mlflow.metrics_only)
        if "folds" in used and tested_once:
            raise config.mistake(
                ("models", index),
                "Models are compared fold by fold, so where one has `folds`, all need them. Give "
                "this one `folds`, or give each model one `file` with `columns.fold`.",
            )


def allows_folds(config: Config) -> bool:
    """Whether folds that it does not declare could be used."""
    return not features_used(config).keys() & {"runs", "validation", "paired: false"}


def _check_revision(config: Config, model: ModelEntry, key: Key) -> None:
    if model.revision is None and model.revisions is None:
        return
    if model.mlflow:
        raise config.mistake(
            key, "`revision` cannot be combined with `mlflow`: a run is not in git. Remove one."
        )
    sources = [model.file, model.validation, *(model.runs or ()), *(model.folds or ())]
    if not all(source is None or isinstance(source, Path) for source in sources):
        raise config.mistake(key, "A DataFrame has no `revision`. Give a path, or remove it.")


def features_used(config: Config) -> dict[str, Key]:
    """Of the features that rule others out: each that is used, and a key that asks for it."""
    used: dict[str, Key] = {}
    for index, model in enumerate(config.models):
        for key in ("runs", "folds", "validation", "revision", "revisions", "mlflow"):
            if getattr(model, key) is not None:
                used.setdefault(key, ("models", index, key))
        for role in model.columns.model_dump(exclude_none=True):
            used.setdefault(f"columns.{role}", ("models", index, "columns", role))
    for role in config.columns.model_dump(exclude_none=True):
        used[f"columns.{role}"] = ("columns", role)
    for key in ("find_slices", "history"):
        if getattr(config, key):
            used[key] = (key,)
    if not config.paired:
        used["paired: false"] = ("paired",)
    if config.paired == "shared":
        used["paired: shared"] = ("paired",)
    if config.threshold_for and config.threshold_for.guarantee:
        used[GUARANTEE] = ("threshold_for", "guarantee")
    return used
