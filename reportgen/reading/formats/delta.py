"""A Delta table keeps the files that it has overwritten. Its log says which ones count."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from reportgen.errors import ReportgenError

LOG = "_delta_log/"
_COMMIT = re.compile(rf"{LOG}(\d{{20}})\.json")
_CHECKPOINT = re.compile(rf"{LOG}(\d{{20}})\.checkpoint(\.\d+\.\d+)?\.parquet")


def current_files(folder: str, names: Iterable[str], read: Callable[[str], bytes]) -> set[str]:
    """`names` are all the files in the folder, and `read` gives the bytes of one."""
    added: dict[str, Any] = {}
    renamed = False
    try:
        for actions in _versions(folder, list(names), read):
            # One commit may remove a file, and add it again with some rows marked as deleted.
            for removed in filter(None, (action.get("remove") for action in actions)):
                added.pop(unquote(removed["path"]), None)
            for action in actions:
                if file := action.get("add"):
                    added[unquote(file["path"])] = file
                if table := action.get("metaData"):
                    settings = dict(table.get("configuration") or ())
                    renamed = settings.get("delta.columnMapping.mode", "none") != "none"
    except (ValueError, KeyError, TypeError, AttributeError):
        raise _not_read(folder, "a log that is damaged") from None
    if renamed:
        raise _not_read(folder, "column mapping")
    if any(file.get("deletionVector") for file in added.values()):
        raise _not_read(folder, "deletion vectors")
    return set(added)


def _versions(folder: str, names: list[str], read: Callable[[str], bytes]) -> Iterator[list[Any]]:
    """The actions of the last checkpoint, then those of each commit since."""
    from pyarrow.parquet import ParquetFile

    commits = {int(found[1]): found[0] for found in map(_COMMIT.fullmatch, names) if found}
    checkpoints = defaultdict(list)
    for found in filter(None, map(_CHECKPOINT.fullmatch, names)):
        checkpoints[int(found[1])].append(found[0])
    start = max(checkpoints, default=-1)
    for name in checkpoints.get(start, ()):
        yield ParquetFile(pa.BufferReader(read(name))).read(["add", "metaData"]).to_pylist()
    for version in range(start + 1, max(commits, default=0) + 1):
        if version not in commits:
            raise _not_read(folder, f"a log that lacks version {version}")
        yield [json.loads(line) for line in read(commits[version]).splitlines() if line.strip()]


def _not_read(folder: str, feature: str) -> ReportgenError:
    return ReportgenError(
        f"{folder} is a Delta table with {feature}, so its files alone do not give its rows. "
        "Write the table out as plain Parquet."
    )
