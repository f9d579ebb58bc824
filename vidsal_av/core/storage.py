"""Object storage, through fsspec. Its libraries find the credentials, and nothing here sees or prints them."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

STREAMING_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "rtmpt", "rtp", "srtp", "srt", "udp", "tcp", "tls")
WEB_SCHEMES = ("http", "https")
_CONTENT_TYPES = {  # The system's own list differs from machine to machine, and may take .ts for a Qt translation.
    ".avi": "video/x-msvideo",
    ".fcpxml": "application/xml",
    ".gif": "image/gif",
    ".html": "text/html; charset=utf-8",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".json": "application/json",
    ".jsonl": "application/jsonl",
    ".kdenlive": "application/xml",
    ".m3u8": "application/vnd.apple.mpegurl",
    ".m4s": "video/mp4",
    ".m4v": "video/mp4",
    ".mkv": "video/x-matroska",
    ".mlt": "application/xml",
    ".mov": "video/quicktime",
    ".mp4": "video/mp4",
    ".mpd": "application/dash+xml",
    ".png": "image/png",
    ".ts": "video/mp2t",
    ".txt": "text/plain; charset=utf-8",
    ".vtt": "text/vtt",
    ".webm": "video/webm",
    ".webp": "image/webp",
    ".xml": "application/xml",
}
# The stores that have buckets, each with its driver's word for an object's content type.
_BUCKET_STORES = {"s3": "ContentType", "s3a": "ContentType", "gs": "content_type", "gcs": "content_type"}
_FIRST_BLOCK = 1 << 16
_LONGEST_BLOCK = 1 << 23


def scheme_of(name: object) -> str:
    found = re.match(r"([a-z][a-z0-9+]+)://", name, re.IGNORECASE) if isinstance(name, str) else None
    return found[1].lower() if found else ""


def is_stored(name: object) -> bool:
    """Whether it is an address such as s3://bucket/key."""
    return scheme_of(name) not in ("", *WEB_SCHEMES, *STREAMING_SCHEMES)


@contextmanager
def _store(url: str) -> Iterator[tuple[Any, str]]:
    """Every failure becomes an OSError that names only its kind, since a provider's message may quote a key."""
    try:
        import fsspec

        scheme, path = scheme_of(url), url.partition("://")[2]
        if scheme in _BUCKET_STORES:  # In an address, fsspec would take a key's "::" for a chain of file systems.
            yield fsspec.filesystem(scheme, use_listings_cache=False), path
        else:
            yield fsspec.core.url_to_fs(f"{scheme}://{path}", use_listings_cache=False)
    except ImportError:
        raise OSError(f"{scheme_of(url)}:// needs this package's 'storage' extra, or fsspec's driver for it") from None
    except FileNotFoundError:
        raise FileNotFoundError(2, "No such object or bucket") from None
    except PermissionError:
        raise PermissionError(13, "Access was denied") from None
    except Exception as error:
        unknown = isinstance(error, ValueError) and "Protocol not known" in str(error)
        raise OSError(
            f"{scheme_of(url)}:// is not a known kind of address" if unknown else type(error).__name__
        ) from None


def state_of(url: str) -> tuple[int, str] | None:
    """An object's size and version, or None if there is none."""
    with _store(url) as (store, path):
        try:
            facts = store.info(path)
        except FileNotFoundError:
            return None
    version = next((facts[key] for key in ("ETag", "etag", "mtime", "LastModified") if key in facts), "")
    return (facts["size"], str(version)) if facts["type"] == "file" else None


def bucket_of(url: str) -> str | None:
    """The address of its bucket, if its store has buckets."""
    return "/".join(url.split("/")[:3]) if scheme_of(url) in _BUCKET_STORES else None


def is_missing(bucket: str) -> bool:
    """A user who may write to a bucket need not be allowed to ask about it, so a refusal proves nothing."""
    try:
        with suppress(PermissionError), _store(bucket) as (store, path):
            store.info(path)
    except FileNotFoundError:
        return True
    return False


def objects_under(url: str) -> list[str]:
    """Their names, relative to it. It is named without a closing "/", since keys may hold two in a row."""
    with _store(url) as (store, path):
        prefix = f"{path}/"
        return sorted(name.removeprefix(prefix) for name in store.find(path) if name.startswith(prefix))


def put(url: str, content: Path | bytes) -> None:
    """Stores make an object visible only when its upload is complete."""
    kind = _CONTENT_TYPES.get(Path(url).suffix.lower(), "application/octet-stream")
    typed = {keyword: kind} if (keyword := _BUCKET_STORES.get(scheme_of(url))) else {}
    with _store(url) as (store, path):
        if isinstance(content, bytes):
            store.pipe_file(path, content, **typed)
        else:
            store.put_file(str(content), path, **typed)


def remove(url: str) -> None:
    with _store(url) as (store, path):
        store.rm_file(path)


class ChangedError(OSError):
    """The file is no longer the one that was opened."""

    def __init__(self) -> None:
        super().__init__("it was replaced or changed while it was read")


class StoredFile(io.RawIOBase):
    """Reads ranges of one version of an object. They grow as it is read straight on."""

    def __init__(self, url: str) -> None:
        if (state := state_of(url)) is None:
            raise FileNotFoundError(2, "No such object")
        self._url, self._state = url, state
        self._size, self._place = state[0], 0
        self._block, self._block_start = b"", 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._place

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (place := offset + (0, self._place, self._size)[whence]) < 0:
            raise OSError("cannot seek before the start")
        self._place = place
        return place

    def readinto(self, buffer: Any) -> int:
        offset = self._place - self._block_start
        if self._place < self._size and not 0 <= offset < len(self._block):
            length = min(2 * offset, _LONGEST_BLOCK) if offset == len(self._block) else 0
            with _store(self._url) as (store, path):
                self._block = store.cat_file(
                    path, start=self._place, end=min(self._place + max(length, _FIRST_BLOCK), self._size)
                )
            if state_of(self._url) != self._state:
                self._block = b""
                raise ChangedError
            self._block_start, offset = self._place, 0
        data = self._block[offset : offset + len(buffer)] if self._place < self._size else b""
        buffer[: len(data)] = data
        self._place += len(data)
        return len(data)
