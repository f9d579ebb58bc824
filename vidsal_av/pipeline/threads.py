"""Overlapping decoding, analysis and encoding."""

import queue
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import cv2
from threadpoolctl import threadpool_limits

from vidsal_av.core.errors import CancelledError
from vidsal_av.media.read.info import SourceInfo

_POLL_SECONDS = 0.05
_PATIENCE_SECONDS = 1.0
_QUEUED_PIXELS = 15_000_000  # Between two threads: seven frames of 1080p.


def queue_depth(source: SourceInfo) -> int:
    """Says how many of its frames may wait between two threads."""
    pixels = source.video.codec_context.width * source.video.codec_context.height if source.video else 0
    return min(max(_QUEUED_PIXELS // pixels, 2), 32) if pixels else 2


def check_cancel(cancel: threading.Event | None) -> None:
    if cancel and cancel.is_set():
        raise CancelledError("cancelled")


def unless_cancelled[T](call: Callable[[], T], cancel: threading.Event, discard: Callable[[T], object] = id) -> T:
    """For what may wait on a silent server or pipe. Once cancelled, it goes on alone, and `discard` gets its result."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name="vidsal", daemon=True).start()
    try:
        while not wait([outcome], _POLL_SECONDS).done:
            check_cancel(cancel)
    except BaseException:
        outcome.add_done_callback(lambda done: done.exception() or discard(done.result()))
        raise
    return outcome.result()


@contextmanager
def interrupt_sets(event: threading.Event | None) -> Iterator[None]:
    """Ctrl-C sets the event instead of raising, and a second one raises. A handler of the program's own stays."""
    is_ours = threading.current_thread() is threading.main_thread()
    if event is None or not is_ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def hear(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        event.set()

    signal.signal(signal.SIGINT, hear)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


class Stages:
    """The threads of one job. An error in any of them reaches the caller, and `stop` ends them all."""

    def __init__(self, cancel: threading.Event | None, while_waiting: Callable[[], None] = lambda: None) -> None:
        self._cancel, self._stopped, self._while_waiting = cancel, threading.Event(), while_waiting
        self._threads: list[threading.Thread] = []

    def check(self) -> None:
        check_cancel(self._stopped)
        check_cancel(self._cancel)

    def ahead[T](self, items: Iterable[T], depth: int, is_over: Callable[[float], bool] | None = None) -> Iterator[T]:
        """The same items, made from now on by another thread, at most `depth` ahead of their use.

        They end early once `is_over` says so; it is told how many seconds the next one has been waited for.
        """
        made: queue.Queue[Any] = queue.Queue(depth)

        def make() -> None:
            ending: BaseException = StopIteration()
            try:
                for item in items:
                    self._retry(made.put, item)
            except BaseException as error:
                ending = error
            with suppress(CancelledError):
                self._retry(made.put, ending)

        self._threads.append(threading.Thread(target=make, name="vidsal", daemon=True))
        self._threads[-1].start()
        return self._taken(made, is_over)

    def _taken(self, made: queue.Queue[Any], is_over: Callable[[float], bool] | None) -> Iterator[Any]:
        def take(timeout: float) -> Any:
            if is_over and is_over(time.monotonic() - asked):
                return StopIteration()
            return made.get(timeout=timeout)

        asked = time.monotonic()
        while not isinstance(item := self._retry(take), BaseException):
            yield item
            asked = time.monotonic()
        if not isinstance(item, StopIteration):
            raise item

    def stop(self, then: Callable[[], None] = lambda: None, patience: float | None = _PATIENCE_SECONDS) -> None:
        """Call `then` once no thread runs. A thread stuck on a silent pipe does not hold up the caller."""
        self._stopped.set()

        def join() -> None:
            for thread in self._threads:
                thread.join()
            then()

        joiner = threading.Thread(target=join, name="vidsal", daemon=True)
        joiner.start()
        joiner.join(patience)

    def _retry[T](self, operation: Callable[..., T], *arguments: object) -> T:
        while True:
            self.check()
            with suppress(queue.Full, queue.Empty):
                return operation(*arguments, timeout=_POLL_SECONDS)
            self._while_waiting()


class _Pools:
    """OpenCV's and BLAS's own threads only get in the way of ours. They come back when the last job ends."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._restore = ExitStack()

    @contextmanager
    def single(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._restore.callback(cv2.setNumThreads, cv2.getNumThreads())
                self._restore.enter_context(threadpool_limits(1))
                cv2.setNumThreads(1)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._restore.close()


single_threaded_libraries = _Pools().single
