"""The sizes past which input is refused. Each is checked before the work that it would cause."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.words import quote

# In characters.
LONGEST_LINE = 50_000_000
LONGEST_NAME = 1000
MOST_COLUMNS = 1_000_000
# Each run of a sweep is a model.
MOST_MODELS = 1000
MOST_SEEDS = 1000
# In bytes. Real results shrink far less than a hundredfold, so a large archive may pass the first.
MOST_UNPACKED, MOST_TIMES_PACKED = 500_000_000, 100
# Of a config or a file of figures: its bytes, and how deeply its lists and maps are nested.
MOST_BYTES, MOST_DEPTH = 1_000_000, 50
# A reported or logged value past this is taken for infinite, since its square would be.
LARGEST_FIGURE = 1e150


def check_names(names: Iterable[str], kind: str, where: str = "") -> None:
    """`kind` is what they name, such as "column", and `where` the file that holds them."""
    if len(longest := max(names, key=len, default="")) > LONGEST_NAME:
        raise ReportgenError(
            f"{where}{where and ': '}{quote(longest)} has {len(longest):,} characters, more than "
            f"the limit of {LONGEST_NAME:,} for the name of a {kind}. Shorten it."
        )


def check_depth(document: Any, where: str) -> None:
    """Of lists and maps, which the code that reads them follows by recursion."""
    level = [document]
    for _ in range(MOST_DEPTH + 1):
        maps = (own.values() for own in level if isinstance(own, dict))
        lists = (own for own in level if isinstance(own, list))
        if not (level := list(chain(*maps, *lists))):
            return
    raise too_deep(where)


def too_deep(where: str) -> ReportgenError:
    return ReportgenError(f"{where} is nested too deeply. Save a flatter file.")


def check_column_count(count: int, where: str) -> None:
    if count > MOST_COLUMNS:
        raise ReportgenError(
            f"{where} has more than the limit of {MOST_COLUMNS:,} columns. Save one prediction a "
            "row, with only the columns that are needed."
        )


def check_run_count(count: int, where: str) -> None:
    if count > MOST_MODELS:
        raise ReportgenError(
            f"{where} holds {count:,} models or runs, more than the limit of {MOST_MODELS:,}. "
            "Keep a shortlist, or pick one with `where` (or --where)."
        )


def check_seed_count(count: int, where: str) -> None:
    if count > MOST_SEEDS:
        raise ReportgenError(
            f"{where} has {count:,} seeds, more than the limit of {MOST_SEEDS:,} for a model. "
            "Keep fewer."
        )


def check_unpacked_size(unpacked: int, packed: int, where: str) -> None:
    if unpacked > max(MOST_UNPACKED, MOST_TIMES_PACKED * packed):
        raise ReportgenError(
            f"{where} unpacks to more than the limit of {MOST_UNPACKED / 1e6:g} MB or "
            f"{MOST_TIMES_PACKED} times its own size. Check that it is the right file and, if so, "
            "give its results uncompressed."
        )
