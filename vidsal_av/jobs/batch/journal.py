"""A text that only grows, in a file or an object."""

import time

from vidsal_av.core import storage
from vidsal_av.core.options import FileName
from vidsal_av.media.names import name_of, path_of
from vidsal_av.media.write.staging import writing

_BYTES_A_SECOND = 100_000  # An object must be sent whole each time, so a long one is sent less often.


class Journal:
    def __init__(self, name: FileName) -> None:
        self.name, self._url, self._path = name_of(name), str(name), path_of(name)
        self._text: bytes | None = None
        self._due = 0.0
        with writing(self.name):
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._text = self._path.read_bytes() if self._path.exists() else None
            elif storage.state_of(self._url):
                self._text = storage.StoredFile(self._url).readall()

    def read(self) -> bytes | None:
        """None if there is none yet."""
        return self._text

    def append(self, text: str, at_once: bool = False) -> None:
        with writing(self.name):
            if self._path:
                with self._path.open("a", encoding="utf-8") as file:
                    file.write(text)
                return
            self._text = (self._text or b"") + text.encode()
            if at_once or time.monotonic() >= self._due:
                storage.put(self._url, self._text)
                self._due = time.monotonic() + len(self._text) / _BYTES_A_SECOND

    def remove(self) -> None:
        with writing(self.name):
            if self._path:
                self._path.unlink(missing_ok=True)
            elif self._text is not None:
                storage.remove(self._url)
