"""A column that marks training, validation and test rows, which are never pooled in silence."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from reportgen.errors import NeedsSettings
from reportgen.reading.columns.column_names import folded
from reportgen.reading.shapes.model_table import ModelTable
from reportgen.reading.shapes.values import categories, coded, is_plain, with_counts
from reportgen.reading.shapes.views import with_note, without_columns
from reportgen.words import quote, quote_all

Split = Literal["training", "validation", "test", "ignored"]
_SPELLINGS: dict[Split, str] = {
    "training": "train training trn tr trainval trainvalid insample fit learn learning "
    "entrenamiento treino treinamento entrainement apprentissage",
    "validation": "val valid validation validate vali va dev devel development eval evaluation "
    "calibration calib cal tune tuning oof",
    # Public and Private are Kaggle's.
    "test": "test testing tst te holdout heldout outofsample oos oot public private prueba teste",
    "ignored": "ignored ignore unused excluded",
}
SPLITS = {word: split for split, words in _SPELLINGS.items() for word in words.split()}
# These say that a column marks splits, whatever it holds.
PLAIN_NAMES = re.compile(
    r"(data(set)?)?(split|subset|partition|set)(name|type|label|id)?|train(val(id)?)?(or)?test(split)?"
)
# These do where its values name two splits.
OTHER_NAMES = re.compile(
    r".*(split|set|partition|usage|phase|stage).*|(data|sample|row)?"
    r"(|type|kind|mode|source|role|part|group|fold|period|use|tag|segment|category|flag|status)"
)
_FLAG = re.compile(rf"(is|in)?({'|'.join(SPLITS)})(set|data|rows?|sample|split|flag|mask)?")
_SPELT_OUT = re.compile(r"(?i)train|trein|entren|test|prueba|hold.?out|\bval(idation)?\b")
_TRUE, _FALSE = {"1", "true", "yes", "y", "t"}, {"0", "false", "no", "n", "f"}
MOST_SPLITS = 50


def could_mark_splits(name: str) -> bool:
    key = folded(name)
    patterns = PLAIN_NAMES, OTHER_NAMES, _FLAG
    return bool(key) and any(pattern.fullmatch(key) for pattern in patterns)


def splits_of(name: str, labels: Iterable[str]) -> dict[str, Split | None]:
    """What each of a column's values marks, or nothing at all if this is no column of splits."""
    labels = list(labels)
    flag = _FLAG.fullmatch(folded(name))
    if flag and {label.lower() for label in labels} <= _TRUE | _FALSE:
        if not re.match("train|test|val|hold|held", flag[2]):
            return {}
        marked = SPLITS[flag[2]]
        other: Split = "test" if marked == "training" else "training"
        return {label: marked if label.lower() in _TRUE else other for label in labels}
    splits = {label: split_named(label) for label in labels}
    found = set(splits.values())
    if PLAIN_NAMES.fullmatch(folded(name)):
        return splits
    if not OTHER_NAMES.fullmatch(folded(name)):
        # Under any other name, `tr` and `te` could be languages, and `fit` a diagnosis.
        found = {split for label, split in splits.items() if _SPELT_OUT.search(label)}
    # A column of hospitals that are public or private has no splits, and nor has one of vehicles.
    telling = "training" in found and not found.isdisjoint({"test", "validation"})
    telling = telling or ("test" in found and len(found) > 1 and None not in splits.values())
    beside_folds = "fold" in folded(name) and "test" in map(str.casefold, labels)
    return splits if telling or beside_folds else {}


def picks_splits(name: str, values: list[str]) -> bool:
    """Whether a condition of `where` is one on the split."""
    return bool(_FLAG.fullmatch(folded(name))) or all(map(split_named, values))


def split_named(label: str) -> Split | None:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower())
    whole = re.sub("(set|data|split)$", "", "".join(words))
    found = {SPLITS[word] for word in words if word in SPLITS}
    return SPLITS.get(whole) or (found.pop() if len(found) == 1 else None)


def with_one_split(given: ModelTable, wanted: Split = "test") -> ModelTable:
    """Only the rows of the wanted split count or, if there are none, the other held-out ones."""
    table, free = given.table, given.free
    names = [n for n in table.names if could_mark_splits(n) and table.names.count(n) == 1]
    names = [name for name in names if name not in given.where and name not in table.read_as_floats]
    table.load(names)
    names = [name for name in names if is_plain(table, name)]
    for name in dict.fromkeys([*names, *categories(table, free)]):
        values = coded(table, name)
        counts = values.counts(given.kept)
        if len(counts) > MOST_SPLITS or not (splits := splits_of(name, counts)):
            continue
        if name in free and (chosen := _chosen(given, name, counts, splits, wanted)):
            given = _keeping(given, name, counts, splits, chosen).keeping(values.rows_of(chosen))
        elif note := pooling_note(name, counts, splits, name in free):
            given = replace(given, table=with_note(given.table, note))
        if name in free and any(splits.values()):
            given = replace(given, table=without_columns(given.table, [name]))
    return given


def _chosen(
    given: ModelTable,
    name: str,
    counts: dict[str, int],
    splits: dict[str, Split | None],
    wanted: Split,
) -> list[str]:
    """The values whose rows count, or none if all do."""
    found = set(splits.values())
    held_out = [split for split in (wanted, "test", "validation") if split in found]
    if len(found) == 1 or not (held_out or "training" in found):
        return []
    if not held_out:
        others = [label for label, split in splits.items() if split is None]
        if not others:
            return [label for label, split in splits.items() if split == "training"]
        raise _ask(given, name, counts, [max(others, key=counts.__getitem__)])
    chosen = [label for label, split in splits.items() if split == held_out[0]]
    # `test_easy` and `test_hard` are two test sets, but Kaggle's Public and Private are one.
    sets = {re.sub("public|private", "", folded(label)) for label in chosen}
    if len(sets) > 1 and not sets <= SPLITS.keys():
        raise _ask(given, name, counts, chosen[:1])
    # A column named `training` or `is_valid` could as well describe a person or a record.
    vague = folded(name) in SPLITS or folded(name) in ("isvalid", "invalid")
    if None in found or vague:
        raise _ask(given, name, counts, chosen)
    return chosen


def _ask(given: ModelTable, name: str, counts: dict[str, int], chosen: list[str]) -> NeedsSettings:
    return NeedsSettings(
        f"In {given.table.name}, {quote(name)} seems to mark training and test rows, but it is not "
        f"plain which to use: {with_counts(counts)}. To use several values, give `where` (or "
        "--where) each of them.",
        f"the test rows are those with {quote_all(chosen, 'or')}",
        {"where": {name: chosen}},
    )


def _keeping(
    given: ModelTable,
    name: str,
    counts: dict[str, int],
    splits: dict[str, Split | None],
    chosen: list[str],
) -> ModelTable:
    others = {label: rows for label, rows in counts.items() if label not in chosen}
    note = (
        f"Only the {splits[chosen[0]]} rows of {quote(name)} are used, not {with_counts(others)}."
    )
    return replace(given, table=with_note(given.table, note), where=given.where | {name: chosen})


def pooling_note(
    name: str, counts: dict[str, int], splits: dict[str, Split | None], free: bool = True
) -> str | None:
    """What a reader must know where all the rows count."""
    found = set(splits.values())
    if found == {"training"}:
        return f"Every row is a training row, by {quote(name)}, so the figures flatter the model."
    kaggle = all(re.match("public|private", folded(label)) for label in counts)
    if len(counts) < 2 or kaggle or not (free or "training" in found):
        return None
    return f"All values of {quote(name)} are pooled: {with_counts(counts)}."
