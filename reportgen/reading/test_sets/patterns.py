"""Paths in which {test_set} stands for each test set's name."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from reportgen.config.test_sets import PLACEHOLDER

_TOKEN = re.compile(rf"({re.escape(PLACEHOLDER)}|\*|\?|\[[^\]]+\])")


def is_pattern(source: Any) -> bool:
    return isinstance(source, Path) and PLACEHOLDER in str(source)


def as_glob(source: Any) -> Any:
    if not is_pattern(source):
        return source
    return Path(*(re.sub(r"\**\{test_set\}\**", "*", part) for part in source.parts))


def without_placeholder(pattern: Path) -> Path:
    """What the pattern says of the model, to name it by."""
    gone = rf"[\W_]*{re.escape(PLACEHOLDER)}(?:[-_]?\*)?"
    parts = (re.sub(gone, "", part).lstrip("-_") if "{" in part else part for part in pattern.parts)
    kept = [part for part in parts if not re.fullmatch(r"(\.\w+)*", part) or part == ".."]
    named = bool(kept) and Path(kept[-1]).suffix == pattern.suffix
    return Path(*kept) if named else Path(*kept[:-1], f"{''.join(kept[-1:]) or 'model'}.csv")


def _regex(pattern: Path, names: Iterable[str]) -> re.Pattern[str]:
    """A group for each part of the path that holds the name, and one for the name."""
    # The longest first, so that en_gb is not taken for en.
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "[^/]+"
    wildcards = {"*": "[^/]*?", "?": "[^/]"}
    text = ""
    for place, part in enumerate(pattern.as_posix().split("/")):
        own = ""
        for odd, token in enumerate(_TOKEN.split(part)):
            if token == PLACEHOLDER:
                own += "(?P=name)" if "<name>" in text + own else f"(?P<name>{choices})"
            else:
                own += wildcards.get(token, ".") if odd % 2 else re.escape(token)
        own = f"(?P<part{place}>{own})" if PLACEHOLDER in part else own
        text += "(?:.*/)?" if part == "**" else f"{own}/"
    return re.compile(text.removesuffix("/"), re.DOTALL)


def by_test_set(pattern: Path, files: list[Path], names: Iterable[str]) -> dict[str, list[Path]]:
    """Without `names`, each is whatever stands in the placeholder's place."""
    found, regex = defaultdict(list), _regex(pattern, names)
    for file in files:
        if match := regex.fullmatch(file.as_posix()):
            found[match["name"]].append(file)
    return dict(found)


def one_pattern_a_model(pattern: Path, files: list[Path], names: Iterable[str]) -> list[Path]:
    """A wildcard beside the name may stand for a date or a score, unless it parts several files."""
    regex, parts = _regex(pattern, names), pattern.as_posix().split("/")
    matches = list(filter(None, (regex.fullmatch(file.as_posix()) for file in files)))

    def with_wildcards(match: re.Match[str]) -> str:
        text, end = "", 0
        for group in (group for group in regex.groupindex if group != "name"):
            text += glob.escape(match.string[end : match.start(group)]) + parts[int(group[4:])]
            end = match.end(group)
        return text + glob.escape(match.string[end:])

    def without_wildcards(match: re.Match[str]) -> str:
        before, after = match.string[: match.start("name")], match.string[match.end("name") :]
        after = glob.escape(after)
        if str(pattern).count(PLACEHOLDER) > 1:
            after = after.replace(match["name"], PLACEHOLDER)
        return glob.escape(before) + PLACEHOLDER + after

    distinct = len({(with_wildcards(match), match["name"]) for match in matches}) == len(matches)
    patterns = map(with_wildcards if distinct else without_wildcards, matches)
    return list(map(Path, dict.fromkeys(patterns)))
