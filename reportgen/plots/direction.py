"""Right-to-left names, set apart so that they reorder neither each other nor a sentence."""

import re
from collections.abc import Iterable

# Unicode's right-to-left blocks.
_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_LETTER = re.compile(f"[{_LETTERS}]")
# Words, with what joins them within a name.
_PHRASE = f"[{_LETTERS}]+(?:[ _./'\"\u200c\u200d…-]{{1,3}}[{_LETTERS}]+)*"
ISOLATE, END_ISOLATE, LEFT_TO_RIGHT = "\u2068", "\u2069", "\u200e"


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_LETTER.search(text))


def isolated(name: str) -> str:
    """It takes the direction of its first letter, and is a left-to-right word to its neighbours.

    The outer marks keep that so in the PDF, where a line may start within the name.
    """
    if not has_right_to_left(name):
        return name
    return f"{LEFT_TO_RIGHT}{ISOLATE}{name}{END_ISOLATE}{LEFT_TO_RIGHT}"


def as_label(text: str) -> str:
    """A plot's label is taken for one name, apart from an arrow at either end."""
    return re.sub("[^←→ ](?:.*[^←→ ])?", lambda found: isolated(found[0]), text)


def with_names_isolated(text: str, names: Iterable[str]) -> str:
    """Each of these names as a whole; failing that, what is in quotes, or each phrase."""
    present = sorted((name for name in names if name in text), key=len, reverse=True)
    # A name does not start or end within a right-to-left word.
    known = (f"(?<![{_LETTERS}]){re.escape(name)}(?![{_LETTERS}])" for name in present)
    pattern = "|".join([*known, "(?<=“)[^“”]+(?=”)", _PHRASE])
    return re.sub(pattern, lambda found: isolated(found[0]), text)
