"""Progress and Ctrl-C, on a terminal of the test's own."""

import contextlib
import os
import pty
import signal
import subprocess
import sys

import psutil
import pytest

from tests.helpers import scored

STUCK_IN_A_THREAD = """
import threading
from reportgen.cli import main
from reportgen.tasks.binary import scoring
scoring.operate = lambda *_: threading.Event().wait()
main()
"""


@pytest.mark.usefixtures("interruptible")
def test_progress_shows_and_ctrl_c_stops_at_once_leaving_nothing(tmp_path):
    scored().to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "report.html").write_text("earlier")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", STUCK_IN_A_THREAD, "compare", "a.csv", "-o", "."]
    process = subprocess.Popen(
        command, cwd=tmp_path, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    )
    os.close(terminal)
    try:
        shown = b""
        while shown.count(b"Evaluating") < 5:
            shown += os.read(screen, 4096)
        (printer,) = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
        with contextlib.suppress(OSError):
            while rest := os.read(screen, 4096):
                shown += rest
    finally:
        process.kill()
        os.close(screen)
    assert b"Traceback" not in shown
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l"), "the cursor stays hidden"
    assert not printer.is_running()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "report.html"]
    assert (tmp_path / "report.html").read_text() == "earlier"
