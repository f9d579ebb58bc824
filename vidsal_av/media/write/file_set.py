"""A playlist and the folder of segments beside it."""

import logging
import re
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from vidsal_av.core import storage
from vidsal_av.core.errors import reason
from vidsal_av.media.names import Destination, file_name, name_of, path_of, renamed

from .access import take_over_access

log = logging.getLogger(__name__)
_OURS = re.compile(r"(init|segment|media|text)-\d+(-\d+)?(-[0-9a-f]{8})?\.(mp4|m4s|m3u8|vtt)")


class FileSet:
    """Files wait in `scratch` until `publish`. Live ones go out as each is whole.

    No file of an earlier set is written over, and the playlist goes last, so that one stands until it is replaced.
    """

    def __init__(self, playlist: Destination, container: str, scratch: Path, live: bool, overwrite: bool) -> None:
        self.playlist, self.is_live, self._overwrite = playlist, live, overwrite
        self._folder_name = f"{Path(file_name(playlist)).stem}-{container}"
        self._folder = renamed(playlist, self._folder_name)
        self._earlier = list(filter(_OURS.fullmatch, self._listing()))
        self._edition = f"-{secrets.token_hex(4)}" if self._earlier else ""
        self._earlier_playlist = self._playlist_state()
        self._waiting = scratch / self._folder_name
        self._waiting.mkdir()
        self._sent: set[str] = set()

    def name(self, stem: str, ending: str) -> str:
        return f"{stem}{self._edition}.{ending}"

    def address(self, name: str) -> str:
        """Of a file in the folder, as the playlist gives it."""
        return f"{quote(self._folder_name, errors='surrogateescape')}/{name}"

    def put(self, name: str, data: bytes) -> None:
        (self._waiting / name).write_bytes(data)
        if self.is_live:
            self._send(name)

    def put_playlist(self, data: bytes) -> None:
        (self._waiting / "playlist").write_bytes(data)
        if self.is_live:
            self._send_playlist()

    def publish(self) -> None:
        if not self.is_live:
            for name in sorted(file.name for file in self._waiting.iterdir() if file.name != "playlist"):
                self._send(name)
            self._send_playlist()
        try:
            # Without leave to overwrite, the earlier files stay: a playlist that was renamed may still need them.
            self._remove(self._earlier if self._overwrite else [])
        except OSError as error:
            log.warning(f"the replaced segments are still in {name_of(self._folder)}: {reason(error)}")

    def withdraw(self) -> None:
        """After a failure, removes what has gone out, unless the playlist that names it has gone out too."""
        with suppress(OSError):
            if self._sent and self._playlist_state() == self._earlier_playlist:
                self._remove(sorted(self._sent))
                if folder := path_of(self._folder):
                    folder.rmdir()

    def _listing(self) -> list[str]:
        if (folder := path_of(self._folder)) is None:
            return storage.objects_under(str(self._folder))
        return sorted(each.name for each in folder.iterdir()) if folder.exists() else []

    def _playlist_state(self) -> object:
        if (path := path_of(self.playlist)) is None:
            return storage.state_of(str(self.playlist))
        return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None

    def _send(self, name: str) -> None:
        self._sent.add(name)
        if (folder := path_of(self._folder)) is None:
            storage.put(f"{self._folder}/{name}", self._waiting / name)
            (self._waiting / name).unlink()
            return
        folder.mkdir(exist_ok=True)
        model = folder / self._earlier[0] if self._earlier else folder.with_name(file_name(self.playlist))
        take_over_access(model, self._waiting / name)
        shutil.move(self._waiting / name, folder / name)

    def _send_playlist(self) -> None:
        if (path := path_of(self.playlist)) is None:
            storage.put(str(self.playlist), self._waiting / "playlist")
            return
        take_over_access(path, self._waiting / "playlist")
        (self._waiting / "playlist").replace(path.resolve())

    def _remove(self, names: list[str]) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                if folder := path_of(self._folder):
                    (folder / name).unlink()
                else:
                    storage.remove(f"{self._folder}/{name}")
