"""Runs a job for the terminal: a progress bar, messages, signals and the result."""

import dataclasses
import gc
import json
import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, nullcontext
from typing import Any

import click

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.2


def run(job: Any, quiet: bool, as_json: bool) -> int:
    """The exit code. The job runs on another thread, so that a signal is heard whatever it is stuck in."""
    from ..media.staging import remove_unfinished

    gc.freeze()
    gc.enable()  # PyAV's filter graphs are cycles, and some jobs make one for each frame.
    shows = not quiet and sys.stderr.isatty()
    _log_to_terminal(logging.INFO if shows else logging.WARNING)
    cancel, signals = threading.Event(), list[int]()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    with _progress_bar() if shows else nullcontext() as advance:
        outcome = _in_background(dataclasses.replace(job, progress=advance, cancel=cancel))
        while not (signals or wait([outcome], _POLL_SECONDS).done):
            pass
        if signals:
            cancel.set()
            wait([outcome], _GRACE_SECONDS)
    if signals and not (outcome.done() and outcome.exception() is None):
        remove_unfinished()
        return 128 + signals[0]
    if isinstance(outcome.exception(), BrokenPipeError):  # The reader has all that it wants.
        return 0
    result = outcome.result()
    if text := json.dumps(dataclasses.asdict(result), indent=2) if as_json else result.summary():
        click.echo(text, err=getattr(job, "output", None) in ("-", "/dev/stdout"))
    return 1 if getattr(result, "failed", None) else 0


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
    handler, logger = logging.StreamHandler(), logging.getLogger("vidsal_av")
    handler.setFormatter(logging.Formatter("\r\x1b[K" * sys.stderr.isatty() + "vidsal: %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(level)
