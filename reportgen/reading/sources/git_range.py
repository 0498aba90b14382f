"""The commits in a range that changed a file, each of which is one version of a model."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from glob import has_magic
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.reading.columns.labels import natural_order
from reportgen.reading.sources.git import Revision, git_output, run_git
from reportgen.words import join, quote

# Whatever the user's git config says, a commit is one line of these fields.
LOG = ("log", "-s", "--no-follow", "--no-show-signature", "--format=%H %h %cI")


@dataclass(frozen=True)
class Commit:
    id: str
    # Its tag, or else its short hash.
    name: str
    date: datetime


def commits_in(folder: Path, paths: Sequence[Path], revisions: str) -> list[Commit]:
    """Oldest first: the start of the range, and each later commit that changed one of the paths.

    `revisions` is START..END. With no START it is all of the history, and END is by default HEAD.
    Only first parents are followed, so that a merged branch is one version.
    """
    start, dots, end = revisions.partition("..")
    if not dots or end.startswith(".") or ".." in end:
        raise ReportgenError(
            f"{quote(revisions)} is not a range. Write it as v1.0..HEAD, or as ..HEAD for all of "
            "the history. For one version, use `revision`."
        )
    last = Revision(folder, end or "HEAD")
    located = [last.locate(path) for path in paths]
    root = located[0][0]
    patterns = [_pathspec("/".join(parts)) for _, parts in located]
    span, first = last.commits[root], []
    if start:
        since = Revision(folder, start)
        existed = any(since.exists(path) or since.glob(path) for path in paths)
        if run_git(root, "merge-base", "--is-ancestor", since.commits[root], span).returncode:
            raise ReportgenError(
                f"{quote(last.name)} does not descend from {quote(start)}. Put the older revision "
                "first, and take both from one branch."
            )
        first = _lines(root, *LOG, "-1", since.commits[root], "--") if existed else []
        span = f"{since.commits[root]}..{span}"
    elif _lines(root, "rev-parse", "--is-shallow-repository") == ["true"]:
        raise ReportgenError(
            "This clone is shallow, so it lacks the start of the history. Fetch it (in GitHub "
            "Actions, `fetch-depth: 0`), or give the range a start."
        )
    changes = ("--first-parent", "-m", "--root", "--reverse", "--no-renames", "--diff-filter=AMT")
    lines = [*first, *_lines(root, *LOG, *changes, span, "--", *patterns)]
    if not lines:
        raise ReportgenError(
            f"No commit in {quote(revisions)} has {join(map(str, paths), 'or')}. Check the path, "
            "and that it is committed and not left to DVC."
        )
    tags = _tags(root)
    return [
        Commit(commit, tags.get(commit, short), datetime.fromisoformat(date))
        for commit, short, date in map(str.split, lines)
    ]


def _pathspec(path: str) -> str:
    return f":(glob){path}" if has_magic(path) else f":(literal){path}"


def _tags(root: Path) -> dict[str, str]:
    """By commit. Of several tags, the first in natural order: v1.0 rather than v1.0-rc2."""
    fields = "--format=%(refname:strip=2) %(objectname) %(*objectname)"
    tags = [line.split() for line in _lines(root, "for-each-ref", fields, "refs/tags")]
    tags.sort(key=lambda tag: natural_order(tag[0]), reverse=True)
    return {objects[-1]: name for name, *objects in tags}


def _lines(root: Path, *arguments: str) -> list[str]:
    return os.fsdecode(git_output(root, *arguments)).splitlines()
