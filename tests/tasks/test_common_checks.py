"""What must hold for every registered task, in memory and on a cluster."""

import copy
import json
import pickle
from itertools import count

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.engine.cluster import Cluster
from reportgen.reading import assembly
from reportgen.reading.columns.column_names import usual_role
from reportgen.rendering.layout import lay_out
from reportgen.tasks.registry import TASKS
from tests.cluster.support import SHARES_THE_CLUSTER, assert_same_report, in_partitions, write_parts
from tests.helpers import all_numbers, close, codes, every_metric, report

# More than there are blocks, so that rows are hashed into them.
ROWS = 1200


@pytest.fixture(params=TASKS)
def task(request):
    return request.param


@pytest.fixture(
    params=["memory", pytest.param("cluster", marks=[SHARES_THE_CLUSTER, pytest.mark.slow])]
)
def compare(request, task, tmp_path):
    """Compares tables on one engine, on every metric of the task."""
    if request.param == "cluster":
        skip_unless_in_parts(task)
    scheduler = request.param == "cluster" and request.getfixturevalue("cluster").scheduler_address
    folders = (tmp_path / str(number) for number in count())

    def run(tables, **keys):
        if scheduler:
            tables = {name: write_parts(next(folders), table) for name, table in tables.items()}
            keys["scheduler"] = scheduler
        with in_partitions():
            return reportgen.compare(tables, task=task, metrics=every_metric(task), **keys)

    return run


def skip_unless_in_parts(task):
    if why := TASKS[task].parser.in_parts:
        pytest.skip(f"a cluster refuses the task: {why}")


def example(task, skill, seed=0, rows=ROWS):
    columns = TASKS[task].example(rows, skill, np.random.default_rng((seed, round(10 * skill))))
    # A task may have several lines for an id.
    return pd.DataFrame({"id": range(rows), **columns})


def rivals(task, rows=ROWS):
    return {"a": example(task, 1, rows=rows), "b": example(task, 2, rows=rows)}


def conclusions(result):
    verdict = result["verdict"]
    findings = sorted((finding["code"], finding["model"] or "") for finding in result["findings"])
    return verdict["outcome"], verdict["leader"], set(verdict["best"]), findings


def test_the_order_of_rows_and_of_models_does_not_matter(task, compare):
    tables = rivals(task)
    before = compare(tables, baseline="a").to_dict()
    assert (before["verdict"]["outcome"], before["verdict"]["leader"]) == ("winner", "b")
    shuffled = {
        name: table.sample(frac=1, random_state=seed)
        for seed, (name, table) in enumerate(tables.items())
    }
    for reordered in (shuffled, dict(reversed(tables.items()))):
        after = compare(reordered, baseline="a").to_dict()
        assert all_numbers(after) == close(all_numbers(before))
        assert conclusions(after) == conclusions(before)


def test_a_model_compared_with_itself_gives_no_winner(task, compare):
    table = example(task, 2)
    result = compare({"a": table, "b": table.copy()}).to_dict()
    assert (result["verdict"]["outcome"], result["verdict"]["beats_baseline"]) == (
        "inconclusive",
        [],
    )
    assert {comparison["difference"] or 0 for comparison in result["comparisons"]} == {0}
    assert "identical-models" in codes(result)


def test_a_row_of_weight_2_is_that_row_written_twice(task, compare):
    tables, weight = rivals(task, 300), np.random.default_rng(0).integers(1, 3, 300)
    weighted = {name: table.assign(w=weight[table.id]) for name, table in tables.items()}
    twice = {
        name: pd.concat([table, table[weight[table.id] == 2].eval("id = id + 300")])
        for name, table in tables.items()
    }
    ours, expected = (
        all_numbers(each.to_dict(), keys=("value", "difference"))
        for each in (compare(weighted, columns={"weight": "w"}), compare(twice))
    )
    assert ours == close(expected)


def test_the_names_and_order_of_classes_do_not_matter(task, compare):
    # So few rows that the rule of three sets the intervals.
    tables = {"a": example(task, 2.5, rows=30), "b": example(task, 3, rows=30)}
    before = compare(tables).to_dict()
    if not before["classes"]:
        pytest.skip("the task has no classes")
    renamed = {label: f"not {label}" for label in reversed(before["classes"])}
    after = compare(tables, labels=renamed).to_dict()
    assert after["classes"] == list(renamed.values())
    assert all_numbers(after) == close(all_numbers(before))


