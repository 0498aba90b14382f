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
    # -P keeps the user's folder off the import path, and a session of its own keeps Ctrl-C away.
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as process:
        try:
            yield partial(_print_in, process)
        finally:
            process.kill()


def _print_in(process: subprocess.Popen[bytes], html: str, report_json: bytes) -> bytes:
    answer, _ = process.communicate(pickle.dumps((html, report_json)))
    if process.returncode:
        raise RuntimeError(f"the process that makes the PDF ended with code {process.returncode}")
    pdf, warned = pickle.loads(answer)
    if isinstance(pdf, ReportgenError):
        raise pdf
    for warning in warned:
        warnings.warn(warning, stacklevel=1)
    return bytes(pdf)


def _serve() -> None:
    gc.disable()
    with contextlib.suppress(ReportgenError):
        to_pdf(PROOF, b"")
    # Nothing comes if the command was killed.
    if job := sys.stdin.buffer.read():
        pdf: bytes | ReportgenError
        with warnings.catch_warnings(record=True) as warned:
            try:
                pdf = to_pdf(*pickle.loads(job))
            except ReportgenError as error:
                pdf = error
        pickle.dump((pdf, [warning.message for warning in warned]), sys.stdout.buffer)
    gc.freeze()  # Or the interpreter would search every object for garbage as it exits.


if __name__ == "__main__":
    _serve()
