"""A playlist and the folder of segments beside it."""

import re
import shutil
from pathlib import Path

from vidsal_av.core import storage
from vidsal_av.core.errors import OutputError
from vidsal_av.media.names import Destination, kind_of, name_of, path_of, renamed

_OURS = re.compile(r"(init|segment|media|text)[-\w]*\.(mp4|m4s|m3u8|vtt)")


class FileSet:
    """Files wait in `scratch` until `publish`, which puts the playlist last. Live ones go out as each is whole."""

    def __init__(self, playlist: Destination, scratch: Path, live: bool) -> None:
        self.playlist, self._scratch, self._live = playlist, scratch, live
        self.folder_name = f"{Path(name_of(playlist)).stem}-{'hls' if kind_of(playlist) == 'm3u8' else 'dash'}"
        self.folder = renamed(playlist, self.folder_name)
        self._waiting = scratch / self.folder_name
        self._names = set[str]()
        self._waiting.mkdir()

    def check(self, overwrite: bool) -> None:
        earlier = self._earlier()
        if foreign := [name for name in earlier if not _OURS.fullmatch(name)]:
            raise OutputError(f"{name_of(self.folder)} is needed for the segments, but holds {foreign[0]}: move it")
        if earlier and not overwrite:
            raise OutputError(f"{name_of(self.folder)} exists: use --overwrite to replace it")

    def put(self, name: str | None, data: bytes) -> None:
        """A file of the folder, or with None the playlist itself."""
        file = self._waiting / name if name else self._scratch / f"{self.folder_name}.playlist"
        file.write_bytes(data)
        self._names.add(name or "")
        if self._live:
            self._send(file, name)

    def publish(self) -> None:
        stale = set(self._earlier()) - self._names
        folder = path_of(self.folder)
        if folder and not self._live:
            if folder.exists():
                folder.rename(self._scratch / f"{self.folder_name}.old")
            shutil.move(self._waiting, folder)
        elif not self._live:
            for file in sorted(self._waiting.iterdir(), key=lambda file: file.suffix == ".m3u8"):
                self._send(file, file.name)
        if not self._live:
            self._send(self._scratch / f"{self.folder_name}.playlist", None)
        for name in stale:
            if folder:
                (folder / name).unlink(missing_ok=True)
            else:
                storage.remove(f"{self.folder}/{name}")

    def _earlier(self) -> list[str]:
        if (folder := path_of(self.folder)) is None:
            return storage.objects_under(str(self.folder))
        return sorted(each.name for each in folder.iterdir()) if folder.exists() else []

    def _send(self, file: Path, name: str | None) -> None:
        if (playlist := path_of(self.playlist)) is None:
            storage.put(f"{self.folder}/{name}" if name else str(self.playlist), file)
            return
        target = playlist.with_name(self.folder_name) / name if name else playlist
        target.parent.mkdir(exist_ok=True)
        shutil.move(file, target)
