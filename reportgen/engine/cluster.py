"""A connection to Dask, on which to do some work on each piece and add up the results."""

import logging
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, reduce
from importlib.metadata import version
from multiprocessing import resource_tracker
from typing import Any, TypeVar
from uuid import uuid4

import cloudpickle
import dask
import distributed
from distributed.shuffle._exceptions import P2POutOfDiskError
from distributed.system import MEMORY_LIMIT

from reportgen.config.address import Address
from reportgen.errors import NeedsSettings, ReportgenError

T = TypeVar("T")
LOOPBACK = "127.0.0.1"
SECONDS_TO_CONNECT = 5
SECONDS_WITHOUT_WORKERS = 60
BYTES_A_WORKER = 2 * 2**30
# For each thread of the cluster.
TASKS_AHEAD = 3
BYTES_IN_A_TASK = 2**16
SETTINGS = {
    # The bin edges of many classes are large.
    "distributed.admin.large-graph-warning-threshold": "1GB",
    # By Dask's default, local workers return each freed array to the system, which is slow.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.worker.profile.enabled": False,
    "distributed.p2p.comm.buffer": "128 MiB",
    # A stolen task would take its partition along, which costs more than the task.
    "distributed.scheduler.work-stealing": False,
    "dataframe.convert-string": False,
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


def _versions() -> dict[str, str]:
    """What the workers must have alike. Pickled code runs only on the Python that made it."""
    return {"Python": "{}.{}".format(*sys.version_info), "reportgen": _installed()}


@cache
def _installed() -> str:
    return version("reportgen")


def _check_versions(who: str, theirs: Mapping[str, str], ours: Mapping[str, str]) -> None:
    for name in (name for name in theirs if theirs[name] != ours[name]):
        raise ReportgenError(
            f"{who} runs {name} {theirs[name]}, and this command runs {name} {ours[name]}. Use "
            "one version here, on the scheduler and on every worker."
        )


class Sealed:
    """A value for a worker. Dask logs a failed task's arguments, and these may hold a password."""

    def __init__(self, value: Any) -> None:
        self._content, self._made_by, self._name = cloudpickle.dumps(value), _versions(), uuid4()

    @property
    def size(self) -> int:
        return len(self._content)

    def __dask_tokenize__(self) -> str:
        return self._name.hex

    def opened(self) -> Any:
        _check_versions("A worker", _versions(), self._made_by)
        return pickle.loads(self._content)


def attempt(work: Sealed, item: Any) -> Any:
    """A fault is returned, and without the errors behind it, which may quote a password."""
    try:
        return work.opened()(item.opened() if isinstance(item, Sealed) else item)
    except NeedsSettings as fault:
        bare = type(fault)(*fault.args)
        vars(bare).update(vars(fault))
        return bare
    except ReportgenError as fault:
        return ReportgenError(str(fault))


def unless_fault(result: T | ReportgenError) -> T:
    if isinstance(result, ReportgenError):
        raise result
    return result


def no_scratch_space(cause: str) -> ReportgenError:
    return ReportgenError(
        f"A worker cannot keep its share of the rows on disk ({cause}). Point the workers’ "
        "DASK_TEMPORARY_DIRECTORY at a larger disk, or add workers."
    )


def _itself(value: T) -> T:
    return value


@dataclass(frozen=True, eq=False)
class Cluster:
    client: Any
    address: Address
    tell: Callable[[str], None]

    def each(self, work: Callable[[Any], T], items: Sequence[Any], status: str) -> Iterator[T]:
        """Results in order. Few tasks run ahead, so that few results wait in memory.

        An item may be a Future. The work then goes to the worker that holds its value.
        """
        sealed = Sealed(work)
        if sealed.size > BYTES_IN_A_TASK:
            # A copy in every task would pile up in memory, and scattered data dies with its worker.
            sealed = self.client.submit(_itself, sealed, pure=False)
        held = [item for item in items if isinstance(item, distributed.Future)]
        with self._in_touch():
            holders = self.client.who_has(held) if held else {}

        def submit(item: Any) -> Any:
            if not isinstance(item, distributed.Future):
                return self.client.submit(attempt, sealed, Sealed(item), pure=False)
            workers = holders.get(item.key) or None
            near = {"workers": workers, "allow_other_workers": bool(workers)}
            return self.client.submit(attempt, sealed, item, pure=False, **near)

        waiting = deque(items)
        ahead = TASKS_AHEAD * max(sum(self._threads().values()), 1)
        running: deque[Any] = deque()
        for done in range(len(items)):
            self.tell(f"{status} ({done * 100 // len(items)}%)")
            while waiting and len(running) < ahead:
                running.append(submit(waiting.popleft()))
            yield unless_fault(self._result(running.popleft()))

    def wait(self, futures: Sequence[Any], status: str) -> None:
        """Until each has its value, which stays on its worker."""
        for done, flag in enumerate([self.client.submit(bool, future) for future in futures]):
            self.tell(f"{status} ({done * 100 // len(futures)}%)")
            self._result(flag)

    def one(self, work: Callable[[Any], T], item: Any, status: str) -> T:
        return next(self.each(work, [item], status))

    def total(self, work: Callable[[Any], Any], items: Sequence[Any], status: str) -> Any:
        """Added in the items' order, so that no digit depends on which worker was first."""
        return added(self.each(work, items, status))

    def _threads(self) -> dict[str, int]:
        with self._in_touch():
            return dict(self.client.nthreads())

    @contextmanager
    def _in_touch(self) -> Iterator[None]:
        try:
            yield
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
                if future.status == "error" and isinstance(future.exception(), TimeoutError):
                    raise  # It is the task's own, and not the end of the wait.
                if self._threads():
                    last_seen = time.monotonic()
            except distributed.KilledWorker:
                raise ReportgenError(
                    "Workers died again and again on one piece of the input. Give each of their "
                    "threads 2 GB of memory."
                ) from None
            except P2POutOfDiskError:
                raise no_scratch_space("no space left on device") from None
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
            with _ctrl_c_put_off():
                cluster = stack.enter_context(local_cluster())
                client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
                client.register_worker_callbacks(_ignore_ctrl_c)
        else:
            tell(f"Connecting to {address}")
            client = stack.enter_context(_client_at(address))
            _check_workers(client, address)
        yield Cluster(client, address, tell)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """It takes effect at the end, and never in a process that was started meanwhile."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not (in_main_thread and hasattr(signal, "pthread_sigmask")):
        yield
        return
    # Starting this process unblocks the signal, so it must not be left to the first worker.
    resource_tracker.ensure_running()
    pressed = []
    # Processes inherit the mask. The handler is for the threads that are running already.
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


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
    found = client.get_versions()
    scheduler = [(f"The scheduler ({address})", found["scheduler"])]
    for who, own in scheduler + [(f"A worker of {address}", w) for w in found["workers"].values()]:
        python = ".".join(own["packages"]["python"].split(".")[:2])
        _check_versions(who, {"Python": python}, _versions())
    ours = _installed()
    if any(
        theirs != ours for theirs in client.run(version, "reportgen", on_error="return").values()
    ):
        raise ReportgenError(
            f"A worker of {address} lacks reportgen {ours}. Install that version on the "
            "scheduler and on every worker."
        )
