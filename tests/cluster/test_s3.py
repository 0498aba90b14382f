"""Parts read from a real S3 server, MinIO, which these tests start on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import fsspec
import pytest

import reportgen
from reportgen.engine.cluster import local_cluster
from reportgen.reading.parts import join
from tests.cluster.support import Runner, assert_same_report
from tests.helpers import report, scored

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("s3")]
KEY, SECRET, WRONG_SECRET = "key-of-the-test", "secret-of-the-test", "a-wrong-secret"
MODELS = {name: f"s3://results/{name}" for name in "ab"}
TRUTH = "s3://results/truth"


@dataclass
class Server:
    process: subprocess.Popen
    endpoint: str

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def started(folder):
    if not shutil.which("minio"):
        (pytest.fail if os.environ.get("REPORTGEN_ALL_TESTS") else pytest.skip)("needs minio")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "HOME": str(folder)}
    settings |= dict.fromkeys(("MINIO_UPDATE", "MINIO_CALLHOME_ENABLE", "MINIO_BROWSER"), "off")
    command = [shutil.which("minio"), "server", "--address", address, str(folder / "data")]
    with open(log := folder / "log", "w") as output:
        process = subprocess.Popen(command, env=settings, stdout=output, stderr=output)
    server, deadline = Server(process, f"http://{address}"), time.monotonic() + 120
    try:
        while f"API: {server.endpoint}" not in log.read_text():
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield server
    finally:
        server.stop()


def configure(endpoint, secret):
    """On a worker. Nothing is left for the client to look up elsewhere."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        del os.environ[name]
    os.environ |= {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_MAX_ATTEMPTS": "1",
        "no_proxy": "127.0.0.1",
    }
    fsspec.get_filesystem_class("s3").clear_instance_cache()


def upload(folder):
    """On a worker."""
    system = fsspec.filesystem("s3")
    system.mkdir("results")
    for path in folder.rglob("*.parquet"):
        system.put_file(str(path), f"results/{path.relative_to(folder)}")


@pytest.fixture(scope="module")
def client():
    """Of a cluster of its own, since the workers' environment is changed."""
    with local_cluster(workers=1) as cluster, cluster.get_client() as client:
        yield client


@pytest.fixture(scope="module")
def on(client, tmp_path_factory):
    runner = Runner(client.scheduler.address, tmp_path_factory.mktemp("parts"))
    frames = {"a": scored(1, 1), "b": scored(2, 2)}
    runner.written({name: frame.drop(columns="y_true") for name, frame in frames.items()})
    runner.written({"truth": frames["a"][["id", "y_true"]]})
    return runner


@pytest.fixture
def server(client, on, tmp_path, capfd, caplog):
    with started(tmp_path) as server:
        client.run(configure, server.endpoint, SECRET)
        client.run(upload, on.folder)
        yield server
    logs = [*capfd.readouterr(), *map(str, caplog.get_records("call")), client.get_worker_logs()]
    assert_no_credentials(str(logs))


def assert_no_credentials(text):
    assert [secret for secret in (KEY, SECRET, WRONG_SECRET) if secret in text] == []


def test_the_report_is_that_of_the_same_parts_in_memory(on, server, tmp_path):
    result = reportgen.compare(MODELS, truth=TRUTH, scheduler=on.address)
    local = {name: on.folder / name for name in MODELS}
    # The notes name each input by its URL, where those in memory have only the folder's name.
    notes = [note.replace("s3://results/", "") for note in result.to_dict()["inferred"]]
    expected = report(local, truth=on.folder / "truth")
    assert_same_report(result.to_dict() | {"inferred": notes}, expected)
    assert [own["file"] for own in result.to_dict()["inputs"]] == [TRUTH, *MODELS.values()]
    pages = [result.save(tmp_path / f"report.{kind}").read_text() for kind in ("html", "md")]
    assert_no_credentials(json.dumps([result.to_dict(), *pages]))


def test_a_missing_object_and_a_refused_key(client, on, server):
    for url in ("s3://results/c", "s3://no-such-bucket/a"):
        assert f"cannot read {url}: it was not found" in on.refusal([url], truth=TRUTH)
    with_login = on.refusal([f"s3://{KEY}:{SECRET}@results/a"], truth=TRUTH)
    assert "cannot read s3://results/a" in with_login
    client.run(configure, server.endpoint, WRONG_SECRET)
    refusal = on.refusal(MODELS, truth=TRUTH)
    assert "cannot read s3://results/truth: access was refused" in refusal
    assert_no_credentials(with_login + refusal)


def test_a_server_that_stops_in_mid_run(on, server, monkeypatch):
    shuffle = join.shuffle
    monkeypatch.setattr(join, "shuffle", lambda *given: server.stop() or shuffle(*given))
    refusal = on.refusal(MODELS, truth=TRUTH)
    assert refusal.startswith("A worker cannot read s3://results/")
    assert "the server does not answer" in refusal
    assert_no_credentials(refusal)
