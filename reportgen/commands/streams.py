"""Standard output and error, which may be full, closed, or in an encoding with few characters."""

import codecs
import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO

STAND_INS = dict(zip("▲▼●■○−–—×·“”’", '^v+xo---x|""\'', strict=True))
STAND_INS |= {"→": "->", "←": "<-", "…": "...", "±": "+/-", "²": "^2"}


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    """Characters with no stand-in are escaped, so that different names stay different."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(STAND_INS.get(each) or ascii(each)[1:-1] for each in lacking), error.end


class Log:
    """A stream that drops what cannot be written, so that a lost log stops nothing."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._dropping():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._dropping():
            self._stream.flush()

    @contextlib.contextmanager
    def _dropping(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = error
            # Python flushes the stream again as it exits, and exits with 120 if that fails.
            with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextlib.contextmanager
def as_logs() -> Iterator[None]:
    """Within it, writing to standard output or error never raises."""
    codecs.register_error("spelt-out", _spelt_out)
    with contextlib.ExitStack() as stack:
        for given, redirect in (
            (sys.stdout, contextlib.redirect_stdout),
            (sys.stderr, contextlib.redirect_stderr),
        ):
            # Python has None for a stream that was closed when it started.
            stream = given or stack.enter_context(open(os.devnull, "w"))
            if reconfigure := getattr(stream, "reconfigure", None):
                reconfigure(errors="spelt-out")
            log: Any = Log(stream)
            stack.enter_context(redirect(log))
            stack.callback(log.flush)
        yield


def output_failure() -> OSError | None:
    """Why some of standard output was lost, if it was."""
    sys.stdout.flush()
    return getattr(sys.stdout, "failure", None)
