"""The rules of docs/development.md that import-linter cannot see."""

import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import reportgen
from reportgen.data import Setting
from reportgen.tasks.registry import TASKS

PACKAGE = Path(reportgen.__file__).parent
SOURCES = {path.relative_to(PACKAGE): path for path in PACKAGE.rglob("*.py")}
MOST_FILES_IN_A_FOLDER = 15


def nodes(paths):
    for name in paths:
        yield from ((name, node) for node in ast.walk(ast.parse(SOURCES[name].read_text("utf-8"))))


def line_of(name, node):
    return SOURCES[name].read_text("utf-8").splitlines()[node.lineno - 1]


def test_no_code_names_a_task_outside_its_folder():
    packages = (name for name in SOURCES if name.parts[0] != "tasks" or name.parts[2:])
    named = [
        f"{name}, line {node.lineno}"
        for name, node in nodes(packages)
        if isinstance(node, ast.Constant) and node.value in TASKS and node.value not in name.parts
        # Those also name a role of columns, and a plot.
        if node.value not in ("scores", "ranking") or re.search(r"\btask\b", line_of(name, node))
    ]
    # There it is the kind of a slice that got worse, and a setting that a message suggests.
    exempt = "evaluation/search.py", "reading/columns/guessing/encoded_classes.py"
    assert [place for place in named if not place.startswith(exempt)] == []


def test_no_code_outside_the_tasks_looks_into_a_setting():
    asked = {
        node.attr
        for _, node in nodes(name for name in SOURCES if name.parts[0] != "tasks")
        if isinstance(node, ast.Attribute) and ast.unparse(node.value).split(".")[-1] == "setting"
    }
    assert "width" in asked
    assert asked <= set(vars(Setting))


def test_no_folder_is_a_crowd():
    sizes = Counter(name.parent for name in SOURCES if name.stem != "__init__")
    assert {folder: size for folder, size in sizes.items() if size > MOST_FILES_IN_A_FOLDER} == {}


INCOMPLETE = """
from reportgen.evaluation.scorer import Scorer
from reportgen.tasks.task import Task

class Unfinished(Scorer):
    def default_metrics(self) -> list[str]:
        return []

Task(name="new", scorer=Unfinished)
"""


def test_a_part_that_a_task_lacks_is_a_type_error(tmp_path):
    options = ["--config-file=", "--follow-imports=silent", f"--cache-dir={tmp_path}"]
    command = [sys.executable, "-m", "mypy", *options, "-c", INCOMPLETE]
    said = subprocess.run(command, cwd=PACKAGE.parent, capture_output=True, text=True).stdout
    for part in ("metrics", "parser", "analyses", "checks", "wording", "presenter", "example"):
        assert f'Missing named argument "{part}"' in said
    assert 'Only concrete class can be given where "type[Scorer]" is expected' in said
