"""What a word within a column's name says of its role, as in actual_price or Prob_SVM."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Columns that are made from a prediction, or say something about it.
DERIVED = _set(
    "residual residuals resid error errors err diff difference delta correct incorrect wrong match "
    "lower upper lo hi std stdev sd se ci interval rank ms latency timestamp threshold"
)
_CONFIDENCE = _set("confidence confidences conf certainty")
_PROBABILITY = _set("prob probs proba probas probability probabilities")
_PREDICTED = _set(
    "pred preds predicted prediction predictions predict forecast forecasts forecasted yhat ypred "
    "hat oof"
)
_ACTUAL = _set("actual actuals true truth observed gt ytrue")
# These are often part of a feature's name too: real_estate, target_group, credit_score.
_VAGUELY_ACTUAL = _set("real target label gold measured obs")
_VAGUELY_SCORE = _set("score scores logit logits risk likelihood propensity")
# actual_last_week is a feature.
_EARLIER = _set("last prev previous prior lag lagged yesterday")
# They say how the value is written, not what it is the value of.
_FILLERS = _set("y label labels class value values idx index id name ground")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")


class Marked(NamedTuple):
    """A role, and the name's other words: the target's name, a model's or a class's."""

    role: str | None
    subject: tuple[str, ...]
    # Whether a feature might well have this name.
    vague: bool = False


def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(name))


def is_derived(name: str) -> bool:
    return not DERIVED.isdisjoint(words_of(name))


def says_actual(name: str) -> bool:
    return not _ACTUAL.isdisjoint(words_of(name))


def families(names: Iterable[str]) -> list[list[str]]:
    """The names that start with one word, or end with one."""
    alike = defaultdict(list)
    for name in filter(words_of, names):
        for end in (0, -1):
            alike[end, words_of(name)[end]].append(name)
    return [family for family in alike.values() if len(family) > 1]


def twins(names: Iterable[str]) -> list[tuple[str, str]]:
    """Actual and predicted columns that differ in that word alone, as true_rank and pred_rank."""
    by_rest: dict[tuple[str, tuple[str, ...]], str] = {}
    for name in names:
        words = words_of(name)
        for role, marking in ("actual", _ACTUAL | {"correct"}), ("predicted", _PREDICTED):
            rest = tuple(word for word in words if word not in marking)
            if 0 < len(rest) == len(words) - 1:
                by_rest[role, rest] = name
    return [
        (name, by_rest["predicted", rest])
        for (role, rest), name in by_rest.items()
        if role == "actual" and ("predicted", rest) in by_rest
    ]


@cache
def marks(name: str) -> Marked:
    words = words_of(name)

    def marked(role: str | None, *marking: frozenset[str], vague: bool = False) -> Marked:
        others = (word for word in words if word not in _FILLERS.union(*marking))
        return Marked(role, tuple(others), vague)

    def has(marking: frozenset[str]) -> bool:
        return not marking.isdisjoint(words)

    if is_derived(name) or (has(_ACTUAL) and has(_PREDICTED | _EARLIER)):
        return marked(None)
    if has(_CONFIDENCE) or (has(_PROBABILITY) and has(_set("max top top1"))):
        return marked("confidence", _CONFIDENCE, _PROBABILITY, _PREDICTED, _VAGUELY_SCORE)
    if has(_PROBABILITY):
        return marked("score", _PROBABILITY, _PREDICTED, _VAGUELY_SCORE)
    if has(_PREDICTED):
        return marked("predicted", _PREDICTED, _set("target"))
    if has(_ACTUAL):
        return marked("actual", _ACTUAL, _set("target"))
    if words[:1] == ("p",) and not "".join(words[1:]).startswith("val"):
        return marked("score", _set("p"), vague=True)
    if has(_VAGUELY_SCORE):
        return marked("score", _VAGUELY_SCORE, vague=True)
    if has(_VAGUELY_ACTUAL):
        return marked("actual", _VAGUELY_ACTUAL, vague=True)
    return marked(None)
