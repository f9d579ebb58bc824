"""Reads files from one commit of a public repository. MediaPipe's environment, on Python 3.11, imports this too."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


class Files:
    def __init__(self, folder: Path, commit: str) -> None:
        self._git = ["git", "-C", str(folder)]
        self._commit = commit

    def matching(self, pattern: str) -> list[str]:
        """The paths that the regular expression matches whole. Files of 4 MiB or more are never used."""
        listing = subprocess.check_output([*self._git, "ls-tree", "-rlz", self._commit], text=True, errors="replace")
        entries = (line.split(maxsplit=4)[3:] for line in listing.split("\0") if line)
        return [path for size, path in entries if size.isdigit() and int(size) < 2**22 and re.fullmatch(pattern, path)]

    def __getitem__(self, path: str) -> bytes:
        return subprocess.check_output([*self._git, "cat-file", "blob", f"{self._commit}:{path}"])


@dataclass(frozen=True)
class Repository:
    name: str
    """The owner and name on GitHub."""
    commit: str

    def opened(self, work: Path) -> Files:
        """It is cloned into the work folder, unless it is there already."""
        folder = work / "repositories" / self.name
        if not folder.exists():
            subprocess.run(["git", "clone", "--bare", f"https://github.com/{self.name}", folder], check=True)
        return Files(folder, self.commit)
