"""One training log that holds several runs, which are never read as one."""

import json
from itertools import product

import pytest

from tests.reading.support import csv, read

FALLING = (0.9, 0.5, 0.25)


def interleaved(**labels):
    """Each run's validation loss is 1 above that of the run before it."""
    runs = list(enumerate(product(*labels.values())))
    rows = [
        (*run, epoch, loss, loss + above)
        for epoch, loss in enumerate(FALLING)
        for above, run in runs
    ]
    names = *labels, "epoch", "loss", "val_loss"
    return csv(**dict(zip(names, zip(*rows, strict=True), strict=True)))


def losses(file):
    return {own.name: own.reported["loss"] for own in read({"log": file}).models}


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ({"arch": "xy"}, ["x", "y"]),
        ({"model": "xy", "seed": [7]}, ["x", "y"]),
        ({"model": "x", "seed": [1, 2]}, ["x / seed 1", "x / seed 2"]),
        ({"model": "xy", "opt": "pq"}, ["x / p", "x / q", "y / p", "y / q"]),
    ],
)
def test_any_columns_may_tell_runs_apart(write, labels, names):
    assert losses(write(interleaved(**labels))) == {n: 0.25 + at for at, n in enumerate(names)}


def test_runs_that_only_a_number_tells_apart_are_pointed_out(write):
    notes = read({"log": write(interleaved(lr=[0.1, 0.2]))}).notes
    assert "several validation values for each epoch" in " ".join(notes)


def test_any_column_may_name_the_split(write):
    log = csv(epoch=[0, 0, 1, 1], rows=["val", "train"] * 2, loss=[0.9, 0.8, 0.5, 0.1])
    assert losses(write(log)) == {"a": 0.5}


def test_kinds_of_event_are_no_runs(write):
    events = [
        {"event": event, "step": step, name: loss}
        for step, loss in enumerate(FALLING)
        for event, name in (("update", "loss"), ("check", "val_loss"))
    ]
    assert losses(write("\n".join(map(json.dumps, events)), "a.jsonl")) == {"a": 0.25}


def test_a_run_that_was_resumed_on_another_host_is_one_run(write):
    log = csv(host="xxxyyy", epoch=[0, 1, 2, 1, 2, 3], val_loss=[9, 8, 7, 8, 6, 5])
    assert losses(write(log)) == {"a": 5}
