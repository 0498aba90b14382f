"""Settings for the command's process. A program that imports reportgen keeps its own."""

import atexit
import gc
import os
import sys

# Options of glibc's allocator.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


def tune_process() -> None:
    # Rows are tallied in threads already, and OpenBLAS's own would spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Nearly every object lives to the end, so searching often for garbage is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if sys.platform == "linux":
        _reuse_freed_memory()


def _reuse_freed_memory() -> None:
    """Fresh pages are slow to fill, and each thread would otherwise keep a heap of its own."""
    import ctypes

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_TRIM_THRESHOLD, 2**28)
        mallopt(M_MMAP_THRESHOLD, 2**25)
        mallopt(M_ARENA_MAX, 1)
