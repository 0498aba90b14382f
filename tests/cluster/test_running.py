"""Workers that die, addresses that are wrong, URLs, and what the page says."""

import http.server
import json
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import dask
import psutil
import pytest

import reportgen
from reportgen.config.address import Address
from reportgen.engine import capacity
from reportgen.engine import cluster as engine
from reportgen.engine.cluster import connected
from reportgen.engine.shuffle import Stored, shuffle
from reportgen.pipeline import run as pipeline
from reportgen.reading.parts import join
from tests.cluster.support import SHARES_THE_CLUSTER, write_parts
from tests.helpers import amounts, flagging, report, scored

pytestmark = SHARES_THE_CLUSTER


@pytest.fixture
def own_metric(own_metrics_forgotten):
    return reportgen.metric("own")


def test_a_worker_killed_in_mid_run_changes_nothing(on, cluster, own_metric):
    fuse, main = str(on.folder / "fuse"), os.getpid()

    @own_metric
    def error(actual, predicted):
        if os.getpid() == main:  # It plans the tallies from a sample.
            return abs(actual - predicted)
        try:
            os.remove(fuse)
        except FileNotFoundError:
            return abs(actual - predicted)
        return os.kill(os.getpid(), signal.SIGKILL)

    models = {"a": write_parts(on.folder / "a", amounts(rows=2000), 6)}
    undisturbed = on.cluster(models, metrics=["own", "rmse"])
    before = {nanny.pid for nanny in cluster.workers.values()}
    Path(fuse).touch()
    assert on.cluster(models, metrics=["own", "rmse"]) == undisturbed
    cluster.wait_for_workers(2)
    assert len(before - {nanny.pid for nanny in cluster.workers.values()}) == 1


def test_a_local_cluster_listens_on_loopback_only(cluster):
    processes = [os.getpid(), *(nanny.pid for nanny in cluster.workers.values())]
    sockets = [own for pid in processes for own in psutil.Process(pid).net_connections()]
    assert {own.laddr.ip for own in sockets if own.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_closes_a_local_cluster(tmp_path):
    write_parts(tmp_path / "a", amounts())
    (tmp_path / "script.py").write_text(
        "import multiprocessing, os, time, reportgen\n"
        "@reportgen.metric\n"
        "def slow(actual, predicted):\n"
        "    if not multiprocessing.parent_process():\n"
        "        return actual\n"
        "    print('tallying', flush=True)\n"
        "    while not os.path.exists('go'):\n"
        "        time.sleep(0.05)\n"
        "    return actual\n"
        "if __name__ == '__main__':\n"
        "    try:\n"
        "        reportgen.compare(['a'], metrics='slow', scheduler='local')\n"
        "    except KeyboardInterrupt:\n"
        "        print('stopped', flush=True)\n"
        "        input()\n"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, cwd=tmp_path, text=True, start_new_session=True, **pipes) as run:
        assert "tallying" in run.stdout.readline()
        children = psutil.Process(run.pid).children()
        workers = [own for own in children if "spawn_main" in " ".join(own.cmdline())]
        # A terminal sends it to the whole process group.
        os.killpg(run.pid, signal.SIGINT)
        (tmp_path / "go").touch()
        assert "stopped\n" in iter(run.stdout.readline, "")
        left = [own for own in workers if own.is_running()]
        _, errors = run.communicate("\n")
    assert workers
    assert not left
    assert errors == ""


@pytest.mark.slow
@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_while_the_workers_start(tmp_path):
    write_parts(tmp_path / "a", amounts())
    (tmp_path / "script.py").write_text(
        "import os, time, reportgen\n"
        "if __name__ == '__main__':\n"
        "    try:\n"
        "        reportgen.compare(['a'], scheduler='local')\n"
        "    except KeyboardInterrupt:\n"
        "        print('stopped')\n"
        "else:\n"
        "    print('starting', flush=True)\n"
        "    while not os.path.exists('go'):\n"
        "        time.sleep(0.05)\n"
    )
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, cwd=tmp_path, text=True, start_new_session=True, **pipes) as run:
        assert "starting" in run.stdout.readline()
        os.killpg(run.pid, signal.SIGINT)
        (tmp_path / "go").touch()
        output, errors = run.communicate()
    assert output.endswith("stopped\n")
    assert errors == ""


def test_a_timeout_in_a_task_ends_the_run(on):
    def time_out(_):
        raise TimeoutError("in the task")

    with (
        connected(Address(on.address), lambda status: None) as cluster,
        pytest.raises(TimeoutError, match="in the task"),
    ):
        cluster.one(time_out, None, "")


