"""Files that a shell listed as text, so that v10 came before v2."""

import re
from itertools import groupby

from reportgen.commands.credentials import without_credentials


def as_counted(files: list[str]) -> list[str]:
    """Neighbours that differ only in their numbers are sorted by them, if a shell ordered them."""
    ordered = []
    for _, group in groupby(files, key=lambda file: re.sub(r"\d+", "0", file)):
        alike = list(group)
        # Most locales sort without punctuation.
        listings = sorted(alike), sorted(alike, key=lambda file: re.sub(r"[\W_]", "", file))
        # In lr0.05 and lr0.1 the digits after the point are no count.
        fractions = any(re.search(r"(?<![\dv.])0\.\d", file) for file in alike)
        ordered += sorted(alike, key=_numbers) if alike in listings and not fractions else alike
    return ordered


def _numbers(file: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", file)))


def order_warning(files: list[str]) -> str | None:
    files = without_credentials(files)
    counted = as_counted(files)
    if counted == files:
        return None
    early, late = next(pair for pair in zip(files, counted, strict=True) if pair[0] != pair[1])
    return (
        f"{early} is listed before {late}, as a shell sorts them. The order is kept, so the "
        f"baseline is {files[0]} and the last model is {files[-1]}. To sort them by number, put "
        "quotes around the pattern."
    )
