"""Where media comes from and goes to, and what to call it."""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from vidsal_av.core.options import FileName
from vidsal_av.core.storage import is_stored, scheme_of

Source = FileName | IO[bytes]
"""A file name, a URL, '-' for standard input, or a binary file object."""
Destination = Source
"""The same, with '-' for standard output."""

FRAME_NUMBER = re.compile(r"%(0\d)?d")
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+]+://)([^/?#]*:[^?#]*@|[^/?#]*@)?(?P<rest>[^?#]*)", re.IGNORECASE)
_DESCRIPTOR = re.compile(r"/dev/(?P<name>stdin|stdout|stderr)|/(dev|proc/self)/fd/(?P<number>\d+)")


class PlainPath(type(Path())):  # type: ignore[misc]
    """A name that nobody typed, so that %d in it is only text."""


class PlainUrl(str):
    """The same, in object storage."""


def is_url(source: Source) -> bool:
    return bool(scheme_of(source))


def descriptor_of(source: Source) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    if not isinstance(source, str | os.PathLike) or not (found := _DESCRIPTOR.fullmatch(os.fspath(source))):
        return None
    return ("stdin", "stdout", "stderr").index(found["name"]) if found["name"] else int(found["number"])


def path_of(source: Source) -> Path | None:
    """The file on this machine that it names, if it names one."""
    if not isinstance(source, str | os.PathLike) or source == "-" or is_url(source):
        return None
    return Path(source) if descriptor_of(source) is None else None


def name_of(source: Source) -> str:
    """For messages and results. A URL loses its password and query, and an RTMP one its stream key."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else str(getattr(source, "name", "the stream"))
    if not (url := _URL.match(name)):
        return name
    if is_stored(name):  # A key may hold any sign, and credentials are not part of it.
        return re.sub(r"(?<=://)[^/]*@", "", name, count=1)
    keyed = url["scheme"].lower().startswith("rtmp") and url["rest"].count("/") > 1
    return url["scheme"] + (url["rest"].rpartition("/")[0] if keyed else url["rest"])


def kind_of(destination: Destination, format: str | None = None) -> str:
    """What an output is to be: the format if one is given, else its ending, in lower case and without a dot."""
    return (format or Path(name_of(destination)).suffix).lower().removeprefix(".")


def file_name(destination: Destination) -> str:
    return Path(name_of(destination)).name


def renamed(destination: Destination, name: str) -> FileName:
    """Another name in the same folder."""
    if isinstance(destination, str) and is_url(destination):
        return type(destination)(f"{destination.rpartition('/')[0]}/{name}")
    assert isinstance(destination, str | os.PathLike)
    return (destination if isinstance(destination, Path) else Path(destination)).with_name(name)


def labelled(destination: Destination, label: str) -> Destination:
    """short.mp4 becomes short-LABEL.mp4."""
    name = Path(file_name(destination))
    return renamed(destination, f"{name.stem}-{label}{name.suffix}") if label else destination


def is_named(destination: Destination) -> bool:
    """Whether other outputs can be named after it."""
    return path_of(destination) is not None or is_stored(destination)


def status_of(source: Any, standard: int = 0) -> os.stat_result | None:
    """Of the regular file behind a name, a descriptor or a file object. '-' is the descriptor `standard`."""
    with suppress(OSError, ValueError, AttributeError):
        named = isinstance(source, str | os.PathLike)
        status = os.stat(standard if source == "-" else source if named else source.fileno())  # noqa: PTH116
        return status if stat.S_ISREG(status.st_mode) else None
    return None


def can_seek(file: Any) -> bool:
    """On Windows a pipe claims that it can, so the system is asked what the file is."""
    with suppress(OSError, ValueError, AttributeError):
        mode = os.fstat(file.fileno()).st_mode
        if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
            return False
    return hasattr(file, "seekable") and bool(file.seekable())
