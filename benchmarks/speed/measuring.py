"""The time and peak memory of a command, with the processes that it starts."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import psutil

REPORTGEN = str(Path(sys.executable).with_name("reportgen"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.1f} CPU s, {self.megabytes:,.0f} MB"

    def against(self, other: "Cost") -> str:
        return ", ".join(f"{a / b:.2f}" for a, b in zip(astuple(self), astuple(other), strict=True))


def _memory(process: psutil.Process) -> int:
    """Where there are several processes, a page that they share counts once."""
    with contextlib.suppress(psutil.Error):
        if children := process.children(recursive=True):
            return sum(own.memory_full_info().pss for own in (process, *children))
        return process.memory_info().rss
    return 0


def seconds(command: list[str]) -> tuple[float, float]:
    """On the clock, and of CPU."""
    start, before = time.perf_counter(), os.times()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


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
    return [Cost(*own, peak) for own, peak in zip(np.median(rounds, axis=0), peaks, strict=True)]
