"""How many threads to run."""

import os

_SMALL_FRAME_PIXELS = 640 * 480


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def frame_threads() -> int:
    """Frame threads often wait for each other, so a small machine needs spare ones. 0 leaves it to FFmpeg."""
    return cores() + 3 if cores() < 6 else 0


def decoder_threads(pixels: int) -> int:
    """Small frames decode faster than they are analysed, so more threads would only take turns from the analysis."""
    return 1 if 0 < pixels <= _SMALL_FRAME_PIXELS else frame_threads()
