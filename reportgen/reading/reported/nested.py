"""Figures in maps of any depth, whose keys name the model, the split and the metric."""

import re
from collections import defaultdict
from os.path import commonprefix
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.metrics.catalogue import Catalogue
from reportgen.reading.formats.metrics_file import as_text
from reportgen.reading.reported.figures import Entry, Reported, models_from
from reportgen.reading.reported.names import FILLERS, SETTINGS, read_name, split_named, words_of
from reportgen.words import quote_all

Keys = tuple[str, ...]
# Its value says which rows the figures beside it are of.
SPLIT_KEYS = ("split", "subset", "set", "dataset", "partition", "phase")
# The parts of one model's results, which are not models.
PART = re.compile(
    r"(fold|split|epoch|step|seed|class|label|threshold|iter(ation)?)e?s?[\W_]*[\d.]*", re.I
)


def leaves(data: dict[Any, Any], outer: Keys = ()) -> list[tuple[Keys, str]]:
    found = []
    for key, value in data.items():
        keys = (*outer, str(key))
        found += leaves(value, keys) if isinstance(value, dict) else [(keys, as_text(value))]
    return found


def from_keys(
    file: str, values: list[tuple[Keys, str]], known: Catalogue, decimal_comma: bool = False
) -> list[Reported]:
    """A model for each key that is neither a metric nor a split; none if there is no metric."""
    by_owner: dict[Keys, list[Entry]] = defaultdict(list)
    others = []
    stated = {keys[:-1]: split_named(text) for keys, text in values if keys[-1] in SPLIT_KEYS}
    for keys, text in values:
        if (name := read_name(keys, known)) and text.lower() not in ("true", "false"):
            for depth in reversed(range(len(keys))):
                name = name.within(stated.get(keys[:depth]))
            by_owner[name.owner].append(Entry(".".join(keys), name, text))
        else:
            others.append((keys, text))
    if len(by_owner) > 1 and all(e.name.split == "training" for e in by_owner.get((), ())):
        by_owner.pop((), None)
    # What lies within a model's own figures is a breakdown of them, such as by class.
    owners = [o for o in by_owner if not any(o[:depth] in by_owner for depth in range(len(o)))]
    if parts := ["/".join(owner) for owner in owners if any(map(_is_part, owner))]:
        raise ReportgenError(
            f"{file} has figures for {quote_all(parts)}, and none for a model as a whole. Give "
            "the overall figures, or the predictions."
        )
    if not owners:
        return []
    shared = len(commonprefix(owners))  # noqa: RUF071 (these are keys, not a path)
    names = {owner: "/".join(owner[shared:]) for owner in owners}
    entries = {names[owner]: by_owner[owner] for owner in owners}
    params = {names[owner]: _settings(owner, others) for owner in owners if owner}
    return models_from(file, entries, params, decimal_comma)


def _is_part(key: str) -> bool:
    return bool(PART.fullmatch(re.sub(r"(?i)^(per|by)[\W_]", "", key)))


def _settings(owner: Keys, values: list[tuple[Keys, str]]) -> dict[str, str]:
    """What the model has under a key such as `params`."""
    found = {}
    for keys, text in values:
        for place, key in enumerate(keys[:-1]):
            above = tuple(k for k in keys[:place] if not FILLERS.issuperset(words_of(k)))
            if above == owner and SETTINGS.intersection(words_of(key)[-1:]):
                found[".".join(keys[place + 1 :])] = text
    return found
