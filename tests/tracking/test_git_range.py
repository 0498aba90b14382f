"""The versions of a file in a range of commits."""

from pathlib import Path

import pytest

from reportgen.errors import ReportgenError
from reportgen.reading.sources.git import Revision
from reportgen.reading.sources.git_range import commits_in
from tests.reading.test_revisions import commit, git  # noqa: F401


@pytest.fixture
def hashes(commit):  # noqa: F811
    """The short hash at which r.csv came to hold each number."""
    made = {}

    def version(number):
        commit({"ml/r.csv": str(number), "ml/params.yaml": f"depth: {number}"})
        made[number] = git("rev-parse", "--short", "HEAD")

    commit({"README": "before any result"})
    git("tag", "empty")
    version(1)
    commit({"README": "released"})
    git("tag", "-a", "-m", "first", "v1.0")
    version(2)
    git("tag", "v2.0-rc1")
    git("tag", "v2.0")
    git("checkout", "-qb", "side")
    version(3)
    version(4)
    git("checkout", "-q", "main")
    git("merge", "-q", "--no-ff", "-m", "merge", "side")
    made["merge"] = git("rev-parse", "--short", "HEAD")
    git("rm", "-q", "ml/r.csv")
    git("commit", "-qm", "remove")
    version(5)
    commit({"README": "later"})
    return made


def versions(revisions, path="r.csv"):
    found = commits_in(Path("ml"), [Path(path)], revisions)
    return [(c.name, Revision(Path("ml"), c.id).read(Path("params.yaml"))[-1:]) for c in found]


def test_ranges(hashes):
    git("config", "log.follow", "true")
    later = [("v2.0", b"2"), (hashes["merge"], b"4"), (hashes[5], b"5")]
    assert versions("v1.0..HEAD") == versions("v1.0..", "*.csv") == [("v1.0", b"1"), *later]
    assert versions("..HEAD") == versions("empty..main") == [(hashes[1], b"1"), *later]
    assert versions("v1.0..v2.0") == [("v1.0", b"1"), ("v2.0", b"2")]


def test_refusals(hashes):
    for revisions, path, message in [
        ("v1.0", "r.csv", "is not a range"),
        ("v1.0...HEAD", "r.csv", "is not a range"),
        ("HEAD..v1.0", "r.csv", "Put the older revision first"),
        ("v9..HEAD", "r.csv", "git knows no revision “v9”"),
        ("..HEAD", "other.csv", "No commit in “..HEAD” has other.csv"),
    ]:
        with pytest.raises(ReportgenError, match=message):
            versions(revisions, path)


def test_a_shallow_clone_does_not_pass_for_the_whole_history(hashes):
    git("clone", "-q", "--depth", "1", Path.cwd().as_uri(), "shallow")
    with pytest.raises(ReportgenError, match="fetch-depth"):
        commits_in(Path("shallow"), [Path("ml/r.csv")], "..HEAD")
