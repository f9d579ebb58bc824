"""Who may read a file that replaces another."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


def take_over_access(old: Path, new: Path) -> None:
    """A private file stays private."""
    if not old.exists():
        return
    with suppress(OSError, AttributeError):  # Only some users, on some systems, may give a file away.
        os.chown(new, -1, old.stat().st_gid)
        os.chown(new, old.stat().st_uid, -1)
    with suppress(PermissionError):  # Some file systems have no modes.
        shutil.copymode(old, new)
