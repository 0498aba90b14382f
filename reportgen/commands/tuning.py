"""Settings for the command's process. A program that imports reportgen keeps its own."""

import atexit
import contextlib
import gc
import os
import re
import sys
from pathlib import Path

# Options of glibc's allocator.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
_ZEN_4 = re.compile(r"AuthenticAMD\ncpu family\s*: 25\n.* avx512f ", re.DOTALL)


def tune_process() -> None:
    # Rows are tallied in threads already, and OpenBLAS's own would spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Nearly every object lives to the end, so searching often for garbage is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if sys.platform == "linux":
        _reuse_freed_memory()
        with contextlib.suppress(OSError), Path("/proc/cpuinfo").open() as processors:
            avoid_slow_sort(processors.read(4096))


def _reuse_freed_memory() -> None:
    """Fresh pages are slow to fill, and each thread would otherwise keep a heap of its own."""
    import ctypes

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_TRIM_THRESHOLD, 2**28)
        mallopt(M_MMAP_THRESHOLD, 2**25)
        mallopt(M_ARENA_MAX, 1)


def avoid_slow_sort(processor: str) -> None:
    """On AMD's Zen 4, NumPy sorts six times slower with AVX-512 than without it."""
    if not _ZEN_4.search(processor) or "NPY_ENABLE_CPU_FEATURES" in os.environ:
        return
    from importlib.metadata import distribution

    numpy = distribution("numpy")
    # A build for one machine may not load without it, and older ones call it by other names.
    portable = "manylinux" in (numpy.read_text("WHEEL") or "")
    if portable and [int(part) for part in numpy.version.split(".")[:2]] >= [2, 4]:
        os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4")
