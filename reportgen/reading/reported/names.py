"""What a figure's name says: its metric, the rows that it was measured on, and whose it is."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from reportgen.config.limits import LONGEST_NAME
from reportgen.metrics.catalogue import Catalogue
from reportgen.metrics.metric import AVERAGES, Metric

Split = Literal["test", "unmarked", "evaluation", "validation", "cross-validation", "training"]
_SPLIT_WORDS: dict[Split, str] = {
    "training": "train training trn insample fit",
    # Hugging Face calls its test rows `predict`.
    "test": "test testing holdout heldout outofsample predict",
    "validation": "val valid validation dev",
    "cross-validation": "cv oof crossvalidation",
    "evaluation": "eval evaluation",
}
SPLIT_OF = {word: split for split, words in _SPLIT_WORDS.items() for word in words.split()}
# Words that add nothing to a name. The x is that of scikit-learn's X_test.
FILLERS = frozenset(
    {"metric", "metrics", "result", "results", "score", "scores", "value", "values", "models"}
    | {"summary", "overall", "final", "performance", "set", "data", "dataset", "x", "epoch", "on"}
    | {"report", "classificationreport", "split"}
)
PERCENT = frozenset({"%", "pct", "percent"})
# They may follow the name of an error that is in the target's units, as in `RMSE (kWh)`.
UNITS = frozenset(
    {"k", "c", "f", "degc", "deg", "w", "kw", "mw", "gw", "wh", "kwh", "mwh", "gwh", "ev", "mev"}
    | {"mm", "cm", "m", "km", "g", "kg", "ms", "s", "sec", "seconds", "minutes", "h", "hours"}
    | {"days", "years", "usd", "eur", "gbp", "dollars", "bpm", "mmhg", "ppm", "mpa", "db", "units"}
)
# Under a metric's name, these describe its spread.
SPREAD = frozenset({"std", "sd", "stdev", "stderr", "se", "sem", "var", "min", "max", "median"}) | {
    *("ci", "low", "high", "lower", "upper", "n", "count")
}
SETTINGS = frozenset(
    {"params", "parameters", "hyperparameters", "hyperparams", "hparams", "config", "args"}
)
# Other tools' names for a metric, which a config would not use.
ALIASES = {
    "prec": "precision",
    "auc_roc": "roc_auc",
    "auc_pr": "average_precision",
    "f_measure": "f1",
    "rsquared": "r2",
    "adjusted_r_squared": "adjusted_r2",
    "binary_accuracy": "accuracy",
    "categorical_accuracy": "accuracy",
    "sparse_categorical_accuracy": "accuracy",
}
_CAMEL_CASE = re.compile(r"(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z]{3})(?=[A-Z])")
_ONE_WORD = re.compile(
    r"(?<![a-z])((held|hold)[\W_]out|(in|out[\W_]of)[\W_]sample|cross[\W_]validation"
    r"|classification[\W_]report)"
)
_MODEL_AND_SPLIT = re.compile(r"(.+?)[\W_]+([a-z]+)(?:[\W_](?:set|data))?(\))?", re.IGNORECASE)
_SPLIT_AND_MODEL = re.compile(r"([a-z]+)[\W_]+(.+)", re.IGNORECASE)
_LAST_WORD = re.compile(r"[\W_]+([^\W_]+)[\W_]*$")
_SEPARATOR = re.compile(r"/|(?<!\d)\.|\.(?!\d)")


@dataclass(frozen=True)
class FigureName:
    metric: Metric
    split: Split = "unmarked"
    # The keys that are not understood, such as a model's name.
    owner: tuple[str, ...] = ()
    percent: bool = False
    # How many words were passed over. Of two names for one figure, the plainer counts.
    extra_words: int = 0

    def within(self, split: Split | None) -> Self:
        """With the split of its row, map or file, unless it names its own."""
        return replace(self, split=split) if split and self.split == "unmarked" else self


def words_of(name: str) -> list[str]:
    spaced = _CAMEL_CASE.sub(" ", name).lower()
    spaced = _ONE_WORD.sub(lambda found: re.sub(r"[\W_]", "", found[0]), spaced)
    return re.findall(r"(?:[^\W_]|\^|(?<=\d)\.(?=\d))+|%|@", spaced)


def split_within(name: str) -> Split:
    """The split that any of its words names."""
    return one_split([SPLIT_OF[word] for word in words_of(name) if word in SPLIT_OF])


def split_named(name: str) -> Split | None:
    """The split that a whole name stands for, as `Test set` and `train_metrics` do."""
    words = [word for word in words_of(name) if word not in FILLERS]
    return split_within(name) if words and all(word in SPLIT_OF for word in words) else None


def without_splits(names: Collection[str]) -> dict[str, tuple[str, Split]]:
    """The model and split of those that are named like `forest (train)` or `forest_test`.

    A model may be called `self-training` or `ridge_cv`, so it takes brackets, the same model
    under another split, or the very word `train`.
    """
    found: dict[str, tuple[str, Split]] = {}
    plain = set()
    for name in names:
        if (after := _MODEL_AND_SPLIT.fullmatch(name)) and after[2].lower() in SPLIT_OF:
            model, word = after[1], after[2].lower()
            if after[3] or word == "train":
                plain.add(name)
        elif (before := _SPLIT_AND_MODEL.fullmatch(name)) and before[1].lower() in SPLIT_OF:
            model, word = before[2], before[1].lower()
        else:
            continue
        found[name] = model, SPLIT_OF[word]
    splits = Counter(model for model, _ in set(found.values()))
    return {name: own for name, own in found.items() if name in plain or splits[own[0]] > 1}


def one_split(splits: Sequence[Split]) -> Split:
    """eval/train_accuracy is a training figure."""
    return next((split for split in _SPLIT_WORDS if split in splits), "unmarked")


def read_name(keys: Sequence[str], known: Catalogue) -> FigureName | None:
    """`keys` lead to the figure: those of nested maps, or a table's headings."""
    if max(map(len, keys)) > LONGEST_NAME:
        return None
    *outer, last = keys
    pieces = [piece for piece in _SEPARATOR.split(last) if piece.strip()]
    splits_up = any(_metric_in(piece, known) for piece in pieces)
    keys = [*outer, *pieces] if splits_up else list(keys)
    found = [(place, name) for place, key in enumerate(keys) if (name := _metric_in(key, known))]
    if not found or any(SETTINGS.intersection(words_of(key)[-1:]) for key in keys):
        return None
    place, name = found[-1]
    splits, owner, extra = [name.split], [], name.extra_words
    for other, key in enumerate(keys):
        words = [word for word in words_of(key) if word not in FILLERS]
        if other == place:
            continue
        if other > place and SPREAD.intersection(words):
            return None
        if split_named(key) or words[:1] in (["train"], ["training"]):
            splits.append(split_within(key))
        elif (average := _average(words)) and (
            averaged := known.lookup(f"{name.metric.name}_{average}")
        ):
            name = replace(name, metric=averaged)
        elif not words or (other > place and words == ["mean"]):
            extra += 1
        else:
            owner.append(key)
    return replace(name, split=one_split(splits), owner=tuple(owner), extra_words=extra)


