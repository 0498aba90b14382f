"""Work shared among threads, where the libraries that do it let go of Python's lock."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
THREADS = min(os.cpu_count() or 1, 8)
ROWS_WORTH_THREADS = 50_000
_busy: set[int] = set()


def in_threads(work: Callable[[T], R], items: Iterable[T], ahead: float = math.inf) -> Iterator[R]:
    """As `map`, and shared out if a core is free.

    Where items or results are large, `ahead` limits how many each thread takes in advance.
    """
    rest = iter(items)
    first = list(islice(rest, 2))
    if len(first) < 2 or len(_busy) >= THREADS:
        return map(work, chain(first, rest))
    return _shared(work, chain(first, rest), ahead)


def _shared(work: Callable[[T], R], items: Iterable[T], ahead: float) -> Iterator[R]:
    def do(item: T) -> R:
        _busy.add(thread := threading.get_ident())
        try:
            return work(item)
        finally:
            _busy.discard(thread)

    started: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(THREADS)
    try:
        for item in items:
            started.append(pool.submit(do, item))
            if len(started) > ahead * THREADS:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        # After Ctrl-C or an error, nothing waits for the work that is left.
        pool.shutdown(wait=False, cancel_futures=True)
