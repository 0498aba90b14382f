"""docs/review.md, followed as a new user would, with its own config and commands."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.pdfs import read_pdf, unbroken
from tests.test_docs import ROOT, blocks, doc, git

VISITS = ROOT / "configs/results/visits"
RESULTS, REPORT = Path("results/test.csv"), Path("reports/review")
CONFIG, WORKFLOW, PIPELINE = blocks(doc("review.md"), "yaml")
(GATE,) = blocks(doc("review.md"), "sh")


@pytest.fixture
def run(cli, monkeypatch):
    """Runs a command on a new branch, in a clone whose main branch has v1's results."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    git("init", "-q", "--bare", "-b", "main", "origin.git")
    git("clone", "-q", "origin.git", "project")
    monkeypatch.chdir("project")
    RESULTS.parent.mkdir()
    shutil.copy(VISITS / "v1.csv", RESULTS)
    Path("review.yaml").write_text(CONFIG, "utf-8")
    git("add", ".")
    git("commit", "-qm", "Save the first model's results")
    git("push", "-q", "origin", "HEAD:main")
    git("switch", "-qc", "new-model")
    return lambda command: cli(*shlex.split(command)[1:])


def comment():
    return (REPORT / "report.md").read_text("utf-8")


def test_a_better_model_is_cleared(run):
    shutil.copy(VISITS / "v3.csv", RESULTS)
    assert run(GATE).code == 0

    pdf = read_pdf(REPORT / "report.pdf")
    report = json.loads(pdf.attachments["report.json"])
    assert report["verdict"]["leader"] == "proposed"
    assert [own["status"] for own in report["requirements"]] == ["pass", "pass"]
    old, new = (
        pd.read_csv(VISITS / name).query("y_true == 1").y_pred.sum()
        for name in ("v1.csv", "v3.csv")
    )
    for sentence in ("proposed meets every requirement", f"catches {new - old} more"):
        assert sentence in comment()
        assert unbroken(sentence) in unbroken(pdf.sheets[0].text)
    commit = git("rev-parse", "origin/main")[:12]
    assert commit in comment()
    assert commit in unbroken(pdf.text)
    assert RESULTS.read_bytes() == (VISITS / "v3.csv").read_bytes()


def test_a_worse_model_is_stopped_by_the_dvc_stage(run):
    stage = yaml.safe_load(PIPELINE)["stages"]["review"]
    shutil.copy(VISITS / "v2.csv", RESULTS)
    finished = run(stage["cmd"])
    assert finished.code == 1
    assert "Not met: Recall at most 2 points worse than production" in finished.err

    heading = "proposed is not cleared: 1 of 2 requirements not met"
    assert heading in comment()
    assert unbroken(heading) in unbroken(read_pdf(REPORT / "report.pdf").sheets[0].text)
    assert all(Path(path).exists() for path in [*stage["deps"], *stage["outs"][0]])


def test_the_workflow_passes_unchanged_results_and_has_a_comment_to_post(run):
    steps = yaml.safe_load(WORKFLOW)["jobs"]["review"]["steps"]
    _, build, post = (step["run"] for step in steps if "run" in step)
    git("switch", "-q", "--detach")
    git("branch", "-qD", "main")
    assert run(build).code == 0
    assert "Its outputs are those of production" in Path(post.split()[-1]).read_text("utf-8")


def test_deleting_the_misses_does_not_get_a_model_through(run):
    pd.read_csv(VISITS / "v2.csv").query("y_pred >= y_true").to_csv(RESULTS, index=False)
    assert run(GATE).code == 2
    assert not REPORT.exists()

    Path("review.yaml").write_text(f"{CONFIG}missing: drop\n", "utf-8")
    assert run(f"{GATE} -f md").code == 1
    assert "could hide its errors" in comment()
