"""How many threads to run."""

import os


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def frame_threads() -> int:
    """Frame threads often wait for each other, so a small machine needs spare ones. 0 leaves it to FFmpeg."""
    return cores() + 3 if cores() < 6 else 0
