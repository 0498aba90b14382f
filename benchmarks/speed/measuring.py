"""The time and peak memory of a command, with the processes that it starts."""

import contextlib
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

REPORTGEN = str(Path(sys.executable).with_name("reportgen"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"

    def against(self, other: "Cost") -> str:
        return f"{self.seconds / other.seconds:.2f}, {self.megabytes / other.megabytes:.2f}"


def _memory(process: psutil.Process) -> int:
    """Where there are several processes, a page that they share counts once."""
    with contextlib.suppress(psutil.Error):
        if children := process.children(recursive=True):
            return sum(own.memory_full_info().pss for own in (process, *children))
        return process.memory_info().rss
    return 0


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def megabytes(command: list[str]) -> float:
    """In a run of its own, since watching takes time from a busy machine."""
    peak, done = 0, threading.Event()
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.005):
            peak = max(peak, _memory(process))

    threading.Thread(target=watch).start()
    code = process.wait()
    done.set()
    if code:
        raise subprocess.CalledProcessError(code, command)
    return peak / 1e6


def in_turn(commands: list[list[str]], repeats: int) -> list[Cost]:
    """The run that measures memory also warms the file cache. Times are medians."""
    peaks = [megabytes(command) for command in commands]
    rounds = [[seconds(command) for command in commands] for _ in range(repeats)]
    times = map(median, zip(*rounds, strict=True))
    return [Cost(*own) for own in zip(times, peaks, strict=True)]