def test_a_part_that_changes_between_passes(on, monkeypatch):
    folder = write_parts(on.folder / "a", scored())

    def meddle(*given):
        scored(3)[150:].to_parquet(folder / "part.1.parquet", index=False)
        return shuffle(*given)

    monkeypatch.setattr(join, "shuffle", meddle)
    assert "changed while it was read" in on.refusal([folder])


class Files(http.server.SimpleHTTPRequestHandler):
    """Serves byte ranges, as an object store does, to those who have the token."""

    def do_GET(self):
        if "token=hunter2" not in self.path:
            return self.send_error(403)
        content = Path(self.translate_path(self.path)).read_bytes()
        first, last = self.headers.get("Range", f"bytes=0-{len(content)}")[6:].split("-")
        content = content[int(first) : int(last) + 1]
        self.send_response(206 if "Range" in self.headers else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path):
    handler = partial(Files, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as started:
        threading.Thread(target=started.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{started.server_port}"
        started.shutdown()


def test_urls_are_read_and_their_credentials_are_not_shown(on, server, capfd):
    folder = write_parts(on.folder / "a", scored())
    scored(2).to_parquet(on.folder / "b.parquet")
    url = f"http://me:hunter2@{server}/b.parquet?token=hunter2"
    result = reportgen.compare([folder.as_uri(), url], scheduler=on.address)
    from_paths = report([folder, on.folder / "b.parquet"], scheduler=on.address)
    assert result.to_dict()["models"] == from_paths["models"]
    assert result.to_dict()["inputs"][1]["file"] == f"http://{server}/b.parquet"
    page = result.save(on.folder / "report.html").read_text()
    assert "joined and tallied in parts" in page
    assert "Scores were binned" not in page
    refusal = on.refusal([url.replace("token", "expired")])
    assert f"cannot read http://{server}/b.parquet" in refusal
    assert "hunter2" not in "".join(
        [page, json.dumps(result.to_dict()), refusal, *capfd.readouterr()]
    )


@pytest.mark.parametrize(
    ("login", "problem"), [("", "No Dask scheduler answers"), ("me:hunter2@", "takes no login")]
)
def test_a_wrong_address(tmp_path, monkeypatch, capfd, login, problem):
    monkeypatch.setattr(engine, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(reportgen.ReportgenError) as refused:
            report([tmp_path], scheduler=f"tcp://{login}{place}")
    assert problem in str(refused.value)
    assert f" tcp://{place}" in str(refused.value)
    assert "hunter2" not in "".join(capfd.readouterr())


def test_a_cluster_on_another_python(on, monkeypatch):
    monkeypatch.setattr(engine, "_versions", lambda: {"Python": "2.7", "reportgen": "1"})
    theirs = "runs Python {}.{}, and this command runs Python 2.7.".format(*sys.version_info)
    models = on.written({"a": scored()})
    assert f"The scheduler ({on.address}) {theirs}" in on.refusal(models)
    # As a worker that joins after the start.
    monkeypatch.setattr(engine, "_check_workers", lambda client, address: None)
    assert f"A worker {theirs}" in on.refusal(models)


def test_workers_with_nowhere_to_keep_rows(tmp_path):
    with (
        dask.config.set({"temporary-directory": str(tmp_path / "gone")}),
        pytest.raises(reportgen.ReportgenError, match="DASK_TEMPORARY_DIRECTORY"),
    ):
        Stored({"rows": 1})


def test_a_partition_can_move_to_another_worker():
    assert pickle.loads(pickle.dumps(Stored({"rows": [1, 2], 0: "a"}))).get("rows") == [1, 2]


def test_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(reportgen.ReportgenError, match=r"pip install '\.\[dask\]'"):
        report([tmp_path], scheduler="local")


@pytest.mark.parametrize("name", ["parts", "a.csv"])
def test_input_too_large_for_memory_points_to_the_scheduler(tmp_path, monkeypatch, name):
    write_parts(tmp_path / "parts", scored())
    scored().to_csv(tmp_path / "a.csv")
    monkeypatch.setattr(capacity, "memory_size", lambda: 10_000)
    with pytest.raises(reportgen.ReportgenError, match=r"About 30\d pred.*`scheduler: local`"):
        report([tmp_path / name])
    flagging(100, 10, 150, 150).to_csv(tmp_path / "labels.csv")
    assert report([tmp_path / "labels.csv"])["rows"] == 300


def test_running_out_of_memory_points_to_the_scheduler(monkeypatch):
    def exhausted(config, tasks):
        raise MemoryError

    monkeypatch.setattr(pipeline, "read_test_sets", exhausted)
    with pytest.raises(reportgen.ReportgenError, match=r"too large.*`scheduler: local`"):
        report(scored())
