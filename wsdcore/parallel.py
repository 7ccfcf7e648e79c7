"""One way to run batches, whether in this process, in several, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from wsdcore.errors import WsdError

A = TypeVar("A")
B = TypeVar("B")
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
WAIT_SECONDS = 20


@dataclass(frozen=True)
class Workers:
    executor: Executor
    ahead: int  # batches in flight: enough to keep all busy, and few enough for flat memory

    def map(self, work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
        """Results in order, each once, however often a cluster had to run it."""
        running: deque[Future[B]] = deque()
        try:
            for item in items:
                running.append(self.executor.submit(work, item))
                if len(running) >= self.ahead:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor:
            raise WsdError(
                "a worker process died, perhaps for lack of memory: use fewer --jobs. A script "
                'that asks for jobs must do so under `if __name__ == "__main__":`.'
            ) from None
        finally:
            for future in running:
                future.cancel()


def cores() -> int:
    """How many threads this process should keep busy."""
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdigit() and int(limit):
        return int(limit)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(jobs: int, scheduler: str | None) -> Iterator[Workers | None]:
    """The workers asked for, or None where this process is to do the work."""
    if scheduler:
        with _cluster(scheduler) as cluster:
            yield cluster
    elif jobs > 1:
        # Forking is unsafe once threads have run, and Windows cannot do it.
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(jobs, spawn, _start_worker, (max(1, cores() // jobs),)) as pool:
            yield Workers(pool, 3 * jobs)
    else:
        yield None


def _start_worker(threads: int) -> None:
    os.environ.update(dict.fromkeys(THREAD_LIMITS, str(threads)))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise WsdError(
            "--scheduler needs Dask. Install wsdcore with its `cluster` extra."
        ) from None
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WsdError(f"no Dask scheduler at {address} ({error}). Run `dask scheduler`.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise WsdError(f"{address} has no workers. Run `dask worker {address}`.") from None
        try:
            yield Workers(client.get_executor(pure=False), 3 * sum(client.nthreads().values()))
        except KilledWorker:
            raise WsdError(f"workers at {address} keep dying. Give them more memory.") from None
