"""Dask, used for one thing: to do some work on each piece and add up the results."""

import logging
import os
import pickle
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import reduce
from importlib.metadata import version
from typing import Any, TypeVar

import cloudpickle
import dask
import distributed
from distributed.system import MEMORY_LIMIT

from reportgen.config.address import Address
from reportgen.errors import ReportgenError

T = TypeVar("T")
LOOPBACK = "127.0.0.1"
SECONDS_TO_CONNECT = 5
SECONDS_WITHOUT_WORKERS = 60
BYTES_A_WORKER = 2 * 2**30
SETTINGS = {
    # The bin edges of many classes are large.
    "distributed.admin.large-graph-warning-threshold": "1GB",
    # By Dask's default, local workers return each freed array to the system, which is slow.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.worker.profile.enabled": False,
}


def added(results: Iterable[Any]) -> Any:
    """Lists add place by place and maps key by key. None stands for no rows."""
    return reduce(plus, results, None)


def plus(one: Any, other: Any) -> Any:
    if one is None or other is None:
        return other if one is None else one
    if isinstance(one, list):
        return [plus(*pair) for pair in zip(one, other, strict=True)]
    if isinstance(one, dict):
        return {key: plus(one.get(key), other.get(key)) for key in one | other}
    return one + other


def _attempt(work: bytes, item: bytes) -> Any:
    """Dask logs a failed task with its arguments, so these are opaque and faults are returned."""
    try:
        return pickle.loads(work)(pickle.loads(item))
    except ReportgenError as fault:
        return ReportgenError(str(fault))


@dataclass(frozen=True, eq=False)
class Cluster:
    client: Any
    address: Address
    tell: Callable[[str], None]

    def each(self, work: Callable[[Any], T], items: Sequence[Any], status: str) -> Iterator[T]:
        """Results in order. Few tasks run ahead, so that few results wait in memory."""
        # A copy in every task would pile up in memory, and scattered data dies with its worker.
        packed = self.client.submit(bytes, cloudpickle.dumps(work), pure=False)
        waiting = deque(items)
        ahead = 2 * max(sum(self._threads().values()), 1)
        running: deque[Any] = deque()
        for done in range(len(items)):
            self.tell(f"{status} ({done * 100 // len(items)}%)")
            while waiting and len(running) < ahead:
                item = pickle.dumps(waiting.popleft())
                running.append(self.client.submit(_attempt, packed, item, pure=False))
            result = self._result(running.popleft())
            if isinstance(result, ReportgenError):
                raise result
            yield result

    def one(self, work: Callable[[Any], T], item: Any, status: str) -> T:
        return next(self.each(work, [item], status))

    def total(self, work: Callable[[Any], Any], items: Sequence[Any], status: str) -> Any:
        """Added in the items' order, so that no digit depends on which worker was first."""
        return added(self.each(work, items, status))

    def _threads(self) -> dict[str, int]:
        try:
            return dict(self.client.nthreads())
        except (OSError, AttributeError):
            raise self._lost() from None

    def _lost(self) -> ReportgenError:
        return ReportgenError(f"The scheduler ({self.address}) was lost in mid-run. Run it again.")

    def _result(self, future: Any) -> Any:
        last_seen = time.monotonic()
        while True:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                if self._threads():
                    last_seen = time.monotonic()
            except distributed.KilledWorker:
                raise ReportgenError(
                    "Workers died again and again on one piece of the input. Give each of their "
                    "threads 2 GB of memory."
                ) from None
            except distributed.CancelledError:
                raise self._lost() from None
            if time.monotonic() - last_seen > SECONDS_WITHOUT_WORKERS:
                raise ReportgenError(
                    f"The scheduler ({self.address}) has had no worker for "
                    f"{SECONDS_WITHOUT_WORKERS} seconds. Start some with `dask worker`."
                )


@contextmanager
def connected(address: Address, tell: Callable[[str], None]) -> Iterator[Cluster]:
    """However it ends, it closes the cluster that it started, and only leaves any other."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(SETTINGS))
        if address.secret == "local":
            tell("Starting workers")
            cluster = stack.enter_context(local_cluster())
            client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
            client.register_worker_callbacks(_ignore_ctrl_c)
        else:
            tell(f"Connecting to {address}")
            client = stack.enter_context(_client_at(address))
            _check_workers(client, address)
        yield Cluster(client, address, tell)


def _ignore_ctrl_c() -> None:
    """It reaches the workers too, and each would print a traceback. They are closed from here."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def local_cluster(workers: int | None = None) -> Any:
    room = max(MEMORY_LIMIT // BYTES_A_WORKER, 1)
    try:
        return distributed.LocalCluster(
            n_workers=workers or min(os.cpu_count() or 1, room),
            threads_per_worker=1,
            host=LOOPBACK,
            # Without this, its status pages listen on every interface even with no dashboard.
            dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        )
    except RuntimeError as error:
        raise ReportgenError(
            "The workers did not start. In a script, call reportgen under "
            '`if __name__ == "__main__":`, since each worker imports the script again.'
        ) from error


def _client_at(address: Address) -> Any:
    if "@" in address.secret.partition("?")[0]:
        # Dask has no logins, and would send the password to a name server as part of the host.
        raise ReportgenError(f"The address of the scheduler {address} takes no login. Remove it.")
    try:
        return distributed.Client(address.secret, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except Exception:
        # Whatever Dask raises quotes the address in full.
        raise ReportgenError(
            f"No Dask scheduler answers at {address}. Check the address, or set `scheduler: local`."
        ) from None


def _check_workers(client: Any, address: Address) -> None:
    ours = version("reportgen")
    if any(
        theirs != ours for theirs in client.run(version, "reportgen", on_error="return").values()
    ):
        raise ReportgenError(
            f"A worker of {address} lacks reportgen {ours}. Install that version on the "
            "scheduler and on every worker."
        )
