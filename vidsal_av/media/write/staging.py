"""Outputs are written under temporary names, and appear whole or not at all."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import gettempdir
from typing import IO

import av

from vidsal_av.core import storage
from vidsal_av.core.errors import OutputError, reason
from vidsal_av.media.names import Destination, Source, descriptor_of, is_named, is_url, name_of, path_of, status_of

from .access import take_over_access
from .file_set import FileSet
from .output import Target
from .scratch import Scratch


@contextmanager
def writing(name: object) -> Iterator[None]:
    """Report a failure to write in our own terms. A closed pipe stays a BrokenPipeError: its reader has had enough."""
    try:
        yield
    except (BrokenPipeError, ConnectionResetError) as error:
        if isinstance(error, BrokenPipeError) and not storage.scheme_of(name):
            raise
        raise OutputError(f"cannot write {name}: the other end closed the connection") from None
    except (av.FFmpegError, OSError) as error:
        raise OutputError(f"cannot write {name}: {reason(error)}") from None


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()


def _identity(file: Source, standard: int = 0) -> str | tuple[int, int] | None:
    """What all names of one file have in common. '-' is the descriptor `standard`."""
    if storage.is_stored(file):
        return str(file)
    return (status.st_dev, status.st_ino) if (status := status_of(file, standard)) else None


class _Onward(io.FileIO):
    """An inherited descriptor. Seeking in it would pass over, or be undone by, what the shell has arranged."""

    def seekable(self) -> bool:
        return False

    def write(self, data: bytes) -> int:  # type: ignore[override]
        rest = memoryview(data)
        while rest:
            rest = rest[super().write(rest) or 0 :]
        return len(data)


class Staging:
    """Leaving the block normally moves every file into place; an exception removes them all."""

    def __init__(self, overwrite: bool, inputs: Sequence[Source | None] = ()) -> None:
        self._overwrite = overwrite
        self._inputs = {_identity(source) for source in inputs if source} - {None}
        self._scratches: dict[Path, Scratch] = {}
        self._files: dict[Path | str, Path] = {}
        self._sets: list[FileSet] = []  # Those not yet published.
        self._buckets: set[str] = set()
        self._made: list[Path] = []
        self._streams: list[IO[bytes]] = []
        self.written: list[str] = []

    def __enter__(self) -> Staging:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self._publish()
        finally:
            for files in self._sets:
                files.withdraw()
            for stream in self._streams:
                with suppress(OSError):  # Every write was flushed, so a failure has been reported already.
                    stream.close()
            for scratch in self._scratches.values():
                scratch.remove()
            for folder in self._made if failure else ():
                with suppress(OSError):  # Someone else has put a file there.
                    folder.rmdir()

    def make_folder(self, destination: Destination) -> None:
        """Its folder, for a series of files. It goes again if the job fails."""
        if path := path_of(destination):
            self._made += [each for each in path.parents if not each.exists()]
            with writing(path.parent):
                path.parent.mkdir(parents=True, exist_ok=True)

    def exists(self, destination: Destination) -> bool:
        with writing(name_of(destination)):
            if storage.is_stored(destination):
                return storage.state_of(str(destination)) is not None
            return (path := path_of(destination)) is not None and path.exists() and not _is_stream(path)

    def check(self, destination: Destination) -> None:
        name = name_of(destination)
        if _identity(destination, standard=1) in self._inputs:
            raise OutputError(f"{name} is an input, and is never overwritten")
        self._check_bucket(destination)
        if not self.exists(destination):
            return
        if (path := path_of(destination)) and path.is_dir():
            raise OutputError(f"{name} is a folder: give a file name")
        if not self._overwrite:
            raise OutputError(f"{name} exists: use --overwrite to replace it")

    def target(self, destination: Destination) -> Target:
        """Where to write it: a file that will take its place, or the pipe, device or file object itself."""
        self.check(destination)
        if not isinstance(destination, str | os.PathLike):
            return destination
        if storage.scheme_of(destination) in storage.WEB_SCHEMES:
            raise OutputError(f"cannot write to {name_of(destination)}: use the storage's own address, such as s3://")
        if storage.is_stored(destination):
            return self._stand_in(str(destination), destination)
        if is_url(destination):
            self.written.append(name_of(destination))
            return str(destination)
        path = path_of(destination)
        with writing(name_of(destination)):
            if path is None:
                return _Onward(descriptor_of(destination) or 1, "w", closefd=False)
            if not _is_stream(path):
                return self._stand_in(Path(os.path.realpath(path)), path)  # A link keeps pointing at the new file.
            self._streams.append(path.open("wb"))
            return self._streams[-1]

    @contextmanager
    def opened(self, destination: Destination) -> Iterator[IO[bytes]]:
        if isinstance(target := self.target(destination), str):
            raise OutputError(f"only video can be streamed to {name_of(destination)}")
        with (
            writing(name_of(destination)),
            target.open("wb") if isinstance(target, Path) else nullcontext(target) as file,
        ):
            yield file

    def write(self, destination: Destination, data: bytes) -> None:
        with self.opened(destination) as file:
            file.write(data)
            file.flush()

    def scratch(self, destination: Destination) -> Path:
        """A hidden folder that goes with the job: beside the output if that is a file."""
        path = path_of(destination)
        target = Path(os.path.realpath(path)) if path and not _is_stream(path) else Path(gettempdir(), "vidsal")
        if target.parent not in self._scratches:
            with writing(name_of(destination)):
                self._scratches[target.parent] = Scratch(target)
        return self._scratches[target.parent].path

    def file_set(self, playlist: Destination, container: str, live: bool) -> FileSet:
        if not is_named(playlist):
            raise OutputError("HLS and DASH are many files: give a name for the playlist")
        self.check(playlist)
        with writing(name_of(playlist)):
            self._sets.append(FileSet(playlist, container, self.scratch(playlist), live, self._overwrite))
        self.written.append(name_of(playlist))
        return self._sets[-1]

    def _check_bucket(self, destination: Destination) -> None:
        bucket = storage.bucket_of(destination) if isinstance(destination, str) else None
        if bucket and bucket not in self._buckets:
            with writing(name_of(destination)):
                if storage.is_missing(bucket):
                    raise OutputError(f"cannot write {name_of(destination)}: there is no bucket {name_of(bucket)}")
            self._buckets.add(bucket)

    def _stand_in(self, target: Path | str, name: Destination) -> Path:
        if target in self._files:
            raise OutputError(f"{name_of(name)} is named for two outputs")
        self._files[target] = self.scratch(name) / str(len(self._files))
        self.written.append(name_of(name))
        return self._files[target]

    def _publish(self) -> None:
        for target in [*self._files, *(files.playlist for files in self._sets if not files.is_live)]:
            self.check(target)
        for target, stand_in in self._files.items():
            with writing(name_of(target)):
                if isinstance(target, str):
                    storage.put(target, stand_in)
                    continue
                take_over_access(target, stand_in)
                stand_in.replace(target)
        while self._sets:
            with writing(name_of(self._sets[0].playlist)):
                self._sets[0].publish()
            del self._sets[0]
