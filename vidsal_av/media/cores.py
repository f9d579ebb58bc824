"""How many threads to run."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

_SMALL_FRAME_PIXELS = 640 * 480
_OWN_GROUPS = Path("/proc/self/cgroup")
_ALL_GROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    """Those that this process may use, within any quota that its container has."""
    return min([_visible_cores(), *_quotas(_OWN_GROUPS, _ALL_GROUPS)])


def frame_threads() -> int:
    """Frame threads often wait for each other, so a small machine needs spare ones.

    0 leaves it to FFmpeg, which counts the cores that it sees and knows of no quota.
    """
    return cores() + 3 if cores() < max(6, _visible_cores()) else 0


def decoder_threads(pixels: int) -> int:
    """Small frames decode faster than they are analysed, so more threads would only take turns from the analysis."""
    return 1 if 0 < pixels <= _SMALL_FRAME_PIXELS else frame_threads()


def _visible_cores() -> int:
    return os.process_cpu_count() or 1


@cache
def _quotas(own_groups: Path, all_groups: Path) -> list[int]:
    """In whole cores, from Linux's control groups of version 2 or 1."""
    quotas = []
    for folder in _group_folders(own_groups, all_groups):
        for names in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:
            with suppress(OSError, ValueError):  # Version 2 says "max" for no quota, and version 1 says -1.
                quota, period = (int(word) for name in names for word in (folder / name).read_text().split())
                quotas += [math.ceil(quota / period)] if quota > 0 else []
    return quotas


def _group_folders(own_groups: Path, all_groups: Path) -> Iterator[Path]:
    """Those of this process's group and of each above it, since any of them may set the quota."""
    with suppress(OSError):
        for line in own_groups.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = PurePosixPath(name.lstrip("/"))
                yield from (all_groups / controllers / each for each in (group, *group.parents))
