"""Whether the input is plainly too large for memory, which is better said than found out."""

import glob
import os
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError

# The least that evaluating in memory takes, so that nothing that would fit is refused.
BYTES_A_TEST_ROW, BYTES_A_PREDICTION = 24, 4
BYTES_READ = 2**16
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
REMEDY = (
    "Save each model’s predictions as Parquet, install the extra (pip install 'reportgen[dask]') "
    "and set `scheduler: local` in the config, to have them tallied in parts."
)


def out_of_memory() -> ReportgenError:
    return ReportgenError(f"The input is too large for this machine’s memory. {REMEDY}")


def check_fits(config: Config) -> None:
    """Linux ends a process that outgrows memory without a word, so this looks first."""
    patterns = [m.file for m in config.models if isinstance(m.file, Path) and not m.revision]
    paths = {
        config.folder / match
        for pattern in patterns
        for match in glob.glob(str(pattern.expanduser()), root_dir=config.folder, recursive=True)
    }
    rows, memory = [_rows_in(path) for path in paths], memory_size()
    needed = BYTES_A_TEST_ROW * max(rows, default=0) + BYTES_A_PREDICTION * sum(rows)
    if memory and needed > memory:
        raise ReportgenError(
            f"About {sum(rows):,} predictions are too many for this machine’s "
            f"{memory / 1e9:.3g} GB of memory. {REMEDY}"
        )


def memory_size() -> int | None:
    limits = []
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with suppress(ValueError, OSError):
        limits.append(int(CONTAINER_LIMIT.read_text()))
    return min(limits, default=None)


def _rows_in(path: Path) -> int:
    """0 where it cannot be told quickly. Reading will explain any fault."""
    with suppress(OSError, pa.ArrowException):
        if path.is_dir():
            return sum(map(_rows_in, path.rglob("[!._]*.parquet")))
        if path.suffix.lower() in (".parquet", ".pq"):
            from pyarrow.parquet import read_metadata

            return int(read_metadata(path).num_rows)
        if path.suffix.lower() in (".csv", ".tsv", ".jsonl") and path.is_file():
            with path.open("rb") as stream:
                start = stream.read(BYTES_READ)
            return path.stat().st_size * start.count(b"\n") // max(len(start), 1)
    return 0
