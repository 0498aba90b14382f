"""Files as of a git revision. They come from git's objects, so the working tree is untouched."""

import os
import re
import subprocess
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, NamedTuple

from reportgen.errors import ReportgenError
from reportgen.words import printable, quote

# A hook sets these, and they would override the repository that holds the file.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_FOLDER = "040000"
_NOT_FOLLOWED = {"120000": "a symbolic link", "160000": "a submodule"}

Parts = tuple[str, ...]


class Entry(NamedTuple):
    mode: str
    object_id: str


class Revision:
    """Paths are relative to `folder`, as they are in the working tree."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self._folder = folder.resolve()
        # By the root of each repository that was read.
        self.commits: dict[Path, str] = {}
        self._trees: dict[Path, dict[Parts, Entry]] = {}

    def exists(self, path: Path) -> bool:
        root, parts = self.locate(path)
        self._refuse_links(root, parts)
        return parts in self._trees[root]

    def glob(self, pattern: Path) -> list[Path]:
        fixed = next(p for p in (pattern, *pattern.parents) if not re.search(r"[*?[]", str(p)))
        root, start = self.locate(fixed)
        wanted, tree = pattern.parts[len(fixed.parts) :], self._trees[root]
        below = {parts[len(start) :]: tree[parts] for parts in tree if parts[: len(start)] == start}
        for rest, entry in below.items():
            # In the working tree, the glob would go on through it.
            if entry.mode in _NOT_FOLLOWED and any(
                _matches(rest, wanted[:length]) for length in range(1, len(wanted))
            ):
                self._refuse_links(root, (*start, *rest))
        return [fixed.joinpath(*rest) for rest in below if _matches(rest, wanted)]

    def read(self, path: Path) -> bytes:
        root, parts = self.locate(path)
        return git_output(root, "cat-file", "blob", self._trees[root][parts].object_id)

    def copy(self, path: Path, target: Path) -> None:
        """Write out a file, or a folder with all that it holds."""
        root, start = self.locate(path)
        for parts, entry in self._trees[root].items():
            if parts[: len(start)] == start and entry.mode != _FOLDER:
                self._refuse_links(root, parts)
                file = target.joinpath(*parts[len(start) :])
                file.parent.mkdir(parents=True, exist_ok=True)
                with file.open("wb") as stream:
                    git_output(root, "cat-file", "blob", entry.object_id, into=stream)

    def covers(self, path: Path) -> bool:
        """Whether the path is within a repository that was read."""
        return any(map(self._absolute(path).is_relative_to, self._trees))

    def _absolute(self, path: Path) -> Path:
        # Links stay unresolved: where one points today is not where it pointed then.
        return Path(os.path.normpath(self._folder / path))

    def locate(self, path: Path) -> tuple[Path, Parts]:
        """The root of the path's repository, and its parts below that."""
        full = self._absolute(path)
        root = _repository_of(self._folder)
        if root is None or not full.is_relative_to(root):
            root = _repository_of(full)
        if root is None:
            raise ReportgenError(
                f"{path} is not in a git repository, so it has no revision {quote(self.name)}. "
                "Run this in a clone, or remove `revision`."
            )
        if root not in self._trees:
            self.commits[root] = _commit(root, self.name)
            self._trees[root] = _tree(root, self.commits[root])
        return root, full.relative_to(root).parts

    def _refuse_links(self, root: Path, parts: Parts) -> None:
        for length in range(1, len(parts) + 1):
            entry = self._trees[root].get(parts[:length])
            if entry and entry.mode in _NOT_FOLLOWED:
                raise ReportgenError(
                    f"At the revision {quote(self.name)}, {'/'.join(parts[:length])} is "
                    f"{_NOT_FOLLOWED[entry.mode]}, which `revision` does not follow. Name a "
                    "file that is committed in this repository."
                )


def _repository_of(path: Path) -> Path | None:
    return next(
        (folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None
    )


def _matches(parts: Parts, pattern: Parts) -> bool:
    """By the rules of `glob`, in which wildcards pass over hidden names."""
    if not parts or not pattern:
        return not parts and set(pattern) <= {"**"}
    visible = not parts[0].startswith(".") or pattern[0].startswith(".")
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or (visible and _matches(parts[1:], pattern))
    return visible and fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _commit(root: Path, revision: str) -> str:
    git_output(root, "rev-parse", "--git-dir")  # A repository that git refuses has its own message.
    answer = run_git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if b"is ambiguous" in answer.stderr:
        raise ReportgenError(
            f"The revision {quote(revision)} is ambiguous. Write heads/NAME for a branch, "
            "tags/NAME for a tag, or more of a commit's id."
        )
    commit = answer.stdout.decode(errors="replace").strip()
    if answer.returncode or not re.fullmatch("[0-9a-f]+", commit):
        raise ReportgenError(
            f"git knows no revision {quote(revision)}. Check the spelling; a branch that was never "
            "checked out is origin/NAME. A shallow clone, as in CI, lacks other branches and older "
            "commits: fetch them (in GitHub Actions, `fetch-depth: 0`)."
        )
    return commit


def _tree(root: Path, commit: str) -> dict[Parts, Entry]:
    tree = {}
    for line in git_output(root, "ls-tree", "-r", "-t", "-z", commit).split(b"\0")[:-1]:
        details, path = os.fsdecode(line).split("\t", 1)
        mode, _, object_id = details.split()
        parts = tuple(path.split("/"))
        # A forged tree could otherwise have a copy written outside its folder.
        if ".." not in Path(path).parts:
            tree[parts] = Entry(mode, object_id)
    return tree


def git_output(root: Path, *arguments: str, into: IO[bytes] | None = None) -> bytes:
    answer = run_git(root, *arguments, into=into)
    if answer.returncode:
        said = " ".join(answer.stderr.decode(errors="replace").split())
        raise ReportgenError(f"git cannot read the repository. It says: {printable(said)}")
    return answer.stdout


def run_git(
    root: Path, *arguments: str, into: IO[bytes] | None = None
) -> subprocess.CompletedProcess[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    try:
        return subprocess.run(
            ["git", "-c", "core.warnAmbiguousRefs=true", *arguments],
            cwd=root,
            env=environment | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=into or subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError:
        raise ReportgenError("`revision` needs git, which is not on PATH. Install it.") from None
