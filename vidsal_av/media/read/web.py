"""HTTP and HTTPS as file objects. FFmpeg's own client would check no certificate of an HLS stream's segments."""

import base64
import io
import os
import re
import time
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlsplit

SILENCE_SECONDS = 30
_RETRY_PAUSES = (0, 0.3, 1, 2)  # Seconds before each new try of a read that dropped.
_READ_THROUGH_BYTES = 1 << 17  # Skipping this far costs less than a new request.
_FIRST_RANGE_BYTES, _LONGEST_RANGE_BYTES = 1 << 18, 1 << 26


class _WebRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        return super().redirect_request(*arguments) if is_web(arguments[-1]) else None


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


class WebFile(io.RawIOBase):
    """It can seek if the server takes ranges, which grow as it is read straight on. Dropped reads are resumed."""

    def __init__(self, url: str) -> None:
        if not is_web(url):
            raise OSError("a playlist on the web may name only other web addresses")
        parts = urlsplit(url)
        self._url = quote(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), safe="%/:=&?~#+!$,;'@()*[]")
        self._login = parts.username and f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        self._opener = urllib.request.build_opener(_WebRedirects)
        self._place, self._range_bytes = 0, _FIRST_RANGE_BYTES
        self._size: int | None = None
        self._version: str | None = None
        self._response = self._request()
        self._ranged = self._response.status == 206
        self.url: str = url if self._response.url == self._url else self._response.url
        """After any redirect: what a playlist's entries are relative to."""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._ranged and self._size is not None

    def tell(self) -> int:
        return self._place

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (place := offset + (0, self._place, self._size or 0)[whence]) < 0:
            raise OSError("cannot seek before the start")
        self._place = place
        return place

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            return b"".join(iter(lambda: self.read(1 << 20), b""))
        if not size or (self._size is not None and self._place >= self._size):
            return b""
        for pause in _RETRY_PAUSES:
            try:
                return self._read(size)
            except (OSError, HTTPException):
                if self._size is None:  # A live stream has no place to resume from.
                    break
                self._response.close()
                time.sleep(pause)
        raise OSError("the connection was lost")

    def close(self) -> None:
        if hasattr(self, "_response"):
            self._response.close()
        super().close()

    def _read(self, size: int) -> bytes:
        ahead = self._place - self._reached
        within = self._place < self._range_end and 0 <= ahead <= _READ_THROUGH_BYTES
        if self._size is not None and (self._response.closed or not within):
            self._range_bytes = _FIRST_RANGE_BYTES if ahead else min(4 * self._range_bytes, _LONGEST_RANGE_BYTES)
            self._response.close()
            self._response = self._request()
        while True:
            skipped = self._place - self._reached
            data: bytes = self._response.read1(min(skipped, 1 << 20) or size)
            if not data and self._size is not None:
                raise OSError("the answer ended early")
            self._reached += len(data)
            if not skipped:
                self._place = self._reached
                return data

    def _request(self) -> Any:
        wanted = f"bytes={self._place}-{self._place + self._range_bytes - 1}"
        request = urllib.request.Request(self._url, headers={"Range": wanted, "User-Agent": "vidsal-av"})
        if self._login:
            request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(self._login.encode()).decode()}")
        try:
            response = self._opener.open(request, timeout=SILENCE_SECONDS)
        except HTTPError as error:
            raise OSError(f"the server answered {error.code} {error.reason}") from None
        except URLError as error:
            raise OSError(str(error.reason)) from None
        except (HTTPException, ValueError) as error:  # Their texts may quote the address.
            raise OSError(f"the address or the answer is malformed ({type(error).__name__})") from None
        version = response.headers.get("ETag")
        if self._version not in (None, version):
            raise OSError("the file changed while it was read")
        self._version = version
        if given := re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", response.headers.get("Content-Range", "")):
            self._reached = int(given[1])
            self._range_end = int(given[2]) + 1
            self._size = int(given[3])
        else:
            self._reached = 0
            self._range_end = response.length or 0
            self._size = response.length
        return response
