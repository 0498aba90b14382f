"""Worker processes that cannot outlive their parent, and the lock on a process's own settings."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

# Held while a library's global settings are changed. Two threads that each put back what they
# found would leave the other's changes in place.
GLOBAL_SETTINGS = threading.RLock()
ORPHANED = 3
# A worker runs its parent's copy of reportgen, which in a clone may not be the installed one.
START = """
import importlib.machinery, importlib.util, runpy, sys
spec = importlib.machinery.PathFinder.find_spec("reportgen", [sys.argv[1]])
sys.modules["reportgen"] = package = importlib.util.module_from_spec(spec)
spec.loader.exec_module(package)
runpy.run_module(sys.argv[2], run_name="__main__", alter_sys=True)
"""

Worker: TypeAlias = "subprocess.Popen[bytes]"
# It takes a function and its arguments, and gives the function that waits for the result.
# `functools.partial` is one, which does the work in this process.
Start: TypeAlias = Callable[..., Callable[[], Any]]


@contextlib.contextmanager
def worker(module: str, **options: Any) -> Iterator[Worker]:
    """A process that runs a module, which must call `inbox`. `options` are Popen's."""
    home = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    # -P keeps the user's folder off the import path.
    command = [sys.executable, "-P", "-c", START, home, module]
    with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def send(process: Worker, job: Any) -> None:
    """The pipe stays open. A worker that has died is known by its exit code."""
    assert process.stdin
    unsent = memoryview(pickle.dumps(job))
    with contextlib.suppress(BrokenPipeError):
        while unsent:
            unsent = unsent[os.write(process.stdin.fileno(), unsent) :]


def inbox() -> Callable[[], Any]:
    """In a worker: a function that waits for the next job.

    The system closes the pipe when the parent ends, even by SIGKILL, and the worker then ends too.
    """
    from queue import SimpleQueue

    jobs: SimpleQueue[Any] = SimpleQueue()
    # On Windows, libraries hang as they load while a thread reads standard input itself.
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(pipe))
        finally:
            os._exit(ORPHANED)

    threading.Thread(target=listen, daemon=True).start()
    return jobs.get
