"""The hidden folders in which outputs are written until they are whole."""

import hashlib
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import locket

_LOCK = ".lock"
_NEW_SECONDS = 0.1
_UNFINISHED: set[Path] = set()


class Scratch:
    """Beside `target`, so that the move into place stays on one file system. It is locked while its job lives."""

    def __init__(self, target: Path) -> None:
        remove_leftovers([target])
        self.path = target.parent / f"{_prefix(target)}{secrets.token_hex(4)}"
        _UNFINISHED.add(self.path)
        # On Windows a private folder's files stay private when they are moved out, so it inherits its parent's access.
        self.path.mkdir(0o777 if sys.platform == "win32" else 0o700)
        self._lock = locket.lock_file(self.path / _LOCK, timeout=1)
        with suppress(locket.LockError, OSError):  # Some network file systems have no locks.
            self._lock.acquire()

    def remove(self) -> None:
        with suppress(locket.LockError, OSError):
            self._lock.release()
        shutil.rmtree(self.path, ignore_errors=True)
        _UNFINISHED.discard(self.path)


def remove_leftovers(targets: Iterable[Path]) -> None:
    """Remove what killed processes had written towards these targets, and nothing that a living one holds."""
    prefixes = {(target.parent, _prefix(target)) for target in targets}
    for parent in {parent for parent, _ in prefixes}:
        for folder in parent.glob(".vidsal-*"):
            if (parent, folder.name.rpartition("-")[0] + "-") in prefixes and _is_abandoned(folder):
                shutil.rmtree(folder, ignore_errors=True)


def remove_unfinished() -> None:
    """Remove all that this process has begun to write, just before it exits."""
    for folder in list(_UNFINISHED):
        shutil.rmtree(folder, ignore_errors=True)


def _prefix(target: Path) -> str:
    return f".vidsal-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:8]}-"


def _is_abandoned(folder: Path) -> bool:
    """A folder with nothing in it but its lock may be a moment old, and about to be locked."""
    try:
        if len(list(folder.iterdir())) < 2 and time.time() - folder.stat().st_mtime < _NEW_SECONDS:
            return False
        with locket.lock_file(folder / _LOCK, timeout=0):
            return True
    except OSError, locket.LockError:
        return False
