"""Compilation of the few per-pixel loops."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
_OURS: set[object] = set()


def compiled(function: Function) -> Function:
    """Machine code that releases the GIL. Numba caches it beside the source or in the user's cache."""
    try:
        dispatcher = numba.njit(function, cache=True, nogil=True, fastmath=True)
    except RuntimeError:  # Neither place can be written, as in a locked-down container.
        dispatcher = numba.njit(function, nogil=True, fastmath=True)
    _OURS.add(dispatcher)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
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
