"""Plots and the PDF, made in a second process that loads its libraries during the evaluation."""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.processes import Start, Worker, inbox, send, worker

# Setting a line and a picture loads most of what a PDF needs.
PROOF = """<b>a</b> b <img alt=c src='data:image/svg+xml,
<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><text>c</text></svg>'>"""


@contextlib.contextmanager
def render_worker(formats: list[str]) -> Iterator[Start]:
    if not {"html", "pdf"}.intersection(formats):
        yield partial
        return
    with contextlib.ExitStack() as stack:
        # The worker is killed, so it cannot remove the copies that WeasyPrint makes of fonts.
        scratch = stack.enter_context(_scratch_folder()) if "pdf" in formats else None
        # A session of its own keeps Ctrl-C away.
        started = worker(__name__, stdout=subprocess.PIPE, start_new_session=True)
        send(process := stack.enter_context(started), (formats, scratch))
        yield partial(_start_in, process)


def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True)
    except OSError:
        raise ReportgenError(
            "The PDF needs a folder for temporary files, and none can be written. Set TMPDIR."
        ) from None


def _start_in(process: Worker, function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    # Pickled twice, so that the worker imports what the job needs when it is ready to.
    send(process, pickle.dumps(partial(function, *arguments)))
    return partial(_result, process)


def _result(process: Worker) -> Any:
    assert process.stdout
    try:
        result, warned = pickle.load(process.stdout)
    except (EOFError, pickle.UnpicklingError):
        raise RuntimeError(f"the process that renders ended with code {process.wait()}") from None
    if isinstance(result, ReportgenError):
        raise result
    for warning in warned:
        warnings.warn(warning, stacklevel=1)
    return result


def _warm_up(formats: list[str]) -> None:
    from reportgen.plots.canvas import panel, to_svgs, unit_scale
    from reportgen.rendering.formats.pdf import to_pdf

    to_svgs([lambda: panel(100, unit_scale("x", 1), unit_scale("y", 1))[0]])
    if "pdf" in formats:
        with contextlib.suppress(ReportgenError), _without_programs():
            to_pdf(PROOF, b"")


@contextlib.contextmanager
def _without_programs() -> Iterator[None]:
    """On Linux, Python runs gcc and ld for each library name that WeasyPrint tries in vain.

    It finds the real ones without them. If it should not, the PDF's own job tries again.
    """
    if sys.platform != "linux" or not (path := os.environ.get("PATH")):
        yield
        return
    os.environ["PATH"] = os.devnull
    try:
        yield
    finally:
        os.environ["PATH"] = path


def _serve() -> None:
    next_job = inbox()
    gc.disable()
    formats, tempfile.tempdir = next_job()
    _warm_up(formats)
    while job := next_job():
        with warnings.catch_warnings(record=True) as warned:
            try:
                result = pickle.loads(job)()
            except ReportgenError as error:
                result = error
        pickle.dump((result, [warning.message for warning in warned]), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _serve()
