"""How a command ends. Exit code 1 means a requirement that is not met, and nothing else."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import NoReturn

from reportgen.commands.streams import as_logs
from reportgen.errors import ReportgenError
from reportgen.words import printable

NOT_CLEARED, STOPPED, INTERRUPTED = 1, 2, 130
ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
SECONDS_TO_TIDY = 3


class NotCleared(Exception):
    """Holds the text of each requirement that did not pass."""


def run(command: Callable[[], object]) -> NoReturn:
    with as_logs(), _ending_like_ctrl_c():
        code = _exit_code(command)
    if code == INTERRUPTED:
        os._exit(code)  # A usual exit would wait for the threads that are still at work.
    sys.exit(code)


def _exit_code(command: Callable[[], object]) -> int:
    try:
        command()
    except NotCleared as unmet:
        print(*(f"Not met: {printable(text)}" for text in unmet.args), sep="\n", file=sys.stderr)
        return NOT_CLEARED
    except ReportgenError as error:
        lines = map(printable, str(error).split("\n"))
        print("Error:", "\n".join(lines), file=sys.stderr)
        return STOPPED
    except BaseException as error:
        code = (error.code or 0) if isinstance(error, SystemExit) else None
        if code == INTERRUPTED or isinstance(error, KeyboardInterrupt):
            print("Interrupted.", file=sys.stderr)
            return INTERRUPTED
        if code in (0, STOPPED):
            return int(code)
        # Even this can fail, for lack of memory.
        with contextlib.suppress(Exception):
            import traceback

            traceback.print_exc()
        print("Error: this is a fault in reportgen. Please report the text above.", file=sys.stderr)
        return STOPPED
    return 0


@contextlib.contextmanager
def _ending_like_ctrl_c() -> Iterator[None]:
    """SIGTERM and SIGHUP first let the command stop its workers and remove its temporary files."""
    # Under nohup, SIGHUP is ignored and must stay so.
    caught = [each for each in ENDING_SIGNALS if signal.getsignal(each) == signal.SIG_DFL]
    caught *= threading.current_thread() is threading.main_thread()
    received: list[int] = []

    def restore() -> None:
        for each in caught:
            signal.signal(each, signal.SIG_DFL)

    def interrupt(number: int, frame: object) -> None:
        restore()
        received.append(number)
        threading.Timer(SECONDS_TO_TIDY, os.kill, (os.getpid(), number)).start()
        raise KeyboardInterrupt

    for each in caught:
        signal.signal(each, interrupt)
    try:
        yield
    finally:
        restore()
        if received:
            signal.raise_signal(received[0])
