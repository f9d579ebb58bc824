"""Outputs are written under temporary names, and appear whole or not at all."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

import av

from ..errors import OutputError, reason
from .opening import Place, is_url, name_of, path_of
from .output import Target

_UNFINISHED: set[Path] = set()


@contextmanager
def writing(name: object) -> Iterator[None]:
    """Report a failure to write in our own terms. A closed pipe stays a BrokenPipeError."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (av.FFmpegError, OSError) as error:
        raise OutputError(f"cannot write {name}: {reason(error)}") from None


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()


def _prefix(target: Path) -> str:
    return f".vidsal-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:8]}-"


def remove_leftovers(targets: Sequence[Path]) -> None:
    """Remove what killed processes had written towards these targets."""
    prefixes = set(map(_prefix, targets))
    for parent in {target.parent for target in targets}:
        for folder in parent.glob(".vidsal-*"):
            if folder.name.rpartition("-")[0] + "-" in prefixes:
                shutil.rmtree(folder, ignore_errors=True)


def remove_unfinished() -> None:
    """Remove all that this process has begun to write, just before it exits."""
    for folder in list(_UNFINISHED):
        shutil.rmtree(folder, ignore_errors=True)


class Staging:
    """Leaving the block normally moves every file into place; an exception removes them all."""

    def __init__(self, overwrite: bool, inputs: Iterable[Place | None] = ()) -> None:
        self._overwrite = overwrite
        self._inputs = [path for place in inputs if place and (path := path_of(place)) and path.exists()]
        self._folders: dict[Path, Path] = {}
        self._files: dict[Path, Path] = {}
        self._made: list[Path] = []
        self._streams: list[IO[bytes]] = []
        self.written: list[Path] = []

    def __enter__(self) -> "Staging":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                for target in self._files:
                    self.check(target)
                for target, temporary in self._files.items():
                    with writing(target):
                        temporary.replace(target)
        finally:
            for stream in self._streams:
                with suppress(OSError):  # Every write was flushed, so a failure has been reported already.
                    stream.close()
            for folder in self._folders.values():
                shutil.rmtree(folder, ignore_errors=True)
                _UNFINISHED.discard(folder)
            for folder in self._made if failure else ():
                with suppress(OSError):  # Someone else has put a file there.
                    folder.rmdir()

    def make_folder(self, folder: Path) -> None:
        """For a series of images. It goes again if the job fails."""
        self._made += [each for each in (folder, *folder.parents) if not each.exists()]
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)

    def check(self, target: Path) -> None:
        with writing(target):
            if not target.exists() or _is_stream(target):
                return
        if any(target.samefile(path) for path in self._inputs):
            raise OutputError(f"{target} is an input, and is never overwritten")
        if target.is_dir():
            raise OutputError(f"{target} is a folder: give a file name")
        if not self._overwrite:
            raise OutputError(f"{target} exists: use --overwrite to replace it")

    def file(self, name: Path) -> Path:
        """Where to write what will become `name`."""
        self.check(name)
        target = Path(os.path.realpath(name))  # A link keeps pointing at the new file.
        if target in self._files:
            raise OutputError(f"{name} is named for two outputs")
        self._files[target] = self.scratch(target) / str(len(self._files))
        self.written.append(name)
        return self._files[target]

    def place(self, place: Place) -> Target:
        """Like `file`, but pipes, devices and file objects are written as they are."""
        if not isinstance(place, str | os.PathLike):
            return place
        if is_url(place):
            raise OutputError(f"cannot write to the URL {place}: write to '-' and pipe it on")
        path = path_of(place)
        with writing(name_of(place)):
            if path is None:
                return open(1, "wb", closefd=False)
            if not _is_stream(path):
                return self.file(path)
            self._streams.append(path.open("wb"))
            return self._streams[-1]

    @contextmanager
    def opened(self, place: Place) -> Iterator[IO[bytes]]:
        target = self.place(place)
        with writing(name_of(place)), target.open("wb") if isinstance(target, Path) else nullcontext(target) as file:
            yield file

    def write(self, place: Place, data: bytes) -> None:
        with self.opened(place) as file:
            file.write(data)
            file.flush()

    def scratch(self, target: Path) -> Path:
        """A hidden folder beside `target`, so that the move into place stays on one file system."""
        if target.parent not in self._folders:
            self._folders[target.parent] = folder = target.parent / f"{_prefix(target)}{secrets.token_hex(4)}"
            _UNFINISHED.add(folder)
            with writing(target):
                folder.mkdir()
        return self._folders[target.parent]
