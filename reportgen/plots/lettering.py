"""Labels that fit. Text stays text in the SVG, so its width is estimated, on the wide side."""

import unicodedata
from collections.abc import Sequence
from itertools import takewhile

from reportgen.words import MINUS, printable

SUFFIXES = ((1e9, "B"), (1e6, "M"), (1e3, "k"))


def _em(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if ord(character) > 0x1F000 or ord(character) < 0x2E80 else 1
    if character in "MWmw@%…—ЖШЩЮМФжшщюмф":
        return 0.98
    if character in "ijl.,:;'|! ":
        return 0.3
    return 0.74 if character.isupper() else 0.58


def text_width(text: str, size: float) -> float:
    return max(sum(map(_em, line)) for line in text.split("\n")) * size


def _elided(text: str, room: float, size: float) -> str:
    """Cut from the middle, since labels tend to differ at their ends."""
    shown, kept = text, len(text)
    # No letter is as narrow as a point, but accents have no width at all.
    while kept > 1 and (len(shown) > room or text_width(shown, size) > room):
        kept = min(kept - 1, int(room))
        shown = f"{text[: kept // 2]}…{text[kept // 2 - kept :]}"
    return shown


def _shared_start(labels: list[str]) -> int:
    columns = zip(*labels, strict=False)
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, columns)))


def shortened(labels: Sequence[str], room: float, size: float) -> list[str]:
    """Each within `room` points, and still distinct where the originals are."""
    whole = [printable(label) for label in labels]
    short = [_elided(label, room, size) for label in whole]
    if len(set(short)) < len(set(whole)):
        start = _shared_start(whole)
        end = _shared_start([label[start:][::-1] for label in whole])
        middles = (label[start : len(label) - end] for label in whole)
        short = [_elided(f"{'…' * bool(start)}{m}{'…' * bool(end)}", room, size) for m in middles]
    if len(set(short)) < len(set(whole)):
        room -= 2 * size
        short = [f"{place}. {_elided(label, room, size)}" for place, label in enumerate(whole, 1)]
    return short


def wrapped(labels: Sequence[str], room: float, size: float) -> list[str]:
    """On two lines where the end of a word allows it, and otherwise shortened."""
    lines = []
    for label, short in zip(map(printable, labels), shortened(labels, room, size), strict=True):
        first_line = label[:-1] if len(label) <= 2 * room else ""
        ends = (at for at, letter in enumerate(first_line, 1) if letter in " -_/")
        splits = ((label[:at].rstrip(), label[at:]) for at in ends)
        fitting = [pair for pair in splits if all(text_width(half, size) <= room for half in pair)]
        lines.append("\n".join(fitting[-1]) if fitting and short != label else short)
    return lines


def tick_text(value: float, largest: float) -> str:
    """One unit for a whole axis, chosen by its largest tick."""
    if not value:
        return "0"
    if 1e4 <= largest < 1e12:
        scale, suffix = next(pair for pair in SUFFIXES if largest >= pair[0])
        text = f"{value / scale:.11g}{suffix}"
    elif largest < 1e-3 or largest >= 1e12:
        mantissa, exponent = f"{value:.10e}".split("e")
        text = f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"
    else:
        text = f"{value:.12f}".rstrip("0").rstrip(".")
    return text.replace("-", MINUS)
