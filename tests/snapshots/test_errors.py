"""Error messages, word for word. snapshot_file.py says how to update them."""

from functools import partial
from pathlib import Path

import pytest

import reportgen
from tests.snapshots.snapshot_file import SnapshotFile


def csv(rows, header="id,y_true,y_pred"):
    """Rows are given with spaces between them."""
    return "\n".join([header, *rows.split(), ""])


USUAL_FILES = {
    "labels": csv("1,1,1 2,0,0 3,1,0 4,0,1 5,0,0"),
    "scores": csv("1,1,0.9 2,0,0.2 3,1,0.4 4,0,0.6 5,0,0.1", "id,y_true,y_score"),
    "pets": csv("1,cat,cat 2,dog,cat 3,bird,bird 4,cat,dog 5,dog,dog 6,cat,cat"),
    "amounts": csv("1,1.5,1.7 2,2.5,2.1 3,3.25,3.5 4,4.75,4.2"),
}


def build(config, files):
    for name, text in (USUAL_FILES | files).items():
        Path(f"{name}.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    Path("config.yaml").write_text("\n".join(config))
    reportgen.build("config.yaml")


def config(*lines, **files):
    """From a file, so that messages have lines to point at."""
    return partial(build, lines, files)


def reading(text):
    return config("models: [bad.csv]", bad=text)


def beside_labels(text):
    return config("models: [labels.csv, other.csv]", other=text)


LABELS, SCORES, PETS, AMOUNTS = (f"models: [{name}.csv]" for name in USUAL_FILES)
PRICES = "costs: {false_negative: 5, false_positive: 1}"

CASES = {
    "config: no such file": lambda: reportgen.build("absent.yaml"),
    "config: not a map": config("- labels.csv"),
    "config: no models": config("title: Review"),
    "config: repeated key": config(LABELS, "title: One", "title: Two"),
    "config: misspelt key": config("models:", "  - file: scores.csv", "    treshold: 0.3"),
    "config: misspelt value": config(LABELS, "context: recal-first"),
    "config: two mistakes": config(LABELS, "confidence_level: 95", "examples: some"),
    "config: two sources": config("models:", "  - {file: labels.csv, runs: seed*.csv}"),
    "config: costs and a target": config(SCORES, "threshold_for: {recall: 0.9}", PRICES),
    "config: weights and counts": config(LABELS, "columns: {weight: w, count: n}"),
    "config: requirement without a bound": config(LABELS, "require:", "  - metric: recall"),
    "config: unknown baseline": config("models: [labels.csv, scores.csv]", "baseline: score"),
    "reading: no such file": config("models: [lables.csv]"),
    "reading: no rows": reading(csv("")),
    "reading: no actual values": reading(csv("1,1,1 2,0,0", "id,failed,y_pred")),
    "reading: no such column": config(LABELS, "columns: {actual: y_tru}"),
    "reading: too many values": reading(csv("1,1,1 2,0,0,7 3,1,0")),
    "reading: blank": reading(csv("1,1,1 2,0, 3,1,0")),
    "reading: text among scores": reading(csv("1,1,0.9 2,0,low 3,1,0.4", "id,y_true,y_score")),
    "reading: row of totals": reading(csv("1,1.5,1.7 2,2.5,2.1 3,3.5,3.4 Total,7.5,7.2")),
    "reading: other encoding": reading(csv("1,café,café 2,thé,café").encode("latin-1")),
    "reading: no positive class": reading(csv("1,cat,cat 2,dog,cat 3,dog,dog")),
    "reading: labels differ in case": reading(csv("1,cat,Cat 2,dog,dog 3,bird,cat 4,cat,cat")),
    "alignment: repeated id": beside_labels(csv("1,1,1 2,0,0 2,1,0 4,0,1 5,0,0")),
    "alignment: absent row": beside_labels(csv("1,1,1 2,0,0 3,1,0 4,0,1")),
    "alignment: no shared ids": beside_labels(csv("11,1,1 12,0,0 13,1,0 14,0,1 15,0,0")),
    "alignment: actual values differ": beside_labels(csv("1,1,1 2,0,0 3,0,0 4,0,1 5,0,0")),
    "alignment: lengths differ, without ids": beside_labels(csv("1,1 0,0 1,0", "y_true,y_pred")),
    "task: target for multiclass": config(PETS, "threshold_for: {recall: 0.9}"),
    "task: multiclass costs without a class": config(PETS, PRICES),
    "task: binary with three classes": config(PETS, "task: binary"),
    "task: positive is not a class": config(PETS, "positive: cats"),
    "task: context for regression": config(AMOUNTS, "context: recall-first"),
    "task: transform for labels": config("models:", "  - {file: pets.csv, transform: log}"),
    "task: threshold without scores": config("models:", "  - {file: labels.csv, threshold: 0.3}"),
    "metrics: misspelt": config(LABELS, "metrics: [recall, precison]"),
    "metrics: of another task": config(PETS, "decide_by: rmse"),
    "metrics: cost without prices": config(LABELS, "metrics: [expected_cost]"),
    # These two are refused when declared, so they leave nothing behind for other tests.
    "metrics: name is taken": lambda: reportgen.metric("auc")(lambda tp: tp),
    "metrics: unknown parameters": lambda: reportgen.metric("mine")(lambda y, p: y),
}


def message(attempt):
    with pytest.raises(reportgen.ReportgenError) as error:
        attempt()
    return str(error.value)


SNAPSHOTS = SnapshotFile("errors.txt", CASES, message)


@pytest.mark.parametrize("name", CASES)
def test_the_message_reads_as_it_did(name):
    SNAPSHOTS.check(name)


def test_cases_and_snapshots_match():
    SNAPSHOTS.check_names()
