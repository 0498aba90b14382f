"""A file is read in several passes and hashed in another, so it must not change meanwhile."""

from contextlib import suppress
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.reading.sources.paths import LocalFile

Version = dict[Path, tuple[int, ...]]


def version_of(path: Path) -> Version:
    """What the file system says of a file, or of each one in a folder."""
    version: Version = {}
    with suppress(OSError):  # Whoever reads it says why it cannot be read.
        for file in filter(Path.is_file, path.rglob("*") if path.is_dir() else [path]):
            state = file.stat()
            version[file] = (state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
    return version


def check_unchanged(file: LocalFile, earlier: Version) -> None:
    if version_of(file.location) != earlier:
        raise ReportgenError(
            f"{file.name} changed while it was being read. Run this again once it is fully written."
        )
