"""Tells one video from another, quickly."""

import hashlib
import os
from typing import IO

_SAMPLES, _SAMPLE_BYTES = 64, 1 << 14


def fingerprint(first_packet: bytes, file: IO[bytes] | None) -> str:
    """A hash of the first packet and, if the file can seek, one of its size and a megabyte from all over it."""
    opening = hashlib.sha256(first_packet).hexdigest()[:16]
    if file is None:
        return opening
    place, size = file.tell(), file.seek(0, os.SEEK_END)
    digest = hashlib.sha256(str(size).encode())
    for index in range(_SAMPLES):
        file.seek(max(size - _SAMPLE_BYTES, 0) * index // (_SAMPLES - 1))
        digest.update(file.read(_SAMPLE_BYTES))
    file.seek(place)
    return f"{opening}-{digest.hexdigest()[:16]}"


def same_video(ours: str, theirs: str) -> bool:
    """By the hash of the file where both have one, and else by that of the first packet."""
    shared = list(zip(ours.lower().split("-"), theirs.lower().split("-"), strict=False))
    return shared[-1][0] == shared[-1][1]
