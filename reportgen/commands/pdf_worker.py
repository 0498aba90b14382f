"""The PDF, made in a second process. That loads its libraries while this one evaluates."""

import contextlib
import gc
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial

from reportgen.errors import ReportgenError
from reportgen.processes import Worker, inbox, send, worker
from reportgen.rendering.formats.pdf import to_pdf

# From the HTML and the JSON to the PDF.
PdfMaker = Callable[[str, bytes], bytes]
# Setting a line and a picture loads most of what a report needs.
PROOF = """<b>a</b> b <img alt=c src='data:image/svg+xml,
<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><text>c</text></svg>'>"""


@contextlib.contextmanager
def pdf_worker(formats: list[str]) -> Iterator[PdfMaker]:
    if "pdf" not in formats:
        yield to_pdf
        return
    # A session of its own keeps Ctrl-C away.
    with worker(__name__, stdout=subprocess.PIPE, start_new_session=True) as process:
        yield partial(_print_in, process)


def _print_in(process: Worker, html: str, report_json: bytes) -> bytes:
    assert process.stdout
    send(process, (html, report_json))
    answer = process.stdout.read()
    if process.wait():
        raise RuntimeError(f"the process that makes the PDF ended with code {process.returncode}")
    pdf, warned = pickle.loads(answer)
    if isinstance(pdf, ReportgenError):
        raise pdf
    for warning in warned:
        warnings.warn(warning, stacklevel=1)
    return bytes(pdf)


def _serve() -> None:
    next_job = inbox()
    gc.disable()
    with contextlib.suppress(ReportgenError):
        to_pdf(PROOF, b"")
    pdf: bytes | ReportgenError
    with warnings.catch_warnings(record=True) as warned:
        try:
            pdf = to_pdf(*next_job())
        except ReportgenError as error:
            pdf = error
    pickle.dump((pdf, [warning.message for warning in warned]), sys.stdout.buffer)
    gc.freeze()  # Or the interpreter would search every object for garbage as it exits.


if __name__ == "__main__":
    _serve()
