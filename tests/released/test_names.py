"""Every name in names.yaml is still there. More may be added."""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

import reportgen
from tests.helpers import scored, table
from tests.released.cases import full_report

RELEASED = yaml.safe_load(Path(__file__).with_name("names.yaml").read_text("utf-8"))
# The keys of these maps are metrics or classes, not fields.
KEYED_BY_NAME = {"metrics", "trivial", "per_class", "by_class"}


def lost(released, present):
    return [
        f"{place}: {name}"
        for place, names in released.items()
        for name in names.split()
        if name not in present.get(place, ())
    ]


def inside(place, name):
    return name if place == "top" else f"{place}.{name}"


def keys_and_values(schema):
    """By a key's path, since the names under `$defs` are internal."""
    keys, values = defaultdict(set), defaultdict(set)

    def visit(node, place):
        if "$ref" in node:
            visit(schema["$defs"][node["$ref"].rpartition("/")[2]], place)
        for option in node.get("anyOf", ()):
            visit(option, place)
        if "items" in node:
            visit(node["items"], place)
        for key, child in node.get("properties", {}).items():
            keys[place].add(key)
            visit(child, inside(place, key))
        values[place].update(node.get("enum", ()))

    visit(schema, "top")
    return keys, values


def fields_of(result):
    fields = defaultdict(set)

    def visit(value, place):
        if isinstance(value, list):
            for item in value:
                visit(item, f"{place}[]")
        elif isinstance(value, dict):
            by_name = place.rpartition(".")[2] in KEYED_BY_NAME
            for key, child in value.items():
                fields[place].add(key)
                visit(child, inside(place, "*" if by_name else key))

    visit(result, "top")
    return fields


def test_config_keys_and_their_values(cli):
    keys, values = keys_and_values(json.loads(cli("schema").out))
    assert lost(RELEASED["config keys"], keys) == []
    assert lost(RELEASED["config values"], values) == []


def test_commands_and_flags(cli):
    flags = {}
    for command in RELEASED["flags"]:
        finished = cli(*command.split()[1:], "--help")
        # Only where a line starts with them: a description may mention another flag.
        listed = re.findall(r"^ {1,6}(-[\w-]+(?:, -[\w-]+)*)", finished.out, re.MULTILINE)
        flags[command] = ", ".join(listed).split(", ")
    assert lost(RELEASED["flags"], flags) == []


def test_metrics(cli):
    listed = re.findall(r"^\S+", cli("metrics").out, re.MULTILINE)
    assert [name for name in RELEASED["metrics"].split() if name not in listed] == []


@pytest.mark.parametrize(
    ("task", "kind"),
    [("binary", "classification"), ("multiclass", "classification"), ("regression", "regression")],
)
def test_json_fields_of_each_task(task, kind):
    result = full_report(task).to_dict()
    assert (result["format_version"], result["task"]) == (1, task)
    fields = fields_of(result)
    assert lost(RELEASED["json"]["every task"], fields) == []
    assert lost(RELEASED["json"][kind], fields) == []


@pytest.mark.parametrize("design", ["runs", "folds"])
def test_json_fields_of_seeds_and_folds(design):
    result = reportgen.compare({"a": {design: [scored(seed=1), scored(seed=2)]}}).to_dict()
    assert lost(RELEASED["json"][design], fields_of(result)) == []


def test_json_fields_of_many_classes():
    labels = [f"class {number}" for number in range(120)]
    rows = table(labels * 2, labels + labels[::-1])
    result = reportgen.compare(rows, labels=labels, metrics="accuracy").to_dict()
    assert lost(RELEASED["json"]["many classes"], fields_of(result)) == []
