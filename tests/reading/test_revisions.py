"""Files as of a git revision, and pointers in place of data."""

import gzip
import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from tests.reading.support import (
    csv,
    ids,
    listed,
    predicted,
    read,
    refusal,
)

OLD = csv(id="abcd", y_true=[1, 1, 0, 0], y_pred=[1, 0, 0, 0])
NEW = csv(id="abcd", y_true=[1, 1, 0, 0], y_pred=[1, 1, 0, 1])
LFS = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"
DVC = "outs:\n- md5: 3863d0e317dee0a55c4e59d2ec0eef33\n  path: r.csv\n"
LOCK = "schema: '2.0'\nstages:\n  test:\n    cmd: make\n    outs:\n    - path: out/r.csv\n"


def git(*arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


@pytest.fixture
def commit(write, monkeypatch):
    """Commits these files, and everything else in the folder, to main."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    git("init", "-q", "-b", "main")

    def save(files):
        for name, content in files.items():
            write(content, name)
        git("add", ".")
        git("commit", "-qm", "Save results")

    return save


def at(path, revision="main", key="file"):
    return {key: path, "revision": revision}


def test_one_path_at_three_times(commit, write):
    commit({"r.csv": OLD})
    commit({"r.csv": NEW})
    write(OLD.replace("a,1,1", "a,1,0"), "r.csv")
    before = git("status", "--porcelain", "--ignored"), git("diff")
    got = read(at("r.csv", "main~1"), at("r.csv"), "r.csv")
    assert [model.name for model in got.models] == ["r@main~1", "r@main", "r"]
    assert ["".join(predicted(got, n)) for n in range(3)] == ["1000", "1101", "0000"]
    assert [(file.file, file.sha256) for file in got.inputs[:2]] == [
        ("r.csv@main~1", hashlib.sha256(OLD.encode()).hexdigest()),
        ("r.csv@main", hashlib.sha256(NEW.encode()).hexdigest()),
    ]
    assert f"The revision “main” is commit {git('rev-parse', 'main')[:12]}." in got.notes
    assert (git("status", "--porcelain", "--ignored"), git("diff")) == before


def test_paths_are_relative_to_the_config_and_may_be_gone(commit, write, tmp_path, monkeypatch):
    commit({"out/é [1].csv.gz": gzip.compress(OLD.encode()), "out/b.csv": NEW})
    shutil.rmtree("out")
    models = [at("../out/é [1].csv.gz"), at(str(tmp_path / "out/b.csv"))]
    config = tmp_path / write(json.dumps({"models": models}), "configs/c.yaml")
    monkeypatch.chdir(tmp_path.parent)
    monkeypatch.setenv("GIT_DIR", "elsewhere")
    report = reportgen.build(config).to_dict()
    assert [file["file"] for file in report["inputs"]] == ["../out/é [1].csv.gz@main", "b.csv@main"]
    assert [model["metrics"]["recall"]["value"] for model in report["models"]] == [0.5, 1]
    assert str(tmp_path.parent) not in json.dumps(report)


@pytest.mark.parametrize("pattern", ["s/*/p.csv", "s/**/p.csv", "s/seed[0-9]*/?.csv"])
def test_globs_match_what_was_committed(commit, write, pattern):
    commit({"s/seed2/p.csv": OLD, "s/seed10/p.csv": NEW, "s/.old/p.csv": OLD, "s/m.pkl.dvc": DVC})
    write(OLD, "s/seed3/p.csv")
    assert [model.name for model in read(at(pattern)).models] == ["seed2@main", "seed10@main"]
    assert list(read(at(pattern, key="runs")).models[0].runs) == ["seed2", "seed10"]
    assert read(at(pattern, key="folds")).design.folds == ("seed2", "seed10")


def test_a_parquet_folder(commit):
    pd.DataFrame({"id": ["a", "b"], "y_true": [1, 0], "y_pred": [1, 1]}).to_parquet(
        "parts", partition_cols=["y_true"]
    )
    commit({"parts2/other.txt": "x"})
    digest = read("parts").inputs[0].sha256
    shutil.rmtree("parts")
    got = read(at("parts"))
    assert (ids(got), got.inputs[0].sha256) == (["b", "a"], digest)


def test_the_models_other_files_are_of_the_revision_too(commit, write):
    files = {
        "t.csv": csv(id="ab", y_true=[1, 0], y_score=[0.9, 0.2]),
        "v.csv": csv(id="cd", y_true=[1, 0], y_score=[0.8, 0.3]),
        "p.yaml": "depth: 6",
        "m.json": '{"recall": 0.7}',
    }
    commit(files)
    for name in files:
        write("changed", name)
    model = at("t.csv") | {"validation": "v.csv", "params": "p.yaml"}
    got = read(model, at("m.json", key="metrics_file"), threshold_for={"recall": 0.5})
    assert listed(got.models[0].validation).output["scores"].tolist() == [0.8, 0.3]
    assert (got.models[0].params, got.models[1].reported) == ({"depth": "6"}, {"recall": 0.7})
    assert [file.file for file in got.inputs] == [f"{name}@main" for name in files]


def test_what_git_cannot_give(commit, write, monkeypatch):
    commit({"r.csv": OLD, "bad.csv": OLD.replace("b,1,0", "b,1,")})
    write(NEW, "later.csv")
    assert "bad.csv@main, line 3" in refusal(at("bad.csv"))
    assert "no file later.csv at the revision “main”" in refusal(at("later.csv"))
    assert "Did you mean “bad.csv”?" in refusal(at("bed.csv"))
    for unknown in ("mian", "main~5", "^main", "main..main", "main:r.csv"):
        assert "shallow clone" in refusal(at("r.csv", unknown))
    git("tag", "main")
    assert "is ambiguous" in refusal(at("r.csv"))
    monkeypatch.setenv("PATH", "nowhere")
    assert "needs git" in refusal(at("r.csv"))


def test_outside_a_repository(write):
    assert "a.csv is not in a git repository" in refusal(at(write(OLD)))


def test_what_cannot_have_a_revision():
    assert "is not a git revision" in refusal(at("r.csv", "--output=x"))
    assert "A DataFrame has no `revision`" in refusal(at(pd.DataFrame({"a": [1]})))
    assert "cannot be combined with `mlflow`" in refusal(at({"run": "a"}, key="mlflow"))


@pytest.mark.parametrize("path", ["link.csv", "latest/r.csv", "*/r.csv", "**/r.csv"])
def test_links_are_not_followed(commit, path):
    Path("latest").symlink_to("one")
    Path("link.csv").symlink_to("one/r.csv")
    commit({"one/r.csv": OLD})
    assert "is a symbolic link" in refusal(at(path))


@pytest.mark.parametrize("revision", [None, "main"])
@pytest.mark.parametrize(
    ("files", "path", "says"),
    [
        ({"r.csv": LFS}, "r.csv", "is a Git LFS pointer"),
        ({"r/part.parquet": LFS}, "r", "is a Git LFS pointer"),
        ({"r.csv.dvc": DVC}, "r.csv.dvc", "is a DVC pointer"),
        ({"r.csv.dvc": DVC}, "r.csv", "r.csv is tracked by DVC"),
        ({"r.csv.dvc": DVC, "s.csv": OLD}, "*.csv", "r.csv is tracked by DVC"),
        ({"out.dvc": DVC}, "out/r.csv", "out is tracked by DVC"),
        ({"dvc.lock": LOCK}, "out/r.csv", "out/r.csv is tracked by DVC"),
    ],
)
def test_pointers_are_named(commit, files, path, says, revision):
    commit(files)
    message = refusal(at(path, revision))
    assert says in message
    assert ("pull`" in message) == (revision is None)


def test_data_that_dvc_has_fetched_is_read(write):
    write(DVC, "r.csv.dvc")
    assert predicted(read("*.csv", truth=write(OLD, "r.csv"))) == list("1000")


def test_the_old_version_is_not_judged_by_a_slip_of_order(commit, write):
    path = "r.csv"
    commit({path: OLD})
    models = [{"name": "new", "file": path}, {"name": "old", "file": path, "revision": "main"}]
    keys = {"require": [{"metric": "recall", "max_drop": 0.02}]}
    with pytest.raises(reportgen.ReportgenError, match="List it before new"):
        reportgen.compare(models, **keys)
    assert reportgen.compare(models, candidate="old", **keys).to_dict()["candidate"] == "old"


def test_the_remedy_for_an_lfs_pointer_works_in_a_subfolder(commit, monkeypatch):
    commit({"sub/r.csv": LFS})
    monkeypatch.chdir("sub")
    command = refusal(at("r.csv")).split("`")[1].removesuffix(" > COPY")
    filled = command.replace("REVISION", "main").replace("PATH", "r.csv")
    assert git(*filled.split()[1:]) == LFS.strip()
