"""Whether the input is plainly too large for memory, which is better said than found out."""

import glob
import os
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from reportgen.config.fields import expand_home
from reportgen.config.schema import Config
from reportgen.errors import ReportgenError

# A little under what evaluating in memory was measured to take, so that what fits is not refused.
BYTES_A_TEST_ROW, BYTES_A_LABEL, BYTES_A_FRACTION = 24, 3, 18
BYTES_READ = 2**16
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
INSTALL = (
    "Install the extra from a clone with `pip install '.[dask]'` or, from a git URL, with "
    "`pip install 'reportgen[dask] @ git+URL'`."
)
REMEDY = (
    "Save each model’s predictions as Parquet and set `scheduler: local` in the config, to have "
    f"them tallied in parts. {INSTALL}"
)


def out_of_memory() -> ReportgenError:
    return ReportgenError(f"The input is too large for this machine’s memory. {REMEDY}")


def check_fits(config: Config) -> None:
    """Linux ends a process that outgrows memory without a word, so this looks first."""
    patterns = [m.file for m in config.models if isinstance(m.file, Path) and not m.revision]
    paths = {
        config.folder / match
        for pattern in patterns
        for match in glob.glob(str(expand_home(pattern)), root_dir=config.folder, recursive=True)
    }
    sizes, memory = [_size_of(path) for path in paths], memory_size()
    rows = [count for count, _ in sizes]
    needed = BYTES_A_TEST_ROW * max(rows, default=0) + sum(
        count * (BYTES_A_FRACTION if fractions else BYTES_A_LABEL) for count, fractions in sizes
    )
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


def _size_of(path: Path) -> tuple[int, bool]:
    """Its rows, or 0 where that cannot be told quickly, and whether it holds fractions."""
    with suppress(OSError, pa.ArrowException):
        if path.is_dir():
            parts = [_size_of(part) for part in path.rglob("[!._]*.parquet")]
            return sum(rows for rows, _ in parts), any(fractions for _, fractions in parts)
        if path.suffix.lower() in (".parquet", ".pq"):
            from pyarrow.parquet import read_metadata

            with path.open("rb") as stream:
                metadata = read_metadata(stream)
            types = {column.physical_type for column in metadata.schema}
            return int(metadata.num_rows), bool(types & {"FLOAT", "DOUBLE"})
        if path.suffix.lower() in (".csv", ".tsv", ".jsonl") and path.is_file():
            with path.open("rb") as stream:
                start = stream.read(BYTES_READ)
            return path.stat().st_size * start.count(b"\n") // max(len(start), 1), b"0." in start
    return 0, False
