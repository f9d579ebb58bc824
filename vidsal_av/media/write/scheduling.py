"""Keeps an encoder from taking the machine for itself."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def scheduling_kept() -> Iterator[None]:
    """Opened by root, SVT-AV1 makes its threads and the caller's real-time ones, which starve all other programs."""
    if sys.platform != "linux":
        yield
        return
    policy, parameters, older = os.sched_getscheduler(0), os.sched_getparam(0), _threads()
    try:
        yield
    finally:
        if os.sched_getscheduler(0) != policy:
            for thread in (0, *(_threads() - older)):
                with suppress(ProcessLookupError):
                    os.sched_setscheduler(thread, policy, parameters)


def _threads() -> set[int]:
    return {int(task.name) for task in Path("/proc/self/task").glob("*")}
