"""A queue of bytes that overflows from memory to disk."""

import os
import tempfile
import threading
from collections import deque
from typing import IO

from vidsal_av.core.errors import OutputError, reason

_FILE_BYTES = 1 << 28  # A file goes when all of it has been read, so disk use follows what is waiting.
_LENGTH_BYTES = 8


class Spool:
    """First in, first out, between any threads. Past `most_bytes`, items wait in temporary files that have no name."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes, self._lock = most_bytes, threading.Lock()
        self._memory: deque[bytes] = deque()
        self._files: deque[IO[bytes]] = deque()
        self._bytes_in_memory, self._read_to = 0, 0

    def put(self, item: bytes) -> None:
        with self._lock:
            if not self._files and self._bytes_in_memory + len(item) <= self._most_bytes:
                self._memory.append(item)
                self._bytes_in_memory += len(item)
                return
            try:
                if not self._files or self._files[-1].seek(0, os.SEEK_END) > _FILE_BYTES:
                    self._files.append(tempfile.TemporaryFile())  # noqa: SIM115
                self._files[-1].writelines([len(item).to_bytes(_LENGTH_BYTES), item])
                self._files[-1].flush()
            except OSError as error:
                raise OutputError(f"cannot write to {tempfile.gettempdir()}: {reason(error)}") from None

    def get(self) -> bytes | None:
        """None if it is empty."""
        with self._lock:
            if self._memory:
                self._bytes_in_memory -= len(self._memory[0])
                return self._memory.popleft()
            if not self._files:
                return None
            file = self._files[0]
            file.seek(self._read_to)
            item = file.read(int.from_bytes(file.read(_LENGTH_BYTES)))
            self._read_to = file.tell()
            if self._read_to == file.seek(0, os.SEEK_END):
                self._files.popleft().close()
                self._read_to = 0
            return item

    def close(self) -> None:
        with self._lock:
            self._memory.clear()
            while self._files:
                self._files.pop().raw.close()  # type: ignore[attr-defined]  # A buffer may not fit on the disk.
