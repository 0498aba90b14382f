"""Tables to which MLflow's log_table has added rows at each call."""

import pytest

from reportgen.reading import gathering
from reportgen.reading.sources.mlflow_runs import LoggedRun
from reportgen.reading.sources.paths import LocalFile
from tests.reading.support import csv, predicted, read

ACTUAL = [1, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 0]
FIRST, LAST = [0] * 12, [1, *ACTUAL[1:-1], 1]
TWICE = {"y_true": ACTUAL * 2, "y_pred": FIRST + LAST}
COUNTER = [1] * 12 + [2] * 12


@pytest.fixture
def logged(write, tmp_path, monkeypatch):
    """The predictions that are read from a run which logged these columns."""

    def predictions(columns, **keys):
        file = LocalFile(tmp_path / write(csv(**columns)), "runs:/1/a.csv", appended=True)
        runs = {("models", 0): [LoggedRun("1", "FINISHED", {}, {}, file)]}
        monkeypatch.setattr(gathering, "fetch_runs", lambda config, scratch: (runs, []))
        return list(map(int, predicted(read({"mlflow": {"run": "a"}}, **keys))))

    return predictions


@pytest.mark.parametrize(
    "marks",
    [{}, {"epoch": COUNTER}, {"step": COUNTER}, {"id": [*range(12)] * 2}],
    ids=["unmarked", "epoch", "step", "id"],
)
def test_the_last_pass_is_used(logged, marks):
    assert logged(TWICE | marks) == LAST


def test_where_picks_an_earlier_epoch(logged):
    assert logged(TWICE | {"epoch": COUNTER}, where={"epoch": 1}) == FIRST


@pytest.mark.parametrize(
    "columns",
    [
        {"step": [1] * 6 + [2] * 6, "y_true": ACTUAL, "y_pred": LAST},
        {"y_true": [0, 1] * 6, "y_pred": LAST},
    ],
    ids=["batches", "classes that alternate"],
)
def test_one_pass_is_kept_whole(logged, columns):
    assert logged(columns) == LAST
