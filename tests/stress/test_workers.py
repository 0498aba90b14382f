"""No process outlives the command, however it ends."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from tests.cluster.support import write_parts
from tests.helpers import amounts

SIGNALS = [signal.SIGTERM, signal.SIGKILL]
MAIN = "from reportgen.__main__ import main\nif __name__ == '__main__':\n    main()\n"
# Python imports this in every process, so it reaches the one that draws.
STUCK_PLOT = """
import pathlib, time
from reportgen.plots import canvas
def stuck(*given):
    pathlib.Path("stuck").touch()
    time.sleep(600)
canvas._as_svg = stuck
"""
STUCK_CLUSTER = """
import multiprocessing, pathlib, time, reportgen
@reportgen.metric
def slow(actual, predicted):
    if multiprocessing.parent_process():
        pathlib.Path("stuck").touch()
        time.sleep(600)
    return actual
"""
PATIENT = (
    "from reportgen.reading.sources import mlflow_runs\nmlflow_runs.SECONDS_TO_CONNECT = 600\n"
)


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def end_when_stuck(folder, prelude, config, formats, wait, ending):
    """Returns what is left in the folder for temporary files."""
    (folder / "script.py").write_text(prelude + MAIN)
    (folder / "c.yaml").write_text(config)
    (temporary := folder / "tmp").mkdir()
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": path, "TMPDIR": str(temporary)}
    command, children = [sys.executable, "script.py", "build", "c.yaml", "-f", formats], []
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE) as process:
        try:
            wait()
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(ending)
            # This waits for every process that holds the pipe.
            _, errors = process.communicate(timeout=60)
            wait_until(lambda: not any(map(is_alive, children)))
        finally:
            for each in (process, *filter(is_alive, children)):
                each.kill()
    assert children
    assert process.returncode == -ending
    assert b"Traceback" not in errors
    assert not (folder / "reports").exists()
    return list(temporary.iterdir())


@pytest.mark.parametrize("ending", SIGNALS)
def test_the_process_that_draws_ends(tmp_path, ending):
    amounts().to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "sitecustomize.py").write_text(STUCK_PLOT)
    config, stuck = "models: [a.csv]", (tmp_path / "stuck").exists
    left = end_when_stuck(tmp_path, "", config, "pdf", lambda: wait_until(stuck), ending)
    assert ending == signal.SIGKILL or not left


@pytest.mark.parametrize(
    "program",
    [
        ["-m", "reportgen", "compare", "a.csv", "-o", "."],
        ["-c", "import reportgen; reportgen.compare('a.csv').save('report.pdf')"],
    ],
)
def test_a_pdf_leaves_no_temporary_file(tmp_path, program):
    amounts().to_csv(tmp_path / "a.csv", index=False)
    (temporary := tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    subprocess.run([sys.executable, *program], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "report.pdf").exists()
    assert not list(temporary.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("ending", SIGNALS)
def test_the_mlflow_worker_ends(tmp_path, ending):
    with socket.create_server(("127.0.0.1", 0)) as silent, contextlib.ExitStack() as connections:
        silent.settimeout(90)
        uri = f"http://127.0.0.1:{silent.getsockname()[1]}"
        config = f"models: [{{mlflow: {{run: a, uri: '{uri}'}}}}]"

        def asked():
            connections.enter_context(silent.accept()[0])

        left = end_when_stuck(tmp_path, PATIENT, config, "json", asked, ending)
    assert ending == signal.SIGKILL or not left


@pytest.mark.slow
@pytest.mark.parametrize("ending", SIGNALS)
def test_a_local_cluster_ends(tmp_path, ending):
    write_parts(tmp_path / "a", amounts())
    config, stuck = "models: [a]\nmetrics: [slow]\nscheduler: local", (tmp_path / "stuck").exists
    end_when_stuck(tmp_path, STUCK_CLUSTER, config, "json", lambda: wait_until(stuck), ending)
