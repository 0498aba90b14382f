import signal
import sys
from dataclasses import dataclass

import pytest

from reportgen.cli import main
from reportgen.tasks import user_metrics
from reportgen.tasks.registry import TASKS
from tests.cluster.support import Runner


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["reportgen", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Finished(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def interruptible():
    """A shell starts background jobs with Ctrl-C ignored, and their children would inherit that."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.fixture
def own_metrics_forgotten(monkeypatch):
    monkeypatch.setattr(user_metrics, "_declared", set())
    before = {task.metrics: dict(task.metrics.by_name) for task in TASKS.values()}
    yield
    for catalogue, metrics in before.items():
        catalogue.by_name.clear()
        catalogue.by_name.update(metrics)


@pytest.fixture(scope="session")
def cluster():
    """A real scheduler with two worker processes, on loopback."""
    from reportgen.engine.cluster import local_cluster

    with local_cluster(workers=2) as started:
        yield started


@pytest.fixture
def on(cluster, tmp_path):
    return Runner(cluster.scheduler_address, tmp_path)
