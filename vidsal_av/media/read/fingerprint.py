"""Tells one video from another, quickly. docs/formats.md describes the parts."""

import hashlib
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from .source_bytes import read_up_to

_PIECES = 64
_PIECE_BYTES = 1 << 14
_REQUESTS_AT_ONCE = 8
_CHECKED_COUNTS = (2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610, 987, 1597, 2584)
_MOST_CHECKED_BYTES = 8 << 20
_LETTERS = {"checks": "c", "size": "b", "stream": "s", "rate": "r"}


@dataclass(frozen=True)
class Fingerprint:
    """A part is empty where the source, or the release that stored it, could not give it."""

    first: str
    """A hash of the first packet."""
    file: str = ""
    """A hash of pieces from all over the file."""
    checks: str = ""
    """Those of OpeningChecks, which stand in for the pieces where a source cannot seek."""
    size: str = ""
    stream: str = ""
    rate: str = ""
    """The frame rate that the user gave, or 0."""

    @classmethod
    def parse(cls, text: str) -> Fingerprint:
        first, file, *lettered = [*text.strip().lower().split("-"), ""]
        given = {part[:1]: part[1:] for part in lettered}
        return cls(first, file, **{name: given.get(letter, "") for name, letter in _LETTERS.items()})

    def __str__(self) -> str:
        lettered = (letter + getattr(self, name) for name, letter in _LETTERS.items() if getattr(self, name))
        return "-".join([self.first, self.file, *lettered])

    def matches(self, other: Fingerprint) -> bool:
        """By the file where both have its hash, and else by the packets. Only what both have is compared."""
        by_file = bool(self.file and other.file)
        names = ("file", "stream", "rate") if by_file else ("first", "size", "rate")
        pairs = [(getattr(self, name), getattr(other, name)) for name in names]
        open_alike = self.checks.startswith(other.checks) or other.checks.startswith(self.checks)
        return (by_file or open_alike) and all(ours == theirs for ours, theirs in pairs if ours and theirs)


class OpeningChecks:
    """A running checksum of a video's first packets, noted at ever longer steps. Remuxing does not change it."""

    def __init__(self) -> None:
        self.text = ""
        self.is_full = False
        self._count = 0
        self._bytes = 0
        self._checksum = 0

    def end(self) -> None:
        self.is_full = True

    def note(self, packet: Any) -> None:
        if not self.is_full:
            self._count += 1
            self._bytes += packet.size
            self._checksum = zlib.crc32(packet, self._checksum)
            if self._count in _CHECKED_COUNTS:
                self.text += f"{self._checksum & 0xFFFF:04x}"
            self.is_full = self._count >= _CHECKED_COUNTS[-1] or self._bytes >= _MOST_CHECKED_BYTES


def hash_of(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def file_hash(file: Any, size: int, pieces: int = _PIECES) -> str:
    """Of its size and of pieces from all over it. It leaves the file at the place where it was."""

    def piece(start: int, length: int = _PIECE_BYTES) -> bytes:
        file.seek(start)
        return read_up_to(file.read, length)

    starts = [max(size - _PIECE_BYTES, 0) * index // (pieces - 1) for index in range(pieces)]
    place = file.tell()
    if size <= pieces * _PIECE_BYTES:
        whole = piece(0, size)
        found = [whole[start : start + _PIECE_BYTES] for start in starts]
    elif hasattr(file, "piece"):
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as requests:
            found = list(requests.map(file.piece, starts, [_PIECE_BYTES] * pieces))
    else:
        found = list(map(piece, starts))
    file.seek(place)
    return hash_of([str(size).encode(), *found])
