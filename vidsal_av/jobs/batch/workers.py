"""Runs many jobs in other processes. Each way takes a job only when it can start, and yields (index, outcome)."""

import gc
import itertools
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from vidsal_av.core import storage
from vidsal_av.core.declarations import with_values
from vidsal_av.core.errors import TruncatedError, VidsalError
from vidsal_av.jobs.job import Job
from vidsal_av.media.cores import cores
from vidsal_av.media.names import name_of, path_of
from vidsal_av.media.write.scratch import remove_unfinished
from vidsal_av.pipeline.cluster import Cluster
from vidsal_av.pipeline.threads import check_cancel

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Outcome:
    outputs: list[str] = field(default_factory=list)
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0
    doubts: list[dict[str, Any]] = field(default_factory=list)


Outcomes = Generator[tuple[int, Outcome]]


def attempt(job: Job[Any]) -> Outcome:
    started = time.perf_counter()
    try:
        result = job.run()
    except TruncatedError as error:
        return Outcome(error.outputs, str(error))
    except Exception as error:  # Whatever one file does, the rest must go on.
        return Outcome(error=str(error) if isinstance(error, VidsalError) else f"{name_of(job.input)}: {error!r}")
    finally:
        gc.collect()  # PyAV's codecs keep their threads and frames until collected.
    doubts = msgspec.to_builtins(getattr(result, "doubts", []))
    return Outcome(result.outputs, None, result.warnings, round(time.perf_counter() - started, 3), doubts)


def _attempt_once(job: Job[Any], before: list[object]) -> Outcome:
    """A worker may die after it has written a job's outputs, but before it has said so."""
    if all(now not in (None, then) for now, then in zip(_states(job), before, strict=True)):
        lost = f"a worker died just after it finished {name_of(job.input)}, so any warnings and doubts are lost"
        return Outcome([name_of(target) for target in job.targets()], warnings=[lost])
    return attempt(job)


def _states(job: Job[Any]) -> list[object]:
    """What changes when an output is written. None where there is none, or it cannot be asked."""
    states: list[object] = []
    for target in job.targets():
        try:
            states.append(path.stat().st_mtime_ns if (path := path_of(target)) else storage.state_of(str(target)))
        except OSError:
            states.append(None)
    return states


def _died(job: Job[Any]) -> Outcome:
    return Outcome(error=f"the worker died on {name_of(job.input)}")


def _serve_parent() -> None:
    """Ctrl-C and a hang-up are for the parent to act on. If it is killed, this process goes too."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            remove_unfinished()
            os._exit(1)

    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


class _Worker:
    """A pool of one process, since a crash breaks a whole pool and should fail only the file that caused it."""

    def __init__(self) -> None:
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _serve_parent)
        self._id = self.pool.submit(os.getpid)

    def stop(self) -> None:
        with suppress(BrokenProcessPool, ProcessLookupError):
            os.kill(self._id.result(), signal.SIGTERM)
        self.pool.shutdown()


def on_this_machine(jobs: Iterable[Job[Any]], files: int, most: int, cancel: threading.Event | None) -> Outcomes:
    """With fewer files than the `most` workers, each file's pieces get a share of them."""
    count = min(most, files)
    workers = [_Worker() for _ in range(count)]
    waiting = enumerate(jobs)
    idle = list(range(count))
    running: dict[Future[Outcome], tuple[int, Job[Any], int]] = {}
    try:
        while True:
            check_cancel(cancel)
            for index, job in itertools.islice(waiting, len(idle)):
                slot = idle.pop()
                threads = job.opening.threads or max(1, cores() // count)
                shared = with_values(job, threads=threads, workers=most // count)
                running[workers[slot].pool.submit(attempt, shared)] = index, job, slot
            if not running:
                return
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                index, job, slot = running.pop(future)
                idle.append(slot)
                if future.exception():
                    check_cancel(cancel)  # A signal to the whole group ends the workers first.
                    workers[slot].pool.shutdown()
                    workers[slot] = _Worker()
                yield index, _died(job) if future.exception() else future.result()
    finally:
        for worker in workers:
            worker.stop()


def on_cluster(jobs: Iterable[Job[Any]], address: str, cancel: threading.Event | None) -> Outcomes:
    """Dask gives a dead worker's job to another."""
    cluster = Cluster(address)
    with cluster.client:
        waiting = enumerate(jobs)
        running = dict[Any, tuple[int, Job[Any]]]()
        while True:
            check_cancel(cancel)
            for index, job in itertools.islice(waiting, max(cluster.room() - len(running), 0)):
                alone = with_values(job, workers=1)
                running[cluster.client.submit(_attempt_once, alone, _states(job), pure=False)] = index, job
            if not running:
                return
            time.sleep(_POLL_SECONDS)
            for future in [future for future in running if future.done()]:
                index, job = running.pop(future)
                yield index, future.result() if future.status == "finished" else _died(job)
