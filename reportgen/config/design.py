"""Test designs that cannot be combined. Each is refused by name, never computed wrongly."""

from reportgen.config.schema import Config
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
        ("columns.group", "columns.weight", *FOLDS, "runs"),
        "the guarantee holds for one fitted model on independent, unweighted rows",
    ),
    (("columns.weight",), ("columns.count",), "weights on counted rows are not supported"),
)


def check_design(config: Config) -> None:
    used = _used(config)
    for these, those, reason in UNSUPPORTED:
        for one in filter(used.__contains__, these):
            for other in filter(used.__contains__, those):
                raise config.mistake(
                    used[one], f"`{one}` cannot be combined with `{other}`: {reason}. Remove one."
                )
    for index, model in enumerate(config.models):
        if "folds" in used and model.file is not None:
            raise config.mistake(
                ("models", index),
                "Models are compared fold by fold, so where one has `folds`, all need them. Give "
                "this one `folds`, or give each model one `file` with `columns.fold`.",
            )


def _used(config: Config) -> dict[str, Key]:
    """Each feature that the config uses, and a key that asks for it."""
    used: dict[str, Key] = {}
    for index, model in enumerate(config.models):
        for key in ("runs", "folds", "validation"):
            if getattr(model, key) is not None:
                used.setdefault(key, ("models", index, key))
        for role in model.columns.model_dump(exclude_none=True):
            used.setdefault(f"columns.{role}", ("models", index, "columns", role))
    for role in config.columns.model_dump(exclude_none=True):
        used[f"columns.{role}"] = ("columns", role)
    if not config.paired:
        used["paired: false"] = ("paired",)
    if config.threshold_for and config.threshold_for.guarantee:
        used[GUARANTEE] = ("threshold_for", "guarantee")
    return used