def test_every_output_renders(task, compare, tmp_path):
    tables = {name: table.assign(site=table.id % 2) for name, table in rivals(task, 300).items()}
    result = compare(tables, slices="site")
    saved = {
        suffix: result.save(tmp_path / f"report.{suffix}")
        for suffix in ("html", "pdf", "json", "md")
    }
    assert saved["pdf"].read_bytes().startswith(b"%PDF-")
    assert json.loads(saved["json"].read_text("utf-8"))["task"] == task
    assert f"> **{result.decision.headline}**" in saved["md"].read_text("utf-8")
    html = saved["html"].read_text("utf-8")
    for key in ("summary", *(section.key for section in TASKS[task].presenter.sections), "slices"):
        assert f'<section id="{key}">' in html
    assert set(result.to_frame()["metric"]) == set(every_metric(task))


def test_plots_can_be_drawn_in_another_process(task):
    tables = {name: table.assign(site=table.id % 2) for name, table in rivals(task, 120).items()}
    _, plots = lay_out(reportgen.compare(tables, task=task, slices="site")._document.presenter)
    modules = {draw.func.__module__ for draw in pickle.loads(pickle.dumps(plots))}
    assert {module.split(".")[1] for module in modules} == {"plots"}


def test_a_report_survives_pickling_and_copying(task, compare):
    tables = {name: table.assign(site=table.id % 2) for name, table in rivals(task, 300).items()}
    result = compare(tables, slices="site")
    for twin in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert twin.to_dict() == result.to_dict()


@SHARES_THE_CLUSTER
def test_the_engines_agree(task, on):
    skip_unless_in_parts(task)
    tables = {name: table.assign(site=table.id % 2) for name, table in rivals(task).items()}
    keys = {"task": task, "metrics": every_metric(task), "slices": "site"}
    assert_same_report(*on.both(on.written(tables), **keys))


@SHARES_THE_CLUSTER
@pytest.mark.parametrize("design", ["truth", "seeds", "folds", "time", "test sets"])
@pytest.mark.slow
def test_the_engines_agree_on_every_design(task, on, design):
    if TASKS[task].parser.in_parts:
        pytest.skip("a cluster refuses the task")
    tables = {name: table.assign(part=table.id // 100) for name, table in rivals(task).items()}
    keys = {"task": task, "examples": 3}
    if design == "truth":
        keys["missing"], tables["b"] = "drop", tables["b"][:-30]
        if TASKS[task].parser.needs_actual:
            actual = next(name for name in tables["a"] if usual_role(name) == "actual")
            keys["truth"] = write_parts(on.folder / "truth", tables["a"][["id", actual]])
            tables = {name: table.drop(columns=actual) for name, table in tables.items()}
    elif design == "test sets":
        tables = {name: table.assign(part=table.id % 2) for name, table in tables.items()}
    if role := {"folds": "fold", "time": "time", "test sets": "test_set"}.get(design):
        keys["columns"] = {role: "part"}
    models = on.written(tables)
    if design == "seeds":
        again = write_parts(on.folder / "again", example(task, 2, seed=1))
        models["b"] = {"runs": [models["b"], again]}
    assert_same_report(*on.both(models, **keys))


@SHARES_THE_CLUSTER
def test_a_cluster_reads_a_model_only_a_few_times(task, on, monkeypatch):
    """Once for all that is declared, and once for each round that depends on a result."""
    skip_unless_in_parts(task)
    statuses, total = [], Cluster.total
    monkeypatch.setattr(
        Cluster, "total", lambda *given: statuses.append(given[-1]) or total(*given)
    )
    on.cluster(on.written({"a": example(task, 2)}), task=task, metrics=every_metric(task))
    assert 1 <= sum(status.startswith("Tallying") for status in statuses) <= 4


@pytest.mark.parametrize("skills", [(1, 1.2), (2, 1)])
def test_the_order_of_runs_does_not_matter(task, skills):
    old, new = ([example(task, skill, seed, 12) for seed in range(4)] for skill in skills)
    before, after = (
        report({"a": {"runs": old}, "b": {"runs": runs}}, task=task, metrics=every_metric(task))
        for runs in (new, new[::-1])
    )
    assert all_numbers(after) == close(all_numbers(before))
    assert conclusions(after) == conclusions(before)


def test_parsing_changes_nothing_that_it_is_given(task, monkeypatch):
    def roles(file):
        return copy.deepcopy((file.roles, file.guessed, file.class_columns, file.slices))

    seen, settle = [], assembly.settle_task

    def watching(config, tasks, files):
        seen.extend((file, roles(file)) for file in files)
        name, parser, settled = settle(config, tasks, files)
        seen.extend((file, roles(file)) for file in settled)
        return name, parser, settled

    monkeypatch.setattr(assembly, "settle_task", watching)
    report(rivals(task, 60), task=task)
    assert len(seen) == 4
    assert [roles(file) for file, _ in seen] == [before for _, before in seen]
