"""Puts a review page's markup, style, scripts, facts and video into one file."""

import base64
import hashlib
import json
from importlib import resources
from string import Template
from typing import IO

import msgspec

from .facts import Facts

_FOLDER = resources.files(__package__) / "page"
_CHUNK_BYTES = 48_000  # Chromium parses text quickest in pieces under 64 KB. A multiple of three needs no padding.


def write_review(page: IO[bytes], facts: Facts, video: IO[bytes]) -> None:
    """`video` is a small MP4 of the planned part of the source."""
    # Inside a script element only "<" could end the data, and JSON can spell that another way.
    data = msgspec.json.encode(facts).decode().replace("<", "\\u003c")
    planned = msgspec.json.encode([facts.path, facts.runners_up, facts.mends])
    key = hashlib.sha256(planned).hexdigest()[:16]  # The browser keeps changes under it.
    style = source_of("theme.css") + source_of("editor.css")
    text = Template(source_of("editor.html")).substitute(style=style, modules=_modules(), facts=data, key=key)
    page.write(text.encode())
    while chunk := video.read(_CHUNK_BYTES):
        page.write(b'<template class="video">' + base64.b64encode(chunk) + b"</template>")


def source_of(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")


def _modules() -> str:
    """An import map that holds each script itself, so that they stay modules with no file to fetch."""
    names = sorted(file.name for file in _FOLDER.iterdir() if file.name.endswith(".js"))
    texts = {name: base64.b64encode(f"{source_of(name)}//# sourceURL={name}".encode()).decode() for name in names}
    return json.dumps({"imports": {name: f"data:text/javascript;base64,{text}" for name, text in texts.items()}})
