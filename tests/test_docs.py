"""The manual's examples work, and it leaves nothing out."""

import dataclasses
import glob
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.config.json_schema import json_schema
from reportgen.evaluation.leaderboard import Outcome
from reportgen.rendering import page as printed
from reportgen.tasks.registry import vocabulary
from tests.cluster.support import write_parts
from tests.helpers import amounts, close, every_check, scored, values

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "configs/README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
GENERATOR = runpy.run_path(str(ROOT / "scripts/generate_docs.py"))
MOST_WORDS = 13_500
# A YAML example that is not a config says so in its first line.
OTHER_YAML = ("# .github/", "# dvc.yaml")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def doc(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def blocks(text, language):
    return [code for own, code in FENCED.findall(text) if own == language]


def examples(language):
    return [
        pytest.param(code, id=f"{name_of(page)}-{number}")
        for page in PAGES
        for number, code in enumerate(blocks(page.read_text("utf-8"), language), 1)
        if not code.startswith(OTHER_YAML)
    ]


def absent(names, page):
    return set(names) - set(re.findall(r"`([^`\n]+)`", prose(ROOT / "docs" / page)))


def git(*arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """With the example results, and the files that the pages speak of."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    (results := tmp_path / "results").mkdir()
    git("init", "-q")
    for name in ("v1", "v3"):
        shutil.copy(ROOT / f"configs/results/visits/{name}.csv", results / "test.csv")
        git("add", "results/test.csv")
        git("commit", "-qm", name)
        rows = pd.read_csv(results / "test.csv")
        write_parts(results / name, rows[["id", "y_score"]])
    rows[["id", "y_true"]].to_parquet(results / "truth.parquet")
    git("tag", "v1.0", "HEAD~")
    git("update-ref", "refs/remotes/origin/main", "HEAD~")
    return tmp_path


@pytest.mark.parametrize("code", examples("yaml"))
def test_configs_build(code, clone, cli):
    (clone / "example.yaml").write_text(code, "utf-8")
    finished = cli("build", "example.yaml", "-f", "md")
    assert finished.code == 0, finished.err


@pytest.mark.parametrize("code", examples("python"))
def test_python_runs(code, clone):
    # In a process of its own, since a declared metric stays in the catalogue.
    subprocess.run([sys.executable, "-W", "error", "-c", code], cwd=clone, check=True)


def test_the_lines_that_save_predictions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = scored()
    x, y = rows[["y_score"]], rows.y_true
    model = LogisticRegression().fit(x, y)
    (code,) = blocks(doc("compare.md"), "py")
    exec(code, {"pd": pd, "model": model, "X_test": x, "y_test": y})
    found = values(reportgen.compare({"a": "v3.csv"}).to_dict())
    assert found["accuracy"] == close(model.score(x, y))
    assert found["roc_auc"] == close(roc_auc_score(y, model.decision_function(x)))


def as_a_shell_would(line):
    """Without its comment, and with patterns expanded."""
    words = shlex.split(line, comments=True)
    return [name for word in words for name in sorted(glob.glob(word)) or [word]]


# test_walkthrough.py runs the gate, which needs its config.
@pytest.mark.parametrize("code", [own for own in examples("sh") if "review.md" not in own.id])
def test_commands_run(code, clone, cli):
    for program, *arguments in map(as_a_shell_would, code.splitlines()):
        if program == "reportgen":
            quick = ["-f", "md"] * (arguments[0] != "init")
            finished = cli(*arguments, *quick)
            assert finished.code == 0, finished.err
        elif program == "python":  # A benchmark takes up to hours, so it is only started.
            subprocess.run([sys.executable, *arguments, "--help"], cwd=ROOT, check=True)
        else:  # .ci/run installs it.
            assert [program, *arguments] == ["pip", "install", "."]


def test_templates_render(tmp_path):
    for code in blocks(doc("templates.md"), "jinja"):
        path = tmp_path / code.split()[1]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code, "utf-8")
    (tmp_path / "house/logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    report = reportgen.compare(scored(), templates=tmp_path / "house")
    html = report.save(tmp_path / "report.html").read_text("utf-8")
    for added in ('alt="Acme"', "Internal: Model", "Judged on f1", "#7a1f5c", "reliability team"):
        assert added in html


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_generated_tables_are_current(page):
    assert page.read_text("utf-8") == GENERATOR["current"](page), "Run: make docs"


def test_the_manual_is_short():
    written = (GENERATOR["GENERATED"].sub("", page.read_text("utf-8")) for page in PAGES)
    assert sum(len(text.split()) for text in written) <= MOST_WORDS


def test_every_config_key_is_described():
    schema = json_schema(vocabulary())
    keys = [key for own in (schema, *schema["$defs"].values()) for key in own.get("properties", ())]
    assert not absent([*keys, *vocabulary().sections], "config.md")


def test_every_finding_is_described():
    listed = re.findall(r"^\| `([\w-]+)`( ●)? \| \S+ ", doc("findings.md"), re.MULTILINE)
    assert listed == [(code, " ●" * check.grave) for code, check in every_check().items()]


def test_every_outcome_is_described():
    assert not absent(get_args(Outcome), "statistics.md")


def test_all_that_templates_receive_is_described():
    kinds = filter(dataclasses.is_dataclass, vars(printed).values())
    fields = [field.name for kind in kinds for field in dataclasses.fields(kind)]
    base = (ROOT / "templates/base.html").read_text("utf-8")
    assert not absent([*fields, *re.findall(r"{% block (\w+)", base)], "templates.md")


def fields_in(value):
    if isinstance(value, dict):
        yield from value
        yield from fields_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from fields_in(item)


def test_every_json_field_is_described():
    sites = {"site": ["north", "north", "south"] * 100}
    binary = reportgen.compare(
        [scored(seed=seed).assign(**sites) for seed in (1, 2)],
        slices="site",
        examples=1,
        require=[{"metric": "recall", "min": 0.5}],
    )
    regression = reportgen.compare([amounts(), amounts(2)], examples=1)
    for report in (binary.to_dict(), regression.to_dict()):
        names = {*report["classes"], *report["trivial"], "selection_rate"}
        assert not absent(set(fields_in(report)) - names, "json.md")


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_resolve(page):
    broken = []
    for link in re.findall(r'(?:\]\(|src="|href=")(?!https?:)([^)"\s]+)', prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_readme_lists_every_page():
    readme = prose(ROOT / "README.md")
    assert not [page for page in map(name_of, PAGES[1:]) if f"]({page})" not in readme]
