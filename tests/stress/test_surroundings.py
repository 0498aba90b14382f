"""The caller's threads, settings and checkout."""

import os
import shutil
import subprocess
import sys
import threading
import warnings
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import pytest

import reportgen
from reportgen.metrics.custom import UserFunction
from reportgen.plots.canvas import report_style

ROOT = Path(reportgen.__file__).parents[1]
DRAW = """
import os, reportgen
report = reportgen.compare([0.5, 2.5, 2.0], truth=[1.5, 2.25, 3.5])
{}
import matplotlib
print(os.environ["MPLBACKEND"], matplotlib.get_backend(auto_select=False))
"""


def test_threads_that_draw_leave_the_callers_style():
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def first():
        with report_style():
            first_in.set()
            second_in.wait(0.3)
        first_out.set()

    def second():
        first_in.wait()
        with report_style():
            second_in.set()
            first_out.wait()
            return matplotlib.rcParams["font.size"]

    with matplotlib.rc_context({"font.size": 30}), ThreadPoolExecutor(2) as pool:
        drawn = [pool.submit(first), pool.submit(second)]
        assert [each.result() for each in drawn] == [None, 7.5]
        assert matplotlib.rcParams["font.size"] == 30


def test_threads_that_declare_metrics_leave_the_callers_warning_filters():
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def first(tp):
        first_in.set()
        second_in.wait(0.3)
        return tp

    def second(tp):
        second_in.set()
        first_out.wait()
        return tp

    def probe(function):
        return UserFunction(function, "own", None, None).range

    before = list(warnings.filters)
    with ThreadPoolExecutor(2) as pool:
        pool.submit(probe, first).add_done_callback(lambda _: first_out.set())
        first_in.wait()
        assert pool.submit(probe, second).result() == "0 and up"
    assert warnings.filters == before


@pytest.mark.parametrize(
    ("backend", "in_use", "step"),
    [
        ("module://matplotlib_inline.backend_inline", None, "report.save('report.html')"),
        pytest.param("absent", None, "report.figure(report.figures[0])", marks=pytest.mark.slow),
        pytest.param("pdf", "pdf", "report.save('report.html')", marks=pytest.mark.slow),
    ],
)
def test_any_mplbackend_draws_and_is_kept_for_the_caller(tmp_path, backend, in_use, step):
    command, environment = [sys.executable, "-c", DRAW.format(step)], {"MPLBACKEND": backend}
    shown = subprocess.check_output(command, cwd=tmp_path, env=os.environ | environment, text=True)
    # Where Jupyter's backend is installed, it is in use.
    assert shown.split() in ([backend, str(in_use)], [backend, backend])


def test_a_clone_without_symbolic_links_runs_its_own_code(tmp_path):
    def without_links(folder, names):
        return [name for name in names if Path(folder, name).is_symlink()]

    for name in ("reportgen", "templates"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=without_links)
    with open(tmp_path / "reportgen/plots/svg.py", "a") as source:
        source.write("compacted = lambda svg: '<svg>from the clone</svg>'")
    (tmp_path / "a.csv").write_text("y_true,y_pred\n1,1\n0,1\n")
    command = [sys.executable, "-m", "reportgen", "compare", "a.csv", "-qo", "out", "-fhtml"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert b64encode(b"<svg>from the clone</svg>") in (tmp_path / "out/report.html").read_bytes()
