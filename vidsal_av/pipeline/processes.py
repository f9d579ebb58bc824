"""Runs tasks in other processes of this machine. Each worker imports this file first, so it imports little."""

import itertools
import logging
import os
import signal
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing import Pipe, current_process
from multiprocessing.connection import wait
from typing import Any

from vidsal_av.media.cores import cores

log = logging.getLogger(__name__)
_POLL_SECONDS = 0.05
_TRIES = 2
_TASKS_AHEAD = 2  # For each worker. Their results wait in memory for an earlier task's.


def worker_count(most: int | None) -> int:
    """A daemon process may start no other, so it works alone."""
    return 1 if current_process().daemon else most or cores()


def in_processes[T](
    tasks: Sequence[Callable[[], Iterable[T]]], count: int, note: Callable[[T], None], check: Callable[[], None]
) -> Generator[list[T]]:
    """Gives all that each task yields, in the tasks' order. `note` gets each item at once, and `check` may raise.

    A task that fails twice in a worker is run here instead, where its error, if it has one, reaches the caller.
    """
    pool = _Pool(tasks, count, note)
    try:
        for index, task in enumerate(tasks):
            pool.hand_out(index)
            while index not in pool.finished and pool.failures[index] < _TRIES:
                check()
                pool.listen()
                pool.hand_out(index)
            yield pool.finished.pop(index) if index in pool.finished else list(watched(task(), note, check))
    finally:
        pool.stop()


def watched[T](items: Iterable[T], note: Callable[[T], object], check: Callable[[], None]) -> Iterator[T]:
    for item in items:
        check()
        note(item)
        yield item


class _Worker:
    """It has a pipe of its own, so its death harms no other. A loky process does not import the caller's script."""

    def __init__(self) -> None:
        from loky.backend import get_context

        self.pipe, theirs = Pipe()
        environment = {"OPENBLAS_NUM_THREADS": "1"}
        self._process = get_context("loky").Process(target=_serve, args=(theirs,), daemon=True, env=environment)
        self._process.start()
        theirs.close()

    def dismiss(self) -> None:
        self._process.terminate()
        self.pipe.close()

    def join(self) -> None:
        self._process.join()


class _Pool[T]:
    def __init__(self, tasks: Sequence[Callable[[], Iterable[T]]], count: int, note: Callable[[T], None]) -> None:
        self._tasks, self._count, self._note = tasks, count, note
        self._waiting = deque(range(len(tasks)))
        self._idle: list[_Worker] = []
        self._running: dict[Any, tuple[_Worker, int, list[T]]] = {}
        self._started: list[_Worker] = []
        self.finished: dict[int, list[T]] = {}
        self.failures = Counter[int]()

    def hand_out(self, awaited: int) -> None:
        while self._waiting and len(self._running) < self._count:
            if self._waiting[0] >= awaited + _TASKS_AHEAD * self._count:
                return
            if not self._idle:
                self._started.append(_Worker())
            worker, index = self._idle.pop() if self._idle else self._started[-1], self._waiting.popleft()
            self._running[worker.pipe] = worker, index, []
            with suppress(OSError):  # `listen` hears of a dead worker.
                worker.pipe.send(self._tasks[index])
        while self._idle and not self._waiting:  # Their memory is better spent on what renders.
            self._idle.pop().dismiss()

    def listen(self) -> None:
        for pipe in wait(list(self._running), _POLL_SECONDS):
            worker, index, items = self._running[pipe]
            try:
                item = worker.pipe.recv()
            except EOFError, OSError:
                self._lose(pipe)
                continue
            if item is None:
                self.finished[index] = items
                self._idle.append(self._running.pop(pipe)[0])
            else:
                items.append(item)
                self._note(item)

    def stop(self) -> None:
        for worker in self._started:
            worker.dismiss()
        for worker in self._started:
            worker.join()

    def _lose(self, pipe: Any) -> None:
        worker, index, _ = self._running.pop(pipe)
        worker.dismiss()
        self.failures[index] += 1
        log.info("a worker failed, so its part of the work is done again")
        if self.failures[index] < _TRIES:
            self._waiting = deque(sorted([index, *self._waiting]))


def _serve(pipe: Any) -> None:
    """Ctrl-C is for the parent to act on. If that is killed, the pipe breaks and this process ends too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        while True:
            for item in itertools.chain(pipe.recv()(), [None]):
                pipe.send(item)
    finally:
        os._exit(0)
