"""Pictures and their labels on disk. It imports nothing of ours, so that MediaPipe's environment can use it too."""

import io
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

_ROWS_PER_COMMIT = 50
_WEBP_QUALITY = 72  # Video is no cleaner, once it is shrunk to the size that the network sees.


class Layer:
    """One array for each picture that has it, such as its image or its mask. A picture is named `SET/NAME`."""

    def __init__(self, work: Path, name: str) -> None:
        self._path = work / "layers" / f"{name}.sqlite"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._table = sqlite3.connect(self._path, timeout=600, check_same_thread=False)
        self._table.execute("pragma journal_mode = wal")
        self._table.execute("pragma synchronous = normal")
        self._table.execute("create table if not exists arrays (name text primary key, packed blob)")
        self._unwritten: dict[str, bytes] = {}

    def names(self, picture_set: str) -> list[str]:
        rows = self._table.execute("select name from arrays where name glob ? order by name", [f"{picture_set}/*"])
        return [name for (name,) in rows]

    def packed(self, name: str) -> bytes | None:
        row = self._table.execute("select packed from arrays where name = ?", [name]).fetchone()
        return row and row[0]

    def __getitem__(self, name: str) -> np.ndarray:
        return unpacked(self.packed(name))

    def __setitem__(self, name: str, array: np.ndarray | bytes) -> None:
        """Bytes are a picture file, which is kept as it is."""
        self._unwritten[name] = array if isinstance(array, bytes) else packed(array)

    def commit(self) -> None:
        with self._table:
            self._table.executemany("replace into arrays values (?, ?)", self._unwritten.items())
        self._unwritten.clear()

    def missing(self, names: list[str]) -> Iterator[str]:
        """The names that have no array yet. What the caller stores meanwhile is committed, so a run can resume."""
        known = {name for (name,) in self._table.execute("select name from arrays")}
        for count, name in enumerate((name for name in dict.fromkeys(names) if name not in known), 1):
            yield name
            if count % _ROWS_PER_COMMIT == 0:
                self.commit()
        self.commit()

    def fill(self, names: list[str], label: Callable[[str], np.ndarray]) -> None:
        for name in self.missing(names):
            self[name] = label(name)


def packed(array: np.ndarray) -> bytes:
    if array.dtype != np.uint8:
        np.save(file := io.BytesIO(), array)
        return file.getvalue()
    if array.ndim == 2:
        return cv2.imencode(".png", array, [cv2.IMWRITE_PNG_COMPRESSION, 5])[1].tobytes()
    Image.fromarray(array).save(file := io.BytesIO(), "webp", quality=_WEBP_QUALITY, method=2)
    return file.getvalue()


def unpacked(data: bytes) -> np.ndarray:
    if data.startswith(b"\x93NUMPY"):
        return np.load(io.BytesIO(data))
    array = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    return array if array.ndim == 2 else cv2.cvtColor(array, cv2.COLOR_BGR2RGB)
