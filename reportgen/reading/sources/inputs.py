"""The files that a report reads, each opened once and listed with its hash."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from reportgen.config.schema import Config
from reportgen.config.yaml_text import Key
from reportgen.data import InputFile
from reportgen.errors import ReportgenError
from reportgen.reading.columns.column_names import known_names
from reportgen.reading.formats.readers import frame_table, open_table, sha256
from reportgen.reading.sources.git import Revision
from reportgen.reading.sources.lfs_dvc import refuse_pointers
from reportgen.reading.sources.paths import LocalFile, legible, only_file, short_names
from reportgen.reading.table import Table

# What the file system says of a file, or of each one in a folder.
Version = dict[Path, tuple[int, ...]]


class Inputs:
    """All of a report's test sets share it. Closing it removes what was fetched."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._files: dict[tuple[Path, Revision | None], LocalFile] = {}
        self._versions: dict[LocalFile, Version] = {}
        # By file or, for a frame, by its `id`.
        self._tables: dict[LocalFile | int, Table] = {}
        self._hashes: dict[LocalFile | int, Future[str]] = {}
        # With whether each holds reported figures, which are listed last.
        self._other_files: dict[LocalFile, bool] = {}
        self._runs: list[str] = []
        self._hasher, self._cleanup = ThreadPoolExecutor(1), ExitStack()
        every = [config.columns, *(model.columns for model in config.models)]
        self._known = known_names(name for columns in every for name in columns.names())

    def close(self) -> None:
        self._hasher.shutdown(wait=False, cancel_futures=True)
        self._cleanup.close()

    @cached_property
    def scratch(self) -> Path:
        """The folder for what is fetched from git and MLflow."""
        folder = TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True)
        return Path(self._cleanup.enter_context(folder))

    def file(self, pattern: Path, key: Key, revision: Revision | None) -> LocalFile:
        """The one file that the config names at this key. It is not listed until it is read."""
        path = only_file(self._config, pattern, key, revision)
        if (path, revision) not in self._files:
            if revision:
                # The copy keeps the file's name, whose suffix tells the format.
                copy = Path(mkdtemp(dir=self.scratch), path.name)
                revision.copy(path, copy)
                file = LocalFile(copy, f"{path}@{revision.name}")
            else:
                file = LocalFile(self._config.folder / path, str(path))
            refuse_pointers(file.location, file.name, revision is not None)
            self._files[path, revision] = file
            self._versions[file] = _version_of(file.location)
        return self._files[path, revision]

    def table(self, source: Any, key: Key, frame_name: str, revision: Revision | None) -> Table:
        """Of a path, a fetched file or a frame."""
        if not isinstance(source, Path | LocalFile):
            if id(source) not in self._tables:
                self._tables[id(source)] = frame_table(source, frame_name)
            return self._tables[id(source)]
        file = self.file(source, key, revision) if isinstance(source, Path) else source
        if file not in self._tables:
            self._tables[file] = open_table(
                file.location, file.name, self._config.encoding, self._known, self.first_table
            )
            self._hashes[file] = self._hasher.submit(sha256, file.location)
        return self._tables[file]

    @property
    def first_table(self) -> Table | None:
        return next(iter(self._tables.values()), None)

    def list_file(self, file: LocalFile, of_figures: bool = False) -> None:
        """One that was read, but not through `table`."""
        if file not in self._versions:
            self._files.setdefault((Path(file.name), None), file)
        self._other_files[file] = of_figures

    def list_run(self, name: str) -> None:
        """An MLflow run of which no file was read."""
        self._runs.append(name)

    def public_names(self) -> dict[str, str]:
        """Reports get passed around, so they name no folder above the files they used."""
        paths = [path for path, _ in self._files]
        absolute = list(dict.fromkeys(path for path in paths if path.is_absolute()))
        names = {path: path.as_posix() for path in paths}
        folders = short_names([path.parent / "_" for path in absolute])
        distinct = len({path.name for path in absolute}) == len(absolute)
        for path, folder in zip(absolute, folders, strict=True):
            shown = path.parent.name if folder.startswith(path.anchor) else folder
            names[path] = path.name if distinct else f"{shown}/{path.name}"
        return {
            file.name: legible(names[path]) + file.name.removeprefix(str(path))
            for (path, _), file in self._files.items()
        }

    def listed(self) -> tuple[InputFile, ...]:
        """A file is read in several passes and hashed in another, so none may have changed."""
        names = self.public_names()
        hashes = {source: digest.result() for source, digest in self._hashes.items()}
        tables = [
            InputFile(names.get(table.name, table.name), hashes.get(source), table.rows)
            for source, table in self._tables.items()
            if source != id(table)  # It was made from files that are listed already.
        ]
        others = [
            InputFile(names[file.name], sha256(file.location), None)
            for file in sorted(self._other_files, key=self._other_files.__getitem__)
            if file not in self._tables
        ]
        for file, version in self._versions.items():
            if _version_of(file.location) != version:
                raise ReportgenError(
                    f"{file.name} changed while it was being read. Run this again once it is "
                    "fully written."
                )
        return (*tables, *others, *(InputFile(name, None, None) for name in self._runs))


def _version_of(path: Path) -> Version:
    version: Version = {}
    with suppress(OSError):  # Whoever reads it says why it cannot be read.
        for file in filter(Path.is_file, path.rglob("*") if path.is_dir() else [path]):
            state = file.stat()
            version[file] = (state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
    return version
