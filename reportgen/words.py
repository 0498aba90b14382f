"""Numbers and lists as they read in a sentence or a table."""

import difflib
import math
import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_FLOOR, Decimal

FORMATS = ("html", "pdf", "json", "md")
MINUS = "−"
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# A label that is no word for its class.
_CODE = re.compile(r"[-+]?[\d.]+|true|false|yes|no|[tfyn]|positive|negative", re.IGNORECASE)


def printable(text: str) -> str:
    """Spell out control characters, which could steer a terminal or break an SVG."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def quote(text: object) -> str:
    shown = printable(str(text))
    return f"“{shown if len(shown) <= 80 else shown[:79] + '…'}”"


def join(items: Iterable[str], last: str = "and", most: int = 6) -> str:
    listed = list(items)
    if len(listed) > most:
        listed = [*listed[: most - 1], f"{len(listed) - most + 1:,} more"]
    if len(listed) < 2:
        return "".join(listed)
    return f"{', '.join(listed[:-1])} {last} {listed[-1]}"


def quote_all(items: Iterable[object], last: str = "and", most: int = 8) -> str:
    return join(map(quote, items), last, most)


def did_you_mean(given: str, valid: Iterable[str]) -> str:
    """A sentence with the nearest valid spelling or, if none is near, the choices."""
    by_folded = {choice.casefold(): choice for choice in valid}
    nearest = difflib.get_close_matches(given.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {quote(by_folded[nearest[0]])}?"
    return f"Choose from {quote_all(by_folded.values(), 'or', most=30)}."


def whole(count: float) -> str:
    return f"{round(count):,}"


def counted(count: float, one: str, many: str = "") -> str:
    return f"{whole(count)} {one if round(count) == 1 else many or one + 's'}"


def of_class(label: str, noun: str, positive: bool | None = None) -> str:
    """Rows of a class, to follow a count and be read aloud: “fraud” claims, or positive claims.

    `positive` says which of two classes it is.
    """
    if not _CODE.fullmatch(label):
        return f"{quote(label)} {noun}"
    if positive is None:
        return f"{noun} of class {printable(label)}"
    return f"{'positive' if positive else 'negative'} {noun}"


def agree(subjects: Sequence[object], one: str, many: str) -> str:
    return one if len(subjects) == 1 else many


def percent(share: float) -> str:
    """One decimal, or as many as it takes not to round to 0% or 100%."""
    gap = min(share, 1 - share)
    places = max(1, -math.floor(math.log10(gap * 100))) if gap > 1e-12 else 0
    return f"{share * 100:.{places}f}%"


def level(confidence: float) -> str:
    return f"{confidence * 100:g}%"


def decimals_for(width: float) -> int:
    """Decimal places that show two digits of a width. Negative means tens, hundreds..."""
    return 1 - math.floor(math.log10(width)) if 0 < width < math.inf else 3


def number(value: float, decimals: int | None = None, sign: bool = False) -> str:
    """A number to the given decimal places, or to three significant digits."""
    if decimals is None:
        decimals = max(0, decimals_for(abs(value)) + 1) if value else 0
    if not round(value, decimals):
        value = 0.0
    plus = "+" if sign and value else ""
    if value and (abs(value) >= 1e12 or (decimals > 6 and abs(value) < 1e-4)):
        digits = math.floor(math.log10(abs(value))) + decimals
        digits = min(max(digits, 1), 6 if decimals else 2)
        mantissa, exponent = f"{value:{plus}.{digits}e}".split("e")
        text = f"{mantissa}e{int(exponent)}"
    elif decimals > 6 and not value:
        text = "0"
    else:
        text = f"{round(value, decimals):{plus},.{max(decimals, 0)}f}"
    return text.replace("-", MINUS)


def setting_digits(value: float, usual: int) -> int:
    """Significant digits for a parameter: all of a short or whole number, else at least `usual`.

    A fraction never rounds to a whole number, since a decay of 0.9999 is not one of 1.
    """
    if value % 1 == 0 or float(f"{value:.6g}") == value:
        return 10
    return next((digits for digits in range(usual, 10) if float(f"{value:.{digits}g}") % 1), 10)


def threshold_text(threshold: float, next_lower_score: float) -> str:
    """The shortest number, of four digits or more, that flags the same rows as the threshold."""
    exact = Decimal(repr(threshold))
    for digits in range(4, 17):
        step = Decimal(1).scaleb(exact.adjusted() - digits + 1)
        shortened = float(exact.quantize(step, ROUND_FLOOR))
        if shortened > next_lower_score:
            return repr(shortened).removesuffix(".0")
    return repr(threshold)
