"""The sentences of page one, word for word. snapshot_file.py says how to update them."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import reportgen
from tests.helpers import COSTS, amounts, animals, confused, flagging, scored
from tests.snapshots.snapshot_file import SnapshotFile

ROWS = 400
FIGURES = {"old.json": {"f1": 0.71, "recall": 0.64}, "new.json": {"f1": 0.78, "recall": 0.8}}


# Classes differ in size throughout, so that no sentence rests on how a tie is broken.
def flags(caught, alarms):
    return flagging(caught, alarms, positives=100, negatives=300)


def scores(separation, seed, first_id=0):
    """160 positives and 240 negatives."""
    rows = scored(separation, seed, rows=480, first_id=first_id)
    return rows[rows.index % 6 != 1].reset_index(drop=True)


def pets(separation, seed):
    """120 birds, 90 cats and 60 dogs."""
    rows = animals(separation, seed, rows=360)
    return rows[~(rows.index % 12).isin([1, 2, 5])]


def validated(separation, seed):
    return {"file": scores(separation, seed), "validation": scores(separation, seed + 50, 1000)}


def seeds(separation, first):
    return {"runs": [scores(separation, first + step) for step in range(3)]}


def case(models, **config):
    return models, config


def with_column(role, values):
    models = {"a": scores(1.0, 1).assign(extra=values), "b": scores(2.0, 2).assign(extra=values)}
    return case(models, columns={role: "extra"})


CASES = {
    "winner": case({"a": flags(60, 30), "b": flags(85, 20)}),
    "winner is the baseline": case(
        {"a": flags(80, 10), "b": flags(80, 60), "c": flags(70, 90)}, context="precision-first"
    ),
    "trade-off": case({"a": flags(70, 10), "b": flags(90, 90)}, context="recall-first"),
    "tie": case({"a": scores(0.8, 1), "b": scores(2.0, 2), "c": scores(2.0, 3)}),
    "inconclusive": case({"a": scores(1.5, 4), "b": scores(1.5, 5)}),
    "no skill": case({"a": flags(50, 150), "b": flags(0, 0)}),
    "single model": case({"a": flags(80, 25)}),
    "multiclass scores": case({"a": pets(1.0, 1), "b": pets(2.0, 2)}),
    "multiclass labels, with a class that matters most": case(
        {
            "a": confused([[100, 12, 8], [10, 70, 10], [15, 15, 20]]),
            "b": confused([[104, 16, 0], [14, 76, 0], [30, 20, 0]]),
        },
        positive="cat",
    ),
    "regression": case({"a": amounts(2.0, 1), "b": amounts(1.0, 2, shift=0.6)}),
    "regression, single model": case({"a": amounts(1.5, 1)}, decide_by="r2"),
    "recall target, guaranteed on validation rows": case(
        {"a": validated(1.2, 1), "b": validated(2.2, 2)},
        threshold_for={"recall": 0.9, "guarantee": True},
    ),
    "precision target, tuned on the test rows": case(
        {"a": scores(1.5, 1), "b": scores(2.5, 2)}, threshold_for={"precision": 0.8}
    ),
    "costs": case({"a": validated(1.0, 1), "b": validated(2.2, 2)}, costs=COSTS),
    "gate that is cleared": case(
        {"a": flags(70, 30), "b": flags(88, 20)},
        require=[{"metric": "recall", "max_drop": 0.02}, {"metric": "precision", "min": 0.6}],
    ),
    "gate that stops the winner": case(
        {"a": flags(60, 30), "b": flags(85, 20)},
        require=[{"metric": "recall", "min": 0.95}, {"metric": "precision", "min": 0.8}],
    ),
    "gate on a slice where the winner loses": case(
        {
            "a": amounts(2.0, 1, rows=ROWS).assign(site=["north"] * 340 + ["south"] * 60),
            "b": amounts(np.repeat([0.5, 3.5], [340, 60]), 2, rows=ROWS),
        },
        require=[{"metric": "mae", "max_drop": 0.1, "slice": "site"}],
    ),
    "seeds": case({"a": seeds(1.0, 1), "b": seeds(2.0, 11)}),
    "folds": with_column("fold", np.arange(ROWS) // 80),
    "groups": with_column("group", np.arange(ROWS) // 16),
    "weights": with_column("weight", 1 + np.arange(ROWS) % 3),
    "unpaired": case({"a": flags(60, 30), "b": flagging(100, 15, 120, 250)}, paired=False),
    "reported figures only": case(
        {"old": {"metrics_file": "old.json"}, "new": {"metrics_file": "new.json"}}
    ),
    "reported figures beside predictions": case(
        {"old": {"metrics_file": "old.json"}, "b": flags(85, 20)}
    ),
}


def page_one(case):
    models, config = case
    for name, figures in FIGURES.items():
        Path(name).write_text(json.dumps(figures))
    report = reportgen.compare(models, **config)
    markdown = report.save("report.md").read_text("utf-8").partition("<details>")[0]
    # Other tests hold the table of numbers.
    sentences = re.sub(r"### Side by side\n.*?(?=^### |\Z)", "", markdown, flags=re.S | re.M)
    lines = [line for line in sentences.splitlines()[1:] if line.strip("> |:-")]
    return "\n".join([f"outcome: {report.verdict.outcome}", *lines])


SNAPSHOTS = SnapshotFile("page_one.txt", CASES, page_one)


@pytest.mark.parametrize("name", CASES)
def test_page_one_reads_as_it_did(name):
    SNAPSHOTS.check(name)


def test_cases_and_snapshots_match_and_show_every_outcome():
    SNAPSHOTS.check_names()
    shown = {text.split()[1] for _, text in SNAPSHOTS.read()}
    assert shown == {"winner", "trade-off", "tie", "inconclusive", "no-skill", "single-model"}
