"""The manual's examples work, and it leaves nothing out."""

import dataclasses
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
import typer

import reportgen
from reportgen.cli import app
from reportgen.config.loading import json_schema
from reportgen.evaluation.leaderboard import Outcome
from reportgen.reading.columns.column_names import USUAL_NAMES
from reportgen.rendering import page as printed
from reportgen.tasks.registry import vocabulary
from tests.helpers import amounts, every_check, load_config, scored

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "configs/README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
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


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    return tmp_path


@pytest.mark.parametrize("code", examples("yaml"))
def test_configs_are_valid(code, tmp_path):
    (tmp_path / "example.yaml").write_text(code, "utf-8")
    load_config(tmp_path / "example.yaml")


@pytest.mark.parametrize("code", examples("python"))
def test_python_runs(code, clone):
    # In a process of its own, since a declared metric stays in the catalogue.
    subprocess.run([sys.executable, "-W", "error", "-c", code], cwd=clone, check=True)


@pytest.mark.parametrize("page", ["README.md", "docs/cli.md"])
def test_commands_run(page, clone, cli):
    lines = "".join(blocks((ROOT / page).read_text("utf-8"), "sh")).splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("reportgen ")]
    assert commands
    for arguments in commands:
        finished = cli(*arguments)
        assert finished.code == 0, finished.err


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


def test_the_table_of_metrics_is_current():
    current = runpy.run_path(str(ROOT / "scripts/metrics_table.py"))["current_page"]()
    assert doc("metrics.md") == current, "Run: python scripts/metrics_table.py"


def test_every_config_key_is_described():
    schema = json_schema(vocabulary())
    keys = [key for own in (schema, *schema["$defs"].values()) for key in own.get("properties", ())]
    assert not absent([*keys, *vocabulary().sections], "config.md")


@pytest.mark.parametrize("role", USUAL_NAMES)
def test_the_usual_column_names_are_current(role):
    tiers = (" ".join(f"`{name}`" for name in tier.split()) for tier in USUAL_NAMES[role])
    assert f"| `{role}` | {'; then '.join(tiers)} |" in doc("inputs.md")


def test_every_command_and_flag_is_described():
    group = typer.main.get_command(app)
    options = [option for own in (group, *group.commands.values()) for option in own.params]
    flags = [flag for option in options for flag in option.opts if flag.startswith("-")]
    assert not absent(flags, "cli.md")
    assert re.findall(r"^\| `reportgen (\w+)", doc("cli.md"), re.MULTILINE) == list(group.commands)


def test_findings_are_listed_in_order_with_the_grave_ones_marked():
    listed = re.findall(r"^\| `([\w-]+)`( ●)?", doc("findings.md"), re.MULTILINE)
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
    assert not [page for page in map(name_of, PAGES[1:]) if f"]({page}) |" not in readme]
