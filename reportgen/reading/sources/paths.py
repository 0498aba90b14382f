"""The files that a path or glob in the config stands for, now or at a git revision."""

import glob
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.config.fields import expand_home
from reportgen.config.schema import Config
from reportgen.config.yaml_text import Key
from reportgen.errors import ReportgenError
from reportgen.reading.columns.labels import natural_order
from reportgen.reading.formats.streams import uncompressed_name
from reportgen.reading.sources.git import Revision
from reportgen.reading.sources.lfs_dvc import dvc_outputs, dvc_remedy
from reportgen.reading.test_sets.patterns import (
    as_glob,
    by_test_set,
    is_pattern,
    one_pattern_a_model,
    without_placeholder,
)
from reportgen.words import did_you_mean, quote, quote_all

# Excel keeps ~$book.xlsx beside a workbook that is open.
LOCK_FILE = "~$"
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


@dataclass(frozen=True)
class LocalFile:
    """Bytes on this disk, and what they stand for."""

    location: Path
    name: str
    # Whether its writer adds rows to it at each call, as MLflow's log_table does.
    appended: bool = False


@dataclass(frozen=True)
class WorkingTree:
    folder: Path

    def exists(self, path: Path) -> bool:
        return os.path.exists(self.folder / path)

    def glob(self, pattern: Path) -> list[Path]:
        return list(map(Path, glob.glob(str(pattern), root_dir=self.folder, recursive=True)))

    def read(self, path: Path) -> bytes:
        return (self.folder / path).read_bytes()

    def covers(self, path: Path) -> bool:
        return True


def expand(config: Config, pattern: Any, key: Key, revision: Revision | None) -> list[Any]:
    """The paths that a glob matches, relative to the config. Anything else stands for itself.

    They keep any {test_set}, so that each stands for one model's files.
    """
    if not isinstance(pattern, Path):
        return [pattern]
    try:
        files = _paths(revision or WorkingTree(config.folder), expand_home(as_glob(pattern)))
    except ReportgenError as error:
        raise config.mistake(key, str(error)) from None
    if not is_pattern(pattern):
        return files
    names = config.test_sets or ()
    if patterns := one_pattern_a_model(expand_home(pattern), files, names):
        return patterns
    raise config.mistake(key, f"{pattern} has no file for {quote_all(names, 'or')}.")


def files_by_test_set(
    config: Config, pattern: Path, key: Key, revision: Revision | None
) -> dict[str, Path]:
    files = expand(config, as_glob(pattern), key, revision)
    found = by_test_set(expand_home(pattern), files, config.test_sets or ())
    for name, own in found.items():
        if own[1:]:
            raise config.mistake(key, f"{pattern} matches {len(own)} files for {quote(name)}.")
    others = set(files).difference(*found.values())
    unlisted = by_test_set(expand_home(pattern), sorted(others), ())
    return {name: own[0] for name, own in (unlisted | found).items()}


def only_file(config: Config, pattern: Path, key: Key, revision: Revision | None) -> Path:
    paths: list[Path] = expand(config, pattern, key, revision)
    if len(paths) > 1:
        raise config.mistake(key, f"{pattern} matches {len(paths)} files. Name one.")
    return paths[0]


def input_folders(config: Config) -> list[Path]:
    """The folders on this disk that the config names for their rows."""
    named = [config.truth, *(entry.truth for entry in (config.test_sets or {}).values())]
    for entry in config.models:
        named += [entry.file, entry.validation, *(entry.runs or ()), *(entry.folds or ())]
    tree = WorkingTree(config.folder)
    patterns = (expand_home(as_glob(each)) for each in named if isinstance(each, Path))
    paths = (path for own in patterns for path in ([own] if tree.exists(own) else tree.glob(own)))
    return [config.folder / path for path in paths if os.path.isdir(config.folder / path)]


def _paths(tree: WorkingTree | Revision, pattern: Path) -> list[Path]:
    if tree.exists(pattern):
        if pattern.name.startswith(LOCK_FILE):
            raise ReportgenError(
                f"{pattern} is the lock file of a workbook that is open in Excel, and holds no "
                "results. Leave it out, or close the workbook."
            )
        return [pattern]
    found = (path for path in tree.glob(pattern) if not path.name.startswith(LOCK_FILE))
    matches = sorted(found, key=lambda path: natural_order(str(path)))
    # Even beside other matches, or a seed or fold would go missing unnoticed.
    if tracked := _left_to_dvc(tree, pattern):
        at_revision = isinstance(tree, Revision)
        absent = "git holds only a pointer to it" if at_revision else "it is not here"
        raise ReportgenError(
            f"{tracked} is tracked by DVC, and {absent}. {dvc_remedy(at_revision)}"
        )
    if matches:
        return matches
    siblings = [path.name for path in tree.glob(Path(glob.escape(str(pattern.parent)), "*"))]
    hint = did_you_mean(pattern.name, siblings)
    if isinstance(tree, Revision):
        where, remedy = f" at the revision {quote(tree.name)}", "Was it committed by then?"
    else:
        where, remedy = "", f"Paths are relative to {tree.folder.resolve()}."
    raise ReportgenError(
        f"There is no file {pattern}{where}. {hint if hint.startswith('Did') else remedy}"
    )


def _left_to_dvc(tree: WorkingTree | Revision, pattern: Path) -> Path | None:
    """An absent file that the pattern would match, or an absent folder above it."""
    wanted = [path for path in (pattern, *pattern.parents) if path.name]
    pointers = filter(tree.covers, (Path(f"{path}.dvc") for path in wanted))
    tracked = [found.with_suffix("") for pointer in pointers for found in tree.glob(pointer)]
    for folder in filter(tree.covers, pattern.parents):
        if tree.exists(lock := folder / "dvc.lock"):
            outputs = (folder / output for output in dvc_outputs(tree.read(lock)))
            tracked += [output for output in outputs if any(_is_match(output, p) for p in wanted)]
    for path in tracked:
        # In results/*/test.csv the star stands for folders, which results/model.pkl is not.
        possible = path in wanted or path.match(pattern.name) or not path.suffix[1:2].isalpha()
        if possible and not tree.exists(path):
            return path
    return None


def _is_match(path: Path, pattern: Path) -> bool:
    return len(path.parts) == len(pattern.parts) and path.match(str(pattern))


def _parts_and_stem(path: Path) -> list[str]:
    path = without_placeholder(path) if is_pattern(path) else path
    stem = uncompressed_name(path).stem
    folders = (part for part in path.parent.parts if part not in (path.anchor, ".."))
    return list(map(legible, [*folders, stem]))


def legible(name: str) -> str:
    """A file's name for a report. Bytes that the system could not decode are shown as Latin-1."""
    return name.translate(_AS_LATIN_1)


def short_names(paths: list[Path]) -> list[str]:
    """For each path, the shortest run of its parts that tells all of them apart."""
    split = [_parts_and_stem(path)[::-1] for path in paths]
    deepest = max(map(len, split), default=0)
    for length in range(1, deepest + 1):
        for start in range(deepest - length + 1):
            names = ["/".join(reversed(parts[start : start + length])) for parts in split]
            if all(names) and len(set(names)) == len(names):
                return names
    by_file_name = [legible(path.name) for path in paths]
    return by_file_name if len(set(by_file_name)) == len(paths) else list(map(str, paths))
