"""Runs many jobs in other processes. Each way yields (index, outcome) as jobs end."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ...errors import OptionError, TruncatedError, VidsalError
from ...media.cores import cores
from ...media.opening import name_of
from ..job import Job, run_and_release
from ..threads import check_cancel

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Outcome:
    outputs: list[str] = field(default_factory=list)
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0


Outcomes = Generator[tuple[int, Outcome], None, None]


def attempt(job: Job[Any]) -> Outcome:
    started = time.perf_counter()
    try:
        result = run_and_release(job)
    except TruncatedError as error:
        return Outcome(error.outputs, str(error))
    except Exception as error:  # Whatever one file does, the rest must go on.
        return Outcome(error=str(error) if isinstance(error, VidsalError) else f"{name_of(job.input)}: {error!r}")
    return Outcome(result.outputs, None, result.warnings, round(time.perf_counter() - started, 3))


def _died(job: Job[Any]) -> Outcome:
    return Outcome(error=f"the worker died on {name_of(job.input)}")


class _Worker:
    """A pool of one process, since a crash breaks a whole pool and should fail only the file that caused it."""

    def __init__(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        # Ctrl-C is for the parent to act on.
        self.pool = ProcessPoolExecutor(1, spawn, signal.signal, (signal.SIGINT, signal.SIG_IGN))
        self._id = self.pool.submit(os.getpid)

    def stop(self) -> None:
        with suppress(BrokenProcessPool, ProcessLookupError):
            os.kill(self._id.result(), signal.SIGTERM)
        self.pool.shutdown()


def on_this_machine(jobs: Sequence[Job[Any]], count: int | None, cancel: threading.Event | None) -> Outcomes:
    workers = [_Worker() for _ in range(min(count or cores(), len(jobs)))]
    waiting, idle = list(enumerate(jobs))[::-1], list(range(len(workers)))
    running: dict[Future[Outcome], tuple[int, int]] = {}
    try:
        while waiting or running:
            check_cancel(cancel)
            while waiting and idle:
                (index, job), slot = waiting.pop(), idle.pop()
                shared = replace(job, threads=job.threads or max(1, cores() // len(workers)))
                running[workers[slot].pool.submit(attempt, shared)] = index, slot
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                index, slot = running.pop(future)
                idle.append(slot)
                if future.exception():
                    workers[slot].pool.shutdown()
                    workers[slot] = _Worker()
                yield index, _died(jobs[index]) if future.exception() else future.result()
    finally:
        for worker in workers:
            worker.stop()


def on_cluster(jobs: Sequence[Job[Any]], address: str, cancel: threading.Event | None) -> Outcomes:
    """Dask gives a dead worker's job to another."""
    try:
        import distributed

        client = distributed.Client(address, timeout=10, set_as_default=False)
    except ImportError:
        raise OptionError("a scheduler needs Dask: install this package's 'dask' extra") from None
    except (OSError, ValueError) as error:
        raise OptionError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        running = {client.submit(attempt, job, pure=False): index for index, job in enumerate(jobs)}
        completed = distributed.as_completed(running, loop=client.loop)
        while running:
            check_cancel(cancel)
            if not completed.has_ready():
                time.sleep(_POLL_SECONDS)
                continue
            index = running.pop(future := next(completed))
            yield index, future.result() if future.status == "finished" else _died(jobs[index])
