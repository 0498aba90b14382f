"""Files written whole or not at all, never over an input, and never beside another report's."""

import contextlib
import glob
import hashlib
import os
import sys
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from itertools import product
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.errors import ReportgenError
from reportgen.evaluation.results import Evaluation
from reportgen.reading.formats.folders import would_spoil
from reportgen.reading.sources.paths import input_folders
from reportgen.rendering.document import Document
from reportgen.rendering.formats.stamp import stamp, stamp_in
from reportgen.words import FORMATS

SECONDS_TO_WAIT_FOR_FOLDER = 5
_WRITING = threading.Lock()


def save_file(document: Document, path: Path, content: bytes) -> None:
    _check(document.presenter.evaluation, [path])
    with _writing(path.parent, [path]):
        _replace({path: content}, outdated=[])


def save_report(document: Document, folder: Path, contents: Mapping[Path, bytes]) -> list[Path]:
    """Write some formats, and remove the others if they are of another report.

    Returns the files that have a report's name and are kept, since reportgen cannot tell that it
    wrote them.
    """
    evaluation, own = document.presenter.evaluation, stamp(document.json)
    paths = [folder / f"report.{suffix}" for suffix in FORMATS]
    _check(evaluation, contents)
    with _writing(folder, paths):
        present = (path for path in paths if path.is_file() and not _is_input(evaluation, path))
        stamps = {path: stamp_in(_bytes_of(path)) for path in present}
        others = [path for path in stamps if stamps[path] != own]
        unknown = [path for path in others if not stamps[path] and path not in contents]
        _replace(contents, outdated=[path for path in others if path not in unknown])
    return unknown


def check_not_among_parts(config: Config, paths: Collection[Path]) -> None:
    """The next run, or any other reader of the folder, would take the report for a part."""
    for folder, path in product(input_folders(config), paths):
        if would_spoil(folder, path):
            raise ReportgenError(
                f"Cannot write {path}: {folder} is a folder of parts that this report reads, and "
                "may hold nothing else. Choose another place."
            )


def _check(evaluation: Evaluation, paths: Collection[Path]) -> None:
    check_not_among_parts(evaluation.config, paths)
    for path in paths:
        if os.path.isdir(path):
            raise ReportgenError(f"Cannot write {path}: it is a folder. Choose another place.")
        if os.path.isfile(path) and _is_input(evaluation, path):
            raise ReportgenError(
                f"Cannot write {path}: it is an input of this report. Choose another place."
            )


def _is_input(evaluation: Evaluation, path: Path) -> bool:
    """Results are known by their bytes, so that no link or spelling of a path hides one."""
    config, content = evaluation.config, _bytes_of(path)
    if hashlib.sha256(content).hexdigest() in {file.sha256 for file in evaluation.inputs}:
        return True
    if config.file and os.path.isfile(config.file) and path.samefile(config.file):
        return True
    house = config.templates_folder
    if house is None or path.suffix != ".html" or stamp_in(content):
        return False
    return path.resolve().parent in (house, house / "sections")


def _bytes_of(path: Path) -> bytes:
    """A file that cannot be read is neither an input nor a known report."""
    try:
        return path.read_bytes()
    except OSError:
        return b""


@contextlib.contextmanager
def _writing(folder: Path, paths: list[Path]) -> Iterator[None]:
    """One writer at a time, who clears away its own drafts and those of any run that was killed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ReportgenError(
            f"Cannot write in {folder}: {error.strerror}. Choose another place."
        ) from None
    with _WRITING, contextlib.ExitStack() as stack:
        # Windows, and some network file systems, cannot lock a folder.
        with contextlib.suppress(OSError):
            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            _lock(handle)
        try:
            yield
        finally:
            for path in paths:
                for draft in folder.glob(f".{glob.escape(path.name)}.*.part"):
                    with contextlib.suppress(OSError):
                        draft.unlink()


def _lock(folder: int) -> None:
    """It does not wait for ever, since the holder may be the caller, as in `flock DIR COMMAND`."""
    if sys.platform != "win32":
        import fcntl

        for _ in range(SECONDS_TO_WAIT_FOR_FOLDER * 50):
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            time.sleep(1 / 50)


def _beside(path: Path, role: str) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}.{role}.part")


def _replace(contents: Mapping[Path, bytes], outdated: list[Path]) -> None:
    """Every outdated file leaves before a new one arrives, so no moment has both."""
    undo: list[tuple[Path, Path]] = []

    def move(source: Path, target: Path) -> None:
        # Where a file is replaced in place, it is the only one, or of the same report.
        if not os.path.lexists(target):
            undo.append((target, source))
        source.replace(target)

    try:
        for path, content in contents.items():
            _beside(path, "new").write_bytes(content)
        for path in outdated:
            move(path, _beside(path, "old"))
        for path in contents:
            move(_beside(path, "new"), path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            for source, target in reversed(undo):
                if os.path.lexists(source):
                    source.replace(target)
        if isinstance(error, OSError):
            raise ReportgenError(
                f"Cannot write {path}: {error.strerror}. Close it, or choose another place."
            ) from None
        raise
