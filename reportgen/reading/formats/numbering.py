"""What a folder's own names tell of a lost part, where no other model shows the loss."""

import re
from itertools import groupby
from operator import attrgetter
from pathlib import PurePosixPath

from reportgen.errors import ReportgenError
from reportgen.words import join, quote_all

NUMBERED = re.compile(r"_?part[-._]?(\d+)(?![\da-f])")
# Dask's and Spark's names, which count from 0.
FROM_ZERO = re.compile(r"part\.\d+\.parquet|part-\d{5}-")
ONE_OF = re.compile(r"([^._].*?)(\d+)-of-(\d+)")
# Numbers far beyond the count of parts are dates or ids.
SPARSEST = 10
PARENT = attrgetter("parent")


def check_listed(folder: str, names: list[str], listed: set[str], lister: str) -> None:
    """`listed` is what the folder's own record, the `lister`, says it holds."""
    if lost := sorted(listed - {"", *names}):
        raise ReportgenError(
            f"{folder} lacks {quote_all(lost)}, which its {lister} lists. Restore what is "
            "lost, or write the folder again."
        )


def check_none_lost(folder: str, names: list[str]) -> None:
    _check_totals(folder, names)
    paths = list(map(PurePosixPath, names))
    file_names = [path.name for path in paths]
    _check_gaps(folder, file_names, first=0 if any(map(FROM_ZERO.match, file_names)) else 1)
    # PyArrow counts from 0 in each folder, where the others count through all of them.
    if file_names.count("part-0.parquet") > 1:
        for inner, inside in groupby(sorted(paths, key=PARENT), PARENT):
            _check_gaps(f"{folder}/{inner}", [path.name for path in inside], first=0)


def _check_totals(folder: str, names: list[str]) -> None:
    series: dict[tuple[str, int], set[int]] = {}
    for match in filter(None, map(ONE_OF.match, names)):
        series.setdefault((match[1], int(match[3])), set()).add(int(match[2]))
    for (_, total), numbers in series.items():
        if len(numbers) < total:
            raise ReportgenError(
                f"{folder} has {len(numbers):,} of the {total:,} parts that their names promise. "
                "Restore what is lost."
            )


def _check_gaps(folder: str, names: list[str], first: int) -> None:
    numbers = {int(match[1]) for match in map(NUMBERED.match, names) if match}
    if not numbers or max(numbers) > SPARSEST * len(numbers):
        return
    if gaps := sorted(set(range(first, max(numbers))) - numbers):
        raise ReportgenError(
            f"{folder} has parts numbered up to {max(numbers)}, but not "
            f"{join(map(str, gaps), 'or')}. Restore what is lost or, for a part that had no rows "
            f"and was never written, add an empty file named like _part-{gaps[0]}."
        )