def _average(words: list[str]) -> str | None:
    plain = words and words[0] in AVERAGES and words[1:] in ([], ["avg"], ["average"])
    return words[0] if plain else None


def _metric_in(key: str, known: Catalogue) -> FigureName | None:
    words = words_of(key)
    for inner, outer in _trimmed(words):
        if metric := _lookup(inner, known):
            return FigureName(
                metric,
                one_split([SPLIT_OF[word] for word in outer if word in SPLIT_OF]),
                percent=bool(PERCENT.intersection(outer)),
                extra_words=sum(word not in SPLIT_OF for word in outer),
            )
    last = _LAST_WORD.search(key)
    if last and last[1].lower() in UNITS and (name := _metric_in(key[: last.start()], known)):
        return name if name.metric.range in ("0 and up", "any") else None
    return None


def _trimmed(words: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The words less ever more qualifiers at either end, and those qualifiers."""
    qualifiers = {*SPLIT_OF, *FILLERS, *PERCENT}
    inner, outer = words, list[str]()
    while inner:
        yield inner, outer
        # mean_test_f1 is the mean of folds, but mean_average_precision is a metric of its own.
        of_folds = inner[0] == "mean" and any(word in SPLIT_OF for word in [*inner[1:2], *outer])
        if inner[-1] in qualifiers or inner[-1] == "mean":
            inner, outer = inner[:-1], [*outer, inner[-1]]
        elif inner[0] in qualifiers or inner[0] == "neg" or of_folds:
            inner, outer = inner[1:], [*outer, inner[0]]
        else:
            return


def _lookup(words: list[str], known: Catalogue) -> Metric | None:
    name = re.sub(rf"({'|'.join(AVERAGES)})_avg", r"\1", "_".join(words))
    metric = known.lookup(name) or known.lookup(ALIASES.get(name, ""))
    # A metric that needs a config key is ours alone: somebody's `cost` is not `expected_cost`.
    return None if metric and metric.needs_key and name != metric.name else metric
