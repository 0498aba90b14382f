"""Rewrites the manual's generated tables from the code."""

import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import typer

from reportgen.cli import app
from reportgen.commands.flags import FLAGS
from reportgen.commands.listing import metrics_by_heading
from reportgen.config.json_schema import json_schema
from reportgen.reading.columns.column_names import USUAL_NAMES
from reportgen.tasks.registry import TASKS, vocabulary

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = re.compile(r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
HEADINGS = {
    "ModelEntry": "A model",
    "Columns": "Columns",
    "Requirement": "A requirement",
    "ThresholdFor": "Threshold targets",
    "Costs": "Costs",
    "TestSetEntry": "A test set",
    "MlflowRun": "MLflow",
}


def table(head: str, rows: Iterable[Iterable[str]]) -> str:
    names = head.split(", ")
    lines = (" | ".join(" ".join(cell.split()) for cell in row) for row in rows)
    return "".join(
        f"| {line} |\n" for line in (" | ".join(names), " | ".join(["---"] * len(names)), *lines)
    )


def code(names: Iterable[Any]) -> str:
    return " ".join(f"`{name}`" for name in names)


def metrics() -> Iterator[str]:
    listed = metrics_by_heading()
    for task in dict.fromkeys(heading for heading, _ in listed):
        rows = (
            (code([m.name]) + " †" * m.per_class, m.better, m.range, m.meaning, code(m.synonyms))
            for heading, m in listed
            if heading == task
        )
        yield f"## {task.capitalize()}\n"
        yield table("Name, Best, Range, Meaning, Also accepted", rows)


def _choices(schema: dict[str, Any]) -> list[Any]:
    inner = [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]
    return [*schema.get("enum", ()), *(choice for own in inner for choice in _choices(own))]


def _key(name: str, schema: dict[str, Any]) -> tuple[str, str, str]:
    default, choices = schema.get("default"), _choices(schema)
    stated = "" if default in (None, [], {}) or isinstance(default, dict) else json.dumps(default)
    values = f" Values: {code(choices)}." * bool(choices)
    return (
        code([name]),
        stated and code([stated.strip('"')]),
        schema["description"].replace("<", "&lt;") + values,
    )


def config() -> Iterator[str]:
    schema = json_schema(vocabulary())
    kinds = {"The top level": schema} | {title: schema["$defs"][n] for n, title in HEADINGS.items()}
    for title, own in kinds.items():
        yield f"## {title}\n"
        yield table("Key, Default, Meaning", (_key(*each) for each in own["properties"].items()))


def commands() -> Iterator[str]:
    group: Any = typer.main.get_command(app)
    yield table(
        "Command, What it does", ((f"`reportgen {n}`", c.help) for n, c in group.commands.items())
    )
    used: dict[tuple[str, str], list[str]] = {}
    for name, command in {"": group, **group.commands}.items():
        for option in command.params:
            if option.opts[0].startswith("-") and option.name not in FLAGS:
                used.setdefault((code(option.opts), option.help), []).append(name)
    yield table(
        "Flag, Commands, Meaning", ((f, ", ".join(on), said) for (f, said), on in used.items())
    )


def flags() -> Iterator[str]:
    rows = (
        (
            f"`--{name.replace('_', '-')}`{' +' * flag.repeated}",
            flag.key and code([flag.key]),
            flag.help,
        )
        for name, flag in FLAGS.items()
    )
    yield table("Flag, Key, Meaning", rows)


def findings() -> Iterator[str]:
    checks = sorted(
        (c for task in TASKS.values() for c in task.all_checks), key=lambda c: c.priority
    )
    said: dict[str, dict[str, None]] = {}
    for check in checks:
        said.setdefault(code([check.code]) + " ●" * check.grave, {})[
            inspect.getdoc(check.find) or ""
        ] = None
    yield table("Code, Raised where", ((name, " ".join(texts)) for name, texts in said.items()))


def usual_names() -> Iterator[str]:
    rows = (
        (code([role]), "; then ".join(code(t.split()) for t in tiers))
        for role, tiers in USUAL_NAMES.items()
    )
    yield table("Role, Usual names", rows)


TABLES: dict[str, Callable[[], Iterator[str]]] = {
    each.__name__.replace("_", " "): each
    for each in (metrics, config, commands, flags, findings, usual_names)
}


def current(page: Path) -> str:
    def filled(marks: re.Match[str]) -> str:
        return "\n".join([marks[1], *TABLES[marks[2]](), marks[3]])

    return GENERATED.sub(filled, page.read_text("utf-8"))


if __name__ == "__main__":
    for each in DOCS.glob("*.md"):
        each.write_text(current(each), "utf-8")
