"""Compilation of the few per-pixel loops."""

import logging
import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import event

_OURS: set[object] = set()


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Machine code that releases the GIL. Numba caches it beside the source or in the user's cache."""
    dispatcher = numba.njit(function, nogil=True, fastmath=True)
    _OURS.add(dispatcher)
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # Neither place can be written, as in a locked-down container.
        _cache_in_temporary_folder(dispatcher)
    return cast(Function, dispatcher)


def _cache_in_temporary_folder(dispatcher: Any) -> None:
    """A cache holds code that will be run, so a folder that anyone else could write to is not used."""
    usual = numba.config.CACHE_DIR
    with suppress(OSError, RuntimeError, AttributeError):  # Windows has no getuid.
        folder = Path(tempfile.gettempdir(), f"vidsal-av-cache-{os.getuid()}")
        folder.mkdir(0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid == os.getuid() and stat.S_ISDIR(status.st_mode) and not status.st_mode & 0o022:
            numba.config.CACHE_DIR = str(folder)
            dispatcher.enable_caching()
    numba.config.CACHE_DIR = usual


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """For a helper of an inner loop: a call would count references to each of its arrays."""
    return cast(Function, numba.njit(function, inline="always"))


@cache
def _announce() -> None:
    logging.getLogger(__name__).info("compiling for this machine; later runs start at once")


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] in _OURS:
            _announce()

    def on_end(self, ended: Any) -> None:
        """Nothing to say."""


event.register("numba:compile", _Announcer())
