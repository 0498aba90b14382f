"""Exit code 1 means a failed requirement, whatever happens to the log or the program."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import flagging

MODULE = [sys.executable, "-m", "reportgen"]
GATE = ["build", "c.yaml", "--check", "-f", "json"]


def write_gate(folder, least_recall, name="b"):
    flagging(60, 10).to_csv(folder / "a.csv", index=False)
    flagging(90, 30).to_csv(folder / "b.csv", index=False)
    models = f"models: [a.csv, {{name: {name}, file: b.csv}}]\n"
    require = f"require: [{{metric: recall, min: {least_recall}}}]\n"
    (folder / "c.yaml").write_text(models + require, "utf-8")


@contextlib.contextmanager
def unwritable(kind):
    if kind == "full disk":
        if not os.path.exists("/dev/full"):
            pytest.skip("There is no /dev/full")
        descriptor = os.open("/dev/full", os.O_WRONLY)
    else:
        reader, descriptor = os.pipe()
        os.close(reader)
    yield descriptor
    os.close(descriptor)


@pytest.mark.parametrize(
    ("kind", "least_recall", "code"),
    [("full disk", 0.5, 0), ("closed pipe", 0.99, 1), ("full disk", "high", 2)],
)
def test_a_lost_log_changes_no_exit_code(tmp_path, kind, least_recall, code):
    write_gate(tmp_path, least_recall)
    with unwritable(kind) as log:
        done = subprocess.run([*MODULE, *GATE], cwd=tmp_path, stdout=log, stderr=log)
    assert done.returncode == code
    assert (tmp_path / "reports/c/report.json").exists() == (code != 2)


def test_streams_that_are_closed_from_the_start(cli, tmp_path, monkeypatch):
    write_gate(tmp_path, 0.99)
    monkeypatch.setattr(sys, "stderr", None)
    done = cli(*GATE)
    assert done.code == 1
    assert "Not met" not in done.out


def test_a_result_that_could_not_be_printed_is_an_error():
    with unwritable("full disk") as out:
        done = subprocess.run([*MODULE, "--version"], stdout=out, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert b"Cannot write to standard output: No space left" in done.stderr


@pytest.mark.parametrize(
    "crash", [BaseException(), MemoryError(), EOFError(), SystemExit(1), SystemExit("text")]
)
def test_a_crash_of_any_kind_exits_2(cli, tmp_path, monkeypatch, crash):
    def crashing(*_):
        raise crash

    write_gate(tmp_path, 0.5)
    monkeypatch.setattr("reportgen.commands.reporting.run_study", crashing)
    done = cli(*GATE)
    assert done.code == 2
    assert "a fault in reportgen" in done.err


def test_a_dependency_that_does_not_load_exits_2(tmp_path):
    (tmp_path / "typer.py").write_text("raise ImportError('half installed')")
    done = subprocess.run([*MODULE, "--help"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 2
    assert b"half installed" in done.stderr


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_narrow_encoding_keeps_marks_and_names_apart(cli, tmp_path, monkeypatch, encoding):
    write_gate(tmp_path, 0.5, name="Ωb")
    with open("out.txt", "w", encoding=encoding) as out:
        monkeypatch.setattr(sys, "stdout", out)
        assert cli(*GATE).code == 0
    shown = Path("out.txt").read_text(encoding)
    # Recall rose from 60/100 to 90/100, and precision fell from 60/70 to 90/120.
    for expected in ("^ 0.900", "v 0.750", "+ pass", "\\u03a9b"):
        assert expected in shown
    assert "?" not in shown


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces these caps")
@pytest.mark.parametrize(("flag", "megabytes"), [("-v", 100), ("-v", 250), ("-d", 40)])
def test_a_cap_on_memory_that_is_too_low_to_start_exits_2(tmp_path, flag, megabytes):
    write_gate(tmp_path, 0.5)
    capped = ["sh", "-c", f'ulimit {flag} {megabytes * 1000} && exec "$@"', "sh", *MODULE, *GATE]
    done = subprocess.run(capped, cwd=tmp_path, capture_output=True, text=True, timeout=20)
    assert done.returncode == 2
    assert f"(ulimit {flag}) is capped" in done.stderr
