"""A file on the web as a file object."""

import io
import math
import os
import re
from contextlib import closing
from http.client import HTTPException, HTTPResponse

from vidsal_av.core.storage import ChangedError

from .web_client import PAST_THE_END, PassingError, WebClient, persistently

_READ_THROUGH_BYTES = 1 << 17  # Skipping this far costs less than a new request.
_FIRST_RANGE_BYTES = 1 << 18
_LONGEST_RANGE_BYTES = 1 << 26
_OVERLAP_BYTES = 256  # Read again where two answers join, since not every server says which version it sends.
_CONTENT_RANGE = re.compile(r"bytes[ =]*(?P<first>\d+)-(?P<last>\d+)(/(?P<size>\d+))?", re.IGNORECASE)


class WebFile(io.RawIOBase):
    """It can seek if the server takes ranges, which grow as it is read straight on. Dropped reads are resumed.

    With `part`, a start and any end, it is just those bytes, and they are asked for at once.
    """

    def __init__(self, client: WebClient, url: str, part: tuple[int, int | None] | None = None) -> None:
        self.client = client
        self._asked = url
        self._is_part = part is not None
        self._place, self._end = part or (0, None)
        self._range_bytes = _FIRST_RANGE_BYTES
        self._reached = 0
        self._range_end: float = 0
        self._latest = b""
        """The last bytes that were read, up to the place."""
        self._version: str | None = None
        self.size: int | None = None
        self._response: HTTPResponse = persistently(lambda: self._request(self._place))
        self._is_ranged = self._response.status == 206
        self._can_seek = self._is_ranged and self.size is not None
        self.url: str = self._response.url
        """After any redirect: what a playlist's entries are relative to."""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._can_seek

    def tell(self) -> int:
        return self._place

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (place := offset + (0, self._place, self.size or 0)[whence]) < 0:
            raise OSError("cannot seek before the start")
        if place != self._place:
            self._place, self._latest = place, b""
        return place

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            return b"".join(iter(lambda: self.read(1 << 20), b""))
        size = min([size, *(end - self._place for end in (self._end, self.size) if end is not None)])
        if size <= 0:
            return b""
        is_live = self.size is None and not (self._is_ranged or self._is_part)  # It has no place to resume from.
        data = self._read(size) if is_live else persistently(lambda: self._read(size))
        self._place += len(data)
        self._latest = (self._latest + data[-_OVERLAP_BYTES:])[-_OVERLAP_BYTES:]
        return data

    def piece(self, start: int, length: int) -> bytes:
        """Those bytes, by a request of their own, which any thread may make."""
        with closing(WebFile(self.client, self._asked, (start, start + length))) as part:
            return part.read()

    def close(self) -> None:
        if hasattr(self, "_response"):
            self._response.close()
        super().close()

    def _read(self, size: int) -> bytes:
        ahead = self._place - self._reached
        if self._response.closed or self._place >= self._range_end or not 0 <= ahead <= _READ_THROUGH_BYTES:
            self._range_bytes = _FIRST_RANGE_BYTES if ahead else min(4 * self._range_bytes, _LONGEST_RANGE_BYTES)
            self._response.close()
            self._response = self._request(self._place - len(self._latest))
        skipped = b""
        while self._reached < self._place and (more := self._received(min(self._place - self._reached, 1 << 20))):
            skipped = (skipped + more)[-_OVERLAP_BYTES:]
        if skipped and not skipped.endswith(self._latest):
            raise ChangedError
        return self._received(size)

    def _received(self, size: int) -> bytes:
        """Nothing only at the end of the file, whose size is then known."""
        try:
            data = self._response.read1(size) if self._reached < self._range_end else b""
            if not data and (self.size is not None or self._reached < self._range_end < math.inf):
                raise EOFError
        except OSError, EOFError, HTTPException:
            self._response.close()
            raise PassingError("the connection was lost") from None
        self._reached += len(data)
        if not data:
            self.size = self._reached
        return data

    def _request(self, start: int) -> HTTPResponse:
        response = self.client.get(self._asked, start, self._end if self._is_part else start + self._range_bytes)
        first, end, size = _extent(response, start)
        version = _version_of(response)
        is_other_version = bool(version and self._version) and version != self._version
        if is_other_version or (None not in (size, self.size) and size != self.size):
            response.close()
            raise ChangedError
        self._reached, self._range_end = first, end
        self._version = self._version or version
        self.size = self.size or size
        return response


def _extent(response: HTTPResponse, start: int) -> tuple[int, float, int | None]:
    """Where an answer begins and ends in the file, and the file's size if it is stated."""
    if response.status == PAST_THE_END:
        return start, start, start
    if response.status != 206:
        return 0, math.inf if response.length is None else response.length, response.length
    given = _CONTENT_RANGE.match(response.headers.get("Content-Range", ""))
    if not given or int(given["first"]) > start:
        response.close()
        raise OSError("the server did not send the range that was asked for")
    return int(given["first"]), int(given["last"]) + 1, int(given["size"]) if given["size"] else None


def _version_of(response: HTTPResponse) -> str | None:
    """Some servers call every answer just modified, which says nothing."""
    modified = response.headers.get("Last-Modified")
    return response.headers.get("ETag") or (modified if modified != response.headers.get("Date") else None)
