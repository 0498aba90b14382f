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
MOST_THREADS = 8
ROWS_WORTH_THREADS = 50_000
_NAME = "reportgen-shared"


def in_threads(work: Callable[[T], R], items: Iterable[T], ahead: float = math.inf) -> Iterator[R]:
    """As `map`. Where items are large, `ahead` limits how many each thread takes in advance.

    Work is shared out once, at the outermost call that has several items.
    """
    rest = iter(items)
    first = list(islice(rest, 2))
    if len(first) < 2 or threading.current_thread().name.startswith(_NAME):
        return map(work, chain(first, rest))
    return _shared(work, chain(first, rest), ahead)


def _shared(work: Callable[[T], R], items: Iterable[T], ahead: float) -> Iterator[R]:
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    started: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(threads, _NAME)
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > ahead * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        # After Ctrl-C or an error, nothing waits for the work that is left.
        pool.shutdown(wait=False, cancel_futures=True)
