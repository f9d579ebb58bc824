"""HTTP and HTTPS requests. FFmpeg's own client would check no certificate of an HLS stream's segments."""

import base64
import io
import os
import re
import ssl
import time
import urllib.request
from collections.abc import Callable, Mapping
from email.message import Message
from functools import cache
from http.client import HTTPException, HTTPResponse, IncompleteRead
from http.cookiejar import CookieJar
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlsplit
from urllib.response import addinfourl

import certifi

from vidsal_av.core.errors import reason
from vidsal_av.media.network import SILENCE_SECONDS

_RETRY_PAUSES = (0, 0.3, 1, 2)  # Seconds before each new try.
_LONGEST_PAUSE_SECONDS = 10  # Of those that a server asks for.
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
PAST_THE_END = 416


class PassingError(OSError):
    """A failure that is worth another try."""

    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message)
        self.pause = pause


def persistently[T](attempt: Callable[[], T]) -> T:
    """Tries again, a few times, after a passing failure."""
    for pause in _RETRY_PAUSES:
        try:
            return attempt()
        except PassingError as error:
            time.sleep(max(pause, error.pause))
    return attempt()


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


class WebClient:
    """Makes all the requests of one source, so that they share its cookies and its login.

    `options` are those of FFmpeg's client that it knows: headers, cookies, user_agent and referer.
    """

    def __init__(self, url: str, options: Mapping[str, str]) -> None:
        lines = (line.partition(":") for line in _lines(options.get("headers", "")))
        self._opener = urllib.request.build_opener(
            _WebRedirects,
            urllib.request.HTTPSHandler(context=_tls_context(os.environ.get("SSL_CERT_FILE"))),
            urllib.request.HTTPCookieProcessor(_cookie_jar(_plain(url), options.get("cookies", ""))),
            _PrivateHeaders(_plain(url), _login(url) | {name.strip(): value.strip() for name, _, value in lines}),
        )
        self._opener.addheaders = [("User-Agent", options.get("user_agent", "vidsal-av"))]
        if "referer" in options:
            self._opener.addheaders.append(("Referer", options["referer"]))

    def get(self, url: str, start: int, end: int | None) -> HTTPResponse:
        """Asks for a range. The answer may hold all of the file, or have the status PAST_THE_END."""
        if not is_web(url):
            raise OSError("a playlist on the web may name only other web addresses")
        try:
            request = urllib.request.Request(_plain(url), headers={"Range": f"bytes={start}-{end - 1 if end else ''}"})
            for name, value in _login(url).items():
                request.add_unredirected_header(name, value)
            response = self._opener.open(request, timeout=SILENCE_SECONDS)
        except HTTPError as error:
            if error.code == PAST_THE_END:
                return error  # type: ignore[return-value]  # It is an answer too.
            raise _refusal(error) from None
        except (OSError, IncompleteRead) as error:
            cause = error.reason if isinstance(error, URLError) and isinstance(error.reason, OSError) else error
            is_passing = isinstance(cause, ConnectionError | IncompleteRead | ssl.SSLEOFError)
            raise (PassingError if is_passing else OSError)(reason(cause)) from None
        except (HTTPException, ValueError) as error:  # Their texts may quote the address.
            raise OSError(f"the address or the answer is malformed ({type(error).__name__})") from None
        if response.url == request.full_url:
            response.url = url  # A playlist's entries inherit its login.
        return response


class _WebRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        return super().redirect_request(*arguments) if is_web(arguments[-1]) else None


class _PrivateHeaders(urllib.request.BaseHandler):
    """Headers may hold secrets, so they go only to the server that the user named."""

    handler_order = 900  # After the handler of cookies.

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._server = urlsplit(url)[:2]
        self._headers = headers

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        if urlsplit(request.full_url)[:2] == self._server:
            for name, value in self._headers.items():
                received = request.get_header("Cookie") if name.lower() == "cookie" else None
                request.add_unredirected_header(name, f"{value}; {received}" if received else value)
        return request

    https_request = http_request


@cache
def _tls_context(authorities: str | None) -> ssl.SSLContext:
    """Some Pythons come with no certificates, so certifi's join the system's unless the user names a file of them."""
    context = ssl.create_default_context()
    if not authorities:
        context.load_verify_locations(certifi.where())
    return context


def _cookie_jar(url: str, cookies: str) -> CookieJar:
    """Each line is taken as if that address had answered with it."""
    jar, headers = CookieJar(), Message()
    for line in _lines(cookies):
        headers["Set-Cookie"] = line if "path=" in line.lower() else f"{line}; path=/"
    answer: Any = addinfourl(io.BytesIO(), headers, url)
    with answer:
        jar.extract_cookies(answer, urllib.request.Request(url))
    return jar


def _lines(text: str) -> list[str]:
    """Shells pass on \\r\\n as it is typed, so that ends a line too."""
    return [line for line in re.split(r"[\r\n]|(?:\\r)?\\n", text) if line.strip()]


def _plain(url: str) -> str:
    """Without its login, and in ASCII."""
    parts = urlsplit(url)
    return quote(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), safe="%/:=&?~#+!$,;'@()*[]")


def _login(url: str) -> dict[str, str]:
    parts = urlsplit(url)
    if not parts.username:
        return {}
    login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}


def _refusal(error: HTTPError) -> OSError:
    error.close()
    message = f"the server answered {error.code} {error.reason}"
    if error.code not in _PASSING_STATUSES:
        return OSError(message)
    asked = error.headers.get("Retry-After", "")
    return PassingError(message, min(int(asked), _LONGEST_PAUSE_SECONDS) if asked.isdecimal() else 0)
