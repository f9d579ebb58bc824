"""Runs a job for the terminal: a progress bar, messages, signals and the result."""

import gc
import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import click

from vidsal_av.core.declarations import with_values
from vidsal_av.core.errors import CancelledError

_POLL_SECONDS = 0.1
_GRACE_SECONDS, _LIVE_GRACE_SECONDS, _FINISHING_SECONDS = 1.2, 4, 300
_REPEAT_SECONDS = 0.5  # Signals nearer than this are one, passed on by a shell or a wrapper.
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def run(job: Any, quiet: bool, as_json: bool) -> int:
    """The exit code. The job runs on another thread, so that a signal is heard whatever it is stuck in."""
    from vidsal_av.media.names import descriptor_of
    from vidsal_av.media.write.scratch import remove_unfinished

    gc.freeze()
    gc.enable()  # PyAV's filter graphs are cycles, and some jobs make one for each frame.
    shows = not quiet and sys.stderr.isatty()
    _log_to_terminal(logging.INFO if shows else logging.WARNING)
    cancel = threading.Event()
    has_begun = threading.Event()
    signals = list[tuple[int, float]]()

    def hear(number: int, _frame: object) -> None:
        signals.append((number, time.monotonic()))
        cancel.set()

    def advance(progress: Any) -> None:
        has_begun.set()
        show(progress)

    def is_given_up() -> bool:
        """A live recording is finished first, unless a second signal insists."""
        live_grace = _FINISHING_SECONDS if has_begun.is_set() else _LIVE_GRACE_SECONDS
        grace = _GRACE_SECONDS if _reads_a_file(job) else live_grace
        return time.monotonic() - signals[0][1] > grace or signals[-1][1] - signals[0][1] > _REPEAT_SECONDS

    for number in _SIGNALS:
        if number != getattr(signal, "SIGHUP", None) or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, hear)
    with _progress_bar() if shows else nullcontext(lambda _: None) as show:
        outcome = _in_background(with_values(job, progress=advance, cancel=cancel))
        while not (wait([outcome], _POLL_SECONDS).done or (signals and is_given_up())):
            pass
    if signals and not (outcome.done() and outcome.exception() is None):
        remove_unfinished()
        if outcome.done() and isinstance(error := outcome.exception(), CancelledError) and error.outputs:
            with suppress(OSError):  # The terminal may be gone.
                click.echo(f"vidsal: {error}", err=True)
        return 128 + signals[0][0]
    if isinstance(outcome.exception(), BrokenPipeError):  # The reader has all that it wants.
        return 0
    result, output = outcome.result(), getattr(job, "output", "")
    if shows and not as_json:
        for note in result.notes() if hasattr(result, "notes") else ():
            click.echo(f"vidsal: {note}", err=True)
    if text := _as_json(result) if as_json else result.summary():
        click.echo(text, err=output == "-" or descriptor_of(output) == 1)
    return 1 if getattr(result, "failed", None) else 0


def _reads_a_file(job: Any) -> bool:
    from vidsal_av.media.names import status_of

    return not hasattr(job, "input") or status_of(job.input) is not None


def _as_json(result: Any) -> str:
    import json

    import msgspec

    return json.dumps(msgspec.to_builtins(result), indent=2)


@contextmanager
def _progress_bar() -> Iterator[Callable[[Any], None]]:
    from tqdm import tqdm

    def advance(progress: Any) -> None:
        bar.total = progress.total and max(progress.total, progress.done)
        bar.update(progress.done - bar.n)

    with tqdm(delay=0.5, leave=False, bar_format="{percentage:3.0f}% |{bar}| {elapsed}<{remaining}") as bar:
        yield advance


def _in_background(job: Any) -> Future[Any]:
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(job.run())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome


def _log_to_terminal(level: int) -> None:
    handler = logging.StreamHandler()
    logger = logging.getLogger("vidsal_av")
    handler.setFormatter(logging.Formatter("\r\x1b[K" * sys.stderr.isatty() + "vidsal: %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(level)
